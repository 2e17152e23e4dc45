//! Who calls whom, among the functions inside one operation.

use terrace_dialects::func::{CallOp, FuncOp};
use terrace_ir::SymbolTables;
use terrace_ir::prelude::*;

/// The calls of functions that have a body and lie inside the root.
#[derive(Default)]
pub struct Calls {
    callees: HashMap<Operation, FuncOp>,
    callers: HashMap<Operation, Vec<CallOp>>,
    /// The functions that may be called in ways that are not listed.
    open: HashSet<Operation>,
}

impl Calls {
    pub fn inside(ir: &Ir, root: Operation) -> Self {
        let (mut calls, mut symbols, mut mentioned) = (Self::default(), SymbolTables::default(), HashSet::default());
        for op in root.preorder(ir) {
            let callee = op
                .cast::<CallOp>(ir)
                .and_then(|call| Some((call, symbols.lookup(ir, op, call.callee(ir))?.cast::<FuncOp>(ir)?)));
            match callee {
                Some((call, callee)) if !callee.is_external(ir) && root.contains(ir, *callee) => {
                    calls.callees.insert(op, callee);
                    calls.callers.entry(*callee).or_default().push(call);
                }
                Some(_) => {}
                None => mentioned.extend(op.referenced_symbols(ir)),
            }
        }
        let is_open = |function: &FuncOp| {
            let is_nested = function.attribute(ir, "sym_visibility").and_then(|word| word.as_str(ir)) == Some("nested");
            let is_reachable_from_outside =
                is_nested && function.parent_op(ir).is_some_and(|table| table.parent_op(ir).is_some());
            **function == root
                || function.is_public(ir)
                || is_reachable_from_outside
                || mentioned.contains(function.sym_name(ir))
        };
        calls.open = root.preorder(ir).filter_map(|op| op.cast(ir)).filter(is_open).map(|function| *function).collect();
        calls
    }

    /// The function that `op` calls, if it is a call of one that is known.
    pub fn callee(&self, op: Operation) -> Option<FuncOp> {
        self.callees.get(&op).copied()
    }

    pub fn callers(&self, function: FuncOp) -> &[CallOp] {
        self.callers.get(&function).map_or(&[], Vec::as_slice)
    }

    /// Whether [`Calls::callers`] are the only ways into a function.
    pub fn is_closed(&self, function: FuncOp) -> bool {
        !self.open.contains(&function)
    }
}

/// The terminators that leave a function.
pub fn exits(ir: &Ir, function: FuncOp) -> Vec<Operation> {
    function
        .body(ir)
        .blocks(ir)
        .filter_map(|block| block.last(ir))
        .filter(|last| last.successors(ir).is_empty())
        .collect()
}

//! How values travel: into and out of regions, along branches, and through calls.

use terrace_dialects::func::{CallIndirectOp, CallOp, ConstantOp, FuncOp, ReturnOp};
use terrace_dialects::{flow, scf, vector};
use terrace_ir::pass::prelude::*;
use terrace_ir::{ControlFlowGraph, SymbolTables, Use};

/// Each operand that `op`, or a terminator of its regions, passes to a block argument or a result.
pub fn passed(ir: &Ir, op: Operation) -> Vec<(Use, Value)> {
    let mut pairs = Vec::new();
    let mut pass = |from: Operation, first: usize, receivers: &[Value]| {
        pairs.extend(receivers.iter().zip(first..).map(|(&to, position)| (from.operand_use(ir, position), to)));
    };
    for edge in flow::edges(ir, op).unwrap_or_default() {
        pass(edge.from, edge.operands.start, &edge.receivers);
    }
    for (index, successor) in op.successors(ir).iter().enumerate() {
        if let Some(operands) = op.successor_operand_range(ir, index) {
            pass(op, operands.start, successor.arguments(ir));
        }
    }
    if let Some(end) = op.cast::<vector::MaskOp>(ir).and_then(|mask| mask.children(ir).last()) {
        pass(end, 0, &op.results(ir).to_values());
    }
    pairs
}

/// Whether [`flow::edges`] describes the regions of `op`. This does not visit them if there may be many.
pub fn has_edges(ir: &Ir, op: Operation) -> bool {
    op.is::<scf::ExecuteRegionOp>(ir) || op.is::<scf::IndexSwitchOp>(ir) || flow::edges(ir, op).is_some()
}

/// Whether `op` enters at most one of its regions, once.
pub fn is_conditional(ir: &Ir, op: Operation) -> bool {
    !op.has(ir, Traits::LOOP) && has_edges(ir, op)
}

/// Every operand of `op`, as a list that borrows nothing.
pub fn operand_uses(ir: &Ir, op: Operation) -> Vec<Use> {
    (0..op.operands(ir).len()).map(|position| op.operand_use(ir, position)).collect()
}

/// The blocks of a region, each after those that dominate it. Unreachable ones come last.
pub fn ordered_blocks(ir: &Ir, region: Region) -> Vec<Block> {
    if region.entry(ir) == region.last_block(ir) {
        return region.blocks(ir).collect();
    }
    let graph = ControlFlowGraph::new(ir, region);
    graph.blocks.iter().copied().chain(region.blocks(ir).filter(|&block| graph.number(block).is_none())).collect()
}

/// The operations directly inside `op`, definitions before their uses. Nested functions are left out.
pub fn ordered_children(ir: &Ir, op: Operation) -> Vec<Operation> {
    let blocks = op.regions(ir).iter().flat_map(|&region| ordered_blocks(ir, region));
    blocks.flat_map(|block| block.operations(ir)).filter(|child| !child.is::<FuncOp>(ir)).collect()
}

/// Whether `op` calls a function, by name or not.
pub fn is_call(ir: &Ir, op: Operation) -> bool {
    op.is::<CallOp>(ir) || op.is::<CallIndirectOp>(ir)
}

/// The `func.return`s of a function.
pub fn returns(ir: &Ir, function: FuncOp) -> Vec<ReturnOp> {
    function.body(ir).blocks(ir).filter_map(|block| block.last(ir)?.cast(ir)).collect()
}

/// Which function calls which.
pub struct Calls {
    /// Every function, after those that it calls unless they lead back to it.
    pub functions: Vec<FuncOp>,
    /// The functions that may be called from no later in that list: they close a cycle, or their address is taken.
    pub recursive: HashSet<FuncOp>,
    callees: HashMap<Operation, FuncOp>,
}

impl Calls {
    /// The calls among the functions at or inside `root`.
    pub fn new(ir: &Ir, root: Operation) -> Self {
        let mut symbols = SymbolTables::default();
        let resolve = |call: CallOp| Some((*call, symbols.lookup(ir, *call, call.callee(ir))?.cast(ir)?));
        let callees: HashMap<_, FuncOp> = root.find_all(ir).into_iter().filter_map(resolve).collect();
        let (mut functions, mut recursive) = (Vec::new(), HashSet::default());
        let mut is_finished = HashMap::default();
        // Each function is on the stack once to be entered, and once more to be left.
        let mut stack: Vec<_> =
            root.find_all::<FuncOp>(ir).into_iter().rev().map(|function| (function, false)).collect();
        while let Some((function, is_leaving)) = stack.pop() {
            match is_finished.get(&function) {
                _ if is_leaving => functions.extend(is_finished.insert(function, true).map(|_| function)),
                Some(false) => _ = recursive.insert(function),
                None if root.contains(ir, *function) => {
                    is_finished.insert(function, false);
                    stack.push((function, true));
                    stack.extend(function.preorder(ir).filter_map(|op| Some((*callees.get(&op)?, false))));
                }
                _ => {}
            }
        }
        let named = |op: ConstantOp| symbols.lookup(ir, *op, op.value(ir))?.cast::<FuncOp>(ir);
        recursive.extend(root.find_all(ir).into_iter().filter_map(named));
        Self { functions, recursive, callees }
    }

    /// The types that a call passes and gets back.
    pub fn signature<'c>(&self, ir: &Ir<'c>, op: Operation) -> Option<(&'c [Type], &'c [Type])> {
        let indirect = || op.cast::<CallIndirectOp>(ir)?.callee(ir).ty(ir).as_function(ir.ctx);
        self.callee(op).map(|callee| callee.signature(ir)).or_else(indirect)
    }

    /// The function that `op` calls, if it is a `func.call`.
    pub fn callee(&self, op: Operation) -> Option<FuncOp> {
        self.callees.get(&op).copied()
    }
}

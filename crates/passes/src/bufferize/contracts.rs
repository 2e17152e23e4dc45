//! What a function does with the buffers that it is given, and whose the buffers are that it returns.
//!
//! No signature changes for this. A function never frees an argument, and a result belongs to the
//! caller unless it is the buffer of an argument, an earlier result or a global, which the caller can see.

use std::rc::Rc;

use terrace_dialects::func::FuncOp;
use terrace_dialects::memref::GetGlobalOp;
use terrace_ir::prelude::*;

use super::passing::{Calls, returns};
use super::sharing::{Origin, Sharing};

/// A result that may be one of more globals than this is not compared with them, and so never freed.
const MAX_GLOBALS: usize = 64;

/// How buffers pass between functions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Convention {
    /// A result may be an argument, as the program has it.
    AsWritten,
    /// Upstream's: every result is the caller's to free, so it is cloned if need be.
    OwnedResults,
}

/// What a caller may rely on.
#[derive(Default)]
pub struct Contract {
    /// The arguments that may be freed or stored.
    pub kept: Vec<usize>,
    pub results: Vec<Promise>,
}

/// What is known of one result.
#[derive(Clone, Default)]
pub struct Promise {
    /// The arguments and the earlier results whose buffer it may be.
    pub arguments: Vec<usize>,
    pub results: Vec<usize>,
    /// The globals that it may be.
    pub globals: Vec<GetGlobalOp>,
    /// Whether it is sure to be that of the one argument.
    pub is_argument: bool,
    /// Whether it is new whenever it is none of those.
    pub may_be_new: bool,
    /// Whether it may be none of those, and not new either.
    pub may_be_foreign: bool,
}

/// The contracts of the functions that have been analysed.
pub struct Contracts {
    pub calls: Calls,
    convention: Convention,
    known: HashMap<FuncOp, Rc<Contract>>,
    /// Whether recursive functions are taken to keep no argument and to return nothing foreign.
    trusts_recursion: bool,
}

/// Analyses every function with a body at or inside `root`.
pub fn analyse(ir: &Ir, root: Operation, convention: Convention) -> Vec<(FuncOp, Sharing)> {
    let mut contracts =
        Contracts { calls: Calls::new(ir, root), convention, known: HashMap::default(), trusts_recursion: true };
    let functions: Vec<_> =
        contracts.calls.functions.iter().copied().filter(|function| !function.is_external(ir)).collect();
    loop {
        let analyse = |&function: &FuncOp| {
            let sharing = Sharing::new(ir, function, &contracts, convention == Convention::AsWritten);
            contracts.known.insert(function, Rc::new(Contract::new(ir, function, &sharing, convention)));
            (function, sharing)
        };
        let analyses = functions.iter().map(analyse).collect();
        let is_honest = |contract: &Rc<Contract>| {
            contract.kept.is_empty()
                && !contract.results.iter().any(|promise| promise.may_be_foreign || !promise.globals.is_empty())
        };
        if !contracts.trusts_recursion
            || contracts.calls.recursive.iter().filter_map(|function| contracts.known.get(function)).all(is_honest)
        {
            return analyses;
        }
        contracts.trusts_recursion = false;
        contracts.known.clear();
    }
}

impl Contracts {
    /// The contract of the function that `call` calls.
    pub fn of(&self, ir: &Ir, call: Operation) -> Rc<Contract> {
        let callee = self.calls.callee(call);
        if let Some(known) = callee.and_then(|callee| self.known.get(&callee)) {
            return known.clone();
        }
        let memrefs =
            |types: Types| (0..types.len()).filter(|&position| types[position].is_memref(ir)).collect::<Vec<_>>();
        let (arguments, results) = (memrefs(call.operand_types(ir)), memrefs(call.result_types(ir)));
        let is_trusted = callee.is_some_and(|callee| match callee.is_external(ir) {
            true => results.is_empty() || self.convention == Convention::OwnedResults,
            false => self.trusts_recursion && self.calls.recursive.contains(&callee),
        });
        let promise = |position: usize| match self.convention {
            Convention::OwnedResults => Promise { may_be_new: true, ..Promise::default() },
            Convention::AsWritten => Promise {
                arguments: arguments.clone(),
                results: results.iter().copied().take_while(|&earlier| earlier < position).collect(),
                globals: Vec::new(),
                is_argument: false,
                may_be_new: is_trusted,
                may_be_foreign: !is_trusted,
            },
        };
        let results = (0..call.results(ir).len()).map(promise).collect();
        Rc::new(Contract { kept: if is_trusted { Vec::new() } else { arguments }, results })
    }
}

impl Contract {
    fn new(ir: &Ir, function: FuncOp, sharing: &Sharing, convention: Convention) -> Self {
        let (arguments, ends) = (function.body(ir).arguments(ir), returns(ir, function));
        let kept = (0..arguments.len()).filter(|&position| sharing.escapes(arguments[position])).collect();
        let mut by_family = HashMap::<Value, (Vec<usize>, Vec<usize>)>::default();
        for (position, &argument) in arguments.iter().enumerate() {
            by_family.entry(sharing.families.leader(argument)).or_default().0.push(position);
        }
        let promise = |(position, ty): (usize, &Type)| {
            let returned: Values = ends.iter().map(|end| end.values(ir)[position]).collect();
            let Some(&first) = returned.first().filter(|_| ty.is_memref(ir) && convention == Convention::AsWritten)
            else {
                return Promise { may_be_new: true, ..Promise::default() };
            };
            let (rivals, earlier) = by_family.entry(sharing.families.leader(first)).or_default();
            let results = earlier.clone();
            earlier.push(position);
            let is_always = |base: Value| returned.iter().all(|&value| sharing.base(value) == base);
            if let Some(&same) = rivals.iter().find(|&&rival| is_always(arguments[rival])) {
                return Promise { arguments: vec![same], is_argument: true, ..Promise::default() };
            }
            let is_new =
                !sharing.escapes(first) && returned.iter().all(|&value| *sharing.origin(value) == Origin::Allocated);
            let may_be_foreign =
                !is_new && (sharing.may_be_foreign(first) || sharing.globals(first).len() > MAX_GLOBALS);
            let globals = if is_new || may_be_foreign { Vec::new() } else { sharing.globals(first).to_vec() };
            let arguments = if is_new { Vec::new() } else { rivals.clone() };
            Promise {
                arguments,
                results,
                globals,
                is_argument: false,
                may_be_new: !may_be_foreign && sharing.is_managed(first),
                may_be_foreign,
            }
        };
        Self { kept, results: function.signature(ir).1.iter().enumerate().map(promise).collect() }
    }
}

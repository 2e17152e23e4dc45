//! What the callers of a function need to know about it.

use terrace_dialects::bufferization::ACCESS;
use terrace_dialects::func::FuncOp;
use terrace_ir::Use;
use terrace_ir::prelude::*;

use super::analysis::Analysis;
use super::carried::Homes;
use super::conflict::Conflict;
use super::roles::{Role, tensor_operands};
use crate::bufferize::partition::Partition;
use crate::bufferize::passing::{Calls, is_call, returns};

/// The functions that have been analysed. Of any other, the worst is assumed.
pub struct Summaries<'a> {
    calls: &'a Calls,
    known: HashMap<FuncOp, Summary>,
}

struct Summary {
    arguments: Vec<Argument>,
    /// For each result, the first that may share its buffer, and whether that is not the caller's to write.
    results: Vec<(usize, bool)>,
}

struct Argument {
    is_read: bool,
    is_written: bool,
    /// A result that may be in its buffer, and whether that is sure to be all of it.
    result: Option<(usize, bool)>,
}

impl<'a> Summaries<'a> {
    pub fn new(calls: &'a Calls) -> Self {
        Self { calls, known: HashMap::default() }
    }

    /// The role of an operand of a call.
    pub fn role(&self, ir: &Ir, operand: Use) -> Role {
        let (call, position) = (operand.owner(ir), operand.position(ir));
        let callee = self.calls.callee(call);
        let argument = callee.and_then(|callee| self.known.get(&callee)).map(|summary| &summary.arguments[position]);
        let (reads, writes) =
            match callee.and_then(|callee| argument_attribute(ir, callee, position, ACCESS)?.as_str(ir)) {
                Some(access) => (access.contains("read"), access.contains("write")),
                None => argument.map_or((true, true), |argument| (argument.is_read, argument.is_written)),
            };
        let anywhere = || Some((call.results(ir).position(|result| result.ty(ir).is_tensor(ir))?, false));
        let result = argument.map_or_else(anywhere, |argument| argument.result);
        let (alias, is_whole) =
            result.map_or((None, false), |(index, is_whole)| (call.results(ir).nth(index), is_whole));
        Role { reads, writes, alias, is_whole, is_fixed: false }
    }

    /// Each tensor that a call gives, with one that may share its buffer, and whether that may not be written.
    pub fn results(&self, ir: &Ir, op: Operation) -> Vec<(Value, Value, bool)> {
        let callee = self.calls.callee(op);
        let tensors: Values = op.results(ir).filter(|result| is_call(ir, op) && result.ty(ir).is_tensor(ir)).collect();
        let is_unexamined = |callee: FuncOp| !callee.is_external(ir) && !self.calls.recursive.contains(&callee);
        let describe = |&result: &Value| match callee
            .and_then(|callee| Some(self.known.get(&callee)?.results[result.position(ir)]))
        {
            Some((first, is_foreign)) => (result, op.results(ir).get(first), is_foreign),
            None => (result, tensors[0], callee.is_some_and(is_unexamined)),
        };
        tensors.iter().map(describe).collect()
    }

    /// Records what was decided in a function that has a body.
    pub fn record(&mut self, ir: &Ir, function: FuncOp, analysis: &Analysis, homes: &Homes) {
        let (ends, arguments) = (returns(ir, function), function.body(ir).arguments(ir));
        let Some(first) = ends.first().map(|end| end.values(ir)) else { return };
        // Results share a buffer if they do at any return.
        let mut shared = Partition::default();
        let mut is_foreign = vec![false; first.len()];
        for operand in ends.iter().flat_map(|&end| tensor_operands(ir, *end)) {
            let (tensor, position) = (operand.value(ir), operand.position(ir));
            shared.join(analysis.buffers.leader(tensor), analysis.buffers.leader(first[position]));
            is_foreign[position] |= !analysis.conflicts.contains_key(&operand) && analysis.is_foreign(ir, tensor);
        }
        let group = |tensor: Value| shared.leader(analysis.buffers.leader(tensor));
        let (mut by_group, mut by_home) = (HashMap::default(), HashMap::default());
        for (position, &result) in first.iter().enumerate().rev() {
            by_group.insert(group(result), position);
            let is_settled = ends.iter().all(|end| homes.of(end.values(ir)[position]) == homes.of(result));
            by_home.extend(is_settled.then_some((homes.of(result), position)));
        }
        let describe = |&argument: &Value| Argument {
            is_read: analysis.roles.is_read(argument),
            is_written: analysis.is_written(argument),
            result: by_home
                .get(&argument)
                .map(|&same| (same, true))
                .or_else(|| Some((*by_group.get(&group(argument))?, false))),
        };
        let results =
            first.iter().zip(is_foreign).map(|(&result, is_foreign)| (by_group[&group(result)], is_foreign)).collect();
        self.known.insert(function, Summary { arguments: arguments.iter().map(describe).collect(), results });
    }
}

impl Analysis<'_> {
    /// Makes true what the calls that came before its analysis assumed: that the results may be written.
    pub fn copy_foreign_results(&mut self, ir: &Ir, function: FuncOp) {
        let returned = returns(ir, function).into_iter().flat_map(|end| tensor_operands(ir, *end));
        let foreign: Vec<_> = returned.filter(|operand| self.is_foreign(ir, operand.value(ir))).collect();
        self.conflicts.extend(foreign.into_iter().map(|operand| (operand, Conflict::Returned)));
    }

    /// Whether a tensor may be in a buffer that is neither new nor an argument, such as a constant's.
    fn is_foreign(&self, ir: &Ir, tensor: Value) -> bool {
        let is_result = |tensor: Value| tensor.defining_op(ir).is_some();
        self.tenancy(tensor).is_some_and(|tenancy| tenancy.since == 0 || tenancy.read_only.is_some_and(is_result))
    }
}

/// An attribute of an argument of a function.
pub fn argument_attribute(ir: &Ir, function: FuncOp, position: usize, name: &str) -> Option<Attribute> {
    function.attribute(ir, "arg_attrs")?.as_array(ir)?.get(position)?.entry(ir, name)
}

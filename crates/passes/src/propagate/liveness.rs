//! Which values and operations can have an effect on what a program does. It starts by supposing
//! that none has, so a cycle of values that only feed each other stays dead.

use terrace_dialects::flow::edges;
use terrace_dialects::func::{FuncOp, ReturnOp};
use terrace_ir::Use;
use terrace_ir::declare::Effect;
use terrace_ir::pass::prelude::*;

use super::Facts;
use super::calls::{Calls, exits};
use super::constants::Constant;

/// What is live inside one operation.
#[derive(Default)]
pub struct Liveness {
    values: HashSet<Value>,
    operations: HashSet<Operation>,
    /// The operands that are only passed on, each with whether anything that receives it is live.
    passed: HashMap<Use, bool>,
    /// The operands that each value receives.
    sources: HashMap<Value, Vec<Use>>,
    pending: Vec<Value>,
}

impl Liveness {
    pub fn of(ir: &Ir, root: Operation, calls: &Calls) -> Self {
        let mut liveness = Self::default();
        root.preorder(ir).for_each(|op| liveness.connect(ir, op, calls));
        let constants = Facts::<Constant>::of(ir, root);
        for op in root.preorder(ir) {
            let acts = op
                .effects(ir)
                .is_none_or(|effects| effects.iter().any(|(effect, _)| matches!(effect, Effect::Write | Effect::Free)));
            // What stands in a terminator, such as a parallel insertion, is how its parent gets its results.
            let is_in_terminator = op.parent_op(ir).is_some_and(|parent| parent.has(ir, Traits::TERMINATOR));
            if op == root || op.has(ir, Traits::SYMBOL) || (acts || is_in_terminator) && constants.is_reached(ir, op) {
                liveness.need(ir, op, &constants);
            }
        }
        while let Some(value) = liveness.pending.pop() {
            value.defining_op(ir).into_iter().for_each(|op| liveness.need(ir, op, &constants));
            for source in liveness.sources.remove(&value).unwrap_or_default() {
                if liveness.passed.insert(source, true) == Some(false) && liveness.is_needed(source.owner(ir)) {
                    liveness.keep(source.value(ir));
                }
            }
        }
        liveness
    }

    pub fn is_live(&self, value: Value) -> bool {
        self.values.contains(&value)
    }

    pub fn is_needed(&self, op: Operation) -> bool {
        self.operations.contains(&op)
    }

    /// Whether an operand is only passed on to values that are dead.
    pub fn is_wasted(&self, operand: Use) -> bool {
        self.passed.get(&operand) == Some(&false)
    }

    fn connect(&mut self, ir: &Ir, op: Operation, calls: &Calls) {
        for edge in edges(ir, op).into_iter().flatten().filter(|edge| edge.from.info(ir).is_registered()) {
            self.pass(ir, edge.from, edge.operands.start, &edge.receivers);
        }
        for (index, block) in op.successors(ir).iter().enumerate() {
            match op.successor_operand_range(ir, index) {
                Some(range) => self.pass(ir, op, range.start, block.arguments(ir)),
                None => block.arguments(ir).iter().for_each(|&argument| self.keep(argument)),
            }
        }
        let Some(function) = op.cast::<FuncOp>(ir).filter(|&function| is_reshapeable(ir, function, calls)) else {
            return;
        };
        let callers = calls.callers(function);
        callers.iter().for_each(|call| self.pass(ir, **call, 0, function.body(ir).arguments(ir)));
        for exit in exits(ir, function).into_iter().filter(|exit| exit.is::<ReturnOp>(ir)) {
            self.passed.extend((0..exit.operands(ir).len()).map(|position| (exit.operand_use(ir, position), false)));
            callers.iter().for_each(|call| self.pass(ir, exit, 0, &call.results(ir).to_values()));
        }
    }

    fn pass(&mut self, ir: &Ir, from: Operation, first: usize, receivers: &[Value]) {
        for (position, &receiver) in (first..).zip(receivers) {
            self.passed.insert(from.operand_use(ir, position), false);
            self.sources.entry(receiver).or_default().push(from.operand_use(ir, position));
        }
    }

    /// An operation that stays needs what is around it, the ends of its blocks that can run, and the operands that it does not waste.
    fn need(&mut self, ir: &Ir, op: Operation, constants: &Facts<Constant>) {
        if !self.operations.insert(op) {
            return;
        }
        let operands = (0..op.operands(ir).len()).map(|position| op.operand_use(ir, position));
        let used: Vec<_> = operands.filter(|&operand| !self.is_wasted(operand)).collect();
        used.into_iter().for_each(|operand| self.keep(operand.value(ir)));
        let ends = op.regions(ir).iter().flat_map(|region| region.blocks(ir)).filter_map(|block| block.terminator(ir));
        // One that nothing is known about stays as it is, even where it cannot run.
        let ends = ends.filter(|&end| constants.is_reached(ir, end) || !end.info(ir).is_registered());
        ends.chain(op.parent_op(ir).filter(|_| !op.has(ir, Traits::ISOLATED)))
            .for_each(|other| self.need(ir, other, constants));
    }

    fn keep(&mut self, value: Value) {
        if self.values.insert(value) {
            self.pending.push(value);
        }
    }
}

/// Whether all that enters and leaves a function is known, so that its signature may change.
pub fn is_reshapeable(ir: &Ir, function: FuncOp, calls: &Calls) -> bool {
    let is_known =
        |exit: &Operation| exit.is::<ReturnOp>(ir) || exit.operands(ir).is_empty() && exit.info(ir).is_registered();
    calls.is_closed(function) && !function.is_external(ir) && exits(ir, function).iter().all(is_known)
}

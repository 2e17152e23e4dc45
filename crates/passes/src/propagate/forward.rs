//! Sparse conditional forward analysis, after Wegman and Zadeck, "Constant propagation with
//! conditional branches". It starts by supposing that nothing runs, and lets facts flow only along
//! the branches, regions and calls that those facts leave possible.

use std::collections::VecDeque;

use terrace_dialects::cf;
use terrace_dialects::flow::edges_given;
use terrace_dialects::func::{FuncOp, ReturnOp};
use terrace_ir::prelude::*;

use super::calls::{Calls, exits};

/// A value whose fact has grown this often is given up on, so that a loop's analysis ends.
const MOST_CHANGES: u8 = 8;

/// What an analysis knows about one value.
pub trait Fact: Clone + PartialEq {
    /// What holds of any value of this type.
    fn unknown(ctx: &Context, ty: Type) -> Self;

    /// What holds of a value that is either of the two.
    fn join(&self, other: &Self) -> Self;

    /// The bits of the integer that the value is sure to be.
    fn as_bits(&self, ctx: &Context) -> Option<u128>;

    /// The facts about the results of `op`, if it has anything to say. It may build what it likes in `scratch`.
    fn transfer<'c>(ir: &Ir<'c>, scratch: &mut Ir<'c>, op: Operation, operands: &[Self]) -> Option<Vec<Self>>;

    /// The fact about an argument of a region of `op` that no value is passed to, such as a loop's counter.
    fn argument(_ir: &Ir, _op: Operation, _argument: Value, _facts: &Facts<Self>) -> Option<Self> {
        None
    }
}

/// A fact for each value that may be computed.
pub struct Facts<F> {
    values: HashMap<Value, F>,
    reached: HashSet<Block>,
}

impl<F: Fact> Facts<F> {
    /// Analyses all that is inside `root`.
    pub fn of(ir: &Ir, root: Operation) -> Self {
        let (values, changes, reached, queued, pending) = Default::default();
        let (calls, facts) = (&Calls::inside(ir, root), Self { values, reached });
        let mut solver = Solver { ir, scratch: Ir::new(ir.ctx), calls, facts, changes, queued, pending };
        root.regions(ir).iter().for_each(|&region| solver.enter(root, region, &[]));
        while let Some(op) = solver.pending.pop_front() {
            solver.queued.remove(&op);
            solver.visit(op);
        }
        solver.facts
    }

    /// The fact about a value, or `None` if it is never computed.
    pub fn get(&self, value: Value) -> Option<&F> {
        self.values.get(&value)
    }

    /// Whether the block that `op` stands in may run.
    pub fn is_reached(&self, ir: &Ir, op: Operation) -> bool {
        op.parent_block(ir).is_some_and(|block| self.reached.contains(&block))
    }
}

struct Solver<'a, 'c, F> {
    ir: &'a Ir<'c>,
    scratch: Ir<'c>,
    calls: &'a Calls,
    facts: Facts<F>,
    changes: HashMap<Value, u8>,
    queued: HashSet<Operation>,
    pending: VecDeque<Operation>,
}

impl<F: Fact> Solver<'_, '_, F> {
    fn visit(&mut self, op: Operation) {
        let ir = self.ir;
        let Some(operands) =
            op.operands(ir).iter().map(|&operand| self.facts.get(operand).cloned()).collect::<Option<Vec<_>>>()
        else {
            return;
        };
        if let Some(callee) = self.calls.callee(op) {
            self.pass(op.operands(ir), callee.body(ir).arguments(ir));
            self.enter(*callee, callee.body(ir), callee.body(ir).arguments(ir));
            return exits(ir, callee).into_iter().for_each(|exit| self.give_back(exit, op));
        }
        if op.next(ir).is_none() {
            self.leave(op);
        }
        if op.cast::<FuncOp>(ir).is_some_and(|function| self.calls.is_closed(function)) || self.follow(op, op) {
            return;
        }
        op.regions(ir).iter().for_each(|&region| self.enter(op, region, &[]));
        let mut results = F::transfer(ir, &mut self.scratch, op, &operands).into_iter().flatten();
        op.results(ir).for_each(|result| self.add(result, results.next()));
    }

    /// Passes on the operands of the last operation of a block.
    fn leave(&mut self, op: Operation) {
        let ir = self.ir;
        let known = op.operands(ir).first().and_then(|&selector| self.bits(selector));
        let taken = match (known, op.cast::<cf::SwitchOp>(ir)) {
            (Some(bits), Some(switch)) => Some(switch.successor_for(ir, bits)),
            _ => known.filter(|_| op.is::<cf::CondBranchOp>(ir)).map(|bit| usize::from(bit == 0)),
        };
        for (index, &block) in
            op.successors(ir).iter().enumerate().filter(|&(index, _)| taken.is_none_or(|taken| taken == index))
        {
            match op.successor_operand_range(ir, index) {
                Some(range) => self.pass(&op.operands(ir)[range], block.arguments(ir)),
                None => block.arguments(ir).iter().for_each(|&argument| self.add(argument, None)),
            }
            self.reach(block);
        }
        let Some(parent) = op.parent_op(ir).filter(|_| op.successors(ir).is_empty()) else { return };
        if let Some(function) = parent.cast::<FuncOp>(ir) {
            self.calls.callers(function).iter().for_each(|call| self.give_back(op, **call));
        } else if op.info(ir).is_registered() {
            self.follow(parent, op);
        } else {
            parent.results(ir).for_each(|result| self.add(result, None));
        }
    }

    /// Follows the edges of `op` that start at `from`. Returns whether its regions are of a kind that edges describe.
    fn follow(&mut self, op: Operation, from: Operation) -> bool {
        let Some(edges) = edges_given(self.ir, op, &|value| self.bits(value).map(|bits| bits as i64)) else {
            return false;
        };
        for edge in edges.iter().filter(|edge| edge.from == from) {
            self.pass(edge.passed(self.ir), &edge.receivers);
            edge.to.into_iter().for_each(|region| self.enter(op, region, &edge.receivers));
        }
        true
    }

    fn give_back(&mut self, exit: Operation, call: Operation) {
        let ir = self.ir;
        if !(self.facts.is_reached(self.ir, exit) && self.facts.is_reached(self.ir, call)) {
            return;
        }
        if exit.is::<ReturnOp>(ir) {
            self.pass(exit.operands(ir), &call.results(ir).to_values());
        } else {
            call.results(ir).for_each(|result| self.add(result, None));
        }
    }

    /// Starts a region of `op`, whose last arguments, the `receivers`, have been seen to.
    fn enter(&mut self, op: Operation, region: Region, receivers: &[Value]) {
        let Some(entry) = region.entry(self.ir) else { return };
        let arguments = entry.arguments(self.ir);
        for &argument in &arguments[..arguments.len() - receivers.len()] {
            self.add(argument, F::argument(self.ir, op, argument, &self.facts));
        }
        self.reach(entry);
    }

    fn reach(&mut self, block: Block) {
        if self.facts.reached.insert(block) {
            block.operations(self.ir).for_each(|op| self.queue(op));
        }
    }

    fn pass(&mut self, values: &[Value], receivers: &[Value]) {
        for (&value, &receiver) in values.iter().zip(receivers) {
            self.facts.get(value).cloned().into_iter().for_each(|fact| self.add(receiver, Some(fact)));
        }
    }

    /// Records that a value may be as `fact` says, or else anything.
    fn add(&mut self, value: Value, fact: Option<F>) {
        let changes = self.changes.entry(value).or_default();
        let fact = fact.filter(|_| *changes < MOST_CHANGES).unwrap_or_else(|| F::unknown(self.ir, value.ty(self.ir)));
        let joined = self.facts.get(value).map(|old| old.join(&fact)).unwrap_or(fact);
        if Some(&joined) != self.facts.get(value) {
            *changes += 1;
            self.facts.values.insert(value, joined);
            value.users(self.ir).for_each(|user| self.queue(user));
        }
    }

    fn queue(&mut self, op: Operation) {
        if self.facts.is_reached(self.ir, op) && self.queued.insert(op) {
            self.pending.push_back(op);
        }
    }

    fn bits(&self, value: Value) -> Option<u128> {
        self.facts.get(value)?.as_bits(self.ir)
    }
}

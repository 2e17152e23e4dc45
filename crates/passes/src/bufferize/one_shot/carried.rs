//! What loops carry from one iteration to the next.
//!
//! A body is analysed as if each of its arguments had a buffer to itself. That stays true as long as
//! each iteration yields the buffer that it was given, or one that nothing else can reach. Anything
//! else is copied.

use terrace_dialects::scf;
use terrace_ir::Use;
use terrace_ir::pass::prelude::*;

use super::analysis::Analysis;
use super::conflict::Conflict;
use super::roles::tensor_operands;
use crate::bufferize::passing::passed;

/// For each tensor that is a later state of another, in the same buffer, the first of those.
#[derive(Default)]
pub struct Homes(HashMap<Value, Value>);

impl Homes {
    /// The first tensor that was in just the buffer of this one.
    pub fn of(&self, tensor: Value) -> Value {
        self.0.get(&tensor).copied().unwrap_or(tensor)
    }
}

impl Analysis<'_> {
    /// Finds the home of each tensor, and adds the copies that loops need.
    ///
    /// # Errors
    /// If an iteration may not yield another buffer than it was given, and does.
    pub fn settle_loops(&mut self, ir: &Ir) -> Result<Homes> {
        let mut homes = Homes::default();
        for op in self.timeline.postorder.clone() {
            let is_loop = op.has(ir, Traits::LOOP) && !op.is::<scf::ForallOp>(ir) && self.options.converts(ir, op);
            let stays = if is_loop { self.settle_loop(ir, op, &homes)? } else { Vec::new() };
            for (position, result) in op.results(ir).enumerate() {
                let home = |&source: &Use| {
                    let is_whole = self.roles.of(source).is_whole || stays.get(position) == Some(&true);
                    (is_whole && !self.conflicts.contains_key(&source)).then(|| homes.of(source.value(ir)))
                };
                let common = self.lineages.sources(result).iter().map(home).reduce(|a, b| a.filter(|_| a == b));
                homes.0.extend(common.flatten().map(|home| (result, home)));
            }
        }
        Ok(homes)
    }

    /// Returns, for each carried value, whether it stays in one buffer throughout.
    fn settle_loop(&mut self, ir: &Ir, op: Operation, homes: &Homes) -> Result<Vec<bool>> {
        let is_carried =
            |&(operand, receiver): &(Use, Value)| operand.owner(ir) != op && receiver.argument_of(ir).is_some();
        let mut yields: Vec<_> = passed(ir, op).into_iter().filter(is_carried).collect();
        let mut stays = vec![true; yields.len()];
        let slot = |receiver: Value| receiver.position(ir) - usize::from(!op.is::<scf::WhileOp>(ir));
        yields.retain(|(_, receiver)| receiver.ty(ir).is_tensor(ir));
        for &(operand, receiver) in &yields {
            let arguments = operand.owner(ir).parent_block(ir).map_or(&[][..], |block| block.arguments(ir));
            let is_same = arguments.get(receiver.position(ir)) == Some(&homes.of(operand.value(ir)));
            stays[slot(receiver)] &= is_same;
            ensure!(
                ir,
                operand.owner(ir),
                is_same || self.options.allows_loop_allocations,
                "carries operand #{} on in another buffer than it came in, which needs `allow-return-allocs-from-loops`",
                operand.position(ir)
            );
        }
        let arguments = op.regions(ir)[0].arguments(ir);
        let is_written = arguments.iter().any(|&argument| self.is_written(argument));
        let (staying, moving): (Vec<_>, Vec<_>) = yields.into_iter().partition(|&(_, receiver)| stays[slot(receiver)]);
        let leader = |tensor: Value| self.buffers.leader(tensor);
        let mut takers: HashMap<_, _> = arguments.iter().map(|&argument| (leader(argument), 0)).collect();
        arguments.iter().for_each(|&argument| _ = takers.entry(leader(argument)).and_modify(|count| *count += 1));
        staying.iter().for_each(|(operand, _)| _ = takers.entry(leader(operand.value(ir))).or_insert(1));
        for (operand, receiver) in moving {
            let (tensor, end) = (operand.value(ir), operand.owner(ir));
            let Some(tenancy) = self.tenancy(tensor) else { continue };
            let others = takers.entry(self.buffers.leader(tensor)).or_default();
            let is_own = self.buffers.leader(tensor) == self.buffers.leader(receiver);
            let is_shared = *others > usize::from(is_own) || tenancy.read_only.is_some() && is_written;
            let is_outer = tenancy.since < self.timeline.span(op).start;
            *others += 1;
            let needs_copy = match op.is::<scf::WhileOp>(ir) {
                // What passes the condition is copied there, so only the first region needs protecting.
                true => {
                    end.is::<scf::ConditionOp>(ir)
                        || (is_shared || is_outer) && is_written
                        || is_outer && self.is_written_in(ir, tensor, op)
                }
                false => is_shared || is_outer,
            };
            self.conflicts.extend(needs_copy.then_some((operand, Conflict::Carried)));
        }
        Ok(stays)
    }

    /// Whether the first region of `op` writes in place to the buffer of `tensor`.
    fn is_written_in(&self, ir: &Ir, tensor: Value, op: Operation) -> bool {
        let operands = op.regions(ir)[0]
            .operations(ir)
            .flat_map(|child| child.preorder(ir))
            .flat_map(|inner| tensor_operands(ir, inner));
        let mut written =
            operands.filter(|operand| self.roles.of(*operand).writes && !self.conflicts.contains_key(operand));
        written.any(|operand| self.buffers.leader(operand.value(ir)) == self.buffers.leader(tensor))
    }
}

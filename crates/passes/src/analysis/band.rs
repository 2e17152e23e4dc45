//! Perfect nests of loops.

use terrace_dialects::arith::{MinSIOp, SubIOp};
use terrace_dialects::scf::ForOp;
use terrace_ir::prelude::*;

use super::{Access, Aliases, Variation, accesses_within, is_independent};

/// Marks a loop whose counter, if it runs, lands exactly on the upper bound.
pub const EXACT: &str = "terrace.exact";

/// Deeper loops count as the body of a band.
const MAX_LOOPS: usize = 16;

/// [Plain](is_plain) loops, each of which holds only the next one and pure arithmetic. They have no effects but accesses.
pub struct Band {
    /// From the outermost in.
    pub loops: Vec<ForOp>,
    pub accesses: Vec<Access>,
    pub variation: Variation,
}

impl Band {
    /// The deepest band that starts with `outer`.
    pub fn of(ir: &Ir, outer: ForOp) -> Option<Self> {
        let next = |repeated: &ForOp| {
            let is_arithmetic = |op: &Operation| op.regions(ir).is_empty() && op.is_pure(ir);
            let mut others = repeated.children(ir).filter(|op| !is_arithmetic(op));
            others.next()?.cast::<ForOp>(ir).filter(|&inner| others.next().is_none() && is_plain(ir, inner))
        };
        let accesses = is_plain(ir, outer).then(|| accesses_within(ir, outer).ok())??;
        let loops: Vec<_> = std::iter::successors(Some(outer), next).take(MAX_LOOPS).collect();
        Some(Self { variation: Variation::of(ir, &loops), loops, accesses })
    }

    pub fn innermost(&self) -> ForOp {
        self.loops[self.loops.len() - 1]
    }

    /// Whether the innermost loop holds no region.
    pub fn is_flat(&self, ir: &Ir) -> bool {
        self.innermost().children(ir).all(|op| op.regions(ir).is_empty())
    }

    /// The bits of the counters that the bounds of one loop change with.
    pub fn bound_bits(&self, ir: &Ir, position: usize) -> u32 {
        self.variation.of_all(&[self.loops[position].lower_bound(ir), self.loops[position].upper_bound(ir)])
    }

    /// Whether in this order each loop still follows those that its bounds need.
    pub fn keeps_bounds(&self, ir: &Ir, order: &[usize]) -> bool {
        let follows = |outside: u32, &position: &usize| {
            (self.bound_bits(ir, position) & !outside == 0).then_some(outside | 1 << position)
        };
        order.iter().try_fold(0, follows).is_some()
    }

    /// Whether no dependence crosses the iterations of one loop, so that it may stand anywhere.
    pub fn is_free(&self, ir: &Ir, aliases: &Aliases, position: usize) -> bool {
        let moves = |access: &Access| access.stored.is_none() || self.variation.changes(&access.indices, position);
        self.accesses.iter().all(moves)
            && is_independent(ir, aliases, &self.accesses, self.loops[0], self.loops[position])
    }

    /// The only store, if there is only one.
    pub fn store(&self) -> Option<&Access> {
        let mut stores = self.accesses.iter().filter(|access| access.stored.is_some());
        stores.next().filter(|_| stores.next().is_none())
    }

    /// The loops along which the only store keeps returning to one element.
    pub fn sums(&self) -> Vec<usize> {
        let returns =
            |&position: &usize| self.store().is_some_and(|store| !self.variation.changes(&store.indices, position));
        (0..self.loops.len()).filter(returns).collect()
    }

    /// All that is in the loops, in order, but for those themselves and their terminators.
    pub fn operations(&self, ir: &Ir) -> Vec<Operation> {
        let all = self.loops.iter().flat_map(|repeated| repeated.body(ir).body(ir));
        all.filter(|&op| self.loops.iter().all(|&repeated| op != *repeated)).collect()
    }
}

/// Whether a loop counts an index up in steps of 1.
pub fn is_counted(ir: &Ir, repeated: ForOp) -> bool {
    let step = repeated.step(ir);
    step.constant_integer(ir) == Some(1) && step.ty(ir) == Type::INDEX && !repeated.is_unsigned(ir)
}

/// Whether it does that, and carries no value.
pub fn is_plain(ir: &Ir, repeated: ForOp) -> bool {
    is_counted(ir, repeated) && repeated.initial(ir).is_empty()
}

/// Whether a loop is sure to have an iteration: its bounds are constants, or it runs over one tile of a longer loop.
pub fn always_runs(ir: &Ir, repeated: ForOp) -> bool {
    let covers_tile = || {
        let least = repeated.upper_bound(ir).defined_by::<MinSIOp>(ir)?;
        let left = least.lhs(ir).defined_by::<SubIOp>(ir)?;
        let tiles = left.rhs(ir).argument_of(ir)?.parent_op(ir)?.cast::<ForOp>(ir)?;
        let is_distance = [left.lhs(ir), left.rhs(ir)] == [tiles.upper_bound(ir), tiles.induction_variable(ir)];
        let start = repeated.lower_bound(ir).constant_integer(ir)?;
        Some(is_distance && !tiles.is_unsigned(ir) && start == 0 && least.rhs(ir).constant_integer(ir)? > 0)
    };
    repeated.trip_count(ir).map_or_else(|| covers_tile() == Some(true), |count| count > 0)
}

//! Moves the loops of a target that carry no dependence outward, so that slices can go deeper.

use terrace_dialects::affine::ForOp;
use terrace_ir::prelude::*;

use crate::affine::polyhedral::{Access, Memory, Space, forbid_dependences, perfect_nest};

/// Reorders the perfect nest at `root`, which makes `accesses`, and gives its outermost loop.
pub fn sink_sequential_loops(ir: &mut Ir, memory: &Memory, root: ForOp, accesses: &[Access]) -> ForOp {
    let nest = perfect_nest(ir, root);
    if nest.len() == 1 || nest.iter().any(|repeated| !repeated.initial(ir).is_empty()) {
        return root;
    }
    // Every dependence stays within one iteration of such a loop, so it may go anywhere.
    let is_level = |level: usize| {
        let moves = |space: &mut Space, [first, second]: [_; 2]| {
            let distance = space.counter(nest[level], second) - space.counter(nest[level], first);
            space.allows_nonzero(distance)
        };
        nest[..=level].iter().all(|&carrier| forbid_dependences(ir, memory, accesses, (carrier, ""), &moves).is_ok())
    };
    let (outer, inner): (Vec<_>, Vec<_>) = (0..nest.len()).partition(|&level| is_level(level));
    let order: Vec<_> = outer.into_iter().chain(inner).map(|level| nest[level]).collect();
    let uses_inner = |level: usize| {
        order[level..].iter().any(|inner| order[level].operands(ir).contains(&inner.induction_variable(ir)))
    };
    if order == nest || (0..order.len()).any(uses_inner) {
        return root;
    }
    let (mut point, body) = (InsertionPoint::after(ir, root), nest[nest.len() - 1].body(ir).body(ir));
    nest.iter().for_each(|repeated| ir.detach(**repeated));
    for &repeated in &order {
        ir.move_to(repeated, point);
        point = InsertionPoint::before_terminator(ir, repeated.body(ir));
    }
    body.into_iter().for_each(|op| ir.move_to(op, point));
    order[0]
}

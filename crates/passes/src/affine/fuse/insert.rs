//! Puts a copy of a slice into its host.

use terrace_dialects::affine::ForOp;
use terrace_ir::prelude::*;

use super::slice::Slice;
use crate::affine::polyhedral::set_bounds;
use crate::restructure::trips::promote_single_iteration;

impl Slice {
    /// Inserts the copy on the side of the host's body where the source was.
    pub fn insert(&self, ir: &mut Ir) {
        let (body, is_first) = (self.host.body(ir), self.source.is_before(ir, *self.target));
        let point =
            self.merged.map_or_else(|| edge(ir, body, is_first), |(_, partner)| InsertionPoint::before(partner));
        let mapping = &mut Mapping::default();
        Builder::rewriting(ir, self.source).at(point).copy(*self.source, mapping);
        let copy_of = |ir: &Ir, repeated: ForOp| {
            let block = mapping.value(repeated.induction_variable(ir)).argument_of(ir);
            block.and_then(|block| block.parent_op(ir)?.cast::<ForOp>(ir)).expect("each loop has been copied")
        };
        for range in &self.ranges {
            let copy = copy_of(ir, range.repeated);
            set_bounds(ir, copy, self.bounds(range).map(|bound| bound.canonical(ir, *copy)));
            promote_single_iteration(ir, copy);
        }
        if let Some((merged, partner)) = self.merged {
            let copy = copy_of(ir, merged);
            merge(&mut Builder::rewriting(ir, partner), copy, partner, is_first);
        }
    }
}

/// The start or the end of a body.
fn edge(ir: &Ir, body: Block, is_start: bool) -> InsertionPoint {
    if is_start { InsertionPoint::at_start(ir, body) } else { InsertionPoint::before_terminator(ir, body) }
}

/// Makes one loop of two independent ones with the same bounds. What was between them follows it.
fn merge(b: &mut Builder, guest: ForOp, partner: ForOp, is_first: bool) {
    let (body, own) = (partner.body(b), partner.initial(b).len());
    let mut state = partner.state(b);
    state.result_types.extend(guest.result_types(b));
    state.regions.push(b.take_region(partner.region(b)));
    let (initial, location) = ([partner.initial(b), guest.initial(b)].concat(), b.location);
    let merged = b.insert(&state);
    b.set_operand_group(merged, "initial", &initial);
    let mut arguments = Values::from(&body.arguments(b)[..1]);
    arguments.extend(guest.result_types(b).into_iter().map(|ty| b.add_argument(body, ty, location)));
    let (guest_body, point) = (guest.body(b), edge(b, body, is_first));
    let added = b.inline_body(guest_body, point, &arguments);
    let (terminator, yielded) = (body.last(b).expect("a body has a terminator"), [body.yielded(b), &added].concat());
    b.set_operands(terminator, &yielded);
    while let Some(op) = guest.next(b).filter(|&op| op != merged) {
        b.move_to(op, InsertionPoint::before(partner));
    }
    let results = merged.results(b).to_values();
    b.replace(partner, &results[..own]);
    b.replace(guest, &results[own..]);
}

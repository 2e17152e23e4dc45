//! Two runs in one space: when they reach the same element, and when one comes before the other.

use terrace_dialects::affine::{AppliedMap, ForOp, IfOp};
use terrace_ir::prelude::*;
use terrace_polyhedra::Linear;

use super::{Access, Instance, Space};
use crate::analysis::Aliases;

impl Space<'_, '_> {
    /// The subscripts of an element that `access` reaches, which is any of them if it is a vector.
    pub fn element(&mut self, access: &Access, instance: Instance) -> Option<Vec<Linear>> {
        let AppliedMap { map, operands } = access.subscripts.as_ref()?;
        let mut element = self.apply(map, operands, instance);
        for (subscript, &lanes) in element.iter_mut().rev().zip(access.lanes(self.ir).iter().rev()) {
            *subscript = &*subscript + self.count(&[0.into()], &[lanes.into()], 1);
        }
        let is_fixed = !access.op.operands(self.ir).iter().any(|operand| operand.ty(self.ir).is_scalable(self.ir));
        (is_fixed && !access.value(self.ir).ty(self.ir).is_scalable(self.ir)).then_some(element)
    }

    /// Requires that two accesses run and reach one element. Subscripts say nothing about that if
    /// they are to different memrefs, or to a view that changes.
    pub fn meet(&mut self, (a, first): (&Access, Instance), (b, second): (&Access, Instance)) {
        let ir = self.ir;
        self.enter(a.op, first);
        self.enter(b.op, second);
        let is_steady =
            |memref: Value| !memref.is_defined_inside(ir, first.root) || a.allocation(ir) == memref.defining_op(ir);
        let is_comparable =
            a.memref == b.memref && a.memref.is_some_and(|memref| is_steady(memref) && is_injective(ir, memref));
        match self.element(a, first).zip(self.element(b, second)).filter(|_| is_comparable) {
            Some((ours, theirs)) => self.equate(&ours, &theirs),
            None => self.guesses += 1,
        }
    }

    /// The ways in which `a` may run before `b`: in an earlier iteration of each loop around both,
    /// or earlier in the same iteration. The roots of the instances are in one block.
    pub fn orders(&self, (a, first): (Operation, Instance), (b, second): (Operation, Instance)) -> Vec<Self> {
        let ir = self.ir;
        let path = |op: Operation, root: Operation| {
            let inside =
                [op].into_iter().chain(op.ancestors(ir)).take_while(|&outer| Some(outer) != root.parent_op(ir));
            inside.collect::<Vec<_>>().into_iter().rev()
        };
        let (mut same, mut cases) = (self.clone(), Vec::new());
        for (ours, theirs) in path(a, first.root).zip(path(b, second.root)) {
            if ours != theirs || ours == a || theirs == b {
                let is_beside = ours.parent_block(ir) == theirs.parent_block(ir);
                same.guesses += usize::from(!is_beside);
                cases.extend((!is_beside || ours.is_before(ir, theirs)).then_some(same));
                break;
            }
            if let Some(repeated) = ours.cast::<ForOp>(ir) {
                let distance = same.counter(repeated, second) - same.counter(repeated, first);
                cases.push(same.with(|case| case.polyhedron.add_inequality(&distance - 1)));
                same.polyhedron.add_equality(distance);
            } else if !ours.is::<IfOp>(ir) {
                cases.push(same.with(|case| case.guesses += 1));
                break;
            }
        }
        cases
    }

    /// Whether `a` may run before `b` at some point.
    pub fn allows_order(&self, a: (Operation, Instance), b: (Operation, Instance)) -> bool {
        self.orders(a, b).iter().any(|case| !case.is_empty())
    }
}

/// Whether different subscripts of `memref` are sure to reach different elements.
fn is_injective(ir: &Ir, memref: Value) -> bool {
    Aliases::is_injective(ir, memref)
        || memref.ty(ir).layout_map(ir).is_some_and(|layout| {
            let mut space = Space::new(ir);
            let symbols: Vec<_> = (0..layout.symbols).map(|_| space.guess()).collect();
            let [(ours, our_address), (theirs, their_address)] = [(); 2].map(|()| {
                let subscript =
                    |&size: &i64| space.count(&[0.into()], (size != DYNAMIC).then(|| size.into()).as_slice(), 1);
                let element: Vec<_> = memref.ty(ir).shape(ir).iter().map(subscript).collect();
                let inputs = [&element[..], &symbols].concat();
                (
                    element,
                    layout.results.iter().map(|result| space.evaluate(result, &layout, &inputs)).collect::<Vec<_>>(),
                )
            });
            space.equate(&our_address, &their_address);
            ours.iter().zip(theirs).all(|(ours, theirs)| !space.allows(ours - theirs - 1))
        })
}

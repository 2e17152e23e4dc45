//! Private buffers: what a slice passes to the rest of its iteration needs only room for that much.

use terrace_dialects::affine::{AppliedMap, ForOp};
use terrace_dialects::memref::AllocOp;
use terrace_ir::prelude::*;

use super::Fusion;
use super::slice::{Slice, loops_within};
use crate::affine::polyhedral::{
    Access, Extent, Instance, Space, ancestor_in, constant_difference, element_bytes, is_overwritten_before,
    loops_around, may_depend,
};

/// A box of elements, whose first corner is a function of some loop counters.
struct Window {
    corner: AppliedMap,
    shape: Vec<i64>,
}

impl Fusion<'_> {
    /// Replaces `memref` in the host of a `slice` that is in place, from the first store to it on,
    /// unless some value would then be lost. Nothing after the target may need what it stores there.
    /// `is_blank` says that the memref holds nothing else.
    pub(super) fn privatize(&mut self, ir: &mut Ir, slice: &Slice, memref: Value, is_blank: bool) -> Option<()> {
        let (body, target) = (slice.host.body(ir), slice.target);
        let depth = loops_within(ir, target, slice.anchor(ir)).len();
        let mut accesses = Access::ordered_within(ir, target);
        accesses.retain(|access| self.memory.may_alias(ir, access.memref, Some(memref)));
        accesses.iter().all(|access| access.is_affine_on(memref) && slice.host.contains(ir, access.op)).then_some(())?;
        let stores: Vec<_> = accesses.iter().filter(|access| access.is_write).collect();
        let (first, place) = (ancestor_in(ir, body, stores.first()?.op)?, stores[0].place(ir));
        let (left, moved) = accesses.split_at(accesses.iter().position(|access| first.contains(ir, access.op))?);
        let is_fed = |load: &Access| {
            is_overwritten_before(ir, load, moved, body)
                || is_blank && !stores.iter().any(|store| is_carried(ir, slice, store, load))
        };
        let is_safe = stores.iter().all(|store| store.place(ir) == place)
            && left.iter().all(|load| !stores.iter().any(|store| may_depend(ir, store, load, self.graph.block)))
            && moved.iter().all(|access| access.is_write || is_fed(access));
        let window = Window::of(ir, stores[0], target, depth)
            .filter(|window| is_safe && moved.iter().all(|access| window.holds(ir, access, target)))?;
        let bytes = window.shape.iter().try_fold(element_bytes(ir, memref)?, |bytes, &size| bytes.checked_mul(size))?;
        let fast = self.fast_memory.filter(|&(_, small)| bytes <= small).map(|(space, _)| space.into_attribute(ir));
        let ty = ir.memref_type_with(
            &window.shape,
            memref.ty(ir).element(ir),
            None,
            fast.or(memref.ty(ir).memory_space(ir)),
        );
        let start = InsertionPoint::at_start(ir, target.parent_region(ir)?.entry(ir)?);
        let buffer = AllocOp::build(&mut Builder::rewriting(ir, target).at(start), &[], &[]).returning(&[ty]).value();
        moved.iter().for_each(|access| _ = window.redirect(ir, access, buffer));
        self.abandoned.push(memref);
        Some(())
    }
}

/// Whether `load` may read what `store` wrote in an earlier iteration of the host.
fn is_carried(ir: &Ir, slice: &Slice, store: &Access, load: &Access) -> bool {
    let ([first, second], anchor) = (Instance::pair(slice.target), slice.anchor(ir));
    Space::new(ir)
        .with(|space| space.meet((store, first), (load, second)))
        .allows_order((anchor, first), (anchor, second))
}

impl Window {
    /// The box that `store` fills in one iteration of the outermost `depth` loops.
    fn of(ir: &Ir, store: &Access, target: ForOp, depth: usize) -> Option<Self> {
        let ([instance, _], mut space) = (Instance::pair(target), Space::new(ir));
        space.enter(store.op, instance);
        let given: Values =
            loops_around(ir, store.op).iter().take(depth).map(|repeated| repeated.induction_variable(ir)).collect();
        let (element, mut operands) = (space.element(store, instance)?, Values::new());
        let extents = space.extents(&element, &given, instance, &mut operands);
        let sides =
            extents.iter().zip(store.memref?.ty(ir).shape(ir)).map(|(extent, &size)| shortest_side(extent, size));
        let (corner, shape): (Vec<_>, _) = sides.collect::<Option<_>>()?;
        Some(Self { corner: AppliedMap::new(&AffineMap::new(operands.len(), 0, corner), &operands), shape })
    }

    fn holds(&self, ir: &Ir, access: &Access, target: ForOp) -> bool {
        let ([instance, _], mut space) = (Instance::pair(target), Space::new(ir));
        space.enter(access.op, instance);
        let corner = space.apply(&self.corner.map, &self.corner.operands, instance);
        space.element(access, instance).is_some_and(|element| {
            let mut sides = element.iter().zip(corner).zip(&self.shape);
            sides.all(|((subscript, start), &size)| {
                !space.allows(&start - subscript - 1) && !space.allows(subscript - start - size)
            })
        })
    }

    /// Makes `access` reach its place in `buffer`, which holds just this box.
    fn redirect(&self, ir: &mut Ir, access: &Access, buffer: Value) -> Option<()> {
        // Upstream leaves each old subscript behind when it shifts them, for `canonicalize` to erase.
        if self.corner.map.results.iter().any(|start| start.as_constant() != Some(0)) {
            access.build_indices(&mut Builder::rewriting(ir, access.op));
        }
        let mut moved = self.corner.clone();
        let subscripts = moved.import(access.subscripts.as_ref()?);
        for ((result, subscript), &size) in moved.map.results.iter_mut().zip(subscripts).zip(&self.shape) {
            *result = if size == 1 { 0.into() } else { subscript - &*result };
        }
        let AppliedMap { map, operands } = moved.composed(ir, access.op);
        ir.set_attribute(access.op, "map", map);
        ir.set_operand_group(access.op, "memref", &[buffer]);
        ir.set_operand_group(access.op, "indices", &operands);
        Some(())
    }
}

/// The start and the length of the shortest range of a constant length that holds `extent`.
fn shortest_side(extent: &Extent, size: i64) -> Option<(AffineExpr, i64)> {
    let [least, most] = extent.constants;
    let ends: Vec<_> = extent
        .upper
        .iter()
        .cloned()
        .chain(most.into_iter().chain((size != DYNAMIC).then_some(size)).map(AffineExpr::from))
        .collect();
    let starts = extent.lower.iter().cloned().chain([least.unwrap_or(0).max(0).into()]);
    let sides =
        starts.filter_map(|start| Some((ends.iter().filter_map(|end| constant_difference(end, &start)).min()?, start)));
    sides.min_by_key(|&(length, _)| length).filter(|&(length, _)| length > 0).map(|(length, start)| (start, length))
}

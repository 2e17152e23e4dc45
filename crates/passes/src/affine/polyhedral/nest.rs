//! The shape of a nest of `affine.for`.

use terrace_dialects::affine::{AppliedMap, ForOp};
use terrace_ir::pass::prelude::*;

use super::{Instance, Space};

/// The operation at or around `op` that is in `block`.
pub fn ancestor_in(ir: &Ir, block: Block, op: Operation) -> Option<Operation> {
    let mut around = [op].into_iter().chain(op.ancestors(ir).take_while(|outer| !outer.has(ir, Traits::ISOLATED)));
    around.find(|outer| outer.parent_block(ir) == Some(block))
}

/// The loops around `op` in its affine scope, from the outside in.
pub fn loops_around(ir: &Ir, op: Operation) -> Vec<ForOp> {
    let scope = op.ancestors(ir).take_while(|outer| !outer.has(ir, Traits::AFFINE_SCOPE));
    let mut loops: Vec<_> = scope.filter_map(|outer| outer.cast(ir)).collect();
    loops.reverse();
    loops
}

/// `root` and each loop that is all that the one before it holds.
pub fn perfect_nest(ir: &Ir, root: ForOp) -> Vec<ForOp> {
    let only_child = |outer: &ForOp| {
        let body = outer.body(ir);
        body.first(ir).filter(|first| first.next(ir) == body.last(ir))?.cast(ir)
    };
    std::iter::successors(Some(root), only_child).collect()
}

/// Whether `repeated` has an iteration whenever it is reached.
pub fn is_sure_to_run(ir: &Ir, repeated: ForOp) -> bool {
    let ([instance, _], mut space) = (Instance::pair(repeated), Space::new(ir));
    space.enter(*repeated, instance);
    let lower = space.apply(repeated.lower_bound_map(ir), repeated.lower_bound_operands(ir), instance);
    let upper = space.apply(repeated.upper_bound_map(ir), repeated.upper_bound_operands(ir), instance);
    lower.iter().all(|lower| upper.iter().all(|upper| !space.allows(lower - upper)))
}

/// The lower and the upper bound of a loop.
pub fn bounds_of(ir: &Ir, repeated: ForOp) -> [AppliedMap; 2] {
    [
        AppliedMap::new(repeated.lower_bound_map(ir), repeated.lower_bound_operands(ir)),
        AppliedMap::new(repeated.upper_bound_map(ir), repeated.upper_bound_operands(ir)),
    ]
}

/// A map whose smallest result is how often a loop with one lower bound runs, unless it is negative.
pub fn trip_counts(ir: &Ir, repeated: ForOp) -> Option<AppliedMap> {
    let ([lower, mut spans], step) = (bounds_of(ir, repeated), repeated.step(ir));
    let [start] = &spans.import(&lower)[..] else { return None };
    spans.map.results.iter_mut().for_each(|end| *end = &*end - start);
    let AppliedMap { map, operands } = spans.composed(ir, *repeated);
    (step > 0).then(|| AppliedMap { map: map.map_results(map.dims, map.symbols, |span| span.ceil_div(step)), operands })
}

/// How often a loop runs, if its bounds are a constant apart.
pub fn constant_trip_count(ir: &Ir, repeated: ForOp) -> Option<i64> {
    Some(trip_counts(ir, repeated)?.map.as_constants()?.into_iter().min()?.max(0))
}

/// Replaces both bounds of a loop.
pub fn set_bounds(ir: &mut Ir, repeated: ForOp, [lower, upper]: [AppliedMap; 2]) {
    ir.set_attribute(repeated, "lowerBoundMap", lower.map);
    ir.set_operand_group(repeated, "lower_bound_operands", &lower.operands);
    ir.set_attribute(repeated, "upperBoundMap", upper.map);
    ir.set_operand_group(repeated, "upper_bound_operands", &upper.operands);
}

/// The size of an element of `memref`, if that is an integer, a float or a vector of those.
pub fn element_bytes(ir: &Ir, memref: Value) -> Option<i64> {
    let element = memref.ty(ir).element(ir);
    let (scalar, count) =
        if element.is_vector(ir) { (element.element(ir), element.element_count(ir)?) } else { (element, 1) };
    let width = scalar.width(ir).filter(|_| scalar != Type::INDEX)?;
    Some(count.checked_mul(width.into())?.checked_add(7)? / 8)
}

//! Cutting the iterations of an `affine.for` into whole groups and a remainder, and removing a loop
//! that has only one.

use terrace_dialects::affine::{AppliedMap, ApplyOp, ForOp};
use terrace_dialects::arith::ArithBuilder;
use terrace_dialects::func::FuncOp;
use terrace_ir::pass::prelude::*;

use crate::affine::polyhedral::{Instance, Space, Verdict, bounds_of, constant_trip_count, set_bounds, trip_counts};

/// The most operations that the copies of one loop's body may have together.
const MAX_OPERATIONS: usize = 1 << 20;

/// Puts the body of a loop that runs exactly once in its place.
pub fn promote_single_iteration(ir: &mut Ir, repeated: ForOp) -> Option<()> {
    (constant_trip_count(ir, repeated)? == 1).then_some(())?;
    let ([lower, _], counter) = (bounds_of(ir, repeated), repeated.induction_variable(ir));
    let b = &mut Builder::rewriting(ir, repeated);
    let first = match lower.map.as_constant() {
        _ if counter.is_unused(b) => counter,
        Some(constant) => {
            let function =
                repeated.ancestors(b).find(|op| op.has(b, Traits::ISOLATED)).and_then(|op| op.cast::<FuncOp>(b));
            let entry = function.and_then(|function| function.body(b).entry(b));
            b.at(entry.map_or(b.point, |entry| InsertionPoint::at_start(b, entry))).index(constant)
        }
        None if lower.map == AffineMap::identity(1) => lower.operands[0],
        None => apply(b, lower),
    };
    let (body, point, arguments) = (repeated.body(b), b.point, [&[first], repeated.initial(b)].concat());
    let results = b.inline_body(body, point, &arguments);
    b.replace(repeated, &results);
    Some(())
}

/// Checks that the iterations can go in groups of `factor`, and says whether some may be left over.
pub fn check_groups(ir: &Ir, repeated: ForOp, factor: i64) -> Verdict<bool> {
    let divides = |count: &AffineExpr| count.largest_known_divisor().is_multiple_of(factor as u64);
    let counts = trip_counts(ir, repeated).ok_or("its trip count is not an affine function")?.map.results;
    let is_whole = counts.iter().all(divides);
    if constant_trip_count(ir, repeated).is_some_and(|count| count < factor) {
        Err(format!("it runs fewer than {factor} times"))
    } else if !is_whole && counts.len() > 1 {
        Err("it has several upper bounds, so the iterations left over have no affine start".into())
    } else if repeated.preorder(ir).count().saturating_mul(factor as usize) > MAX_OPERATIONS {
        Err(format!("it would have more than {MAX_OPERATIONS} operations"))
    } else if repeated.step(ir).checked_mul(factor).is_none() {
        Err("its step would overflow".into())
    } else {
        Ok(!is_whole)
    }
}

/// Moves the iterations after the last whole group of `factor` into a copy of the loop.
pub fn split_off_remainder(ir: &mut Ir, repeated: ForOp, factor: i64) {
    let ([lower, upper], mut split) =
        (bounds_of(ir, repeated), trip_counts(ir, repeated).expect("the groups are checked"));
    let start = split.import(&lower).remove(0);
    let count = split.map.results[0].clone();
    let end = &start + (&count - &count % factor) * repeated.step(ir);
    // If the bounds are the wrong way round, the groups end before the loop starts.
    let guard = may_be_reversed(ir, repeated).then_some(start);
    let [end, resumption] = [None, guard].map(|guard| {
        let map = AffineMap::new(split.map.dims, split.map.symbols, [end.clone()].into_iter().chain(guard));
        AppliedMap::new(&map, &split.operands).composed(ir, *repeated)
    });
    let (results, after) = (repeated.results(ir).to_values(), InsertionPoint::after(ir, repeated));
    let copy = Builder::rewriting(ir, repeated).at(after).copy(*repeated, &mut Mapping::default());
    let remainder: ForOp = copy.cast(ir).expect("the copy of a loop is a loop");
    results.iter().zip(copy.results(ir)).for_each(|(&old, new)| ir.replace_uses(old, new));
    ir.set_operand_group(remainder, "initial", &results);
    set_bounds(ir, remainder, [resumption, upper]);
    promote_single_iteration(ir, remainder);
    set_bounds(ir, repeated, [lower, end]);
}

/// Whether an upper bound of a loop may be below a lower one.
pub fn may_be_reversed(ir: &Ir, repeated: ForOp) -> bool {
    let ([instance, _], mut space) = (Instance::pair(repeated), Space::new(ir));
    space.enter(*repeated, instance);
    let [lower, upper] = bounds_of(ir, repeated).map(|bound| space.apply(&bound.map, &bound.operands, instance));
    lower.iter().any(|lower| upper.iter().any(|upper| space.allows(lower - upper - 1)))
}

/// Has `mapping` stand for the iteration that is `distance` further on, if anything asks which that is.
pub fn advance(b: &mut Builder, counter: Value, distance: i64, mapping: &mut Mapping) {
    if !counter.is_unused(b) {
        mapping.insert(
            counter,
            apply(b, AppliedMap::new(&AffineMap::new(1, 0, [AffineExpr::dim(0) + distance]), &[counter])),
        );
    }
}

/// An `affine.apply` that is neither composed nor folded.
pub fn apply(b: &mut Builder, applied: AppliedMap) -> Value {
    ApplyOp::build(b, &applied.operands).with("map", applied.map).value()
}

//! `scf-parallel-loop-tiling`: splits each innermost parallel loop into one over tiles and one within a tile.
//!
//! ```mlir
//! scf.parallel (%i) = (%a) to (%b) step (%c1) {        scf.parallel (%t) = (%a) to (%b) step (%c4) {
//!   …                                             =>     scf.parallel (%j) = (%c0) to (min(4, %b - %t)) step (%c1) {
//! }                                                        %i = arith.addi %j, %t : index
//! ```

use terrace_dialects::affine::MinOp;
use terrace_dialects::arith::{AddIOp, AndIOp, ArithBuilder, CmpIOp, IntegerPredicate, MulIOp};
use terrace_dialects::scf::{ParallelOp, ScfBuilder};
use terrace_ir::pass::prelude::*;

/// The pass.
pub static SCF_PARALLEL_LOOP_TILING: Pass = Pass {
    name: "scf-parallel-loop-tiling",
    summary: "Splits each innermost `scf.parallel` into a loop over tiles and a loop within a tile.",
    options: &[
        PassOption::new(
            "parallel-loop-tile-sizes",
            OptionKind::Integers(1),
            "",
            "The iterations in a tile, for each counter; 1 for the rest.",
        ),
        PassOption::flag("no-min-max-bounds", "Give every tile the full size, and test the bounds inside it."),
    ],
    scope: Scope::Local,
    run,
};

fn run(pass: &mut PassContext, root: Operation) -> Result {
    let (sizes, has_full_tiles) = (pass.integers("parallel-loop-tile-sizes"), pass.flag("no-min-max-bounds"));
    let loops = root.find_all::<ParallelOp>(pass);
    let outer: HashSet<ParallelOp> = loops.iter().filter_map(|op| op.enclosing(pass)).collect();
    for op in loops.into_iter().filter(|op| !outer.contains(op)) {
        let overflows = |(step, &size): (&Value, _)| {
            step.constant_integer(pass).is_some_and(|step| step.checked_mul(size).is_none())
        };
        if !op.results(pass).is_empty() {
            pass.remark(op, "this loop is not tiled: it has a reduction");
        } else if op.steps(pass).iter().zip(&sizes).any(overflows) {
            pass.remark(op, "this loop is not tiled: the size of a tile does not fit in an `index`");
        } else {
            tile(&mut Builder::rewriting(pass, op), op, &sizes, has_full_tiles);
        }
    }
    Ok(())
}

fn tile(b: &mut Builder, op: ParallelOp, sizes: &[i64], has_full_tiles: bool) {
    let ([lower, upper, steps], zero) = (op.bounds(b), b.index(0));
    let (rank, size) = (steps.len(), |index: usize| sizes.get(index).copied().unwrap_or(1));
    let is_whole: Vec<_> =
        (0..rank).map(|index| op.trip_count(b, index).is_some_and(|count| count % size(index) as u64 == 0)).collect();
    let sizes: Values = (0..rank).map(|index| b.index(size(index))).collect();
    let strides: Values = steps.iter().zip(sizes).map(|(&step, size)| MulIOp::build(b, step, size).value()).collect();
    b.parallel_loop(&[lower.clone(), upper.clone(), strides.clone()], |b, origins| {
        let extent = |index: usize| match has_full_tiles || is_whole[index] {
            true => strides[index],
            false => {
                let [stride, end, origin] = [0, 1, 2].map(AffineExpr::dim);
                let map = AffineMap::new(3, 0, [stride, end - origin]);
                MinOp::build(b, &[strides[index], upper[index], origins[index]]).with("map", map).value()
            }
        };
        let extents = (0..rank).map(extent).collect();
        b.parallel_loop(&[smallvec![zero; rank], extents, steps], |b, offsets| {
            let counters: Values =
                (0..rank).map(|index| AddIOp::build(b, offsets[index], origins[index]).value()).collect();
            if has_full_tiles && is_whole.contains(&false) {
                let condition = is_inside(b, op, origins, offsets);
                b.if_then(condition, |b| _ = op.inline_run(b, &counters, &[]));
            } else {
                op.inline_run(b, &counters, &[]);
            }
        });
    });
    b.erase(op);
}

/// Whether a point of a tile lies within the loop's bounds. Upstream multiplies each offset by its
/// step a second time, and compares without sign; so does this, but only where that does no harm.
fn is_inside(b: &mut Builder, op: ParallelOp, origins: &[Value], offsets: &[Value]) -> Value {
    let ([lower, upper, steps], truth) = (op.bounds(b), b.splat(Type::I1, 1));
    (0..steps.len()).fold(truth, |so_far, index| {
        let offset = match steps[index].constant_integer(b) {
            Some(1) => MulIOp::build(b, offsets[index], steps[index]).value(),
            _ => offsets[index],
        };
        let is_natural = lower[index].constant_integer(b).is_some_and(|start| start >= 0);
        let predicate = if is_natural { IntegerPredicate::Ult } else { IntegerPredicate::Slt };
        let counter = AddIOp::build(b, offset, origins[index]).value();
        let is_below = CmpIOp::build(b, counter, upper[index]).with("predicate", predicate).value();
        AndIOp::build(b, so_far, is_below).value()
    })
}

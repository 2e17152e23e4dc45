//! `affine-loop-tile`: runs each perfect nest block by block, so that what a block uses stays in the cache.
//!
//! ```mlir
//! affine.for %i = 0 to %n {           affine.for %t = 0 to %n step 32 {
//!   affine.store %x, %m[%i]      =>     affine.for %i = %t to min (%t + 32, %n) {
//! }                                       affine.store %x, %m[%i]
//! ```

use terrace_dialects::affine::{AppliedMap, ForOp, IfOp, YieldOp};
use terrace_ir::affine::Constraint;
use terrace_ir::pass::prelude::*;

use super::polyhedral::{
    Access, Instance, Memory, Space, Verdict, bounds_of, constant_trip_count, element_bytes, forbid_dependences,
    perfect_nest, set_bounds, trip_counts,
};

/// The pass.
pub static TILE: Pass = Pass {
    name: "affine-loop-tile",
    summary: "Splits each outermost perfect nest of affine loops into tiles, where that reverses no dependence.",
    options: &[
        PassOption::new("cache-size", OptionKind::AtLeast(0), "512", "The KiB to choose sizes for, if none are given."),
        PassOption::flag("separate", "Give the full tiles loops of their own, with constant trip counts."),
        PassOption::new("tile-size", OptionKind::AtLeast(0), "0", "The size for every loop, unless it is 0."),
        PassOption::new("tile-sizes", OptionKind::Integers(1), "", "The size for each loop of a nest; the rest get 4."),
    ],
    scope: Scope::On("func.func"),
    run,
};

const DEFAULT_SIZE: i64 = 4;

/// How far below a size a divisor of the trip count is looked for.
const MAX_ADJUSTMENT: usize = 1 << 16;

fn run(pass: &mut PassContext, function: Operation) -> Result {
    let memory = Memory::around(pass, function);
    for root in function.children(pass).filter_map(|op| op.cast::<ForOp>(pass)).collect::<Vec<_>>() {
        let band = perfect_nest(pass, root);
        match check_reordering(pass, &memory, &band, &|_, _| true).and_then(|()| tile_sizes(pass, &band)) {
            Ok(sizes) => {
                band.iter().zip(sizes).for_each(|(&repeated, size)| strip(pass, repeated, size, root));
                if pass.flag("separate") {
                    separate_full_tiles(&mut Builder::rewriting(pass, root), &band);
                }
            }
            Err(reason) => pass.remark(root, format_args!("this nest is not tiled, because {reason}")),
        }
    }
    Ok(())
}

/// A dependence is kept if it goes backward in no loop that overtakes the one that carries it. `overtakes` is
/// given the depths of both, the carrier's first. In tiling every loop overtakes those around it.
pub(super) fn check_reordering(
    ir: &Ir,
    memory: &Memory,
    band: &[ForOp],
    overtakes: &dyn Fn(usize, usize) -> bool,
) -> Verdict {
    if band.iter().any(|repeated| !repeated.initial(ir).is_empty()) {
        return Err("each iteration passes a value to the next".into());
    }
    if band.iter().flat_map(|repeated| repeated.operands(ir)).any(|bound| bound.is_defined_inside(ir, band[0])) {
        return Err("it is not rectangular".into());
    }
    let accesses = Access::ordered_within(ir, band[0]);
    (1..band.len()).try_for_each(|level| {
        let carrier = (band[level - 1], "goes backward in an inner loop");
        forbid_dependences(ir, memory, &accesses, carrier, &|space, [first, second]| {
            (level..band.len()).filter(|&depth| overtakes(level - 1, depth)).map(|depth| band[depth]).any(|inner| {
                let retreat = space.counter(inner, first) - space.counter(inner, second);
                space.allows(retreat - 1)
            })
        })
    })
}

fn tile_sizes(pass: &PassContext, band: &[ForOp]) -> Verdict<Vec<i64>> {
    let mut sizes = match (pass.integer("tile-size"), pass.integers("tile-sizes")) {
        (0, given) if given.is_empty() => sizes_for_cache(pass, band, pass.integer("cache-size").saturating_mul(1024)),
        (0, given) => given,
        (size, _) => vec![size; band.len()],
    };
    sizes.resize(band.len(), DEFAULT_SIZE);
    let fits = band.iter().zip(&sizes).all(|(repeated, size)| size.checked_mul(repeated.step(pass)).is_some());
    fits.then_some(sizes).ok_or_else(|| "the step between tiles would overflow".into())
}

/// Upstream's model: shares among the loops the factor by which the nest overflows the cache, and
/// rounds each share down to a divisor of the trip count.
fn sizes_for_cache(ir: &Ir, band: &[ForOp], cache_bytes: i64) -> Vec<i64> {
    let mut sizes = vec![DEFAULT_SIZE; band.len()];
    match footprint(ir, band[0]) {
        _ if cache_bytes == 0 => sizes.fill(1),
        Some(bytes) => {
            let excess = (bytes - 1).max(0) / cache_bytes + 1;
            sizes.fill((excess as f64).powf(1.0 / band.len() as f64) as i64);
            sizes[band.len() - 1] = sizes[1..].iter().fold(excess, |rest, size| rest / size).max(1);
        }
        None => {}
    }
    let adjust = |(&repeated, size): (&ForOp, i64)| match constant_trip_count(ir, repeated) {
        Some(count @ 1..) => {
            (1..=size.min(count / 2)).rev().take(MAX_ADJUSTMENT).find(|size| count % size == 0).unwrap_or(1)
        }
        _ => size,
    };
    band.iter().zip(sizes).map(adjust).collect()
}

/// The bytes in the smallest boxes that hold what `root` reaches of each memref.
fn footprint(ir: &Ir, root: ForOp) -> Option<i64> {
    let mut boxes: HashMap<Value, Vec<(i64, i64)>> = HashMap::default();
    for access in Access::within(ir, root).iter().filter(|access| access.subscripts.is_some()) {
        let ([instance, _], mut space, memref) = (Instance::pair(root), Space::new(ir), access.memref?);
        space.enter(access.op, instance);
        let (element, shape) = (space.element(access, instance)?, memref.ty(ir).shape(ir));
        let sides = boxes.entry(memref).or_insert_with(|| vec![(i64::MAX, 0); shape.len()]);
        for ((side, subscript), &size) in sides.iter_mut().zip(&element).zip(shape) {
            let bounds = space.bounds(subscript);
            let last = bounds.upper.into_iter().chain((size != DYNAMIC).then(|| size - 1)).min()?;
            *side = (side.0.min(bounds.lower.unwrap_or(0).max(0)), side.1.max(last));
        }
    }
    boxes.iter().try_fold(0_i64, |total, (&memref, sides)| {
        let mut lengths = sides.iter().map(|(first, last)| (last - first).saturating_add(1).max(0));
        total.checked_add(lengths.try_fold(element_bytes(ir, memref)?, i64::checked_mul)?)
    })
}

/// Puts a loop over the tiles of `repeated` just around `root`, and makes `repeated` run through one tile.
fn strip(ir: &mut Ir, repeated: ForOp, size: i64, root: ForOp) {
    let ([lower, upper], step) = (bounds_of(ir, repeated), repeated.step(ir));
    let short_count = constant_trip_count(ir, repeated).filter(|&count| count < size);
    let is_even =
        trip_counts(ir, repeated).map_or(1, |counts| counts.map.largest_known_divisor()).is_multiple_of(size as u64);
    let stride = ir.integer_attribute(Type::INDEX, size * step);
    let mut b = Builder::rewriting(ir, repeated);
    b.point = InsertionPoint::before(root);
    let tiles = ForOp::build(&mut b, &lower.operands, &upper.operands, &[])
        .with("lowerBoundMap", lower.map)
        .with("upperBoundMap", upper.map.clone())
        .with("step", stride)
        .region(&[Type::INDEX], |b, _| _ = YieldOp::build(b, &[]).finish())
        .finish();
    ir.move_to(root, InsertionPoint::at_start(ir, tiles.body(ir)));
    let start = AppliedMap::new(&AffineMap::identity(1), &[tiles.induction_variable(ir)]);
    let mut end = if short_count.is_some() || is_even { AppliedMap::new(&AffineMap::default(), &[]) } else { upper };
    let first = end.import(&start).remove(0);
    end.map.results.insert(0, first + short_count.unwrap_or(size) * step);
    set_bounds(ir, repeated, [start, end]);
}

/// Puts the loops through a tile under an `affine.if`, whose first branch knows that the tile is full.
fn separate_full_tiles(b: &mut Builder, band: &[ForOp]) {
    let mut margins = AppliedMap::new(&AffineMap::default(), &[]);
    for &repeated in band {
        let ends = margins.import(&bounds_of(b, repeated)[1]);
        margins.map.results.extend(ends[1..].iter().map(|end| end - &ends[0]));
    }
    if margins.map.results.is_empty() || band.iter().any(|repeated| repeated.step(b) != 1) {
        return;
    }
    let AppliedMap { map, operands } = margins.composed(b, *band[0]);
    let constraints = map.without_duplicates().results.into_iter().map(|expr| Constraint { expr, is_equality: false });
    let condition = IntegerSet { dims: map.dims, symbols: map.symbols, constraints: constraints.collect() };
    let full = b.clone_operation(*band[0], &mut Mapping::default());
    let empty = |b: &mut Builder, _: &[Value]| _ = YieldOp::build(b, &[]).finish();
    let branch = IfOp::build(b, &operands).with("condition", condition).region(&[], empty).region(&[], empty).finish();
    for (nest, region) in [(full, branch.then_region(b)), (*band[0], branch.else_region(b))] {
        let start = InsertionPoint::at_start(b, region.entry(b).expect("it has just been built"));
        b.move_to(nest, start);
    }
    for repeated in full.find_all::<ForOp>(b).into_iter().take(band.len()) {
        let [start, end] = bounds_of(b, repeated);
        let end = AppliedMap::new(&end.map.major_sub_map(1), &end.operands).canonical(b, *repeated);
        set_bounds(b, repeated, [start, end]);
    }
}

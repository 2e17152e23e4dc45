//! `block-loops`: where one access of a nest runs along rows and another down columns, as in a transpose, goes through
//! the nest in small blocks. Each cache line is then used up while it is at hand.
//!
//! ```mlir
//! for i, j: b[i, j] = a[j, i]   =>   for i0 step 16, j0 step 8:
//!                                      for i < 16, j < 8: b[i0 + i, j0 + j] = a[j0 + j, i0 + i]
//! ```

use terrace_dialects::scf::ForOp;
use terrace_ir::pass::prelude::*;

use crate::analysis::{Access, Aliases, Band, Stride, typical_trips};
use crate::optimize::loops::{Tiles, for_each_band, outer_loops, permute};

/// The pass.
pub static BLOCK_LOOPS: Pass = Pass {
    name: "block-loops",
    summary: "Runs a nest that transposes in blocks that fit the cache.",
    options: &[],
    scope: Scope::On("builtin.module"),
    run: |pass, module| {
        let aliases = Aliases::around(pass, module);
        for_each_band(pass, module, &mut |ir, band| _ = block(ir, &aliases, &band));
        Ok(())
    },
};

/// The outer loop covers a cache line. The inner one opens no more lines than one set of a cache can hold.
const BLOCK: [i64; 2] = [16, 8];
/// With a shorter inner loop, its lines stay in the cache anyway.
const MIN_TRIPS: u64 = 128;

fn block(ir: &mut Ir, aliases: &Aliases, band: &Band) -> Option<()> {
    let (last, variation) = (band.loops.len() - 1, &band.variation);
    (band.is_flat(ir) && typical_trips(ir, band.innermost()) >= MIN_TRIPS).then_some(())?;
    let is_crossed = |&position: &usize| {
        let crosses = |own: &Access| {
            [position, last].map(|own_loop| variation.stride(ir, own, own_loop)) == [Stride::Forward, Stride::Scattered]
        };
        typical_trips(ir, band.loops[position]) >= BLOCK[0] as u64 && band.accesses.iter().any(crosses)
    };
    let across = (0..last).find(is_crossed)?;
    let is_movable = |position: usize| {
        let bounds = [band.loops[position].lower_bound(ir), band.loops[position].upper_bound(ir)];
        bounds.iter().all(|bound| !bound.is_defined_inside(ir, band.loops[0])) && band.is_free(ir, aliases, position)
    };
    let order: Vec<_> = (0..last).filter(|&position| position != across).chain([across, last]).collect();
    (is_movable(across) && is_movable(last) && band.keeps_bounds(ir, &order)).then_some(())?;

    let outermost = permute(ir, band, &order);
    let loops: Vec<ForOp> = std::iter::successors(Some(outermost), |own| outer_loops(ir, **own).pop()).collect();
    let (outer, inner) = (loops[last - 1], loops[last]);
    let b = &mut Builder::rewriting(ir, outer);
    let tiles = [(outer, BLOCK[0]), (inner, BLOCK[1])].map(|(own, size)| (own, Tiles::enter(b, own, size)));
    let inside = b.point;
    b.move_to(outer, inside);
    tiles.into_iter().for_each(|(own, tiles)| tiles.confine(b, own));
    Some(())
}

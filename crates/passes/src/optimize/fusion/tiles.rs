//! `tile-and-fuse`: runs a chain of loop nests a few rows at a time, so that what one writes is still in the cache
//! when the next reads it. A temporary buffer then needs only the rows of one tile, and tiles can go to different threads.
//!
//! ```mlir
//! %t = memref.alloc() : memref<1024x768xf32>       scf.for %tile = 0 to 1024 step 4 {
//! scf.for %i = 0 to 1024 { %t[%i, …] = … }    =>     %t = memref.alloc() : memref<4x768xf32>
//! scf.for %i = 0 to 1024 { … = %t[%i, …] }           scf.for %r = 0 to 4 { %t[%r, …] = … }
//!                                                    scf.for %r = 0 to 4 { … = %t[%r, …] }
//!                                                  } {terrace.independent}
//! ```
//!
//! Where one row is large already, as one image of a batch is, the loops are fused outright and the same is done inside.

use terrace_dialects::arith::ArithBuilder;
use terrace_dialects::machine::size_of;
use terrace_dialects::scf::ForOp;
use terrace_ir::pass::{Pass, PassContext, Scope};
use terrace_ir::prelude::*;

use super::group::Group;
use crate::Target;
use crate::analysis::{
    Access, Aliases, Band, Contraction, Stride, Temporary, Variation, headroom, most_work, typical_trips, work,
};
use crate::optimize::buffers::scratch;
use crate::optimize::contraction::{Shape, suits_library};
use crate::optimize::loops::{INDEPENDENT, Tiles, outer_loops};

/// The pass.
pub static TILE_AND_FUSE: Pass = Pass {
    name: "tile-and-fuse",
    summary: "Runs neighbouring loop nests tile by tile, and shrinks the buffers between them to one tile.",
    options: &[Target::OPTION],
    scope: Scope::On("builtin.module"),
    run: |pass: &mut PassContext, module| {
        let (aliases, target) = (Aliases::around(pass, module), Target::of(pass));
        fuse_within(pass, &aliases, module, target);
        Ok(())
    },
};

/// Loops that do less than this fit the cache as they are, and are not worth a second thread.
const MIN_WORK: u64 = 100_000;
/// The bytes that a tile aims to touch, which leaves room in a first-level cache.
const TILE_BYTES: u64 = 24 << 10;
/// A row of more bytes than this is tiled itself.
const LARGE_ROW_BYTES: u64 = 64 << 10;
/// A lone nest with rows of this many bytes needs no tiles to be shared among threads.
const AMPLE_ROW_BYTES: u64 = 256;
/// Rows come in multiples of this, so that vectors and jammed loops leave no remainder.
const ROW_MULTIPLE: u64 = 8;
/// The same for a loop that runs along memory, whose tiles must also be long enough for prefetching.
const RUN_MULTIPLE: u64 = 16;
const MIN_RUN: u64 = 512;
/// How many rows of a contraction share each panel that is brought into the cache.
const PRODUCT_ROWS: u64 = 32;
/// The same for the library, which packs its panels again for each tile.
const LIBRARY_ROWS: u64 = 160;

fn fuse_within(ir: &mut Ir, aliases: &Aliases, parent: Operation, target: Target) {
    let blocks: Vec<_> = parent.regions(ir).iter().flat_map(|region| region.blocks(ir)).collect();
    for block in blocks {
        let is_large = |&op: &Operation| match op.cast(ir) {
            Some(repeated) => most_work(ir, repeated) >= MIN_WORK / 8,
            None => outer_loops(ir, op).into_iter().any(|own| most_work(ir, own) >= MIN_WORK / 8),
        };
        let mut inner: Vec<_> = block.operations(ir).filter(is_large).collect();
        for group in if inner.is_empty() { Vec::new() } else { Group::all_in(ir, aliases, block) } {
            let typical = group.loops.iter().fold(0_u64, |sum, own| sum.saturating_add(work(ir, **own)));
            let scale = if typical < MIN_WORK { headroom(ir, group.loops[0]) } else { 1 };
            if typical.saturating_mul(scale) < MIN_WORK {
                continue;
            }
            inner.retain(|op| group.loops.iter().all(|own| **own != *op));
            let rows = rows(ir, aliases, &group, scale, target);
            if let Some(rows) = rows.filter(|&rows| group.loops[0].trip_count(ir).is_none_or(|trips| rows < trips)) {
                let tiles = fuse(ir, &group, rows as i64);
                inner.extend((rows == 1).then_some(*tiles));
            }
        }
        inner.into_iter().for_each(|op| fuse_within(ir, aliases, op, target));
    }
}

/// How many iterations a tile has, if the loops are better off in tiles. They are `scale` times as long as is typical.
fn rows(ir: &Ir, aliases: &Aliases, group: &Group, scale: u64, target: Target) -> Option<u64> {
    let trips = typical_trips(ir, group.loops[0]).max(1).saturating_mul(scale);
    let products: Vec<_> =
        group.loops.iter().filter_map(|&own| Contraction::of(ir, aliases, Band::of(ir, own)?).ok()).collect();
    if let Some(product) = products.iter().max_by_key(|product| work(ir, *product.band.loops[0])) {
        let (most, multiple) = match suits_library(ir, product, target) {
            true => (LIBRARY_ROWS, RUN_MULTIPLE),
            false => (PRODUCT_ROWS, Shape::of(ir, product, target).rows as u64),
        };
        let tiles = trips.div_ceil(most).max(if trips > PRODUCT_ROWS { 2 } else { 1 });
        let rows = trips.div_ceil(if tiles > 1 { tiles.next_multiple_of(2) } else { tiles });
        let rows = if product.row == 0 { rows.next_multiple_of(multiple) } else { 1 };
        return products.iter().all(|product| !product.is_triangular(ir)).then_some(rows);
    }
    let (bytes, kinds): (_, Vec<_>) =
        (row_bytes(ir, group).max(1), group.loops.iter().map(|&own| Rows::of(ir, own, group)).collect());
    let is_large = bytes > if group.loops.len() == 1 { AMPLE_ROW_BYTES } else { LARGE_ROW_BYTES };
    let (multiple, least) = match kinds.into_iter().max()? {
        Rows::Separate if is_large => return Some(1),
        Rows::Separate => (1, 1),
        Rows::SideBySide => (ROW_MULTIPLE, 1),
        Rows::AlongMemory => (RUN_MULTIPLE, MIN_RUN.min(trips.div_ceil(2))),
    };
    let most = (TILE_BYTES / bytes).min(trips / 8).max(least).next_multiple_of(multiple);
    // A size that divides the loop gives every tile the same constant length.
    let is_even = |rows: &u64| rows.is_multiple_of(multiple) && trips.is_multiple_of(*rows) && *rows >= least.max(2);
    Some((most / 2..=most).rev().find(is_even).unwrap_or(most.max(2)))
}

/// What the iterations of a loop have to do with each other, in the order of how many a tile needs.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Rows {
    /// Each has loops of its own to vectorise.
    Separate,
    /// They will be the lanes of vectors.
    SideBySide,
    /// The same, and an inner loop jumps from one run of them to the next.
    AlongMemory,
}

impl Rows {
    fn of(ir: &Ir, repeated: ForOp, group: &Group) -> Self {
        let (variation, inner) = (Variation::of(ir, &[repeated]), outer_loops(ir, *repeated));
        let mut accesses = group.accesses.iter().filter(|(_, counter)| *counter == repeated.induction_variable(ir));
        let runs_along = |(access, _): &(Access, Value)| {
            let jumps =
                |own: &ForOp| own.contains(ir, access.op) && Variation::of(ir, &[*own]).changes(&access.indices, 0);
            variation.stride(ir, access, 0) == Stride::Forward && inner.iter().any(jumps)
        };
        let has_vectors = |&own: &ForOp| {
            Band::of(ir, own)
                .is_none_or(|band| band.sums().len() < band.loops.len() && work(ir, *own) >= AMPLE_ROW_BYTES / 4)
        };
        match () {
            _ if accesses.any(runs_along) => Self::AlongMemory,
            _ if !inner.is_empty() && inner.iter().all(has_vectors) => Self::Separate,
            _ => Self::SideBySide,
        }
    }
}

/// About how much memory one iteration of all the loops touches, and no other does.
fn row_bytes(ir: &Ir, group: &Group) -> u64 {
    let mut bytes = HashMap::<Value, u64>::default();
    for &repeated in &group.loops {
        let variation = Variation::of(ir, &[repeated]);
        for (access, _) in group.accesses.iter().filter(|(_, counter)| *counter == repeated.induction_variable(ir)) {
            let ty = access.memref.ty(ir);
            let loops = access.op.ancestors(ir).take_while(|&op| op != *repeated).filter_map(|op| op.cast(ir));
            let touched = loops.fold(1_u64, |count, inner| count.saturating_mul(typical_trips(ir, inner)));
            let row = ty.element_count(ir).map_or(u64::MAX, |count| count as u64 / typical_trips(ir, repeated).max(1));
            if variation.changes(&access.indices, 0) {
                let own = touched.min(row).saturating_mul(size_of(ir, ty.element(ir)).unwrap_or(8) as u64);
                bytes.entry(access.memref).and_modify(|most| *most = own.max(*most)).or_insert(own);
            }
        }
    }
    bytes.into_values().fold(0, u64::saturating_add)
}

fn fuse(ir: &mut Ir, group: &Group, rows: i64) -> ForOp {
    let (last, private) = (group.loops[group.loops.len() - 1], private_buffers(ir, group));
    let b = &mut Builder::rewriting(ir, last);
    let (zero, all) = (b.index(0), Tiles::enter(b, last, rows));
    let (tiles, end) = (all.repeated, b.point);
    b.set_attribute(tiles, INDEPENDENT, Attribute::UNIT);
    for &release in group.releases.iter().filter(|release| release.is_before(b, *tiles)).collect::<Vec<_>>() {
        let after = InsertionPoint::after(b, tiles);
        b.move_to(release, after);
    }
    let mut places = HashMap::default();
    for &repeated in &group.loops {
        let (counter, body, first) = (repeated.induction_variable(b), repeated.body(b), tiles.induction_variable(b));
        places.insert(counter, if rows == 1 { zero } else { counter });
        if rows == 1 {
            b.inline_body(body, end, &[first]);
            b.erase(repeated);
        } else {
            b.move_to(repeated, end);
            all.confine(b, repeated);
        }
    }
    for (buffer, dimension) in private {
        let ty = buffer.memref.ty(b);
        let size = |own| if own == dimension { FoldResult::index(b, rows) } else { buffer.size(b, own) };
        let (sizes, start) =
            ((0..ty.rank(b)).map(size).collect::<Vec<_>>(), InsertionPoint::at_start(b, tiles.body(b)));
        let element = ty.element(b);
        let small = scratch(&mut b.standing_for(buffer.allocation).at(start), &sizes, element, end);
        for (access, counter) in group.accesses.iter().filter(|(access, _)| access.memref == buffer.memref) {
            let mut indices = Access::of(b, access.op).expect("it is still an access").indices;
            indices[dimension] = places[counter];
            access.redirect(b, small, &indices);
        }
        buffer.erase(b);
    }
    tiles
}

/// The buffers beside the loops that only those access, each with a dimension that is always indexed by their counters.
fn private_buffers(ir: &Ir, group: &Group) -> Vec<(Temporary, usize)> {
    let mut seen = HashSet::default();
    let private = |memref: Value| {
        let buffer = Temporary::of(ir, memref.defining_op(ir)?)?;
        let ours: Vec<_> = group.accesses.iter().filter(|(access, _)| access.memref == memref).collect();
        let is_row = |&dimension: &usize| ours.iter().all(|(access, counter)| access.indices[dimension] == *counter);
        let is_ours = ours.len() == buffer.accesses.len() && memref.parent_block(ir) == group.loops[0].parent_block(ir);
        let dimension = (0..memref.ty(ir).rank(ir)).find(is_row).filter(|_| is_ours)?;
        Some((buffer, dimension))
    };
    group
        .accesses
        .iter()
        .map(|(access, _)| access.memref)
        .filter(|&memref| seen.insert(memref))
        .filter_map(private)
        .collect()
}

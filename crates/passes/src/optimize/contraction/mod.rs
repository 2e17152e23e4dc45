//! `tile-contractions`: computes a nest that is shaped like a matrix product in tiles that stay in registers.
//!
//! ```mlir
//! for i, j, k:                          for each panel of 8 columns:
//!   c[i, j] += a[i, k] * b[k, j]   =>     for k: panel[k, 0..8] = b[k, j..j + 8]
//!                                         for each 6 rows:
//!                                           sums = c[i..i + 6, j..j + 8]            // twelve vectors
//!                                           for k: sums += a[i..i + 6, k] * panel[k, 0..8]
//!                                           c[i..i + 6, j..j + 8] = sums
//! ```
//!
//! Each element still takes its terms in their order. No code is made for the edges: a tile that would stick out
//! repeats its last row or vector, and stores the same values twice. The scheme is that of Goto and van de Geijn,
//! "Anatomy of High-Performance Matrix Multiplication". Natively, a large sum of products that may be regrouped
//! goes to a [`library`] instead.

mod grid;
mod kernel;
mod library;
mod pack;

use terrace_dialects::arith::{ArithBuilder, IntegerPredicate};
use terrace_dialects::scf::ScfBuilder;
use terrace_ir::pass::{Pass, PassContext, Scope};
use terrace_ir::prelude::*;

pub(super) use self::grid::Shape;
use self::grid::{Columns, Span};
pub(super) use self::library::suits as suits_library;
use self::pack::Packs;
use super::loops::{INDEPENDENT, enter_loop, for_each_band, outer_loops, permute};
use crate::Target;
use crate::analysis::{Aliases, Band, Contraction, work};

/// The pass.
pub static TILE_CONTRACTIONS: Pass = Pass {
    name: "tile-contractions",
    summary: "Packs the inputs of matrix products and convolutions, and keeps a tile of the result in registers.",
    options: &[Target::OPTION],
    scope: Scope::On("builtin.module"),
    run: |pass: &mut PassContext, module| {
        pass.share_constants();
        let (aliases, target) = (Aliases::around(pass, module), Target::of(pass));
        for_each_band(pass, module, &mut |ir, band| _ = tile(ir, &aliases, band, target));
        Ok(())
    },
};

/// A smaller nest is over before packing pays.
const MIN_WORK: u64 = 8000;

fn tile(ir: &mut Ir, aliases: &Aliases, band: Band, target: Target) -> Option<()> {
    (work(ir, *band.loops[0]) >= MIN_WORK).then_some(())?;
    let whole = Contraction::of(ir, aliases, band).ok()?;
    // A triangle's tiles store what they found beyond its edge, where another thread might be at work.
    let is_shared = whole.band.loops[0].ancestors(ir).any(|op| op.attribute(ir, INDEPENDENT).is_some());
    (!is_shared || !whole.is_triangular(ir)).then_some(())?;
    let mut nest = permute(ir, &whole.band, &whole.order());
    for _ in whole.sums.len() + 2..whole.band.loops.len() {
        nest = outer_loops(ir, *nest)[0];
    }
    let product = Contraction::of(ir, aliases, Band::of(ir, nest)?).ok()?;
    if library::suits(ir, &product, target) {
        library::prepare(ir, aliases, &product);
        return Some(());
    }
    let shape = Shape::of(ir, &product, target);

    let mut packs = Packs::hoisted(ir, aliases, &product, shape);
    let b = &mut Builder::rewriting(ir, nest);
    let (rows, columns) = (Span::of_rows(b, &product, nest), Columns::of(b, &product, shape, nest));
    let lanes = b.index(product.lanes as i64);
    let (is_wide, runs) = (b.cmpi(IntegerPredicate::Sge, columns.span.length, lanes), pack::all_run(b, &product, nest));
    let applies = b.andi(runs, is_wide);
    let mut tiled = |b: &mut Builder| {
        let zero = b.index(0);
        if packs.rows.is_empty() && pack::needs_packed_rows(b, &product) {
            packs.rows = pack::rows_here(b, &product);
        }
        let panels = enter_loop(b, zero, columns.panels);
        b.set_attribute(panels, INDEPENDENT, Attribute::UNIT);
        let panel = columns.panel(b, panels.induction_variable(b));
        packs.pack_panel(b, &product, &panel);
        kernel::compute(b, &product, shape, &packs, rows, &panel);
    };
    if applies.constant_integer(b).is_some_and(|holds| holds != 0) {
        tiled(&mut b.at(InsertionPoint::before(nest)));
        b.erase(nest);
    } else {
        let branch = b.if_else(applies, |_| Values::new(), |_| Values::new());
        let [then, otherwise] =
            [0, 1].map(|arm| branch.regions(b)[arm].entry(b).map(|arm| InsertionPoint::before_terminator(b, arm)));
        tiled(&mut b.at(then?));
        b.move_to(nest, otherwise?);
    }
    Some(())
}

//! `distribute-loops`: gives each sum a perfect nest of its own, and moves the loops with independent iterations to
//! the outside of every such nest. However a product was written, the passes after this one then see it in one form.
//!
//! ```mlir
//! for i, j:                              for i, j:     c[i, j] = 0
//!   c[i, j] = 0                     =>   for i, j, k:  c[i, j] += a[i, k] * b[k, j]
//!   for k: c[i, j] += a[i, k] * b[k, j]
//! ```

use terrace_dialects::memref::{LoadOp, StoreOp};
use terrace_dialects::scf::ForOp;
use terrace_ir::pass::{Pass, PassContext, Scope};
use terrace_ir::prelude::*;

use crate::analysis::{
    Access, Aliases, Band, Contraction, accesses_within, is_counted, is_independent, is_plain, typical_trips, work,
};
use crate::optimize::loops::{enter_loop, for_each_band, loops_inside_out, permute, recompute, sources};

/// The pass.
pub static DISTRIBUTE_LOOPS: Pass = Pass {
    name: "distribute-loops",
    summary: "Splits loops so that each sum has a perfect nest, and moves independent loops outwards.",
    options: &[],
    scope: Scope::On("builtin.module"),
    run,
};

/// The most loops that one is split into.
const MAX_PIECES: usize = 8;
/// A nest that does less is left as it is written.
const MIN_WORK: u64 = 8000;
/// A loop this short cannot be cut into tiles, so it does not stay outermost.
const FEW_TRIPS: u64 = 4;

fn run(pass: &mut PassContext, module: Operation) -> Result {
    let aliases = Aliases::around(pass, module);
    for repeated in loops_inside_out(pass, module) {
        distribute(pass, &aliases, repeated);
    }
    for_each_band(pass, module, &mut |ir, band| {
        if band.loops.len() > 1 && work(ir, *band.loops[0]) >= MIN_WORK {
            match Contraction::of(ir, &aliases, band) {
                Ok(product) => _ = permute(ir, &product.band, &product.order()),
                Err(band) => free_loops_first(ir, &aliases, &band),
            }
        }
    });
    Ok(())
}

fn free_loops_first(ir: &mut Ir, aliases: &Aliases, band: &Band) {
    let (mut order, bound): (Vec<_>, Vec<_>) = (0..band.loops.len()).partition(|&own| band.is_free(ir, aliases, own));
    if let Some(long) = order.iter().position(|&own| typical_trips(ir, band.loops[own]) > FEW_TRIPS) {
        order[..=long].rotate_right(1);
    }
    order.extend(bound);
    if band.keeps_bounds(ir, &order) {
        permute(ir, band, &order);
    }
}

fn distribute(ir: &mut Ir, aliases: &Aliases, repeated: ForOp) -> Option<()> {
    let inner: Vec<ForOp> = repeated.children(ir).filter_map(|op| op.cast(ir)).collect();
    let is_sum = |&own: &ForOp| Band::of(ir, own).is_some_and(|band| !band.sums().is_empty());
    let is_nested = repeated.parent_op(ir).is_some_and(|op| op.is::<ForOp>(ir));
    let carried = inner.first().copied().filter(|own| inner.len() == 1 && own.results(ir).len() == 1 && is_nested);
    (is_plain(ir, repeated) && (carried.is_some() || pieces(ir, repeated).len() > 1 && inner.iter().any(is_sum)))
        .then_some(())?;
    let outermost = repeated.ancestors(ir).take_while(|op| op.is::<ForOp>(ir)).last().unwrap_or(*repeated);
    let accesses = accesses_within(ir, repeated).ok().filter(|_| work(ir, outermost) >= MIN_WORK)?;
    is_independent(ir, aliases, &accesses, repeated, repeated).then_some(())?;
    if let Some(sum) = carried {
        keep_in_memory(ir, aliases, repeated, sum, &accesses)?;
    }

    let pieces = Some(pieces(ir, repeated)).filter(|pieces| pieces.len() <= MAX_PIECES)?;
    let whole = |piece: &Vec<Operation>| {
        let inputs: Values =
            piece.iter().flat_map(|op| op.preorder(ir)).flat_map(|op| op.operands(ir)).copied().collect();
        let mut all = sources(ir, &inputs, repeated);
        all.retain(|op| op.parent_op(ir) == Some(*repeated));
        all.iter().all(|op| is_arithmetic(ir, *op) || piece.contains(op)).then_some(())?;
        Some(repeated.children(ir).filter(|op| all.contains(op) || piece.contains(op)).collect::<Vec<_>>())
    };
    for piece in pieces.iter().map(whole).collect::<Option<Vec<_>>>()? {
        let (b, mut mapping) = (&mut Builder::rewriting(ir, repeated), Mapping::default());
        let own = enter_loop(b, repeated.lower_bound(b), repeated.upper_bound(b));
        mapping.insert(repeated.induction_variable(b), own.induction_variable(b));
        piece.into_iter().for_each(|op| _ = b.copy(op, &mut mapping));
    }
    ir.erase(repeated);
    Some(())
}

fn is_arithmetic(ir: &Ir, op: Operation) -> bool {
    op.regions(ir).is_empty() && op.is_pure(ir)
}

/// Each inner loop, and the effects between them.
fn pieces(ir: &Ir, repeated: ForOp) -> Vec<Vec<Operation>> {
    let effects: Vec<_> = repeated.body(ir).body(ir).into_iter().filter(|&op| !is_arithmetic(ir, op)).collect();
    effects.chunk_by(|a, b| !a.is::<ForOp>(ir) && !b.is::<ForOp>(ir)).map(<[_]>::to_vec).collect()
}

/// Makes a sum of products that is carried in a value use the element that its outcome is stored in.
fn keep_in_memory(ir: &mut Ir, aliases: &Aliases, repeated: ForOp, sum: ForOp, accesses: &[Access]) -> Option<()> {
    let (stores, loads): (Vec<_>, Vec<_>) = accesses.iter().partition(|access| access.stored.is_some());
    let [store] = stores[..] else { return None };
    let is_possible = is_counted(ir, sum)
        && store.op.parent_op(ir) == Some(*repeated)
        && sum.is_before(ir, store.op)
        && store.value(ir).ty(ir) == sum.result(ir).ty(ir)
        && !store.memref.is_defined_inside(ir, repeated)
        && sources(ir, &store.indices, repeated).into_iter().all(|op| is_arithmetic(ir, op))
        && loads.iter().all(|load| !load.may_conflict(ir, aliases, store));
    let is_product = loads.iter().filter(|load| load.op.parent_op(ir) == Some(*sum)).count() > 1;
    (is_possible && is_product).then_some(())?;

    let b = &mut Builder::rewriting(ir, sum);
    let indices = recompute(b, &store.indices, repeated, &[]);
    StoreOp::build(b, sum.initial(b)[0], store.memref, &indices).finish();
    let inside = &mut b.standing_for(sum);
    let counter = enter_loop(inside, sum.lower_bound(inside), sum.upper_bound(inside)).induction_variable(inside);
    let (old, point, body) = (LoadOp::build(inside, store.memref, &indices).value(), inside.point, sum.body(inside));
    let new = inside.inline_body(body, point, &[counter, old]);
    StoreOp::build(inside, new[0], store.memref, &indices).finish();
    let total = LoadOp::build(b, store.memref, &indices).value();
    b.replace(sum, &[total]);
    Some(())
}

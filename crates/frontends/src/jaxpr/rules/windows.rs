//! Primitives that combine or choose the elements under a sliding window, as pooling and its derivatives do.

use terrace_dialects::stablehlo::ComparisonDirection::{self, Ge, Le};
use terrace_dialects::stablehlo::{ElementwiseBuilder, RegionBuilder, Window};
use terrace_ir::prelude::*;

use super::indexing::take;
use super::one;
use super::operand::{Operand, choice, each, iota, numbers, takes};
use super::reductions::{MAXIMUM, MINIMUM, Monoid, SUM, scalar_body, variadic};
use super::slices::may_fit;
use super::slide::{Slide, places, spread};
use crate::jaxpr::{Aval, Dimension, Dtype, RuleContext};

rules! {
    "reduce_window_sum" => |b, ctx| pool(b, ctx, SUM), "`stablehlo.reduce_window` that adds, and pads with 0.";
    "reduce_window_max" => |b, ctx| pool(b, ctx, MAXIMUM), "`stablehlo.reduce_window` that keeps the greater, and pads with the least value of the type.";
    "reduce_window_min" => |b, ctx| pool(b, ctx, MINIMUM), "`stablehlo.reduce_window` that keeps the lesser, and pads with the greatest value of the type.";
    "reduce_window" => reduce_window, "`stablehlo.reduce_window`, with the jaxpr as its body.";
    "select_and_gather_add" => select_and_gather_add, "`stablehlo.reduce_window` of the values with their tangents, which keeps the tangent of the value that wins.";
    "select_and_scatter_add" => select_and_scatter_add, "`stablehlo.select_and_scatter`, which adds each window's cotangent at the element that wins there.";
    "select_and_scatter" => select_and_scatter, "`stablehlo.select_and_scatter`, with the two jaxprs as its regions.";
}

fn slides(b: &Builder, ctx: &RuleContext, x: &Aval) -> Result<Vec<Slide>> {
    let sizes: Vec<Dimension> = each(b, ctx, "window_dimensions", x.rank())?;
    ctx.require(b, sizes.iter().all(|size| may_fit(&1.into(), size)), "needs `window_dimensions` to be positive")?;
    Slide::read(b, ctx, sizes, ["base_dilation", "window_dilation"])
}

fn pool(b: &mut Builder, ctx: &RuleContext, monoid: Monoid) -> Result<Values> {
    let [x] = numbers(b, ctx)?;
    let (slides, start) = (slides(b, ctx, &x)?, monoid.start(b, x.value));
    ctx.gives_computed(b, places(&x, &slides))?;
    let body = monoid.body(b, x.value);
    combine(b, ctx, &[x], &[start], &slides, body)
}

fn reduce_window(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let (inputs, initial, dtypes) = variadic(b, ctx)?;
    let (slides, first) = (slides(b, ctx, &inputs[0])?, &ctx.avals_out[..ctx.avals_out.len().min(1)]);
    RuleContext { avals_out: first, ..*ctx }.gives_computed(b, places(&inputs[0], &slides))?;
    ctx.gives(b, &dtypes.iter().map(|&dtype| first[0].with_dtype(dtype)).collect::<Vec<_>>())?;
    let body = scalar_body(b, ctx, "jaxpr", &inputs, &dtypes)?;
    combine(b, ctx, &inputs, initial, &slides, body)
}

/// Combines what lies under each window. StableHLO's windows are constants, so symbolic padding is done
/// beforehand, and a window that is symbolic in another way is gathered into dimensions of its own.
fn combine(
    b: &mut Builder,
    ctx: &RuleContext,
    inputs: &[Operand],
    initial: &[Value],
    slides: &[Slide],
    body: Region,
) -> Result<Values> {
    let windows = |slides: &[Slide]| slides.iter().map(Slide::window).collect::<Option<Vec<_>>>();
    if let Some(windows) = windows(slides) {
        return Ok(b.reduce_window(
            &inputs.iter().map(|input| input.value).collect::<Values>(),
            initial,
            &windows,
            body,
        ));
    }
    let (bare, mut values, mut added) = (Vec::from_iter(slides.iter().map(Slide::bare)), Values::new(), Vec::new());
    let windows = windows(&bare);
    for (&input, &start) in inputs.iter().zip(initial) {
        let (mut value, mut aval) = spread(b, ctx, input, start, slides)?;
        added.clear();
        for (axis, slide) in bare.iter().enumerate().filter(|(_, slide)| windows.is_none() && **slide != Slide::still())
        {
            (value, aval) = unfold(b, ctx, Operand { value, aval: &aval }, axis + added.len(), slide)?;
            added.push((axis + added.len() + 1) as i64);
        }
        values.push(value);
    }
    Ok(match windows {
        Some(windows) => b.reduce_window(&values, initial, &windows, body),
        None => b.reduce(&values, initial, &added, body),
    })
}

/// Replaces an axis by two: one for the places of a window, and one along it.
fn unfold(b: &mut Builder, ctx: &RuleContext, x: Operand, axis: usize, slide: &Slide) -> Result<(Value, Aval)> {
    let grid =
        Aval { dtype: Dtype::Signed(32), shape: vec![slide.places(&x.shape[axis]), slide.size.clone(), 1.into()] };
    let mut offsets = |along, step| -> Result<Value> {
        let (counts, step) = (iota(b, ctx, &grid, along)?, ctx.size(b, step)?);
        ctx.broadcast(b, step, &grid, &[]).map(|step| b.multiply(counts, step))
    };
    let (starts, within) = (offsets(0, &slide.stride)?, offsets(1, &slide.window_dilation)?);
    let (positions, mut aval) = (Operand { value: b.add(starts, within), aval: &grid }, x.aval.clone());
    aval.shape.splice(axis..=axis, grid.shape[..2].iter().cloned());
    Ok((take(b, ctx, x, axis, positions)?, aval))
}

/// The comparison by which an element wins, and the monoid whose identity never does.
fn selection(b: &Builder, ctx: &RuleContext) -> Result<(ComparisonDirection, Monoid)> {
    choice(b, ctx, "select_prim", &["ge", "le"]).map(|position| [(Ge, MAXIMUM), (Le, MINIMUM)][position])
}

fn select_and_gather_add(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let ([tangents, x], (wins, monoid)) = (numbers(b, ctx)?, selection(b, ctx)?);
    takes(b, ctx, tangents.aval == x.aval, "two arrays of one type")?;
    let (slides, initial) = (slides(b, ctx, &x)?, [monoid, SUM].map(|monoid| monoid.start(b, x.value)));
    ctx.gives_computed(b, places(&x, &slides))?;
    let body = b.combiner(&[x.value; 2], |b, best, next| {
        let stays = b.compare(wins, best[0], next[0]);
        [0, 1].map(|part| b.select(stays, best[part], next[part]))
    });
    one(combine(b, ctx, &[x, tangents], &initial, &slides, body)?[1])
}

/// The windows of a scatter into `x`, each of which has an element of `source`.
fn scattering(b: &mut Builder, ctx: &RuleContext, x: &Aval, source: &Aval) -> Result<Vec<Slide>> {
    let slides = slides(b, ctx, x)?;
    let (wanted, mut fits) = (places(x, &slides), source.rank() == x.rank() && source.dtype == x.dtype);
    for (size, stated) in wanted.shape.iter().zip(&source.shape) {
        fits &= ctx.agree(b, size, stated)?;
    }
    ctx.require(b, fits, format_args!("needs a source of type {wanted}, not {source}"))?;
    let is_plain = slides
        .iter()
        .all(|slide| [&slide.base_dilation, &slide.window_dilation].map(Dimension::constant) == [Some(1); 2]);
    ctx.require(b, is_plain, "cannot dilate")?;
    ctx.gives(b, std::slice::from_ref(x)).map(|()| slides)
}

fn constant_windows(b: &Builder, ctx: &RuleContext, slides: impl Iterator<Item = Slide>) -> Result<Vec<Window>> {
    slides.map(|slide| slide.window().ok_or_else(|| ctx.error(b, "cannot have a symbolic window"))).collect()
}

/// As on JAX's CPU, the operand is padded first, so padding that ties with the elements can win.
fn select_and_scatter_add(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let ([source, x], (wins, monoid)) = (numbers(b, ctx)?, selection(b, ctx)?);
    let (slides, [filler, zero]) =
        (scattering(b, ctx, &x, &source)?, [monoid, SUM].map(|monoid| monoid.start(b, x.value)));
    let windows = constant_windows(b, ctx, slides.iter().map(Slide::bare))?;
    let (padded, aval) = spread(b, ctx, x, filler, &slides)?;
    let regions = [b.comparator(&[x.value], |b, lhs, rhs| b.compare(wins, lhs[0], rhs[0])), SUM.body(b, x.value)];
    let sums = Operand { value: b.select_and_scatter([padded, source.value, zero], &windows, regions), aval: &aval };
    let undo = |slide: Slide| Slide { padding: slide.padding.each_ref().map(|amount| amount * &(-1).into()), ..slide };
    one(spread(b, ctx, sums, zero, &Vec::from_iter(slides.into_iter().map(undo)))?.0)
}

fn select_and_scatter(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let [x, source, start] = numbers(b, ctx)?;
    let slides = scattering(b, ctx, &x, &source)?;
    let windows = constant_windows(b, ctx, slides.into_iter())?;
    let select = scalar_body(b, ctx, "select_jaxpr", &[x], &[Dtype::Bool])?;
    let scatter = scalar_body(b, ctx, "scatter_jaxpr", &[x], &[x.dtype])?;
    one(b.select_and_scatter([x.value, source.value, start.value], &windows, [select, scatter]))
}

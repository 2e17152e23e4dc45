//! Gathers and scatters. An index lies along the last dimension of the indices.
//!
//! Out of bounds, StableHLO's gather clamps an index and its scatter drops the update. JAX's `mode` may ask for the other way.

use terrace_dialects::stablehlo::{
    self as hlo, ArrayBuilder, ElementwiseBuilder, GatherDimensions, RegionBuilder, ScatterDimensions, StablehloBuilder,
};
use terrace_ir::prelude::*;

use super::one;
use super::operand::{Operand, arrays, choice, constants, each, no_keys, takes};
use super::reductions::scalar_body;
use super::slices::{clamp_indices, may_fit};
use crate::jaxpr::{Aval, Dimension, Dtype, Python, RuleContext};

rules! {
    "gather" => gather, "`stablehlo.gather`, and in the mode `FILL_OR_DROP` a select of the fill value where an index is out of bounds.";
    "scatter" => |b, ctx| scatter(b, ctx, replacing), "`stablehlo.scatter` that replaces elements, or applies `update_jaxpr`; the mode `CLIP` first clamps the indices.";
    "scatter-add" => |b, ctx| scatter(b, ctx, applying::<hlo::AddOp>), "`stablehlo.scatter` that adds; the mode `CLIP` first clamps the indices.";
    "scatter-sub" => |b, ctx| scatter(b, ctx, applying::<hlo::SubtractOp>), "`stablehlo.scatter` that subtracts; the mode `CLIP` first clamps the indices.";
    "scatter-mul" => |b, ctx| scatter(b, ctx, applying::<hlo::MultiplyOp>), "`stablehlo.scatter` that multiplies; the mode `CLIP` first clamps the indices.";
    "scatter-min" => |b, ctx| scatter(b, ctx, applying::<hlo::MinimumOp>), "`stablehlo.scatter` that keeps the lesser; the mode `CLIP` first clamps the indices.";
    "scatter-max" => |b, ctx| scatter(b, ctx, applying::<hlo::MaximumOp>), "`stablehlo.scatter` that keeps the greater; the mode `CLIP` first clamps the indices.";
}

const MODES: [&str; 4] = ["CLIP", "FILL_OR_DROP", "PROMISE_IN_BOUNDS", "ONE_HOT"];

/// How the dimensions of an array, of indices into it, and of the slices at those indices correspond.
struct Layout {
    /// The dimensions of the slices that run along one slice.
    offsets: Vec<i64>,
    /// The dimensions of the array in which a slice has one element, and that the slices lack.
    collapsed: Vec<i64>,
    /// The dimension of the array that each number in an index is for.
    indexed: Vec<i64>,
    /// The dimensions of the array that move in step with the indices, and their partners there.
    batching: [Vec<i64>; 2],
}

impl Layout {
    /// Reads it from these fields of `dimension_numbers`.
    fn read(b: &Builder, ctx: &RuleContext, x: &Aval, indices: &Aval, fields: [&str; 4]) -> Result<Self> {
        let axes = |field: &str, rank| ctx.axes(b, &format!("dimension_numbers.{field}"), rank);
        let (collapsed, indexed) = (axes(fields[1], x.rank())?, axes(fields[2], x.rank())?);
        let is_right = indices.dtype.is_integer() && indices.sizes().last() == Some(&(indexed.len() as i64));
        takes(b, ctx, is_right, &format!("integer indices with a last dimension of {}", indexed.len()))?;
        let batching = [axes("operand_batching_dims", x.rank())?, axes(fields[3], indices.rank() - 1)?];
        let is_paired = x.only(&batching[0]).shape == indices.only(&batching[1]).shape;
        ctx.require(b, is_paired, "needs its batching dimensions to have the same sizes in the array and the indices")?;
        let kept = x.without(&[&collapsed[..], &batching[0]].concat()).rank();
        let offsets = axes(fields[0], indices.rank() - 1 + kept)?;
        let is_right = offsets.len() == kept && offsets.is_sorted();
        ctx.require(b, is_right, format_args!("needs `{}` to be {}, in order", fields[0], counted(kept, "dimension")))?;
        Ok(Self { offsets, collapsed, indexed, batching })
    }

    /// The dimensions of an array of this rank that a slice runs along.
    fn sliced(&self, rank: usize) -> Vec<i64> {
        (0..rank as i64).filter(|axis| !self.collapsed.contains(axis) && !self.batching[0].contains(axis)).collect()
    }

    /// The type of all the slices, of which one has the type `slice`.
    fn slices(&self, slice: &Aval, indices: &Aval) -> Aval {
        let mut shape = indices.shape[..indices.rank() - 1].to_vec();
        for (&offset, size) in self.offsets.iter().zip(slice.only(&self.sliced(slice.rank())).shape) {
            shape.insert(offset as usize, size);
        }
        Aval { dtype: slice.dtype, shape }
    }

    /// The indices, each moved as little as makes its slice lie within `x`.
    fn clamped(&self, b: &mut Builder, ctx: &RuleContext, x: &Aval, slice: &Aval, indices: Operand) -> Result<Value> {
        let room: Vec<_> =
            self.indexed.iter().map(|&axis| &x.shape[axis as usize] - &slice.shape[axis as usize]).collect();
        let room = ctx.sizes(b, &room)?;
        let room = ctx.broadcast(b, room, &indices, &[indices.rank() as i64 - 1])?;
        Ok(clamp_indices(b, indices.value, indices.dtype, room))
    }

    fn gather(&self, b: &mut Builder, ctx: &RuleContext, x: Value, indices: Operand, slice: &Aval) -> Result<Value> {
        let (result, sizes) = (self.slices(slice, &indices), slice.physical().shape);
        let numbers = GatherDimensions {
            offset_dims: &result.with_word_axis(&self.offsets),
            collapsed_slice_dims: &self.collapsed,
            operand_batching_dims: &self.batching[0],
            start_indices_batching_dims: &self.batching[1],
            start_index_map: &self.indexed,
            index_vector_dim: indices.rank() as i64 - 1,
        };
        if let Some(sizes) = constants(&sizes) {
            return Ok(b.gather(x, indices.value, numbers, &sizes));
        }
        let sizes = ctx.sizes(b, &sizes)?;
        Ok(b.dynamic_gather(x, indices.value, numbers, sizes, &result.physical().sizes()))
    }
}

/// The elements of `x` at some positions along an axis. The dimensions of the positions, but for a last of 1, take its place.
pub fn take(b: &mut Builder, ctx: &RuleContext, x: Operand, axis: usize, positions: Operand) -> Result<Value> {
    let (own, added) = (axis as i64, positions.rank() as i64 - 1);
    let offsets = (0..own).chain(own + added..x.rank() as i64 + added - 1).collect();
    let layout = Layout { offsets, collapsed: vec![own], indexed: vec![own], batching: Default::default() };
    layout.gather(b, ctx, x.value, positions, &x.with_size(axis, 1.into()))
}

fn fits(b: &Builder, ctx: &RuleContext, slice: &Aval, x: &Aval) -> Result {
    let fits = |(size, within): (&Dimension, &Dimension)| may_fit(&0.into(), size) && may_fit(size, within);
    ctx.require(
        b,
        slice.shape.iter().zip(&x.shape).all(fits),
        format_args!("has a slice {slice} that does not fit in {x}"),
    )
}

fn gather(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let [x, indices] = arrays(b, ctx)?;
    let fields = ["offset_dims", "collapsed_slice_dims", "start_index_map", "start_indices_batching_dims"];
    let layout = Layout::read(b, ctx, &x, &indices, fields)?;
    let slice = Aval { dtype: x.dtype, shape: each(b, ctx, "slice_sizes", x.rank())? };
    let result = layout.slices(&slice, &indices);
    fits(b, ctx, &slice, &x).and_then(|()| ctx.gives(b, std::slice::from_ref(&result)))?;
    let gathered = layout.gather(b, ctx, x.value, indices, &slice)?;
    if MODES[choice(b, ctx, "mode", &MODES)?] != "FILL_OR_DROP" {
        return one(gathered);
    }

    let clamped = layout.clamped(b, ctx, &x, &slice, indices)?;
    let given = b.convert(indices.value, clamped.ty(b).element(b));
    let (is_unmoved, all) = (b.equal(given, clamped), b.scalar(Type::I1, 1.0));
    let is_inside = b.reduce_with::<hlo::AndOp>(is_unmoved, all, &[indices.rank() as i64 - 1]);
    let batch = Vec::from_iter((0..result.rank() as i64).filter(|axis| !layout.offsets.contains(axis)));
    let (result, fill) = (result.physical(), fill_value(b, ctx, result.physical().dtype)?);
    let (is_inside, fill) = (ctx.broadcast(b, is_inside, &result, &batch)?, ctx.broadcast(b, fill, &result, &[])?);
    one(b.select(is_inside, gathered, fill))
}

/// The value is printed as the user gave it, so it may be of another type than the elements.
fn fill_value(b: &mut Builder, ctx: &RuleContext, dtype: Dtype) -> Result<Value> {
    let text = ctx.parameters.text("fill_value").unwrap_or_default();
    let mut types = [dtype, Dtype::Signed(64), Dtype::Float(FloatKind::F64), Dtype::Bool].into_iter();
    let (own, bits) = types
        .find_map(|own| Some((own, own.literal(text)?)))
        .ok_or_else(|| ctx.error(b, "needs `fill_value` to be a number"))?;
    let parts = if matches!(own, Dtype::Complex(_)) { 2 } else { 1 };
    let value = b.constant(b.dense_attribute(Aval::new(own, &[]).ty(b), bits.into_iter().take(parts)));
    Ok(super::conversions::convert(b, value, dtype))
}

fn scatter(
    b: &mut Builder,
    ctx: &RuleContext,
    body: fn(&mut Builder, &RuleContext, Operand) -> Result<Region>,
) -> Result<Values> {
    let [x, indices, updates] = arrays(b, ctx)?;
    let fields =
        ["update_window_dims", "inserted_window_dims", "scatter_dims_to_operand_dims", "scatter_indices_batching_dims"];
    let layout = Layout::read(b, ctx, &x, &indices, fields)?;
    let mut slice = Aval::new(x.dtype, &vec![1; x.rank()]);
    for (axis, &offset) in layout.sliced(x.rank()).into_iter().zip(&layout.offsets) {
        slice.shape[axis as usize] = updates.shape.get(offset as usize).cloned().unwrap_or_default();
    }
    let wanted = layout.slices(&slice, &indices);
    ctx.require(b, wanted == *updates.aval, format_args!("needs updates of type {wanted}, not {}", updates.aval))?;
    let sliced = layout.sliced(x.rank());
    fits(b, ctx, &slice.only(&sliced), &x.only(&sliced)).and_then(|()| ctx.gives(b, std::slice::from_ref(x.aval)))?;
    let positions = match MODES[choice(b, ctx, "mode", &MODES)?] {
        "CLIP" => layout.clamped(b, ctx, &x, &slice, indices)?,
        _ if slice.only(&layout.indexed).sizes().iter().all(|&size| size == 1) => indices.value,
        // JAX drops the whole of a slice that is partly outside, and StableHLO only that part, so it is moved right out.
        _ => {
            let clamped = layout.clamped(b, ctx, &x, &slice, indices)?;
            let [given, clamped] = [indices.value, clamped].map(|positions| b.convert(positions, Type::I64));
            let (is_unmoved, outside) = (b.equal(given, clamped), b.like(clamped, i32::MAX.into()));
            b.select(is_unmoved, clamped, outside)
        }
    };
    let numbers = ScatterDimensions {
        update_window_dims: &updates.with_word_axis(&layout.offsets),
        inserted_window_dims: &layout.collapsed,
        input_batching_dims: &layout.batching[0],
        scatter_indices_batching_dims: &layout.batching[1],
        scatter_dims_to_operand_dims: &layout.indexed,
        index_vector_dim: indices.rank() as i64 - 1,
    };
    let body = body(b, ctx, x)?;
    Ok(b.scatter(&[x.value], positions, &[updates.value], numbers, body))
}

fn replacing(b: &mut Builder, ctx: &RuleContext, x: Operand) -> Result<Region> {
    match ctx.parameters.value("update_jaxpr") {
        Python::None => Ok(b.combiner(&[x.value], |_, _, update| [update[0]])),
        _ => no_keys(b, ctx).and_then(|()| scalar_body(b, ctx, "update_jaxpr", &[x], &[x.dtype])),
    }
}

/// The primitive's name says all that its `update_jaxpr` does.
fn applying<T: View>(b: &mut Builder, ctx: &RuleContext, x: Operand) -> Result<Region> {
    no_keys(b, ctx).map(|()| b.applying::<T>(x.value))
}

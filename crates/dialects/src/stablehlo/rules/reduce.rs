//! The rules of operations that apply a region to elements.

use terrace_ir::declare::prelude::*;

use super::elementwise::bit_width;
use super::*;
use crate::stablehlo::*;

/// Checks a region that combines elements of `inputs` with those of `others`, and gives the results
/// of this shape that it makes. It may work in wider types than it is given.
pub fn accumulated(ir: &Ir, body: Region, inputs: &[Value], others: &[Value], sizes: &[i64]) -> Checked<Types> {
    let returned = returned_types(ir, body);
    need!(returned.len() == inputs.len(), "needs its body to return {}", counted(inputs.len(), "value"));
    let scalars: Types = returned.iter().map(|ty| ir.tensor_type(&[], ty.element(ir))).collect();
    expect_region(ir, "body", body, &[&scalars[..], &scalars].concat(), &scalars)?;
    for (&value, &wide) in inputs.iter().zip(&returned).chain(others.iter().zip(&returned)) {
        let (own, wide) = (element(ir, value), wide.element(ir));
        need!(
            is_promotable(ir, own, wide),
            "cannot combine elements of `{}` as `{}`",
            own.display(ir),
            wide.display(ir)
        );
    }
    Ok(returned.iter().map(|ty| ir.tensor_type(sizes, ty.element(ir))).collect())
}

fn is_promotable(ctx: &Context, from: Type, to: Type) -> bool {
    let is_alike = from.is_integer(ctx) && to.is_integer(ctx) || ElementKind::of(ctx, from) == ElementKind::of(ctx, to);
    is_alike && (from.is_float(ctx) || bit_width(ctx, from) <= bit_width(ctx, to))
}

pub fn reduce(ir: &Ir, op: ReduceOp) -> Checked<Types> {
    let whole = common_shape(ir, op.inputs(ir))?.shape(ir);
    dimensions("dimensions", op.dimensions(ir), whole.len())?;
    let kept = picked(whole, &other_dimensions(whole.len(), op.dimensions(ir)));
    accumulated(ir, op.body(ir), op.inputs(ir), op.init_values(ir), &kept)
}

pub fn reduce_window(ir: &Ir, op: ReduceWindowOp) -> Checked<Types> {
    let places = op.window_lists(ir).places(common_shape(ir, op.inputs(ir))?.shape(ir))?;
    accumulated(ir, op.body(ir), op.inputs(ir), op.init_values(ir), &places)
}

pub fn select_and_scatter(ir: &Ir, op: SelectAndScatterOp) -> Checked<Types> {
    let (operand, source) = (op.operand(ir), op.source(ir));
    expect_comparator(ir, "selector", op.select(ir), &[operand])?;
    same_elements(ir, operand, source)?;
    let places = op.window_lists(ir).places(shape(ir, operand))?;
    same_sizes("its source and the places of its window", shape(ir, source), &places)?;
    accumulated(ir, op.scatter(ir), &[source], &[op.init_value(ir)], shape(ir, operand))
}

fn expect_comparator(ir: &Ir, name: &str, region: Region, inputs: &[Value]) -> Checked {
    let pairs: Types = inputs.iter().flat_map(|&input| [ir.tensor_type(&[], element(ir, input)); 2]).collect();
    expect_region(ir, name, region, &pairs, &[ir.tensor_type(&[], Type::I1)])
}

pub fn sort(ir: &Ir, op: SortOp) -> Checked<Types> {
    let (ty, along) = (common_shape(ir, op.inputs(ir))?, op.dimension(ir));
    let rank = ty.rank(ir) as i64;
    need!((-rank..rank).contains(&along), "cannot sort along dimension {along} of a tensor of rank {rank}");
    expect_comparator(ir, "comparator", op.comparator(ir), op.inputs(ir))?;
    Ok(op.inputs(ir).iter().map(|input| refined_type(ir, input.ty(ir), ty)).collect())
}

pub fn map(ir: &Ir, op: MapOp) -> Checked<Types> {
    let ty = common_shape(ir, op.inputs(ir))?;
    need!(
        op.dimensions(ir).iter().copied().eq(0..ty.rank(ir) as i64),
        "needs every dimension, in order, in its `dimensions`"
    );
    let made = returned_types(ir, op.computation(ir)).first().ok_or("needs its body to return a value")?.element(ir);
    let taken: Types = op.inputs(ir).iter().map(|&input| ir.tensor_type(&[], element(ir, input))).collect();
    expect_region(ir, "body", op.computation(ir), &taken, &[ir.tensor_type(&[], made)])?;
    Ok(smallvec![ty.with_element(ir, made)])
}

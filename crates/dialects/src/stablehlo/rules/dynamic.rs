//! The rules of operations that take or give sizes as values. Sizes that are constants are used.

use terrace_ir::declare::prelude::*;

use super::layout::{broadcasts, padded, same_count, sliced};
use super::*;
use crate::stablehlo::types::bounded_type;
use crate::stablehlo::*;

/// What is known of the operand called `name`, which must list a number for each dimension of `tensor`.
pub fn sizes(ir: &Ir, name: &str, list: Value, tensor: Value) -> Checked<Shape> {
    let rank = shape(ir, tensor).len();
    expect_length(name, shape(ir, list).first().map_or(0, |&length| length as usize), rank)?;
    Ok(constant_integers(ir, list).unwrap_or_else(|| smallvec![DYNAMIC; rank]))
}

/// An inferred type with the sizes that only the result, as it stands, knows.
pub fn stated(ir: &Ir, op: Operation, inferred: Checked<Types>) -> Checked<Types> {
    Ok(smallvec![refined_type(ir, inferred?[0], op.result(ir).ty(ir))])
}

pub fn get_dimension_size(ir: &Ir, op: GetDimensionSizeOp) -> Checked<Types> {
    dimension("dim", op.dimension(ir), shape(ir, op.operand(ir)).len())?;
    Ok(smallvec![ir.tensor_type(&[], Type::I32)])
}

pub fn set_dimension_size(ir: &Ir, op: SetDimensionSizeOp) -> Checked<Types> {
    need!(element(ir, op.size(ir)) == Type::I32, "needs a size of `i32`");
    let (ty, mut sizes) = (op.operand(ir).ty(ir), Shape::from(shape(ir, op.operand(ir))));
    let at = dimension("dim", op.dimension(ir), sizes.len())?;
    let mut limits: Shape = bounds(ir, ty).map_or_else(|| smallvec![DYNAMIC; sizes.len()], Shape::from);
    let limit = sizes[at].max(limits[at]);
    let is_full = constant_integers(ir, op.size(ir)).is_some_and(|size| size[..] == [limit]);
    (sizes[at], limits[at]) = if is_full { (limit, DYNAMIC) } else { (DYNAMIC, limit) };
    Ok(smallvec![bounded_type(ir, &sizes, ty.element(ir), &limits)])
}

pub fn dynamic_iota(ir: &Ir, op: DynamicIotaOp) -> Checked<Types> {
    let sizes = sizes(ir, "output_shape", op.output_shape(ir), op.result(ir))?;
    dimension("dim", op.iota_dimension(ir), sizes.len())?;
    stated(ir, *op, shaped_like(ir, op.result(ir), &sizes))
}

pub fn dynamic_broadcast_in_dim(ir: &Ir, op: DynamicBroadcastInDimOp) -> Checked<Types> {
    let (operand, result) = (op.operand(ir), op.result(ir));
    let sizes = sizes(ir, "output_dimensions", op.output_dimensions(ir), result)?;
    broadcasts(ir, operand, shape(ir, result), op.broadcast_dimensions(ir))?;
    let hints =
        [op.known_expanding_dimensions(ir), op.known_nonexpanding_dimensions(ir)].map(Option::unwrap_or_default);
    let names = "known_expanding_dimensions` and `known_nonexpanding_dimensions";
    dimensions(names, &hints.concat(), shape(ir, operand).len())?;
    stated(ir, *op, shaped_like(ir, operand, &sizes))
}

pub fn dynamic_reshape(ir: &Ir, op: DynamicReshapeOp) -> Checked<Types> {
    let sizes = sizes(ir, "output_shape", op.output_shape(ir), op.result(ir))?;
    let types = stated(ir, *op, shaped_like(ir, op.operand(ir), &sizes))?;
    same_count(ir, op.operand(ir).ty(ir), types[0])?;
    Ok(types)
}

/// The result that `known` works out from three lists if they are all constants, and else one of unknown sizes.
fn from_lists(
    ir: &Ir,
    op: Operation,
    lists: [Value; 3],
    known: fn(&Ir, Value, [&[i64]; 3]) -> Checked<Types>,
) -> Checked<Types> {
    let operand = op.operands(ir)[0];
    let unknown = vec![DYNAMIC; sizes(ir, "lists", lists[0], operand)?.len()];
    let inferred = match lists.map(|list| constant_integers(ir, list)) {
        [Some(first), Some(second), Some(third)] => known(ir, operand, [&first, &second, &third]),
        _ => shaped_like(ir, operand, &unknown),
    };
    stated(ir, op, inferred)
}

pub fn dynamic_pad(ir: &Ir, op: DynamicPadOp) -> Checked<Types> {
    same_elements(ir, op.operand(ir), op.padding_value(ir))?;
    from_lists(ir, *op, [op.edge_padding_low(ir), op.edge_padding_high(ir), op.interior_padding(ir)], padded)
}

pub fn real_dynamic_slice(ir: &Ir, op: RealDynamicSliceOp) -> Checked<Types> {
    from_lists(ir, *op, [op.start_indices(ir), op.limit_indices(ir), op.strides(ir)], sliced)
}

//! The rules of sums of products.

use terrace_ir::declare::prelude::*;

use super::*;
use crate::quant::QuantizedType;
use crate::stablehlo::*;

/// Checks the pairs, and gives the sizes of the batch dimensions.
pub fn paired_sizes(numbers: DotDimensions, lhs: &[i64], rhs: &[i64]) -> Checked<Shape> {
    let DotDimensions { lhs_batching, rhs_batching, lhs_contracting, rhs_contracting } = numbers;
    dimensions("batching_dims` and `contracting_dims", &[lhs_batching, lhs_contracting].concat(), lhs.len())?;
    dimensions("batching_dims` and `contracting_dims", &[rhs_batching, rhs_contracting].concat(), rhs.len())?;
    same_sizes("its contracting dimensions", &picked(lhs, lhs_contracting), &picked(rhs, rhs_contracting))?;
    same_sizes("its batching dimensions", &picked(lhs, lhs_batching), &picked(rhs, rhs_batching))
}

pub fn precisions(ir: &Ir, op: Operation) -> Checked {
    let count = op.attribute(ir, "precision_config").and_then(|list| list.as_array(ir)).map_or(0, <[_]>::len);
    need!(count <= 2, "has {count} precisions for two operands");
    Ok(())
}

/// Checks a product of quantised tensors, or of floats by quantised weights.
pub fn quantization(ir: &Ir, lhs: Value, rhs: Value, result: Value) -> Checked {
    match [lhs, rhs, result].map(|value| QuantizedType::of_element(ir, value.ty(ir))) {
        [None, None, None] => {}
        [None, Some(weights), None] => {
            let is_alike = [lhs, result].iter().all(|&value| weights.expressed == Some(element(ir, value)));
            need!(is_alike, "needs its left operand and result to have the type that its weights stand for");
        }
        [Some(input), Some(weights), Some(output)] => {
            let width = |ty: &QuantizedType| ty.storage.map(|storage| storage.width);
            need!(width(&input) == width(&weights), "needs operands with one storage type");
            need!(
                input.expressed == weights.expressed && input.expressed == output.expressed,
                "needs one expressed type throughout"
            );
            let [weights, output] = [rhs, result].map(|value| super::elementwise::quantized_dimension(ir, value));
            need!(weights.is_some() || output.is_none(), "can have many scales in its result only if its weights do");
        }
        _ => return Err("needs to be quantised throughout, or in its right operand alone".into()),
    }
    Ok(())
}

fn product(ir: &Ir, op: Operation, numbers: DotDimensions) -> Checked<Types> {
    let [lhs, rhs] = op.operand_array(ir).map(|operand| shape(ir, operand));
    let mut sizes = paired_sizes(numbers, lhs, rhs)?;
    sizes
        .extend(picked(lhs, &numbers.lhs_free(lhs.len())).into_iter().chain(picked(rhs, &numbers.rhs_free(rhs.len()))));
    precisions(ir, op)?;
    shaped_like(ir, op.result(ir), &sizes)
}

pub fn dot_general(ir: &Ir, op: DotGeneralOp) -> Checked<Types> {
    if let Some(algorithm) = op.algorithm(ir) {
        let is_default = op.precision(ir).unwrap_or_default().iter().all(|&precision| precision == Precision::Default);
        need!(is_default, "cannot have both an algorithm and a precision");
        need!(is_known(ir, algorithm), "asks for an algorithm that no hardware is known to have");
    }
    quantization(ir, op.lhs(ir), op.rhs(ir), op.result(ir))?;
    product(ir, *op, op.dimension_numbers(ir))
}

fn is_known(ctx: &Context, algorithm: DotAlgorithm) -> bool {
    use FloatKind::{BF16, F16, F32, F64, TF32};
    let types = [algorithm.lhs_precision_type, algorithm.rhs_precision_type, algorithm.accumulation_type];
    let [Some(lhs), Some(rhs), Some(sum)] = types.map(|ty| ty.float_kind(ctx)) else { return false };
    let is_known = match (lhs, sum, algorithm.num_primitive_operations) {
        (_, F32, 1) if lhs.width() == 8 => rhs.width() == 8,
        (F16, F16 | F32, 1)
        | (BF16, BF16, 1)
        | (BF16, F32, 1 | 3 | 6 | 9)
        | (TF32, F32, 1 | 3)
        | (F32, F32, 1)
        | (F64, F64, 1) => lhs == rhs && !algorithm.allow_imprecise_accumulation,
        _ => false,
    };
    is_known && algorithm.lhs_component_count == 1 && algorithm.rhs_component_count == 1
}

pub fn dot(ir: &Ir, op: DotOp) -> Checked<Types> {
    need!(
        op.operands(ir).iter().all(|&operand| matches!(shape(ir, operand).len(), 1 | 2)),
        "needs vectors or matrices"
    );
    product(ir, *op, op.dimension_numbers(ir))
}

//! Making a tensor from nothing, from scalars, or from other tensors.

use terrace_ir::declare::prelude::*;

use super::constant::fold_elements;
use super::{joined_type, with_shape};
use crate::linalg::canonicalize::fill;
use crate::shaped::{
    Mixed, MixedList, ShapeBuilder, could_be_equal, fold_same_type, inline_constant_sizes, replace_with_cast,
    set_result_type, sum, verify_dynamic_sizes, verify_same_element, wrong_result,
};

operations! {
    /// Gives a tensor that has a shape but no particular contents, for other operations to fill.
    EmptyOp = "tensor.empty"(dynamic_sizes: many(INDEX)) -> (result: one(RANKED_TENSOR)) {
        traits: PURE,
        format: "($dynamic_sizes)$attributes : $type(result)",
        example: "%0 = tensor.empty(%n) : tensor<?x8xf32>",
        verify: |ir, op: EmptyOp| verify_dynamic_sizes(ir, *op, op.dynamic_sizes(ir)),
        canonicalize: [pattern!(inline_empty_sizes)],
    }

    /// Makes a tensor whose every element is one value.
    SplatOp = "tensor.splat"(input: one(ANY), dynamic_sizes: many(INDEX)) -> (aggregate: one(RANKED_TENSOR)) {
        traits: PURE,
        types: [Derived("input", "aggregate", element_of)],
        format: " $input{[$dynamic_sizes]}$attributes : $type(aggregate)",
        example: "%splat = tensor.splat %x[%n] : tensor<?x8xf32>",
        result_name: |_, _, _| Some("splat".into()),
        verify: |ir, op: SplatOp| verify_dynamic_sizes(ir, *op, op.dynamic_sizes(ir)),
        fold: fold_elements,
    }

    /// Makes a tensor from a value for each element, in row-major order.
    FromElementsOp = "tensor.from_elements"(elements: many(ANY)) -> (result: one(STATIC_TENSOR)) {
        traits: PURE,
        types: [Derived("elements", "result", element_of)],
        format: " $elements$attributes : $type(result)",
        example: "%from_elements = tensor.from_elements %a, %b, %c, %d : tensor<2x2xi32>",
        result_name: |_, _, _| Some("from_elements".into()),
        verify: verify_element_count,
        fold: fold_elements,
    }

    /// Joins tensors end to end along one dimension.
    ConcatOp = "tensor.concat"(inputs: many(RANKED_TENSOR)) -> (result: one(RANKED_TENSOR)) attributes(dim: required(I64)) {
        traits: PURE,
        format: " dim($dim) $inputs$attributes : $signature(operands, results)",
        example: "%concat = tensor.concat dim(0) %a, %b : (tensor<3x8xf32>, tensor<1x8xf32>) -> tensor<4x8xf32>",
        result_name: |_, _, _| Some("concat".into()),
        infer: |ir, state| {
            let along = state.get(ir, "dim")?.as_integer(ir)?;
            Some(smallvec![concatenated_type(ir, &state.operands, along.try_into().ok()?)?])
        },
        verify: verify_concat,
        fold: |ir: &mut Ir, op: ConcatOp| (op.inputs(ir).len() == 1).then(|| fold_same_type(ir, *op))?,
        canonicalize: [pattern!(cast_only_input), pattern!(share_input_sizes), pattern!(infer_result_sizes), pattern!(fill::fill_after_concat)],
    }
}

impl EmptyOp {
    /// Each size of the result, as a constant or a value.
    pub fn mixed_sizes(self, ir: &Ir) -> Mixed {
        MixedList::new(self.result(ir).ty(ir).shape(ir), self.dynamic_sizes(ir)).entries(ir)
    }
}

const STATIC_TENSOR: TypeConstraint =
    TypeConstraint::new("a tensor of static shape", |ctx, ty| ty.is_tensor(ctx) && ty.has_static_shape(ctx));

fn verify_element_count(ir: &Ir, op: FromElementsOp) -> Result {
    let (ty, given) = (op.result(ir).ty(ir), op.elements(ir).len());
    let fits = ty.element_count(ir) == Some(given as i64);
    ensure!(ir, op, fits, "needs an operand for each element of `{}`, but has {given}", ty.display(ir));
    Ok(())
}

/// The type of `inputs` joined along a dimension, if they agree in all the others.
fn concatenated_type(ir: &Ir, inputs: &[Value], along: usize) -> Option<Type> {
    let (first, rest) = inputs.split_first()?;
    let mut shape = first.ty(ir).shape(ir).to_vec();
    for input in rest {
        for (dimension, (joined, &size)) in shape.iter_mut().zip(input.ty(ir).shape(ir)).enumerate() {
            *joined = match *joined {
                _ if dimension == along => sum(*joined, size),
                DYNAMIC => size,
                known => could_be_equal(known, size).then_some(known)?,
            };
        }
    }
    Some(ir.tensor_type(&shape, first.ty(ir).element(ir)))
}

fn verify_concat(ir: &Ir, op: ConcatOp) -> Result {
    let (inputs, result, along) = (op.inputs(ir), op.result(ir).ty(ir), op.dim(ir));
    ensure!(ir, op, !inputs.is_empty(), "needs at least one tensor");
    let rank = result.rank(ir);
    for input in ir.types_of(inputs) {
        ensure!(
            ir,
            op,
            input.rank(ir) == rank,
            "needs `{}` and `{}` to have one rank",
            input.display(ir),
            result.display(ir)
        );
        verify_same_element(ir, *op, input, result)?;
    }
    ensure!(
        ir,
        op,
        (0..rank as i64).contains(&along),
        "joins along dimension {along}, which `{}` does not have",
        result.display(ir)
    );
    match concatenated_type(ir, inputs, along as usize) {
        Some(joined) if joined.has_compatible_shape(ir, result) => Ok(()),
        Some(joined) => Err(wrong_result(ir, *op, joined)),
        None => {
            Err(op.error(ir, format_args!("needs its tensors to have the same size in every dimension but {along}")))
        }
    }
}

fn inline_empty_sizes(b: &mut Builder, op: EmptyOp) -> Option<()> {
    inline_constant_sizes(b, *op, "dynamic_sizes", op.dynamic_sizes(b).into())
}

fn cast_only_input(b: &mut Builder, op: ConcatOp) -> Option<()> {
    let [input] = *op.inputs(b) else { return None };
    replace_with_cast(b, op, input)
}

/// A size that one input knows holds for all, except along the joined dimension.
fn share_input_sizes(b: &mut Builder, op: ConcatOp) -> Option<()> {
    let (old, along) = (Values::from(op.inputs(b)), op.dim(b) as usize);
    let mut shape = concatenated_type(b, &old, along)?.shape(b).to_vec();
    let narrow = |&input: &Value| {
        shape[along] = input.ty(b).shape(b)[along];
        b.cast_to(input, with_shape(b, input.ty(b), &shape))
    };
    let new: Values = old.iter().map(narrow).collect();
    (new != old).then(|| b.set_operands(op, &new))
}

fn infer_result_sizes(b: &mut Builder, op: ConcatOp) -> Option<()> {
    let result = op.result(b);
    let ty = joined_type(b, result.ty(b), concatenated_type(b, op.inputs(b), op.dim(b) as usize)?)?;
    (ty != result.ty(b)).then(|| set_result_type(b, result, ty))
}

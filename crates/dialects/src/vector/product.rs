//! Products of vectors that sum over no dimension.

use terrace_ir::declare::prelude::*;

use super::shape::{ARRAY, Dimensions, ROW, dimensions, is_row, vector_of, verify_same_element, verify_type};
use super::{CombiningKind, Maskable};
use crate::math::fused_multiply_add;
use crate::scalar::Scalar;

type_constraints! {
    FLOAT_VECTOR = "a vector of floats", |ctx, ty| ty.is_vector(ctx) && ty.element(ctx).is_float(ctx);
}

operations! {
    /// Multiplies two vectors and adds a third, element by element, with one rounding or with two.
    FmaOp = "vector.fma"(lhs: one(FLOAT_VECTOR), rhs: one(FLOAT_VECTOR), acc: one(FLOAT_VECTOR)) -> (result: one(FLOAT_VECTOR)) {
        traits: PURE | ELEMENTWISE | SAME_TYPE,
        format: " $lhs, $rhs, $acc$attributes : $type(lhs)",
        example: "%0 = vector.fma %a, %b, %c : vector<4xf32>",
        interfaces: [&Scalar(fused_multiply_add)],
    }

    /// Multiplies each element of a vector by each of another, or by a scalar, and combines that with an accumulator.
    OuterProductOp = "vector.outerproduct"(lhs: one(ROW), rhs: one(ANY), acc: optional(ARRAY)) -> (result: one(ARRAY))
        attributes(kind: default(CombiningKind, "#vector.kind<add>"))
    {
        traits: PURE,
        types: [Same(&["result", "acc"])],
        parse: parse_outer_product,
        print: print_outer_product,
        example: "%0 = vector.outerproduct %a, %b : vector<2xf32>, vector<4xf32>",
        infer: infer_outer_product,
        verify: verify_outer_product,
        interfaces: [&Maskable(|ir, op| dimensions(ir, op.result(ir).ty(ir)))],
    }
}

fn outer_product_type(ctx: &Context, lhs: Type, rhs: Type) -> Type {
    let both: Dimensions = [lhs, rhs].iter().filter_map(|&ty| dimensions(ctx, ty).first().copied()).collect();
    vector_of(ctx, &both, lhs.element(ctx))
}

fn infer_outer_product(ir: &Ir, state: &OperationState) -> Option<Types> {
    let [lhs, rhs] = state.operands.first_chunk()?.map(|operand| operand.ty(ir));
    Some(smallvec![outer_product_type(ir, lhs, rhs)])
}

fn parse_outer_product<'c>(p: &mut Parser<'_, 'c>, state: &mut OperationState<'c>) -> Result {
    let lhs = p.operand()?;
    p.expect(",")?;
    let rhs = p.operand()?;
    let acc = p.eat(",").then(|| p.operand()).transpose()?;
    p.attributes(state)?;
    p.expect(":")?;
    let lhs_type = p.ty()?;
    p.expect(",")?;
    let rhs_type = p.ty()?;
    if !lhs_type.is_vector(p) {
        return Err(p.error_at(state.location, "the first operand of `vector.outerproduct` must be a vector"));
    }
    let result = outer_product_type(p, lhs_type, rhs_type);
    state.result_types.push(result);
    p.add_operands_of(state, &[lhs], lhs_type)?;
    p.add_operands_of(state, &[rhs], rhs_type)?;
    p.add_operands_of(state, acc.as_slice(), result)
}

/// Upstream writes every attribute if there is an accumulator, and none if there is not.
fn print_outer_product(p: &mut Printer, op: OuterProductOp) {
    let ir = p.ir;
    p.text(" ").values(op.operands(ir));
    if op.acc(ir).is_some() {
        p.text(" ").dictionary(op.attributes(ir));
    }
    p.text(" : ").types_of(&[op.lhs(ir), op.rhs(ir)]);
}

fn verify_outer_product(ir: &Ir, op: OuterProductOp) -> Result {
    verify_same_element(ir, *op, op.lhs(ir), op.rhs(ir))?;
    let (lhs, rhs) = (op.lhs(ir).ty(ir), op.rhs(ir).ty(ir));
    if rhs.is_shaped(ir) {
        ensure!(
            ir,
            op,
            is_row(ir, rhs),
            "needs its `rhs` to be a scalar or {}, not `{}`",
            ROW.summary,
            rhs.display(ir)
        );
        ensure!(
            ir,
            op,
            !lhs.is_scalable(ir) || rhs.is_scalable(ir),
            "has a scalable `lhs`, so its `rhs` must be scalable too"
        );
    }
    verify_type(ir, *op, "result", op.result(ir), outer_product_type(ir, lhs, rhs))?;
    op.kind(ir).verify(ir, *op, lhs.element(ir))
}

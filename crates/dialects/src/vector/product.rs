//! Products of vectors that sum over no dimension.

use terrace_ir::declare::prelude::*;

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
}

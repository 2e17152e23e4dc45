//! The `check` dialect: the assertions with which StableHLO's tests state their results.

use terrace_ir::declare::prelude::*;

use crate::stablehlo::F64;
use crate::stablehlo::syntax::OPTIONS;
use crate::stablehlo::types::{ARRAY, PLAIN_INEXACT};

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    name: "check",
    summary: "The assertions with which StableHLO's tests state their results.",
    operations: &[OPERATIONS],
    ..Dialect::EMPTY
};

attribute_classes! {
    Distance: u64 = "a `ui64`", |ctx, attribute| attribute.splat_bits(ctx).filter(|_| attribute.ty(ctx) == Some(ui64(ctx))).map(|bits| bits as u64),
        parse |p| p.attribute_of(ui64(p)), print |p, distance| _ = p.attribute_without_type(distance);
}

operations! {
    /// Fails unless two tensors are equal.
    ExpectEqOp = "check.expect_eq"(lhs: one(ARRAY), rhs: one(ARRAY)) {
        traits: SAME_TYPE,
        effects: [(Write, "")],
        format: " $lhs, $rhs$attributes : $type(lhs)",
        example: "check.expect_eq %actual, %expected : tensor<4xi32>",
    }

    /// Fails unless a tensor equals a constant.
    ExpectEqConstOp = "check.expect_eq_const"(lhs: one(ARRAY)) attributes(value: required(Elements)) {
        types: [Same(&["value", "lhs"])],
        effects: [(Write, "")],
        format: " $lhs, $value$attributes",
        example: "check.expect_eq_const %actual, dense<[1, 2]> : tensor<2xi32>",
    }

    /// Fails unless two tensors differ by at most a tolerance in every element.
    ExpectAlmostEqOp = "check.expect_almost_eq"(lhs: one(ARRAY), rhs: one(ARRAY)) attributes(tolerance: assumed(F64, "1.0e-4")) {
        traits: SAME_TYPE,
        effects: [(Write, "")],
        format: " $lhs, $rhs$options(tolerance)$attributes : $type(lhs)",
        directives: [OPTIONS],
        example: "check.expect_almost_eq %actual, %expected, tolerance = 0.01 : tensor<4xf32>",
    }

    /// Fails unless a tensor differs from a constant by at most a tolerance in every element.
    ExpectAlmostEqConstOp = "check.expect_almost_eq_const"(lhs: one(ARRAY))
        attributes(value: required(Elements), tolerance: assumed(F64, "1.0e-4"))
    {
        types: [Same(&["value", "lhs"])],
        effects: [(Write, "")],
        format: " $lhs, $value$options(tolerance)$attributes",
        directives: [OPTIONS],
        example: "check.expect_almost_eq_const %actual, dense<[0.1, 0.2]> : tensor<2xf32>",
    }

    /// Fails unless the distance between two tensors, in units in the last place, lies between two limits in every element.
    ExpectCloseOp = "check.expect_close"(actual: one(PLAIN_INEXACT), expected: one(PLAIN_INEXACT))
        attributes(min_ulp_difference: assumed(Distance, "0 : ui64"), max_ulp_difference: assumed(Distance, "1 : ui64"))
    {
        traits: SAME_TYPE,
        effects: [(Write, "")],
        format: " $actual, $expected$options(max_ulp_difference, min_ulp_difference)$attributes : $type(actual), $type(expected)",
        directives: [OPTIONS],
        example: "check.expect_close %actual, %expected, max_ulp_difference = 3 : tensor<4xf32>, tensor<4xf32>",
    }
}

fn ui64(ctx: &Context) -> Type {
    ctx.ty(TypeKind::Integer { width: 64, signedness: terrace_ir::Signedness::Unsigned })
}

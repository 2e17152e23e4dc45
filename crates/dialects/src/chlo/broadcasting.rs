//! Binary operations that first broadcast their operands to one shape, as NumPy does.

use terrace_ir::declare::Declaration;
use terrace_ir::declare::prelude::*;

use super::{ComparisonDirection, ComparisonType, rules};
use crate::stablehlo::rules::{rule, verify};
use crate::stablehlo::types::*;
use crate::{chlo, stablehlo};

/// The interface of an operation that broadcasts its operands, and then does what this other one does.
pub struct Broadcasts(pub &'static Declaration);

macro_rules! broadcasting {
    ($($view:ident = $name:literal $plain:ty, $plain_name:literal $input:ident $from:literal $to:literal;)*) => {
        operations! {
            $(
                #[doc = concat!("Broadcasts its operands to one shape, and applies `", $plain_name, "`.")]
                $view = $name(lhs: one($input), rhs: one($input)) -> (result: one(UNIFORM)) attributes(broadcast_dimensions: optional(I64Array)) {
                    traits: NO_EFFECTS,
                    format: " $lhs, $rhs$attributes : $signature(operands, results)",
                    example: concat!("%0 = ", $name, " %x, %row : (tensor<2x3x", $from, ">, tensor<3x", $from, ">) -> tensor<2x3x", $to, ">"),
                    verify: verify,
                    interfaces: [&Broadcasts(<$plain>::DECLARATION), rule!(rules::broadcasting)],
                }
            )*

            /// Broadcasts its operands to one shape, and applies `stablehlo.compare`.
            BroadcastCompareOp = "chlo.broadcast_compare"(lhs: one(UNIFORM), rhs: one(UNIFORM)) -> (result: one(BOOLEANS))
                attributes(broadcast_dimensions: optional(I64Array), comparison_direction: required(ComparisonDirection), compare_type: optional(ComparisonType))
            {
                traits: NO_EFFECTS,
                format: " $lhs, $rhs$attributes : $signature(operands, results)",
                example: "%0 = chlo.broadcast_compare %x, %row {comparison_direction = #chlo<comparison_direction LT>}\n  \
                          : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xi1>",
                verify: verify,
                interfaces: [&Broadcasts(stablehlo::CompareOp::DECLARATION), rule!(rules::broadcasting)],
            }

            /// Broadcasts its operands to one shape, and applies `stablehlo.select`.
            BroadcastSelectOp = "chlo.broadcast_select"(pred: one(BOOLEANS), on_true: one(UNIFORM), on_false: one(UNIFORM)) -> (result: one(UNIFORM)) {
                traits: NO_EFFECTS,
                format: " $pred, $on_true, $on_false$attributes : $signature(operands, results)",
                example: "%0 = chlo.broadcast_select %which, %x, %zero : (tensor<3xi1>, tensor<2x3xf32>, tensor<f32>) -> tensor<2x3xf32>",
                verify: verify,
                interfaces: [&Broadcasts(stablehlo::SelectOp::DECLARATION), rule!(rules::broadcasting)],
            }
        }
    };
}

broadcasting! {
    BroadcastAddOp = "chlo.broadcast_add" stablehlo::AddOp, "stablehlo.add" UNIFORM "f32" "f32";
    BroadcastSubtractOp = "chlo.broadcast_subtract" stablehlo::SubtractOp, "stablehlo.subtract" UNIFORM "f32" "f32";
    BroadcastMultiplyOp = "chlo.broadcast_multiply" stablehlo::MultiplyOp, "stablehlo.multiply" UNIFORM "f32" "f32";
    BroadcastDivideOp = "chlo.broadcast_divide" stablehlo::DivideOp, "stablehlo.divide" UNIFORM "f32" "f32";
    BroadcastRemainderOp = "chlo.broadcast_remainder" stablehlo::RemainderOp, "stablehlo.remainder" UNIFORM "i32" "i32";
    BroadcastPowerOp = "chlo.broadcast_power" stablehlo::PowerOp, "stablehlo.power" UNIFORM "f32" "f32";
    BroadcastMaximumOp = "chlo.broadcast_maximum" stablehlo::MaximumOp, "stablehlo.maximum" UNIFORM "f32" "f32";
    BroadcastMinimumOp = "chlo.broadcast_minimum" stablehlo::MinimumOp, "stablehlo.minimum" UNIFORM "f32" "f32";
    BroadcastAtan2Op = "chlo.broadcast_atan2" stablehlo::Atan2Op, "stablehlo.atan2" UNIFORM "f32" "f32";
    BroadcastComplexOp = "chlo.broadcast_complex" stablehlo::ComplexOp, "stablehlo.complex" PLAIN_FLOATS "f32" "complex<f32>";
    BroadcastAndOp = "chlo.broadcast_and" stablehlo::AndOp, "stablehlo.and" BITS "i1" "i1";
    BroadcastOrOp = "chlo.broadcast_or" stablehlo::OrOp, "stablehlo.or" BITS "i1" "i1";
    BroadcastXorOp = "chlo.broadcast_xor" stablehlo::XorOp, "stablehlo.xor" BITS "i1" "i1";
    BroadcastShiftLeftOp = "chlo.broadcast_shift_left" stablehlo::ShiftLeftOp, "stablehlo.shift_left" UNIFORM "i32" "i32";
    BroadcastShiftRightArithmeticOp = "chlo.broadcast_shift_right_arithmetic"
        stablehlo::ShiftRightArithmeticOp, "stablehlo.shift_right_arithmetic" UNIFORM "i32" "i32";
    BroadcastShiftRightLogicalOp = "chlo.broadcast_shift_right_logical"
        stablehlo::ShiftRightLogicalOp, "stablehlo.shift_right_logical" UNIFORM "i32" "i32";
    BroadcastNextAfterOp = "chlo.broadcast_next_after" chlo::NextAfterOp, "chlo.next_after" UNIFORM "f32" "f32";
    BroadcastPolygammaOp = "chlo.broadcast_polygamma" chlo::PolygammaOp, "chlo.polygamma" UNIFORM "f32" "f32";
    BroadcastZetaOp = "chlo.broadcast_zeta" chlo::ZetaOp, "chlo.zeta" PLAIN_FLOATS "f32" "f32";
}

/// The dimension of the result of a broadcasting operation that each dimension of an operand becomes.
pub fn broadcast_dimensions(ir: &Ir, op: Operation, operand: Value) -> Vec<i64> {
    let rank_of = |value: &Value| value.ty(ir).rank(ir) as i64;
    let (own, rank) = (rank_of(&operand), op.operands(ir).iter().map(rank_of).max().unwrap_or(0));
    match op.attribute(ir, "broadcast_dimensions").and_then(|stated| stated.as_dense_array(ir, Type::I64)) {
        Some(stated) if own < rank => stated.into(),
        _ => (rank - own..rank).collect(),
    }
}

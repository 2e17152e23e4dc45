//! Conversions between `index` and integers of a fixed width.

use terrace_ir::declare::prelude::*;

use super::simplify::{Reading, fold_portably};
use crate::arith::verify_one_index;
use crate::scalar::Scalar;

type_constraints! {
    CASTABLE = "an integer or an index", |ctx, ty| ty == Type::INDEX || ty.is_integer(ctx);
}

operations! {
    /// Converts between an index and an integer, copying the sign if the result is wider.
    CastSOp = "index.casts"(input: one(CASTABLE)) -> (output: one(CASTABLE)) {
        traits: PURE,
        format: " $input$attributes : $type(input) to $type(output)",
        example: "%0 = index.casts %a : i32 to index",
        verify: verify_one_index,
        interfaces: [&Scalar(|x| Ok(x.signed(0) as u128))],
        fold: |ir: &mut Ir, op| fold_portably(ir, op, Reading::Signed),
    }

    /// Converts between an index and an integer, adding zeros if the result is wider.
    CastUOp = "index.castu"(input: one(CASTABLE)) -> (output: one(CASTABLE)) {
        traits: PURE,
        format: " $input$attributes : $type(input) to $type(output)",
        example: "%0 = index.castu %a : i32 to index",
        verify: verify_one_index,
        interfaces: [&Scalar(|x| Ok(x.bits[0]))],
        fold: |ir: &mut Ir, op| fold_portably(ir, op, Reading::Unsigned),
    }
}

//! Run-time checks. They are operations of their own so that they outlive an unused access, and so
//! that the optimiser can see which loops are free of them.

use terrace_ir::declare::prelude::*;

use crate::arith::ArithBuilder;

operations! {
    /// Stops the run unless a condition holds, with a message in which each `{}` is the next value.
    CheckOp = "machine.check"(condition: one(BOOL), values: many(INT64)) attributes(message: required(Text)) {
        effects: [(Write, "")],
        format: " $condition, $message{($values)}$attributes",
        example: "machine.check %ok, \"{} is too large\"(%n)",
        verify: verify_check,
        canonicalize: [pattern!(erase_true_check)],
    }

    /// Stops the run unless an element is within each dimension, or a vector within the buffer.
    CheckAccessOp = "machine.check_access"(memref: one(RANKED_MEMREF), indices: many(INDEX)) attributes(vector: optional(I64Array)) {
        effects: [(Write, "")],
        format: " $memref[$indices]{ vector$vector}$attributes : $type(memref)",
        example: "machine.check_access %m[%i] : memref<?xf32>",
        verify: verify_access,
        canonicalize: [pattern!(erase_constant_access_check)],
    }
}

/// Builds checks.
pub trait CheckBuilder {
    /// `machine.check`, unless the condition is known to hold. The values may be any integers.
    fn check(&mut self, condition: Value, message: &str, values: &[Value]);
}

impl CheckBuilder for Builder<'_, '_> {
    fn check(&mut self, condition: Value, message: &str, values: &[Value]) {
        if !is_true(self, condition) {
            let values: Values = values.iter().map(|&value| self.resize(value, Type::I64, true)).collect();
            CheckOp::build(self, condition, &values).with("message", message).finish();
        }
    }
}

fn is_true(ir: &Ir, condition: Value) -> bool {
    condition.constant(ir).and_then(|constant| constant.as_bool(ir)) == Some(true)
}

fn verify_check(ir: &Ir, op: CheckOp) -> Result {
    ensure!(ir, op, op.values(ir).len() <= 2, "mentions at most two values");
    Ok(())
}

fn verify_access(ir: &Ir, op: CheckAccessOp) -> Result {
    let rank = op.memref(ir).ty(ir).rank(ir);
    ensure!(ir, op, op.indices(ir).len() == rank, "needs {}", counted(rank, "index"));
    let is_fitting = op.vector(ir).is_none_or(|shape| shape.len() <= rank && shape.iter().all(|&size| size > 0));
    ensure!(ir, op, is_fitting, "needs a positive size for each of some of the last dimensions");
    Ok(())
}

fn erase_true_check(b: &mut Builder, op: CheckOp) -> Option<()> {
    is_true(b, op.condition(b)).then(|| b.erase(op))
}

fn erase_constant_access_check(b: &mut Builder, op: CheckAccessOp) -> Option<()> {
    let is_inside =
        |(index, &size): (&Value, &i64)| index.constant_integer(b).is_some_and(|index| (0..size).contains(&index));
    (op.vector(b).is_none() && op.indices(b).iter().zip(op.memref(b).ty(b).shape(b)).all(is_inside))
        .then(|| b.erase(op))
}

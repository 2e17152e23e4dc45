//! `insert-checks`: makes explicit what stops a run where MLIR leaves the outcome undefined.
//!
//! ```mlir
//! %0 = memref.load %m[%i]         machine.check_access %m[%i]
//! %1 = arith.divui %a, %0    =>   %0 = memref.load %m[%i]
//!                                 machine.check (%0 != 0), "integer division by zero"
//!                                 %1 = arith.divui %a, %0
//! ```

use terrace_dialects::arith::{self, ArithBuilder, IntegerPredicate};
use terrace_dialects::machine::{CheckAccessOp, CheckBuilder};
use terrace_dialects::scalar::Scalar;
use terrace_dialects::{cf, math, memref, scf, ub, vector};
use terrace_host::faults;
use terrace_ir::pass::{Pass, Scope};
use terrace_ir::prelude::*;

use crate::analysis::EXACT;
use crate::conversion::{Replacement, replace_all, replacements};
use crate::optimize::INDEPENDENT;

/// The pass.
pub static INSERT_CHECKS: Pass = Pass {
    name: "insert-checks",
    summary: "Checks accesses, divisors and steps at run time.",
    options: &[],
    scope: Scope::Local,
    run: |pass, root| replace_all(pass, root, CHECKS),
};

/// Each adds its checks and keeps the operation.
const CHECKS: &[Replacement] = replacements! {
    memref::LoadOp => |b, op| access(b, op.memref(b), op.indices(b).into(), op.result(b)),
    memref::StoreOp => |b, op| access(b, op.memref(b), op.indices(b).into(), op.value(b)),
    memref::AtomicRMWOp => |b, op| access(b, op.memref(b), op.indices(b).into(), op.value(b)),
    vector::LoadOp => |b, op| access(b, op.base(b), op.indices(b).into(), op.result(b)),
    vector::StoreOp => |b, op| access(b, op.base(b), op.indices(b).into(), op.value(b)),
    arith::DivSIOp => |b, op| division(b, *op, true),
    arith::FloorDivSIOp => |b, op| division(b, *op, true),
    arith::CeilDivSIOp => |b, op| division(b, *op, true),
    arith::DivUIOp => |b, op| division(b, *op, false),
    arith::CeilDivUIOp => |b, op| division(b, *op, false),
    arith::RemSIOp => |b, op| division(b, *op, false),
    arith::RemUIOp => |b, op| division(b, *op, false),
    math::IPowIOp => |b, op| {
        let [base, exponent] = op.operand_array(b);
        let zero = is_checkable(b, base.ty(b)).then(|| b.integer(base.ty(b), 0))?;
        let (is_nonzero, is_natural) = (b.cmpi(IntegerPredicate::Ne, base, zero), b.cmpi(IntegerPredicate::Sge, exponent, zero));
        let is_defined = b.ori(is_nonzero, is_natural);
        check_all(b, is_defined, faults::DIVISION_BY_ZERO);
        None
    },
    scf::ForOp => |b, op| {
        // Only what the optimiser itself has proved may decide where a loop ends, or that threads share it.
        for mark in [EXACT, INDEPENDENT] {
            if op.attribute(b, mark).is_some() {
                b.remove_attribute(op, mark);
            }
        }
        let (step, predicate) = (op.step(b), if op.is_unsigned(b) { IntegerPredicate::Ne } else { IntegerPredicate::Sgt });
        let zero = b.integer(step.ty(b), 0);
        let advances = b.cmpi(predicate, step, zero);
        b.check(advances, faults::STEP_NOT_POSITIVE, &[]);
        None
    },
    ub::UnreachableOp => |b, _| {
        let never = b.integer(Type::I1, 0);
        b.check(never, faults::UNREACHABLE, &[]);
        None
    },
    cf::AssertOp => |b, op| {
        b.check(op.condition(b), &String::from_utf8_lossy(op.message(b)), &[]);
        Some(Values::new())
    },
};

fn access(b: &mut Builder, memref: Value, indices: Values, moved: Value) -> Option<Values> {
    let ty = moved.ty(b);
    let vector = (ty != memref.ty(b).element(b)).then(|| ty.shape(b.ctx));
    if !indices.is_empty() || vector.is_some() {
        CheckAccessOp::build(b, memref, &indices).with_some("vector", vector).finish();
    }
    None
}

fn division(b: &mut Builder, op: Operation, may_overflow: bool) -> Option<Values> {
    let ([lhs, rhs], ty) = (op.operand_array(b), op.result(b).ty(b));
    let width = ty.element(b).width(b).filter(|_| is_checkable(b, ty) && !op.is_speculatable(b))?;
    let differs = |b: &mut Builder, value, bits| {
        let constant = b.splat(ty, bits);
        b.cmpi(IntegerPredicate::Ne, value, constant)
    };
    let is_nonzero = differs(b, rhs, 0);
    check_all(b, is_nonzero, faults::DIVISION_BY_ZERO);
    if may_overflow {
        let (first, second) = (differs(b, lhs, 1 << (width - 1)), differs(b, rhs, u128::MAX));
        let fits = b.ori(first, second);
        check_all(b, fits, faults::DIVISION_OVERFLOW);
    }
    None
}

/// Whether constants of an integer type can be made. One that cannot is refused later.
fn is_checkable(ctx: &Context, ty: Type) -> bool {
    Scalar::supports(ctx, ty.element(ctx)) && !ty.is_tensor(ctx) && !ty.is_scalable(ctx)
}

/// Checks a condition, or every element of a vector of them.
fn check_all(b: &mut Builder, condition: Value, message: &str) {
    let elements =
        if condition.ty(b).is_vector(b) { super::vector::extract_all(b, condition) } else { smallvec![condition] };
    let all = elements.into_iter().reduce(|all, element| b.andi(all, element)).unwrap_or(condition);
    b.check(all, message, &[]);
}

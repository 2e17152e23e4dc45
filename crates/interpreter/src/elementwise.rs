//! Constants, and the operations that declare their meaning on one element.

use terrace_dialects::scalar::{Inputs, Scalar, Undefined};
use terrace_dialects::{arith, llvm, ub};
use terrace_host::faults;
use terrace_ir::prelude::*;

use crate::datum::Datum;
use crate::evaluator::{Evaluator, Fault, Outcome, meanings};

meanings! {
    arith::ConstantOp => |e, op| {
        let (value, ty) = (op.value(e.ir), op.result(e.ir).ty(e.ir));
        let dense = || Some(Datum::Vector(value.as_dense(e.ir)?.iter(e.ir).collect()));
        let datum = if ty.is_vector(e.ir) { dense() } else { value.splat_bits(e.ir).filter(|_| !ty.is_shaped(e.ir)).map(Datum::Scalar) };
        Ok(smallvec![datum.ok_or_else(|| Fault::new("only a number or dense elements can be run", &[]))?])
    },
    arith::SelectOp => |e, op| match e.get(op.condition(e.ir)) {
        Datum::Scalar(condition) => Ok(e.all(&[if *condition == 0 { op.false_value(e.ir) } else { op.true_value(e.ir) }])),
        _ => apply(e, *op, op.interface(e.ir).expect("a selection is elementwise")),
    },
    llvm::UndefOp => |e, op| any_value(e, *op),
    ub::PoisonOp => |e, op| any_value(e, *op),
}

/// Runs an operation on each element of its operands.
pub fn apply(e: &Evaluator, op: Operation, scalar: &Scalar) -> Outcome {
    let ir = e.ir;
    let compute = |(result, value): (usize, Value)| {
        let element = |position| {
            let bits: SmallVec<[_; 4]> =
                op.operands(ir).iter().map(|&operand| e.get(operand).element(position)).collect();
            match scalar.evaluate(&Inputs { ir, op, bits: &bits, result }) {
                Ok(bits) | Err(Undefined::Poison(bits)) => Ok(bits),
                Err(Undefined::DivisionByZero) => Err(Fault::new(faults::DIVISION_BY_ZERO, &[])),
                Err(Undefined::DivisionOverflow) => Err(Fault::new(faults::DIVISION_OVERFLOW, &[])),
                Err(Undefined::Unsupported) => Err(Fault::unsupported(ir, value.ty(ir))),
            }
        };
        match value.ty(ir).element_count(ir) {
            _ if value.ty(ir).is_memref(ir) => Err(Fault::unsupported(ir, value.ty(ir))),
            Some(count) => (0..count as usize).map(element).collect::<Outcome<_>>().map(Datum::Vector),
            None => element(0).map(Datum::Scalar),
        }
    };
    op.results(ir).enumerate().map(compute).collect()
}

/// Where any value will do, every engine takes zero.
fn any_value(e: &Evaluator, op: Operation) -> Outcome {
    let ty = op.result(e.ir).ty(e.ir);
    if ty.is_memref(e.ir) {
        return Err(Fault::unsupported(e.ir, ty));
    }
    Ok(smallvec![Datum::of(ty.is_vector(e.ir), std::iter::repeat_n(0, ty.element_count(e.ir).unwrap_or(1) as usize))])
}

//! Constants, globals, and values that stand for nothing.

use std::iter::repeat;

use terrace_dialects::{arith, index, llvm, memref, shaped, ub};
use terrace_ir::Number as Parts;

use super::prelude::*;

meanings! {
    arith::ConstantOp => |e, op| match op.result(e.ir).ty(e.ir).is_shaped(e.ir) {
        true => once(e, *op, &|e| elements(e, *op, op.value(e.ir))),
        false => give(Datum::Scalar(Ok(scalar(e.ir, op.value(e.ir))?))),
    },
    index::ConstantOp => |e, op| give(Datum::index(op.value(e.ir))),
    index::BoolConstantOp => |e, op| give(Datum::Scalar(Ok(op.value(e.ir).into()))),
    memref::GetGlobalOp => |e, op| {
        let global = e.symbols.lookup(e.ir, *op, op.symbol(e.ir)).and_then(|symbol| symbol.cast(e.ir));
        let global: memref::GlobalOp = global.expect("the verifier checks globals");
        once(e, *global, &|e| global_buffer(e, global, op.result(e.ir).ty(e.ir)))
    },
    llvm::UndefOp => |e, op| give(undefined(e, *op, Origin::Uninitialized(*op))?),
    ub::PoisonOp => |e, op| give(undefined(e, *op, Origin::Poison(*op))?),
}

/// A result for `op` that has no value.
pub fn undefined(e: &Evaluator, op: Operation, origin: Origin) -> Outcome<Datum> {
    let ty = op.result(e.ir).ty(e.ir);
    Ok(match ty.is_vector(e.ir) {
        true => Format::of(e.ir, ty)?.datum(repeat(Err(origin))),
        _ if ty.is_tensor(e.ir) && ty.has_static_shape(e.ir) => {
            e.array(op, ty.shape(e.ir), repeat(Err(origin)))?.into()
        }
        _ => Datum::Scalar(Err(origin)),
    })
}

/// Makes the value of `op` the first time that it is wanted.
pub fn once(e: &mut Evaluator, op: Operation, make: &dyn Fn(&Evaluator) -> Outcome<Datum>) -> Outcome<Data> {
    if !e.statics.contains_key(&op) {
        let datum = make(e)?;
        e.statics.insert(op, datum);
    }
    give(e.statics[&op].clone())
}

fn global_buffer(e: &Evaluator, global: memref::GlobalOp, ty: Type) -> Outcome<Datum> {
    let ir = e.ir;
    if global.is_external(ir) && global.is_public(ir) {
        return Err(Fault::unsupported(format_args!("`@{}` is external, so this", global.sym_name(ir))));
    }
    let view = e.allocate(*global, ty, ty.shape(ir), &[], Owner::Global)?;
    if let Some(elements) = global.initial_elements(ir) {
        view.fill(numbers(ir, elements, ty)?)?;
    }
    view.buffer.is_constant.set(global.constant(ir));
    Ok(view.into())
}

fn elements(e: &Evaluator, op: Operation, value: Attribute) -> Outcome<Datum> {
    let ty = op.result(e.ir).ty(e.ir);
    let numbers = numbers(e.ir, value, ty)?;
    Ok(if ty.is_vector(e.ir) {
        Format::of(e.ir, ty)?.datum(numbers)
    } else {
        e.array(op, ty.shape(e.ir), numbers)?.into()
    })
}

fn scalar(ir: &Ir, value: Attribute) -> Outcome<u128> {
    value.splat_bits(ir).ok_or_else(|| Fault::unsupported("a constant of this kind"))
}

/// The numbers of a constant of the shaped type `ty`, in row-major order and without end.
pub fn numbers<'a>(ir: &'a Ir, value: Attribute, ty: Type) -> Outcome<impl Iterator<Item = Number> + 'a> {
    let refusal = || Fault::unsupported("a constant of this kind");
    let Parts { width, parts, .. } = Parts::of(ir, ty.element(ir)).ok_or_else(refusal)?;
    let missing = || Fault::unsupported("a constant whose resource is missing");
    let is_resource = matches!(value.kind(ir), AttributeKind::DenseResource { .. });
    let part = shaped::numbers(ir, value).ok_or_else(|| if is_resource { missing() } else { refusal() })?;
    Ok((0..).map(move |element| {
        Ok((0..parts).rfold(0, |bits: u128, index| bits.unbounded_shl(width) | part(element * parts + index)))
    }))
}

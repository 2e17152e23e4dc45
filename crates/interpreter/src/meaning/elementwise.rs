//! The operations that declare their meaning on one element, applied to scalars, vectors and tensors.

use terrace_dialects::arith::SelectOp;
use terrace_dialects::scalar::{Inputs, Scalar, Undefined};
use terrace_ir::builtin::UnrealizedConversionCastOp;

use super::constant::undefined;
use super::prelude::*;

meanings! {
    SelectOp => |e, op| match *e.get(op.condition(e.ir)) {
        Datum::Scalar(Ok(condition)) => give(e.take(*op, if condition == 0 { op.false_value(e.ir) } else { op.true_value(e.ir) })),
        Datum::Scalar(Err(origin)) => give(undefined(e, *op, origin)?),
        _ => map(e, *op, &|numbers, _| Ok(numbers[0].and_then(|condition| numbers[if condition == 0 { 2 } else { 1 }]))),
    },
    UnrealizedConversionCastOp => |e, op| {
        let (ir, from, to) = (e.ir, op.operand_types(e.ir), op.result_types(e.ir));
        let form = |ty: Type| (ty.is_tensor(ir), ty.is_memref(ir), ty.ranked_shape(ir).map(<[_]>::len), Format::of(ir, ty).ok());
        match (&from[..], &to[..]) {
            (&[from], &[to]) if from == to || from.as_function(ir).is_none() && form(from) == form(to) => {
                let datum = e.take(*op, op.inputs(ir)[0]);
                if let (Datum::Array(view), false) = (&datum, to.is_unranked(ir)) {
                    require_equal(&view.sizes, to.shape(ir))?;
                }
                give(datum)
            }
            _ => Err(Fault::unsupported("a cast between types that hold different things")),
        }
    },
}

/// Runs an operation that has a [`Scalar`] meaning.
pub fn apply(e: &mut Evaluator, op: Operation) -> Outcome<Data> {
    let (ir, scalar) = (e.ir, op.interface::<Scalar>(e.ir).expect("the operation is elementwise"));
    map(e, op, &|numbers, result| {
        // Taking a number without a value for zero finds out whether it is a divisor.
        let bits: SmallVec<[_; 4]> = numbers.iter().map(|number| number.unwrap_or(0)).collect();
        let missing = numbers.iter().copied().find(Number::is_err);
        let outcome = scalar.evaluate(&Inputs { ir, op, bits: &bits, result });
        if outcome == Err(Undefined::DivisionByZero) {
            observe(numbers[1], "this divides by")?;
        }
        settle(ir, op, outcome).map(|number| missing.unwrap_or(number))
    })
}

/// What it means for a run that `op` has this outcome on one element.
pub fn settle(ir: &Ir, op: Operation, outcome: Result<u128, Undefined>) -> Outcome<Number> {
    match outcome {
        Ok(bits) => Ok(Ok(bits)),
        Err(Undefined::Poison(_)) => Ok(Err(Origin::Poison(op))),
        Err(Undefined::DivisionByZero) => Err(Fault::undefined(faults::DIVISION_BY_ZERO)),
        Err(Undefined::DivisionOverflow) => Err(Fault::undefined(faults::DIVISION_OVERFLOW)),
        Err(Undefined::Unsupported) => Err(Fault::unsupported(format_args!("`{}` on these types", op.name(ir)))),
    }
}

/// Gives a number of the result at some position, from the matching number of each operand.
type Compute<'a> = &'a dyn Fn(&[Number], usize) -> Outcome<Number>;

fn map(e: &Evaluator, op: Operation, compute: Compute) -> Outcome<Data> {
    let ir = e.ir;
    let result = |(result, value): (usize, Value)| {
        let ty = value.ty(ir);
        let lane = |lane| {
            let numbers: SmallVec<[_; 4]> = op.operands(ir).iter().map(|&operand| e.get(operand).lane(lane)).collect();
            compute(&numbers, result)
        };
        match ty.kind(ir) {
            TypeKind::Vector { shape, .. } => {
                (0..count(shape) as usize).map(lane).collect::<Outcome<_>>().map(Datum::Vector)
            }
            _ if ty.is_shaped(ir) => map_tensors(e, op, result, compute),
            _ => lane(0).map(Datum::Scalar),
        }
    };
    op.results(ir).enumerate().map(result).collect()
}

fn map_tensors(e: &Evaluator, op: Operation, result: usize, compute: Compute) -> Outcome<Datum> {
    let (ir, ty) = (e.ir, op.results(e.ir).get(result).ty(e.ir));
    if ty.is_memref(ir) {
        return Err(Fault::unsupported(format_args!("`{}` on memrefs", op.name(ir))));
    }
    let tensors = op.operands(ir).iter().filter(|operand| operand.ty(ir).is_tensor(ir));
    let views: Vec<_> = tensors.map(|&operand| e.view(operand)).collect::<Outcome<_>>()?;
    views.iter().try_for_each(|view| require_equal(&view.sizes, &views[0].sizes))?;
    let target = e.allocate(op, ty, &views[0].sizes, &[], Owner::Heap)?;
    e.spend(count(&target.sizes) as u64)?;
    let mut streams: Vec<_> = views.iter().map(|view| view.numbers()).collect::<Outcome<_>>()?;
    let mut outcome = Ok(());
    target.fill(std::iter::from_fn(|| {
        let mut streams = streams.iter_mut();
        let next = |&operand: &Value| match e.get(operand) {
            Datum::Array(_) => streams.next()?.next(),
            scalar => Some(scalar.lane(0)),
        };
        let numbers: SmallVec<[_; 4]> = op.operands(ir).iter().map(next).collect::<Option<_>>()?;
        compute(&numbers, result).map_err(|fault| outcome = Err(fault)).ok()
    }))?;
    outcome.map(|()| target.into())
}

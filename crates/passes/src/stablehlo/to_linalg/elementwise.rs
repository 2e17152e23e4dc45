//! Elementwise operations. Each becomes a `linalg.generic` around its formula, or just the formula at rank 0.
//!
//! ```mlir
//! %0 = stablehlo.add %a, %b : tensor<4xf32>   =>   %0 = linalg.generic {…} ins(%a, %b) outs(%empty) {
//!                                                  ^bb0(%x: f32, %y: f32, %out: f32):
//!                                                    %1 = arith.addf %x, %y : f32
//!                                                    linalg.yield %1 : f32
//!                                                  }
//! ```

use terrace_dialects::stablehlo::*;
use terrace_ir::prelude::*;

use super::layout::broadcast_subscripts;
use super::rewrite::{apply, body, common_sizes, rewrite, rewrite_all};
use crate::conversion::Replacement;
use crate::stablehlo::scalar::{self, Formula, chlo_formulas, formulas};
use crate::term::{Access, Term, loop_subscripts, structured};

pub const STABLEHLO: &[Replacement] = formulas! { elementwise;
    AddOp => add(x, y),
    SubtractOp => subtract(x, y),
    MultiplyOp => multiply(x, y),
    DivideOp => divide(x, y),
    RemainderOp => remainder(x, y),
    PowerOp => power(x, y),
    MaximumOp => maximum(x, y),
    MinimumOp => minimum(x, y),
    ClampOp => clamp(min, x, max),
    SelectOp => select(pred, on_true, on_false),
    NegateOp => negate(x),
    AbsOp => abs(x),
    SignOp => sign(x),
    RealOp => real(x),
    ImagOp => imag(x),
    ComplexOp => make_complex(real, imaginary),
    IsFiniteOp => is_finite(x),
    FloorOp => floor(x),
    CeilOp => ceil(x),
    RoundNearestAfzOp => round_nearest_afz(x),
    RoundNearestEvenOp => round_nearest_even(x),
    AndOp => and(x, y),
    OrOp => or(x, y),
    XorOp => xor(x, y),
    NotOp => not(x),
    ShiftLeftOp => shift_left(x, amount),
    ShiftRightArithmeticOp => shift_right_arithmetic(x, amount),
    ShiftRightLogicalOp => shift_right_logical(x, amount),
    PopcntOp => popcnt(x),
    CountLeadingZerosOp => count_leading_zeros(x),
    SqrtOp => sqrt(x),
    RsqrtOp => rsqrt(x),
    CbrtOp => cbrt(x),
    ExponentialOp => exponential(x),
    ExponentialMinusOneOp => exponential_minus_one(x),
    LogOp => log(x),
    LogPlusOneOp => log_plus_one(x),
    LogisticOp => logistic(x),
    SineOp => sine(x),
    CosineOp => cosine(x),
    TanOp => tan(x),
    TanhOp => tanh(x),
    Atan2Op => atan2(y, x),
};

pub const CHLO: &[Replacement] = chlo_formulas!(elementwise);

pub fn compare(b: &mut Builder, op: CompareOp) -> Option<Values> {
    let (direction, is_total) =
        (op.comparison_direction(b), op.is_total_order(b) && op.lhs(b).ty(b).element(b).is_float(b));
    elementwise(b, *op, &|operands| {
        let [x, y] = [operands[0], operands[1]].map(|x| if is_total { scalar::total_order_key(x) } else { x });
        scalar::compare(direction, x, y)
    })
}

pub fn convert(b: &mut Builder, op: ConvertOp) -> Option<Values> {
    let (operand, element) = (op.operand(b), op.result(b).ty(b).element(b));
    match operand.ty(b).element(b) == element {
        true => rewrite(b, *op, |[operand]| operand),
        false => elementwise(b, *op, &|operands| operands[0].to(element)),
    }
}

pub fn reduce_precision(b: &mut Builder, op: ReducePrecisionOp) -> Option<Values> {
    let (exponent, mantissa) = (op.exponent_bits(b).try_into().ok()?, op.mantissa_bits(b).try_into().ok()?);
    elementwise(b, *op, &|operands| scalar::reduce_precision(operands[0], exponent, mantissa))
}

pub fn map(b: &mut Builder, op: MapOp) -> Option<Values> {
    let computation = body(b, op.computation(b));
    elementwise(b, *op, &|operands| apply(computation, operands)[0])
}

/// Where the widths differ, the pieces of an element lie along the last dimension, the lowest first.
pub fn bitcast_convert(b: &mut Builder, op: BitcastConvertOp) -> Option<Values> {
    let (ty, rank) = (op.result(b).ty(b), op.operand(b).ty(b).rank(b));
    let (element, result_rank) = (ty.element(b), ty.rank(b));
    if rank == result_rank {
        return elementwise(b, *op, &|operands| operands[0].to_bits().reinterpreted(element));
    }
    rewrite(b, *op, |[operand]| {
        let (mut sizes, [from, to]) = (operand.sizes(), [operand.width(), operand.width_of(element)]);
        let shift = |position, bits: Term| (operand.counter(position) * i64::from(from.min(to))).to(bits.element());
        if rank < result_rank {
            sizes.push(operand.index((from / to).into()));
            return operand.compute(&sizes, element, &[operand.in_order()], |whole| {
                let bits = whole[0].to_bits();
                (bits >> shift(rank, bits)).reinterpreted(element)
            });
        }
        let zeros = operand.zero(operand.integer_type(to)).spread(&sizes[..result_rank]);
        let joined = structured(rank, &[operand.in_order()], &[zeros.in_order()], |piece, bits| {
            vec![bits[0] | piece[0].to_bits().resized(zeros.element(), false) << shift(result_rank, bits[0])]
        });
        joined[0].each(element, |bits| bits.reinterpreted(element))
    })
}

fn elementwise(b: &mut Builder, op: Operation, formula: Formula) -> Option<Values> {
    let (ty, operands) = (op.result(b).ty(b), op.operands(b));
    let (rank, element) = (ty.rank(b), ty.element(b));
    let sources: Vec<_> = operands.iter().map(|&operand| source(b, operand)).collect();
    rewrite_all(b, op, |operands| {
        let start = operands[0];
        let access = |(value, subscripts): &(Value, Option<Vec<_>>)| Some((start.term(*value), subscripts.clone()?));
        let inputs: Vec<Access> = sources.iter().filter_map(access).collect();
        let scalars: Vec<_> = sources
            .iter()
            .map(|(value, subscripts)| subscripts.is_none().then(|| start.term(*value).scalar()))
            .collect();
        let compute = |elements: &[Term<'_>]| {
            let mut elements = elements.iter().map(|element| start.term(element.value));
            formula(&scalars.iter().filter_map(|scalar| scalar.or_else(|| elements.next())).collect::<Vec<_>>())
        };
        if rank == 0 {
            return compute(&[]).to_tensor().into();
        }
        let whole: Vec<_> = operands.iter().copied().filter(|operand| operand.rank() == rank).collect();
        start.compute(&common_sizes(&whole), element, &inputs, compute).into()
    })
}

/// The tensor in which the elements of an operand are found, and their subscripts unless they are
/// all alike. A broadcast is read where it comes from, so that it need never be written.
fn source(ir: &Ir, operand: Value) -> (Value, Option<Vec<AffineExpr>>) {
    let (mut tensor, mut subscripts) = (operand, loop_subscripts(0..operand.ty(ir).rank(ir)));
    let is_static = |value: Value| value.ty(ir).has_static_shape(ir);
    let is_plain = |op: &BroadcastInDimOp| is_static(op.operand(ir)) && is_static(op.result(ir));
    for _ in 0..MAX_BROADCASTS {
        let Some(op) = tensor.defined_by::<BroadcastInDimOp>(ir).filter(is_plain) else { break };
        let own = broadcast_subscripts(op.operand(ir).ty(ir).shape(ir), op.broadcast_dimensions(ir));
        (tensor, subscripts) = (op.operand(ir), own.iter().map(|own| own.substitute(&subscripts, &[])).collect());
    }
    let is_splat = tensor.constant(ir).is_some_and(|constant| constant.splat_bits(ir).is_some());
    let is_uniform = subscripts.iter().all(|own| own.as_constant().is_some())
        || is_splat && tensor.ty(ir).element_count(ir) != Some(0);
    (tensor, (!is_uniform).then_some(subscripts))
}

/// How many broadcasts in a row are seen through.
const MAX_BROADCASTS: usize = 4;

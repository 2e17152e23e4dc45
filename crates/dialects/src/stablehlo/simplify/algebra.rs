//! The identities of operations that work element by element.

use terrace_ir::prelude::*;
use terrace_ir::truncate;

use super::integers::{self, constant, evaluate, number};
use super::{becomes, splat_bits, unchanged_if};
use crate::stablehlo::rules::element;
use crate::stablehlo::*;

/// What is known of a binary operation.
pub struct Laws {
    /// Its meaning on integers, where the specification gives one.
    meaning: fn(i128, i128) -> Option<i128>,
    /// The right operand that leaves the left as it is. For integers -1 has every bit set.
    neutral: Option<f64>,
    /// The integer that is the result whenever it is the right operand.
    absorbing: Option<f64>,
    /// What it makes of two equal operands.
    twice: Twice,
}

#[derive(PartialEq)]
enum Twice {
    Unknown,
    Same,
    /// Zero, for integers.
    Zero,
}

impl Laws {
    const fn of(meaning: fn(i128, i128) -> Option<i128>) -> Self {
        Self { meaning, neutral: None, absorbing: None, twice: Twice::Unknown }
    }

    pub fn fold(&self, ir: &Ir, op: Operation) -> Option<Folded> {
        let [lhs, rhs] = op.operand_array(ir);
        let is_integer = element(ir, lhs).is_integer(ir);
        let with_constant = |other: Value, constant: Value| match () {
            _ if self.neutral.is_some_and(|neutral| is_splat_of(ir, constant, neutral)) => becomes(ir, op, other),
            _ if is_integer && self.absorbing.is_some_and(|absorbing| is_splat_of(ir, constant, absorbing)) => {
                becomes(ir, op, constant)
            }
            _ => None,
        };
        let on_itself = || match self.twice {
            Twice::Zero if is_integer => constant(ir, op, [0]),
            _ => unchanged_if(ir, op, self.twice == Twice::Same && !is_quantized(ir, lhs)),
        };
        evaluate(ir, op, &|x| (self.meaning)(x[0], x[1]))
            .or_else(|| with_constant(lhs, rhs))
            .or_else(|| op.has(ir, terrace_ir::declare::Traits::COMMUTATIVE).then(|| with_constant(rhs, lhs))?)
            .or_else(|| (lhs == rhs).then(on_itself)?)
    }
}

/// `-0.0` is neutral, but `0.0` would change `-0.0`.
pub const ADD: Laws = Laws { neutral: Some(-0.0), ..Laws::of(i128::checked_add) };
pub const SUBTRACT: Laws = Laws { neutral: Some(0.0), twice: Twice::Zero, ..Laws::of(i128::checked_sub) };
pub const MULTIPLY: Laws =
    Laws { neutral: Some(1.0), absorbing: Some(0.0), ..Laws::of(|a, b| Some(a.wrapping_mul(b))) };
pub const DIVIDE: Laws = Laws { neutral: Some(1.0), ..Laws::of(i128::checked_div) };
pub const REMAINDER: Laws = Laws::of(i128::checked_rem);
pub const POWER: Laws = Laws::of(|a, b| a.checked_pow(b.try_into().ok()?));
pub const MAXIMUM: Laws = Laws { twice: Twice::Same, ..Laws::of(|a, b| Some(a.max(b))) };
pub const MINIMUM: Laws = Laws { twice: Twice::Same, ..Laws::of(|a, b| Some(a.min(b))) };
pub const AND: Laws =
    Laws { neutral: Some(-1.0), absorbing: Some(0.0), twice: Twice::Same, ..Laws::of(|a, b| Some(a & b)) };
pub const OR: Laws =
    Laws { neutral: Some(0.0), absorbing: Some(-1.0), twice: Twice::Same, ..Laws::of(|a, b| Some(a | b)) };
pub const XOR: Laws = Laws { neutral: Some(0.0), twice: Twice::Zero, ..Laws::of(|a, b| Some(a ^ b)) };
pub const SHIFT: Laws = Laws { neutral: Some(0.0), ..Laws::of(|_, _| None) };

/// What is known of a unary operation: its meaning on an integer of some type, and whether it undoes itself.
pub struct Unary(fn(i128, Type) -> i128, bool);

impl Unary {
    pub fn fold(&self, ir: &Ir, op: Operation) -> Option<Folded> {
        let [operand] = op.operand_array(ir);
        let inner = operand
            .defining_op(ir)
            .filter(|inner| self.1 && inner.name(ir) == op.name(ir) && !is_quantized(ir, operand));
        evaluate(ir, op, &|x| Some(self.0(x[0], element(ir, operand))))
            .or_else(|| becomes(ir, op, inner?.operands(ir)[0]))
    }
}

pub const NEGATE: Unary = Unary(|x, _| -x, true);
pub const NOT: Unary = Unary(|x, ty| if ty == Type::I1 { x ^ 1 } else { !x }, true);
pub const SIGN: Unary = Unary(|x, _| x.signum(), false);
pub const ABS: Unary = Unary(|x, _| x.abs(), false);

fn is_quantized(ir: &Ir, value: Value) -> bool {
    crate::quant::QuantizedType::is(ir, element(ir, value))
}

/// Whether every element of `value` is known to be exactly `wanted`.
fn is_splat_of(ir: &Ir, value: Value, wanted: f64) -> bool {
    splat_bits(ir, value).is_some_and(|bits| match element(ir, value).float_kind(ir) {
        Some(kind) => kind.decode(bits).to_bits() == wanted.to_bits(),
        None => bits == truncate(wanted as i128 as u128, bit_width(ir, value.ty(ir))),
    })
}

pub fn compare(ir: &Ir, op: CompareOp) -> Option<Folded> {
    let direction = op.is_of_integers(ir).then(|| op.comparison_direction(ir))?;
    match op.lhs(ir) == op.rhs(ir) {
        true => constant(ir, *op, [direction.holds(std::cmp::Ordering::Equal).into()]),
        false => evaluate(ir, *op, &|x| Some(direction.holds(x[0].cmp(&x[1])).into())),
    }
}

/// `compare LT, 1, x` is `compare GT, x, 1`.
pub fn compare_with_constant_last(b: &mut Builder, op: CompareOp) -> Option<()> {
    let (lhs, rhs, direction) = (op.lhs(b), op.rhs(b), op.comparison_direction(b));
    (lhs.constant(b).is_some() && rhs.constant(b).is_none()).then(|| {
        b.set_operands(op, &[rhs, lhs]);
        b.set_attribute(op, "comparison_direction", direction.swapped());
    })
}

pub fn select(ir: &Ir, op: SelectOp) -> Option<Folded> {
    let (on_true, on_false) = (op.on_true(ir), op.on_false(ir));
    match splat_bits(ir, op.pred(ir)) {
        Some(0) => becomes(ir, *op, on_false),
        Some(_) => becomes(ir, *op, on_true),
        None if on_true == on_false => becomes(ir, *op, on_true),
        None => evaluate(ir, *op, &|x| Some(if x[0] != 0 { x[1] } else { x[2] })),
    }
}

/// `select(not p, x, y)` is `select(p, y, x)`.
pub fn select_without_negation(b: &mut Builder, op: SelectOp) -> Option<()> {
    let operands = [op.pred(b).defined_by::<NotOp>(b)?.operand(b), op.on_false(b), op.on_true(b)];
    b.set_operands(op, &operands);
    Some(())
}

pub fn clamp(ir: &Ir, op: ClampOp) -> Option<Folded> {
    evaluate(ir, *op, &|x| Some(x[1].max(x[0]).min(x[2])))
}

pub fn convert(ir: &Ir, op: ConvertOp) -> Option<Folded> {
    unchanged_if(ir, *op, true).or_else(|| integers::convert(ir, op))
}

/// A conversion need not follow one that changes no integer, or that only forgets sizes.
pub fn convert_once(b: &mut Builder, op: ConvertOp) -> Option<()> {
    let (middle, source) = (op.operand(b), op.operand(b).defined_by::<ConvertOp>(b)?.operand(b));
    let range = |value: Value| {
        let (ty, top) = (value.ty(b), 1_u128 << (bit_width(b, value.ty(b)).max(1) - 1));
        let [one, other] = [number(b, ty, top)?, number(b, ty, top - 1)?];
        Some(if one < 0 { (one, other) } else { (0, one + other) })
    };
    let is_widened = range(source).zip(range(middle)).is_some_and(|(own, wide)| wide.0 <= own.0 && own.1 <= wide.1);
    let is_exact = is_widened || element(b, source) == element(b, middle);
    (is_exact && rules::shapes_fit(b, source.ty(b), op.result(b).ty(b))).then(|| b.set_operand(op, 0, source))
}

pub fn bitcast_convert(ir: &Ir, op: BitcastConvertOp) -> Option<Folded> {
    unchanged_if(ir, *op, true)
        .or_else(|| becomes(ir, *op, op.operand(ir).defined_by::<BitcastConvertOp>(ir)?.operand(ir)))
}

pub fn real(ir: &Ir, op: RealOp) -> Option<Folded> {
    unchanged_if(ir, *op, true).or_else(|| becomes(ir, *op, op.operand(ir).defined_by::<ComplexOp>(ir)?.lhs(ir)))
}

pub fn imag(ir: &Ir, op: ImagOp) -> Option<Folded> {
    becomes(ir, *op, op.operand(ir).defined_by::<ComplexOp>(ir)?.rhs(ir))
}

pub fn complex(ir: &Ir, op: ComplexOp) -> Option<Folded> {
    let whole = op.lhs(ir).defined_by::<RealOp>(ir)?.operand(ir);
    becomes(ir, *op, op.rhs(ir).defined_by::<ImagOp>(ir).filter(|imag| imag.operand(ir) == whole).map(|_| whole)?)
}

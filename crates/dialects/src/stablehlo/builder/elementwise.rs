//! Building operations that work element by element.

use terrace_ir::prelude::*;

use super::StablehloBuilder;
use crate::chlo;
use crate::stablehlo::*;

macro_rules! methods {
    ($operands:tt $($method:ident $view:ty),*) => { $(methods!(@one $operands $method $view);)* };
    (@one ($($operand:ident),*) $method:ident $view:ty) => {
        #[doc = concat!("[`", stringify!($view), "`].")]
        fn $method(&mut self, $($operand: Value),*) -> Value {
            make!(self, $view, [$($operand),*], {})
        }
    };
}

macro_rules! comparisons {
    ($($method:ident $direction:ident),*) => {$(
        #[doc = concat!("A comparison in the direction `", stringify!($direction), "`.")]
        fn $method(&mut self, lhs: Value, rhs: Value) -> Value {
            self.compare(ComparisonDirection::$direction, lhs, rhs)
        }
    )*};
}

/// Builds operations that work element by element, on operands of one shape.
pub trait ElementwiseBuilder<'c>: StablehloBuilder<'c> {
    methods! {
        (operand) abs AbsOp, negate NegateOp, sign SignOp, floor FloorOp, ceil CeilOp, round_nearest_afz RoundNearestAfzOp,
        round_nearest_even RoundNearestEvenOp, not NotOp, popcnt PopcntOp, count_leading_zeros CountLeadingZerosOp, sqrt SqrtOp,
        rsqrt RsqrtOp, cbrt CbrtOp, exponential ExponentialOp, exponential_minus_one ExponentialMinusOneOp, log LogOp,
        log_plus_one LogPlusOneOp, logistic LogisticOp, sine SineOp, cosine CosineOp, tan TanOp, tanh TanhOp, real RealOp,
        imag ImagOp, is_finite IsFiniteOp, asin chlo::AsinOp, acos chlo::AcosOp, atan chlo::AtanOp, sinh chlo::SinhOp,
        cosh chlo::CoshOp, asinh chlo::AsinhOp, acosh chlo::AcoshOp, atanh chlo::AtanhOp, conj chlo::ConjOp, square chlo::SquareOp,
        erf chlo::ErfOp, erfc chlo::ErfcOp, erf_inv chlo::ErfInvOp, lgamma chlo::LgammaOp, digamma chlo::DigammaOp,
        bessel_i1e chlo::BesselI1eOp, is_inf chlo::IsInfOp
    }

    methods! {
        (lhs, rhs) add AddOp, subtract SubtractOp, multiply MultiplyOp, divide DivideOp, remainder RemainderOp, power PowerOp,
        maximum MaximumOp, minimum MinimumOp, atan2 Atan2Op, and AndOp, or OrOp, xor XorOp, shift_left ShiftLeftOp,
        shift_right_arithmetic ShiftRightArithmeticOp, shift_right_logical ShiftRightLogicalOp, complex ComplexOp,
        next_after chlo::NextAfterOp, polygamma chlo::PolygammaOp, zeta chlo::ZetaOp, mulhi chlo::MulhiOp
    }

    methods!((pred, on_true, on_false) select SelectOp);
    methods!((min, operand, max) clamp ClampOp);
    comparisons!(equal Eq, not_equal Ne, less Lt, less_equal Le, greater Gt, greater_equal Ge);

    /// The operation `T`, which has no attributes.
    fn apply<T: View>(&mut self, operands: &[Value]) -> Value {
        make!(self, T, operands, {}, operands.last().map_or(Type::NONE, |operand| operand.ty(self)))
    }

    /// The operation `T` of `lhs` and a constant.
    fn with_constant<T: View>(&mut self, lhs: Value, rhs: f64) -> Value {
        let rhs = self.like(lhs, rhs);
        self.apply::<T>(&[lhs, rhs])
    }

    /// `stablehlo.compare`, of the type that suits the elements.
    fn compare(&mut self, direction: ComparisonDirection, lhs: Value, rhs: Value) -> Value {
        let kind = match ElementKind::of(self, lhs.ty(self)) {
            Some(ElementKind::Signed) => ComparisonType::Signed,
            Some(ElementKind::Unsigned | ElementKind::Boolean) => ComparisonType::Unsigned,
            _ => ComparisonType::Float,
        };
        self.compare_as(direction, kind, lhs, rhs)
    }

    /// `stablehlo.compare`, of a given type.
    fn compare_as(&mut self, direction: ComparisonDirection, kind: ComparisonType, lhs: Value, rhs: Value) -> Value {
        make!(self, CompareOp, [lhs, rhs], { comparison_direction: direction, compare_type: kind })
    }

    /// `stablehlo.compare` with a constant.
    fn compare_with(&mut self, direction: ComparisonDirection, lhs: Value, rhs: f64) -> Value {
        let rhs = self.like(lhs, rhs);
        self.compare(direction, lhs, rhs)
    }

    /// `operand` with elements of another type; itself, if it has those already.
    fn convert(&mut self, operand: Value, element: Type) -> Value {
        let ty = operand.ty(self).with_element(self, element);
        if ty == operand.ty(self) { operand } else { make!(self, ConvertOp, [operand], {}, ty) }
    }

    /// `stablehlo.bitcast_convert`.
    fn bitcast_convert(&mut self, operand: Value, element: Type) -> Value {
        make!(self, BitcastConvertOp, [operand], {}, self.tensor_type(&[], element))
    }

    /// `stablehlo.reduce_precision`.
    fn reduce_precision(&mut self, operand: Value, exponent_bits: i32, mantissa_bits: i32) -> Value {
        make!(self, ReducePrecisionOp, [operand], { exponent_bits: exponent_bits, mantissa_bits: mantissa_bits })
    }
}

impl<'c, B: StablehloBuilder<'c>> ElementwiseBuilder<'c> for B {}

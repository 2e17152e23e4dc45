//! The operations that work element by element.

use std::cmp::Ordering;

use terrace_dialects::complex::meaning as complex;
use terrace_dialects::math::inverse_hyperbolic_cosine;
use terrace_ir::declare::Declaration;
use terrace_ir::declare::classes::Enumeration;

use super::layout::broadcast_strides;
use super::prelude::*;
use super::special::{self, turned};
use super::tensor::offsets;
use crate::meaning::Meaning;

/// Lists functions of elements as `SomeOp | ItsBroadcastingForm: (a, b) => result`. A result of
/// `None` refuses the operands' type.
macro_rules! functions {
    ($($($view:ty)|+: $elements:tt => $result:expr;)*) => {
        pub const FUNCTIONS: &[(&Declaration, Meaning)] =
            &[$($((<$view as View>::DECLARATION, |e, op| map(e, op, functions!(@function $elements $result)))),+),*];
    };
    (@function ($($element:ident),+) $result:expr) => {
        &|elements| if let &[$($element),+] = elements { $result.into() } else { None }
    };
}

functions! {
    AddOp | chlo::BroadcastAddOp: (a, b) => a + b;
    SubtractOp | chlo::BroadcastSubtractOp: (a, b) => a - b;
    MultiplyOp | chlo::BroadcastMultiplyOp: (a, b) => a * b;
    DivideOp | chlo::BroadcastDivideOp: (a, b) => a / b;
    RemainderOp | chlo::BroadcastRemainderOp: (a, b) => a.remainder(b);
    PowerOp | chlo::BroadcastPowerOp: (a, b) => a.power(b);
    MaximumOp | chlo::BroadcastMaximumOp: (a, b) => a.maximum(b);
    MinimumOp | chlo::BroadcastMinimumOp: (a, b) => a.minimum(b);
    ClampOp: (min, a, max) => a.maximum(min).minimum(max);
    SelectOp | chlo::BroadcastSelectOp: (condition, a, b) => if condition.is_true() { a } else { b };
    NegateOp: (a) => -a;
    AbsOp: (a) => a.magnitude();
    SignOp: (a) => a.sign();
    chlo::SquareOp: (a) => a.square();
    chlo::MulhiOp: (a, b) => a.kind.integer(a.integer().wrapping_mul(b.integer()) >> a.kind.width());

    AndOp | chlo::BroadcastAndOp: (a, b) => a.kind.with_bits(a.bits & b.bits);
    OrOp | chlo::BroadcastOrOp: (a, b) => a.kind.with_bits(a.bits | b.bits);
    XorOp | chlo::BroadcastXorOp: (a, b) => a.kind.with_bits(a.bits ^ b.bits);
    NotOp: (a) => a.kind.with_bits(!a.bits);
    ShiftLeftOp | chlo::BroadcastShiftLeftOp: (a, b) => a.shift_left(b);
    ShiftRightLogicalOp | chlo::BroadcastShiftRightLogicalOp: (a, b) => a.shift_right_logical(b);
    ShiftRightArithmeticOp | chlo::BroadcastShiftRightArithmeticOp: (a, b) => a.shift_right_arithmetic(b);
    PopcntOp: (a) => a.kind.with_bits(a.bits.count_ones().into());
    CountLeadingZerosOp: (a) => a.leading_zeros();

    // Every result is converted to its type.
    ConvertOp | UniformQuantizeOp | UniformDequantizeOp: (a) => a;
    RealOp: (a) => a.real();
    ImagOp: (a) => a.imaginary();
    ComplexOp | chlo::BroadcastComplexOp: (a, b) => a.kind.format().map(|format| Kind::Complex(format).with_bits(a.bits | b.bits << format.width()));
    chlo::ConjOp: (a) => a.conjugate();

    FloorOp: (a) => a.real_function(&libm::floor);
    CeilOp: (a) => a.real_function(&libm::ceil);
    RoundNearestAfzOp: (a) => a.real_function(&libm::round);
    RoundNearestEvenOp: (a) => a.real_function(&libm::roundeven);
    chlo::NextAfterOp | chlo::BroadcastNextAfterOp: (a, b) => a.next_after(b);
    IsFiniteOp: (a) => Element::from(a.float().is_finite());
    chlo::IsInfOp: (a) => Element::from(a.float().is_infinite());
    chlo::IsPosInfOp: (a) => Element::from(a.float() == f64::INFINITY);
    chlo::IsNegInfOp: (a) => Element::from(a.float() == f64::NEG_INFINITY);

    SqrtOp: (a) => a.sqrt();
    RsqrtOp: (a) => a.through(|x| 1.0 / libm::sqrt(x), complex::rsqrt);
    CbrtOp: (a) => a.through(libm::cbrt, special::cbrt);
    ExponentialOp: (a) => a.through(libm::exp, complex::exp);
    ExponentialMinusOneOp: (a) => a.through(libm::expm1, complex::expm1);
    LogOp: (a) => a.through(libm::log, complex::log);
    LogPlusOneOp: (a) => a.through(libm::log1p, complex::log1p);
    LogisticOp: (a) => a.through(|x| libm::exp(x.min(0.0)) / (1.0 + libm::exp(-x.abs())), special::logistic);

    SineOp: (a) => a.through(libm::sin, complex::sin);
    CosineOp: (a) => a.through(libm::cos, complex::cos);
    TanOp | chlo::TanOp: (a) => a.through(libm::tan, complex::tan);
    chlo::AsinOp: (a) => a.through(libm::asin, special::asin);
    chlo::AcosOp: (a) => a.through(libm::acos, special::acos);
    chlo::AtanOp: (a) => a.through(libm::atan, |z| turned(special::atanh, z));
    Atan2Op | chlo::BroadcastAtan2Op: (y, x) => y.kind.format().map(|_| y.combine(x, |_, _| 0, libm::atan2, |_, y, x| complex::atan2(FloatKind::F64, y, x)));
    chlo::SinhOp: (a) => a.sinh();
    chlo::CoshOp: (a) => a.cosh();
    TanhOp: (a) => a.through(libm::tanh, complex::tanh);
    chlo::AsinhOp: (a) => a.through(libm::asinh, |z| turned(special::asin, z));
    chlo::AcoshOp: (a) => a.through(inverse_hyperbolic_cosine, special::acosh);
    chlo::AtanhOp: (a) => a.through(libm::atanh, special::atanh);
    chlo::AsinAcosKernelOp: (a) => a.kind.complex(special::asin_acos_kernel(a.complex()));

    chlo::ErfOp: (a) => a.real_function(&libm::erf);
    chlo::ErfcOp: (a) => a.real_function(&libm::erfc);
    chlo::ErfInvOp: (a) => a.real_function(&special::erf_inverse);
    chlo::LgammaOp: (a) => a.real_function(&libm::lgamma);
    chlo::DigammaOp: (a) => a.real_function(&special::digamma);
    chlo::PolygammaOp | chlo::BroadcastPolygammaOp: (n, a) => a.real_function(&|x| special::polygamma(n.float(), x));
    chlo::ZetaOp | chlo::BroadcastZetaOp: (s, q) => q.real_function(&|q| special::zeta(s.float(), q));
    chlo::BesselI1eOp: (a) => a.real_function(&special::bessel_i1e);
}

meanings! {
    CompareOp => |e, op| compare(e, *op, op.comparison_direction(e.ir), op.is_total_order(e.ir)),
    chlo::BroadcastCompareOp => |e, op| {
        let direction = ComparisonDirection::from_code(op.comparison_direction(e.ir).code());
        let is_total = op.compare_type(e.ir) == Some(chlo::ComparisonType::TotalOrder);
        compare(e, *op, direction.expect("the two dialects have the same directions"), is_total)
    },
    ReducePrecisionOp => |e, op| {
        let (exponent, mantissa) = (op.exponent_bits(e.ir) as u32, op.mantissa_bits(e.ir) as u32);
        map(e, *op, &|elements| Some(elements[0].reduce_precision(exponent, mantissa)))
    },
}

fn compare(e: &Evaluator, op: Operation, direction: ComparisonDirection, is_total: bool) -> Outcome<Data> {
    let holds =
        |order: Option<Ordering>| order.map_or(direction == ComparisonDirection::Ne, |order| direction.holds(order));
    map(e, op, &|pair| {
        Some(holds(if is_total { pair[0].total_order(pair[1]) } else { pair[0].partial_cmp(&pair[1]) }).into())
    })
}

fn map(e: &Evaluator, op: Operation, function: &dyn Fn(&[Element]) -> Option<Element>) -> Outcome<Data> {
    let ir = e.ir;
    let mut operands: Vec<_> = op.operands(ir).iter().map(|&operand| e.tensor(operand)).collect::<Outcome<_>>()?;
    if op.interface::<chlo::Broadcasts>(ir).is_some() {
        broadcast(ir, op, &mut operands)?;
    }
    // The verifier says which operands may have rank 0 beside others that do not.
    let sizes = &operands.iter().max_by_key(|operand| operand.rank()).expect("there is an operand").sizes;
    operands
        .iter()
        .filter(|operand| operand.rank() > 0)
        .try_for_each(|operand| require_equal(&operand.sizes, sizes))?;
    let element = |position| {
        function(
            &operands
                .iter()
                .map(|operand| operand[if operand.rank() > 0 { position } else { 0 }])
                .collect::<Elements>(),
        )
    };
    let elements = (0..count(sizes) as usize).map(element).collect::<Option<_>>();
    let elements = elements.ok_or_else(|| Fault::unsupported(format_args!("`{}` on these types", op.name(ir))))?;
    e.results(op, &[Tensor { sizes: sizes.clone(), elements }])
}

/// Gives the operands of a broadcasting operation one shape.
fn broadcast(ir: &Ir, op: Operation, operands: &mut [Tensor]) -> Outcome<()> {
    let dimensions: Vec<_> = op.operands(ir).iter().map(|&value| chlo::broadcast_dimensions(ir, op, value)).collect();
    let mut sizes = Sizes::from_elem(1, operands.iter().map(Tensor::rank).max().unwrap_or(0));
    for (operand, along) in operands.iter().zip(&dimensions) {
        for (&size, &at) in operand.sizes.iter().zip(along).filter(|&(&size, _)| size != 1) {
            sizes[at as usize] = size;
        }
    }
    for (operand, along) in operands.iter_mut().zip(&dimensions) {
        let strides = broadcast_strides(&operand.sizes, &sizes, along)?;
        *operand = Tensor::new(&sizes, offsets(&sizes, &strides)?.into_iter().map(|position| operand[position]))?;
    }
    Ok(())
}

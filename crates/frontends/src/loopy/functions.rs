//! The functions that an expression may call, and the constants that it may name.

use terrace_ir::{Diagnostic, Result, counted, did_you_mean};

use super::expr::{Expr, Head, Name};
use crate::bail;
use crate::tirx::operators::{self, Operator};
use crate::tirx::tree::Dtype;

/// A function that needs no definition.
#[derive(Clone, Copy)]
pub enum Function {
    /// One of floats, to which integers are converted.
    Math(&'static Operator),
    /// `real` or `imag`, which gives a real number.
    Part(&'static Operator),
    IsNan,
    Abs,
    /// `min` or `max`, which on floats passes over a NaN.
    Extreme {
        is_greatest: bool,
    },
}

/// Each is called by its operator's short name, unless it has another here.
static MATH: [&Operator; 37] = {
    use operators::*;
    [
        &ACOS, &ACOSH, &ASIN, &ASINH, &ATAN, &ATAN2, &ATANH, &CBRT, &CEIL, &CONJ, &COPYSIGN, &COS, &COSH, &ERF, &ERFC,
        &EXP, &EXP2, &EXP10, &EXPM1, &FLOOR, &FMA, &FMAX, &FMIN, &FMOD, &HYPOT, &LOG, &LOG1P, &LOG2, &LOG10, &POW,
        &RSQRT, &SIN, &SINH, &SQRT, &TAN, &TANH, &TRUNC,
    ]
};

static OTHERS: [(&str, Function); 11] = [
    ("abs", Function::Abs),
    ("fabs", Function::Part(&operators::FABS)),
    ("imag", Function::Part(&operators::IMAG)),
    ("isnan", Function::IsNan),
    ("mad", Function::Math(&operators::FMA)),
    ("max", Function::Extreme { is_greatest: true }),
    ("min", Function::Extreme { is_greatest: false }),
    ("nextafter", Function::Math(&operators::NEXTAFTER)),
    ("real", Function::Part(&operators::REAL)),
    ("rint", Function::Math(&operators::NEARBYINT)),
    ("round", Function::Math(&operators::ROUND_AWAY)),
];

impl Function {
    /// The function with a name, if it takes so many arguments.
    pub fn find(name: &str, count: usize) -> Result<Self> {
        let all = || MATH.iter().map(|operator| (operator.short_name(), Self::Math(operator))).chain(OTHERS);
        let Some((_, function)) = all().find(|(own, _)| *own == name) else {
            let message =
                format_args!("`{name}` is not a supported function, a rule, or a kernel that was merged with this one");
            return Err(Diagnostic::error(message).hint(did_you_mean(name, all().map(|(own, _)| own))));
        };
        let arity = match function {
            Self::Math(operator) => operator.arity.unwrap_or(count),
            Self::Extreme { .. } => 2,
            _ => 1,
        };
        if arity != count {
            bail!("`{name}` takes {}, not {count}", counted(arity, "argument"));
        }
        Ok(function)
    }
}

/// The constants of C and OpenCL.
pub fn constants() -> impl Iterator<Item = (Name, Expr)> {
    use std::f64::consts::{
        E, FRAC_1_PI, FRAC_1_SQRT_2, FRAC_2_PI, FRAC_2_SQRT_PI, FRAC_PI_2, FRAC_PI_4, LN_2, LN_10, LOG2_E, LOG10_E, PI,
        SQRT_2,
    };
    let (single, double) =
        (|value| Head::Float(value, Some(Dtype::FLOAT32)), |value| Head::Float(value, Some(Dtype::FLOAT64)));
    let names = "E LOG2E LOG10E LN2 LN10 PI PI_2 PI_4 1_PI 2_PI 2_SQRTPI SQRT2 SQRT1_2".split(' ');
    let values = [
        E,
        LOG2_E,
        LOG10_E,
        LN_2,
        LN_10,
        PI,
        FRAC_PI_2,
        FRAC_PI_4,
        FRAC_1_PI,
        FRAC_2_PI,
        FRAC_2_SQRT_PI,
        SQRT_2,
        FRAC_1_SQRT_2,
    ];
    let numbers = names
        .zip(values)
        .flat_map(move |(name, value)| [(format!("M_{name}"), double(value)), (format!("M_{name}_F"), single(value))]);
    let limits = [
        ("NAN", single(f64::NAN)),
        ("INFINITY", Head::Extreme(Dtype::FLOAT32, true)),
        ("HUGE_VAL", Head::Extreme(Dtype::FLOAT64, true)),
        ("FLT_MAX", single(f32::MAX.into())),
        ("FLT_MIN", single(f32::MIN_POSITIVE.into())),
        ("FLT_EPSILON", single(f32::EPSILON.into())),
        ("DBL_MAX", double(f64::MAX)),
        ("DBL_MIN", double(f64::MIN_POSITIVE)),
        ("DBL_EPSILON", double(f64::EPSILON)),
        ("INT_MAX", Head::Extreme(Dtype::INT32, true)),
        ("INT_MIN", Head::Extreme(Dtype::INT32, false)),
        ("LONG_MAX", Head::Extreme(Dtype::INT64, true)),
        ("LONG_MIN", Head::Extreme(Dtype::INT64, false)),
    ];
    let all = numbers.chain(limits.map(|(name, value)| (name.into(), value)));
    all.map(|(name, value)| (name.into(), Expr::new(value, [])))
}

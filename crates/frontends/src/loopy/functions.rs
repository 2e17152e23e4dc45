//! The functions that an expression may call.

use terrace_ir::{Diagnostic, Result, counted, did_you_mean};

use crate::bail;
use crate::tirx::operators::{self, Operator};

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

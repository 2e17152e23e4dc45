//! What an expression in a set's text stands for: a fraction, or the least or greatest of some.

use crate::{Affine, Answer, Condition, Set};

#[derive(Clone)]
pub(super) enum Value {
    /// A numerator over a positive denominator. In isl `n/2` is exact until a floor rounds it.
    Fraction(Affine, i64),
    Extreme {
        is_least: bool,
        of: Vec<Value>,
    },
}

impl Value {
    pub fn whole(affine: Affine) -> Self {
        Self::Fraction(affine, 1)
    }

    /// The numerator and denominator of a constant.
    pub fn as_ratio(&self) -> Option<(i64, i64)> {
        let Self::Fraction(numerator, denominator) = self else { return None };
        Some((numerator.as_constant()?, *denominator))
    }

    /// The number of fractions, or `None` if one has overflowed.
    pub fn size(&self) -> Option<usize> {
        match self {
            Self::Fraction(numerator, _) => (!numerator.is_poisoned()).then_some(1),
            Self::Extreme { of, .. } => of.iter().map(Self::size).sum(),
        }
    }

    pub fn plus(&self, other: &Self) -> Self {
        self.map(false, &|a, p| {
            other.map(false, &|b, q| match p == q {
                true => Self::Fraction(a.clone() + b.clone(), p),
                false => fraction(a.clone() * q + b.clone() * p, p.checked_mul(q)),
            })
        })
    }

    /// The product with a ratio whose denominator is positive.
    pub fn times(&self, factor: i64, divisor: i64) -> Self {
        self.map(factor < 0, &|numerator, own| fraction(numerator.clone() * factor, own.checked_mul(divisor)))
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.plus(&other.times(-1, 1))
    }

    pub fn round(&self, division: fn(Affine, i64) -> Affine) -> Self {
        self.map(false, &|numerator, denominator| Self::whole(division(numerator.clone(), denominator)))
    }

    /// Where the value is at least zero, or above zero if the comparison is strict.
    pub fn above_zero(&self, is_strict: bool) -> Answer<Set> {
        match self {
            Self::Fraction(numerator, _) => {
                Ok(Set::of([Condition::NonNegative(numerator.clone() - i64::from(is_strict))]))
            }
            Self::Extreme { is_least: true, of } => {
                of.iter().try_fold(Set::universe(), |all, each| all.intersect(&each.above_zero(is_strict)?))
            }
            Self::Extreme { of, .. } => {
                of.iter().try_fold(Set::empty(), |any, each| Ok(any.union(&each.above_zero(is_strict)?)))
            }
        }
    }

    /// Applies a monotonic function to each fraction. One that decreases swaps least and greatest.
    fn map(&self, decreases: bool, function: &dyn Fn(&Affine, i64) -> Self) -> Self {
        match self {
            Self::Fraction(numerator, denominator) => function(numerator, *denominator),
            Self::Extreme { is_least, of } => Self::Extreme {
                is_least: *is_least != decreases,
                of: of.iter().map(|each| each.map(decreases, function)).collect(),
            },
        }
    }
}

fn fraction(numerator: Affine, denominator: Option<i64>) -> Value {
    match denominator {
        Some(denominator) => Value::Fraction(numerator, denominator),
        None => Value::whole(Affine::poison()),
    }
}

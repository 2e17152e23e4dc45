//! Sizes that may be symbolic: `7`, `2*n`, `min(floordiv(n + 1, 2), m^2)`.
//!
//! One is a polynomial in a normal form, so two that differ only in how they are written are equal.

use std::fmt;
use std::ops::{Add, Mul, Sub};

/// A size.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default)]
pub struct Dimension {
    /// Sorted products, each of sorted factors, with their coefficients. None of those is zero.
    terms: Vec<(Vec<Factor>, i64)>,
}

/// What a polynomial is in.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(super) enum Factor {
    Variable(String),
    Call(Function, Box<[Dimension; 2]>),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(super) enum Function {
    FloorDiv,
    Mod,
    Max,
    Min,
}

impl Function {
    pub const NAMES: [(&str, Self); 4] =
        [("floordiv", Self::FloorDiv), ("mod", Self::Mod), ("max", Self::Max), ("min", Self::Min)];

    pub fn of(self, mut arguments: [Dimension; 2]) -> Factor {
        if matches!(self, Self::Max | Self::Min) {
            arguments.sort_unstable_by(|a, b| b.cmp(a));
        }
        Factor::Call(self, arguments.into())
    }
}

impl Dimension {
    /// The dimension variable of this name.
    pub fn variable(name: &str) -> Self {
        Factor::Variable(name.into()).into()
    }

    /// Its value, if it is not symbolic.
    pub fn constant(&self) -> Option<i64> {
        match &self.terms[..] {
            [] => Some(0),
            [(factors, value)] if factors.is_empty() => Some(*value),
            _ => None,
        }
    }

    /// The names of its variables, with repeats.
    pub fn variables(&self) -> Vec<&str> {
        fn names(factor: &Factor) -> Vec<&str> {
            match factor {
                Factor::Variable(name) => vec![name],
                Factor::Call(_, arguments) => arguments.iter().flat_map(Dimension::variables).collect(),
            }
        }
        self.terms.iter().flat_map(|(factors, _)| factors).flat_map(names).collect()
    }

    /// Whether it has a division, a remainder, a maximum or a minimum. Equal sizes that do may have different forms.
    pub fn has_calls(&self) -> bool {
        self.terms.iter().flat_map(|(factors, _)| factors).any(|factor| matches!(factor, Factor::Call(..)))
    }

    /// Whether it is seen to be at least `bound`, given that every variable is at least 1.
    pub fn is_at_least(&self, bound: i64) -> bool {
        let grows = self.terms.iter().all(|(factors, coefficient)| factors.is_empty() || *coefficient > 0);
        let least: i128 = self.terms.iter().map(|&(_, coefficient)| i128::from(coefficient)).sum();
        grows && !self.has_calls() && least >= bound.into()
    }

    /// Itself, or zero if it is negative.
    pub fn or_zero(&self) -> Self {
        match self.constant() {
            Some(value) => value.max(0).into(),
            None if self.is_at_least(0) => self.clone(),
            None => Function::Max.of([self.clone(), 0.into()]).into(),
        }
    }

    /// How many steps of `stride` start within a stretch of this length, which may be negative.
    pub fn steps(&self, stride: &Self) -> Self {
        let rounded = &(&self.or_zero() + stride) - &1.into();
        let Some(divisor) = stride.constant().filter(|&divisor| divisor > 0) else {
            return Function::FloorDiv.of([rounded, stride.clone()]).into();
        };
        match rounded.terms.iter().all(|(factors, coefficient)| factors.is_empty() || coefficient % divisor == 0) {
            true => Self::from_terms(rounded.terms.into_iter().map(|(x, a)| (x, a.div_euclid(divisor))).collect()),
            false => Function::FloorDiv.of([rounded, stride.clone()]).into(),
        }
    }

    /// The length that this many elements span when they are `distance` apart.
    pub fn dilated(&self, distance: &Self) -> Self {
        if distance.constant() == Some(1) {
            self.clone()
        } else {
            (&(&(self - &1.into()) * distance) + &1.into()).or_zero()
        }
    }

    /// The `a` and the `b` for which it is `a * name + b`, where `a` is a number other than zero and `b` does not have `name`.
    pub(super) fn linear_in(&self, name: &str) -> Option<(i64, Self)> {
        let position = self
            .terms
            .iter()
            .position(|(factors, _)| matches!(&factors[..], [Factor::Variable(own)] if own == name))?;
        let mut rest = self.clone();
        let (_, coefficient) = rest.terms.remove(position);
        (!rest.variables().contains(&name)).then_some((coefficient, rest))
    }

    /// How many terms and factors it has, at every depth.
    pub(super) fn weight(&self) -> usize {
        let weight = |factor: &Factor| match factor {
            Factor::Variable(_) => 1,
            Factor::Call(_, arguments) => 1 + arguments.iter().map(Self::weight).sum::<usize>(),
        };
        self.terms.len() + self.terms.iter().flat_map(|(factors, _)| factors).map(weight).sum::<usize>()
    }

    pub(super) fn terms(&self) -> &[(Vec<Factor>, i64)] {
        &self.terms
    }

    pub(super) fn from_terms(mut terms: Vec<(Vec<Factor>, i64)>) -> Self {
        terms.iter_mut().for_each(|(factors, _)| factors.sort_unstable());
        terms.sort_unstable_by(|(a, _), (b, _)| b.cmp(a));
        terms.dedup_by(|(factors, coefficient), (kept, sum)| {
            (factors == kept).then(|| *sum = sum.saturating_add(*coefficient)).is_some()
        });
        terms.retain(|&(_, coefficient)| coefficient != 0);
        Self { terms }
    }
}

impl From<i64> for Dimension {
    fn from(value: i64) -> Self {
        Self::from_terms(vec![(Vec::new(), value)])
    }
}

impl From<Factor> for Dimension {
    fn from(factor: Factor) -> Self {
        Self { terms: vec![(vec![factor], 1)] }
    }
}

impl Add for &Dimension {
    type Output = Dimension;

    fn add(self, other: Self) -> Dimension {
        Dimension::from_terms([&self.terms[..], &other.terms].concat())
    }
}

impl<'a> std::iter::Sum<&'a Self> for Dimension {
    fn sum<I: Iterator<Item = &'a Self>>(sizes: I) -> Self {
        Self::from_terms(sizes.flat_map(|size| size.terms.clone()).collect())
    }
}

impl Sub for &Dimension {
    type Output = Dimension;

    fn sub(self, other: Self) -> Dimension {
        self + &(other * &(-1).into())
    }
}

impl Mul for &Dimension {
    type Output = Dimension;

    fn mul(self, other: Self) -> Dimension {
        let pairs = self.terms.iter().flat_map(|left| other.terms.iter().map(move |right| (left, right)));
        Dimension::from_terms(pairs.map(|((x, a), (y, b))| ([&x[..], y].concat(), a.saturating_mul(*b))).collect())
    }
}

impl fmt::Display for Dimension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, (factors, coefficient)) in self.terms.iter().enumerate() {
            f.write_str([["", "-"], [" + ", " - "]][index.min(1)][usize::from(*coefficient < 0)])?;
            let number = Some(coefficient.unsigned_abs()).filter(|&number| number != 1 || factors.is_empty());
            let parts: Vec<_> =
                number.iter().map(u64::to_string).chain(factors.iter().map(Factor::to_string)).collect();
            f.write_str(&parts.join("*"))?;
        }
        f.write_str(if self.terms.is_empty() { "0" } else { "" })
    }
}

impl fmt::Display for Factor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Variable(name) => f.write_str(name),
            Self::Call(function, arguments) => {
                write!(f, "{}({}, {})", Function::NAMES[*function as usize].0, arguments[0], arguments[1])
            }
        }
    }
}

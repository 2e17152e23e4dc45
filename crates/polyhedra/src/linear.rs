//! Variables, and affine forms over them whose arithmetic records an overflow instead of wrapping.

use smallvec::{SmallVec, smallvec};
use std::ops::{Add, Mul, Neg, Sub};

/// An integer unknown of a [`Polyhedron`](crate::Polyhedron).
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
pub struct Variable(pub(crate) usize);

impl Variable {
    /// The variable's position in a point. Variables count from zero in the order they were added.
    pub fn index(self) -> usize {
        self.0
    }
}

/// An affine form: a constant plus multiples of variables. The default is zero.
///
/// An overflow poisons the form and every form computed from it. A query that meets a poisoned form
/// answers [`Undecided`](crate::Undecided).
#[derive(Clone, Default, PartialEq, Eq, Hash, Debug)]
pub struct Linear {
    /// Sorted by variable and free of zeros, so that equal forms compare equal.
    terms: SmallVec<[(Variable, i64); 4]>,
    constant: i64,
    poisoned: bool,
}

impl Linear {
    /// A form with no variables.
    pub fn constant(value: i64) -> Self {
        Self { constant: value, ..Self::default() }
    }

    /// The sum of some terms and a constant. Terms may come in any order and repeat a variable.
    pub fn from_terms(terms: impl IntoIterator<Item = (Variable, i64)>, constant: i64) -> Self {
        let add = |form: Self, (variable, coefficient)| form.with_term(variable, coefficient, i64::checked_add);
        terms.into_iter().try_fold(Self::constant(constant), add).unwrap_or_else(Self::poison)
    }

    /// The variables whose coefficient is not zero, in order, each with its coefficient.
    pub fn terms(&self) -> impl Iterator<Item = (Variable, i64)> {
        self.terms.iter().copied()
    }

    /// The form's value where every variable is zero.
    pub fn constant_term(&self) -> i64 {
        self.constant
    }

    /// The coefficient of a variable, which is zero if the form does not mention it.
    pub fn coefficient(&self, variable: Variable) -> i64 {
        self.terms().find(|term| term.0 == variable).map_or(0, |term| term.1)
    }

    /// Whether the form came of an overflow. If so, its terms and constant mean nothing.
    pub fn is_poisoned(&self) -> bool {
        self.poisoned
    }

    pub(crate) fn poison() -> Self {
        Self { poisoned: true, ..Self::default() }
    }

    /// How many coordinates a point needs to give the form a value.
    pub(crate) fn dimension(&self) -> usize {
        self.terms.last().map_or(0, |term| term.0.index() + 1)
    }

    /// The sign of the form's exact value at a point, if it has a value there.
    pub(crate) fn sign_at(&self, point: &[i64]) -> Option<i128> {
        let (mut sum, mut carries) = (i128::from(self.constant), 0);
        for (variable, coefficient) in self.terms() {
            let product = i128::from(coefficient) * i128::from(*point.get(variable.index())?);
            let (next, wrapped) = sum.overflowing_add(product);
            carries += if wrapped { product.signum() } else { 0 };
            sum = next;
        }
        (!self.poisoned).then_some(if carries == 0 { sum } else { carries }.signum())
    }

    fn with_term(mut self, variable: Variable, operand: i64, operator: Operator) -> Option<Self> {
        match self.terms.binary_search_by_key(&variable, |term| term.0) {
            Ok(place) => match operator(self.terms[place].1, operand)? {
                0 => drop(self.terms.remove(place)),
                coefficient => self.terms[place].1 = coefficient,
            },
            Err(place) if operand != 0 => self.terms.insert(place, (variable, operator(0, operand)?)),
            Err(_) => {}
        }
        Some(self)
    }

    fn combine(mut self, other: Self, operator: Operator) -> Option<Self> {
        self.constant = operator(self.constant, other.constant).filter(|_| !self.poisoned && !other.poisoned)?;
        other.terms().try_fold(self, |form, (variable, operand)| form.with_term(variable, operand, operator))
    }

    fn scale(mut self, factor: i64) -> Option<Self> {
        self.constant = self.constant.checked_mul(factor)?;
        if factor == 0 {
            self.terms.clear();
        }
        for (_, coefficient) in &mut self.terms {
            *coefficient = coefficient.checked_mul(factor)?;
        }
        Some(self)
    }
}

type Operator = fn(i64, i64) -> Option<i64>;

impl From<Variable> for Linear {
    fn from(variable: Variable) -> Self {
        Self { terms: smallvec![(variable, 1)], ..Self::default() }
    }
}

impl From<i64> for Linear {
    fn from(value: i64) -> Self {
        Self::constant(value)
    }
}

impl From<&Linear> for Linear {
    fn from(form: &Linear) -> Self {
        form.clone()
    }
}

macro_rules! operators {
    ($left:ty) => {
        impl<Right: Into<Linear>> Add<Right> for $left {
            type Output = Linear;

            fn add(self, right: Right) -> Linear {
                Linear::from(self).combine(right.into(), i64::checked_add).unwrap_or_else(Linear::poison)
            }
        }

        impl<Right: Into<Linear>> Sub<Right> for $left {
            type Output = Linear;

            fn sub(self, right: Right) -> Linear {
                Linear::from(self).combine(right.into(), i64::checked_sub).unwrap_or_else(Linear::poison)
            }
        }

        impl Mul<i64> for $left {
            type Output = Linear;

            fn mul(self, factor: i64) -> Linear {
                Linear::from(self).scale(factor).unwrap_or_else(Linear::poison)
            }
        }

        impl Neg for $left {
            type Output = Linear;

            fn neg(self) -> Linear {
                self * -1
            }
        }
    };
}

operators!(Linear);
operators!(&Linear);

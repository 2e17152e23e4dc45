//! Quasi-affine expressions over named variables: sums of variables and of floors of such sums.

use num_integer::Integer;
use std::ops::{Add, Mul, Neg, Sub};
use std::rc::Rc;

/// The most terms under one floor, nested ones included. Each remainder doubles an expression.
const MOST_TERMS: usize = 256;

/// A constant plus multiples of terms. The default is zero.
///
/// An overflow poisons the expression and all that is computed from it. A poisoned expression has no
/// value, and a query that needs it answers [`Undecided`](crate::Undecided).
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default)]
pub struct Affine {
    /// Sorted and free of zeros. No number is `i64::MIN`, so negation is safe.
    terms: Vec<(Term, i64)>,
    constant: i64,
    poisoned: bool,
}

/// What a coefficient multiplies.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Term {
    /// An integer unknown.
    Variable(Rc<str>),
    /// An expression divided by a positive constant, rounded down.
    Floor(Affine, i64),
}

impl Term {
    /// Whether the term is a floor with a name under it.
    pub(super) fn buries(&self, name: &str) -> bool {
        matches!(self, Self::Floor(dividend, _) if dividend.uses(name))
    }

    /// Whether the term mentions a name that passes a test.
    pub(super) fn mentions(&self, test: &dyn Fn(&str) -> bool) -> bool {
        match self {
            Self::Variable(name) => test(name),
            Self::Floor(dividend, _) => dividend.mentions(test),
        }
    }
}

impl From<Term> for Affine {
    fn from(term: Term) -> Self {
        match term {
            Term::Variable(_) => Self { terms: vec![(term, 1)], ..Self::default() },
            Term::Floor(dividend, divisor) => dividend.floor_div(divisor),
        }
    }
}

impl Affine {
    /// An expression with no terms.
    pub fn constant(value: i64) -> Self {
        Self::default() + value
    }

    /// A variable on its own.
    pub fn variable(name: &str) -> Self {
        Term::Variable(name.into()).into()
    }

    /// The value of an expression that has no terms.
    pub fn as_constant(&self) -> Option<i64> {
        (self.terms.is_empty() && !self.poisoned).then_some(self.constant)
    }

    /// What is added to the terms.
    pub fn constant_term(&self) -> i64 {
        self.constant
    }

    /// The terms with their coefficients: the variables in the order of their names, then the floors.
    pub fn terms(&self) -> &[(Term, i64)] {
        &self.terms
    }

    /// Whether the expression came of an overflow. If so, its terms and constant mean nothing.
    pub fn is_poisoned(&self) -> bool {
        self.poisoned
    }

    /// The coefficient of a variable outside any floor.
    pub fn coefficient(&self, name: &str) -> i64 {
        self.terms.iter().find(|term| matches!(&term.0, Term::Variable(own) if **own == *name)).map_or(0, |term| term.1)
    }

    /// Whether a variable occurs, under a floor or not.
    pub fn uses(&self, name: &str) -> bool {
        self.mentions(&|own| own == name)
    }

    /// The variables that occur, each once.
    pub fn variables(&self) -> Vec<Rc<str>> {
        let mut names = Vec::new();
        self.gather_variables(&mut names);
        names
    }

    /// The quotient, rounded down. Whole multiples of the divisor move out of the floor, leaving a
    /// constant in `0..divisor`. A divisor that is not positive poisons the result.
    pub fn floor_div(self, divisor: i64) -> Self {
        if divisor <= 0 || self.poisoned || self.size() > MOST_TERMS {
            return Self::poison();
        }
        let whole = self.map(self.constant.div_euclid(divisor), |_, coefficient| coefficient / divisor);
        let rest = self.map(self.constant.rem_euclid(divisor), |_, coefficient| coefficient % divisor);
        if rest.terms.is_empty() {
            return whole;
        }
        let common = rest.content().gcd(&divisor);
        let (mut rest, divisor) = (rest.divided(common), divisor / common);
        // floor((floor(a / b) + c) / d) = floor((a + b c) / (b d))
        if let Some((Term::Floor(inner, by), 1)) = rest.terms.last().cloned()
            && let Some(product) = by.checked_mul(divisor)
        {
            rest.terms.pop();
            return whole + (inner + rest * by).floor_div(product);
        }
        whole + Self { terms: vec![(Term::Floor(rest, divisor), 1)], ..Self::default() }
    }

    /// The quotient, rounded up.
    pub fn ceil_div(self, divisor: i64) -> Self {
        (self + divisor.saturating_sub(1)).floor_div(divisor)
    }

    /// The remainder, which is in `0..divisor`.
    pub fn modulo(self, divisor: i64) -> Self {
        self.clone() - self.floor_div(divisor) * divisor
    }

    /// The expression with another in place of a variable.
    pub fn substitute(&self, name: &str, value: &Affine) -> Self {
        self.rewrite(&|term| match term {
            Term::Variable(own) => (**own == *name).then(|| value.clone()),
            Term::Floor(dividend, by) => dividend.uses(name).then(|| dividend.substitute(name, value).floor_div(*by)),
        })
    }

    /// The value at a point, unless a variable has none or the arithmetic overflows.
    pub fn evaluate(&self, point: &dyn Fn(&str) -> Option<i64>) -> Option<i64> {
        let sum = self.terms.iter().try_fold(i128::from(self.constant), |sum, (term, coefficient)| {
            let value = match term {
                Term::Variable(name) => point(name)?,
                Term::Floor(dividend, divisor) => dividend.evaluate(point)?.div_euclid(*divisor),
            };
            sum.checked_add(i128::from(value) * i128::from(*coefficient))
        });
        sum.filter(|_| !self.poisoned)?.try_into().ok()
    }

    /// The sum of a constant and of distinct terms that were taken from other expressions.
    pub(super) fn from_terms(mut terms: Vec<(Term, i64)>, constant: i64) -> Self {
        terms.sort_by(|a, b| a.0.cmp(&b.0));
        Self { terms, constant, poisoned: false }
    }

    pub(super) fn mentions(&self, test: &dyn Fn(&str) -> bool) -> bool {
        self.terms.iter().any(|term| term.0.mentions(test))
    }

    pub(super) fn gather_variables(&self, names: &mut Vec<Rc<str>>) {
        for (term, _) in &self.terms {
            match term {
                Term::Variable(name) if names.contains(name) => {}
                Term::Variable(name) => names.push(name.clone()),
                Term::Floor(dividend, _) => dividend.gather_variables(names),
            }
        }
    }

    /// The expression with new coefficients and a new constant.
    pub(super) fn map(&self, constant: i64, change: impl Fn(&Term, i64) -> i64) -> Self {
        let changed = self.terms.iter().map(|(term, coefficient)| (term, change(term, *coefficient)));
        let terms = changed.filter(|term| term.1 != 0).map(|(term, coefficient)| (term.clone(), coefficient));
        Self { terms: terms.collect(), constant, poisoned: self.poisoned }
    }

    /// Replaces each outermost term for which `replacement` gives something.
    pub(super) fn rewrite(&self, replacement: &dyn Fn(&Term) -> Option<Affine>) -> Self {
        let (mut kept, mut added) = (self.clone(), Self::default());
        kept.terms.retain(|(term, coefficient)| {
            replacement(term).map(|value| added = std::mem::take(&mut added) + value * *coefficient).is_none()
        });
        kept + added
    }

    /// The greatest common divisor of the coefficients, which is zero for a constant.
    pub(super) fn content(&self) -> i64 {
        self.terms.iter().fold(0, |divisor, term| if divisor == 1 { 1 } else { term.1.gcd(&divisor) })
    }

    /// The quotient by a positive divisor of the content, rounded down.
    pub(super) fn divided(mut self, divisor: i64) -> Self {
        self.terms.iter_mut().for_each(|term| term.1 /= divisor);
        self.constant = self.constant.div_euclid(divisor);
        self
    }

    /// Whether the terms are those of another expression times `sign`.
    pub(super) fn is_parallel(&self, other: &Self, sign: i64) -> bool {
        self.terms.len() == other.terms.len()
            && self.terms.iter().zip(&other.terms).all(|(a, b)| a.1 == sign * b.1 && a.0 == b.0)
    }

    /// The number of terms, nested ones included.
    pub(super) fn size(&self) -> usize {
        let nested = |term: &Term| if let Term::Floor(dividend, _) = term { dividend.size() } else { 0 };
        self.terms.iter().map(|term| 1 + nested(&term.0)).sum()
    }

    pub(super) fn poison() -> Self {
        Self { poisoned: true, ..Self::default() }
    }

    fn sum(mut self, other: Self) -> Option<Self> {
        self.constant = fit(self.constant.checked_add(other.constant)).filter(|_| !self.poisoned && !other.poisoned)?;
        for (term, coefficient) in other.terms {
            match self.terms.binary_search_by(|own| own.0.cmp(&term)) {
                Ok(place) => match fit(self.terms[place].1.checked_add(coefficient))? {
                    0 => drop(self.terms.remove(place)),
                    total => self.terms[place].1 = total,
                },
                Err(place) => self.terms.insert(place, (term, coefficient)),
            }
        }
        Some(self)
    }

    fn product(mut self, factor: i64) -> Option<Self> {
        if factor == 0 {
            self.terms.clear();
        }
        for number in self.terms.iter_mut().map(|term| &mut term.1).chain([&mut self.constant]) {
            *number = fit(number.checked_mul(factor))?;
        }
        Some(self)
    }
}

fn fit(number: Option<i64>) -> Option<i64> {
    number.filter(|&number| number != i64::MIN)
}

impl Add for Affine {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.sum(other).unwrap_or_else(Self::poison)
    }
}

impl Add<i64> for Affine {
    type Output = Self;

    fn add(self, constant: i64) -> Self {
        self + Self { constant, ..Self::default() }
    }
}

impl Sub for Affine {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Sub<i64> for Affine {
    type Output = Self;

    fn sub(self, constant: i64) -> Self {
        self - Self::constant(constant)
    }
}

impl Mul<i64> for Affine {
    type Output = Self;

    fn mul(self, factor: i64) -> Self {
        self.product(factor).unwrap_or_else(Self::poison)
    }
}

impl Neg for Affine {
    type Output = Self;

    fn neg(self) -> Self {
        self * -1
    }
}

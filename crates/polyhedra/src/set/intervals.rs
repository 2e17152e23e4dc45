//! Simplification by the constant bounds of single variables, which undoes the mixing of a split.
//!
//! Where `0 <= inner < 8`, the condition `inner + 8outer >= 0` is `outer >= 0`, and
//! `floor((inner + 8outer)/16)` is `floor(outer/2)`.

use super::{Affine, Condition, Term};
use num_integer::Integer;

/// The conditions of a conjunction that bound one variable by a constant.
pub(super) struct Intervals<'a>(Vec<&'a Condition>);

impl<'a> Intervals<'a> {
    pub fn new(conditions: impl Iterator<Item = &'a Condition>) -> Self {
        Self(conditions.filter(|condition| is_interval(condition)).collect())
    }

    /// A condition that is the same within the intervals. Those that give the intervals do not change.
    pub fn tighten(&self, condition: &Condition) -> Condition {
        if is_interval(condition) {
            return condition.clone();
        }
        let affine = self.simplify(condition.affine());
        condition.with(if condition.is_equality() { affine } else { self.coarsen(affine, 0).0 })
    }

    /// An expression that is the same within the intervals, with simpler floors.
    pub fn simplify(&self, affine: &Affine) -> Affine {
        affine.rewrite(&|term| {
            let Term::Floor(dividend, divisor) = term else { return None };
            let (quotient, unit) = self.coarsen(self.simplify(dividend), *divisor);
            Some(quotient.floor_div(divisor / unit))
        })
    }

    /// Finds the largest unit that divides `multiple` and makes `floor(affine / unit)` need no new
    /// floor, since the terms that it does not divide stay between two of its multiples. Gives that
    /// quotient and the unit.
    fn coarsen(&self, affine: Affine, multiple: i64) -> (Affine, i64) {
        let units = affine.terms().iter().map(|term| term.1.gcd(&multiple)).chain([multiple]);
        let carries = units.filter(|&unit| unit > 1).filter_map(|unit| {
            let [least, most] = [1, -1].map(|sign| self.extreme(&affine, sign, &|factor| factor % unit != 0));
            let carry = least?.div_euclid(unit);
            (carry == most?.div_euclid(unit)).then_some((unit, carry))
        });
        match carries.max() {
            Some((unit, carry)) => (affine.map(carry, |_, own| if own % unit == 0 { own / unit } else { 0 }), unit),
            None => (affine, 1),
        }
    }

    /// The least value (the greatest if `sign` is -1) of the constant and the terms whose
    /// coefficients pass a test.
    fn extreme(&self, affine: &Affine, sign: i64, counts: &dyn Fn(i64) -> bool) -> Option<i64> {
        let mut terms = affine.terms().iter().filter(|term| counts(term.1));
        terms.try_fold(affine.constant_term(), |sum, (term, coefficient)| {
            sum.checked_add(self.end(term, sign * coefficient.signum())?.checked_mul(*coefficient)?)
        })
    }

    fn end(&self, term: &Term, sign: i64) -> Option<i64> {
        if let Term::Floor(dividend, divisor) = term {
            return Some(self.extreme(dividend, sign, &|_| true)?.div_euclid(*divisor));
        }
        let ends = self.0.iter().filter_map(|condition| {
            let (own, coefficient) = &condition.affine().terms()[0];
            ((condition.is_equality() || *coefficient == sign) && own == term)
                .then(|| -condition.affine().constant_term() * coefficient)
        });
        ends.max_by_key(|end| end * sign)
    }
}

fn is_interval(condition: &Condition) -> bool {
    matches!(condition.affine().terms(), [(Term::Variable(_), 1 | -1)])
}

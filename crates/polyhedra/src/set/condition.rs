//! Comparisons with zero, and the tidying of a conjunction that needs no solver.

use super::{Affine, Piece, Term};
use num_integer::Integer;

/// A constraint on named variables.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Condition {
    /// The expression is at least zero.
    NonNegative(Affine),
    /// The expression is zero.
    Zero(Affine),
}

impl Condition {
    /// `a <= b`.
    pub fn at_most(a: Affine, b: Affine) -> Self {
        Self::NonNegative(b - a)
    }

    /// `a < b`.
    pub fn less(a: Affine, b: Affine) -> Self {
        Self::NonNegative(b - a - 1)
    }

    /// `a = b`.
    pub fn equal(a: Affine, b: Affine) -> Self {
        Self::Zero(a - b)
    }

    /// That a positive constant divides an expression, in the form `(i + j) mod 3 = 1`.
    pub fn divides(divisor: i64, multiple: Affine) -> Self {
        if divisor <= 0 {
            return Self::Zero(multiple.modulo(divisor));
        }
        let mut multiple = residue(&multiple, 1, divisor);
        if let Some(inverse) = multiple.terms().first().and_then(|term| inverse(term.1, divisor)) {
            multiple = residue(&multiple, inverse, divisor);
        }
        let constant = multiple.constant_term();
        Self::Zero((multiple - constant).modulo(divisor) - (-constant).rem_euclid(divisor))
    }

    /// The expression that is compared with zero.
    pub fn affine(&self) -> &Affine {
        let (Self::NonNegative(affine) | Self::Zero(affine)) = self;
        affine
    }

    /// Whether a point satisfies the condition, if the expression has a value there.
    pub fn holds(&self, point: &dyn Fn(&str) -> Option<i64>) -> Option<bool> {
        self.affine().evaluate(point).map(|value| self.admits(value))
    }

    pub(super) fn is_equality(&self) -> bool {
        matches!(self, Self::Zero(_))
    }

    /// The same comparison of another expression.
    pub(super) fn with(&self, affine: Affine) -> Self {
        if self.is_equality() { Self::Zero(affine) } else { Self::NonNegative(affine) }
    }

    /// The one or two expressions that must not be negative.
    pub(super) fn halves(&self) -> impl Iterator<Item = Affine> + use<> {
        [Some(self.affine().clone()), self.is_equality().then(|| -self.affine().clone())].into_iter().flatten()
    }

    fn admits(&self, value: i64) -> bool {
        if self.is_equality() { value == 0 } else { value >= 0 }
    }

    /// Divides by the content, multiplies out a lone floor, and gives an equality a positive first coefficient.
    fn normalised(self) -> Self {
        let content = self.affine().content().max(1);
        match self {
            Self::NonNegative(affine) if content > 1 => Self::NonNegative(affine.divided(content)).normalised(),
            Self::NonNegative(affine) => match without_floor(&affine) {
                Some(simpler) => Self::NonNegative(simpler).normalised(),
                None => Self::NonNegative(affine),
            },
            Self::Zero(affine) if affine.constant_term() % content != 0 => Self::Zero(Affine::constant(1)),
            Self::Zero(affine) => {
                let sign = affine.terms().first().map_or(1, |term| term.1.signum());
                Self::Zero(affine.divided(content) * sign)
            }
        }
    }
}

/// Normalises conditions and keeps the tightest in each direction, in their order. Two opposite ones
/// that meet become an equality. Gives `None` for a plain contradiction.
pub(super) fn conjoin(conditions: impl IntoIterator<Item = Condition>) -> Option<Piece> {
    extend(Piece::new(), conditions)
}

/// Conjoins more conditions with a piece that is already tidy.
pub(super) fn extend(mut piece: Piece, conditions: impl IntoIterator<Item = Condition>) -> Option<Piece> {
    for condition in conditions {
        admit(&mut piece, condition.normalised())?;
    }
    Some(piece)
}

fn admit(piece: &mut Piece, new: Condition) -> Option<()> {
    if let Some(value) = new.affine().as_constant() {
        return new.admits(value).then_some(());
    }
    let mut place = piece.len();
    for index in (0..piece.len()).rev() {
        let old = &piece[index];
        let Some(sign) = [1, -1].into_iter().find(|&sign| new.affine().is_parallel(old.affine(), sign)) else {
            continue;
        };
        // The value of the new expression where the old one is zero.
        let slack = new.affine().constant_term().saturating_sub(sign * old.affine().constant_term());
        match (old.is_equality(), new.is_equality(), sign, slack) {
            (true, ..) => return new.admits(slack).then_some(()),
            (_, true, ..) if slack.signum() == sign => return None,
            (_, true, ..) | (_, _, 1, ..0) => {}
            (_, _, 1, _) => return Some(()),
            (.., ..0) => return None,
            (.., 0) => return admit(piece, Condition::Zero(new.affine().clone()).normalised()),
            _ => continue,
        }
        piece.remove(index);
        place = index;
    }
    piece.insert(place, new);
    Some(())
}

/// An expression with the same sign and without the only floor, if its coefficient is a unit:
/// `i <= floor(n/8)` is `8i <= n`.
fn without_floor(affine: &Affine) -> Option<Affine> {
    let ([] | [.., (Term::Variable(_), _)], [(Term::Floor(dividend, divisor), sign @ (1 | -1))]) =
        affine.terms().split_at(affine.terms().len().checked_sub(1)?)
    else {
        return None;
    };
    let rest = affine.map(affine.constant_term(), |term, own| if let Term::Variable(_) = term { own } else { 0 });
    let product = rest * *divisor + dividend.clone() * *sign + if *sign < 0 { divisor - 1 } else { 0 };
    (!product.is_poisoned()).then_some(product)
}

/// An expression congruent to `affine * factor`, with the smallest coefficients.
pub(super) fn residue(affine: &Affine, factor: i64, modulus: i64) -> Affine {
    let least = |number: i64| {
        let residue = (i128::from(number) * i128::from(factor)).rem_euclid(modulus.into()) as i64;
        if residue > modulus / 2 { residue - modulus } else { residue }
    };
    affine.map(least(affine.constant_term()), |_, coefficient| least(coefficient))
}

/// What a number must be multiplied by to leave a remainder of one, if anything.
pub(super) fn inverse(number: i64, modulus: i64) -> Option<i64> {
    let bezout = number.rem_euclid(modulus).extended_gcd(&modulus);
    (bezout.gcd == 1).then_some(bezout.x)
}

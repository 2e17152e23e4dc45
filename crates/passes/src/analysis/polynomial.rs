//! Integers as sums of products of other values.

use terrace_dialects::arith::{AddIOp, ArithBuilder, ExtSIOp, IndexCastOp, MulIOp, SubIOp, TruncIOp};
use terrace_ir::prelude::*;

/// How many operations one polynomial looks through, and how many terms it may have.
const MAX_OPERATIONS: usize = 200;
const MAX_TERMS: usize = 24;

/// The values that a term multiplies, sorted.
type Factors = SmallVec<[Value; 2]>;

/// A sum of terms in wrapping arithmetic: it equals the value that it stands for in as many low
/// bits as that has. A factor narrower than that is sign-extended.
#[derive(Clone, PartialEq, Eq, Hash, Debug, Default)]
pub struct Polynomial {
    /// The terms with at least one factor, sorted, and their non-zero coefficients.
    pub terms: Vec<(Factors, i64)>,
    /// The constant term.
    pub constant: i64,
}

impl Polynomial {
    /// Looks through the sums, products and casts that compute an integer of at most 64 bits.
    pub fn of(ir: &Ir, value: Value) -> Self {
        Self::expand(ir, value, &mut { MAX_OPERATIONS })
    }

    /// `self + factor * other`.
    pub fn plus(mut self, other: &Self, factor: i64) -> Self {
        self.constant = self.constant.wrapping_add(other.constant.wrapping_mul(factor));
        other
            .terms
            .iter()
            .for_each(|(factors, coefficient)| self.add_term(factors.clone(), coefficient.wrapping_mul(factor)));
        self
    }

    /// Adds `coefficient` times the product of sorted `factors`.
    pub fn add_term(&mut self, factors: Factors, coefficient: i64) {
        match self.terms.binary_search_by(|(own, _)| own.cmp(&factors)) {
            _ if factors.is_empty() => self.constant = self.constant.wrapping_add(coefficient),
            Ok(index) => self.terms[index].1 = self.terms[index].1.wrapping_add(coefficient),
            Err(index) => self.terms.insert(index, (factors, coefficient)),
        }
        self.terms.retain(|&(_, coefficient)| coefficient != 0);
    }

    /// Its value, if it has no other term.
    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// Every factor of every term.
    pub fn factors(&self) -> impl Iterator<Item = Value> {
        self.terms.iter().flat_map(|(factors, _)| factors.iter().copied())
    }

    /// Splits into `start + variable * slope`, where `start` does not mention the variable.
    pub fn split(&self, variable: Value) -> (Self, Self) {
        let (mut start, mut slope) = (Self { terms: Vec::new(), constant: self.constant }, Self::default());
        for (mut factors, coefficient) in self.terms.iter().cloned() {
            let position =
                factors.iter().position(|&factor| factor == variable).inspect(|&position| _ = factors.remove(position));
            if position.is_some() { &mut slope } else { &mut start }.add_term(factors, coefficient);
        }
        (start, slope)
    }

    /// Computes it as a `ty`.
    pub fn build(&self, b: &mut Builder, ty: Type) -> Value {
        let term = |b: &mut Builder, factors: &[Value], coefficient| {
            factors.iter().fold(b.integer(ty, coefficient), |product, &factor| {
                let factor = b.resize(factor, ty, true);
                b.muli(factor, product)
            })
        };
        let terms = self
            .terms
            .iter()
            .map(|(factors, coefficient)| (&factors[..], *coefficient))
            .chain([(&[][..], self.constant)]);
        let terms: Values = terms.map(|(factors, coefficient)| term(b, factors, coefficient)).collect();
        terms.into_iter().reduce(|sum, term| b.addi(sum, term)).expect("there is a constant term")
    }

    fn leaf(value: Value) -> Self {
        Self { terms: vec![(smallvec![value], 1)], constant: 0 }
    }

    fn expand(ir: &Ir, value: Value, budget: &mut usize) -> Self {
        if let Some(constant) = value.constant_integer(ir) {
            return Self { terms: Vec::new(), constant };
        }
        let Some(op) = value.defining_op(ir).filter(|_| *budget > 0) else { return Self::leaf(value) };
        *budget -= 1;
        let mut expand = |value| Self::expand(ir, value, budget);
        let expanded = match *op.operands(ir) {
            [lhs, rhs] if op.is::<AddIOp>(ir) => expand(lhs).plus(&expand(rhs), 1),
            [lhs, rhs] if op.is::<SubIOp>(ir) => expand(lhs).plus(&expand(rhs), -1),
            [lhs, rhs] if op.is::<MulIOp>(ir) => expand(lhs).times(&expand(rhs)),
            [input] if op.is::<IndexCastOp>(ir) || op.is::<TruncIOp>(ir) || op.is::<ExtSIOp>(ir) => {
                match input.ty(ir).width(ir) {
                    // What was computed in fewer bits may have wrapped around in those.
                    width if width < value.ty(ir).width(ir) => Self::leaf(input),
                    Some(..=64) => expand(input),
                    _ => Self::leaf(value),
                }
            }
            _ => Self::leaf(value),
        };
        let is_modest =
            expanded.terms.len() <= MAX_TERMS && expanded.terms.iter().all(|(factors, _)| factors.len() <= MAX_TERMS);
        if is_modest { expanded } else { Self::leaf(value) }
    }

    /// The product of the two.
    pub fn times(&self, other: &Self) -> Self {
        let mut product = Self::default().plus(self, other.constant);
        for (theirs, second) in &other.terms {
            for (ours, first) in self.terms.iter().chain([&(Factors::new(), self.constant)]) {
                let mut factors: Factors = ours.iter().chain(theirs).copied().collect();
                factors.sort_unstable();
                product.add_term(factors, first.wrapping_mul(*second));
            }
        }
        product
    }
}

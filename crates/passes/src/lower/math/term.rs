//! Values with operators, so that code which builds a formula reads like the formula.
//!
//! Each operator inserts one operation. A literal becomes a constant of the other operand's type,
//! so one formula serves `f32` and `f64`, scalars and vectors.

use std::cell::RefCell;
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Rem, Shl, Shr, Sub};

use terrace_dialects::arith::{self, ArithBuilder, FloatPredicate, IntegerPredicate};
use terrace_dialects::scf::{ConditionOp, IfOp, WhileOp, YieldOp};
use terrace_ir::prelude::*;

use crate::lower::vectors::extract_all;

/// A float, an integer or a condition, or a vector of them.
#[derive(Clone, Copy)]
pub struct Term<'a> {
    builder: &'a dyn SharedBuilder,
    pub value: Value,
    /// Whether the formula's result is an `f32`, whatever type it is computed in.
    pub is_single: bool,
}

/// A term, or a literal that can become one.
pub trait Operand<'a>: Copy {
    /// It as a term. A literal takes the type of `other`.
    fn beside(self, other: Term<'a>) -> Term<'a>;
}

/// Builds a formula of `operands`, and returns its results.
pub fn build(
    b: &mut Builder,
    operands: &[Value],
    formula: impl for<'a> FnOnce(&[Term<'a>]) -> Vec<Term<'a>>,
) -> Values {
    let (is_single, point) = (operands[0].ty(b).element(b) == Type::F32, b.point);
    let builder = &RefCell::new(b.at(point));
    let terms: Vec<_> = operands.iter().map(|&value| Term { builder, value, is_single }).collect();
    formula(&terms).iter().map(|term| term.value).collect()
}

impl<'a> Term<'a> {
    /// The term for whatever `make` builds.
    pub fn derive(self, make: impl FnOnce(&mut Builder) -> Value) -> Self {
        Self { value: self.with_builder(make), ..self }
    }

    pub fn element(self) -> Type {
        self.with_builder(|b| self.value.ty(b).element(b))
    }

    /// A constant of its type.
    pub fn constant(self, value: impl Operand<'a>) -> Self {
        value.beside(self)
    }

    /// The operation `T` on it, with a result of this element type.
    pub fn convert<T: View>(self, element: Type) -> Self {
        self.derive(|b| b.convert::<T>(self.value, self.value.ty(b).with_element(b, element)))
    }

    /// The operation `T` on it and another of its type.
    pub fn combine<T: View>(self, other: impl Operand<'a>) -> Self {
        let other = other.beside(self);
        self.derive(|b| {
            let mut draft = b.draft::<T>();
            [self, other].iter().for_each(|term| draft.state.add_operands(&[term.value]));
            draft.folded()
        })
    }

    /// It, or `special` where the condition holds.
    pub fn unless(self, condition: Self, special: impl Operand<'a>) -> Self {
        let special = special.beside(self);
        self.derive(|b| b.select(condition.value, special.value, self.value))
    }

    /// It, or `limit` where it is above that. NaN stays NaN.
    pub fn capped(self, limit: impl Operand<'a>) -> Self {
        self.unless(self.above(limit), limit)
    }

    /// It, or `limit` where it is below that. NaN stays NaN.
    pub fn raised(self, limit: impl Operand<'a>) -> Self {
        self.unless(self.below(limit), limit)
    }

    /// `usual`, or `special` where this condition holds, which is computed only if it does in some lane.
    pub fn rarely(self, usual: &[Self], special: impl FnOnce() -> Vec<Self>) -> Vec<Self> {
        let any = self.with_builder(|b| {
            let lanes = if self.value.ty(b).is_vector(b) { extract_all(b, self.value) } else { smallvec![self.value] };
            lanes.into_iter().reduce(|any, lane| b.ori(any, lane)).expect("a vector has a lane")
        });
        let then = self.region(&[], |_| {
            let merged: Vec<_> = usual.iter().zip(special()).map(|(usual, new)| usual.unless(self, new)).collect();
            self.yield_all(&merged);
        });
        let otherwise = self.region(&[], |_| self.yield_all(usual));
        self.results(|b| {
            let types = b.types_of(&values(usual));
            *IfOp::build(b, any).returning(&types).region_from(then).region_from(otherwise).finish()
        })
    }

    /// Applies `step` to scalars for as long as `goes_on` holds.
    pub fn iterate<const N: usize>(
        initial: [Self; N],
        goes_on: impl FnOnce([Self; N]) -> Self,
        step: impl FnOnce([Self; N]) -> [Self; N],
    ) -> [Self; N] {
        let (first, array) = (initial[0], |terms: &[Self]| std::array::from_fn(|position| terms[position]));
        let types = first.with_builder(|b| b.types_of(&values(&initial)));
        let before = first.region(&types, |carried| {
            let holds = goes_on(array(carried));
            first.with_builder(|b| ConditionOp::build(b, holds.value, &values(carried)).finish());
        });
        let after = first.region(&types, |carried| first.yield_all(&step(array(carried))));
        array(&first.results(|b| {
            *WhileOp::build(b, &values(&initial)).returning(&types).region_from(before).region_from(after).finish()
        }))
    }

    /// A term for each result of the operation that `make` builds.
    pub fn results(self, make: impl FnOnce(&mut Builder) -> Operation) -> Vec<Self> {
        self.with_builder(|b| make(b).results(b).map(|value| Self { value, ..self }).collect())
    }

    /// A region of one block, which holds every term that is made while `fill` runs.
    fn region(self, types: &[Type], fill: impl FnOnce(&[Self])) -> Region {
        let (region, arguments, outside) = self.with_builder(|b| {
            let (region, location) = (b.create_region(), b.location);
            let block = b.append_block(region, types, location);
            let arguments: Vec<_> = block.arguments(b).iter().map(|&value| Self { value, ..self }).collect();
            (region, arguments, std::mem::replace(&mut b.point, InsertionPoint::at_end(block)))
        });
        fill(&arguments);
        self.with_builder(|b| b.point = outside);
        region
    }

    fn yield_all(self, terms: &[Self]) {
        self.with_builder(|b| YieldOp::build(b, &values(terms)).finish());
    }

    fn is_float(self) -> bool {
        matches!(self.element(), Type::F32 | Type::F64)
    }

    fn with_builder<T>(self, work: impl FnOnce(&mut Builder) -> T) -> T {
        let (mut work, mut result) = (Some(work), None);
        self.builder.lend(&mut |b| result = work.take().map(|work| work(b)));
        result.expect("the builder is lent once")
    }
}

fn values(terms: &[Term]) -> Values {
    terms.iter().map(|term| term.value).collect()
}

/// Hides the builder's own lifetimes, so that a term has only one.
trait SharedBuilder {
    fn lend(&self, work: &mut dyn FnMut(&mut Builder));
}

impl SharedBuilder for RefCell<Builder<'_, '_>> {
    fn lend(&self, work: &mut dyn FnMut(&mut Builder)) {
        work(&mut self.borrow_mut());
    }
}

impl<'a> Operand<'a> for Term<'a> {
    fn beside(self, _: Self) -> Self {
        self
    }
}

impl<'a> Operand<'a> for f64 {
    fn beside(self, other: Term<'a>) -> Term<'a> {
        other.derive(|b| b.float(other.value.ty(b), self))
    }
}

impl<'a> Operand<'a> for i64 {
    fn beside(self, other: Term<'a>) -> Term<'a> {
        other.derive(|b| b.integer(other.value.ty(b), self))
    }
}

impl<'a> From<Term<'a>> for Vec<Term<'a>> {
    fn from(term: Term<'a>) -> Self {
        vec![term]
    }
}

/// Integers are compared as signed. Of floats, only `differs` holds for NaN.
macro_rules! comparisons {
    ($($method:ident: $float:ident, $integer:ident;)*) => {
        impl<'a> Term<'a> {
            $(pub fn $method(self, other: impl Operand<'a>) -> Self {
                let (lhs, rhs) = (self.value, other.beside(self).value);
                match self.is_float() {
                    true => self.derive(|b| b.cmpf(FloatPredicate::$float, lhs, rhs)),
                    false => self.derive(|b| b.cmpi(IntegerPredicate::$integer, lhs, rhs)),
                }
            })*
        }
    };
}

comparisons! {
    equals: Oeq, Eq;
    differs: Une, Ne;
    below: Olt, Slt;
    above: Ogt, Sgt;
    at_least: Oge, Sge;
}

/// Each operator is one operation on integers, which it takes as unsigned, and perhaps another on floats.
macro_rules! operators {
    ($($trait:ident $method:ident: $($integer:ident)? $(| $float:ident)?;)*) => {$(
        impl<'a, T: Operand<'a>> $trait<T> for Term<'a> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                match self.is_float() {
                    $(true => self.combine::<arith::$float>(other),)?
                    $(false => self.combine::<arith::$integer>(other),)?
                    #[allow(unreachable_patterns, reason = "some operators serve both")]
                    _ => unreachable!("no formula uses this operator on this type"),
                }
            }
        }

        $(impl<'a> $trait<Term<'a>> for f64 {
            type Output = Term<'a>;

            fn $method(self, other: Term<'a>) -> Term<'a> {
                other.constant(self).combine::<arith::$float>(other)
            }
        })?
    )*};
}

operators! {
    Add add: AddIOp | AddFOp;
    Sub sub: SubIOp | SubFOp;
    Mul mul: MulIOp | MulFOp;
    Div div: | DivFOp;
    Rem rem: RemUIOp;
    BitAnd bitand: AndIOp;
    BitOr bitor: OrIOp;
    BitXor bitxor: XOrIOp;
    Shl shl: ShLIOp;
    Shr shr: ShRUIOp;
}

impl Neg for Term<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.convert::<arith::NegFOp>(self.element())
    }
}

impl Not for Term<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self ^ -1
    }
}

//! Values with operators, so that code which builds a formula reads like the formula.
//!
//! Each operator inserts one operation. A literal becomes a constant of the other operand's type,
//! so one formula serves `f32` and `f64`, scalars and vectors.

mod loops;
mod operators;
mod tensors;

use std::cell::{Cell, RefCell};

use terrace_dialects::arith::{self, ArithBuilder, FastMath};
use terrace_dialects::scf::{ConditionOp, IfOp, WhileOp, YieldOp};
use terrace_dialects::vector::{ShuffleOp, VectorBuilder};
use terrace_dialects::{complex, math};
use terrace_ir::declare::Declaration;
use terrace_ir::prelude::*;

pub use self::loops::{Access, each_index, loop_subscripts, structured};
pub use self::tensors::Span;

/// A number or a condition, or a vector or tensor of them.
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
    let builder = &(RefCell::new(b.at(point)), Cell::new(None));
    let terms: Vec<_> = operands.iter().map(|&value| Term { builder, value, is_single }).collect();
    formula(&terms).iter().map(|term| term.value).collect()
}

/// Builds a formula of the operands of `op` just as it is written, with the fast-math flags of `op`.
pub fn expand<const N: usize>(b: &mut Builder, op: Operation, formula: Formula<N>) -> Option<Values> {
    let (operands, flags) = (op.operand_array::<N>(b), FastMath::of(b, op));
    Some(build(b, &operands, |terms| vec![terms[0].under(flags, || formula(std::array::from_fn(|n| terms[n])))]))
}

/// One result as a function of `N` operands.
pub type Formula<'f, const N: usize> = &'f dyn for<'a> Fn([Term<'a>; N]) -> Term<'a>;

impl<'a> Term<'a> {
    /// While `work` runs nothing is folded, and each operation on floats has these flags.
    pub fn under<T>(self, flags: FastMath, work: impl FnOnce() -> T) -> T {
        let outer = self.builder.flags().replace(Some(flags));
        let result = work();
        self.builder.flags().set(outer);
        result
    }

    /// The same with no flags.
    pub fn strictly<T>(self, work: impl FnOnce() -> T) -> T {
        self.under(FastMath::NONE, work)
    }

    /// The flags that operations are being given.
    pub fn flags(self) -> FastMath {
        self.builder.flags().get().unwrap_or(FastMath::NONE)
    }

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

    /// An integer constant of its shape.
    pub fn integer(self, element: Type, value: i64) -> Self {
        self.derive(|b| b.integer(self.value.ty(b).with_element(b, element), value))
    }

    /// The bits of a float, as an integer.
    pub fn bits(self) -> Self {
        let element = self.element();
        self.convert::<arith::BitcastOp>(self.with_builder(|b| b.integer_type(element.width(b).unwrap_or(0))))
    }

    pub fn abs(self) -> Self {
        self.map::<math::AbsFOp>()
    }

    pub fn sqrt(self) -> Self {
        self.map::<math::SqrtOp>()
    }

    /// The real and the imaginary part of a complex number.
    pub fn parts(self) -> (Self, Self) {
        (self.re(), self.im())
    }

    pub fn re(self) -> Self {
        self.derive(|b| complex::ReOp::build(b, self.value).value())
    }

    pub fn im(self) -> Self {
        self.derive(|b| complex::ImOp::build(b, self.value).value())
    }

    /// The complex number whose real part it is.
    pub fn plus_i(self, imaginary: Self) -> Self {
        self.derive(|b| complex::CreateOp::build(b, self.value, imaginary.value).value())
    }

    /// A float in its own format, or one of another width.
    pub fn to_float(self, element: Type) -> Self {
        match self.element() {
            own if own == element => self,
            own if self.with_builder(|b| own.width(b) < element.width(b)) => self.convert::<arith::ExtFOp>(element),
            _ => self.convert::<arith::TruncFOp>(element),
        }
    }

    /// The operation `T` on it, with a result of this element type.
    pub fn convert<T: View>(self, element: Type) -> Self {
        self.operation(T::DECLARATION, &[self], element, None)
    }

    /// The operation `T` on it, with a result of its type.
    pub fn map<T: View>(self) -> Self {
        self.convert::<T>(self.element())
    }

    /// The operation `T` on it and another of its type.
    pub fn combine<T: View>(self, other: impl Operand<'a>) -> Self {
        self.operation(T::DECLARATION, &[self, other.beside(self)], self.element(), None)
    }

    /// The operation `T` on it and two others of its type.
    pub fn combine_three<T: View>(self, second: Self, third: Self) -> Self {
        self.operation(T::DECLARATION, &[self, second, third], self.element(), None)
    }

    /// Its comparison with another, by a predicate for its kind of number.
    pub fn compare(self, predicate: impl IntoAttribute, other: impl Operand<'a>) -> Self {
        let declaration = if self.is_float() { arith::CmpFOp::DECLARATION } else { arith::CmpIOp::DECLARATION };
        let predicate = self.with_builder(|b| predicate.into_attribute(b));
        self.operation(declaration, &[self, other.beside(self)], Type::I1, Some(predicate))
    }

    /// `yes` where this condition holds, and `no` elsewhere.
    pub fn select(self, yes: Self, no: Self) -> Self {
        no.operation(arith::SelectOp::DECLARATION, &[self, yes, no], no.element(), None)
    }

    /// It, or `special` where the condition holds.
    pub fn unless(self, condition: Self, special: impl Operand<'a>) -> Self {
        condition.select(special.beside(self), self)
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
        let any = self.with_builder(|b| any_lane(b, self.value));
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

    pub fn is_complex(self) -> bool {
        self.with_builder(|b| self.value.ty(b).element(b).complex_part(b).is_some())
    }

    fn is_float(self) -> bool {
        self.with_builder(|b| self.value.ty(b).element(b).is_float(b))
    }

    /// An operation whose result has its shape.
    fn operation(
        self,
        kind: &'static Declaration,
        operands: &[Self],
        element: Type,
        predicate: Option<Attribute>,
    ) -> Self {
        self.derive(|b| {
            let mut state = OperationState::new(b.ctx.operation(kind), b.location);
            (state.operands, state.result_types) =
                (values(operands), smallvec![self.value.ty(b).with_element(b, element)]);
            predicate.into_iter().for_each(|predicate| state.set(b, "predicate", predicate));
            if self.flags() != FastMath::NONE && kind.attributes.iter().any(|field| field.name == "fastmath") {
                state.set(b, "fastmath", self.flags());
            }
            let result = b.insert(&state).result(b);
            if self.builder.flags().get().is_some() { result } else { b.folded(result) }
        })
    }

    /// Lends out the builder. No term can be made meanwhile.
    pub fn with_builder<T>(self, work: impl FnOnce(&mut Builder) -> T) -> T {
        let (mut work, mut result) = (Some(work), None);
        self.builder.lend(&mut |b| result = work.take().map(|work| work(b)));
        result.expect("the builder is lent once")
    }
}

/// Whether a condition holds, or any lane of a machine's mask does.
fn any_lane(b: &mut Builder, mut condition: Value) -> Value {
    let &[lanes] = condition.ty(b).shape(b) else { return condition };
    for distance in (0..lanes.ilog2()).map(|step| 1 << step) {
        let partners: Vec<_> = (0..lanes).map(|lane| lane ^ distance).collect();
        let swapped = ShuffleOp::build(b, condition, condition).with("mask", &partners[..]).value();
        condition = b.ori(condition, swapped);
    }
    b.extract_at(condition, &[0])
}

fn values(terms: &[Term]) -> Values {
    terms.iter().map(|term| term.value).collect()
}

/// Hides the builder's own lifetimes, so that a term has only one.
trait SharedBuilder {
    fn lend(&self, work: &mut dyn FnMut(&mut Builder));
    /// The flags of new operations, or `None` if they have none and are folded.
    fn flags(&self) -> &Cell<Option<FastMath>>;
}

impl SharedBuilder for (RefCell<Builder<'_, '_>>, Cell<Option<FastMath>>) {
    fn lend(&self, work: &mut dyn FnMut(&mut Builder)) {
        work(&mut self.0.borrow_mut());
    }

    fn flags(&self) -> &Cell<Option<FastMath>> {
        &self.1
    }
}

impl<'a> Operand<'a> for Term<'a> {
    fn beside(self, _: Self) -> Self {
        self
    }
}

impl<'a> Operand<'a> for f64 {
    fn beside(self, other: Term<'a>) -> Term<'a> {
        match other.with_builder(|b| other.value.ty(b).complex_part(b)) {
            Some(part) => other.derive(|b| b.float(part, self)).plus_i(other.derive(|b| b.float(part, 0.0))),
            None => other.derive(|b| b.float(other.value.ty(b), self)),
        }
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

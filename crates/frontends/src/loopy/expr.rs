//! Loopy's expressions. They have no types of their own: one kernel serves for any types of its arguments.

use std::collections::BTreeSet;
use std::rc::Rc;

use terrace_ir::Result;
use terrace_polyhedra::{Affine, Condition, Set, Term};

use crate::Bulk;
use crate::tirx::tree::{BinaryOp, Dtype};

/// The name of an iname, a variable, a rule or an instruction.
pub type Name = Rc<str>;

/// What is at the top of an expression. Its operands are called its parts.
#[derive(Clone, PartialEq, Debug)]
pub enum Head {
    Int(i64),
    Bool(bool),
    /// A float, with its type if it has a suffix.
    Float(f64, Option<Dtype>),
    /// A multiple of the imaginary unit, likewise.
    Imaginary(f64, Option<Dtype>),
    /// The greatest value of a type, or the least. For a float that is an infinity.
    Extreme(Dtype, bool),
    /// An iname or a variable, with its subscripts.
    Variable(Name),
    /// `a[[k]]`, the element at a place in memory.
    Linear(Name),
    /// A call of a function, a rule or a kernel.
    Call(Name),
    /// `a$tag[i]`, which marks one use for a transformation.
    Tagged(Name),
    Negate,
    Not,
    Invert,
    /// `Div` is Python's `/`.
    Binary(BinaryOp),
    Power,
    /// A condition, and the values if it holds and if not.
    Choice,
    Cast(Dtype),
    /// A value that is computed once, into a temporary with this name and type.
    Common(Name, Option<Dtype>),
    Reduce(Reducer, Vec<Name>),
    /// One step of a reduction, which may change places with the others.
    Step,
    /// `[j]: a[i, j]`, the elements that some inames sweep.
    SubArray(Vec<Name>),
    /// `start:stop:step`, as a subscript. It may have no stop.
    Slice(i64),
    Tuple,
}

/// How a reduction combines its values.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Reducer {
    Sum,
    Product,
    Min,
    Max,
    Any,
    All,
    ArgMin,
    ArgMax,
}

impl Reducer {
    const NAMES: [&str; 8] = ["sum", "product", "min", "max", "any", "all", "argmin", "argmax"];

    pub fn named(name: &str) -> Option<Self> {
        let all = [Self::Sum, Self::Product, Self::Min, Self::Max, Self::Any, Self::All, Self::ArgMin, Self::ArgMax];
        all.into_iter().find(|reducer| reducer.name() == name)
    }

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    /// How many values it takes, and gives.
    pub fn arity(self) -> usize {
        if matches!(self, Self::ArgMin | Self::ArgMax) { 2 } else { 1 }
    }
}

/// An expression.
#[derive(Clone, Debug)]
pub struct Expr(Rc<(Head, Vec<Expr>, Bulk)>);

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0) || self.head() == other.head() && self.parts() == other.parts()
    }
}

impl Expr {
    pub fn new(head: Head, parts: impl IntoIterator<Item = Self>) -> Self {
        let parts: Vec<_> = parts.into_iter().collect();
        let bulk = parts.iter().map(|part| part.0.2).collect();
        Self(Rc::new((head, parts, bulk)))
    }

    pub fn int(value: i64) -> Self {
        Self::new(Head::Int(value), [])
    }

    pub fn name(name: &Name) -> Self {
        Self::element(name, [])
    }

    pub fn element(name: &Name, subscripts: impl IntoIterator<Item = Self>) -> Self {
        Self::new(Head::Variable(name.clone()), subscripts)
    }

    pub fn binary(self, op: BinaryOp, other: Self) -> Self {
        Self::new(Head::Binary(op), [self, other])
    }

    /// Arithmetic on indices, in its simplest form where that is affine.
    pub fn index(self, op: BinaryOp, other: Self) -> Self {
        match (op, self.head(), other.head()) {
            (BinaryOp::Mul | BinaryOp::FloorDiv, _, Head::Int(1)) | (BinaryOp::Add, _, Head::Int(0)) => self,
            (BinaryOp::Mul, Head::Int(1), _) | (BinaryOp::Add, Head::Int(0), _) => other,
            (BinaryOp::FloorMod, ..) => self.binary(op, other),
            _ => self.binary(op, other).simplified(),
        }
    }

    pub fn simplified(self) -> Self {
        self.affine().map_or(self, |affine| Self::from(&affine))
    }

    /// One value, or else a tuple of them.
    pub fn several(mut values: Vec<Self>) -> Self {
        if values.len() == 1 { values.remove(0) } else { Self::new(Head::Tuple, values) }
    }

    /// The items of a tuple, or else the expression alone.
    pub fn items(&self) -> &[Self] {
        if *self.head() == Head::Tuple { self.parts() } else { std::slice::from_ref(self) }
    }

    pub fn head(&self) -> &Head {
        &self.0.0
    }

    pub fn parts(&self) -> &[Self] {
        &self.0.1
    }

    pub fn bulk(&self) -> Bulk {
        self.0.2
    }

    pub fn checked(self) -> Result<Self> {
        self.bulk().check().map(|_| self)
    }

    pub fn as_int(&self) -> Option<i64> {
        if let Head::Int(value) = *self.head() { Some(value) } else { None }
    }

    pub fn is_slice(&self) -> bool {
        matches!(self.head(), Head::Slice(_))
    }

    /// The name, if that is all there is.
    pub fn as_name(&self) -> Option<&Name> {
        self.variable().filter(|_| self.parts().is_empty())
    }

    /// The variable that this is, or is an element or a part of.
    pub fn variable(&self) -> Option<&Name> {
        match self.head() {
            Head::Variable(name) | Head::Linear(name) => Some(name),
            Head::SubArray(_) | Head::Tagged(_) => self.parts()[0].variable(),
            _ => None,
        }
    }

    /// The inames that it binds in its parts.
    pub fn bound(&self) -> &[Name] {
        if let Head::Reduce(_, inames) | Head::SubArray(inames) = self.head() { inames } else { &[] }
    }

    /// Visits it, and then all that is in it.
    pub fn visit<'e>(&'e self, visit: &mut dyn FnMut(&'e Self)) {
        visit(self);
        self.parts().iter().for_each(|part| part.visit(visit));
    }

    pub fn any(&self, test: &dyn Fn(&Self) -> bool) -> bool {
        test(self) || self.parts().iter().any(|part| part.any(test))
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.any(&|part| part.variable().is_some_and(|own| **own == *name))
    }

    /// The inames and the variables that it mentions and does not bind.
    pub fn names(&self) -> BTreeSet<Name> {
        let mut names: BTreeSet<_> = self.parts().iter().flat_map(Self::names).collect();
        names.extend(self.variable().cloned());
        names.retain(|name| !self.bound().contains(name));
        names
    }

    pub fn with_parts(&self, change: impl FnMut(&Self) -> Result<Self>) -> Result<Self> {
        if self.parts().is_empty() {
            return Ok(self.clone());
        }
        Self::new(self.head().clone(), self.parts().iter().map(change).collect::<Result<Vec<_>>>()?).checked()
    }

    /// Changes each part, and then the whole.
    pub fn rewrite(&self, change: &mut dyn FnMut(Self) -> Result<Self>) -> Result<Self> {
        self.with_parts(|part| part.rewrite(change)).and_then(change)
    }

    /// It with values in place of names, all at once. A name may stand for another array or function.
    pub fn substitute(&self, values: &[(Name, Self)]) -> Result<Self> {
        self.rewrite(&mut |expr| {
            let (Head::Variable(name) | Head::Linear(name)) = expr.head() else { return Ok(expr) };
            let Some((_, value)) = values.iter().find(|(own, _)| own == name) else { return Ok(expr) };
            match (expr.head(), value.as_name()) {
                _ if expr.parts().is_empty() => Ok(value.clone()),
                (Head::Linear(_), Some(other)) => Ok(Self::new(Head::Linear(other.clone()), expr.parts().to_vec())),
                (_, Some(other)) => Ok(Self::element(other, expr.parts().to_vec())),
                _ => crate::bail!("`{name}` has subscripts, so it cannot stand for `{value}`"),
            }
        })
    }

    /// It as an affine function of the names in it.
    pub fn affine(&self) -> Option<Affine> {
        let affine = match (self.head(), self.parts()) {
            (&Head::Int(value), _) => Affine::constant(value),
            (Head::Variable(name), []) => Term::Variable(name.clone()).into(),
            (Head::Negate, [operand]) => -operand.affine()?,
            (Head::Binary(op), [left, right]) => {
                let (left, right) = (left.affine()?, right.affine()?);
                match (op, left.as_constant(), right.as_constant()) {
                    (BinaryOp::Add, ..) => left + right,
                    (BinaryOp::Sub, ..) => left - right,
                    (BinaryOp::Mul, _, Some(factor)) => left * factor,
                    (BinaryOp::Mul, Some(factor), _) => right * factor,
                    (BinaryOp::FloorDiv, _, Some(divisor)) => left.floor_div(divisor),
                    (BinaryOp::FloorMod, _, Some(divisor)) => left.modulo(divisor),
                    _ => return None,
                }
            }
            _ => return None,
        };
        (!affine.is_poisoned()).then_some(affine)
    }
}

impl From<&Affine> for Expr {
    fn from(affine: &Affine) -> Self {
        let terms = affine.terms().iter().map(|(term, factor)| {
            let term = match term {
                Term::Variable(name) => Self::name(name),
                Term::Floor(dividend, divisor) => Self::from(dividend).binary(BinaryOp::FloorDiv, Self::int(*divisor)),
            };
            (if factor.abs() == 1 { term } else { Self::int(factor.abs()).binary(BinaryOp::Mul, term) }, *factor < 0)
        });
        let constant = affine.constant_term();
        if affine.terms().is_empty() {
            return Self::int(constant);
        }
        let mut terms: Vec<_> =
            terms.chain((constant != 0).then(|| (Self::int(constant.abs()), constant < 0))).collect();
        let (first, is_negative) = terms.remove(terms.iter().position(|term| !term.1).unwrap_or(0));
        let first = if is_negative { Self::new(Head::Negate, [first]) } else { first };
        terms.into_iter().fold(first, |sum, (term, is_negative)| {
            sum.binary(if is_negative { BinaryOp::Sub } else { BinaryOp::Add }, term)
        })
    }
}

/// What is added stands on one side, and what is subtracted on the other.
impl From<&Condition> for Expr {
    fn from(condition: &Condition) -> Self {
        let affine = condition.affine();
        let subtracted = affine.terms().iter().filter(|term| term.1 < 0);
        let less = subtracted.fold(Affine::default(), |sum, (term, factor)| sum - Affine::from(term.clone()) * *factor);
        let (more, constant) = (affine.clone() + less.clone() - affine.constant_term(), affine.constant_term());
        let (less, op, more) = match condition {
            Condition::Zero(_) => (more, BinaryOp::EQ, less - constant),
            Condition::NonNegative(_) if constant < 0 => (less - constant - 1, BinaryOp::LT, more),
            Condition::NonNegative(_) => (less, BinaryOp::LE, more + constant),
        };
        Self::from(&less).binary(op, Self::from(&more))
    }
}

impl From<&Set> for Expr {
    fn from(set: &Set) -> Self {
        let join = |op, all: Vec<Self>| {
            let joined = all.into_iter().reduce(|left, right| left.binary(op, right));
            joined.unwrap_or(Self::new(Head::Bool(op == BinaryOp::And), []))
        };
        let pieces = set.pieces().iter().map(|piece| join(BinaryOp::And, piece.iter().map(Self::from).collect()));
        join(BinaryOp::Or, pieces.collect())
    }
}

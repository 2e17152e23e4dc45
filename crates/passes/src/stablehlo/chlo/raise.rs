//! A function has one formula, on scalars. It is built aside, and each of its operations is then
//! written as the one of StableHLO that does the same to a whole tensor.

use std::f64::consts::LN_2;

use terrace_dialects::stablehlo::*;
use terrace_dialects::{arith, complex, math};
use terrace_ir::declare::Declaration;
use terrace_ir::prelude::*;

use super::spread_like;
use crate::conversion::{Replacement, replacements};
use crate::lower::expand_in_place;
use crate::stablehlo::scalar::{Formula, PREDICATES, atan2, log, log_plus_one};
use crate::term::{self, Term};

/// Lists operations of StableHLO, each with those on scalars that it can stand for.
macro_rules! counterparts {
    ($($whole:ty: $($scalar:ty),*;)*) => { &[$($((<$scalar>::DECLARATION, <$whole>::DECLARATION)),*),*] };
}

const COUNTERPARTS: &[(&Declaration, &Declaration)] = counterparts! {
    AddOp: arith::AddFOp, arith::AddIOp;
    SubtractOp: arith::SubFOp, arith::SubIOp;
    MultiplyOp: arith::MulFOp, arith::MulIOp;
    DivideOp: arith::DivFOp;
    NegateOp: arith::NegFOp;
    AndOp: arith::AndIOp;
    OrOp: arith::OrIOp;
    XorOp: arith::XOrIOp;
    ShiftLeftOp: arith::ShLIOp;
    ShiftRightLogicalOp: arith::ShRUIOp;
    CompareOp: arith::CmpFOp, arith::CmpIOp;
    SelectOp: arith::SelectOp;
    ConvertOp: arith::ExtFOp, arith::TruncFOp;
    BitcastConvertOp: arith::BitcastOp;
    AbsOp: math::AbsFOp, complex::AbsOp;
    FloorOp: math::FloorOp;
    RoundNearestEvenOp: math::RoundEvenOp;
    SqrtOp: math::SqrtOp;
    PowerOp: math::PowFOp;
    ExponentialOp: math::ExpOp;
    ExponentialMinusOneOp: math::ExpM1Op;
    LogOp: math::LogOp;
    LogPlusOneOp: math::Log1pOp;
    SineOp: math::SinOp, complex::SinOp;
    CosineOp: math::CosOp, complex::CosOp;
    TanOp: math::TanOp, complex::TanOp;
    Atan2Op: math::Atan2Op;
    RealOp: complex::ReOp;
    ImagOp: complex::ImOp;
    ComplexOp: complex::CreateOp;
};

/// The operations of `math` that have no counterpart.
const EXPANSIONS: &[Replacement] = replacements! {
    math::AsinOp => |b, op| expand(b, *op, |x| atan2(x, ((1.0 - x) * (x + 1.0)).sqrt())),
    math::AcosOp => |b, op| expand(b, *op, |x| atan2(((1.0 - x) * (x + 1.0)).sqrt(), x)),
    math::AtanOp => |b, op| expand(b, *op, |x| atan2(x, x.constant(1.0))),
    math::AsinhOp => |b, op| expand(b, *op, asinh),
    math::AcoshOp => |b, op| expand(b, *op, acosh),
    math::AtanhOp => |b, op| expand(b, *op, |x| (log_plus_one(x) - log_plus_one(-x)) * 0.5),
    math::ErfOp => |b, op| expand(b, *op, from_library::<math::ErfOp>),
    math::ErfcOp => |b, op| expand(b, *op, from_library::<math::ErfcOp>),
    math::CopySignOp => |b, op| term::expand(b, *op, &|[size, sign]| size.abs().times_sign_of(sign)),
};

pub fn raise(b: &mut Builder, op: Operation, formula: Formula) -> Option<Values> {
    let (operands, model, mut result) = (Values::from(op.operands(b)), op.result(b).ty(b), None);
    let elements: Types = operands.iter().map(|operand| operand.ty(b).element(b)).collect();
    let aside = b.region(&elements, |b, scalars| {
        let scalar = term::build(b, scalars, |scalars| formula(scalars).into());
        result = Some(ReturnOp::build(b, &scalar).finish());
    });
    let (block, end) = (aside.entry(b)?, result?);
    spell_out(b, block);
    let mut raised = Raised { like: operands[0], model, tensors: Mapping::default() };
    raised.tensors.extend(block.arguments(b), &operands);
    let is_whole = block.body(b).into_iter().try_for_each(|scalar| raised.operation(b, scalar));
    let result = is_whole.and_then(|()| raised.tensor(b, end.values(b)[0]));
    b.erase_block(block);
    Some(smallvec![result?])
}

/// Applies the expansions, and erases what folding has left unused.
fn spell_out(b: &mut Builder, block: Block) {
    for op in block.body(b) {
        let expansion = EXPANSIONS.iter().find(|(own, _)| std::ptr::eq(*own, op.declaration(b)));
        if let Some(values) = expansion.and_then(|(_, expand)| expand(&mut b.at(InsertionPoint::before(op)), op)) {
            b.replace(op, &values);
        }
    }
    for op in block.body(b).into_iter().rev() {
        if op.is_unused(b) {
            b.erase(op);
        }
    }
}

/// The tensor that stands for each scalar so far.
struct Raised {
    like: Value,
    model: Type,
    tensors: Mapping,
}

impl Raised {
    fn operation(&mut self, b: &mut Builder, op: Operation) -> Option<()> {
        if op.is::<arith::ConstantOp>(b) || op.is::<complex::ConstantOp>(b) {
            return Some(());
        }
        let &(_, counterpart) = COUNTERPARTS.iter().find(|(own, _)| std::ptr::eq(*own, op.declaration(b)))?;
        let mut state = OperationState::new(b.ctx.operation(counterpart), b.location);
        for scalar in Values::from(op.operands(b)) {
            state.add_operands(&[self.tensor(b, scalar)?]);
        }
        if op.attribute(b, "predicate").is_some() {
            let float = op.cast::<arith::CmpFOp>(b).map(|op| op.predicate(b));
            let signed = op.cast::<arith::CmpIOp>(b).map(|op| op.predicate(b));
            state.set(
                b,
                "comparison_direction",
                PREDICATES.iter().find(|row| Some(row.1) == float || Some(row.2) == signed)?.0,
            );
        }
        state.result_types = smallvec![self.model.with_element(b, op.result(b).ty(b))];
        self.tensors.insert(op.result(b), b.insert(&state).result(b));
        Some(())
    }

    /// A constant is spread out where it is first needed.
    fn tensor(&mut self, b: &mut Builder, scalar: Value) -> Option<Value> {
        if self.tensors.get(scalar).is_none() {
            self.tensors.insert(scalar, spread_like(b, scalar.constant(b)?, scalar.ty(b), self.like)?);
        }
        self.tensors.get(scalar)
    }
}

/// Builds a function of the operand of `op`, in at least `f32`.
fn expand(b: &mut Builder, op: Operation, formula: fn(Term) -> Term) -> Option<Values> {
    let [operand] = op.operand_array(b);
    Some(term::build(b, &[operand], |x| formula(x[0].widened()).to(x[0].element()).into()))
}

/// The formula that `expand-math` has.
fn from_library<T: View>(x: Term) -> Term {
    x.derive(|b| expand_in_place(b, T::DECLARATION, &[x.value]).expect("the function has an expansion")[0])
}

fn asinh(x: Term) -> Term {
    let (size, square) = (x.abs(), x * x);
    log_plus_one(size + square / ((square + 1.0).sqrt() + 1.0))
        .unless(size.above(1e10), log(size) + LN_2)
        .times_sign_of(x)
}

fn acosh(x: Term) -> Term {
    log_plus_one(x - 1.0 + (x - 1.0).sqrt() * (x + 1.0).sqrt()).unless(x.above(1e10), log(x) + LN_2)
}

//! `affine-expand-index-ops`: spells out `affine.linearize_index` and `affine.delinearize_index`.
//!
//! ```mlir
//! %0 = affine.linearize_index [%i, %j] by (4, 8)   =>   %scaled = arith.muli %i, %c8 overflow<nsw>
//!                                                       %0 = arith.addi %scaled, %j overflow<nsw>
//! ```

use std::cmp::Reverse;

use terrace_dialects::affine::{AffineBuilder, DelinearizeIndexOp, Extent, LinearizeIndexOp};
use terrace_dialects::arith::{self, ArithBuilder, IntegerPredicate, Overflow};
use terrace_ir::pass::prelude::*;

/// The expansion into `arith`.
pub static EXPAND_INDEX_OPS: Pass = Pass {
    name: "affine-expand-index-ops",
    summary: "Turns `affine.linearize_index` and `affine.delinearize_index` into `arith`.",
    options: &[],
    scope: Scope::Local,
    run: |pass, root| expand(pass, root, pattern!(expand_linearize), pattern!(expand_delinearize)),
};

/// The expansion into `affine.apply`.
pub static EXPAND_INDEX_OPS_AS_AFFINE: Pass = Pass {
    name: "affine-expand-index-ops-as-affine",
    summary: "Turns `affine.linearize_index` and `affine.delinearize_index` into `affine.apply`.",
    options: &[],
    scope: Scope::Local,
    run: |pass, root| expand(pass, root, pattern!(apply_linearize), pattern!(apply_delinearize)),
};

/// The sum of the digits times their strides. The terms that more loops leave unchanged come
/// first, so that partial sums can be hoisted.
pub fn linearize(b: &mut Builder, op: LinearizeIndexOp) -> Option<Values> {
    let digits = Values::from(op.multi_index(b));
    let Some((&last, leading)) = digits.split_last() else { return Some(smallvec![b.index(0)]) };
    let strides = strides(b, &op.extents(b), if op.disjoint(b) { NEITHER } else { Overflow::SIGNED })?;
    let scale = |(&digit, stride)| (multiply(b, digit, stride, Overflow::SIGNED), digit);
    let mut terms: Vec<_> = leading.iter().zip(strides).map(scale).chain([(last, last)]).collect();
    terms.sort_by_cached_key(|&(_, digit)| {
        let loops = op.ancestors(b).filter(|outer| outer.has(b, Traits::LOOP));
        Reverse(loops.take_while(|&outer| !digit.is_defined_inside(b, outer)).count())
    });
    Some(terms.into_iter().map(|(term, _)| term).reduce(|sum, term| add(b, sum, term)).into_iter().collect())
}

/// Each digit is taken from the index itself, so that none waits for another.
pub fn delinearize(b: &mut Builder, op: DelinearizeIndexOp) -> Option<Values> {
    let (index, extents) = (op.linear_index(b), op.extents(b));
    if extents.len() < 2 {
        return Some(smallvec![index; extents.len()]);
    }
    let (strides, zero) = (strides(b, &extents, NEITHER)?, b.index(0));
    let mut digits: Values = smallvec![arith::FloorDivSIOp::build(b, index, strides[0]).value()];
    for (position, &stride) in strides.iter().enumerate() {
        let remainder = arith::RemSIOp::build(b, index, stride).value();
        let is_negative = arith::CmpIOp::build(b, remainder, zero).with("predicate", IntegerPredicate::Slt).value();
        let raised = add(b, remainder, stride);
        let rest = arith::SelectOp::build(b, is_negative, raised, remainder).value();
        digits.push(strides.get(position + 1).map_or(rest, |&next| arith::DivSIOp::build(b, rest, next).value()));
    }
    Some(digits)
}

const NEITHER: Overflow = Overflow(Overflow::SIGNED.0 | Overflow::UNSIGNED.0);

fn expand(pass: &mut PassContext, root: Operation, linearize: Pattern, delinearize: Pattern) -> Result {
    let patterns = PatternSet::default().with(LinearizeIndexOp::DECLARATION, linearize);
    pass.apply_greedily(
        root,
        &patterns.with(DelinearizeIndexOp::DECLARATION, delinearize),
        GreedyOptions { top_down: false, ..GreedyOptions::default() },
    );
    Ok(())
}

fn expand_linearize(b: &mut Builder, op: LinearizeIndexOp) -> Option<()> {
    linearize(b, op).map(|index| b.replace(op, &index))
}

fn expand_delinearize(b: &mut Builder, op: DelinearizeIndexOp) -> Option<()> {
    delinearize(b, op).map(|digits| b.replace(op, &digits))
}

fn apply_linearize(b: &mut Builder, op: LinearizeIndexOp) -> Option<()> {
    let digits: Vec<_> = op.multi_index(b).iter().map(|&digit| FoldResult::Value(digit)).collect();
    let strides = affine_strides(b, &op.extents(b));
    let (count, inputs) = (digits.len(), [digits, strides, vec![FoldResult::index(b, 1)]].concat());
    let term = |at| AffineExpr::symbol(at) * AffineExpr::symbol(count + at);
    let index = b.evaluate((0..count).fold(AffineExpr::from(0), |sum, at| sum + term(at)), &inputs);
    let index = b.index_of(index);
    b.replace(op, &[index]);
    Some(())
}

fn apply_delinearize(b: &mut Builder, op: DelinearizeIndexOp) -> Option<()> {
    let (mut rest, mut digits, d0, s0) =
        (op.linear_index(b).into(), Vec::new(), AffineExpr::dim(0), AffineExpr::symbol(0));
    for stride in affine_strides(b, &op.extents(b)) {
        let [quotient, remainder] =
            [d0.floor_div(&s0), &d0 % &s0].map(|expr| b.apply(&AffineMap::new(1, 1, [expr]), &[rest, stride]));
        digits.push(quotient);
        rest = remainder;
    }
    let digits: Values = digits.into_iter().chain([rest]).map(|digit| b.index_of(digit)).collect();
    b.replace(op, &digits);
    Some(())
}

/// The stride of each digit but the last, unless the product of the constant extents overflows.
fn strides(b: &mut Builder, extents: &[Extent], flags: Overflow) -> Option<Values> {
    let inner = || extents.iter().skip(1).flatten().rev();
    let constant = |b: &Builder, extent: &FoldResult| {
        if let FoldResult::Constant(_) = extent { extent.as_integer(b) } else { None }
    };
    inner().filter_map(|extent| constant(b, extent)).try_fold(1, i64::checked_mul)?;
    let (mut known, mut unknown, mut strides) = (1, None, Values::new());
    for extent in inner() {
        known *= constant(b, extent).unwrap_or(1);
        if let FoldResult::Value(value) = *extent {
            unknown = Some(unknown.map_or(value, |product| multiply(b, product, value, flags)));
        }
        let stride = unknown.filter(|_| known == 1).unwrap_or_else(|| {
            let known = b.index(known);
            unknown.map_or(known, |product| multiply(b, product, known, flags))
        });
        strides.insert(0, stride);
    }
    Some(strides)
}

fn affine_strides(b: &mut Builder, extents: &[Extent]) -> Vec<FoldResult> {
    let (mut stride, mut strides) = (FoldResult::index(b, 1), Vec::new());
    for &extent in extents.iter().skip(1).flatten().rev() {
        stride = b.evaluate(AffineExpr::symbol(0) * AffineExpr::symbol(1), &[stride, extent]);
        strides.insert(0, stride);
    }
    strides
}

fn multiply(b: &mut Builder, lhs: Value, rhs: Value, flags: Overflow) -> Value {
    arith::MulIOp::build(b, lhs, rhs).with("overflowFlags", flags).value()
}

fn add(b: &mut Builder, lhs: Value, rhs: Value) -> Value {
    arith::AddIOp::build(b, lhs, rhs).with("overflowFlags", Overflow::SIGNED).value()
}

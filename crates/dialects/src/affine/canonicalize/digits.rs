//! `affine.linearize_index` and `affine.delinearize_index`: dropping digits that say nothing, and
//! cancelling one against the other.

use terrace_ir::prelude::*;

use crate::affine::compose::is_founded;
use crate::affine::validity::precedes;
use crate::affine::{AffineBuilder, DelinearizeIndexOp, Extent, LinearizeIndexOp};
use crate::arith::ArithBuilder;
use crate::shaped::{Mixed, inline_constants, split_mixed};

pub fn fold_delinearize(ir: &mut Ir, op: DelinearizeIndexOp) -> Option<Folded> {
    if inline_basis(ir, *op, op.mixed_basis(ir), |extent| extent > 0) {
        return Some(Folded::InPlace);
    }
    if op.results(ir).len() == 1 {
        return Some(op.linear_index(ir).into());
    }
    let (mut rest, mut digits) = (op.linear_index(ir).constant_integer(ir)?, Vec::new());
    for &extent in op.extents(ir).get(1..)?.iter().rev() {
        let extent = constant(ir, extent).filter(|&extent| extent > 0)?;
        digits.push(rest.rem_euclid(extent));
        rest = rest.div_euclid(extent);
    }
    Some(Folded::To(digits.into_iter().chain([rest]).rev().map(|digit| FoldResult::index(ir, digit)).collect()))
}

pub fn fold_linearize(ir: &mut Ir, op: LinearizeIndexOp) -> Option<Folded> {
    if inline_basis(ir, *op, op.mixed_basis(ir), |extent| extent != DYNAMIC) {
        return Some(Folded::InPlace);
    }
    if let &[only] = op.multi_index(ir) {
        return Some(only.into());
    }
    let append = |sum: i64, (digit, extent): (&Value, Extent)| {
        sum.checked_mul(extent.map_or(Some(0), |extent| extent.as_integer(ir))?)?
            .checked_add(digit.constant_integer(ir)?)
    };
    Some(FoldResult::index(ir, op.multi_index(ir).iter().zip(op.extents(ir)).try_fold(0, append)?).into())
}

/// A digit whose extent is 1 is 0.
pub fn drop_unit_extents(b: &mut Builder, op: DelinearizeIndexOp) -> Option<()> {
    let extents = op.extents(b);
    let kept: Vec<_> = extents.iter().copied().filter(|&extent| constant(b, extent) != Some(1)).collect();
    let zero = (kept.len() < extents.len()).then(|| b.index(0))?;
    let index = op.linear_index(b);
    let mut digits = if kept.is_empty() { Values::new() } else { b.delinearize(index, &kept) }.into_iter();
    let digit = |&extent: &Extent| if constant(b, extent) == Some(1) { Some(zero) } else { digits.next() };
    let digits: Values = extents.iter().map(digit).collect::<Option<_>>()?;
    b.replace(op, &digits);
    Some(())
}

/// Where both end in the same extents, the last digits come back as they went in.
pub fn cancel_last_digits(b: &mut Builder, op: DelinearizeIndexOp) -> Option<()> {
    let source = disjoint_source(b, op)?;
    let (theirs, ours) = (source.extents(b), op.extents(b));
    let count = theirs[1..].iter().rev().zip(ours[1..].iter().rev()).take_while(|(a, b)| a == b).count();
    let mut digits = (count > 0).then(|| leading_digits(b, op, source, count, count))?;
    digits.extend_from_slice(&source.multi_index(b)[theirs.len() - count..]);
    b.replace(op, &digits);
    Some(())
}

/// If the last extent going in is the product of several coming out, only the last digit is split among those.
pub fn split_last_digit(b: &mut Builder, op: DelinearizeIndexOp) -> Option<()> {
    let source = disjoint_source(b, op)?;
    let (whole, extents) = (constant(b, *source.extents(b)[1..].last()?)?, op.extents(b));
    let mut products = extents[1..].iter().rev().scan(1_i64, |product, &extent| {
        *product = product.checked_mul(constant(b, extent)?)?;
        Some(*product)
    });
    let count = products.position(|product| product == whole).filter(|&last| last > 0)? + 1;
    let (mut digits, last) = (leading_digits(b, op, source, 1, count), *source.multi_index(b).last()?);
    digits.extend(b.delinearize(last, &extents[extents.len() - count..]));
    b.replace(op, &digits);
    Some(())
}

pub fn drop_leading_zero(b: &mut Builder, op: LinearizeIndexOp) -> Option<()> {
    let digits: Vec<_> = digits_of(b, op);
    let (_, rest) = digits.split_first().filter(|((first, _), _)| first.constant_integer(b) == Some(0))?;
    relinearize(b, op, rest)
}

/// A digit whose extent is 1 adds nothing if it is 0, as it must be if the digits are disjoint.
pub fn drop_unit_digits(b: &mut Builder, op: LinearizeIndexOp) -> Option<()> {
    let mut digits = digits_of(b, op);
    digits.retain(|&(digit, extent)| {
        constant(b, extent) != Some(1) || !op.disjoint(b) && digit.constant_integer(b) != Some(0)
    });
    (digits.len() < op.multi_index(b).len()).then(|| relinearize(b, op, &digits))?
}

/// Neighbouring digits that are joined as they were split need not be split.
pub fn merge_split_digits(b: &mut Builder, op: LinearizeIndexOp) -> Option<()> {
    let mut digits = digits_of(b, op);
    let (start, (source, length)) =
        (0..digits.len()).find_map(|start| Some((start, run_at(b, op, &digits, start)?)))?;
    let (first, index, mut extents) = (digits[start].0.position(b), source.linear_index(b), source.extents(b));
    let joined: Vec<_> = digits[start..start + length].iter().map(|&(_, extent)| extent).collect();
    let mut before = b.at(InsertionPoint::before(source));
    let extent = product(&mut before, &joined);
    if length == extents.len() {
        digits.splice(start..start + length, [(index, extent)]);
        return relinearize(b, op, &digits);
    }
    // Other users of the run get it from a second split. An outer extent of 1 would promise them too much.
    let own: Vec<_> = extents.splice(first..first + length, [extent]).collect();
    let mut parts = before.delinearize(index, &extents);
    digits.splice(start..start + length, [(parts[first], extent)]);
    let run =
        before.delinearize(parts.remove(first), if constant(&before, joined[0]) == Some(1) { &own } else { &joined });
    parts.insert_from_slice(first, &run);
    relinearize(b, op, &digits)?;
    b.replace(source, &parts);
    Some(())
}

/// The split that two or more digits from `start` on come from, with their extents, and how many they are.
fn run_at(
    ir: &Ir,
    op: LinearizeIndexOp,
    digits: &[(Value, Extent)],
    start: usize,
) -> Option<(DelinearizeIndexOp, usize)> {
    let ((digit, extent), rest) = digits[start..].split_first()?;
    let source = digit.defined_by::<DelinearizeIndexOp>(ir).filter(|&source| is_founded(ir, *source))?;
    let (first, extents) = (digit.position(ir), source.extents(ir));
    let is_outermost = first == 0 && (start == 0 || op.disjoint(ir) && extents[0].is_none());
    // The product of the extents is computed ahead of the split.
    let is_ready = |value: Value| {
        value
            .defining_op(ir)
            .map_or(value.parent_block(ir) == source.parent_block(ir), |maker| precedes(ir, maker, *source))
    };
    let starts = *extent == extents[first]
        || is_outermost && !matches!(*extent, Some(FoldResult::Value(value)) if !is_ready(value));
    let following = source.results(ir).zip(extents).skip(first + 1);
    let length = 1 + rest.iter().zip(following).take_while(|&(&ours, theirs)| ours == theirs).count();
    (starts && length > 1).then_some((source, length))
}

fn product(b: &mut Builder, extents: &[Extent]) -> Extent {
    let factors: Mixed = extents.iter().copied().collect::<Option<_>>()?;
    let product = (0..factors.len()).map(AffineExpr::symbol).reduce(|product, factor| product * factor)?;
    Some(b.evaluate(product, &factors))
}

fn constant(ir: &Ir, extent: Extent) -> Option<i64> {
    extent?.as_integer(ir)
}

/// Writes the constants of a basis into the operation, and says whether there were any.
fn inline_basis(ir: &mut Ir, op: Operation, old: Mixed, is_allowed: fn(i64) -> bool) -> bool {
    let mut basis = old.clone();
    inline_constants(ir, &mut basis, is_allowed);
    if basis != old {
        let (values, numbers) = split_mixed(ir, &basis);
        ir.set_operand_group(op, "dynamic_basis", &values);
        ir.set_attribute(op, "static_basis", &numbers[..]);
    }
    basis != old
}

fn disjoint_source(ir: &Ir, op: DelinearizeIndexOp) -> Option<LinearizeIndexOp> {
    let source = op.linear_index(ir).defined_by::<LinearizeIndexOp>(ir)?;
    (source.disjoint(ir) && !source.multi_index(ir).is_empty() && !op.results(ir).is_empty()).then_some(source)
}

/// All but the last `split` digits of `op`, from all but the last `joined` digits of its `source`.
fn leading_digits(
    b: &mut Builder,
    op: DelinearizeIndexOp,
    source: LinearizeIndexOp,
    joined: usize,
    split: usize,
) -> Values {
    let (digits, extents) = (digits_of(b, source), op.extents(b));
    let index = b.linearize(&digits[..digits.len() - joined], true);
    b.delinearize(index, &extents[..extents.len() - split])
}

fn digits_of(ir: &Ir, op: LinearizeIndexOp) -> Vec<(Value, Extent)> {
    op.multi_index(ir).iter().copied().zip(op.extents(ir)).collect()
}

fn relinearize(b: &mut Builder, op: LinearizeIndexOp, digits: &[(Value, Extent)]) -> Option<()> {
    let is_disjoint = op.disjoint(b);
    let index = b.linearize(digits, is_disjoint);
    b.replace(op, &[index]);
    Some(())
}

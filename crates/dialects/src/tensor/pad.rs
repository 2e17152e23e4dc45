//! The canonical forms of `tensor.pad`.

use terrace_ir::prelude::*;

use super::generate::padded_type;
use super::{CastOp, ExtractSliceOp, PadOp, before_cast, joined_type, knows_as_much};
use crate::affine::AffineBuilder;
use crate::linalg::canonicalize::fill;
use crate::shaped::{
    Mixed, MixedSlice, ShapeBuilder, are_all, inline_constants, replace_with_cast, set_result_type, split_mixed,
    static_numbers,
};

pub(super) const PATTERNS: [Pattern; 7] = [
    pattern!(drop_empty_padding),
    pattern!(pad_before_cast),
    pattern!(pad_to_cast_type),
    pattern!(merge_orthogonal_paddings),
    pattern!(inline_constant_padding),
    pattern!(merge_paddings),
    pattern!(fill::fill_after_pad),
];

impl PadOp {
    /// The value of every added element, if it does not depend on the position.
    pub fn constant_padding(self, ir: &Ir) -> Option<Value> {
        let [value] = *self.region(ir).entry(ir)?.yielded(ir) else { return None };
        (value.constant(ir).is_some() || !value.is_defined_inside(ir, self)).then_some(value)
    }

    /// The low and the high amounts, with numbers for those that are constants.
    pub fn known_amounts(self, ir: &Ir) -> [Mixed; 2] {
        [self.mixed_low(ir), self.mixed_high(ir)].map(|mut amounts| {
            inline_constants(ir, &mut amounts, |_| true);
            amounts
        })
    }

    /// Builds the size of a dimension of the result from the operands.
    pub fn padded_size(self, b: &mut Builder, dimension: usize) -> FoldResult {
        let size = self.result(b).ty(b).shape(b)[dimension];
        if size != DYNAMIC {
            return FoldResult::index(b, size);
        }
        let parts = [b.size(self.source(b), dimension), self.mixed_low(b)[dimension], self.mixed_high(b)[dimension]];
        b.evaluate(AffineExpr::symbol(0) + AffineExpr::symbol(1) + AffineExpr::symbol(2), &parts)
    }

    /// Whether it takes elements away, which a negative amount does.
    pub fn crops(self, ir: &Ir) -> bool {
        let amounts = self.mixed_low(ir).into_iter().chain(self.mixed_high(ir));
        amounts.filter_map(|amount| amount.as_integer(ir)).any(|amount| amount < 0)
    }
}

pub(super) fn fold(ir: &mut Ir, op: PadOp) -> Option<Folded> {
    let (source, ty) = (op.source(ir), op.result(ir).ty(ir));
    (source.ty(ir) == ty && ty.has_static_shape(ir) && !op.nofold(ir) && !op.crops(ir)).then(|| source.into())
}

fn drop_empty_padding(b: &mut Builder, op: PadOp) -> Option<()> {
    let (source, ty) = (op.source(b), op.result(b).ty(b));
    let is_empty = are_all(b, &op.mixed_low(b), 0) && are_all(b, &op.mixed_high(b), 0);
    (is_empty && !op.nofold(b) && source.ty(b).has_compatible_shape(b, ty)).then(|| replace_with_cast(b, op, source))?
}

fn pad_before_cast(b: &mut Builder, op: PadOp) -> Option<()> {
    let (source, low, high) = (before_cast(b, op.source(b))?, op.mixed_low(b), op.mixed_high(b));
    repad(b, op, source, &low, &high)
}

/// The result's type may know sizes that the operands do not, so it takes them from a cast.
fn pad_to_cast_type(b: &mut Builder, op: PadOp) -> Option<()> {
    let result = op.result(b);
    let cast = result.users(b).next().filter(|_| result.has_one_use(b))?.cast::<CastOp>(b)?;
    let ty = Some(cast.dest(b).ty(b)).filter(|&ty| knows_as_much(b, ty, result.ty(b)))?;
    b.set_type(result, ty);
    b.replace(cast, &[result]);
    Some(())
}

/// Constant amounts are written in place, when that tells a size of the result.
fn inline_constant_padding(b: &mut Builder, op: PadOp) -> Option<()> {
    let (source, [low, high]) = (op.source(b), op.known_amounts(b));
    (result_type(b, op, source.ty(b), &low, &high)? != op.result(b).ty(b)).then(|| repad(b, op, source, &low, &high))?
}

/// Padding twice with one value is padding once by the sums.
fn merge_paddings(b: &mut Builder, op: PadOp) -> Option<()> {
    let first = op.source(b).defined_by::<PadOp>(b).filter(|&first| first != op)?;
    let is_plain = |pad: PadOp| !pad.nofold(b) && !pad.crops(b);
    (is_plain(first) && is_plain(op) && first.constant_padding(b)? == op.constant_padding(b)?).then_some(())?;
    let add = |b: &mut Builder, ours: Mixed, theirs: Mixed| -> Mixed {
        let sum = AffineMap::new(2, 0, [AffineExpr::dim(0) + AffineExpr::dim(1)]);
        ours.into_iter().zip(theirs).map(|(ours, theirs)| b.apply(&sum, &[ours, theirs])).collect()
    };
    let (source, lows, highs) =
        (first.source(b), (op.mixed_low(b), first.mixed_low(b)), (op.mixed_high(b), first.mixed_high(b)));
    let (high, low) = (add(b, highs.0, highs.1), add(b, lows.0, lows.1));
    repad(b, op, source, &low, &high)
}

/// A padded slice of a padded slice, as tiling one dimension after another leaves it, is one padded slice.
fn merge_orthogonal_paddings(b: &mut Builder, op: PadOp) -> Option<()> {
    let (padded, inner) = padded_tile(b, op)?;
    let first = padded.defined_by::<PadOp>(b).filter(|&first| first != op && !first.nofold(b))?;
    let (source, mut slice) = padded_tile(b, first)?;
    (op.constant_padding(b)?.constant(b)? == first.constant_padding(b)?.constant(b)?).then_some(())?;
    let (low, mut high, is_zero) = (op.mixed_low(b), op.mixed_high(b), |amount| are_all(b, &[amount], 0));
    for (dimension, earlier) in first.mixed_high(b).into_iter().enumerate() {
        let (offset, size) = (inner.offsets[dimension], inner.sizes[dimension]);
        if is_zero(earlier) {
            slice.sizes[dimension] = size;
            if !is_zero(offset) {
                is_zero(std::mem::replace(&mut slice.offsets[dimension], offset)).then_some(())?;
            }
        } else {
            let is_whole = is_zero(offset) && size.as_integer(b) == Some(padded.ty(b).shape(b)[dimension]);
            (is_whole && is_zero(std::mem::replace(&mut high[dimension], earlier))).then_some(())?;
        }
    }
    slice.is_inside(b, source.ty(b)).then_some(())?;
    let tile = b.slice(source, &slice);
    repad(b, op, tile, &low, &high)
}

/// The tensor and the contiguous slice of it, if `op` only adds to the ends of such a slice.
fn padded_tile(ir: &Ir, op: PadOp) -> Option<(Value, MixedSlice)> {
    let tile = op.source(ir).defined_by::<ExtractSliceOp>(ir)?;
    let slice = tile.mixed_slice(ir);
    let is_plain = are_all(ir, &slice.strides, 1) && !tile.dropped_dimensions(ir).contains(&true);
    (is_plain && are_all(ir, &op.mixed_low(ir), 0) && !op.crops(ir)).then(|| (tile.source(ir), slice))
}

/// All that would be known of the result with these operands, unless they contradict its type.
fn result_type(ir: &Ir, op: PadOp, source: Type, low: &[FoldResult], high: &[FoldResult]) -> Option<Type> {
    let padded = padded_type(ir, source, &static_numbers(ir, low), &static_numbers(ir, high));
    joined_type(ir, op.result(ir).ty(ir), padded)
        .filter(|ty| ty.shape(ir).iter().all(|&size| size >= 0 || size == DYNAMIC))
}

fn repad(b: &mut Builder, op: PadOp, source: Value, low: &[FoldResult], high: &[FoldResult]) -> Option<()> {
    let (result, ty) = (op.result(b), result_type(b, op, source.ty(b), low, high)?);
    b.set_operand_group(op, "source", &[source]);
    for (group, attribute, amounts) in [("low", "static_low", low), ("high", "static_high", high)] {
        let (values, numbers) = split_mixed(b, amounts);
        b.set_operand_group(op, group, &values);
        b.set_attribute(op, attribute, &numbers[..]);
    }
    set_result_type(b, result, ty);
    Some(())
}

//! Letting a reshape past a padding or another reshape that concerns other dimensions, so that an
//! expansion moves up and a collapse moves down until each meets a structured operation.

use terrace_dialects::shaped::{Mixed, ShapeBuilder, are_all};
use terrace_dialects::tensor::{CollapseShapeOp, ExpandShapeOp, PadOp};
use terrace_ir::prelude::*;

use super::reshapes::{consecutive, result_sizes};
use super::sole_producer;
use crate::linalg::pad::pad_like;

pub fn pad_before_collapse(b: &mut Builder, op: PadOp) -> Option<()> {
    let collapse = sole_producer(b, op.source(b))?.cast::<CollapseShapeOp>(b)?;
    let (source, groups, ty) = (collapse.source(b), collapse.groups(b), op.result(b).ty(b));
    let amounts = expanded_amounts(b, op, &groups)?;
    let shape = regrouped(&groups, source.ty(b).shape(b), ty.shape(b));
    let padded = pad_like(b, op, source, &amounts, &shape);
    let collapsed = b.collapse_as(padded, &groups, ty);
    b.replace(op, &[collapsed]);
    Some(())
}

pub fn expand_before_pad(b: &mut Builder, op: ExpandShapeOp) -> Option<()> {
    let pad = sole_producer(b, op.source(b))?.cast::<PadOp>(b)?;
    let (source, groups, shape) = (pad.source(b), op.groups(b), op.result(b).ty(b).shape(b.ir.ctx));
    let amounts = expanded_amounts(b, pad, &groups)?;
    let sizes = regrouped(&groups, &result_sizes(b, op), &b.sizes(source));
    let expanded = b.expand(source, &groups, &sizes);
    let padded = pad_like(b, pad, expanded, &amounts, shape);
    b.replace(op, &[padded]);
    Some(())
}

pub fn expand_before_collapse(b: &mut Builder, op: ExpandShapeOp) -> Option<()> {
    let collapse = op.source(b).defined_by::<CollapseShapeOp>(b)?;
    let (source, merged, split, ty) = (collapse.source(b), collapse.groups(b), op.groups(b), op.result(b).ty(b));
    let both_reshape = source.ty(b).rank(b).min(ty.rank(b)) > split.len() && !split.is_empty();
    let is_crossed = merged.iter().zip(&split).any(|(merged, split)| merged.len() > 1 && split.len() > 1);
    if !both_reshape || is_crossed || ty.encoding(b).is_some() {
        return None;
    }
    let (before, after) = (b.sizes(source), result_sizes(b, op));
    let (mut sizes, mut splits, mut merges) = (Mixed::new(), Vec::new(), Vec::new());
    for (merged, split) in merged.iter().zip(&split) {
        let (parts, known) = if split.len() > 1 { (split, &after) } else { (merged, &before) };
        sizes.extend(parts.iter().map(|&dimension| known[dimension]));
        splits.extend(vec![split.len(); merged.len()]);
        merges.extend(vec![merged.len(); split.len()]);
    }
    let expanded = b.expand(source, &consecutive(splits), &sizes);
    let collapsed = b.collapse_as(expanded, &consecutive(merges), ty);
    b.replace(op, &[collapsed]);
    Some(())
}

/// The amounts of `op` for each dimension of `groups`, if it leaves those that are split as they are.
fn expanded_amounts(ir: &Ir, op: PadOp, groups: &[Vec<usize>]) -> Option<[Mixed; 2]> {
    let ([low, high], from, to) = (op.known_amounts(ir), op.source(ir).ty(ir), op.result(ir).ty(ir));
    let is_untouched = |at: usize| are_all(ir, &[low[at], high[at]], 0) && from.shape(ir)[at] == to.shape(ir)[at];
    let is_apart =
        !groups.is_empty() && groups.iter().enumerate().all(|(at, group)| group.len() == 1 || is_untouched(at));
    op.constant_padding(ir).filter(|_| is_apart && from.encoding(ir).or(to.encoding(ir)).is_none())?;
    Some(
        [low, high]
            .map(|amounts| groups.iter().zip(amounts).flat_map(|(group, amount)| vec![amount; group.len()]).collect()),
    )
}

/// For each expanded dimension, its entry of `split` if it shares its group, and else the group's entry of `whole`.
fn regrouped<T: Copy>(groups: &[Vec<usize>], split: &[T], whole: &[T]) -> Vec<T> {
    let mut entries = split.to_vec();
    for (group, &entry) in groups.iter().zip(whole) {
        if let [only] = group[..] {
            entries[only] = entry;
        }
    }
    entries
}

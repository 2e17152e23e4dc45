//! The canonical forms of `expand_shape` and `collapse_shape`, on tensors and on memrefs: two in a
//! row become one or none, and a cast before one moves after it.

use terrace_ir::prelude::*;

use super::{
    Mixed, ShapeBuilder, collapsed_shape, groups_between, inline_constants, product, replace_with_cast, static_numbers,
};
use crate::arith::ArithBuilder;
use crate::memref::has_identity_layout;
use crate::{memref, tensor};

/// Any of the four operations.
#[derive(Clone, Debug)]
pub struct Regrouping {
    /// What is reshaped.
    pub source: Value,
    /// What it becomes.
    pub result: Value,
    /// For each dimension of the side that has fewer, those of the other side that make it up.
    pub groups: Vec<Vec<usize>>,
    /// The sizes of the result of an expansion; `None` for a collapse.
    pub sizes: Option<Mixed>,
}

impl Regrouping {
    /// The reshape that defines `result`, if one does.
    pub fn of(ir: &Ir, result: Value) -> Option<Self> {
        let op = result.defining_op(ir)?;
        let (groups, sizes) = None
            .or_else(|| op.cast::<tensor::CollapseShapeOp>(ir).map(|op| (op.groups(ir), None)))
            .or_else(|| op.cast::<memref::CollapseShapeOp>(ir).map(|op| (op.groups(ir), None)))
            .or_else(|| op.cast::<tensor::ExpandShapeOp>(ir).map(|op| (op.groups(ir), Some(op.mixed_output_shape(ir)))))
            .or_else(|| {
                op.cast::<memref::ExpandShapeOp>(ir).map(|op| (op.groups(ir), Some(op.mixed_output_shape(ir))))
            })?;
        let [source] = *op.operand_group(ir, 0) else { return None };
        Some(Self { source, result, groups, sizes })
    }

    /// Whether it is an `expand_shape`.
    pub fn expands(&self) -> bool {
        self.sizes.is_some()
    }

    /// The reshape that feeds `op`, and `op` itself.
    fn pair(ir: &Ir, op: Operation) -> Option<(Self, Self)> {
        let second = Self::of(ir, op.result(ir))?;
        Some((Self::of(ir, second.source).filter(|first| first.source != second.result)?, second))
    }
}

/// A reshape does nothing if it keeps the type, or undoes the one before it.
pub(crate) fn fold_regrouping(ir: &mut Ir, op: Operation) -> Option<Folded> {
    let Regrouping { source, result, .. } = Regrouping::of(ir, op.result(ir))?;
    let ty = result.ty(ir);
    if source.ty(ir) == ty {
        return Some(source.into());
    }
    if let Some(elements) = source.constant(ir).and_then(|constant| constant.as_dense(ir)) {
        return elements.reshape(ir, ty).map(Folded::from);
    }
    let (first, second) = Regrouping::pair(ir, op).filter(|(first, _)| first.source.ty(ir) == ty)?;
    // The number of elements settles one unknown size, but not two.
    let is_settled =
        |group: &Vec<usize>| group.iter().filter(|&&dimension| ty.shape(ir)[dimension] == DYNAMIC).count() < 2;
    let is_inverse = first.groups == second.groups && (first.expands() || first.groups.iter().all(is_settled));
    (is_inverse || ty.dynamic_size_count(ir) < 2).then(|| first.source.into())
}

/// Two reshapes in a row become one.
pub(crate) fn compose_reshapes(b: &mut Builder, op: Operation) -> Option<()> {
    let (first, second) = Regrouping::pair(b, op)?;
    let [from, between, to] = [first.source, first.result, second.result].map(|value| value.ty(b));
    [from, between, to].iter().all(|&ty| has_identity_layout(b, ty)).then_some(())?;
    let (shrinks, grows) = (from.rank(b) > to.rank(b), from.rank(b) < to.rank(b));
    let (fewer, more) = if shrinks { (&second.groups, &first.groups) } else { (&first.groups, &second.groups) };
    let groups = match (first.expands(), second.expands()) {
        (true, false) => coarsening(more, fewer)?,
        (false, true) if shrinks => refinement(from.shape(b), &first.groups, to.shape(b), &second.groups)?,
        (false, true) if grows => refinement(to.shape(b), &second.groups, from.shape(b), &first.groups)?,
        (false, true) => return None,
        _ => fewer.iter().map(|group| group.iter().flat_map(|&inner| more[inner].clone()).collect()).collect(),
    };
    let composed = match (second.sizes, first.sizes) {
        _ if shrinks => b.collapse_as(first.source, &groups, to),
        (Some(sizes), _) if grows => b.expand_as(first.source, &groups, &sizes, to),
        (_, Some(sizes)) if grows => {
            let merged: Mixed = second.groups.iter().map(|group| merged_size(b, &sizes, group)).collect();
            b.expand_as(first.source, &groups, &merged, to)
        }
        _ => first.source,
    };
    replace_with_cast(b, op, composed)
}

/// A collapse works on the source of a cast that only forgets.
pub(crate) fn collapse_before_cast(b: &mut Builder, op: Operation) -> Option<()> {
    let Regrouping { source, groups, .. } = Regrouping::of(b, op.result(b))?;
    let source = tensor::before_cast(b, source).or_else(|| {
        memref::before_cast(b, source).filter(|source| memref::collapsed_type(b, source.ty(b), &groups).is_some())
    })?;
    let collapsed = b.collapse(source, &groups);
    replace_with_cast(b, op, collapsed)
}

/// So does an expansion, if its sizes are constants wherever those of that source are known.
pub(crate) fn expand_before_cast(b: &mut Builder, op: Operation) -> Option<()> {
    let Regrouping { source: cast, groups, sizes, result } = Regrouping::of(b, op.result(b))?;
    let (source, old) = (tensor::before_cast(b, cast).or_else(|| memref::before_cast(b, cast))?, sizes?);
    let (ty, mut sizes) = (source.ty(b), old.clone());
    for (group, _) in groups.iter().zip(ty.shape(b)).filter(|&(_, &size)| size != DYNAMIC || ty.is_memref(b)) {
        inline_constants(b, &mut sizes[group[0]..][..group.len()], |size| size >= 0);
    }
    let (expanded, promised) = (static_numbers(b, &sizes), result.ty(b).shape(b));
    let shape = collapsed_shape(&expanded, &groups);
    super::refines(&expanded, promised).then_some(())?;
    let source = match ty.is_tensor(b) {
        true => {
            let narrowed = tensor::with_shape(b, ty, &shape);
            (sizes != old && narrowed.has_compatible_shape(b, ty)).then(|| b.cast_to(cast, narrowed))?
        }
        false => (*shape == *ty.shape(b)).then_some(source)?,
    };
    let expanded = b.expand(source, &groups, &sizes);
    replace_with_cast(b, op, expanded)
}

/// For two groupings of the same dimensions, the groups of `fine` that make up each of `coarse`.
fn coarsening(fine: &[Vec<usize>], coarse: &[Vec<usize>]) -> Option<Vec<Vec<usize>>> {
    let mut start = 0;
    let cover = |group: &Vec<usize>| {
        let end = start + 1 + fine[start..].iter().position(|part| part.last() == group.last())?;
        Some((std::mem::replace(&mut start, end)..end).collect())
    };
    coarse.iter().map(cover).collect()
}

/// For two shapes whose groups collapse to the same one, the groups that collapse `fine` to `coarse`.
fn refinement(
    fine: &[i64],
    fine_groups: &[Vec<usize>],
    coarse: &[i64],
    coarse_groups: &[Vec<usize>],
) -> Option<Vec<Vec<usize>>> {
    if fine_groups.is_empty() {
        return groups_between(fine, coarse);
    }
    let mut groups = Vec::new();
    for (ours, theirs) in fine_groups.iter().zip(coarse_groups) {
        let inner = groups_between(&fine[ours[0]..][..ours.len()], &coarse[theirs[0]..][..theirs.len()])?;
        groups.extend(inner.into_iter().map(|group| group.into_iter().map(|dimension| ours[dimension]).collect()));
    }
    Some(groups)
}

fn merged_size(b: &mut Builder, sizes: &[FoldResult], group: &[usize]) -> FoldResult {
    let known = group.iter().filter_map(|&dimension| sizes[dimension].as_integer(b)).fold(1, product);
    let mut merged = None;
    for size in group.iter().map(|&dimension| sizes[dimension]) {
        if let (FoldResult::Value(size), None) = (size, size.as_integer(b)) {
            merged = Some(merged.map_or(size, |merged| b.muli(merged, size)));
        }
    }
    if merged.is_none() && known != DYNAMIC {
        return FoldResult::index(b, known);
    }
    let known = b.index(known);
    merged.map_or(known, |merged| b.muli(merged, known)).into()
}

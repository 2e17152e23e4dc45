//! Reshapes. A reassociation such as `[[0, 1], [2]]` lists, for each dimension of the collapsed
//! type, the neighbouring dimensions of the expanded type that make it up.

use terrace_ir::declare::prelude::*;

use super::{display_sizes, product};

attribute_classes! {
    Groups: Vec<Vec<usize>> = "groups of dimensions such as `[[0, 1], [2]]`", |ctx, attribute| {
        let dimensions = |group: Vec<i64>| group.into_iter().map(|dimension| dimension.try_into().ok()).collect();
        ArrayOf::<ArrayOf<I64>>::get(ctx, attribute)?.into_iter().map(dimensions).collect()
    };
}

pub(crate) const EXPAND_FORMAT: &str = " $source $groups output_shape $mixed(output_shape, static_output_shape)\
                                        $attributes : $type(source) into $type(result)";
pub(crate) const COLLAPSE_FORMAT: &str = " $source $groups$attributes : $type(source) into $type(result)";
pub(crate) const RESHAPE_FORMAT: &str = " $source($shape)$attributes : $signature(operands, results)";

/// The attribute that stores a reassociation.
pub fn groups_attribute(ctx: &Context, groups: &[Vec<usize>]) -> Attribute {
    let dimension = |&dimension: &usize| ctx.integer_attribute(Type::I64, dimension as i64);
    ctx.array_attribute(groups.iter().map(|group| ctx.array_attribute(group.iter().map(dimension))))
}

/// The shape that is left when each group of dimensions of `expanded` is merged into one.
pub fn collapsed_shape(expanded: &[i64], groups: &[Vec<usize>]) -> SmallVec<[i64; 4]> {
    let merge = |group: &Vec<usize>| {
        let sizes = group.iter().map(|&dimension| expanded[dimension]);
        if sizes.clone().any(|size| size == DYNAMIC) { DYNAMIC } else { sizes.fold(1, product) }
    };
    groups.iter().map(merge).collect()
}

/// The groups that collapse `expanded` to `collapsed` whatever the unknown sizes are, given that the two hold
/// as many elements. A size of 1 that could go either way joins the later group.
pub fn groups_between(expanded: &[i64], collapsed: &[i64]) -> Option<Vec<Vec<usize>>> {
    let count = |sizes: &[i64]| sizes.iter().copied().fold(1, product);
    if collapsed.iter().filter(|&&size| size == DYNAMIC).count() > 1 || collapsed.contains(&0) {
        return None;
    }
    let (mut groups, mut start) = (Vec::new(), 0);
    for (dimension, &size) in collapsed.iter().enumerate() {
        let later = &collapsed[dimension + 1..];
        let is_end = |&end: &usize| match size {
            _ if later.is_empty() => end == expanded.len(),
            DYNAMIC => count(&expanded[end..]) == count(later),
            _ => count(&expanded[start..end]) == size,
        };
        let end = (start + 1..=expanded.len()).find(is_end)?;
        groups.push((std::mem::replace(&mut start, end)..end).collect());
    }
    (*collapsed_shape(expanded, &groups) == *collapsed).then_some(groups)
}

/// Checks that `groups` merges the dimensions of `expanded` into those of `collapsed`.
pub(crate) fn verify_groups(ir: &Ir, op: Operation, expanded: Type, collapsed: Type, groups: &[Vec<usize>]) -> Result {
    let (rank, needed) = (expanded.rank(ir), collapsed.rank(ir));
    ensure!(
        ir,
        op,
        needed <= rank,
        "goes the wrong way: `{}` has more dimensions than `{}`",
        collapsed.display(ir),
        expanded.display(ir)
    );
    ensure!(
        ir,
        op,
        groups.len() == needed,
        "needs {}, one for each dimension of `{}`, but has {}",
        counted(needed, "group"),
        collapsed.display(ir),
        groups.len()
    );
    ensure!(ir, op, groups.iter().all(|group| !group.is_empty()), "cannot have an empty group");
    ensure!(
        ir,
        op,
        groups.is_empty() || groups.iter().flatten().copied().eq(0..rank),
        "needs its groups to list the {} of `{}` once each and in order, from 0",
        counted(rank, "dimension"),
        expanded.display(ir)
    );
    let merged = collapsed_shape(expanded.shape(ir), groups);
    ensure!(
        ir,
        op,
        *merged == *collapsed.shape(ir),
        "groups the dimensions of `{}` into the sizes {}, which are not those of `{}`",
        expanded.display(ir),
        display_sizes(&merged),
        collapsed.display(ir)
    );
    super::verify_same_element(ir, op, expanded, collapsed)
}

/// Checks that `shape`, which holds the sizes of the operation's result, has as many as its rank.
pub(crate) fn verify_shape_operand(ir: &Ir, op: Operation, shape: Value) -> Result {
    let (list, result) = (shape.ty(ir), op.result(ir).ty(ir));
    ensure!(
        ir,
        op,
        result.is_unranked(ir) || list.shape(ir) == [result.rank(ir) as i64],
        "gives `{}`, so its `shape` must hold exactly {}, which `{}` does not promise",
        result.display(ir),
        counted(result.rank(ir), "size"),
        list.display(ir)
    );
    Ok(())
}

//! Naming one element, or one dimension, of a memref or a tensor.

use terrace_ir::prelude::*;

/// Checks that there is an index for each dimension of `container`.
pub(crate) fn verify_indices(ir: &Ir, op: Operation, container: Value, indices: &[Value]) -> Result {
    let (ty, given) = (container.ty(ir), indices.len());
    ensure!(ir, op, given == ty.rank(ir), "needs an index for each dimension of `{}`, but has {given}", ty.display(ir));
    Ok(())
}

/// The dimension of `source` that `index` names, if it is a constant and there is such a dimension.
pub(crate) fn queried_dimension(ir: &Ir, source: Value, index: Value) -> Option<usize> {
    usize::try_from(index.constant_integer(ir)?).ok().filter(|&dimension| dimension < source.ty(ir).rank(ir))
}

/// The size of a dimension, if the type knows it.
pub(crate) fn static_size(ir: &Ir, shaped: Value, dimension: usize) -> Option<FoldResult> {
    let size = shaped.ty(ir).shape(ir)[dimension];
    (size != DYNAMIC).then(|| FoldResult::index(ir, size))
}

/// The fold of `tensor.rank` and `memref.rank`.
pub(crate) fn fold_rank(ir: &mut Ir, op: Operation) -> Option<Folded> {
    let [shaped] = op.operand_array(ir);
    Some(FoldResult::index(ir, shaped.ty(ir).ranked_shape(ir)?.len() as i64).into())
}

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

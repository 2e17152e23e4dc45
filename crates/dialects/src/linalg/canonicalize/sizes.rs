//! Letting a structured operation know every size that its neighbours know.
//!
//! ```mlir
//! linalg.exp ins(%a : tensor<8xf32>)           %0 = tensor.cast %b : tensor<?xf32> to tensor<8xf32>
//!            outs(%b : tensor<?xf32>)     =>   %1 = linalg.exp ins(%a : tensor<8xf32>) outs(%0 : tensor<8xf32>)
//!                                              %2 = tensor.cast %1 : tensor<8xf32> to tensor<?xf32>
//! ```

use terrace_ir::prelude::*;

use crate::linalg::structured::shape;
use crate::linalg::{IndexOp, LinalgOp};
use crate::shaped::{ShapeBuilder, could_be_equal, replace_with_cast, set_result_type};
use crate::{memref, tensor};

/// Looks through the casts of its operands, and gives a loop's size to every dimension that it subscripts.
pub fn infer_static_sizes(b: &mut Builder, op: LinalgOp) -> Option<()> {
    let is_open = |operand: &Value| operand.ty(b).is_tensor(b) && !operand.ty(b).has_static_shape(b);
    op.operands(b).iter().any(is_open).then(|| refine(b, op, None))?
}

/// Computes a result with the type that it is then cast to. A cast in another block may never run,
/// so it promises nothing.
pub fn move_cast_into_linalg(b: &mut Builder, cast: tensor::CastOp) -> Option<()> {
    let (result, ty) = (cast.source(b), cast.dest(b).ty(b));
    let op = LinalgOp::of(b, result.defining_op(b)?).filter(|op| op.parent_block(b) == cast.parent_block(b))?;
    if !tensor::knows_as_much(b, ty, result.ty(b)) {
        return None;
    }
    let position = op.inputs(b).len() + result.position(b);
    refine(&mut Builder::rewriting(b, op), op, Some((position, ty)))?;
    replace_with_cast(b, cast, result)
}

/// Looks through casts of buffers, unless the sizes that they hide contradict each other.
pub(crate) fn fold_buffer_casts(ir: &mut Ir, op: LinalgOp) -> Option<Folded> {
    let source = |operand: Value| {
        Some(operand.defined_by::<memref::CastOp>(ir)?.source(ir)).filter(|source| !source.ty(ir).is_unranked(ir))
    };
    op.operands(ir).iter().find_map(|&operand| source(operand))?;
    let shapes: Vec<_> = op.operands(ir).iter().map(|&operand| shape(ir, source(operand).unwrap_or(operand))).collect();
    op.admits(ir, &op.indexing_maps(ir), &shapes).then(|| memref::fold_casts(ir, *op))?
}

/// An operation on buffers does nothing if one of its loops never runs.
pub(crate) fn erase_empty_loops(b: &mut Builder, op: LinalgOp) -> Option<()> {
    op.operands(b).iter().find(|operand| operand.ty(b).is_memref(b) && operand.ty(b).shape(b).contains(&0))?;
    let is_empty = |(&operand, map): (&Value, &AffineMap)| {
        shape(b, operand).iter().zip(&map.results).any(|(&size, subscript)| size == 0 && subscript.as_dim().is_some())
    };
    op.operands(b).iter().zip(&op.indexing_maps(b)).any(is_empty).then(|| b.erase(op))
}

/// The counter of a loop that runs once is 0.
pub(crate) fn fold_index(ir: &mut Ir, op: IndexOp) -> Option<Folded> {
    let ranges = LinalgOp::of(ir, op.parent_op(ir)?)?.static_loop_ranges(ir);
    (ranges[op.dim(ir) as usize] == 1).then(|| FoldResult::index(ir, 0).into())
}

/// Gives the operands all the sizes that can be known, one of them being `promised` a type.
fn refine(b: &mut Builder, op: LinalgOp, promised: Option<(usize, Type)>) -> Option<()> {
    let (old, maps) = (Values::from(op.operands(b)), op.indexing_maps(b));
    let sources: Values = old.iter().map(|&operand| tensor::before_cast(b, operand).unwrap_or(operand)).collect();
    let mut shapes: Vec<_> = sources.iter().map(|&source| shape(b, source).to_vec()).collect();
    if let Some((position, ty)) = promised {
        shapes[position].iter_mut().zip(ty.shape(b)).try_for_each(|(size, &promised)| learn(size, promised))?;
    }
    if maps.iter().all(AffineMap::is_projected_permutation) {
        let mut ranges = vec![DYNAMIC; op.loop_count(b)];
        for (subscript, &size) in maps.iter().zip(&shapes).flat_map(|(map, shape)| map.results.iter().zip(shape)) {
            learn(&mut ranges[subscript.as_dim()?], size)?;
        }
        shapes = maps.iter().map(|map| map.permute(&ranges)).collect::<Option<_>>()?;
    }
    let shapes: Vec<_> = shapes.iter().map(Vec::as_slice).collect();
    if old.iter().zip(&shapes).all(|(&operand, &new)| shape(b, operand) == new) || !op.admits(b, &maps, &shapes) {
        return None;
    }
    for (position, (source, new)) in sources.into_iter().zip(shapes).enumerate() {
        if shape(b, old[position]) != new {
            let operand = b.cast_to(source, tensor::with_shape(b, source.ty(b), new));
            b.set_operand(op, position, operand);
        }
    }
    for (result, ty) in op.results(b).zip(b.types_of(op.outputs(b))) {
        set_result_type(b, result, ty);
    }
    Some(())
}

/// Adds what `other` knows to `size`; `None` if they differ.
pub(super) fn learn(size: &mut i64, other: i64) -> Option<()> {
    could_be_equal(*size, other).then(|| *size = other.max(*size))
}

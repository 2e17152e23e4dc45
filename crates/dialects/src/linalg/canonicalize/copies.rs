//! The canonical forms of operations that only move elements.

use terrace_ir::prelude::*;

use crate::affine::is_founded;
use crate::linalg::{BroadcastOp, LinalgBuilder, LinalgOp, TransposeOp, dim_list, unused_dims};
use crate::shaped::ShapeBuilder;

/// An operation that yields the elements of its operands, each in its own place, gives those operands.
pub(crate) fn erase_identity(b: &mut Builder, op: LinalgOp) -> Option<()> {
    let body = op.body(b);
    if body.first(b) != body.last(b) {
        return None;
    }
    let maps = op.indexing_maps(b);
    if !maps.iter().all(|map| *map == maps[0] && map.is_permutation()) {
        return None;
    }
    let source = |(&value, &output): (&Value, &Value)| {
        let source = op.operands(b)[value.argument_of(b).filter(|&block| block == body).map(|_| value.position(b))?];
        let (from, to) = (source.ty(b), output.ty(b));
        let can_cast = from.is_tensor(b) && from.encoding(b) == to.encoding(b) && from.has_compatible_shape(b, to);
        ((source == output || can_cast) && source.defining_op(b) != Some(*op)).then_some(source)
    };
    let sources: Values = body.yielded(b).iter().zip(op.outputs(b)).map(source).collect::<Option<_>>()?;
    let results: Values =
        sources.into_iter().zip(op.result_types(b)).map(|(source, ty)| b.cast_to(source, ty)).collect();
    b.replace(op, &results);
    Some(())
}

/// A copy of something onto itself changes nothing.
pub(crate) fn erase_self_copy(b: &mut Builder, op: LinalgOp) -> Option<()> {
    let results = Values::from(&op.inputs(b)[..op.results(b).len()]);
    (op.inputs(b) == op.outputs(b) && !op.results(b).eq(op.inputs(b).iter().copied())).then(|| b.replace(op, &results))
}

/// A transpose that keeps the order gives its input.
pub(crate) fn fold_transpose(ir: &mut Ir, op: TransposeOp) -> Option<Folded> {
    let input = op.input(ir);
    (op.permutation(ir).is_sorted() && op.result_types(ir)[..] == [input.ty(ir)]).then(|| input.into())
}

/// Two transposes make one.
pub(crate) fn compose_transposes(b: &mut Builder, op: TransposeOp) -> Option<()> {
    let first = op.input(b).defined_by::<TransposeOp>(b).filter(|&first| is_founded(b, *first))?;
    let order: Vec<_> = op.permutation(b).iter().map(|&dimension| first.permutation(b)[dimension as usize]).collect();
    b.ir.set_operand_group(op, "input", &[first.input(b)]);
    b.set_attribute(op, "permutation", &order[..]);
    Some(())
}

/// Two broadcasts make one.
pub(crate) fn compose_broadcasts(b: &mut Builder, op: BroadcastOp) -> Option<()> {
    let first = op.input(b).defined_by::<BroadcastOp>(b).filter(|&first| is_founded(b, *first))?;
    let added = unused_dims(&first.input_map(b).compose(&op.input_map(b)));
    b.ir.set_operand_group(op, "input", &[first.input(b)]);
    b.set_attribute(op, "dimensions", &added[..]);
    Some(())
}

/// Transposes before broadcasting, while there is less to move.
pub(crate) fn transpose_before_broadcast(b: &mut Builder, op: TransposeOp) -> Option<()> {
    let broadcast = op.input(b).defined_by::<BroadcastOp>(b).filter(|_| op.input(b).has_one_use(b))?;
    let (map, input, init) = (broadcast.input_map(b).compose(&op.input_map(b)), broadcast.input(b), op.init(b));
    let transposed = b.transpose_into_loop_order(input, &map);
    // The new dimensions are listed in the order in which the old broadcast had them.
    let inverse = dim_list(&op.input_map(b));
    let added: Vec<_> = broadcast.dimensions(b).iter().map(|&dimension| inverse[dimension as usize]).collect();
    let result = b.broadcast(transposed, init, &added).result(b);
    b.replace(op, &[result]);
    Some(())
}

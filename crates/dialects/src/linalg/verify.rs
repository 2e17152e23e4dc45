//! The checks that every structured operation shares.

use terrace_ir::prelude::*;

use super::structured::{element_type, loop_dimensions, result_types, shape};
use super::{LinalgOp, YieldOp};
use crate::shaped::display_sizes;

/// Checks that the operands, the maps, the loops and the body agree.
pub(super) fn verify_structure(ir: &Ir, op: LinalgOp) -> Result {
    let operands = op.operands(ir);
    verify_results(ir, *op, op.outputs(ir))?;
    ensure!(
        ir,
        op,
        op.has_pure_tensor_semantics(ir) || op.has_pure_buffer_semantics(ir) || operands.is_empty(),
        "works on either tensors or memrefs, and cannot mix them"
    );
    if !operands.is_empty() || !op.indexing_maps(ir).is_empty() {
        verify_maps(ir, op)?;
    }
    let last = op.regions(ir)[0].entry(ir).and_then(|body| body.last(ir));
    ensure!(ir, op, last.is_some_and(|last| last.is::<YieldOp>(ir)), "needs a body that ends with `linalg.yield`");
    verify_arguments(ir, op)
}

/// Checks that the body takes one element of each operand.
pub(super) fn verify_arguments(ir: &Ir, op: LinalgOp) -> Result {
    let elements: Types = op.operands(ir).iter().map(|&operand| element_type(ir, operand)).collect();
    op.expect_types(ir, &elements, &op.body(ir).argument_types(ir), "its body")
}

/// Checks that there is a result for each output that is a tensor, of the same type.
pub(super) fn verify_results(ir: &Ir, op: Operation, outputs: &[Value]) -> Result {
    for ty in ir.types_of(outputs) {
        ensure!(ir, op, !ty.is_vector(ir), "needs its outputs to be tensors or memrefs, not `{}`", ty.display(ir));
    }
    let expected = result_types(ir, outputs);
    ensure!(
        ir,
        op,
        op.result_types(ir) == expected,
        "has a result for each output that is a tensor, so its result types must be `({})`",
        expected.iter().map(|ty| ty.display(ir)).collect::<Vec<_>>().join(", ")
    );
    Ok(())
}

/// Checks that `operand` has exactly the shape that the others imply.
pub(super) fn verify_shape(ir: &Ir, op: Operation, role: &str, operand: Value, expected: &[i64]) -> Result {
    let ty = operand.ty(ir);
    ensure!(
        ir,
        op,
        ty.shape(ir) == expected,
        "needs its {role} to have the sizes {}, but it is `{}`",
        display_sizes(expected),
        ty.display(ir)
    );
    Ok(())
}

/// Checks that the attribute `name` lists different dimensions among the first `rank`.
pub(super) fn verify_dimensions(ir: &Ir, op: Operation, name: &str, dimensions: &[i64], rank: usize) -> Result {
    let mut is_listed = vec![false; rank];
    for &dimension in dimensions {
        let slot = usize::try_from(dimension).ok().and_then(|dimension| is_listed.get_mut(dimension));
        ensure!(ir, op, slot.is_some(), "has {dimension} in its `{name}`, which is out of range for rank {rank}");
        ensure!(
            ir,
            op,
            slot.is_some_and(|slot| !std::mem::replace(slot, true)),
            "has {dimension} twice in its `{name}`"
        );
    }
    Ok(())
}

/// Checks that the attribute `name` lists each of `rank` dimensions once.
pub(super) fn verify_permutation(ir: &Ir, op: Operation, name: &str, order: &[i64], rank: usize) -> Result {
    ensure!(
        ir,
        op,
        order.len() == rank,
        "needs its `{name}` to list {}, not {}",
        counted(rank, "dimension"),
        order.len()
    );
    verify_dimensions(ir, op, name, order, rank)
}

/// Checks that there is one map for each operand.
pub(super) fn verify_map_count(ir: &Ir, op: Operation, maps: usize) -> Result {
    let operands = op.operands(ir).len();
    ensure!(ir, op, maps == operands, "has {} for {}", counted(maps, "indexing map"), counted(operands, "operand"));
    Ok(())
}

fn verify_maps(ir: &Ir, op: LinalgOp) -> Result {
    let (operands, maps, loops) = (op.operands(ir), op.indexing_maps(ir), op.loop_count(ir));
    verify_map_count(ir, *op, maps.len())?;
    for (position, (&operand, map)) in operands.iter().zip(&maps).enumerate() {
        ensure!(ir, op, !operand.ty(ir).is_unranked(ir), "needs to know the rank of its operand {position}");
        ensure!(ir, op, map.symbols == 0, "cannot have symbols in its indexing map `{map}`");
        ensure!(
            ir,
            op,
            map.dims == loops,
            "has {}, so each indexing map needs as many dimensions, unlike `{map}`",
            counted(loops, "loop")
        );
        ensure!(
            ir,
            op,
            map.results.len() == shape(ir, operand).len(),
            "gives {} to its operand {position}, but `{}` takes {}",
            counted(map.results.len(), "subscript"),
            operand.ty(ir).display(ir),
            shape(ir, operand).len()
        );
    }
    verify_bounds(ir, op, &maps, &operands.iter().map(|&operand| shape(ir, operand)).collect::<Vec<_>>())
}

/// Checks the subscripts of the first and the last iteration against each size that is known, for
/// operands of these shapes.
pub(super) fn verify_bounds(ir: &Ir, op: LinalgOp, maps: &[AffineMap], shapes: &[&[i64]]) -> Result {
    let dimensions = loop_dimensions(shapes, maps, maps.first().map_or(0, |map| map.dims)).map_err(|position| {
        op.error(
            ir,
            format_args!("cannot tell how long the loop `d{position}` is, because no subscript is just `d{position}`"),
        )
    })?;
    let ranges: Vec<_> = dimensions.into_iter().map(|(shape, dimension)| shape[dimension]).collect();
    if ranges.contains(&DYNAMIC) {
        return Ok(());
    }
    let (first, last) = (vec![0; ranges.len()], ranges.iter().map(|range| range - 1).collect::<Vec<_>>());
    for (position, (&shape, map)) in shapes.iter().zip(maps).enumerate() {
        for (dimension, (subscript, &size)) in map.results.iter().zip(shape).enumerate() {
            if size == DYNAMIC || size == 0 {
                continue;
            }
            let ends = subscript.evaluate(&first, &[]).zip(subscript.evaluate(&last, &[]));
            let problem = match (subscript.as_dim(), ends.map(|(a, b)| (a.min(b), a.max(b)))) {
                (Some(which), _) if ranges[which] != size => {
                    format!("an earlier size makes `d{which}` run {} times", ranges[which])
                }
                (_, Some((lowest, _))) if lowest < 0 => format!("the subscript `{subscript}` goes down to {lowest}"),
                (_, Some((_, highest))) if highest >= size => {
                    format!("the subscript `{subscript}` goes up to {highest}")
                }
                (_, None) => format!("the subscript `{subscript}` overflows or divides by zero"),
                _ => continue,
            };
            return Err(op.error(
                ir,
                format_args!("has size {size} in dimension {dimension} of its operand {position}, but {problem}"),
            ));
        }
    }
    Ok(())
}

//! The constraints on CHLO's operations, and the result types that follow from them.

use terrace_ir::declare::prelude::*;

use super::*;
use crate::stablehlo::rules::*;
use crate::stablehlo::{DotDimensions, other_dimensions};

/// The shape to which all the operands of a broadcasting operation are broadcast.
fn broadcast_shape(ir: &Ir, op: Operation) -> Checked<Shape> {
    let rank = op.operands(ir).iter().map(|&operand| shape(ir, operand).len()).max().unwrap_or(0);
    let mut sizes = Shape::from_elem(1, rank);
    for &operand in op.operands(ir) {
        let (own, mapped) = (shape(ir, operand), broadcast_dimensions(ir, op, operand));
        expect_length("broadcast_dimensions", mapped.len(), own.len())?;
        dimensions("broadcast_dimensions", &mapped, rank)?;
        for (&size, at) in own.iter().zip(mapped).filter(|&(&size, _)| size != 1) {
            let known = &mut sizes[at as usize];
            need!(*known == 1 || agree(*known, size), "cannot broadcast the sizes {known} and {size} together");
            *known = if *known == 1 { size } else { size.max(*known) };
        }
    }
    Ok(sizes)
}

pub fn broadcasting(ir: &Ir, op: Operation) -> Checked<Types> {
    let &[.., lhs, rhs] = op.operands(ir) else { return Err("needs two operands".into()) };
    same_elements(ir, lhs, rhs)?;
    let made = match element(ir, rhs) {
        _ if op.is::<BroadcastCompareOp>(ir) => Type::I1,
        part if op.is::<BroadcastComplexOp>(ir) => ir.ty(TypeKind::Complex(part)),
        same => same,
    };
    Ok(smallvec![ir.tensor_type(&broadcast_shape(ir, op)?, made)])
}

pub fn constant_like(ir: &Ir, op: ConstantLikeOp) -> Checked<Types> {
    Ok(smallvec![op.operand(ir).ty(ir).with_element(ir, op.value(ir).ty(ir).unwrap_or(Type::NONE))])
}

pub fn top_k(ir: &Ir, op: TopKOp) -> Checked<Types> {
    let (mut sizes, k) = (Shape::from(shape(ir, op.operand(ir))), op.k(ir));
    let last = sizes.last_mut().ok_or("needs an operand with at least one dimension")?;
    need!(k >= 0, "cannot take a negative number of elements");
    need!(*last == DYNAMIC || k <= *last, "cannot take {k} elements of {last}");
    *last = k;
    Ok(smallvec![ir.tensor_type(&sizes, element(ir, op.operand(ir))), ir.tensor_type(&sizes, Type::I32)])
}

pub fn ragged_dot(ir: &Ir, op: RaggedDotOp) -> Checked<Types> {
    let [lhs, rhs, groups] = op.operand_array(ir).map(|operand| shape(ir, operand));
    let RaggedDotDimensions { lhs_batching, rhs_batching, lhs_contracting, rhs_contracting, lhs_ragged, rhs_group } =
        op.dimension_numbers(ir);
    let pairs = DotDimensions { lhs_batching, rhs_batching, lhs_contracting, rhs_contracting };
    let (batch, lhs_free) = (paired_sizes(pairs, lhs, rhs)?, pairs.lhs_free(lhs.len()));
    let &[ragged] = lhs_ragged else { return Err("needs exactly one ragged dimension".into()) };
    dimension("lhs_ragged_dimensions", ragged, lhs.len())?;
    let rhs_paired = [rhs_batching, rhs_contracting, rhs_group].concat();
    dimensions("rhs_group_dimensions", &rhs_paired, rhs.len())?;
    precisions(ir, *op)?;

    // There is a list of sizes for each index of the dimensions before the ragged one, or else one list for all.
    let (is_free, is_summed) = (lhs_free.contains(&ragged), lhs_contracting.contains(&ragged));
    let order = [lhs_batching, if is_summed { lhs_contracting } else { &lhs_free }].concat();
    let leading = picked(lhs, order.split(|&at| at == ragged).next().unwrap_or_default());
    let (&count, lists) = groups.split_last().ok_or("needs a list of group sizes")?;
    if !lists.is_empty() {
        same_sizes("its lists of group sizes and the dimensions before the ragged one", lists, &leading)?;
    }
    same_sizes("its `rhs_group_dimensions` and its groups", &picked(rhs, rhs_group), &[count][..is_free.into()])?;
    let rhs_free = picked(rhs, &other_dimensions(rhs.len(), &rhs_paired));
    shaped_like(ir, op.result(ir), &[&[count][..is_summed.into()], &batch, &picked(lhs, &lhs_free), &rhs_free].concat())
}

pub fn scan(ir: &Ir, op: ScanOp) -> Checked<Types> {
    let (mut length, mut taken) = (op.scan_dim_size(ir).unwrap_or(DYNAMIC), Types::new());
    for &input in op.inputs(ir) {
        let mut sizes = Shape::from(shape(ir, input));
        let own = sizes.remove(dimension("dimension", op.dimension(ir), sizes.len())?);
        length = same_sizes("the lengths of its inputs", &[length], &[own])?[0];
        taken.push(ir.tensor_type(&sizes, element(ir, input)));
    }
    let (carried, returned) = (ir.types_of(op.inits(ir)), returned_types(ir, op.body(ir)));
    let slices = &returned[..returned.len().saturating_sub(carried.len())];
    need!(!taken.is_empty() || !slices.is_empty(), "needs an input or an output");
    need!(
        op.result_counts(ir) == [slices.len() as i64, carried.len() as i64],
        "needs its `resultSegmentSizes` to count its outputs and carries"
    );
    expect_region(ir, "body", op.body(ir), &[&taken[..], &carried].concat(), &[slices, &carried].concat())?;
    let stacked = |slice: &Type| {
        let mut sizes = Shape::from(slice.shape(ir));
        sizes.insert(dimension("dimension", op.dimension(ir), sizes.len() + 1)?, length);
        Ok(ir.tensor_type(&sizes, slice.element(ir)))
    };
    slices.iter().map(stacked).chain(carried.into_iter().map(Ok)).collect()
}

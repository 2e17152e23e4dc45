//! Reading and replacing one element.

use terrace_ir::declare::prelude::*;

use super::constant::{element_at, flat_position, splat_element};
use super::{CastOp, FromElementsOp, GenerateOp};
use crate::arith::IndexCastOp;
use crate::linalg::canonicalize::fill;
use crate::shaped::verify_indices;

operations! {
    /// Gives one element of a tensor.
    ExtractOp = "tensor.extract"(tensor: one(RANKED_TENSOR), indices: many(INDEX)) -> (result: one(ANY)) {
        traits: PURE,
        types: [Derived("result", "tensor", element_of)],
        format: " $tensor[$indices]$attributes : $type(tensor)",
        example: "%extracted = tensor.extract %t[%i, %j] : tensor<4x8xf32>",
        result_name: |_, _, _| Some("extracted".into()),
        verify: |ir, op: ExtractOp| verify_indices(ir, *op, op.tensor(ir), op.indices(ir)),
        fold: fold_extract,
        canonicalize: [pattern!(extract_from_uncast), pattern!(compute_generated_element), pattern!(extract_before_index_cast), pattern!(fill::extract_filled_value)],
    }

    /// Gives a copy of a tensor with one element replaced.
    InsertOp = "tensor.insert"(scalar: one(ANY), dest: one(RANKED_TENSOR), indices: many(INDEX)) -> (result: one(RANKED_TENSOR)) {
        traits: PURE,
        types: [Same(&["dest", "result"]), Derived("scalar", "dest", element_of)],
        format: " $scalar into $dest[$indices]$attributes : $type(dest)",
        example: "%inserted = tensor.insert %x into %t[%i, %j] : tensor<4x8xf32>",
        result_name: |_, _, _| Some("inserted".into()),
        verify: |ir, op: InsertOp| verify_indices(ir, *op, op.dest(ir), op.indices(ir)),
        canonicalize: [pattern!(super::absorb_casts)],
        fold: fold_insert,
    }
}

fn fold_extract(ir: &mut Ir, op: ExtractOp) -> Option<Folded> {
    let (tensor, indices) = (op.tensor(ir), op.indices(ir));
    if let Some(element) = tensor.constant(ir).and_then(|constant| splat_element(ir, constant)) {
        return Some(element.into());
    }
    if let Some(insert) = tensor.defined_by::<InsertOp>(ir) {
        let is_same = |(&ours, &theirs)| FoldResult::of(ir, ours) == FoldResult::of(ir, theirs);
        return indices.iter().zip(insert.indices(ir)).all(is_same).then(|| insert.scalar(ir).into());
    }
    let indices: SmallVec<[i64; 4]> = indices.iter().map(|index| index.constant_integer(ir)).collect::<Option<_>>()?;
    let position = flat_position(tensor.ty(ir).shape(ir), &indices)?;
    match tensor.defined_by::<FromElementsOp>(ir) {
        Some(list) => Some(list.elements(ir)[position].into()),
        None => element_at(ir, tensor.constant(ir)?, position).map(Folded::from),
    }
}

fn fold_insert(ir: &mut Ir, op: InsertOp) -> Option<Folded> {
    (op.scalar(ir).constant(ir)? == splat_element(ir, op.dest(ir).constant(ir)?)?).then(|| op.dest(ir).into())
}

fn extract_from_uncast(b: &mut Builder, op: ExtractOp) -> Option<()> {
    let source = op.tensor(b).defined_by::<CastOp>(b)?.source(b);
    (source != op.tensor(b) && !source.ty(b).is_unranked(b)).then(|| b.set_operand_group(op, "tensor", &[source]))
}

/// The body must not even read memory, which may have changed since.
fn compute_generated_element(b: &mut Builder, op: ExtractOp) -> Option<()> {
    let generate =
        op.tensor(b).defined_by::<GenerateOp>(b).filter(|from| from.has_no_effects(b) && !from.contains(b, *op))?;
    let (body, indices) = (generate.body(b).entry(b)?, Values::from(op.indices(b)));
    let element = b.copy_body(body, &indices, &mut Mapping::default());
    b.replace(op, &element);
    Some(())
}

/// Only the element that is wanted is cast.
fn extract_before_index_cast(b: &mut Builder, op: ExtractOp) -> Option<()> {
    let [source] = op.tensor(b).defined_by::<IndexCastOp>(b)?.operand_array(b);
    let (indices, ty) = (Values::from(op.indices(b)), op.result(b).ty(b));
    let element = (!source.ty(b).is_unranked(b)).then(|| ExtractOp::build(b, source, &indices).value())?;
    let element = IndexCastOp::build(b, element).returning(&[ty]).value();
    b.replace(op, &[element]);
    Some(())
}

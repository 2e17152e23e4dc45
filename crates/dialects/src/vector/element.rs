//! Taking elements out of vectors, and making vectors from elements.

use terrace_ir::declare::prelude::*;

use super::POISON_POSITION;
use super::canonical::elements::*;
use super::canonical::extract::{self, *};
use super::canonical::insert::{self, *};
use super::canonical::mask::extract_of_mask;
use super::shape::{FIXED_VECTOR, dimensions, is_row, vector_or_scalar, verify_same_element, verify_type};
use crate::arith::MulIOp;

/// The most elements that a vector is split into, so that a short text cannot ask for billions of results.
const MAX_SPLIT: usize = 1 << 20;

type_constraints! {
    INDEX_ROW = "a vector of `index` with one dimension", |ctx, ty| is_row(ctx, ty) && ty.element(ctx) == Type::INDEX;
}

operations! {
    /// Gives the element, or the smaller vector, at a position in the leading dimensions.
    ExtractOp = "vector.extract"(source: one(VECTOR), dynamic_position: many(INDEX)) -> (result: one(ANY))
        attributes(static_position: required(I64Array))
    {
        traits: PURE,
        format: " $source$mixed(dynamic_position, static_position)$attributes : $type(result) from $type(source)",
        example: "%0 = vector.extract %v[1] : vector<4xf32> from vector<2x4xf32>",
        infer: infer_extract,
        verify: verify_extract,
        fold: extract::fold,
        canonicalize: [
            pattern!(extract_of_broadcast),
            pattern!(extract_of_mask),
            pattern!(extract_of_shape_cast),
            pattern!(extract_of_elements),
        ],
    }

    /// Gives a copy of a vector with another element, or smaller vector, at a position in the leading dimensions.
    InsertOp = "vector.insert"(value: one(ANY), dest: one(VECTOR), dynamic_position: many(INDEX)) -> (result: one(VECTOR))
        attributes(static_position: required(I64Array))
    {
        traits: PURE,
        types: [Same(&["dest", "result"])],
        format: " $value, $dest $mixed(dynamic_position, static_position)$attributes : $type(value) into $type(dest)",
        example: "%0 = vector.insert %x, %v [1, %i] : f32 into vector<2x4xf32>",
        verify: verify_insert,
        fold: insert::fold,
        canonicalize: [pattern!(insert_of_everything), pattern!(insert_of_same_splat), pattern!(inserts_to_elements)],
    }

    /// Makes a vector from all its elements, in row-major order.
    FromElementsOp = "vector.from_elements"(elements: many(ANY)) -> (dest: one(FIXED_VECTOR)) {
        traits: PURE,
        types: [Derived("elements", "dest", element_of)],
        format: " $elements$attributes : $type(dest)",
        example: "%0 = vector.from_elements %a, %b : vector<2xf32>",
        verify: |ir, op: FromElementsOp| verify_element_count(ir, *op, op.dest(ir), op.elements(ir).len()),
        fold: fold_from_elements,
        canonicalize: [pattern!(equal_elements_to_broadcast), pattern!(extracted_elements_to_shape_cast)],
    }

    /// Gives all the elements of a vector, in row-major order.
    ToElementsOp = "vector.to_elements"(source: one(VECTOR)) -> (elements: many(ANY)) {
        traits: PURE,
        types: [Derived("elements", "source", element_of)],
        format: " $source$attributes : $type(source)",
        example: "%0:2 = vector.to_elements %v : vector<2xf32>",
        infer: infer_elements,
        verify: |ir, op: ToElementsOp| verify_element_count(ir, *op, op.source(ir), op.elements(ir).len()),
        fold: fold_to_elements,
        canonicalize: [pattern!(elements_of_broadcast)],
    }

    /// Gives the vector 0, 1, 2 and so on.
    StepOp = "vector.step"() -> (result: one(INDEX_ROW)) {
        traits: PURE,
        format: "$attributes : $type(result)",
        example: "%0 = vector.step : vector<4xindex>",
        canonicalize: [pattern!(step_compared_with_constant)],
    }

    /// Gives the number by which this machine multiplies every scalable dimension.
    VectorScaleOp = "vector.vscale"() -> (result: one(INDEX)) {
        traits: PURE,
        format: "$attributes",
        example: "%vscale = vector.vscale",
        result_name: |_, _, _| Some("vscale".into()),
    }
}

/// The name of an `arith.muli` that multiplies `vector.vscale` by a constant, such as `c4_vscale`.
pub fn scaled_constant_name(ir: &Ir, product: Operation, _: usize) -> Option<String> {
    vscale_multiple(ir, product.result(ir)).map(|factor| format!("c{factor}_vscale"))
}

/// The constant that `value` is `vector.vscale` times.
pub(super) fn vscale_multiple(ir: &Ir, value: Value) -> Option<i64> {
    let Some(product) = value.defined_by::<MulIOp>(ir) else { return value.defined_by::<VectorScaleOp>(ir).map(|_| 1) };
    let [lhs, rhs] = product.operand_array(ir);
    let factor = |scale: Value, other: Value| scale.defined_by::<VectorScaleOp>(ir).and(other.constant_integer(ir));
    factor(lhs, rhs).or_else(|| factor(rhs, lhs))
}

/// The type of what lies at a position with `depth` entries.
pub(super) fn part_type(ctx: &Context, whole: Type, depth: usize) -> Type {
    vector_or_scalar(ctx, dimensions(ctx, whole).get(depth..).unwrap_or_default(), whole.element(ctx))
}

fn infer_extract(ir: &Ir, state: &OperationState) -> Option<Types> {
    let position = I64Array::get(ir, state.get(ir, "static_position")?)?;
    Some(smallvec![part_type(ir, state.operands.first()?.ty(ir), position.len())])
}

fn infer_elements(ir: &Ir, state: &OperationState) -> Option<Types> {
    let source = state.operands.first()?.ty(ir);
    let count = usize::try_from(source.element_count(ir)?).ok().filter(|&count| count <= MAX_SPLIT)?;
    Some(smallvec![source.element(ir); count])
}

fn verify_extract(ir: &Ir, op: ExtractOp) -> Result {
    let (source, result, position) = (op.source(ir), op.result(ir), op.static_position(ir));
    verify_position(ir, *op, result, source, position, op.dynamic_position(ir))?;
    // A scalar and a vector that holds only it may stand for each other.
    let (expected, found) = (part_type(ir, source.ty(ir), position.len()), result.ty(ir));
    let holds_only =
        |vector: Type, scalar| vector.is_vector(ir) && vector.shape(ir) == [1] && vector.element(ir) == scalar;
    if holds_only(expected, found) || holds_only(found, expected) {
        return Ok(());
    }
    verify_type(ir, *op, "result", result, expected)
}

fn verify_insert(ir: &Ir, op: InsertOp) -> Result {
    let (value, dest, position) = (op.value(ir), op.dest(ir), op.static_position(ir));
    verify_position(ir, *op, value, dest, position, op.dynamic_position(ir))?;
    // Like upstream, this compares ranks and not sizes.
    if dimensions(ir, value.ty(ir)).len() + position.len() == dest.ty(ir).rank(ir) {
        return Ok(());
    }
    verify_type(ir, *op, "value", value, part_type(ir, dest.ty(ir), position.len()))
}

fn verify_position(ir: &Ir, op: Operation, part: Value, whole: Value, position: &[i64], values: &[Value]) -> Result {
    verify_same_element(ir, op, part, whole)?;
    let (part, shape) = (part.ty(ir), whole.ty(ir).shape(ir));
    ensure!(ir, op, !part.is_vector(ir) || part.rank(ir) > 0, "works with a scalar, not `{}`", part.display(ir));
    let gaps = position.iter().filter(|&&entry| entry == DYNAMIC).count();
    ensure!(
        ir,
        op,
        gaps == values.len(),
        "has {} for {}",
        counted(values.len(), "operand"),
        counted(gaps, "dynamic position")
    );
    let (depth, rank) = (position.len(), shape.len());
    ensure!(ir, op, depth <= rank, "has {} for a vector of rank {rank}", counted(depth, "position"));
    for (dimension, (&entry, &size)) in position.iter().zip(shape).enumerate() {
        let fits = entry == DYNAMIC || (POISON_POSITION..size).contains(&entry);
        ensure!(ir, op, fits, "has position {entry} in dimension {dimension}, whose size is {size}");
    }
    Ok(())
}

fn verify_element_count(ir: &Ir, op: Operation, vector: Value, count: usize) -> Result {
    let ty = vector.ty(ir);
    let fits = ty.element_count(ir) == Some(count as i64);
    ensure!(ir, op, fits, "needs one value for each element of `{}`, but has {count}", ty.display(ir));
    Ok(())
}

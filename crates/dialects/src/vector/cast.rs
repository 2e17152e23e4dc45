//! Casts that keep the bits of a vector, or of a memref, and read them under another type.

use terrace_ir::declare::prelude::*;

use super::canonical::cast::*;
use super::canonical::mask::shape_cast_of_mask;
use super::shape::{row_bits, verify_same_element};
use crate::memref::ViewLike;

type_constraints! {
    STATIC_MEMREF = "a memref whose sizes are all known", |ctx, ty| ty.is_memref(ctx) && ty.has_static_shape(ctx);
}

operations! {
    /// Gives a vector another shape, with the same elements in the same row-major order.
    ShapeCastOp = "vector.shape_cast"(source: one(VECTOR)) -> (result: one(VECTOR)) {
        traits: PURE,
        format: " $source$attributes : $type(source) to $type(result)",
        example: "%0 = vector.shape_cast %v : vector<2x4xf32> to vector<8xf32>",
        verify: verify_shape_cast,
        fold: fold_shape_cast,
        canonicalize: [pattern!(shape_cast_of_mask), pattern!(shape_cast_of_broadcast)],
    }

    /// Reads the bits along the last dimension of a vector as elements of another type.
    BitCastOp = "vector.bitcast"(source: one(VECTOR)) -> (result: one(VECTOR)) {
        traits: PURE,
        format: " $source$attributes : $type(source) to $type(result)",
        example: "%0 = vector.bitcast %v : vector<4xf32> to vector<16xi8>",
        verify: verify_bit_cast,
        fold: fold_bit_cast,
    }

    /// Views the last dimensions of a memref as those of vectors that are its elements.
    TypeCastOp = "vector.type_cast"(memref: one(STATIC_MEMREF)) -> (result: one(RANKED_MEMREF)) {
        traits: PURE,
        format: " $memref$attributes : $type(memref) to $type(result)",
        example: "%0 = vector.type_cast %m : memref<2x4xf32> to memref<vector<2x4xf32>>",
        verify: verify_type_cast,
        interfaces: [&ViewLike],
    }
}

fn verify_shape_cast(ir: &Ir, op: ShapeCastOp) -> Result {
    verify_same_element(ir, *op, op.source(ir), op.result(ir))?;
    let types = [op.source(ir).ty(ir), op.result(ir).ty(ir)];
    let [Some(from), Some(to)] = types.map(|ty| ty.element_count(ir)) else {
        return Err(op.error(ir, "has more elements than 64 bits can count"));
    };
    ensure!(ir, op, from == to, "cannot change the number of elements from {from} to {to}");
    let [from, to] = types.map(|ty| ty.scalable_dimensions(ir).iter().filter(|&&is_scalable| is_scalable).count());
    ensure!(ir, op, from == to, "cannot change the number of scalable dimensions from {from} to {to}");
    Ok(())
}

fn verify_bit_cast(ir: &Ir, op: BitCastOp) -> Result {
    let types = [op.source(ir).ty(ir), op.result(ir).ty(ir)];
    let [from, to] = types.map(|ty| ty.shape(ir).split_last().map(|(_, leading)| leading));
    ensure!(ir, op, from == to, "can change only the size of the last dimension, and not the rank or another size");
    let [Some(from), Some(to)] = types.map(|ty| row_bits(ir, ty)) else {
        return Err(op.error(ir, "needs elements whose width is known"));
    };
    ensure!(ir, op, from == to, "cannot read the {from} bits of its last dimension as {to} bits");
    Ok(())
}

fn verify_type_cast(ir: &Ir, op: TypeCastOp) -> Result {
    let (source, result) = (op.memref(ir).ty(ir), op.result(ir).ty(ir));
    let row_major = ir.memref_type(source.shape(ir), source.element(ir));
    let is_row_major = source.strides_and_offset(ir) == row_major.strides_and_offset(ir);
    ensure!(ir, op, is_row_major, "needs `{}` to be row-major, with no gaps and no offset", source.display(ir));
    ensure!(ir, op, result.layout(ir).is_none(), "cannot give its result a layout");
    ensure!(ir, op, source.memory_space(ir) == result.memory_space(ir), "cannot change the memory space");
    let [from, to] = [source, result].map(|ty| ty.element(ir).element(ir));
    ensure!(ir, op, from == to, "cannot change the scalar type from `{}` to `{}`", from.display(ir), to.display(ir));
    let [from, to] = [source, result].map(|ty| [ty.shape(ir), ty.element(ir).shape(ir)].concat());
    ensure!(ir, op, from == to, "needs the sizes of its result, then those of that result's elements, to be {from:?}");
    Ok(())
}

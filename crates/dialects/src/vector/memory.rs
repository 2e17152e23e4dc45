//! Loads and stores, with and without masks, that do not pad what lies out of bounds.

use terrace_ir::declare::prelude::*;

use super::Maskable;
use super::canonical::memory::*;
use super::shape::{ARRAY, MASK, dimensions, is_array, is_mask, verify_same_element, verify_sizes};
use crate::memref::{Alignment, fold_casts};
use crate::shaped::verify_indices;

type_constraints! {
    RANKED_BASE = "a ranked memref or tensor", |ctx, ty| !ty.is_vector(ctx) && ty.ranked_shape(ctx).is_some();
    FIXED_MASK = "a vector of `i1` that has a dimension and is not scalable", |ctx, ty| is_mask(ctx, ty) && !ty.is_scalable(ctx);
    DISTANCES = "a vector of integers or indices with at least one dimension",
        |ctx, ty| is_array(ctx, ty) && (ty.element(ctx) == Type::INDEX || ty.element(ctx).is_integer(ctx));
}

const MASKED_READ: &str =
    " $base[$indices], $mask, $pass_thru$attributes : $type(base), $type(mask), $type(pass_thru) into $type(result)";
const MASKED_WRITE: &str = " $base[$indices], $mask, $value$attributes : $type(base), $type(mask), $type(value)";

operations! {
    /// Reads a vector from the last dimensions of a memref, starting at some indices.
    LoadOp = "vector.load"(base: one(RANKED_MEMREF), indices: many(INDEX)) -> (result: one(VECTOR))
        attributes(nontemporal: assumed(Bool, "false"), alignment: optional(Alignment))
    {
        effects: [(Read, "base")],
        format: " $base[$indices]$attributes : $type(base), $type(result)",
        example: "%0 = vector.load %m[%i] : memref<64xf32>, vector<4xf32>",
        verify: |ir, op: LoadOp| verify_contiguous(ir, *op, op.base(ir), op.indices(ir), op.result(ir)),
        fold: fold_contiguous_base,
    }

    /// Writes a vector to the last dimensions of a memref, starting at some indices.
    StoreOp = "vector.store"(value: one(VECTOR), base: one(RANKED_MEMREF), indices: many(INDEX))
        attributes(nontemporal: assumed(Bool, "false"), alignment: optional(Alignment))
    {
        effects: [(Write, "base")],
        format: " $value, $base[$indices]$attributes : $type(base), $type(value)",
        example: "vector.store %v, %m[%i] : memref<64xf32>, vector<4xf32>",
        verify: |ir, op: StoreOp| verify_contiguous(ir, *op, op.base(ir), op.indices(ir), op.value(ir)),
        fold: fold_contiguous_base,
    }

    /// Reads the elements that a mask selects, and takes the others from another vector.
    MaskedLoadOp = "vector.maskedload"(base: one(RANKED_MEMREF), indices: many(INDEX), mask: one(MASK), pass_thru: one(ARRAY))
        -> (result: one(ARRAY)) attributes(alignment: optional(Alignment))
    {
        types: [Same(&["pass_thru", "result"])],
        effects: [(Read, "base")],
        format: MASKED_READ,
        example: "%0 = vector.maskedload %m[%i], %mask, %other : memref<?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>",
        verify: |ir, op: MaskedLoadOp| verify_masked(ir, *op, op.base(ir), op.indices(ir), op.mask(ir), op.result(ir)),
        fold: fold_casts,
        canonicalize: [pattern!(load_with_known_mask)],
    }

    /// Writes the elements that a mask selects, and leaves the places of the others alone.
    MaskedStoreOp = "vector.maskedstore"(base: one(RANKED_MEMREF), indices: many(INDEX), mask: one(MASK), value: one(ARRAY))
        attributes(alignment: optional(Alignment))
    {
        effects: [(Write, "base")],
        format: MASKED_WRITE,
        example: "vector.maskedstore %m[%i], %mask, %v : memref<?xf32>, vector<4xi1>, vector<4xf32>",
        verify: |ir, op: MaskedStoreOp| verify_masked(ir, *op, op.base(ir), op.indices(ir), op.mask(ir), op.value(ir)),
        fold: fold_casts,
        canonicalize: [pattern!(store_with_known_mask)],
    }

    /// Spreads consecutive elements of a memref over the places that a mask selects, and takes the others from another vector.
    ExpandLoadOp = "vector.expandload"(base: one(RANKED_MEMREF), indices: many(INDEX), mask: one(FIXED_MASK), pass_thru: one(ARRAY))
        -> (result: one(ARRAY)) attributes(alignment: optional(Alignment))
    {
        types: [Same(&["pass_thru", "result"])],
        effects: [(Read, "base")],
        format: MASKED_READ,
        example: "%0 = vector.expandload %m[%i], %mask, %other : memref<?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>",
        verify: |ir, op: ExpandLoadOp| verify_packed(ir, *op, op.base(ir), op.indices(ir), op.mask(ir), op.result(ir)),
        canonicalize: [pattern!(load_with_known_mask)],
    }

    /// Writes the elements that a mask selects to consecutive places, with no gaps for the others.
    CompressStoreOp = "vector.compressstore"(base: one(RANKED_MEMREF), indices: many(INDEX), mask: one(FIXED_MASK), value: one(ARRAY))
        attributes(alignment: optional(Alignment))
    {
        effects: [(Write, "base")],
        format: MASKED_WRITE,
        example: "vector.compressstore %m[%i], %mask, %v : memref<?xf32>, vector<4xi1>, vector<4xf32>",
        verify: |ir, op: CompressStoreOp| verify_packed(ir, *op, op.base(ir), op.indices(ir), op.mask(ir), op.value(ir)),
        canonicalize: [pattern!(store_with_known_mask)],
    }

    /// Reads each element that a mask selects at its own distance from a starting place, and takes the others from another vector.
    GatherOp = "vector.gather"(base: one(RANKED_BASE), offsets: many(INDEX), indices: one(DISTANCES), mask: one(MASK), pass_thru: one(ARRAY))
        -> (result: one(ARRAY)) attributes(alignment: optional(Alignment))
    {
        types: [Same(&["pass_thru", "result"])],
        effects: [(Read, "base")],
        format: " $base[$offsets] [$indices], $mask, $pass_thru$attributes \
            : $type(base), $type(indices), $type(mask), $type(pass_thru) into $type(result)",
        example: "%0 = vector.gather %m[%i] [%distances], %mask, %other \
            : memref<?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>",
        verify: verify_gather,
        interfaces: [&Maskable(|ir, op| dimensions(ir, GatherOp(op).indices(ir).ty(ir)))],
        canonicalize: [pattern!(gather_of_nothing), pattern!(contiguous_gather_to_load)],
    }

    /// Writes each element that a mask selects at its own distance from a starting place, in a memref or a copy of a tensor.
    ScatterOp = "vector.scatter"(base: one(RANKED_BASE), offsets: many(INDEX), indices: one(DISTANCES), mask: one(MASK), value: one(ARRAY))
        -> (result: optional(RANKED_TENSOR)) attributes(alignment: optional(Alignment))
    {
        effects: [(Write, "base")],
        format: " $base[$offsets] [$indices], $mask, $value$attributes \
            : $type(base), $type(indices), $type(mask), $type(value){ -> $type(result)}",
        example: "vector.scatter %m[%i] [%distances], %mask, %v : memref<?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32>",
        verify: verify_scatter,
        canonicalize: [pattern!(scatter_of_nothing), pattern!(contiguous_scatter_to_store)],
    }
}

/// Whether this is a memref type whose last dimension, if it has one, has stride 1.
pub fn is_contiguous(ctx: &Context, ty: Type) -> bool {
    ty.strides_and_offset(ctx).is_some_and(|(strides, _)| matches!(strides.last(), None | Some(1)))
}

fn verify_contiguous(ir: &Ir, op: Operation, base: Value, indices: &[Value], vector: Value) -> Result {
    let (memref, ty) = (base.ty(ir), vector.ty(ir));
    let is_single = !ty.is_scalable(ir) && ty.element_count(ir) == Some(1);
    ensure!(
        ir,
        op,
        is_single || is_contiguous(ir, memref),
        "needs the last dimension of `{}` to have stride 1",
        memref.display(ir)
    );
    ensure!(
        ir,
        op,
        ty.rank(ir) <= memref.rank(ir),
        "needs its memref to have at least the rank of `{}`",
        ty.display(ir)
    );
    if memref.element(ir) != ty {
        verify_same_element(ir, op, base, vector)?;
    }
    verify_indices(ir, op, base, indices)
}

fn verify_masked(ir: &Ir, op: Operation, base: Value, indices: &[Value], mask: Value, vector: Value) -> Result {
    verify_same_element(ir, op, base, vector)?;
    verify_indices(ir, op, base, indices)?;
    verify_sizes(ir, op, "mask", mask, vector.ty(ir).shape(ir))
}

fn verify_packed(ir: &Ir, op: Operation, base: Value, indices: &[Value], mask: Value, vector: Value) -> Result {
    verify_same_element(ir, op, base, vector)?;
    verify_indices(ir, op, base, indices)?;
    let [found, expected] = [mask, vector].map(|value| value.ty(ir).shape(ir)[0]);
    ensure!(ir, op, found == expected, "needs the first dimension of its mask to be {expected}, not {found}");
    Ok(())
}

fn verify_gather(ir: &Ir, op: GatherOp) -> Result {
    verify_masked(ir, *op, op.base(ir), op.offsets(ir), op.mask(ir), op.result(ir))?;
    verify_sizes(ir, *op, "vector of indices", op.indices(ir), op.result(ir).ty(ir).shape(ir))
}

fn verify_scatter(ir: &Ir, op: ScatterOp) -> Result {
    verify_masked(ir, *op, op.base(ir), op.offsets(ir), op.mask(ir), op.value(ir))?;
    verify_sizes(ir, *op, "vector of indices", op.indices(ir), op.value(ir).ty(ir).shape(ir))
}

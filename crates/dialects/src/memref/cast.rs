//! Giving a buffer another type, or promising something about it, without moving an element.

use terrace_ir::declare::prelude::*;

use super::layout::{strided, verify_row_major, verify_same_memory, verify_same_space};
use super::{ViewLike, is_power_of_two};
use crate::shaped::{
    could_be_equal, refines, slice_accessors, verify_compatible_shape, verify_dynamic_sizes, verify_same_element,
    wrong_result,
};

operations! {
    /// Changes how much of a memref's shape and layout its type knows.
    CastOp = "memref.cast"(source: one(MEMREF)) -> (dest: one(MEMREF)) {
        traits: PURE,
        interfaces: [&ViewLike],
        format: CAST_FORMAT,
        example: "%cast = memref.cast %buffer : memref<4x8xf32> to memref<?x8xf32>",
        result_name: |_, _, _| Some("cast".into()),
        verify: verify_cast,
    }

    /// Gives the same buffer as it is addressed in another memory space.
    MemorySpaceCastOp = "memref.memory_space_cast"(source: one(MEMREF)) -> (dest: one(MEMREF)) {
        traits: PURE,
        interfaces: [&ViewLike],
        format: CAST_FORMAT,
        example: "%memspacecast = memref.memory_space_cast %buffer : memref<8xf32, 1> to memref<8xf32>",
        result_name: |_, _, _| Some("memspacecast".into()),
        verify: verify_space_cast,
    }

    /// Views a memref's underlying buffer with a new offset, sizes and strides, whatever the old ones were.
    ReinterpretCastOp = "memref.reinterpret_cast"(source: one(MEMREF), offsets: many(INDEX), sizes: many(INDEX), strides: many(INDEX))
        -> (result: one(STRIDED_MEMREF))
        attributes(static_offsets: required(I64Array), static_sizes: required(I64Array), static_strides: required(I64Array))
    {
        traits: PURE,
        interfaces: [&ViewLike],
        format: " $source to offset: $mixed(offsets, static_offsets), sizes: $mixed(sizes, static_sizes), \
                 strides: $mixed(strides, static_strides)$attributes : $type(source) to $type(result)",
        example: "%rows = memref.reinterpret_cast %buffer to offset: [0], sizes: [%n, 8], strides: [8, 1] : memref<?xf32> to memref<?x8xf32>",
        result_name: |_, _, _| Some("reinterpret_cast".into()),
        verify: verify_reinterpret_cast,
    }

    /// Views a buffer of bytes, from some byte on, as a row-major array of any shape and element type.
    ViewOp = "memref.view"(source: one(BYTES), byte_shift: one(INDEX), sizes: many(INDEX)) -> (result: one(RANKED_MEMREF)) {
        traits: PURE,
        interfaces: [&ViewLike],
        format: " $source[$byte_shift][$sizes]$attributes : $type(source) to $type(result)",
        example: "%view = memref.view %bytes[%start][%n] : memref<2048xi8> to memref<?x4xf32>",
        result_name: |_, _, _| Some("view".into()),
        verify: verify_view,
    }

    /// Gives the same memref, with the promise that its address is a multiple of a number of bytes.
    AssumeAlignmentOp = "memref.assume_alignment"(memref: one(RANKED_MEMREF)) -> (result: one(RANKED_MEMREF))
        attributes(alignment: required(AssumedAlignment))
    {
        traits: PURE | SAME_TYPE,
        interfaces: [&ViewLike],
        format: " $memref, $alignment$attributes : $type(memref)",
        example: "%aligned = memref.assume_alignment %buffer, 16 : memref<64xf32>",
        result_name: |_, _, _| Some("assume_align".into()),
    }

    /// Gives the same memrefs, with the promise that no two of them overlap.
    DistinctObjectsOp = "memref.distinct_objects"(memrefs: many(RANKED_MEMREF)) -> (results: many(RANKED_MEMREF)) {
        traits: PURE,
        format: " $memrefs$attributes : $type(memrefs)",
        example: "%0:2 = memref.distinct_objects %a, %b : memref<?xf32>, memref<?xf32>",
        infer: |ir, state| Some(ir.types_of(&state.operands)),
        verify: verify_distinct,
    }
}

slice_accessors!(ReinterpretCastOp);

attribute_classes! {
    AssumedAlignment: i64 = "an `i32` that is a power of two", |ctx, attribute| I32::get(ctx, attribute).filter(is_power_of_two),
        parse I32::parse, print I32::print;
}

const CAST_FORMAT: &str = " $source$attributes : $type(source) to $type(dest)";

const BYTES: TypeConstraint = TypeConstraint::new("a memref of `i8` with one dimension", |ctx, ty| {
    ty.is_memref(ctx) && ty.rank(ctx) == 1 && ty.element(ctx) == Type::I8
});

fn verify_cast(ir: &Ir, op: CastOp) -> Result {
    let (source, dest) = (op.source(ir).ty(ir), op.dest(ir).ty(ir));
    verify_same_memory(ir, *op, source, dest)?;
    verify_compatible_shape(ir, *op, source, dest)?;
    ensure!(ir, op, !source.is_unranked(ir) || !dest.is_unranked(ir), "cannot go from one unranked memref to another");
    ensure!(
        ir,
        op,
        source.is_unranked(ir) || dest.is_unranked(ir) || have_compatible_layouts(ir, source, dest),
        "needs the strides and offsets of `{}` and `{}` to agree wherever both are known",
        source.display(ir),
        dest.display(ir)
    );
    Ok(())
}

fn have_compatible_layouts(ctx: &Context, a: Type, b: Type) -> bool {
    a.layout(ctx) == b.layout(ctx)
        || a.strides_and_offset(ctx).zip(b.strides_and_offset(ctx)).is_some_and(|((ours, start), (theirs, offset))| {
            could_be_equal(start, offset) && ours.into_iter().zip(theirs).all(|(a, b)| could_be_equal(a, b))
        })
}

fn verify_space_cast(ir: &Ir, op: MemorySpaceCastOp) -> Result {
    let (source, dest) = (op.source(ir).ty(ir), op.dest(ir).ty(ir));
    verify_same_element(ir, *op, source, dest)?;
    ensure!(
        ir,
        op,
        source.ranked_shape(ir) == dest.ranked_shape(ir) && source.layout(ir) == dest.layout(ir),
        "changes only the memory space, so `{}` and `{}` must have one shape and layout",
        source.display(ir),
        dest.display(ir)
    );
    Ok(())
}

fn verify_reinterpret_cast(ir: &Ir, op: ReinterpretCastOp) -> Result {
    let result = op.result(ir).ty(ir);
    op.slice(ir).verify_lists(ir, *op, 1, result.rank(ir))?;
    verify_same_memory(ir, *op, op.source(ir).ty(ir), result)?;
    let (offsets, sizes, strides) = (op.static_offsets(ir), op.static_sizes(ir), op.static_strides(ir));
    let (typed_strides, typed_offset) = result.strides_and_offset(ir).unwrap_or_default();
    // The type may know less than the lists do, but not more.
    if refines(sizes, result.shape(ir)) && refines(strides, &typed_strides) && refines(offsets, &[typed_offset]) {
        return Ok(());
    }
    Err(wrong_result(ir, *op, strided(ir, result, sizes, strides, offsets[0])))
}

fn verify_view(ir: &Ir, op: ViewOp) -> Result {
    let (source, result) = (op.source(ir).ty(ir), op.result(ir).ty(ir));
    verify_row_major(ir, *op, [source, result])?;
    verify_same_space(ir, *op, source, result)?;
    verify_dynamic_sizes(ir, *op, op.sizes(ir))
}

fn verify_distinct(ir: &Ir, op: DistinctObjectsOp) -> Result {
    ensure!(ir, op, !op.memrefs(ir).is_empty(), "needs at least one memref");
    op.expect_types(ir, &op.operand_types(ir), &op.result_types(ir), "its result list")
}

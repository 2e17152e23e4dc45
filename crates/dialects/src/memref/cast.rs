//! Giving a buffer another type, or promising something about it, without moving an element.

use terrace_ir::declare::prelude::*;

use super::layout::{strided, verify_row_major, verify_same_memory, verify_same_space};
use super::metadata::{fold_reinterpret, inline_layout_constants, reinterpret_original};
use super::{ViewLike, has_identity_layout, is_cast_compatible, is_power_of_two};
use crate::shaped::{
    fold_same_type, inline_constant_sizes, refines, replace_operands, slice_accessors, verify_compatible_shape,
    verify_dynamic_sizes, verify_same_element, wrong_result,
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
        fold: fold_cast,
    }

    /// Gives the same buffer as it is addressed in another memory space.
    MemorySpaceCastOp = "memref.memory_space_cast"(source: one(MEMREF)) -> (dest: one(MEMREF)) {
        traits: PURE,
        interfaces: [&ViewLike],
        format: CAST_FORMAT,
        example: "%memspacecast = memref.memory_space_cast %buffer : memref<8xf32, 1> to memref<8xf32>",
        result_name: |_, _, _| Some("memspacecast".into()),
        verify: verify_space_cast,
        fold: fold_space_cast,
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
        fold: fold_reinterpret,
        canonicalize: [pattern!(reinterpret_original), pattern!(inline_layout_constants)],
    }

    /// Views a buffer of bytes, from some byte on, as a row-major array of any shape and element type.
    ViewOp = "memref.view"(source: one(BYTES), byte_shift: one(INDEX), sizes: many(INDEX)) -> (result: one(RANKED_MEMREF)) {
        traits: PURE,
        interfaces: [&ViewLike],
        format: " $source[$byte_shift][$sizes]$attributes : $type(source) to $type(result)",
        example: "%view = memref.view %bytes[%start][%n] : memref<2048xi8> to memref<?x4xf32>",
        result_name: |_, _, _| Some("view".into()),
        verify: verify_view,
        fold: fold_view,
        canonicalize: [pattern!(inline_view_sizes), pattern!(view_before_cast)],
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
        fold: fold_repeated_assumption,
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
        is_cast_compatible(ir, source, dest),
        "needs the strides and offsets of `{}` and `{}` to agree wherever both are known",
        source.display(ir),
        dest.display(ir)
    );
    Ok(())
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

fn fold_cast(ir: &mut Ir, op: CastOp) -> Option<Folded> {
    let original = |ir: &Ir, source: Value| {
        let original = source.defined_by::<CastOp>(ir)?.source(ir);
        (!original.ty(ir).is_unranked(ir) && is_cast_compatible(ir, original.ty(ir), op.dest(ir).ty(ir)))
            .then_some(original)
    };
    fold_same_type(ir, *op).or_else(|| replace_operands(ir, *op, original))
}

fn fold_space_cast(ir: &mut Ir, op: Operation) -> Option<Folded> {
    let original = |ir: &Ir, source: Value| Some(source.defined_by::<MemorySpaceCastOp>(ir)?.source(ir));
    fold_same_type(ir, op).or_else(|| replace_operands(ir, op, original))
}

fn fold_repeated_assumption(ir: &mut Ir, op: AssumeAlignmentOp) -> Option<Folded> {
    let earlier = op.memref(ir).defined_by::<AssumeAlignmentOp>(ir)?;
    (earlier.alignment(ir) == op.alignment(ir)).then(|| op.memref(ir).into())
}

fn fold_view(ir: &mut Ir, op: ViewOp) -> Option<Folded> {
    let (source, ty) = (op.source(ir), op.result(ir).ty(ir));
    (source.ty(ir) == ty && ty.has_static_shape(ir) && op.byte_shift(ir).constant_integer(ir)? == 0)
        .then(|| source.into())
}

fn inline_view_sizes(b: &mut Builder, op: ViewOp) -> Option<()> {
    inline_constant_sizes(b, *op, "sizes", op.sizes(b).into())
}

fn view_before_cast(b: &mut Builder, op: ViewOp) -> Option<()> {
    let source = op.source(b).defined_by::<CastOp>(b)?.source(b);
    let fits = (BYTES.accepts)(b, source.ty(b)) && has_identity_layout(b, source.ty(b));
    (fits && source != op.source(b)).then(|| b.set_operand_group(op, "source", &[source]))
}

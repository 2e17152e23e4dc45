//! Reading and writing the elements of a buffer.

use terrace_ir::declare::prelude::*;

use super::{Alignment, before_cast, fold_casts};
use crate::bufferization::canonicalize::extract_instead_of_load;
use crate::shaped::{replace_operands, verify_compatible, verify_indices};

operations! {
    /// Reads one element of a buffer.
    LoadOp = "memref.load"(memref: one(RANKED_MEMREF), indices: many(INDEX)) -> (result: one(ANY))
        attributes(nontemporal: assumed(Bool, "false"), alignment: optional(Alignment))
    {
        types: [Derived("result", "memref", element_of)],
        effects: [(Read, "memref")],
        format: " $memref[$indices]$attributes : $type(memref)",
        example: "%0 = memref.load %buffer[%i, %j] : memref<4x8xf32>",
        verify: |ir, op: LoadOp| verify_indices(ir, *op, op.memref(ir), op.indices(ir)),
        canonicalize: [pattern!(extract_instead_of_load)],
        fold: fold_casts,
    }

    /// Writes one element of a buffer.
    StoreOp = "memref.store"(value: one(ANY), memref: one(RANKED_MEMREF), indices: many(INDEX))
        attributes(nontemporal: assumed(Bool, "false"), alignment: optional(Alignment))
    {
        types: [Derived("value", "memref", element_of)],
        effects: [(Write, "memref")],
        format: " $value, $memref[$indices]$attributes : $type(memref)",
        example: "memref.store %x, %buffer[%i, %j] : memref<4x8xf32>",
        verify: |ir, op: StoreOp| verify_indices(ir, *op, op.memref(ir), op.indices(ir)),
        fold: fold_casts,
    }

    /// Copies every element of a buffer to another of the same shape, whatever their layouts.
    CopyOp = "memref.copy"(source: one(MEMREF), target: one(MEMREF)) {
        effects: [(Read, "source"), (Write, "target")],
        format: " $source, $target$attributes : $type(source) to $type(target)",
        example: "memref.copy %from, %to : memref<8xf32> to memref<8xf32, strided<[2]>>",
        verify: |ir, op: CopyOp| verify_compatible(ir, *op, op.source(ir).ty(ir), op.target(ir).ty(ir)),
        fold: fold_copy,
        canonicalize: [pattern!(erase_idle_copy)],
    }

    /// Hints that an element will soon be used, and from 0 to 3 how long to keep it in the cache.
    PrefetchOp = "memref.prefetch"(memref: one(RANKED_MEMREF), indices: many(INDEX))
        attributes(
            is_write "isWrite": required(Access),
            locality_hint "localityHint": required(Locality),
            is_data_cache "isDataCache": required(Cache),
        )
    {
        // It changes nothing, but without an effect it would be erased as dead.
        effects: [(Write, "memref")],
        format: " $memref[$indices], $is_write, locality<$locality_hint>, $is_data_cache$attributes : $type(memref)",
        example: "memref.prefetch %buffer[%i], read, locality<3>, data : memref<400xf32>",
        verify: |ir, op: PrefetchOp| verify_indices(ir, *op, op.memref(ir), op.indices(ir)),
        fold: fold_casts,
    }
}

attribute_classes! {
    Access: bool = "`true` for `write` or `false` for `read`", |ctx, attribute| attribute.as_bool(ctx),
        parse |p| parse_choice(p, ["read", "write"]), print |p, choice| print_choice(p, choice, ["read", "write"]);
    Cache: bool = "`true` for `data` or `false` for `instr`", |ctx, attribute| attribute.as_bool(ctx),
        parse |p| parse_choice(p, ["instr", "data"]), print |p, choice| print_choice(p, choice, ["instr", "data"]);
    Locality: i64 = "an `i32` from 0 to 3", |ctx, attribute| I32::get(ctx, attribute).filter(|level| (0..=3).contains(level)),
        parse I32::parse, print I32::print;
}

fn fold_copy(ir: &mut Ir, op: Operation) -> Option<Folded> {
    replace_operands(ir, op, |ir, operand| {
        let fits =
            |source: &Value| op.operands(ir).iter().all(|end| end.ty(ir).has_compatible_shape(ir, source.ty(ir)));
        before_cast(ir, operand).filter(fits)
    })
}

/// Copying no elements, or a buffer to itself, does nothing.
fn erase_idle_copy(b: &mut Builder, op: CopyOp) -> Option<()> {
    let is_empty = op.operands(b).iter().any(|end| end.ty(b).shape(b).contains(&0));
    (is_empty || op.source(b) == op.target(b)).then(|| b.erase(op))
}

fn parse_choice(p: &mut Parser, [no, yes]: [&str; 2]) -> Result<Attribute> {
    if !p.is(no) && !p.is(yes) {
        return Err(p.unexpected(format_args!("`{no}` or `{yes}`")));
    }
    Ok((p.advance() == yes).into_attribute(p))
}

fn print_choice(p: &mut Printer, choice: Attribute, [no, yes]: [&str; 2]) {
    p.text(if choice.as_bool(p) == Some(true) { yes } else { no });
}

//! Loads and stores whose every access must be in bounds.

use terrace_ir::declare::prelude::*;

use super::shape::verify_same_element;

attribute_classes! {
    Alignment: i64 = "an `i64` that is a power of two", |ctx, attribute| I64::get(ctx, attribute).filter(|&bytes| bytes > 0 && bytes.count_ones() == 1);
}

/// `$attributes`, without a `nontemporal` that is false. That cannot be a declared default,
/// because the generic form shows whether it was written.
const HINTS: Directive = Directive {
    name: "hints",
    parse: |p, fields, _| p.attributes(fields.state),
    print: |p, op, _| {
        let is_false = op.attribute(p, "nontemporal").and_then(|hint| hint.as_bool(p)) == Some(false);
        p.attributes(op, if is_false { &["nontemporal"] } else { &[] });
    },
};

operations! {
    /// Reads a vector from the last dimensions of a memref, starting at some indices.
    LoadOp = "vector.load"(base: one(RANKED_MEMREF), indices: many(INDEX)) -> (result: one(VECTOR))
        attributes(nontemporal: optional(Bool), alignment: optional(Alignment))
    {
        effects: [(Read, "base")],
        format: " $base[$indices]$hints() : $type(base), $type(result)",
        directives: [HINTS],
        example: "%0 = vector.load %m[%i] : memref<64xf32>, vector<4xf32>",
        verify: |ir, op: LoadOp| verify_contiguous(ir, *op, op.base(ir), op.indices(ir), op.result(ir)),
    }

    /// Writes a vector to the last dimensions of a memref, starting at some indices.
    StoreOp = "vector.store"(value: one(VECTOR), base: one(RANKED_MEMREF), indices: many(INDEX))
        attributes(nontemporal: optional(Bool), alignment: optional(Alignment))
    {
        effects: [(Write, "base")],
        format: " $value, $base[$indices]$hints() : $type(base), $type(value)",
        directives: [HINTS],
        example: "vector.store %v, %m[%i] : memref<64xf32>, vector<4xf32>",
        verify: |ir, op: StoreOp| verify_contiguous(ir, *op, op.base(ir), op.indices(ir), op.value(ir)),
    }
}

/// Checks that there is an index for each dimension of `base`.
pub(super) fn verify_indices(ir: &Ir, op: Operation, base: Value, indices: &[Value]) -> Result {
    let (ty, count) = (base.ty(ir), indices.len());
    ensure!(ir, op, count == ty.rank(ir), "needs an index for each dimension of `{}`, but has {count}", ty.display(ir));
    Ok(())
}

fn verify_contiguous(ir: &Ir, op: Operation, base: Value, indices: &[Value], vector: Value) -> Result {
    let (memref, ty) = (base.ty(ir), vector.ty(ir));
    let is_single = !ty.is_scalable(ir) && ty.element_count(ir) == Some(1);
    let is_dense =
        || memref.strides_and_offset(ir).is_some_and(|(strides, _)| matches!(strides.last(), None | Some(1)));
    ensure!(ir, op, is_single || is_dense(), "needs the last dimension of `{}` to have stride 1", memref.display(ir));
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

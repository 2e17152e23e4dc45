//! Updating one element so that no other thread comes between the read and the write.

use terrace_ir::declare::prelude::*;

use crate::arith::AtomicKind;
use crate::shaped::verify_indices;

operations! {
    /// Combines a value with one element of a buffer in a single step, and gives the element as it was before.
    AtomicRMWOp = "memref.atomic_rmw"(value: one(NUMBER), memref: one(NUMBERS), indices: many(INDEX)) -> (result: one(NUMBER))
        attributes(kind: required(AtomicKind))
    {
        types: [Same(&["value", "result"]), Derived("value", "memref", element_of)],
        effects: [(Read, "memref"), (Write, "memref")],
        format: " $kind $value, $memref[$indices]$attributes : ($type(value), $type(memref)) -> $type(result)",
        example: "%0 = memref.atomic_rmw addi %one, %counts[%i] : (i32, memref<256xi32>) -> i32",
        verify: verify_update,
        fold: super::fold_casts,
    }

    /// Replaces one element of a buffer, in a single step, by what a region computes from it.
    GenericAtomicRMWOp = "memref.generic_atomic_rmw"(memref: one(NUMBERS), indices: many(INDEX)) -> (result: one(NUMBER))
        regions(atomic_body: one(One))
    {
        types: [Derived("result", "memref", element_of)],
        effects: [(Read, "memref"), (Write, "memref")],
        terminator: "memref.atomic_yield",
        format: " $memref[$indices] : $type(memref) $atomic_body$attributes",
        example: GENERIC_EXAMPLE,
        verify: |ir, op: GenericAtomicRMWOp| {
            op.expect_types(ir, &op.result_types(ir), &ir.types_of(op.atomic_body(ir).arguments(ir)), "its body")
        },
        verify_regions: verify_repeatable,
    }

    /// Ends the region of `memref.generic_atomic_rmw`, giving the element's new value.
    AtomicYieldOp = "memref.atomic_yield"(value: one(ANY)) {
        traits: PURE | TERMINATOR,
        parents: ["memref.generic_atomic_rmw"],
        format: " $value$attributes : $type(value)",
        example: GENERIC_EXAMPLE,
        verify: verify_yield,
    }
}

const GENERIC_EXAMPLE: &str = "%0 = memref.generic_atomic_rmw %buffer[%i] : memref<8xf32> {\n^bb0(%old: f32):\n  \
                               %new = arith.mulf %old, %old : f32\n  memref.atomic_yield %new : f32\n}";

const NUMBER: TypeConstraint = TypeConstraint::new("a signless integer or a float", is_number);
const NUMBERS: TypeConstraint = TypeConstraint::new("a ranked memref of signless integers or floats", |ctx, ty| {
    (RANKED_MEMREF.accepts)(ctx, ty) && is_number(ctx, ty.element(ctx))
});

fn is_number(ctx: &Context, ty: Type) -> bool {
    ty.is_signless_integer(ctx) || ty.is_float(ctx)
}

fn verify_update(ir: &Ir, op: AtomicRMWOp) -> Result {
    use AtomicKind::{AddF, Assign, MaxNumF, MaximumF, MinNumF, MinimumF, MulF};
    verify_indices(ir, *op, op.memref(ir), op.indices(ir))?;
    let (kind, ty) = (op.kind(ir), op.value(ir).ty(ir));
    let takes_floats = matches!(kind, AddF | MulF | MaximumF | MinimumF | MaxNumF | MinNumF);
    let (word, takes) = (kind.word(), if takes_floats { "floats" } else { "integers" });
    let fits = kind == Assign || takes_floats == ty.is_float(ir);
    ensure!(ir, op, fits, "cannot apply `{word}`, which takes {takes}, to `{}`", ty.display(ir));
    Ok(())
}

/// The body runs again whenever another thread gets in first, so it must do nothing but compute.
fn verify_repeatable(ir: &Ir, op: GenericAtomicRMWOp) -> Result {
    for inner in op.atomic_body(ir).operations(ir).flat_map(|child| child.postorder(ir)) {
        ensure!(
            ir,
            inner,
            inner.has_no_effects(ir),
            "has side effects, but the body of an atomic update may run many times"
        );
    }
    verify_indices(ir, *op, op.memref(ir), op.indices(ir))
}

fn verify_yield(ir: &Ir, op: AtomicYieldOp) -> Result {
    let update = op.parent_op(ir).expect("the verifier checks the parent");
    op.expect_types(ir, &op.operand_types(ir), &update.result_types(ir), "the buffer")
}

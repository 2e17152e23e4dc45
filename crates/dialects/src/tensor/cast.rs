//! Giving a tensor another type without changing a bit of it.

use terrace_ir::declare::prelude::*;

use crate::shaped::{verify_compatible, verify_compatible_shape};

operations! {
    /// Changes how much of a tensor's shape its type knows.
    CastOp = "tensor.cast"(source: one(TENSOR)) -> (dest: one(TENSOR)) {
        traits: PURE,
        format: FORMAT,
        example: "%cast = tensor.cast %t : tensor<4x8xf32> to tensor<?x8xf32>",
        result_name: |_, _, _| Some("cast".into()),
        verify: |ir, op: CastOp| verify_compatible(ir, *op, op.source(ir).ty(ir), op.dest(ir).ty(ir)),
    }

    /// Reads the bits of each element as another type of the same width.
    BitcastOp = "tensor.bitcast"(source: one(NUMBERS)) -> (dest: one(NUMBERS)) {
        traits: PURE,
        format: FORMAT,
        example: "%0 = tensor.bitcast %t : tensor<4xui32> to tensor<4xf32>",
        verify: verify_bitcast,
    }
}

const FORMAT: &str = " $source$attributes : $type(source) to $type(dest)";

const NUMBERS: TypeConstraint = TypeConstraint::new("a tensor of integers or floats", |ctx, ty| {
    ty.is_tensor(ctx) && (ty.element(ctx).is_integer(ctx) || ty.element(ctx).is_float(ctx))
});

fn verify_bitcast(ir: &Ir, op: BitcastOp) -> Result {
    let (source, dest) = (op.source(ir).ty(ir), op.dest(ir).ty(ir));
    let (from, to) = (source.element(ir), dest.element(ir));
    ensure!(
        ir,
        op,
        from.width(ir) == to.width(ir),
        "needs `{}` and `{}` to have one width",
        from.display(ir),
        to.display(ir)
    );
    verify_compatible_shape(ir, *op, source, dest)
}

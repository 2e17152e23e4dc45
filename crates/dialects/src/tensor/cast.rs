//! Giving a tensor another type without changing a bit of it.

use terrace_ir::declare::prelude::*;

use super::reslice::extract_as_cast_type;
use super::{EmptyOp, knows_as_much, with_shape};
use crate::linalg::canonicalize::sizes;
use crate::shaped::{fold_same_type, kept, verify_compatible, verify_compatible_shape};

operations! {
    /// Changes how much of a tensor's shape its type knows.
    CastOp = "tensor.cast"(source: one(TENSOR)) -> (dest: one(TENSOR)) {
        traits: PURE,
        format: FORMAT,
        example: "%cast = tensor.cast %t : tensor<4x8xf32> to tensor<?x8xf32>",
        result_name: |_, _, _| Some("cast".into()),
        verify: |ir, op: CastOp| verify_compatible(ir, *op, op.source(ir).ty(ir), op.dest(ir).ty(ir)),
        fold: fold_same_type,
        canonicalize: [pattern!(merge_casts), pattern!(extract_as_cast_type), pattern!(empty_of_cast_type), pattern!(sizes::move_cast_into_linalg)],
    }

    /// Reads the bits of each element as another type of the same width.
    BitcastOp = "tensor.bitcast"(source: one(NUMBERS)) -> (dest: one(NUMBERS)) {
        traits: PURE,
        format: FORMAT,
        example: "%0 = tensor.bitcast %t : tensor<4xui32> to tensor<4xf32>",
        verify: verify_bitcast,
        fold: fold_same_type,
        canonicalize: [pattern!(merge_bitcasts)],
    }
}

/// The type that knows every size that either does, if they could be the same. It has the encoding of `a`.
pub fn joined_type(ctx: &Context, a: Type, b: Type) -> Option<Type> {
    let (Some(ours), Some(theirs)) = (a.ranked_shape(ctx), b.ranked_shape(ctx)) else {
        return Some(if a.is_unranked(ctx) { b } else { a });
    };
    let shape: Vec<_> = ours.iter().zip(theirs).map(|(&a, &b)| if a == DYNAMIC { b } else { a }).collect();
    a.has_compatible_shape(ctx, b).then(|| with_shape(ctx, a, &shape))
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

/// Two casts become one, unless the type between them asserts a size that neither end does.
fn merge_casts(b: &mut Builder, op: CastOp) -> Option<()> {
    let between = op.source(b);
    let source = between.defined_by::<CastOp>(b).filter(|&first| first != op)?.source(b);
    let ends = joined_type(b, source.ty(b), op.dest(b).ty(b))?;
    (joined_type(b, ends, between.ty(b))? == ends).then(|| b.set_operand_group(op, "source", &[source]))
}

fn merge_bitcasts(b: &mut Builder, op: BitcastOp) -> Option<()> {
    let source = op.source(b).defined_by::<BitcastOp>(b).filter(|&first| first != op)?.source(b);
    source.ty(b).has_compatible_shape(b, op.dest(b).ty(b)).then(|| b.set_operand_group(op, "source", &[source]))
}

/// `tensor.empty` takes the sizes that a cast of it knows.
fn empty_of_cast_type(b: &mut Builder, op: CastOp) -> Option<()> {
    let (empty, ty) = (op.source(b).defined_by::<EmptyOp>(b)?, op.dest(b).ty(b));
    let old = Some(op.source(b).ty(b)).filter(|&old| knows_as_much(b, ty, old))?;
    let open = old.shape(b).iter().zip(ty.shape(b)).filter(|&(&old, _)| old == DYNAMIC);
    let sizes = kept(empty.dynamic_sizes(b), &open.map(|(_, &new)| new != DYNAMIC).collect::<Vec<_>>());
    let empty = EmptyOp::build(b, &sizes).returning(&[ty]).value();
    b.replace(op, &[empty]);
    Some(())
}

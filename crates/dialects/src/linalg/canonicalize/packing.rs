//! The folds and canonical forms of `linalg.pack` and `linalg.unpack`.

use terrace_ir::prelude::*;

use super::sizes::learn;
use crate::affine::is_founded;
use crate::linalg::{PackOp, Tiling, UnPackOp};
use crate::shaped::{ShapeBuilder, kept, set_result_type};
use crate::tensor::{self, ExtractSliceOp};

/// A constant whose elements are all one value, which is also the padding, only changes its shape.
pub(crate) fn fold_splat(ir: &mut Ir, op: Operation) -> Option<Folded> {
    let splat = |value: Value| value.constant(ir)?.splat_bits(ir);
    let (bits, ty) = (splat(*op.operands(ir).first()?)?, op.result(ir).ty(ir));
    let padding = op.cast::<PackOp>(ir).and_then(|pack| pack.padding_value(ir));
    let is_uniform = padding.is_none_or(|padding| splat(padding) == Some(bits));
    (is_uniform && ty.has_static_shape(ir)).then(|| ir.splat_attribute(ty, bits).into())
}

pub(crate) fn cancel_pack_of_unpack(b: &mut Builder, op: PackOp) -> Option<()> {
    let unpack = op.source(b).defined_by::<UnPackOp>(b)?;
    let packed = unpack.source(b);
    (packed.ty(b) == op.dest(b).ty(b) && are_inverses(b, op, unpack)).then(|| b.replace(op, &[packed]))
}

/// A destination whose size is not known could cut off a part of the last tile.
pub(crate) fn cancel_unpack_of_pack(b: &mut Builder, op: UnPackOp) -> Option<()> {
    let pack = op.source(b).defined_by::<PackOp>(b)?;
    let (plain, ty) = (pack.source(b), op.dest(b).ty(b));
    let is_whole =
        plain == op.dest(b) || op.inner_dims_pos(b).iter().all(|&tiled| ty.shape(b)[tiled as usize] != DYNAMIC);
    (plain.ty(b) == ty && is_whole && are_inverses(b, pack, op)).then(|| b.replace(op, &[plain]))
}

pub(crate) fn drop_unused_padding(b: &mut Builder, op: PackOp) -> Option<()> {
    op.padding_value(b)?;
    let divides = |(&dimension, &tile): (&i64, &i64)| {
        let size = op.source(b).ty(b).shape(b)[dimension as usize];
        size != DYNAMIC && tile != DYNAMIC && size % tile == 0
    };
    op.inner_dims_pos(b)
        .iter()
        .zip(op.static_inner_tiles(b))
        .all(divides)
        .then(|| b.set_operand_group(op, "padding_value", &[]))
}

/// Only the shape of the destination matters, so what was written there need not be computed.
pub(crate) fn unpack_into_origin(b: &mut Builder, op: UnPackOp) -> Option<()> {
    let origin = tensor::destination_of(b, op.dest(b))?;
    op.dest(b).defining_op(b).filter(|&writer| is_founded(b, writer))?;
    (origin.ty(b) == op.dest(b).ty(b)).then(|| b.set_operand_group(op, "dest", &[origin]))
}

/// A slice that only cuts into the last tiles does what unpacking into a smaller tensor does.
pub(crate) fn unpack_only_slice(b: &mut Builder, op: UnPackOp) -> Option<()> {
    let (result, dest) = (op.result(b), op.dest(b));
    let user = result.users(b).next().filter(|_| result.has_one_use(b))?.cast::<ExtractSliceOp>(b)?;
    let (slice, ty) = (user.slice(b), user.result(b).ty(b));
    let is_leading = slice.offsets.numbers.iter().all(|&offset| offset == 0)
        && slice.strides.numbers.iter().all(|&stride| stride == 1);
    if !is_leading || !ty.has_static_shape(b) || ty.rank(b) != dest.ty(b).rank(b) {
        return None;
    }
    let implied = Tiling { unpacked: user.result(b), ..op.tiling(b) }.implied_packed_shape(b);
    if implied.contains(&DYNAMIC) || implied != op.source(b).ty(b).shape(b) {
        return None;
    }
    let smaller = b.slice_as(dest, &user.mixed_slice(b), ty);
    b.set_operand_group(op, "dest", &[smaller]);
    b.set_type(result, ty);
    b.replace(user, &[result]);
    Some(())
}

/// A dimension that is not tiled has one size on both sides.
pub(crate) fn infer_untiled_sizes(b: &mut Builder, op: Operation) -> Option<()> {
    let tiling = tiling(b, op)?;
    let tensors = [tiling.unpacked, tiling.packed];
    let [mut plain, mut packed] = tensors.map(|tensor| tensor.ty(b).shape(b).to_vec());
    for (dimension, size) in plain.iter_mut().enumerate() {
        if !tiling.inner_dims_pos.contains(&(dimension as i64)) {
            let other = &mut packed[tiling.outer_position(dimension)];
            learn(size, *other)?;
            *other = *size;
        }
    }
    let shapes = if op.is::<PackOp>(b) { [plain, packed] } else { [packed, plain] };
    if op.operands(b).iter().zip(&shapes).all(|(operand, shape)| operand.ty(b).shape(b) == shape) {
        return None;
    }
    for (position, shape) in shapes.iter().enumerate() {
        let operand = op.operands(b)[position];
        let (cast, result) = (b.cast_to(operand, tensor::with_shape(b, operand.ty(b), shape)), op.result(b));
        b.set_operand(op, position, cast);
        if position == DEST {
            let ty = cast.ty(b);
            set_result_type(b, result, ty);
        }
    }
    Some(())
}

/// Looks through casts that forget sizes. A tile size that this shows is then written out.
pub(crate) fn absorb_casts_into_tiles(b: &mut Builder, op: Operation) -> Option<()> {
    let old = tiling(b, op)?;
    let [unpacked, packed] = [old.unpacked, old.packed].map(|tensor| tensor::before_cast(b, tensor).unwrap_or(tensor));
    if (unpacked, packed) == (old.unpacked, old.packed) {
        return None;
    }
    let tiles = &packed.ty(b).shape(b.ir.ctx)[unpacked.ty(b).rank(b)..];
    let was_open = tiles.iter().zip(old.static_inner_tiles).filter(|&(_, &old)| old == DYNAMIC);
    let values = kept(old.inner_tiles, &was_open.map(|(&new, _)| new != DYNAMIC).collect::<Vec<_>>());
    let new = Tiling { unpacked, packed, static_inner_tiles: tiles, inner_tiles: &values, ..old };
    new.verify(b, op).ok()?;
    if op.cast::<PackOp>(b).is_some_and(|pack| pack.padding_value(b).is_none()) {
        new.verify_whole_tiles(b, op).ok()?;
    }
    b.set_operand_group(op, "inner_tiles", &values);
    b.set_attribute(op, "static_inner_tiles", tiles);
    tensor::absorb_casts(b, op)
}

/// The position of the destination among the operands of both operations.
const DEST: usize = 1;

fn tiling<'a>(ir: &'a Ir, op: Operation) -> Option<Tiling<'a>> {
    op.cast::<PackOp>(ir).map(|op| op.tiling(ir)).or_else(|| Some(op.cast::<UnPackOp>(ir)?.tiling(ir)))
}

fn are_inverses(ir: &Ir, pack: PackOp, unpack: UnPackOp) -> bool {
    let layout = |tiling: Tiling| {
        let order: Vec<_> = (0..tiling.unpacked.ty(ir).rank(ir)).map(|plain| tiling.outer_position(plain)).collect();
        let known = |&tile| if let FoldResult::Value(value) = tile { FoldResult::of(ir, value) } else { tile };
        (order, tiling.inner_dims_pos.to_vec(), tiling.tiles().entries(ir).iter().map(known).collect::<Vec<_>>())
    };
    let is_ring = pack.source(ir) == unpack.result(ir) && unpack.source(ir) == pack.result(ir);
    !is_ring && pack.padding_value(ir).is_none() && layout(pack.tiling(ir)) == layout(unpack.tiling(ir))
}

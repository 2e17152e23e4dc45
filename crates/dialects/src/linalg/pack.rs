//! `linalg.pack` and `linalg.unpack`, which move a tensor into and out of a tiled layout.

use terrace_ir::declare::prelude::*;

use super::canonicalize::{fill, packing};
use super::verify::{verify_dimensions, verify_permutation};
use crate::shaped::MixedList;

operations! {
    /// Cuts some dimensions into tiles, and makes the places within a tile the last dimensions.
    PackOp = "linalg.pack"(source: one(RANKED_TENSOR), dest: one(RANKED_TENSOR), padding_value: optional(ANY), inner_tiles: many(INDEX))
        -> (result: one(RANKED_TENSOR))
        attributes(outer_dims_perm: assumed(I64Array, "array<i64>"), inner_dims_pos: required(I64Array), static_inner_tiles: required(I64Array))
    {
        traits: NO_EFFECTS,
        types: [Same(&["dest", "result"]), Derived("padding_value", "source", element_of)],
        format: " $source{ padding_value($padding_value : $type(padding_value))}{ outer_dims_perm = $outer_dims_perm} \
                 inner_dims_pos = $inner_dims_pos inner_tiles = $mixed(inner_tiles, static_inner_tiles) \
                 into $dest$attributes : $type(source) -> $type(dest)",
        example: "%pack = linalg.pack %a inner_dims_pos = [0, 1] inner_tiles = [4, 8] into %b : tensor<8x24xf32> -> tensor<2x3x4x8xf32>",
        result_name: |_, _, _| Some("pack".into()),
        verify: verify_pack,
        fold: packing::fold_splat,
        canonicalize: [
            pattern!(packing::absorb_casts_into_tiles),
            pattern!(fill::fill_after_pack),
            pattern!(packing::cancel_pack_of_unpack),
            pattern!(packing::drop_unused_padding),
            pattern!(packing::infer_untiled_sizes),
        ],
        is_speculatable: |ir, op: PackOp| op.padding_value(ir).is_some() || op.tiling(ir).is_static(),
    }

    /// Undoes `linalg.pack`, dropping any padding.
    UnPackOp = "linalg.unpack"(source: one(RANKED_TENSOR), dest: one(RANKED_TENSOR), inner_tiles: many(INDEX))
        -> (result: one(RANKED_TENSOR))
        attributes(outer_dims_perm: assumed(I64Array, "array<i64>"), inner_dims_pos: required(I64Array), static_inner_tiles: required(I64Array))
    {
        traits: NO_EFFECTS,
        types: [Same(&["dest", "result"])],
        format: " $source{ outer_dims_perm = $outer_dims_perm} \
                 inner_dims_pos = $inner_dims_pos inner_tiles = $mixed(inner_tiles, static_inner_tiles) \
                 into $dest$attributes : $type(source) -> $type(dest)",
        example: "%unpack = linalg.unpack %a inner_dims_pos = [0, 1] inner_tiles = [4, 8] into %b : tensor<2x3x4x8xf32> -> tensor<8x24xf32>",
        result_name: |_, _, _| Some("unpack".into()),
        verify: |ir, op: UnPackOp| op.tiling(ir).verify(ir, *op),
        fold: packing::fold_splat,
        canonicalize: [
            pattern!(packing::absorb_casts_into_tiles),
            pattern!(packing::cancel_unpack_of_pack),
            pattern!(packing::unpack_into_origin),
            pattern!(packing::unpack_only_slice),
            pattern!(packing::infer_untiled_sizes),
        ],
        is_speculatable: |ir, op: UnPackOp| op.tiling(ir).is_static(),
    }
}

/// How a plain tensor and its packed form correspond, whichever way the operation goes.
#[derive(Clone, Copy)]
pub struct Tiling<'a> {
    /// The plain tensor.
    pub unpacked: Value,
    /// The tensor whose first dimensions count tiles, and whose last ones lie within a tile.
    pub packed: Value,
    /// The plain dimension that each of those first dimensions stands for. Empty if they are in order.
    pub outer_dims_perm: &'a [i64],
    /// The plain dimension that each of the last dimensions is cut from.
    pub inner_dims_pos: &'a [i64],
    /// The size of a tile in each of those, or [`DYNAMIC`].
    pub static_inner_tiles: &'a [i64],
    /// A value for each size that is dynamic.
    pub inner_tiles: &'a [Value],
}

macro_rules! tiling_of {
    ($($view:ident: $unpacked:ident, $packed:ident;)*) => {$(
        impl $view {
            /// Its two tensors and their tiles.
            pub fn tiling<'a>(self, ir: &'a Ir) -> Tiling<'a> {
                Tiling {
                    unpacked: self.$unpacked(ir),
                    packed: self.$packed(ir),
                    outer_dims_perm: self.outer_dims_perm(ir),
                    inner_dims_pos: self.inner_dims_pos(ir),
                    static_inner_tiles: self.static_inner_tiles(ir),
                    inner_tiles: self.inner_tiles(ir),
                }
            }
        }
    )*};
}

tiling_of! {
    PackOp: source, dest;
    UnPackOp: dest, source;
}

impl<'a> Tiling<'a> {
    /// The size of a tile in each tiled dimension.
    pub fn tiles(&self) -> MixedList<'a> {
        MixedList::new(self.static_inner_tiles, self.inner_tiles)
    }

    /// Each of those sizes, where it is written out or is a constant.
    pub fn constant_tiles(&self, ir: &Ir) -> Vec<Option<i64>> {
        self.tiles().entries(ir).iter().map(|size| size.as_integer(ir)).collect()
    }

    /// The packed dimension that counts the tiles, or else the elements, of a plain one.
    pub fn outer_position(&self, dimension: usize) -> usize {
        self.outer_dims_perm.iter().position(|&own| own == dimension as i64).unwrap_or(dimension)
    }

    /// The packed shape that the plain one and the static tile sizes imply.
    pub fn implied_packed_shape(&self, ir: &Ir) -> Vec<i64> {
        let mut counts = self.unpacked.ty(ir).shape(ir).to_vec();
        for (&dimension, &tile) in self.inner_dims_pos.iter().zip(self.static_inner_tiles) {
            let count = &mut counts[dimension as usize];
            *count = if *count == DYNAMIC || tile == DYNAMIC {
                DYNAMIC
            } else {
                (*count as u64).div_ceil(tile as u64) as i64
            };
        }
        if !self.outer_dims_perm.is_empty() {
            counts = self.outer_dims_perm.iter().map(|&dimension| counts[dimension as usize]).collect();
        }
        [&counts, self.static_inner_tiles].concat()
    }

    /// Whether the tile sizes are in the types, so that they cannot disagree with them at run time.
    fn is_static(&self) -> bool {
        !self.static_inner_tiles.contains(&DYNAMIC)
    }

    pub(super) fn verify(&self, ir: &Ir, op: Operation) -> Result {
        let (rank, tiles, packed) = (self.unpacked.ty(ir).rank(ir), self.static_inner_tiles, self.packed.ty(ir));
        self.tiles().verify(ir, op, "tile size", self.inner_dims_pos.len())?;
        let is_positive =
            !self.constant_tiles(ir).contains(&Some(0)) && tiles.iter().all(|&size| size > 0 || size == DYNAMIC);
        ensure!(ir, op, is_positive, "needs each of its `inner_tiles` to be at least 1");
        verify_dimensions(ir, op, "inner_dims_pos", self.inner_dims_pos, rank)?;
        if !self.outer_dims_perm.is_empty() {
            verify_permutation(ir, op, "outer_dims_perm", self.outer_dims_perm, rank)?;
        }
        let implied = ir.tensor_type(&self.implied_packed_shape(ir), packed.element(ir));
        ensure!(
            ir,
            op,
            packed.has_compatible_shape(ir, implied) && packed.shape(ir).ends_with(tiles),
            "needs its packed tensor to be `{}`, not `{}`",
            implied.display(ir),
            packed.display(ir)
        );
        Ok(())
    }

    /// Checks that no padding is needed, as far as the types tell.
    pub(super) fn verify_whole_tiles(&self, ir: &Ir, op: Operation) -> Result {
        let (plain, packed) = (self.unpacked.ty(ir).shape(ir), self.packed.ty(ir).shape(ir));
        for (&dimension, tile) in self.inner_dims_pos.iter().zip(self.constant_tiles(ir)) {
            // Both the size of a tile and the number of tiles must divide the whole.
            let (size, divisor) =
                (plain[dimension as usize], tile.unwrap_or(packed[self.outer_position(dimension as usize)]));
            ensure!(
                ir,
                op,
                size == DYNAMIC || divisor == DYNAMIC || size.checked_rem(divisor).unwrap_or(size) == 0,
                "needs a `padding_value`, because whole tiles cannot cover dimension {dimension}, of size {size}"
            );
        }
        Ok(())
    }
}

fn verify_pack(ir: &Ir, op: PackOp) -> Result {
    let tiling = op.tiling(ir);
    tiling.verify(ir, *op)?;
    if op.padding_value(ir).is_some() { Ok(()) } else { tiling.verify_whole_tiles(ir, *op) }
}

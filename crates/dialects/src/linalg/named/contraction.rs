//! The products of matrices and vectors. Each adds its product to what its output already holds.
//!
//! In the pictures, `m` is a row, `n` a column, `k` the dimension that is summed over, and `b` a
//! member of a batch. A capital counts whole tiles.

use terrace_ir::declare::prelude::*;

use super::Cast;
use super::Formula::{MultiplyAdd, QuantizedMultiplyAdd};
use super::Indexing::{Given, Letters};

named_operations! {
    attributes(indexing_maps: required(ArrayOf<Map>), cast_kind "cast": optional(Cast)) {
        /// Multiplies two inputs and sums over the loops that the output lacks, as its maps say.
        ContractOp = "linalg.contract"(Given, MultiplyAdd), concat!(
            " indexing_maps = [affine_map<(m, k) -> (k, m)>, affine_map<(m, k) -> (k)>, affine_map<(m, k) -> (m)>]\n   ",
            on!("8x4xf32", "8xf32" -> "4xf32")
        );
    }

    attributes(indexing_maps: optional(ArrayOf<Map>), cast_kind "cast": optional(Cast)) {
        /// Multiplies two matrices. Its maps may transpose or broadcast them.
        MatmulOp = "linalg.matmul"(Letters("mnk: mk, kn -> mn"), MultiplyAdd), on!("4x8xf32", "8x16xf32" -> "4x16xf32");
        /// Multiplies each pair of matrices in a batch. Its maps may transpose or broadcast them.
        BatchMatmulOp = "linalg.batch_matmul"(Letters("bmnk: bmk, bkn -> bmn"), MultiplyAdd),
            on!("2x4x8xf32", "2x8x16xf32" -> "2x4x16xf32");
        /// Multiplies each pair of matrices in a batch, and adds up the products.
        BatchReduceMatmulOp = "linalg.batch_reduce_matmul"(Letters("bmnk: bmk, bkn -> mn"), MultiplyAdd),
            on!("2x4x8xf32", "2x8x16xf32" -> "4x16xf32");
    }

    attributes() {
        /// Gives the inner product of two vectors.
        DotOp = "linalg.dot"(Letters("k: k, k -> _"), MultiplyAdd), on!("8xf32", "8xf32" -> "f32");
        /// Multiplies a matrix by a column vector.
        MatvecOp = "linalg.matvec"(Letters("mk: mk, k -> m"), MultiplyAdd), on!("4x8xf32", "8xf32" -> "4xf32");
        /// Multiplies a row vector by a matrix.
        VecmatOp = "linalg.vecmat"(Letters("nk: k, kn -> n"), MultiplyAdd), on!("8xf32", "8x16xf32" -> "16xf32");
        /// Multiplies each matrix in a batch by its column vector.
        BatchMatvecOp = "linalg.batch_matvec"(Letters("bmk: bmk, bk -> bm"), MultiplyAdd),
            on!("2x4x8xf32", "2x8xf32" -> "2x4xf32");
        /// Multiplies each row vector in a batch by its matrix.
        BatchVecmatOp = "linalg.batch_vecmat"(Letters("bnk: bk, bkn -> bn"), MultiplyAdd),
            on!("2x8xf32", "2x8x16xf32" -> "2x16xf32");
        /// Multiplies a matrix by the transpose of another, all three being stored as tiles.
        Mmt4DOp = "linalg.mmt4d"(Letters("MNKmnk: MKmk, NKnk -> MNmn"), MultiplyAdd),
            on!("2x3x4x8xf32", "2x3x16x8xf32" -> "2x2x4x16xf32");
        /// Does `linalg.mmt4d` for each pair of matrices in a batch.
        BatchMmt4DOp = "linalg.batch_mmt4d"(Letters("bMNKmnk: bMKmk, bNKnk -> bMNmn"), MultiplyAdd),
            on!("2x2x3x4x8xf32", "2x2x3x16x8xf32" -> "2x2x2x4x16xf32");
        /// Multiplies two matrices, after subtracting a zero point from each.
        QuantizedMatmulOp = "linalg.quantized_matmul"(Letters("mnk: mk, kn, _, _ -> mn"), QuantizedMultiplyAdd),
            on!("4x8xi8", "8x16xi8", zeros -> "4x16xi32");
        /// Multiplies each pair of matrices in a batch, after subtracting the zero points.
        QuantizedBatchMatmulOp = "linalg.quantized_batch_matmul"(Letters("bmnk: bmk, bkn, _, _ -> bmn"), QuantizedMultiplyAdd),
            on!("2x4x8xi8", "2x8x16xi8", zeros -> "2x4x16xi32");
    }
}

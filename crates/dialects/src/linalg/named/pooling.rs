//! The poolings. Each slides a window over its first input, and combines what the window covers
//! with what its output already holds. Only the shape of the second input matters: it is the window's.
//!
//! The letters in the pictures mean what they do for [convolutions](super::convolution).

use terrace_ir::declare::prelude::*;

use super::Formula::Pool;
use super::Function::{Add, MaxSigned, MaxUnsigned, MinSigned, MinUnsigned};
use super::Indexing::Letters;
use super::indexing::WindowSteps;

named_operations! {
    attributes(strides: optional(WindowSteps), dilations: optional(WindowSteps)) {
        /// Adds up each window of signals whose channels come last.
        PoolingNwcSumOp = "linalg.pooling_nwc_sum"(Letters("nwcx: n[w+x]c, x -> nwc"), Pool(Add)),
            on!("1x4x4xf32", "2xf32" -> "1x3x4xf32");
        /// Gives the largest element in each window of signals whose channels come last.
        PoolingNwcMaxOp = "linalg.pooling_nwc_max"(Letters("nwcx: n[w+x]c, x -> nwc"), Pool(MaxSigned)),
            on!("1x4x4xf32", "2xf32" -> "1x3x4xf32");
        /// Gives the smallest element in each window of signals whose channels come last.
        PoolingNwcMinOp = "linalg.pooling_nwc_min"(Letters("nwcx: n[w+x]c, x -> nwc"), Pool(MinSigned)),
            on!("1x4x4xf32", "2xf32" -> "1x3x4xf32");
        /// Gives the largest unsigned integer in each window of signals whose channels come last.
        PoolingNwcMaxUnsignedOp = "linalg.pooling_nwc_max_unsigned"(Letters("nwcx: n[w+x]c, x -> nwc"), Pool(MaxUnsigned)),
            on!("1x4x4xi32", "2xi32" -> "1x3x4xi32");
        /// Gives the smallest unsigned integer in each window of signals whose channels come last.
        PoolingNwcMinUnsignedOp = "linalg.pooling_nwc_min_unsigned"(Letters("nwcx: n[w+x]c, x -> nwc"), Pool(MinUnsigned)),
            on!("1x4x4xi32", "2xi32" -> "1x3x4xi32");
        /// Adds up each window of signals whose channels come first.
        PoolingNcwSumOp = "linalg.pooling_ncw_sum"(Letters("ncwx: nc[w+x], x -> ncw"), Pool(Add)),
            on!("1x4x4xf32", "2xf32" -> "1x4x3xf32");
        /// Gives the largest element in each window of signals whose channels come first.
        PoolingNcwMaxOp = "linalg.pooling_ncw_max"(Letters("ncwx: nc[w+x], x -> ncw"), Pool(MaxSigned)),
            on!("1x4x4xf32", "2xf32" -> "1x4x3xf32");
        /// Adds up each window of images whose channels come last.
        PoolingNhwcSumOp = "linalg.pooling_nhwc_sum"(Letters("nhwcyx: n[h+y][w+x]c, yx -> nhwc"), Pool(Add)),
            on!("1x4x4x4xf32", "2x2xf32" -> "1x3x3x4xf32");
        /// Gives the largest element in each window of images whose channels come last.
        PoolingNhwcMaxOp = "linalg.pooling_nhwc_max"(Letters("nhwcyx: n[h+y][w+x]c, yx -> nhwc"), Pool(MaxSigned)),
            on!("1x4x4x4xf32", "2x2xf32" -> "1x3x3x4xf32");
        /// Gives the smallest element in each window of images whose channels come last.
        PoolingNhwcMinOp = "linalg.pooling_nhwc_min"(Letters("nhwcyx: n[h+y][w+x]c, yx -> nhwc"), Pool(MinSigned)),
            on!("1x4x4x4xf32", "2x2xf32" -> "1x3x3x4xf32");
        /// Gives the largest unsigned integer in each window of images whose channels come last.
        PoolingNhwcMaxUnsignedOp = "linalg.pooling_nhwc_max_unsigned"(Letters("nhwcyx: n[h+y][w+x]c, yx -> nhwc"), Pool(MaxUnsigned)),
            on!("1x4x4x4xi32", "2x2xi32" -> "1x3x3x4xi32");
        /// Gives the smallest unsigned integer in each window of images whose channels come last.
        PoolingNhwcMinUnsignedOp = "linalg.pooling_nhwc_min_unsigned"(Letters("nhwcyx: n[h+y][w+x]c, yx -> nhwc"), Pool(MinUnsigned)),
            on!("1x4x4x4xi32", "2x2xi32" -> "1x3x3x4xi32");
        /// Adds up each window of images whose channels come first.
        PoolingNchwSumOp = "linalg.pooling_nchw_sum"(Letters("nchwyx: nc[h+y][w+x], yx -> nchw"), Pool(Add)),
            on!("1x4x4x4xf32", "2x2xf32" -> "1x4x3x3xf32");
        /// Gives the largest element in each window of images whose channels come first.
        PoolingNchwMaxOp = "linalg.pooling_nchw_max"(Letters("nchwyx: nc[h+y][w+x], yx -> nchw"), Pool(MaxSigned)),
            on!("1x4x4x4xf32", "2x2xf32" -> "1x4x3x3xf32");
        /// Adds up each window of volumes whose channels come last.
        PoolingNdhwcSumOp = "linalg.pooling_ndhwc_sum"(Letters("ndhwczyx: n[d+z][h+y][w+x]c, zyx -> ndhwc"), Pool(Add)),
            on!("1x4x4x4x4xf32", "2x2x2xf32" -> "1x3x3x3x4xf32");
        /// Gives the largest element in each window of volumes whose channels come last.
        PoolingNdhwcMaxOp = "linalg.pooling_ndhwc_max"(Letters("ndhwczyx: n[d+z][h+y][w+x]c, zyx -> ndhwc"), Pool(MaxSigned)),
            on!("1x4x4x4x4xf32", "2x2x2xf32" -> "1x3x3x3x4xf32");
        /// Gives the smallest element in each window of volumes whose channels come last.
        PoolingNdhwcMinOp = "linalg.pooling_ndhwc_min"(Letters("ndhwczyx: n[d+z][h+y][w+x]c, zyx -> ndhwc"), Pool(MinSigned)),
            on!("1x4x4x4x4xf32", "2x2x2xf32" -> "1x3x3x3x4xf32");
    }
}

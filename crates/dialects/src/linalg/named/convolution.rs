//! The convolutions. Each slides a filter over its input, without flipping or padding either, and
//! adds the sums of products to what its output already holds.
//!
//! In the pictures, `d`, `h` and `w` are a place in the output, and `z`, `y` and `x` one in the
//! filter. `n` is a member of a batch, `c` an input channel, `f` a filter, `g` a group of channels,
//! and `m` one of the filters of a single channel.

use terrace_ir::declare::prelude::*;

use super::Formula::{MultiplyAdd, QuantizedMultiplyAdd};
use super::Indexing::Letters;
use super::indexing::WindowSteps;

named_operations! {
    attributes() {
        /// Convolves one signal with one filter.
        Conv1DOp = "linalg.conv_1d"(Letters("wx: [w+x], x -> w"), MultiplyAdd), on!("4xf32", "2xf32" -> "3xf32");
        /// Convolves one image with one filter.
        Conv2DOp = "linalg.conv_2d"(Letters("hwyx: [h+y][w+x], yx -> hw"), MultiplyAdd),
            on!("4x4xf32", "2x2xf32" -> "3x3xf32");
        /// Convolves one volume with one filter.
        Conv3DOp = "linalg.conv_3d"(Letters("dhwzyx: [d+z][h+y][w+x], zyx -> dhw"), MultiplyAdd),
            on!("4x4x4xf32", "2x2x2xf32" -> "3x3x3xf32");
    }

    attributes(strides: optional(WindowSteps), dilations: optional(WindowSteps)) {
        /// Convolves signals whose channels come last.
        Conv1DNwcWcfOp = "linalg.conv_1d_nwc_wcf"(Letters("nwfxc: n[w+x]c, xcf -> nwf"), MultiplyAdd),
            on!("1x4x4xf32", "2x4x8xf32" -> "1x3x8xf32");
        /// Convolves signals whose channels come first.
        Conv1DNcwFcwOp = "linalg.conv_1d_ncw_fcw"(Letters("nfwcx: nc[w+x], fcx -> nfw"), MultiplyAdd),
            on!("1x4x4xf32", "8x4x2xf32" -> "1x8x3xf32");
        /// Convolves images whose channels come last, with filters that are numbered last.
        Conv2DNhwcHwcfOp = "linalg.conv_2d_nhwc_hwcf"(Letters("nhwfyxc: n[h+y][w+x]c, yxcf -> nhwf"), MultiplyAdd),
            on!("1x4x4x4xf32", "2x2x4x8xf32" -> "1x3x3x8xf32");
        /// Does `linalg.conv_2d_nhwc_hwcf` after subtracting a zero point from each input.
        Conv2DNhwcHwcfQOp = "linalg.conv_2d_nhwc_hwcf_q"(Letters("nhwfyxc: n[h+y][w+x]c, yxcf, _, _ -> nhwf"), QuantizedMultiplyAdd),
            on!("1x4x4x4xi8", "2x2x4x8xi8", zeros -> "1x3x3x8xi32");
        /// Convolves images whose channels come last, with filters that are numbered first.
        Conv2DNhwcFhwcOp = "linalg.conv_2d_nhwc_fhwc"(Letters("nhwfyxc: n[h+y][w+x]c, fyxc -> nhwf"), MultiplyAdd),
            on!("1x4x4x4xf32", "8x2x2x4xf32" -> "1x3x3x8xf32");
        /// Does `linalg.conv_2d_nhwc_fhwc` after subtracting a zero point from each input.
        Conv2DNhwcFhwcQOp = "linalg.conv_2d_nhwc_fhwc_q"(Letters("nhwfyxc: n[h+y][w+x]c, fyxc, _, _ -> nhwf"), QuantizedMultiplyAdd),
            on!("1x4x4x4xi8", "8x2x2x4xi8", zeros -> "1x3x3x8xi32");
        /// Convolves images whose channels come first.
        Conv2DNchwFchwOp = "linalg.conv_2d_nchw_fchw"(Letters("nfhwcyx: nc[h+y][w+x], fcyx -> nfhw"), MultiplyAdd),
            on!("1x4x4x4xf32", "8x4x2x2xf32" -> "1x8x3x3xf32");
        /// Does `linalg.conv_2d_nchw_fchw` after subtracting a zero point from each input.
        Conv2DNchwFchwQOp = "linalg.conv_2d_nchw_fchw_q"(Letters("nfhwcyx: nc[h+y][w+x], fcyx, _, _ -> nfhw"), QuantizedMultiplyAdd),
            on!("1x4x4x4xi8", "8x4x2x2xi8", zeros -> "1x8x3x3xi32");
        /// Convolves each group of channels on its own, with filters numbered before their groups.
        Conv2DNgchwFgchwOp = "linalg.conv_2d_ngchw_fgchw"(Letters("ngfhwcyx: ngc[h+y][w+x], fgcyx -> ngfhw"), MultiplyAdd),
            on!("1x2x4x4x4xf32", "8x2x4x2x2xf32" -> "1x2x8x3x3xf32");
        /// Convolves each group of channels on its own, with filters numbered within their groups.
        Conv2DNgchwGfchwOp = "linalg.conv_2d_ngchw_gfchw"(Letters("ngfhwcyx: ngc[h+y][w+x], gfcyx -> ngfhw"), MultiplyAdd),
            on!("1x2x4x4x4xf32", "2x8x4x2x2xf32" -> "1x2x8x3x3xf32");
        /// Does `linalg.conv_2d_ngchw_gfchw` after subtracting a zero point from each input.
        Conv2DNgchwGfchwQOp = "linalg.conv_2d_ngchw_gfchw_q"(Letters("ngfhwcyx: ngc[h+y][w+x], gfcyx, _, _ -> ngfhw"), QuantizedMultiplyAdd),
            on!("1x2x4x4x4xi8", "2x8x4x2x2xi8", zeros -> "1x2x8x3x3xi32");
        /// Convolves each group of channels on its own, in images whose channels come last.
        Conv2DNhwgcGfhwcOp = "linalg.conv_2d_nhwgc_gfhwc"(Letters("nhwgfyxc: n[h+y][w+x]gc, gfyxc -> nhwgf"), MultiplyAdd),
            on!("1x4x4x2x4xf32", "2x8x2x2x4xf32" -> "1x3x3x2x8xf32");
        /// Does `linalg.conv_2d_nhwgc_gfhwc` after subtracting a zero point from each input.
        Conv2DNhwgcGfhwcQOp = "linalg.conv_2d_nhwgc_gfhwc_q"(Letters("nhwgfyxc: n[h+y][w+x]gc, gfyxc, _, _ -> nhwgf"), QuantizedMultiplyAdd),
            on!("1x4x4x2x4xi8", "2x8x2x2x4xi8", zeros -> "1x3x3x2x8xi32");
        /// Convolves volumes whose channels come last.
        Conv3DNdhwcDhwcfOp = "linalg.conv_3d_ndhwc_dhwcf"(Letters("ndhwfzyxc: n[d+z][h+y][w+x]c, zyxcf -> ndhwf"), MultiplyAdd),
            on!("1x4x4x4x4xf32", "2x2x2x4x8xf32" -> "1x3x3x3x8xf32");
        /// Does `linalg.conv_3d_ndhwc_dhwcf` after subtracting a zero point from each input.
        Conv3DNdhwcDhwcfQOp = "linalg.conv_3d_ndhwc_dhwcf_q"(Letters("ndhwfzyxc: n[d+z][h+y][w+x]c, zyxcf, _, _ -> ndhwf"), QuantizedMultiplyAdd),
            on!("1x4x4x4x4xi8", "2x2x2x4x8xi8", zeros -> "1x3x3x3x8xi32");
        /// Convolves volumes whose channels come first.
        Conv3DNcdhwFcdhwOp = "linalg.conv_3d_ncdhw_fcdhw"(Letters("nfdhwczyx: nc[d+z][h+y][w+x], fczyx -> nfdhw"), MultiplyAdd),
            on!("1x4x4x4x4xf32", "8x4x2x2x2xf32" -> "1x8x3x3x3xf32");

        /// Convolves each channel of signals with a filter of its own; channels come last.
        DepthwiseConv1DNwcWcOp = "linalg.depthwise_conv_1d_nwc_wc"(Letters("nwcx: n[w+x]c, xc -> nwc"), MultiplyAdd),
            on!("1x4x4xf32", "2x4xf32" -> "1x3x4xf32");
        /// Convolves each channel of signals with a filter of its own; channels come first.
        DepthwiseConv1DNcwCwOp = "linalg.depthwise_conv_1d_ncw_cw"(Letters("nwcx: nc[w+x], cx -> ncw"), MultiplyAdd),
            on!("1x4x4xf32", "4x2xf32" -> "1x4x3xf32");
        /// Convolves each channel of signals with several filters of its own.
        DepthwiseConv1DNwcWcmOp = "linalg.depthwise_conv_1d_nwc_wcm"(Letters("nwcmx: n[w+x]c, xcm -> nwcm"), MultiplyAdd),
            on!("1x4x4xf32", "2x4x2xf32" -> "1x3x4x2xf32");
        /// Convolves each channel of images with a filter of its own; channels come last.
        DepthwiseConv2DNhwcHwcOp = "linalg.depthwise_conv_2d_nhwc_hwc"(Letters("nhwcyx: n[h+y][w+x]c, yxc -> nhwc"), MultiplyAdd),
            on!("1x4x4x4xf32", "2x2x4xf32" -> "1x3x3x4xf32");
        /// Does `linalg.depthwise_conv_2d_nhwc_hwc` after subtracting a zero point from each input.
        DepthwiseConv2DNhwcHwcQOp = "linalg.depthwise_conv_2d_nhwc_hwc_q"(Letters("nhwcyx: n[h+y][w+x]c, yxc, _, _ -> nhwc"), QuantizedMultiplyAdd),
            on!("1x4x4x4xi8", "2x2x4xi8", zeros -> "1x3x3x4xi32");
        /// Convolves each channel of images with a filter of its own; channels come first.
        DepthwiseConv2DNchwChwOp = "linalg.depthwise_conv_2d_nchw_chw"(Letters("nhwcyx: nc[h+y][w+x], cyx -> nchw"), MultiplyAdd),
            on!("1x4x4x4xf32", "4x2x2xf32" -> "1x4x3x3xf32");
        /// Convolves each channel of images with several filters of its own.
        DepthwiseConv2DNhwcHwcmOp = "linalg.depthwise_conv_2d_nhwc_hwcm"(Letters("nhwcmyx: n[h+y][w+x]c, yxcm -> nhwcm"), MultiplyAdd),
            on!("1x4x4x4xf32", "2x2x4x2xf32" -> "1x3x3x4x2xf32");
        /// Does `linalg.depthwise_conv_2d_nhwc_hwcm` after subtracting a zero point from each input.
        DepthwiseConv2DNhwcHwcmQOp = "linalg.depthwise_conv_2d_nhwc_hwcm_q"(Letters("nhwcmyx: n[h+y][w+x]c, yxcm, _, _ -> nhwcm"), QuantizedMultiplyAdd),
            on!("1x4x4x4xi8", "2x2x4x2xi8", zeros -> "1x3x3x4x2xi32");
        /// Convolves each channel of volumes with a filter of its own; channels come last.
        DepthwiseConv3DNdhwcDhwcOp = "linalg.depthwise_conv_3d_ndhwc_dhwc"(Letters("ndhwzyxc: n[d+z][h+y][w+x]c, zyxc -> ndhwc"), MultiplyAdd),
            on!("1x4x4x4x4xf32", "2x2x2x4xf32" -> "1x3x3x3x4xf32");
        /// Convolves each channel of volumes with a filter of its own; channels come first.
        DepthwiseConv3DNcdhwCdhwOp = "linalg.depthwise_conv_3d_ncdhw_cdhw"(Letters("ndhwzyxc: nc[d+z][h+y][w+x], czyx -> ncdhw"), MultiplyAdd),
            on!("1x4x4x4x4xf32", "4x2x2x2xf32" -> "1x4x3x3x3xf32");
        /// Convolves each channel of volumes with several filters of its own.
        DepthwiseConv3DNdhwcDhwcmOp = "linalg.depthwise_conv_3d_ndhwc_dhwcm"(Letters("ndhwmzyxc: n[d+z][h+y][w+x]c, zyxcm -> ndhwcm"), MultiplyAdd),
            on!("1x4x4x4x4xf32", "2x2x2x4x2xf32" -> "1x3x3x3x4x2xf32");
    }
}

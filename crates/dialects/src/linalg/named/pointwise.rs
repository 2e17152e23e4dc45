//! The named operations that compute each element on its own.

use terrace_ir::declare::prelude::*;

use super::Cast;
use super::Formula::{Apply, ApplyKind, Convert, Fill, Random};
use super::Function::{self, *};
use super::Indexing::{Identity, Letters, Pointwise};
use crate::linalg::canonicalize::{copies, fill};

named_operations! {
    attributes(kind: required(Function), indexing_maps: optional(ArrayOf<Map>)) {
        /// Applies the function that its `kind` names. Its maps may transpose or broadcast the inputs.
        ElementwiseOp = "linalg.elementwise"(Identity, ApplyKind),
            concat!(" kind=#linalg.elementwise_kind<add>", on!("8xf32", "8xf32" -> "8xf32"));
    }

    attributes(cast_kind "cast": optional(Cast)) {
        /// Copies each element, converting it to the output's element type.
        CopyOp = "linalg.copy"(Pointwise, Convert, copies::erase_self_copy, fill::fill_after_copy, fill::skip_fill_before_copy),
            on!("8xf32" -> "8xf32");
    }

    attributes() {
        /// Sets every element to one value.
        FillOp = "linalg.fill"(Pointwise, Fill), on!("%value : f32"; "4x8xf32");
        /// Fills a matrix with pseudo-random numbers between two bounds, from a seed.
        FillRng2DOp = "linalg.fill_rng_2d"(Letters("ij: _, _, _ -> ij"), Random), on!("%low, %high, %seed : f64, f64, i32"; "4x8xf32");
        /// Raises e to the power of each element.
        ExpOp = "linalg.exp"(Pointwise, Apply(Exp)), on!("8xf32" -> "8xf32");
        /// Gives the natural logarithm of each element.
        LogOp = "linalg.log"(Pointwise, Apply(Log)), on!("8xf32" -> "8xf32");
        /// Gives the magnitude of each float.
        AbsOp = "linalg.abs"(Pointwise, Apply(Abs)), on!("8xf32" -> "8xf32");
        /// Rounds each element up to a whole number.
        CeilOp = "linalg.ceil"(Pointwise, Apply(Ceil)), on!("8xf32" -> "8xf32");
        /// Rounds each element down to a whole number.
        FloorOp = "linalg.floor"(Pointwise, Apply(Floor)), on!("8xf32" -> "8xf32");
        /// Flips the sign of each float.
        NegFOp = "linalg.negf"(Pointwise, Apply(NegF)), on!("8xf32" -> "8xf32");
        /// Divides 1 by each element.
        ReciprocalOp = "linalg.reciprocal"(Pointwise, Apply(Reciprocal)), on!("8xf32" -> "8xf32");
        /// Rounds each element to the nearest whole number, and halves away from zero.
        RoundOp = "linalg.round"(Pointwise, Apply(Round)), on!("8xf32" -> "8xf32");
        /// Gives the square root of each element.
        SqrtOp = "linalg.sqrt"(Pointwise, Apply(Sqrt)), on!("8xf32" -> "8xf32");
        /// Gives one over the square root of each element.
        RsqrtOp = "linalg.rsqrt"(Pointwise, Apply(Rsqrt)), on!("8xf32" -> "8xf32");
        /// Multiplies each float by itself.
        SquareOp = "linalg.square"(Pointwise, Apply(Square)), on!("8xf32" -> "8xf32");
        /// Gives the hyperbolic tangent of each element.
        TanhOp = "linalg.tanh"(Pointwise, Apply(Tanh)), on!("8xf32" -> "8xf32");
        /// Gives the error function of each element.
        ErfOp = "linalg.erf"(Pointwise, Apply(Erf)), on!("8xf32" -> "8xf32");
        /// Adds corresponding elements.
        AddOp = "linalg.add"(Pointwise, Apply(Add)), on!("8xf32", "8xf32" -> "8xf32");
        /// Subtracts each element of the second input from that of the first.
        SubOp = "linalg.sub"(Pointwise, Apply(Sub)), on!("8xf32", "8xf32" -> "8xf32");
        /// Multiplies corresponding elements.
        MulOp = "linalg.mul"(Pointwise, Apply(Mul)), on!("8xf32", "8xf32" -> "8xf32");
        /// Divides corresponding elements, reading integers as signed.
        DivOp = "linalg.div"(Pointwise, Apply(Div)), on!("8xf32", "8xf32" -> "8xf32");
        /// Divides corresponding unsigned integers.
        DivUnsignedOp = "linalg.div_unsigned"(Pointwise, Apply(DivUnsigned)), on!("8xi32", "8xi32" -> "8xi32");
        /// Gives the larger of corresponding elements, reading integers as signed.
        MaxOp = "linalg.max"(Pointwise, Apply(MaxSigned)), on!("8xf32", "8xf32" -> "8xf32");
        /// Gives the smaller of corresponding elements, reading integers as signed.
        MinOp = "linalg.min"(Pointwise, Apply(MinSigned)), on!("8xf32", "8xf32" -> "8xf32");
        /// Raises each float of the first input to the power of that of the second.
        PowFOp = "linalg.powf"(Pointwise, Apply(PowF)), on!("8xf32", "8xf32" -> "8xf32");
        /// Gives the element of the second input where the first holds, and that of the third elsewhere.
        SelectOp = "linalg.select"(Pointwise, Apply(Select)), on!("%mask, %a, %b : tensor<8xi1>, tensor<8xf32>, tensor<8xf32>"; "8xf32");
    }
}

//! Operations on two indices. Each means what its counterpart in `arith` means.

use terrace_ir::declare::prelude::*;

use super::simplify::{Reading, fold_binary, merge_constants};
use crate::arith;

macro_rules! binary {
    ($($(#[doc = $doc:expr])+ $view:ident = $name:literal like $counterpart:ident, $reading:ident, $traits:expr;)*) => {
        operations! {$(
            $(#[doc = $doc])+
            $view = $name(lhs: one(INDEX), rhs: one(INDEX)) -> (result: one(INDEX)) {
                traits: $traits,
                format: " $lhs, $rhs$attributes",
                example: concat!("%0 = ", $name, " %a, %b"),
                interfaces: *arith::$counterpart::DECLARATION.interfaces,
                fold: |ir: &mut Ir, op| fold_binary(ir, op, Reading::$reading),
                canonicalize: [pattern!(merge_constants)],
            }
        )*}
    };
}

binary! {
    /// Adds two indices.
    AddOp = "index.add" like AddIOp, Unsigned, PURE | COMMUTATIVE;
    /// Subtracts the second index from the first.
    SubOp = "index.sub" like SubIOp, Unsigned, PURE;
    /// Multiplies two indices.
    MulOp = "index.mul" like MulIOp, Unsigned, PURE | COMMUTATIVE;
    /// Divides signed indices, rounding towards zero.
    DivSOp = "index.divs" like DivSIOp, Signed, NO_EFFECTS;
    /// Divides unsigned indices, rounding down.
    DivUOp = "index.divu" like DivUIOp, Unsigned, NO_EFFECTS;
    /// Divides signed indices, rounding up.
    CeilDivSOp = "index.ceildivs" like CeilDivSIOp, Signed, NO_EFFECTS;
    /// Divides unsigned indices, rounding up.
    CeilDivUOp = "index.ceildivu" like CeilDivUIOp, Unsigned, NO_EFFECTS;
    /// Divides signed indices, rounding down.
    FloorDivSOp = "index.floordivs" like FloorDivSIOp, Signed, NO_EFFECTS;
    /// Gives the remainder of a signed division, which has the sign of the dividend.
    RemSOp = "index.rems" like RemSIOp, Signed, NO_EFFECTS;
    /// Gives the remainder of an unsigned division.
    RemUOp = "index.remu" like RemUIOp, Unsigned, NO_EFFECTS;
    /// Gives the larger of two signed indices.
    MaxSOp = "index.maxs" like MaxSIOp, Signed, PURE | COMMUTATIVE;
    /// Gives the larger of two unsigned indices.
    MaxUOp = "index.maxu" like MaxUIOp, Unsigned, PURE | COMMUTATIVE;
    /// Gives the smaller of two signed indices.
    MinSOp = "index.mins" like MinSIOp, Signed, PURE | COMMUTATIVE;
    /// Gives the smaller of two unsigned indices.
    MinUOp = "index.minu" like MinUIOp, Unsigned, PURE | COMMUTATIVE;
    /// Shifts bits towards the top. Shifting by 64 or more gives poison.
    ShlOp = "index.shl" like ShLIOp, Unsigned, PURE;
    /// Shifts bits towards the bottom, copying the sign. Shifting by 64 or more gives poison.
    ShrSOp = "index.shrs" like ShRSIOp, Signed, PURE;
    /// Shifts bits towards the bottom, bringing in zeros. Shifting by 64 or more gives poison.
    ShrUOp = "index.shru" like ShRUIOp, Unsigned, PURE;
    /// Keeps the bits that are set in both indices.
    AndOp = "index.and" like AndIOp, Unsigned, PURE | COMMUTATIVE;
    /// Keeps the bits that are set in either index.
    OrOp = "index.or" like OrIOp, Unsigned, PURE | COMMUTATIVE;
    /// Keeps the bits that are set in exactly one index.
    XOrOp = "index.xor" like XOrIOp, Unsigned, PURE | COMMUTATIVE;
}

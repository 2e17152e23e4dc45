//! Operations on two indices. Each means what its counterpart in `arith` means.

use terrace_ir::declare::prelude::*;

use crate::arith;

macro_rules! binary {
    ($($(#[doc = $doc:expr])+ $view:ident = $name:literal like $counterpart:ident, $traits:expr;)*) => {
        operations! {$(
            $(#[doc = $doc])+
            $view = $name(lhs: one(INDEX), rhs: one(INDEX)) -> (result: one(INDEX)) {
                traits: $traits,
                format: " $lhs, $rhs$attributes",
                example: concat!("%0 = ", $name, " %a, %b"),
                interfaces: *arith::$counterpart::DECLARATION.interfaces,
            }
        )*}
    };
}

binary! {
    /// Adds two indices.
    AddOp = "index.add" like AddIOp, PURE | COMMUTATIVE;
    /// Subtracts the second index from the first.
    SubOp = "index.sub" like SubIOp, PURE;
    /// Multiplies two indices.
    MulOp = "index.mul" like MulIOp, PURE | COMMUTATIVE;
    /// Divides signed indices, rounding towards zero.
    DivSOp = "index.divs" like DivSIOp, NO_EFFECTS;
    /// Divides unsigned indices, rounding down.
    DivUOp = "index.divu" like DivUIOp, NO_EFFECTS;
    /// Divides signed indices, rounding up.
    CeilDivSOp = "index.ceildivs" like CeilDivSIOp, NO_EFFECTS;
    /// Divides unsigned indices, rounding up.
    CeilDivUOp = "index.ceildivu" like CeilDivUIOp, NO_EFFECTS;
    /// Divides signed indices, rounding down.
    FloorDivSOp = "index.floordivs" like FloorDivSIOp, NO_EFFECTS;
    /// Gives the remainder of a signed division, which has the sign of the dividend.
    RemSOp = "index.rems" like RemSIOp, NO_EFFECTS;
    /// Gives the remainder of an unsigned division.
    RemUOp = "index.remu" like RemUIOp, NO_EFFECTS;
    /// Gives the larger of two signed indices.
    MaxSOp = "index.maxs" like MaxSIOp, PURE | COMMUTATIVE;
    /// Gives the larger of two unsigned indices.
    MaxUOp = "index.maxu" like MaxUIOp, PURE | COMMUTATIVE;
    /// Gives the smaller of two signed indices.
    MinSOp = "index.mins" like MinSIOp, PURE | COMMUTATIVE;
    /// Gives the smaller of two unsigned indices.
    MinUOp = "index.minu" like MinUIOp, PURE | COMMUTATIVE;
    /// Shifts bits towards the top. Shifting by 64 or more gives poison.
    ShlOp = "index.shl" like ShLIOp, PURE;
    /// Shifts bits towards the bottom, copying the sign. Shifting by 64 or more gives poison.
    ShrSOp = "index.shrs" like ShRSIOp, PURE;
    /// Shifts bits towards the bottom, bringing in zeros. Shifting by 64 or more gives poison.
    ShrUOp = "index.shru" like ShRUIOp, PURE;
    /// Keeps the bits that are set in both indices.
    AndOp = "index.and" like AndIOp, PURE | COMMUTATIVE;
    /// Keeps the bits that are set in either index.
    OrOp = "index.or" like OrIOp, PURE | COMMUTATIVE;
    /// Keeps the bits that are set in exactly one index.
    XOrOp = "index.xor" like XOrIOp, PURE | COMMUTATIVE;
}

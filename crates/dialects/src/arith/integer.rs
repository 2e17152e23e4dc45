//! Integer arithmetic. Results wrap around unless a flag says otherwise.

use terrace_ir::declare::prelude::*;

use super::Overflow;
use super::meaning::{self, divide_signed, divisor};
use super::simplify::*;
use crate::scalar::Scalar;

/// Declares operations that take two integers of one type and give a third.
macro_rules! binary {
    ($($(#[doc = $doc:expr])+ $view:ident = $name:literal $(($($attribute:tt)*) $syntax:literal)?, $traits:expr, $meaning:expr, $fold:expr $(, $field:ident: $value:expr)*;)* and $($other:tt)*) => {
        operations! {
            $($(#[doc = $doc])+
            $view = $name(lhs: one(INTEGER_LIKE), rhs: one(INTEGER_LIKE)) -> (result: one(INTEGER_LIKE)) $(attributes($($attribute)*))? {
                traits: NO_EFFECTS | ELEMENTWISE | SAME_TYPE | $traits,
                format: concat!(" $lhs, $rhs", $($syntax,)? "$attributes : $type(result)"),
                example: concat!("%0 = ", $name, " %a, %b : i32"),
                interfaces: [&Scalar($meaning)],
                fold: |ir, op| fold::<Operation>(ir, op, $fold),
                $($field: $value,)*
            })*
            $($other)*
        }
    };
}

const SYMMETRIC: u32 = SPECULATABLE | COMMUTATIVE;

binary! {
    /// Adds two integers.
    AddIOp = "arith.addi" (overflow_flags "overflowFlags": default(Overflow, "#arith.overflow<none>")) "{ overflow$overflow_flags}",
        SYMMETRIC, |x| meaning::arithmetic(x, i128::checked_add, u128::overflowing_add), fold_sum, canonicalize: [pattern!(merge_offsets), pattern!(subtract_negated_term)];
    /// Subtracts the second integer from the first.
    SubIOp = "arith.subi" (overflow_flags "overflowFlags": default(Overflow, "#arith.overflow<none>")) "{ overflow$overflow_flags}",
        SPECULATABLE, |x| meaning::arithmetic(x, i128::checked_sub, u128::overflowing_sub), fold_difference,
        canonicalize: [pattern!(merge_offsets), pattern!(cancel_minuend)];
    /// Multiplies two integers.
    MulIOp = "arith.muli" (overflow_flags "overflowFlags": default(Overflow, "#arith.overflow<none>")) "{ overflow$overflow_flags}",
        SYMMETRIC, |x| meaning::arithmetic(x, i128::checked_mul, u128::overflowing_mul), fold_product, result_name: crate::vector::scaled_constant_name,
        canonicalize: [pattern!(merge_factors)];
    /// Divides signed integers, rounding towards zero.
    DivSIOp = "arith.divsi" (is_exact "isExact": flag(Unit)) "{ exact$is_exact}",
        0, |x| divide_signed(x, |_| 0), |ir, op| fold_quotient_of_product(ir, op, Overflow::SIGNED),
        is_speculatable: has_safe_signed_divisor;
    /// Divides signed integers, rounding up.
    CeilDivSIOp = "arith.ceildivsi", 0, |x| divide_signed(x, |is_positive| is_positive.into()), fold_quotient, is_speculatable: has_safe_signed_divisor;
    /// Divides signed integers, rounding down.
    FloorDivSIOp = "arith.floordivsi", 0, |x| divide_signed(x, |is_positive| -i128::from(!is_positive)), fold_quotient, is_speculatable: has_safe_signed_divisor;
    /// Divides unsigned integers, rounding down.
    DivUIOp = "arith.divui" (is_exact "isExact": flag(Unit)) "{ exact$is_exact}",
        0, meaning::divide_unsigned, |ir, op| fold_quotient_of_product(ir, op, Overflow::UNSIGNED), is_speculatable: has_nonzero_divisor;
    /// Divides unsigned integers, rounding up.
    CeilDivUIOp = "arith.ceildivui", 0, |x| Ok(x.bits[0].div_ceil(divisor(x)?)), fold_quotient, is_speculatable: has_nonzero_divisor;
    /// Gives the remainder of a signed division, which has the sign of the dividend.
    RemSIOp = "arith.remsi", 0, |x| divisor(x).map(|_| x.signed(0).wrapping_rem(x.signed(1)) as u128), fold_remainder, is_speculatable: has_nonzero_divisor;
    /// Gives the remainder of an unsigned division.
    RemUIOp = "arith.remui", 0, |x| Ok(x.bits[0] % divisor(x)?), fold_remainder, is_speculatable: has_nonzero_divisor;
    /// Keeps the bits that are set in both integers.
    AndIOp = "arith.andi", SYMMETRIC, |x| Ok(x.bits[0] & x.bits[1]), fold_and, canonicalize: [pattern!(widen_after_bitwise)];
    /// Keeps the bits that are set in either integer.
    OrIOp = "arith.ori", SYMMETRIC, |x| Ok(x.bits[0] | x.bits[1]), fold_or, canonicalize: [pattern!(widen_after_bitwise)];
    /// Keeps the bits that are set in exactly one integer.
    XOrIOp = "arith.xori", SYMMETRIC, |x| Ok(x.bits[0] ^ x.bits[1]), fold_exclusive_or,
        canonicalize: [pattern!(invert_comparison), pattern!(widen_after_bitwise)];
    /// Shifts bits towards the top. Shifting by the width or more gives poison.
    ShLIOp = "arith.shli" (overflow_flags "overflowFlags": default(Overflow, "#arith.overflow<none>")) "{ overflow$overflow_flags}",
        SPECULATABLE, meaning::shift_left, fold_shift;
    /// Shifts bits towards the bottom, copying the sign. Shifting by the width or more gives poison.
    ShRSIOp = "arith.shrsi" (is_exact "isExact": flag(Unit)) "{ exact$is_exact}", SPECULATABLE, |x| meaning::shift_right(x, true), fold_shift;
    /// Shifts bits towards the bottom, bringing in zeros. Shifting by the width or more gives poison.
    ShRUIOp = "arith.shrui" (is_exact "isExact": flag(Unit)) "{ exact$is_exact}", SPECULATABLE, |x| meaning::shift_right(x, false), fold_shift;
    /// Gives the larger of two signed integers.
    MaxSIOp = "arith.maxsi", SYMMETRIC, |x| Ok(x.signed(0).max(x.signed(1)) as u128), |ir, op| fold_lattice(ir, op, |sign| (sign, sign - 1));
    /// Gives the smaller of two signed integers.
    MinSIOp = "arith.minsi", SYMMETRIC, |x| Ok(x.signed(0).min(x.signed(1)) as u128), |ir, op| fold_lattice(ir, op, |sign| (sign - 1, sign));
    /// Gives the larger of two unsigned integers.
    MaxUIOp = "arith.maxui", SYMMETRIC, |x| Ok(x.bits[0].max(x.bits[1])), |ir, op| fold_lattice(ir, op, |_| (0, u128::MAX));
    /// Gives the smaller of two unsigned integers.
    MinUIOp = "arith.minui", SYMMETRIC, |x| Ok(x.bits[0].min(x.bits[1])), |ir, op| fold_lattice(ir, op, |_| (u128::MAX, 0));

    and

    /// Adds unsigned integers, and says whether the sum wrapped around.
    AddUIExtendedOp = "arith.addui_extended"(lhs: one(INTEGER_LIKE), rhs: one(INTEGER_LIKE)) -> (sum: one(INTEGER_LIKE), overflow: one(BOOL_LIKE)) {
        traits: PURE | COMMUTATIVE | ELEMENTWISE,
        types: [Same(&["lhs", "rhs", "sum"]), Derived("overflow", "sum", bool_like)],
        format: " $lhs, $rhs$attributes : $type(sum), $type(overflow)",
        example: "%sum, %overflow = arith.addui_extended %a, %b : i32, i1",
        result_name: |_, _, position| Some(["sum", "overflow"][position].into()),
        interfaces: [&Scalar(meaning::add_extended)],
        fold: |ir, op| fold(ir, op, fold_extended_sum),
        canonicalize: [pattern!(drop_unused_carry)],
    }

    /// Multiplies signed integers, and gives both halves of the product.
    MulSIExtendedOp = "arith.mulsi_extended"(lhs: one(INTEGER_LIKE), rhs: one(INTEGER_LIKE)) -> (low: one(INTEGER_LIKE), high: one(INTEGER_LIKE)) {
        traits: PURE | COMMUTATIVE | ELEMENTWISE | SAME_TYPE,
        format: " $lhs, $rhs$attributes : $type(lhs)",
        example: "%low, %high = arith.mulsi_extended %a, %b : i32",
        result_name: name_half,
        interfaces: [&Scalar(|x| meaning::multiply_extended(x, true))],
        fold: |ir, op| fold(ir, op, fold_extended_product),
        canonicalize: [pattern!(drop_unused_high_half), pattern!(extend_sign_for_one)],
    }

    /// Multiplies unsigned integers, and gives both halves of the product.
    MulUIExtendedOp = "arith.mului_extended"(lhs: one(INTEGER_LIKE), rhs: one(INTEGER_LIKE)) -> (low: one(INTEGER_LIKE), high: one(INTEGER_LIKE)) {
        traits: PURE | COMMUTATIVE | ELEMENTWISE | SAME_TYPE,
        format: " $lhs, $rhs$attributes : $type(lhs)",
        example: "%low, %high = arith.mului_extended %a, %b : i32",
        result_name: name_half,
        interfaces: [&Scalar(|x| meaning::multiply_extended(x, false))],
        fold: |ir, op| fold(ir, op, fold_extended_product),
        canonicalize: [pattern!(drop_unused_high_half)],
    }
}

fn name_half(_: &Ir, _: Operation, position: usize) -> Option<String> {
    Some(["low", "high"][position].into())
}

fn has_nonzero_divisor(ir: &Ir, op: Operation) -> bool {
    let [_, rhs] = op.operand_array(ir);
    splat(ir, rhs).is_some_and(|divisor| divisor != 0)
}

fn has_safe_signed_divisor(ir: &Ir, op: Operation) -> bool {
    let [_, rhs] = op.operand_array(ir);
    has_nonzero_divisor(ir, op) && !is_splat_of(ir, rhs, u128::MAX)
}

//! Conversions between types of number.

use std::cmp::Ordering;

use terrace_ir::declare::AttributeClass;
use terrace_ir::declare::prelude::*;

use super::meaning::{self, narrow_float, to_float, to_integer};
use super::simplify::*;
use super::{FastMath, Overflow, RoundingMode};
use crate::complex::merge_bitcasts;
use crate::scalar::Scalar;

type_constraints! {
    INDEX_CASTABLE = "a signless integer or an index, or a container of them", |ctx, ty| {
        !is_unranked_memref(ctx, ty) && (INTEGER_OR_INDEX.accepts)(ctx, ty.element(ctx))
    };
    BIT_CASTABLE = "a signless integer or a float, or a container of them", |ctx, ty| {
        !is_unranked_memref(ctx, ty) && (ty.element(ctx).is_signless_integer(ctx) || ty.element(ctx).is_float(ctx))
    };
}

/// Declares operations that turn one operand into one result of the same shape.
macro_rules! casts {
    ($($(#[doc = $doc:expr])+ $view:ident = $name:literal($from:expr => $to:expr) $(($($attribute:tt)*) $syntax:literal)?, $example:literal, $meaning:expr, $verify:expr , $fold:expr $(, $pattern:ident)*;)* and $($other:tt)*) => {
        operations! {
            $($(#[doc = $doc])+
            $view = $name(input: one($from)) -> (result: one($to)) $(attributes($($attribute)*))? {
                traits: PURE | ELEMENTWISE,
                format: concat!(" $input", $($syntax,)? "$attributes : $type(input) to $type(result)"),
                example: concat!("%0 = ", $name, " %a : ", $example),
                directives: [ROUNDING_MODE],
                interfaces: [&Scalar($meaning)],
                verify: |ir, op| verify_shape(ir, op).and_then(|()| $verify(ir, op)),
                fold: |ir, op| fold::<Operation>(ir, op, $fold),
                canonicalize: [$(pattern!($pattern)),*],
            })*
            $($other)*
        }
    };
}

casts! {
    /// Widens an integer, copying its sign.
    ExtSIOp = "arith.extsi"(FIXED_INTEGER_LIKE => FIXED_INTEGER_LIKE), "i8 to i32", |x| Ok(x.signed(0) as u128), verify_wider,
        fold_extension, extend_with_zeros;
    /// Widens an integer with zeros.
    ExtUIOp = "arith.extui"(FIXED_INTEGER_LIKE => FIXED_INTEGER_LIKE), "i8 to i32", |x| Ok(x.bits[0]), verify_wider, fold_extension;
    /// Keeps the low bits of an integer.
    TruncIOp = "arith.trunci"(FIXED_INTEGER_LIKE => FIXED_INTEGER_LIKE)
        (overflow_flags "overflowFlags": default(Overflow, "#arith.overflow<none>")) "{ overflow$overflow_flags}",
        "i32 to i8", |x| meaning::wrapping(x, x.bits[0], Some(x.signed(0)), Some(x.bits[0])), verify_narrower,
        fold_truncation, extend_less, shift_in_zeros;
    /// Widens a float, exactly.
    ExtFOp = "arith.extf"(FLOAT_LIKE => FLOAT_LIKE) (fastmath: optional(FastMath)) "{ fastmath$fastmath}",
        "f32 to f64", meaning::widen_float, verify_wider, fold_float_extension;
    /// Rounds a float to a narrower format.
    TruncFOp = "arith.truncf"(FLOAT_LIKE => FLOAT_LIKE)
        (rounding "roundingmode": optional(RoundingMode), fastmath: optional(FastMath)) "$rounding_mode(rounding){ fastmath$fastmath}",
        "f64 to f32", narrow_float, verify_narrower, fold_float_truncation, convert_directly;
    /// Converts a signed integer to the nearest float.
    SIToFPOp = "arith.sitofp"(FIXED_INTEGER_LIKE => FLOAT_LIKE), "i32 to f32", |x| to_float(x, x.signed(0) < 0, x.signed(0).unsigned_abs()), |_, _| Ok(()), |_, _| None;
    /// Converts an unsigned integer to the nearest float.
    UIToFPOp = "arith.uitofp"(FIXED_INTEGER_LIKE => FLOAT_LIKE), "i32 to f32", |x| to_float(x, false, x.bits[0]), |_, _| Ok(()), |_, _| None;
    /// Converts a float to a signed integer, rounding towards zero. One out of range gives poison.
    FPToSIOp = "arith.fptosi"(FLOAT_LIKE => FIXED_INTEGER_LIKE), "f32 to i32", |x| to_integer(x, true), |_, _| Ok(()), |_, _| None;
    /// Converts a float to an unsigned integer, rounding towards zero. One out of range gives poison.
    FPToUIOp = "arith.fptoui"(FLOAT_LIKE => FIXED_INTEGER_LIKE), "f32 to i32", |x| to_integer(x, false), |_, _| Ok(()), |_, _| None;
    /// Converts between an index and a signed integer.
    IndexCastOp = "arith.index_cast"(INDEX_CASTABLE => INDEX_CASTABLE), "i32 to index", |x| Ok(x.signed(0) as u128), verify_one_index,
        fold_index_cast, skip_extension;
    /// Converts between an index and an unsigned integer.
    IndexCastUIOp = "arith.index_castui"(INDEX_CASTABLE => INDEX_CASTABLE), "i32 to index", |x| Ok(x.bits[0]), verify_one_index,
        fold_index_cast, skip_extension;
    /// Reads the same bits as another type.
    BitcastOp = "arith.bitcast"(BIT_CASTABLE => BIT_CASTABLE), "f32 to i32", |x| Ok(x.bits[0]), |ir, op| verify_width(ir, op, Ordering::Equal),
        fold_bitcast, merge_bitcasts;

    and

    /// Widens a float and multiplies it by a power of two.
    ScalingExtFOp = "arith.scaling_extf"(input: one(FLOAT_LIKE), scale: one(FLOAT_LIKE)) -> (result: one(FLOAT_LIKE))
        attributes(fastmath: optional(FastMath))
    {
        traits: PURE | ELEMENTWISE,
        format: " $input, $scale{ fastmath$fastmath}$attributes : $type(input), $type(scale) to $type(result)",
        example: "%0 = arith.scaling_extf %a, %s : f4E2M1FN, f8E8M0FNU to f32",
        interfaces: [&Scalar(meaning::scale_up)],
        verify: |ir, op| verify_shape(ir, op).and_then(|()| verify_wider(ir, op)),
    }

    /// Divides a float by a power of two and rounds it to a narrower format.
    ScalingTruncFOp = "arith.scaling_truncf"(input: one(FLOAT_LIKE), scale: one(FLOAT_LIKE)) -> (result: one(FLOAT_LIKE))
        attributes(rounding "roundingmode": optional(RoundingMode), fastmath: optional(FastMath))
    {
        traits: PURE | ELEMENTWISE,
        format: " $input, $scale$rounding_mode(rounding){ fastmath$fastmath}$attributes : $type(input), $type(scale) to $type(result)",
        directives: [ROUNDING_MODE],
        example: "%0 = arith.scaling_truncf %a, %s : f32, f8E8M0FNU to f4E2M1FN",
        interfaces: [&Scalar(|x| meaning::scale_down(x, ScalingTruncFOp(x.op).rounding(x.ir)))],
        verify: |ir, op| verify_shape(ir, op).and_then(|()| verify_narrower(ir, op)),
    }
}

/// A rounding mode, which is there only if its word comes next.
const ROUNDING_MODE: Directive = Directive {
    name: "rounding_mode",
    parse: |p, fields, names| {
        if RoundingMode::from_word(p.token_text().trim_matches('"')).is_some() {
            fields.set(names[0], RoundingMode::parse(p)?);
        }
        Ok(())
    },
    print: |p, op, _| {
        op.attribute(p, "roundingmode").into_iter().for_each(|mode| RoundingMode::print(p.text(" "), mode))
    },
};

fn is_unranked_memref(ctx: &Context, ty: Type) -> bool {
    ty.is_memref(ctx) && ty.is_unranked(ctx)
}

fn scalar_types(ir: &Ir, op: Operation) -> (Type, Type) {
    (op.operands(ir)[0].ty(ir).element(ir), op.result(ir).ty(ir).element(ir))
}

fn verify_shape(ir: &Ir, op: Operation) -> Result {
    let (from, to) = (op.operands(ir)[0].ty(ir), op.result(ir).ty(ir));
    let keeps_shape = from.is_memref(ir) == to.is_memref(ir) && from.has_compatible_shape(ir, to);
    ensure!(ir, op, !(from.is_tensor(ir) && from.is_unranked(ir)), "cannot take a tensor with no rank");
    let keeps_sizes =
        !from.is_tensor(ir) || from.ranked_shape(ir) == to.ranked_shape(ir) && from.encoding(ir) == to.encoding(ir);
    ensure!(
        ir,
        op,
        keeps_shape && keeps_sizes,
        "changes only the element type, so cannot turn `{}` into `{}`",
        from.display(ir),
        to.display(ir)
    );
    Ok(())
}

fn verify_width(ir: &Ir, op: Operation, wanted: Ordering) -> Result {
    let (from, to) = scalar_types(ir, op);
    let relation = ["narrower than", "as wide as", "wider than"][(wanted as i8 + 1) as usize];
    ensure!(
        ir,
        op,
        to.width(ir).cmp(&from.width(ir)) == wanted,
        "needs `{}` to be {relation} `{}`",
        to.display(ir),
        from.display(ir)
    );
    Ok(())
}

fn verify_wider(ir: &Ir, op: Operation) -> Result {
    verify_width(ir, op, Ordering::Greater)
}

fn verify_narrower(ir: &Ir, op: Operation) -> Result {
    verify_width(ir, op, Ordering::Less)
}

pub(crate) fn verify_one_index(ir: &Ir, op: Operation) -> Result {
    let (from, to) = scalar_types(ir, op);
    ensure!(ir, op, (from == Type::INDEX) != (to == Type::INDEX), "needs exactly one of its two types to be `index`");
    Ok(())
}

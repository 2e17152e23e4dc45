//! The elementwise StableHLO operations that have one right answer, on every element type and any bits.

use terrace::ir::FloatKind;

use super::writer::hide;
use crate::text::{Program, Typed, list};

const SIGNED: &str = "i2 i4 i8 i16 i32 i64";
const UNSIGNED: &str = "ui2 ui4 ui8 ui16 ui32 ui64";
const FLOATS: &str = "f4E2M1FN f6E2M3FN f6E3M2FN f8E3M4 f8E4M3 f8E4M3FN f8E4M3FNUZ f8E4M3B11FNUZ f8E5M2 f8E5M2FNUZ \
    f8E8M0FNU bf16 f16 f32 f64";
const COMPLEX: &str = "complex<f32> complex<f64>";

/// Element types, and their operations of one operand and of two.
const OPERATIONS: [(&str, &str, &str); 5] = [
    ("i1", "not", "add multiply maximum minimum and or xor"),
    (SIGNED, "abs sign negate not popcnt count_leading_zeros", OF_INTEGERS),
    (UNSIGNED, "negate not popcnt count_leading_zeros", OF_INTEGERS),
    (
        FLOATS,
        "abs sign negate sqrt floor ceil round_nearest_afz round_nearest_even",
        "add subtract multiply divide remainder maximum minimum",
    ),
    (COMPLEX, "negate sign", "add subtract multiply divide"),
];
const OF_INTEGERS: &str = "add subtract multiply divide remainder power maximum minimum and or xor shift_left shift_right_logical shift_right_arithmetic";

pub fn result(p: &Program) -> Typed {
    let (types, unary, binary) = p.pick(&[&OPERATIONS[..], &OPERATIONS[3..4]].concat());
    let (element, other) = (p.word(types), p.word(p.pick(&OPERATIONS).0));
    let ([x, y], ty) = ([(); 2].map(|()| operand(p, element)), tensor(element));
    let (text, made) = match p.random().u8(..6) {
        0 => (format!("stablehlo.{} {x} : {ty}", p.word(unary)), element),
        1 => (format!("stablehlo.convert {x} : ({ty}) -> {}", tensor(other)), other),
        2 => {
            let order = if types == FLOATS && p.one_in(2) { ", TOTALORDER" } else { "" };
            let direction = p.word(if types == COMPLEX { "EQ NE" } else { "EQ NE LT LE GT GE" });
            (format!("stablehlo.compare {direction}, {x}, {y}{order} : ({ty}, {ty}) -> {}", tensor("i1")), "i1")
        }
        3 if types == FLOATS && p.one_in(2) => (format!("chlo.next_after {x}, {y} : {ty}, {ty} -> {ty}"), element),
        3 if types == FLOATS => {
            let (exponent, mantissa) = (p.random().u8(1..9), p.random().u8(0..12));
            (format!("stablehlo.reduce_precision {x}, format = e{exponent}m{mantissa} : {ty}"), element)
        }
        _ => (format!("stablehlo.{} {x}, {y} : {ty}", p.word(binary)), element),
    };
    let (value, ty) = (p.value(text), tensor(made));
    let widest = tensor(match &made[..1] {
        "i" | "u" => "i64",
        "c" => "complex<f64>",
        _ => "f64",
    });
    (p.value(format!("stablehlo.convert {value} : ({ty}) -> {widest}")), widest)
}

fn tensor(element: &str) -> String {
    format!("tensor<24x{element}>")
}

fn operand(p: &Program, element: &str) -> String {
    let constant = p.value(format!(
        "stablehlo.constant dense<[{}]> : {}",
        list((0..24).map(|_| literal(p, element))),
        tensor(element)
    ));
    hide(p, constant, &tensor(element))
}

fn literal(p: &Program, element: &str) -> String {
    if let Some(part) = element.strip_prefix("complex<") {
        return format!("({})", list([(); 2].map(|()| literal(p, &part[..3]))));
    }
    let (any, small) = (u128::from(p.random().u64(..)), p.random().i8(-9..10));
    let (bits, width) = match FloatKind::from_name(element) {
        Some(format) => {
            let special = p.pick(&[
                -0.0,
                f64::INFINITY,
                f64::NEG_INFINITY,
                f64::NAN,
                format.positive_range().0,
                format.positive_range().1,
            ]);
            (p.pick(&[any, format.encode(f64::from(small) / 2.0), format.encode(special)]), format.width())
        }
        None => {
            let width: u32 = element.trim_start_matches(['u', 'i']).parse().unwrap();
            (p.pick(&[any, small as u128, small as u128, 1 << (width - 1)]), width)
        }
    };
    format!("0x{:X}", terrace::ir::truncate(bits, width))
}

//! Operations that work element by element, but whose operands and result may differ in type.

use terrace_ir::declare::prelude::*;

use super::rules::{self, rule};
use super::simplify::algebra::{self, compare_with_constant_last, convert_once, select_without_negation};
use super::syntax::{COMPLEX_TYPE, FLOAT_FORMAT, ONE_TYPE, SELECT_TYPE};
use super::types::*;
use super::words::Word;
use super::{ComparisonDirection, ComparisonType};

operations! {
    /// Gives the magnitude, which is real even for a complex number.
    AbsOp = "stablehlo.abs"(operand: one(SIGNED_NUMBERS)) -> (result: one(REALS)) {
        traits: PURE,
        format: " $operand$attributes : $one_type()",
        directives: [ONE_TYPE],
        example: "%0 = stablehlo.abs %z : (tensor<4xcomplex<f32>>) -> tensor<4xf32>",
        verify: rules::verify,
        interfaces: [rule!(rules::elementwise::real)],
        fold: |ir: &mut Ir, op| algebra::ABS.fold(ir, op),
    }

    /// Gives the real part.
    RealOp = "stablehlo.real"(operand: one(PLAIN_INEXACT)) -> (result: one(PLAIN_FLOATS)) {
        traits: PURE,
        format: " $operand$attributes : $one_type()",
        directives: [ONE_TYPE],
        example: "%0 = stablehlo.real %z : (tensor<4xcomplex<f32>>) -> tensor<4xf32>",
        verify: rules::verify,
        interfaces: [rule!(rules::elementwise::real)],
        fold: algebra::real,
    }

    /// Gives the imaginary part, which is zero for a float.
    ImagOp = "stablehlo.imag"(operand: one(PLAIN_INEXACT)) -> (result: one(PLAIN_FLOATS)) {
        traits: PURE,
        format: " $operand$attributes : $one_type()",
        directives: [ONE_TYPE],
        example: "%0 = stablehlo.imag %z : (tensor<4xcomplex<f32>>) -> tensor<4xf32>",
        verify: rules::verify,
        interfaces: [rule!(rules::elementwise::real)],
        fold: algebra::imag,
    }

    /// Makes complex numbers from their real and imaginary parts.
    ComplexOp = "stablehlo.complex"(lhs: one(PLAIN_FLOATS), rhs: one(PLAIN_FLOATS)) -> (result: one(COMPLEX_NUMBERS)) {
        traits: PURE,
        format: " $lhs, $rhs$attributes : $complex_type()",
        directives: [COMPLEX_TYPE],
        example: "%0 = stablehlo.complex %re, %im : tensor<4xcomplex<f32>>",
        verify: rules::verify,
        interfaces: [rule!(rules::elementwise::complex)],
        fold: algebra::complex,
    }

    /// Tells which elements are neither infinite nor NaN.
    IsFiniteOp = "stablehlo.is_finite"(operand: one(FLOATS)) -> (result: one(BOOLEANS)) {
        traits: PURE,
        format: " $operand$attributes : $signature(operands, results)",
        example: "%0 = stablehlo.is_finite %x : (tensor<4xf32>) -> tensor<4xi1>",
        verify: rules::verify,
        interfaces: [rule!(rules::elementwise::predicate)],
    }

    /// Compares.
    CompareOp = "stablehlo.compare"(lhs: one(UNIFORM), rhs: one(UNIFORM)) -> (result: one(BOOLEANS))
        attributes(comparison_direction: required(Word<ComparisonDirection>), compare_type: optional(Word<ComparisonType>))
    {
        traits: PURE,
        format: " $comparison_direction, $lhs, $rhs{, $compare_type}$attributes : $signature(operands, results)",
        example: "%0 = stablehlo.compare LT, %x, %y, FLOAT : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xi1>",
        verify: rules::verify,
        interfaces: [rule!(rules::elementwise::predicate)],
        fold: algebra::compare,
        canonicalize: [pattern!(compare_with_constant_last)],
    }

    /// Picks each element from one of two tensors. A predicate of rank 0 picks them all.
    SelectOp = "stablehlo.select"(pred: one(BOOLEANS), on_true: one(UNIFORM), on_false: one(UNIFORM)) -> (result: one(UNIFORM)) {
        traits: PURE,
        format: " $pred, $on_true, $on_false$attributes : $select_type()",
        directives: [SELECT_TYPE],
        example: "%0 = stablehlo.select %which, %x, %y : tensor<4xi1>, tensor<4xf32>",
        verify: rules::verify,
        interfaces: [rule!(rules::elementwise::select)],
        fold: algebra::select,
        canonicalize: [pattern!(select_without_negation)],
    }

    /// Keeps each element between two limits, either of which may have rank 0.
    ClampOp = "stablehlo.clamp"(min: one(UNIFORM), operand: one(UNIFORM), max: one(UNIFORM)) -> (result: one(UNIFORM)) {
        traits: PURE,
        format: " $min, $operand, $max$attributes : $one_type()",
        directives: [ONE_TYPE],
        example: "%0 = stablehlo.clamp %low, %x, %high : (tensor<f32>, tensor<4xf32>, tensor<f32>) -> tensor<4xf32>",
        verify: rules::verify,
        interfaces: [rule!(rules::elementwise::clamp)],
        fold: algebra::clamp,
    }

    /// Gives the same values in another element type.
    ConvertOp = "stablehlo.convert"(operand: one(UNIFORM)) -> (result: one(UNIFORM)) {
        traits: PURE,
        format: " $operand$attributes : $one_type()",
        directives: [ONE_TYPE],
        example: "%0 = stablehlo.convert %x : (tensor<4xi32>) -> tensor<4xf32>",
        verify: rules::verify,
        interfaces: [rule!(rules::elementwise::convert)],
        fold: algebra::convert,
        canonicalize: [pattern!(convert_once)],
    }

    /// Reads the same bits as another element type. The narrower of the two has one more dimension, the last.
    BitcastConvertOp = "stablehlo.bitcast_convert"(operand: one(ARRAY)) -> (result: one(ARRAY)) {
        traits: PURE,
        format: " $operand$attributes : $signature(operands, results)",
        example: "%0 = stablehlo.bitcast_convert %x : (tensor<3xf32>) -> tensor<3x4xui8>",
        verify: rules::verify,
        interfaces: [rule!(rules::elementwise::bitcast_convert)],
        fold: algebra::bitcast_convert,
    }

    /// Rounds floats as if they had fewer bits, and keeps their type.
    ReducePrecisionOp = "stablehlo.reduce_precision"(operand: one(FLOATS)) -> (result: one(FLOATS))
        attributes(exponent_bits: required(I32), mantissa_bits: required(I32))
    {
        traits: PURE,
        format: " $operand, format = $float_format(exponent_bits, mantissa_bits)$attributes : $one_type()",
        directives: [FLOAT_FORMAT, ONE_TYPE],
        example: "%0 = stablehlo.reduce_precision %x, format = e5m10 : tensor<4xf32>",
        verify: rules::verify,
        interfaces: [rule!(rules::elementwise::reduce_precision)],
    }

    /// Turns floats, or quantised numbers, into numbers of a quantised type.
    UniformQuantizeOp = "stablehlo.uniform_quantize"(operand: one(QUANTIZABLE)) -> (result: one(QUANTIZED)) {
        traits: PURE,
        format: " $operand$attributes : $one_type()",
        directives: [ONE_TYPE],
        example: "%0 = stablehlo.uniform_quantize %x : (tensor<4xf32>) -> tensor<4x!quant.uniform<i8:f32, 0.5:3>>",
        verify: rules::verify,
        interfaces: [rule!(rules::elementwise::uniform_quantize)],
    }

    /// Gives the floats that quantised numbers stand for.
    UniformDequantizeOp = "stablehlo.uniform_dequantize"(operand: one(QUANTIZED)) -> (result: one(PLAIN_FLOATS)) {
        traits: PURE,
        format: " $operand$attributes : $one_type()",
        directives: [ONE_TYPE],
        example: "%0 = stablehlo.uniform_dequantize %q : (tensor<4x!quant.uniform<i8:f32, 0.5:3>>) -> tensor<4xf32>",
        verify: rules::verify,
        interfaces: [rule!(rules::elementwise::uniform_dequantize)],
    }
}

impl CompareOp {
    /// Whether it compares booleans or integers, in the order that their type gives them.
    pub fn is_of_integers(self, ir: &Ir) -> bool {
        let natural = match ElementKind::of(ir, self.lhs(ir).ty(ir)) {
            Some(ElementKind::Signed) => ComparisonType::Signed,
            Some(ElementKind::Unsigned | ElementKind::Boolean) => ComparisonType::Unsigned,
            _ => return false,
        };
        self.compare_type(ir).is_none_or(|kind| kind == natural || kind == ComparisonType::NoType)
    }

    /// Whether floats are ordered by their bits, so that NaNs and the two zeros have places of their own.
    pub fn is_total_order(self, ir: &Ir) -> bool {
        self.compare_type(ir) == Some(ComparisonType::TotalOrder)
    }
}

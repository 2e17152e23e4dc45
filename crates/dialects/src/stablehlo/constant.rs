//! Tensors that depend on no operand.

use terrace_ir::declare::prelude::*;

use super::rules::{self, rule};
use super::syntax::{parse_constant, print_constant};
use super::types::*;

operations! {
    /// Gives a tensor that is known when compiling.
    ConstantOp = "stablehlo.constant"() -> (result: one(STATIC_ARRAY)) attributes(value: required(Elements)) {
        traits: PURE | CONSTANT,
        parse: parse_constant,
        print: print_constant,
        example: "%cst = stablehlo.constant dense<[1.0, 2.5]> : tensor<2xf32>",
        result_name: |ir, op, _| Some(if op.result(ir).ty(ir).element(ir).is_integer(ir) { "c" } else { "cst" }.into()),
        infer: |ir, state| Some(smallvec![state.get(ir, "value")?.ty(ir)?]),
        verify: rules::verify,
        interfaces: [rule!(rules::layout::constant)],
    }

    /// Gives a tensor whose every element is its own index in one dimension.
    IotaOp = "stablehlo.iota"() -> (result: one(NUMBERS)) attributes(iota_dimension: required(I64)) {
        traits: PURE,
        format: " dim = $iota_dimension$attributes : $type(result)",
        example: "%0 = stablehlo.iota dim = 1 : tensor<2x3xi32>",
        verify: rules::verify,
        interfaces: [rule!(rules::layout::iota)],
    }
}

/// A `stablehlo.constant` of `value`, if it can hold it.
pub fn materialize(b: &mut Builder, value: Attribute, ty: Type) -> Option<Value> {
    let fits = value.is_elements(b) && value.ty(b) == Some(ty) && (STATIC_ARRAY.accepts)(b, ty);
    fits.then(|| ConstantOp::build(b).with("value", value).value())
}

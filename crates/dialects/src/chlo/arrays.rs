//! Constants, and operations on whole dimensions.

use terrace_ir::declare::prelude::*;

use super::{Precision, RaggedDotDimensions, rules};
use crate::stablehlo::declared_name;
use crate::stablehlo::rules::{rule, verify};
use crate::stablehlo::types::*;

operations! {
    /// Gives a tensor that is known when compiling.
    ConstantOp = "chlo.constant"() -> (result: one(STATIC_ARRAY)) attributes(value: required(Elements)) {
        traits: PURE | CONSTANT,
        types: [Same(&["value", "result"])],
        format: "$attributes $value",
        example: "%0 = chlo.constant dense<[1, 2]> : tensor<2xi32>",
    }

    /// Gives a tensor with the shape of its operand, and one number in every element.
    ConstantLikeOp = "chlo.constant_like"(operand: one(UNIFORM)) -> (result: one(UNIFORM)) attributes(value: required(TypedValue)) {
        traits: PURE,
        example: "%0 = \"chlo.constant_like\"(%x) <{value = 0.5 : f32}> : (tensor<?xf32>) -> tensor<?xf32>",
        verify: verify,
        interfaces: [rule!(rules::constant_like)],
    }

    /// Gives the `k` greatest elements along the last dimension, in descending order, and their indices.
    TopKOp = "chlo.top_k"(operand: one(UNIFORM)) -> (values: one(UNIFORM), indices: one(INTEGERS)) attributes(k: required(I64)) {
        traits: PURE,
        format: "($operand, k = $k)$attributes : $type(operand) -> ($type(values), $type(indices))",
        example: "%values, %indices = chlo.top_k(%x, k = 2) : tensor<4x8xf32> -> (tensor<4x2xf32>, tensor<4x2xi32>)",
        result_name: declared_name,
        verify: verify,
        interfaces: [rule!(rules::top_k)],
    }

    /// A product in which one dimension of the left operand is split into groups of given sizes, each multiplied on its own.
    RaggedDotOp = "chlo.ragged_dot"(lhs: one(UNIFORM), rhs: one(UNIFORM), group_sizes: one(INTEGERS)) -> (result: one(UNIFORM))
        attributes(
            dimension_numbers "ragged_dot_dimension_numbers": required(RaggedDotDimensions<'static>),
            precision "precision_config": optional(ArrayOf<Precision>),
        )
    {
        traits: PURE,
        example: "%0 = \"chlo.ragged_dot\"(%tokens, %experts, %sizes) <{ragged_dot_dimension_numbers = #chlo.ragged_dot<\n  \
                  lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1], lhs_ragged_dimensions = [0], rhs_group_dimensions = [0]>\n\
                  }> : (tensor<8x4xf32>, tensor<3x4x2xf32>, tensor<3xi32>) -> tensor<8x2xf32>",
        verify: verify,
        interfaces: [rule!(rules::ragged_dot)],
    }

    /// Runs its body on each slice of its inputs along a dimension, carrying values along. The body
    /// takes the slices and then the carried values, and returns slices of the outputs and then the next ones.
    ScanOp = "chlo.scan"(inputs: many(UNIFORM), inits: many(UNIFORM)) -> (results: many(UNIFORM))
        attributes(
            dimension: required(I64), scan_dim_size: optional(I64), is_reverse: assumed(Bool, "false"), is_associative: optional(Bool),
            result_counts "resultSegmentSizes": required(I32Array),
        )
        regions(body: one(One))
    {
        traits: RECURSIVE,
        example: "%0:2 = chlo.scan(%x) inits (%zero) dimension=0 {\n\
                  ^bb0(%next: tensor<f32>, %so_far: tensor<f32>):\n  %sum = stablehlo.add %next, %so_far : tensor<f32>\n  \
                  stablehlo.return %sum, %sum : tensor<f32>, tensor<f32>\n} : (tensor<8xf32>, tensor<f32>) -> (tensor<8xf32>, tensor<f32>)",
        terminator: "stablehlo.return",
        parse: parse_scan,
        print: print_scan,
        argument_name: |ir, op, argument| Some(if argument.position(ir) < ScanOp(op).inputs(ir).len() { "input" } else { "carry" }),
        verify_regions: verify,
        interfaces: [rule!(rules::scan)],
    }
}

fn parse_scan<'c>(p: &mut Parser<'_, 'c>, state: &mut OperationState<'c>) -> Result {
    let inputs = p.list("(", ")", Parser::operand)?;
    let inits = p.expect("inits").and_then(|()| p.list("(", ")", Parser::operand))?;
    let dimension = p.expect_all(&["dimension", "="]).and_then(|()| p.integer())?;
    state.set(p, "dimension", dimension);
    p.keyword_attributes(state)?;
    p.region(state, &[])?;
    let (taken, results) = p.expect(":").and_then(|()| p.signature())?;
    let (input_types, init_types) = taken.split_at(inputs.len().min(taken.len()));
    p.add_operands(state, &inputs, input_types)?;
    p.add_operands(state, &inits, init_types)?;
    let counts = [results.len() as i64 - inits.len() as i64, inits.len() as i64];
    state.set(p, "resultSegmentSizes", p.dense_array_attribute(Type::I32, &counts));
    state.result_types = results.into();
    Ok(())
}

fn print_scan(p: &mut Printer, op: ScanOp) {
    let ir = p.ir;
    p.text("(")
        .values(op.inputs(ir))
        .text(") inits (")
        .values(op.inits(ir))
        .text(") dimension=")
        .integer(op.dimension(ir));
    p.text(" ")
        .keyword_attributes(op, &["dimension", "resultSegmentSizes"])
        .text(" ")
        .region(op.body(ir), RegionStyle::FULL);
    p.text(" : ").signature(&op.operand_types(ir), &op.result_types(ir));
}

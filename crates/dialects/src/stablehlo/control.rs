//! Branches, loops, tuples and tokens.

use terrace_ir::declare::prelude::*;

use super::rules::{self, rule};
use super::simplify::control::*;
use super::syntax::{BARRIER, MEMBERS, TOKENS, parse_while, print_while};
use super::types::*;

operations! {
    /// Runs one of two regions.
    IfOp = "stablehlo.if"(pred: one(BOOLEANS)) -> (results: many(ARRAY_OR_TOKEN)) regions(true_branch: one(One), false_branch: one(One)) {
        traits: RECURSIVE,
        example: "%0 = \"stablehlo.if\"(%which) ({\n  stablehlo.return %x : tensor<f32>\n}, {\n  \
                  stablehlo.return %y : tensor<f32>\n}) : (tensor<i1>) -> tensor<f32>",
        terminator: "stablehlo.return",
        verify_regions: rules::verify,
        interfaces: [rule!(rules::control::conditional)],
        canonicalize: [pattern!(inline_known_branch)],
    }

    /// Runs the region that an index picks, or the last if there is no such region.
    CaseOp = "stablehlo.case"(index: one(POSITION)) -> (results: many(ARRAY_OR_TOKEN)) regions(branches: many(One)) {
        traits: RECURSIVE,
        example: "%0 = \"stablehlo.case\"(%which) ({\n  stablehlo.return %x : tensor<f32>\n}, {\n  \
                  stablehlo.return %y : tensor<f32>\n}) : (tensor<i32>) -> tensor<f32>",
        terminator: "stablehlo.return",
        verify_regions: rules::verify,
        interfaces: [rule!(rules::control::case)],
        canonicalize: [pattern!(inline_known_case)],
    }

    /// Passes values through its body for as long as its condition holds of them.
    WhileOp = "stablehlo.while"(initial: many(VALUE)) -> (results: many(VALUE)) regions(cond: one(One), body: one(One)) {
        traits: RECURSIVE | LOOP,
        parse: parse_while,
        print: print_while,
        example: "%0 = stablehlo.while(%i = %start) : tensor<i32>\ncond {\n  \
                  %more = stablehlo.compare LT, %i, %end : (tensor<i32>, tensor<i32>) -> tensor<i1>\n  stablehlo.return %more : tensor<i1>\n\
                  } do {\n  %next = stablehlo.add %i, %i : tensor<i32>\n  stablehlo.return %next : tensor<i32>\n}",
        argument_name: |_, _, _| Some("iterArg"),
        terminator: "stablehlo.return",
        verify_regions: rules::verify,
        interfaces: [rule!(rules::control::repeat)],
        canonicalize: [pattern!(skip_loop_that_never_runs), pattern!(stop_carrying_invariants)],
    }

    /// Ends a region, and gives its results.
    ReturnOp = "stablehlo.return"(values: many(ANY)) {
        traits: PURE | TERMINATOR | FORWARDS,
        format: " $values$attributes{ : $type(values)}",
        example: "\"stablehlo.case\"(%which) ({\n  stablehlo.return\n}) : (tensor<i32>) -> ()",
    }

    /// Gives its operands unchanged, and keeps computations from being moved across it.
    OptimizationBarrierOp = "stablehlo.optimization_barrier"(inputs: many(ARRAY_OR_TOKEN)) -> (results: many(ARRAY_OR_TOKEN)) {
        traits: NO_EFFECTS,
        format: "$attributes$barrier(inputs, results)",
        directives: [BARRIER],
        example: "%0:2 = stablehlo.optimization_barrier %x, %y : tensor<4xf32>, tensor<i32>",
        verify: rules::verify_exactly,
        interfaces: [rule!(rules::control::forwarded)],
    }

    /// Makes a tuple.
    TupleOp = "stablehlo.tuple"(members: many(VALUE)) -> (result: one(TUPLE)) {
        traits: PURE,
        format: "$members(members, result)",
        directives: [MEMBERS],
        example: "%0 = stablehlo.tuple %x, %y : tuple<tensor<4xf32>, tensor<i32>>",
        verify: rules::verify_exactly,
        interfaces: [rule!(rules::control::tuple)],
        fold: tuple,
    }

    /// Gives a member of a tuple.
    GetTupleElementOp = "stablehlo.get_tuple_element"(operand: one(TUPLE)) -> (result: one(VALUE)) attributes(index: required(I32)) {
        traits: PURE,
        format: " $operand[$index]$attributes : $signature(operands, results)",
        example: "%0 = stablehlo.get_tuple_element %pair[1] : (tuple<tensor<4xf32>, tensor<i32>>) -> tensor<i32>",
        verify: rules::verify,
        interfaces: [rule!(rules::control::get_tuple_element)],
        fold: get_tuple_element,
    }

    /// Gives a token that comes after nothing.
    CreateTokenOp = "stablehlo.create_token"() -> (result: one(TOKEN)) {
        traits: PURE,
        format: "$attributes : $type(result)",
        example: "%0 = stablehlo.create_token : !stablehlo.token",
    }

    /// Gives a token that comes after all of its operands.
    AfterAllOp = "stablehlo.after_all"(inputs: many(TOKEN)) -> (result: one(TOKEN)) {
        traits: PURE,
        format: "$tokens(inputs, result)",
        directives: [TOKENS],
        example: "%0 = stablehlo.after_all %first, %second : !stablehlo.token",
    }
}

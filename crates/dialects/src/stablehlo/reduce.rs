//! Operations that apply a region to elements, each of which it gets as a tensor of rank 0.

use terrace_ir::declare::prelude::*;

use super::Pairs;
use super::rules::{self, rule};
use super::simplify::control::{reduce_only_what_is_used, sort_only_what_is_used};
use super::syntax::{parse_reduce, print_reduce};
use super::types::*;
use super::window::{Window, WindowLists};

operations! {
    /// Combines the elements along some dimensions, in any order. The body takes the values so far, then the next elements.
    ReduceOp = "stablehlo.reduce"(inputs: many(UNIFORM), init_values: many(SCALAR)) -> (results: many(UNIFORM))
        attributes(dimensions: required(I64Array))
        regions(body: one(One))
    {
        traits: RECURSIVE | EVEN_GROUPS,
        parse: parse_reduce,
        print: print_reduce,
        example: "%0 = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [1]\n  \
                  : (tensor<2x3xf32>, tensor<f32>) -> tensor<2xf32>",
        terminator: "stablehlo.return",
        verify_regions: rules::verify,
        interfaces: [rule!(rules::reduce::reduce)],
        canonicalize: [pattern!(reduce_only_what_is_used)],
    }

    /// Combines the elements under a window at each of its places. Padding counts as the initial values.
    ReduceWindowOp = "stablehlo.reduce_window"(inputs: many(UNIFORM), init_values: many(SCALAR)) -> (results: many(UNIFORM))
        attributes(
            window_dimensions: required(I64Array), window_strides: optional(I64Array), base_dilations: optional(I64Array),
            window_dilations: optional(I64Array), padding: optional(Pairs<'static>),
        )
        regions(body: one(One))
    {
        traits: RECURSIVE | EVEN_GROUPS,
        example: "%0 = \"stablehlo.reduce_window\"(%x, %least) <{window_dimensions = array<i64: 2>, window_strides = array<i64: 2>}> ({\n\
                  ^bb0(%a: tensor<f32>, %b: tensor<f32>):\n  %max = stablehlo.maximum %a, %b : tensor<f32>\n  \
                  stablehlo.return %max : tensor<f32>\n}) : (tensor<8xf32>, tensor<f32>) -> tensor<4xf32>",
        terminator: "stablehlo.return",
        verify_regions: rules::verify,
        interfaces: [rule!(rules::reduce::reduce_window)],
        canonicalize: [pattern!(reduce_only_what_is_used)],
    }

    /// Selects an element under a window at each of its places, and combines a source element into the result there.
    SelectAndScatterOp = "stablehlo.select_and_scatter"(operand: one(UNIFORM), source: one(UNIFORM), init_value: one(SCALAR))
        -> (result: one(UNIFORM))
        attributes(window_dimensions: optional(I64Array), window_strides: optional(I64Array), padding: optional(Pairs<'static>))
        regions(select: one(One), scatter: one(One))
    {
        traits: RECURSIVE,
        example: "%0 = \"stablehlo.select_and_scatter\"(%x, %gradient, %zero) <{window_dimensions = array<i64: 2>}> ({\n\
                  ^bb0(%a: tensor<f32>, %b: tensor<f32>):\n  \
                  %keep = stablehlo.compare GE, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>\n  stablehlo.return %keep : tensor<i1>\n}, {\n\
                  ^bb0(%a: tensor<f32>, %b: tensor<f32>):\n  %sum = stablehlo.add %a, %b : tensor<f32>\n  \
                  stablehlo.return %sum : tensor<f32>\n}) : (tensor<8xf32>, tensor<7xf32>, tensor<f32>) -> tensor<8xf32>",
        terminator: "stablehlo.return",
        verify_regions: rules::verify,
        interfaces: [rule!(rules::reduce::select_and_scatter)],
    }

    /// Sorts tensors together along a dimension, which counts from the last if it is negative. The
    /// comparator takes two elements of each input in turn, and tells whether the first goes first.
    SortOp = "stablehlo.sort"(inputs: many(UNIFORM)) -> (results: many(UNIFORM))
        attributes(dimension: assumed(I64, "-1"), is_stable: assumed(Bool, "false"))
        regions(comparator: one(One))
    {
        traits: RECURSIVE,
        example: "%0 = \"stablehlo.sort\"(%x) <{dimension = 0, is_stable = true}> ({\n^bb0(%a: tensor<i32>, %b: tensor<i32>):\n  \
                  %less = stablehlo.compare LT, %a, %b : (tensor<i32>, tensor<i32>) -> tensor<i1>\n  \
                  stablehlo.return %less : tensor<i1>\n}) : (tensor<8xi32>) -> tensor<8xi32>",
        terminator: "stablehlo.return",
        verify_regions: rules::verify,
        interfaces: [rule!(rules::reduce::sort)],
        canonicalize: [pattern!(sort_only_what_is_used)],
    }

    /// Computes each element of its result from the elements of its inputs at the same place.
    MapOp = "stablehlo.map"(inputs: many(UNIFORM)) -> (result: one(UNIFORM)) attributes(dimensions: required(I64Array))
        regions(computation: one(One))
    {
        traits: RECURSIVE,
        example: "%0 = \"stablehlo.map\"(%x) <{dimensions = array<i64: 0>}> ({\n^bb0(%a: tensor<f32>):\n  \
                  %square = stablehlo.multiply %a, %a : tensor<f32>\n  stablehlo.return %square : tensor<f32>\n\
                  }) : (tensor<8xf32>) -> tensor<8xf32>",
        terminator: "stablehlo.return",
        verify_regions: rules::verify,
        interfaces: [rule!(rules::reduce::map)],
    }
}

impl ReduceWindowOp {
    /// The window in each dimension.
    pub fn windows(self, ir: &Ir) -> Vec<Window> {
        self.window_lists(ir).windows()
    }

    pub(super) fn window_lists<'c>(self, ir: &Ir<'c>) -> WindowLists<'c> {
        WindowLists {
            sizes: self.window_dimensions(ir).into(),
            strides: self.window_strides(ir),
            padding: self.padding(ir),
            base_dilations: self.base_dilations(ir),
            window_dilations: self.window_dilations(ir),
            reversal: None,
        }
    }
}

impl SelectAndScatterOp {
    /// The window in each dimension.
    pub fn windows(self, ir: &Ir) -> Vec<Window> {
        self.window_lists(ir).windows()
    }

    pub(super) fn window_lists<'c>(self, ir: &Ir<'c>) -> WindowLists<'c> {
        let sizes = self.window_dimensions(ir).unwrap_or_default().into();
        WindowLists { sizes, strides: self.window_strides(ir), padding: self.padding(ir), ..WindowLists::default() }
    }
}

impl SortOp {
    /// The dimension that is sorted, counted from the first.
    pub fn axis(self, ir: &Ir) -> usize {
        let rank = self.inputs(ir).first().map_or(0, |input| input.ty(ir).rank(ir));
        self.dimension(ir).rem_euclid(rank.max(1) as i64) as usize
    }
}

/// The one operation in a region that applies it to its arguments, in order, and returns the result.
pub fn combiner(ir: &Ir, region: Region) -> Option<Operation> {
    let block = region.entry(ir)?;
    let op = block.first(ir).filter(|op| op.next(ir) == block.terminator(ir) && op.regions(ir).is_empty())?;
    let is_whole =
        op.operands(ir) == block.arguments(ir) && op.results(ir).len() == 1 && block.yielded(ir) == [op.result(ir)];
    is_whole.then_some(op)
}

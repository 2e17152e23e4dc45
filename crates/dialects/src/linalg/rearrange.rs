//! `linalg.transpose` and `linalg.broadcast`, which only move elements.

use terrace_ir::declare::prelude::*;

use super::canonicalize::{copies, fill, sizes};
use super::structured::{Structured, is_speculatable, projection_without, shape};
use super::syntax::{add_body, parse_implying_results, print_implying_results};
use super::verify::{verify_dimensions, verify_permutation, verify_shape, verify_structure};
use super::{IteratorType, RANKED, YieldOp};

operations! {
    /// Reorders dimensions: dimension `i` of the output is dimension `permutation[i]` of the input.
    TransposeOp = "linalg.transpose"(input: one(RANKED), init: one(RANKED)) -> (result: many(TENSOR))
        attributes(permutation: required(I64Array))
        regions(region: one(One))
    {
        traits: RECURSIVE,
        effects: [(Read, "input"), (Write, "init")],
        parse: parse,
        print: print_implying_results,
        example: "%transposed = linalg.transpose ins(%a : tensor<4x8xf32>) outs(%b : tensor<8x4xf32>) permutation = [1, 0]",
        result_name: |_, _, _| Some("transposed".into()),
        verify: verify_transpose,
        fold: copies::fold_transpose,
        canonicalize: [
            pattern!(sizes::erase_empty_loops),
            pattern!(sizes::infer_static_sizes),
            pattern!(fill::fill_after_copy),
            pattern!(copies::compose_transposes),
            pattern!(copies::transpose_before_broadcast),
        ],
        verify_regions: verify_structure,
        is_speculatable: is_speculatable,
        interfaces: [&Structured { indexing_maps: |ir, op| copying(TransposeOp(op).input_map(ir)), iterator_types }],
    }

    /// Repeats its input along new dimensions, which are given by their places in the output.
    BroadcastOp = "linalg.broadcast"(input: one(RANKED), init: one(RANKED)) -> (result: many(TENSOR))
        attributes(dimensions: required(I64Array))
        regions(region: one(One))
    {
        traits: RECURSIVE,
        effects: [(Read, "input"), (Write, "init")],
        parse: parse,
        print: print_implying_results,
        example: "%broadcasted = linalg.broadcast ins(%row : tensor<8xf32>) outs(%b : tensor<4x8xf32>) dimensions = [0]",
        result_name: |_, _, _| Some("broadcasted".into()),
        verify: verify_broadcast,
        canonicalize: [
            pattern!(sizes::erase_empty_loops),
            pattern!(sizes::infer_static_sizes),
            pattern!(copies::erase_identity),
            pattern!(copies::compose_broadcasts),
        ],
        verify_regions: verify_structure,
        is_speculatable: is_speculatable,
        interfaces: [&Structured { indexing_maps: |ir, op| copying(BroadcastOp(op).input_map(ir)), iterator_types }],
    }
}

impl TransposeOp {
    pub(super) fn input_map(self, ir: &Ir) -> AffineMap {
        let permutation = self.permutation(ir);
        let order = permutation.iter().map(|&dimension| dimension as usize);
        AffineMap::projection(permutation.len(), order).inverse_with_zeros()
    }
}

impl BroadcastOp {
    pub(super) fn input_map(self, ir: &Ir) -> AffineMap {
        projection_without(shape(ir, self.init(ir)).len(), self.dimensions(ir))
    }
}

/// Ends a body by yielding its first argument.
pub(super) fn yield_input(b: &mut Builder, body: Block) {
    let input = body.arguments(b).first().copied();
    YieldOp::build(&mut b.at(InsertionPoint::at_end(body)), input.as_slice()).finish();
}

/// The maps of an operation whose loops are the dimensions of its output.
fn copying(input: AffineMap) -> Vec<AffineMap> {
    let output = AffineMap::identity(input.dims);
    vec![input, output]
}

fn iterator_types(ir: &Ir, op: Operation) -> Vec<IteratorType> {
    let [_, init] = op.operand_array(ir);
    vec![IteratorType::Parallel; shape(ir, init).len()]
}

fn parse<'c>(p: &mut Parser<'_, 'c>, state: &mut OperationState<'c>) -> Result {
    parse_implying_results(p, state)?;
    let body = add_body(p, state);
    yield_input(&mut Builder::new(p, InsertionPoint::at_end(body), state.location), body);
    Ok(())
}

fn verify_transpose(ir: &Ir, op: TransposeOp) -> Result {
    let (input, permutation) = (shape(ir, op.input(ir)), op.permutation(ir));
    verify_permutation(ir, *op, "permutation", permutation, input.len())?;
    let transposed: Vec<_> = permutation.iter().map(|&dimension| input[dimension as usize]).collect();
    verify_shape(ir, *op, "output", op.init(ir), &transposed)
}

fn verify_broadcast(ir: &Ir, op: BroadcastOp) -> Result {
    let output = shape(ir, op.init(ir));
    verify_dimensions(ir, *op, "dimensions", op.dimensions(ir), output.len())?;
    verify_shape(ir, *op, "input", op.input(ir), &op.input_map(ir).evaluate(output).unwrap_or_default())
}

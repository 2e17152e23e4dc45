//! `affine.if`, and the terminator of every affine region.

use terrace_ir::declare::prelude::*;

use super::canonicalize;
use super::inputs::{Inputs, parse_attribute_as};
use super::validity::verify_inputs;
use crate::scf::{parse_branches, print_branches, verify_else};

operations! {
    /// Runs its first region if its operands are a point of an integer set, and otherwise its second.
    IfOp = "affine.if"(inputs: many(INDEX)) -> (results: many(ANY))
        attributes(condition: required(Set))
        regions(then_region: one(One), else_region: one(AtMostOne))
    {
        traits: RECURSIVE | SPECULATABLE | FORWARDS,
        terminator: "affine.yield",
        parse: parse,
        print: print,
        example: "affine.if affine_set<(d0)[s0] : (d0 - 1 >= 0, s0 - d0 - 1 >= 0)>(%i)[%n] {\n  \
                  affine.store %x, %buffer[%i - 1] : memref<?xf32>\n}",
        verify: verify_if,
        fold: canonicalize::fold_if,
        canonicalize: [pattern!(canonicalize::drop_empty_else), pattern!(canonicalize::inline_known_branch)],
    }

    /// Ends a region, passing values to the next iteration, to the reductions or to the results.
    YieldOp = "affine.yield"(values: many(ANY)) {
        traits: PURE | TERMINATOR | FORWARDS,
        parents: ["affine.for", "affine.if", "affine.parallel"],
        format: "$attributes{ $values : $type(values)}",
        example: "%0 = affine.for %i = 0 to 8 iter_args(%x = %first) -> (f32) {\n  affine.yield %x : f32\n}",
        verify: verify_yield,
    }
}

fn parse<'c>(p: &mut Parser<'_, 'c>, state: &mut OperationState<'c>) -> Result {
    let (attribute, set) = parse_attribute_as::<Set>(p)?;
    let operands = Inputs::parse(p)?.matching(p, state.location, set.dims, set.symbols)?;
    p.add_operands_of(state, &operands, Type::INDEX)?;
    state.set(p, "condition", attribute);
    parse_branches(p, state)
}

fn print(p: &mut Printer, op: IfOp) {
    let ir = p.ir;
    p.text(" ").attribute(op.attribute(ir, "condition").expect("the verifier checks declared attributes"));
    Inputs::print(p, op.inputs(ir), op.condition(ir).dims);
    p.arrow_types(&op.result_types(ir));
    print_branches(p, *op, op.then_region(ir), op.else_region(ir));
    p.attributes(op, &["condition"]);
}

fn verify_if(ir: &Ir, op: IfOp) -> Result {
    let set = op.condition(ir);
    ensure!(
        ir,
        op,
        op.regions(ir).iter().all(|region| region.arguments(ir).is_empty()),
        "cannot have region arguments"
    );
    verify_inputs(ir, *op, op.inputs(ir), (set.dims, set.symbols), "condition")?;
    verify_else(ir, *op, op.else_region(ir))
}

fn verify_yield(ir: &Ir, op: YieldOp) -> Result {
    let parent = op.parent_op(ir).expect("the verifier checks the parent");
    let receiver = format_args!("the result list of `{}`", parent.name(ir));
    op.expect_types(ir, &op.operand_types(ir), &parent.result_types(ir), receiver)
}

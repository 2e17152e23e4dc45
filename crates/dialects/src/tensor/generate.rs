//! Tensors whose elements a region computes from their indices.

use terrace_ir::declare::prelude::*;

use super::pad;
use crate::shaped::{Mixed, MixedList, inline_constant_sizes, refines, sum, verify_dynamic_sizes, wrong_result};

operations! {
    /// Makes a tensor by running a region for the indices of each element.
    GenerateOp = "tensor.generate"(dynamic_extents: many(INDEX)) -> (result: one(RANKED_TENSOR)) regions(body: one(One)) {
        traits: RECURSIVE | LOOP,
        terminator: "tensor.yield",
        format: " $dynamic_extents $body$attributes : $type(result)",
        example: GENERATE_EXAMPLE,
        result_name: |_, _, _| Some("generated".into()),
        verify: |ir, op: GenerateOp| verify_dynamic_sizes(ir, *op, op.dynamic_extents(ir)),
        verify_regions: |ir, op: GenerateOp| verify_body(ir, *op, op.body(ir)),
        canonicalize: [pattern!(inline_generated_sizes)],
    }

    /// Adds elements before and after a tensor in each dimension, which a region computes from their indices.
    PadOp = "tensor.pad"(source: one(RANKED_TENSOR), low: many(INDEX), high: many(INDEX)) -> (result: one(RANKED_TENSOR))
        attributes(static_low: required(I64Array), static_high: required(I64Array), nofold: flag(Unit))
        regions(region: one(One))
    {
        traits: RECURSIVE | SPECULATABLE | LOOP,
        terminator: "tensor.yield",
        format: " $source{ nofold$nofold} low$mixed(low, static_low) high$mixed(high, static_high) $region\
                 $attributes : $type(source) to $type(result)",
        example: "%padded = tensor.pad %t low[1] high[2] {\n^bb0(%i: index):\n  tensor.yield %zero : f32\n} : tensor<5xf32> to tensor<8xf32>",
        result_name: |_, _, _| Some("padded".into()),
        infer: |ir, state| {
            let list = |name| state.get(ir, name)?.as_dense_array(ir, Type::I64);
            Some(smallvec![padded_type(ir, state.operands.first()?.ty(ir), list("static_low")?, list("static_high")?)])
        },
        verify: verify_pad,
        verify_regions: |ir, op: PadOp| verify_body(ir, *op, op.region(ir)),
        fold: pad::fold,
        canonicalize: pad::PATTERNS,
    }

    /// Ends the region of `tensor.generate` or `tensor.pad`, giving the element.
    YieldOp = "tensor.yield"(value: one(ANY)) {
        traits: PURE | TERMINATOR | FORWARDS,
        parents: ["tensor.generate", "tensor.pad"],
        format: " $value$attributes : $type(value)",
        example: GENERATE_EXAMPLE,
    }
}

impl PadOp {
    /// How many elements are added at the start of each dimension, as a constant or a value.
    pub fn mixed_low(self, ir: &Ir) -> Mixed {
        MixedList::new(self.static_low(ir), self.low(ir)).entries(ir)
    }

    /// How many are added at the end.
    pub fn mixed_high(self, ir: &Ir) -> Mixed {
        MixedList::new(self.static_high(ir), self.high(ir)).entries(ir)
    }
}

const GENERATE_EXAMPLE: &str =
    "%generated = tensor.generate %n {\n^bb0(%i: index):\n  tensor.yield %i : index\n} : tensor<?xindex>";

fn inline_generated_sizes(b: &mut Builder, op: GenerateOp) -> Option<()> {
    inline_constant_sizes(b, *op, "dynamic_extents", op.dynamic_extents(b).into())
}

pub(super) fn padded_type(ctx: &Context, source: Type, low: &[i64], high: &[i64]) -> Type {
    let sizes = source.shape(ctx).iter().zip(low).zip(high);
    let shape: Vec<_> = sizes.map(|((&size, &low), &high)| sum(sum(low, size), high)).collect();
    ctx.tensor_type(&shape, source.element(ctx))
}

fn verify_pad(ir: &Ir, op: PadOp) -> Result {
    let (source, result) = (op.source(ir).ty(ir), op.result(ir).ty(ir));
    let (low, high, rank) = (op.static_low(ir), op.static_high(ir), source.rank(ir));
    MixedList::new(low, op.low(ir)).verify(ir, *op, "`low` amount", rank)?;
    MixedList::new(high, op.high(ir)).verify(ir, *op, "`high` amount", rank)?;
    let padded = padded_type(ir, source, low, high);
    // The result type may know a size that the operands leave open, but must not forget one.
    if result.rank(ir) != rank || !refines(result.shape(ir), padded.shape(ir)) {
        return Err(wrong_result(ir, *op, padded));
    }
    Ok(())
}

/// Checks that the region takes the indices of an element of the result, and yields that element.
fn verify_body(ir: &Ir, op: Operation, region: Region) -> Result {
    let (ty, body) = (op.result(ir).ty(ir), region.entry(ir).expect("the verifier checks for a block"));
    op.expect_types(ir, &Types::from_elem(Type::INDEX, ty.rank(ir)), &body.argument_types(ir), "its body")?;
    op.expect_types(ir, &ir.types_of(body.yielded(ir)), &[ty.element(ir)], "each element of its result")
}

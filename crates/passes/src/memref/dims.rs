//! `resolve-shaped-type-result-dims`: asks the operands of an operation for the sizes of its result,
//! so that nothing is computed only to be measured.
//!
//! ```mlir
//! %0 = linalg.matmul ins(%a, %b) outs(%c)   =>   %1 = tensor.dim %b, %c1
//! %1 = tensor.dim %0, %c1
//! ```

use terrace_dialects::affine::AffineBuilder;
use terrace_dialects::arith::ArithBuilder;
use terrace_dialects::bufferization::AllocTensorOp;
use terrace_dialects::scf::ForallOp;
use terrace_dialects::shaped::{Mixed, MixedList, ShapeBuilder};
use terrace_dialects::{linalg, memref, tensor};
use terrace_ir::pass::prelude::*;

use crate::linalg::resolve_size;

/// The pass.
pub static RESOLVE_SHAPED_TYPE_RESULT_DIMS: Pass = Pass {
    name: "resolve-shaped-type-result-dims",
    summary: "Works out each `tensor.dim` and `memref.dim` of a result from the operands that give it.",
    options: &[PassOption::new(LIMIT_OPTION, OptionKind::Flag, "true", "Fail if the rewriting does not come to rest.")],
    scope: Scope::Local,
    run,
};

/// Its other name. Upstream's two passes differ only on operations that Terrace does not have.
pub static RESOLVE_RANKED_SHAPED_TYPE_RESULT_DIMS: Pass = Pass {
    name: "resolve-ranked-shaped-type-result-dims",
    summary: "The same as `resolve-shaped-type-result-dims`.",
    ..RESOLVE_SHAPED_TYPE_RESULT_DIMS
};

const LIMIT_OPTION: &str = "error-on-pattern-iteration-limit";

fn run(pass: &mut PassContext, root: Operation) -> Result {
    let patterns = PatternSet::default()
        .with(tensor::DimOp::DECLARATION, pattern!(resolve_size))
        .with(tensor::DimOp::DECLARATION, pattern!(resolve_tensor_size))
        .with(memref::DimOp::DECLARATION, pattern!(resolve_expanded_size));
    let is_at_rest =
        pass.apply_greedily(root, &patterns, GreedyOptions { top_down: false, ..GreedyOptions::default() });
    ensure!(
        pass,
        root,
        is_at_rest || !pass.flag(LIMIT_OPTION),
        "was still changing when the limit on rounds was reached"
    );
    Ok(())
}

fn resolve_tensor_size(b: &mut Builder, op: tensor::DimOp) -> Option<()> {
    let (source, dimension) = (op.source(b), op.dimension(b)?);
    if let Some(origin) = origin_of(b, source) {
        return (origin != source && origin.ty(b).rank(b) > dimension)
            .then(|| b.set_operand_group(op, "source", &[origin]));
    }
    let size = match source.defined_by::<tensor::ConcatOp>(b) {
        Some(concat) => joined_size(b, concat, dimension),
        None => given_sizes(b, source)?[dimension],
    };
    replace_by_size(b, *op, size)
}

fn resolve_expanded_size(b: &mut Builder, op: memref::DimOp) -> Option<()> {
    let size = op.source(b).defined_by::<memref::ExpandShapeOp>(b)?.mixed_output_shape(b)[op.dimension(b)?];
    replace_by_size(b, *op, size)
}

fn replace_by_size(b: &mut Builder, op: Operation, size: FoldResult) -> Option<()> {
    let size = b.index_of(size);
    b.replace(op, &[size]);
    Some(())
}

/// An earlier tensor that has the sizes of `value`.
fn origin_of(ir: &Ir, value: Value) -> Option<Value> {
    if let Some(body) = value.argument_of(ir) {
        let forall = body.parent_op(ir)?.cast::<ForallOp>(ir)?;
        return tensor::destination_of(ir, forall.results(ir).get(value.position(ir) - forall.rank(ir)));
    }
    (value.defined_by::<AllocTensorOp>(ir).and_then(|alloc| alloc.copy(ir)))
        .or_else(|| Some(value.defined_by::<linalg::SoftmaxOp>(ir)?.input(ir)))
        .or_else(|| tensor::destination_of(ir, value))
}

fn given_sizes(ir: &Ir, value: Value) -> Option<Mixed> {
    let sizes = (value.defined_by::<tensor::EmptyOp>(ir).map(|op| op.dynamic_sizes(ir)))
        .or_else(|| Some(value.defined_by::<tensor::SplatOp>(ir)?.dynamic_sizes(ir)))
        .or_else(|| Some(value.defined_by::<AllocTensorOp>(ir)?.dynamic_sizes(ir)))?;
    Some(MixedList::new(value.ty(ir).shape(ir), sizes).entries(ir))
}

fn joined_size(b: &mut Builder, op: tensor::ConcatOp, dimension: usize) -> FoldResult {
    let inputs = Values::from(op.inputs(b));
    if dimension as i64 != op.dim(b) {
        let known = inputs.iter().find(|input| input.ty(b).shape(b)[dimension] != DYNAMIC);
        return b.size(*known.unwrap_or(&inputs[0]), dimension);
    }
    // One sum at a time, because an expression may not have many terms.
    let first = b.size(inputs[0], dimension);
    inputs[1..].iter().fold(first, |total, &input| {
        let size = b.size(input, dimension);
        b.evaluate(AffineExpr::symbol(0) + AffineExpr::symbol(1), &[total, size])
    })
}

//! Spells out each copy that the analysis asks for as a `bufferization.alloc_tensor`. After that,
//! every operand can use the buffer that its tensor is in.

use terrace_dialects::bufferization::{AllocTensorOp, ToTensorOp};
use terrace_dialects::shaped::ShapeBuilder;
use terrace_dialects::{tensor, vector};
use terrace_ir::Use;
use terrace_ir::pass::prelude::*;

use super::analysis::Analysis;
use super::conflict::Conflict;
use super::roles::tensor_operands;

/// For each new tensor, the one that it stands in for, whose memory space it shares.
pub type StandIns = HashMap<Value, Value>;

/// Inserts the copies, each with a remark.
pub fn insert_copies(pass: &mut PassContext, analysis: &Analysis, is_analysed: bool, stand_ins: &mut StandIns) {
    // What is known of an operand is known of the tensor that it uses now, so that is asked first.
    let operands = analysis.timeline.postorder.iter().flat_map(|&op| tensor_operands(pass, op));
    let describe = |operand: Use| {
        let conflict =
            analysis.conflicts.get(&operand).filter(|_| analysis.options.converts(pass, operand.owner(pass)))?;
        let is_needed =
            analysis.roles.of(operand).reads && !(is_analysed && analysis.lineages.of(pass, operand).is_undefined);
        Some((operand, *conflict, is_needed, only_views(pass, analysis, operand)))
    };
    for (operand, conflict, needs_elements, only_views) in operands.filter_map(describe).collect::<Vec<_>>() {
        let op = operand.owner(pass);
        if !matches!(conflict, Conflict::Unexamined) {
            let (position, fate) =
                (operand.position(pass), if needs_elements { "is copied" } else { "gets a new buffer" });
            pass.remark(op, format!("operand #{position} {fate}: {}", conflict.describe(pass, operand)));
        }
        // A view may be much smaller than its source.
        if only_views {
            separate_result(pass, op, needs_elements, stand_ins);
            continue;
        }
        let mask = op.parent_op(pass).filter(|parent| parent.is::<vector::MaskOp>(pass));
        let (original, b) = (operand.value(pass), &mut Builder::rewriting(pass, mask.unwrap_or(op)));
        let copy = stand_in(b, original, needs_elements, stand_ins);
        b.set_use(operand, copy);
    }
    for &op in analysis.timeline.postorder.iter().filter(|_| is_analysed) {
        if op.cast::<ToTensorOp>(pass).is_some_and(|op| !op.restrict(pass))
            && !op.is_unused(pass)
            && analysis.options.converts(pass, op)
        {
            pass.remark(op, "the buffer is copied: without `restrict`, something else may change it");
            separate_result(pass, op, true, stand_ins);
        }
    }
}

/// Marks each operand as in place or not.
pub fn annotate(ir: &mut Ir, analysis: &Analysis) {
    for &op in &analysis.timeline.postorder {
        let mut verdicts = vec!["none"; op.operands(ir).len()];
        for operand in tensor_operands(ir, op) {
            verdicts[operand.position(ir)] = if analysis.conflicts.contains_key(&operand) { "false" } else { "true" };
        }
        if verdicts.iter().any(|&verdict| verdict != "none") && analysis.options.converts(ir, op) {
            let verdicts = ir.array_attribute(verdicts.into_iter().map(|verdict| verdict.into_attribute(ir)));
            ir.set_attribute(op, "__inplace_operands_attr__", verdicts);
        }
    }
}

/// Whether an operation writes nothing, and gives one ranked tensor that is in the buffer of just this operand.
fn only_views(ir: &Ir, analysis: &Analysis, operand: Use) -> bool {
    let op = operand.owner(ir);
    op.results(ir).len() == 1
        && analysis.lineages.sources(op.result(ir)) == [operand]
        && !op.result(ir).ty(ir).is_unranked(ir)
        && tensor_operands(ir, op).into_iter().all(|other| !analysis.roles.of(other).writes)
}

fn separate_result(ir: &mut Ir, op: Operation, needs_elements: bool, stand_ins: &mut StandIns) {
    let (result, after) = (op.result(ir), InsertionPoint::after(ir, op));
    let uses: Vec<_> = result.uses(ir).filter(|operand| !operand.owner(ir).is::<tensor::DimOp>(ir)).collect();
    let copy = stand_in(&mut Builder::rewriting(ir, op).at(after), result, needs_elements, stand_ins);
    uses.into_iter().for_each(|operand| ir.set_use(operand, copy));
}

fn stand_in(b: &mut Builder, original: Value, needs_elements: bool, stand_ins: &mut StandIns) -> Value {
    let ty = original.ty(b);
    // Without a rank there is no other way to say the sizes.
    let needs_elements = needs_elements || ty.is_unranked(b);
    let sizes = if needs_elements { Values::new() } else { dynamic_sizes(b, original) };
    let copy = AllocTensorOp::build(b, &sizes, needs_elements.then_some(original), None).returning(&[ty]).value();
    stand_ins.insert(copy, original);
    copy
}

fn dynamic_sizes(b: &mut Builder, tensor: Value) -> Values {
    let given = tensor.defining_op(b).and_then(|op| {
        let sliced = op.cast::<tensor::ExtractSliceOp>(b).map(|op| op.sizes(b));
        let allocated = || op.cast::<AllocTensorOp>(b).filter(|op| op.copy(b).is_none()).map(|op| op.dynamic_sizes(b));
        sliced
            .or_else(allocated)
            .or_else(|| op.cast::<tensor::EmptyOp>(b).map(|op| op.dynamic_sizes(b)))
            .map(Values::from)
    });
    given.unwrap_or_else(|| b.dynamic_sizes(tensor))
}

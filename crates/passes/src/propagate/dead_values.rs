//! `remove-dead-values`: erases what has no effect, even across calls and around loops.
//!
//! ```mlir
//! func.func private @f(%a: i32, %b: i32) -> (i32, i32) {        func.func private @f(%a: i32) -> i32 {
//!   return %a, %b : i32, i32                                =>     return %a : i32
//! }                                                              }
//! %used, %unused = call @f(%x, %y)                               %used = call @f(%x)
//! ```

use std::ops::Range;

use terrace_dialects::flow::edges;
use terrace_dialects::func::{FuncOp, ReturnOp};
use terrace_dialects::ub::{PoisonOp, UnreachableOp};
use terrace_ir::pass::prelude::*;

use super::calls::Calls;
use super::liveness::{Liveness, is_reshapeable};

/// The pass.
pub static REMOVE_DEAD_VALUES: Pass = Pass {
    name: "remove-dead-values",
    summary: "Removes the operations, arguments and results that nothing with an effect depends on.",
    options: &[PassOption::new(
        "canonicalize",
        OptionKind::Flag,
        "true",
        "Also drop the dead values that loops and conditionals pass on, which otherwise become poison.",
    )],
    scope: Scope::Any,
    run,
};

fn run(pass: &mut PassContext, root: Operation) -> Result {
    let calls = Calls::inside(pass, root);
    let (liveness, operations) = (Liveness::of(pass, root, &calls), root.postorder(pass));
    let functions =
        operations.iter().filter_map(|op| op.cast(pass)).filter(|&function| is_reshapeable(pass, function, &calls));
    let functions: Vec<FuncOp> = functions.collect();
    let kept_results = |&function: &FuncOp| {
        let is_live =
            |index| calls.callers(function).iter().any(|call| liveness.is_live(call.results(pass).get(index)));
        (0..function.signature(pass).1.len()).map(is_live).collect::<Vec<_>>()
    };
    let kept_results: Vec<_> = functions.iter().map(kept_results).collect();
    let blocks = operations.iter().flat_map(|op| op.regions(pass)).flat_map(|region| region.blocks(pass).skip(1));
    let blocks: Vec<_> = blocks.collect();
    for &op in &operations {
        stop_passing(&mut Builder::rewriting(pass, op), op, &liveness, &calls);
    }
    for &op in operations.iter().rev().filter(|&&op| !liveness.is_needed(op)) {
        if op.parent_block(pass).is_some() && !op.has(pass, Traits::TERMINATOR) {
            pass.erase(op);
        }
    }
    for block in blocks {
        drop_dead_arguments(pass, block, &liveness);
    }
    for (function, kept) in functions.into_iter().zip(kept_results) {
        reshape(pass, function, &kept, &liveness, &calls);
    }
    while pass.flag("canonicalize") && canonicalize_regions(pass, root) {}
    Ok(())
}

/// Takes away the uses of dead values that belong to operations which stay. A terminator stays even where it cannot run.
fn stop_passing(b: &mut Builder, op: Operation, liveness: &Liveness, calls: &Calls) {
    if !liveness.is_needed(op) && !op.has(b, Traits::TERMINATOR) {
        return;
    }
    let is_wasted: Vec<_> =
        (0..op.operands(b).len()).map(|position| liveness.is_wasted(op.operand_use(b, position))).collect();
    let kept = |ir: &Ir, range: Range<usize>| -> Values {
        range.filter(|&position| !is_wasted[position]).map(|position| op.operands(ir)[position]).collect()
    };
    let is_dead = |ir: &Ir, position: usize| !liveness.is_live(op.operands(ir)[position]);
    if !op.successors(b).is_empty() && !liveness.is_needed(op) {
        UnreachableOp::build(b).finish();
        return b.erase(op);
    }
    if !op.successors(b).is_empty() {
        let ranges = (0..op.successors(b).len())
            .filter_map(|index| op.successor_operand_range(b, index).map(|range| (index, range)));
        let changed: Vec<_> = ranges
            .filter(|(_, range)| is_wasted[range.clone()].contains(&true))
            .map(|(index, range)| (index, kept(b, range)))
            .collect();
        return changed.into_iter().for_each(|(index, values)| b.set_successor_operands(op, index, &values));
    }
    let is_trimmed = is_wasted.contains(&true) && (op.is::<ReturnOp>(b) || calls.callee(op).is_some());
    for (position, &is_wasted) in is_wasted.iter().enumerate() {
        let is_placeholder = if is_wasted { !is_trimmed } else { is_dead(b, position) };
        if is_placeholder {
            let ty = op.operands(b)[position].ty(b);
            let poison = PoisonOp::build(b).returning(&[ty]).value();
            b.set_operand(op, position, poison);
        }
    }
    if is_trimmed {
        let values = kept(b, 0..is_wasted.len());
        b.set_operands(op, &values);
    }
}

/// Returns which arguments stay.
fn drop_dead_arguments(ir: &mut Ir, block: Block, liveness: &Liveness) -> Vec<bool> {
    let kept: Vec<_> = block.arguments(ir).iter().map(|&argument| liveness.is_live(argument)).collect();
    if kept.contains(&false) && block.parent_op(ir).is_some_and(|parent| parent.parent_block(ir).is_some()) {
        ir.retain_arguments(block, |position| kept[position]);
    }
    kept
}

fn reshape(ir: &mut Ir, function: FuncOp, kept_results: &[bool], liveness: &Liveness, calls: &Calls) {
    fn retain<T: Copy>(items: &[T], kept: &[bool]) -> Vec<T> {
        items.iter().zip(kept).filter(|&(_, &is_kept)| is_kept).map(|(&item, _)| item).collect()
    }
    let Some(entry) = function.body(ir).entry(ir) else { return };
    let (kept_arguments, (inputs, results)) = (drop_dead_arguments(ir, entry, liveness), function.signature(ir));
    let trim_annotations = |ir: &mut Ir, op: Operation| {
        for (name, kept) in [("arg_attrs", &kept_arguments[..]), ("res_attrs", kept_results)] {
            let old = op.attribute(ir, name).and_then(|list| list.as_array(ir.ctx));
            old.into_iter().for_each(|old| ir.set_attribute(op, name, ir.array_attribute(retain(old, kept))));
        }
    };
    if !kept_arguments.iter().chain(kept_results).all(|&is_kept| is_kept) {
        let results = retain(results, kept_results);
        ir.set_attribute(function, "function_type", ir.function_type(&retain(inputs, &kept_arguments), &results));
        trim_annotations(ir, *function);
        for &call in calls.callers(function).iter().filter(|call| liveness.is_needed(***call)) {
            let state = OperationState { result_types: results[..].into(), ..call.state(ir) };
            let new = Builder::rewriting(ir, call).insert(&state);
            retain(&call.results(ir).to_values(), kept_results)
                .into_iter()
                .zip(new.results(ir))
                .for_each(|(old, new)| ir.replace_uses(old, new));
            ir.erase(call);
            trim_annotations(ir, new);
        }
    }
}

/// Applies the canonical patterns of loops and conditionals once. Returns whether any fired.
fn canonicalize_regions(ir: &mut Ir, root: Operation) -> bool {
    let mut has_fired = false;
    for op in root.postorder(ir) {
        if op.parent_block(ir).is_none() || op == root {
            continue;
        }
        if op.is::<PoisonOp>(ir) && op.is_unused(ir) {
            ir.erase(op);
        } else if edges(ir, op).is_some() {
            let mut patterns = op.declaration(ir).canonicalize.iter();
            has_fired |= patterns.any(|pattern| (pattern.rewrite)(&mut Builder::rewriting(ir, op), op).is_some());
        }
    }
    has_fired
}

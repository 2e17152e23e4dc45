//! `buffer-deallocation-simplification`: takes out of a `bufferization.dealloc` the comparisons whose
//! outcome is known.
//!
//! ```mlir
//! bufferization.dealloc (%a, %b) if (%p, %q)    =>    bufferization.dealloc (%a) if (%p)
//!                                                     bufferization.dealloc (%b) if (%q)
//! ```

use terrace_dialects::arith::ArithBuilder;
use terrace_dialects::bufferization::{CloneOp, DeallocOp};
use terrace_dialects::func::FuncOp;
use terrace_dialects::memref::{self, AllocOp, AllocaOp};
use terrace_ir::pass::prelude::*;

/// The pass.
pub static BUFFER_DEALLOCATION_SIMPLIFICATION: Pass = Pass {
    name: "buffer-deallocation-simplification",
    summary: "Splits and shortens each `bufferization.dealloc` where it is known which of its memrefs share a buffer.",
    options: &[],
    scope: Scope::Local,
    run: |pass, root| {
        let patterns = PatternSet::canonical().with(DeallocOp::DECLARATION, pattern!(split_off_known_buffers));
        pass.apply_greedily(root, &patterns, GreedyOptions::default());
        Ok(())
    },
};

/// A memref that can only meet itself is retained or freed on its own, and one that is retained
/// and can meet nothing is not owned.
fn split_off_known_buffers(b: &mut Builder, op: DeallocOp) -> Option<()> {
    let (memrefs, conditions, retained) = (op.memrefs(b).to_vec(), op.conditions(b).to_vec(), op.retained(b).to_vec());
    let sources: Values = memrefs.iter().map(|&memref| memref::viewed(b, memref)).collect();
    let kept: Values = retained.iter().map(|&memref| memref::viewed(b, memref)).collect();
    let is_known = |position: usize| {
        let others = sources[..position].iter().chain(&sources[position + 1..]);
        let is_retained = kept.contains(&sources[position]);
        kept.iter().all(|&other| other == sources[position] || are_distinct(b, sources[position], other))
            && (is_retained || others.into_iter().all(|&other| are_distinct(b, sources[position], other)))
    };
    let (known, open): (Vec<_>, Vec<_>) = (0..memrefs.len()).partition(|&position| is_known(position));
    let is_met = |&position: &usize| open.iter().any(|&other| !are_distinct(b, sources[other], kept[position]));
    let met: Vec<_> = (0..kept.len()).filter(is_met).collect();
    let is_simplest = memrefs.len() == 1 && retained.is_empty() || known.is_empty() && met.len() == kept.len();
    (!is_simplest).then_some(())?;
    let pick =
        |values: &[Value], positions: &[usize]| positions.iter().map(|&position| values[position]).collect::<Values>();
    let rest = DeallocOp::build(b, &pick(&memrefs, &open), &pick(&conditions, &open), &pick(&retained, &met)).finish();
    let mut flags = Values::from_elem(b.integer(Type::I1, 0), kept.len());
    met.into_iter().zip(rest.results(b)).for_each(|(position, flag)| flags[position] = flag);
    for position in known {
        for (flag, _) in flags.iter_mut().zip(&kept).filter(|&(_, &other)| other == sources[position]) {
            *flag = b.ori(conditions[position], *flag);
        }
        if !kept.contains(&sources[position]) {
            DeallocOp::build(b, &[memrefs[position]], &[conditions[position]], &[]).finish();
        }
    }
    b.replace(op, &flags);
    Some(())
}

/// Whether one is a new buffer, and the other is another or was there before.
fn are_distinct(ir: &Ir, a: Value, b: Value) -> bool {
    let is_new = |value: Value| {
        value.defining_op(ir).is_some_and(|op| op.is::<AllocOp>(ir) || op.is::<AllocaOp>(ir) || op.is::<CloneOp>(ir))
    };
    let is_older = |old: Value, new: Value| match old.argument_of(ir) {
        Some(block) => {
            new.parent_block(ir) == Some(block)
                || block.is_entry(ir) && block.parent_op(ir).is_some_and(|op| op.is::<FuncOp>(ir))
        }
        None => is_new(old),
    };
    a != b && (is_new(a) && is_older(b, a) || is_new(b) && is_older(a, b))
}

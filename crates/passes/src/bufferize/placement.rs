//! Moves allocations: up to where all their uses can see them, out of loops, or onto the stack.
//!
//! ```mlir
//! scf.for … {                       %scratch = memref.alloc()
//!   %scratch = memref.alloc()  =>   scf.for … {
//!   …                                 …
//! }                                 }
//! ```

use terrace_dialects::memref;
use terrace_ir::ControlFlowGraph;
use terrace_ir::pass::prelude::*;

use super::contracts::{Convention, analyse};
use super::passing::{has_edges, is_conditional};
use super::sharing::Sharing;

/// The pass that leaves conditionals.
pub static BUFFER_HOISTING: Pass = Pass {
    name: "buffer-hoisting",
    summary: "Moves an allocation out of the branches that its buffer outlives, but never out of a loop.",
    options: &[],
    scope: Scope::Any,
    run: |pass, root| place(pass, root, hoist_from_branches),
};

/// The pass that leaves loops.
pub static BUFFER_LOOP_HOISTING: Pass = Pass {
    name: "buffer-loop-hoisting",
    summary: "Moves an allocation out of the sequential loops in which no iteration passes its buffer on.",
    options: &[],
    scope: Scope::Any,
    run: |pass, root| place(pass, root, hoist_from_loops),
};

/// The pass that leaves the heap.
pub static PROMOTE_BUFFERS_TO_STACK: Pass = Pass {
    name: "promote-buffers-to-stack",
    summary: "Turns a small `memref.alloc` into a `memref.alloca` if its buffer stays within its function or loop body.",
    options: &[
        PassOption::new("max-alloc-size-in-bytes", OptionKind::AtLeast(0), "1024", "The largest buffer to promote."),
        PassOption::new(
            "max-rank-of-allocated-memref",
            OptionKind::AtLeast(0),
            "1",
            "The largest rank of one whose sizes are ranks.",
        ),
    ],
    scope: Scope::Any,
    run: |pass, root| place(pass, root, promote),
};

/// A buffer with more names than this stays where it is.
const MAX_ALIASES: usize = 1000;

/// An allocation, and every memref that may be its buffer.
struct Allocation<'a> {
    op: Operation,
    aliases: &'a [Value],
    graphs: &'a mut HashMap<Region, ControlFlowGraph>,
}

fn place(pass: &mut PassContext, root: Operation, visit: fn(&mut PassContext, Allocation)) -> Result {
    let graphs = &mut HashMap::default();
    for (function, sharing) in analyse(pass, root, Convention::AsWritten) {
        let is_allocation = |op: &Operation| op.is::<memref::AllocOp>(pass) || op.is::<memref::AllocaOp>(pass);
        for op in function.preorder(pass).filter(is_allocation).collect::<Vec<_>>() {
            match aliases(&sharing, op.result(pass)) {
                _ if sharing.escapes(op.result(pass)) => {
                    pass.remark(op, "stays as it is: the program may free or store its buffer")
                }
                Some(aliases) => visit(pass, Allocation { op, aliases: &aliases, graphs }),
                None => pass.remark(op, format!("stays as it is: its buffer has more than {MAX_ALIASES} names")),
            }
        }
    }
    Ok(())
}

fn aliases(sharing: &Sharing, memref: Value) -> Option<Vec<Value>> {
    let (mut found, mut seen) = (vec![memref], HashSet::from_iter([memref]));
    for position in 0..MAX_ALIASES {
        let Some(next) = found.get(position) else { return Some(found) };
        found.extend(sharing.derived.get(next).into_iter().flatten().filter(|&&alias| seen.insert(alias)));
    }
    None
}

fn hoist_from_branches(pass: &mut PassContext, Allocation { op, aliases, graphs }: Allocation) {
    while let (Some(block), Some(region), Some(parent)) =
        (op.parent_block(pass), op.parent_region(pass), op.parent_op(pass))
    {
        let graph = graphs.entry(region).or_insert_with(|| ControlFlowGraph::new(pass, region));
        let Some(number) = graph.number(block).filter(|_| op.is::<memref::AllocOp>(pass)) else { return };
        let is_dominated = |alias: &Value| {
            let mut around =
                std::iter::successors(alias.parent_block(pass), |block| block.parent_op(pass)?.parent_block(pass));
            around.find_map(|block| graph.number(block)).is_some_and(|other| graph.dominates(number, other))
        };
        let is_pinned = op.operands(pass).iter().any(|size| size.parent_block(pass) == Some(block));
        let above = match number {
            0 => Some(parent).filter(|&parent| is_conditional(pass, parent)),
            _ => graph.blocks[graph.dominators[number]].last(pass).filter(|_| !has_cycle(graph)),
        };
        match above.filter(|_| !is_pinned && !aliases.iter().all(is_dominated)) {
            Some(above) => pass.move_to(op, InsertionPoint::before(above)),
            None => return,
        }
    }
}

fn hoist_from_loops(pass: &mut PassContext, Allocation { op, aliases, .. }: Allocation) {
    while let Some(parent) =
        op.parent_op(pass).filter(|parent| parent.has(pass, Traits::LOOP) && has_edges(pass, *parent))
    {
        let is_local = |alias: &Value| {
            alias.is_defined_inside(pass, parent)
                && alias.argument_of(pass).is_none_or(|block| block.parent_op(pass) != Some(parent))
        };
        if !aliases.iter().all(is_local) || op.operands(pass).iter().any(|size| size.is_defined_inside(pass, parent)) {
            return;
        }
        pass.move_to(op, InsertionPoint::before(parent));
    }
}

fn promote(pass: &mut PassContext, Allocation { op, aliases, graphs }: Allocation) {
    let Some(alloc) = op.cast::<memref::AllocOp>(pass).filter(|&alloc| is_small(pass, alloc)) else { return };
    let scope =
        op.ancestors(pass).find(|&parent| parent.has(pass, Traits::ALLOCATION_SCOPE) || !is_conditional(pass, parent));
    let Some(scope) = scope.filter(|scope| scope.has(pass, Traits::ALLOCATION_SCOPE)) else { return };
    let is_exit = |user: Operation| {
        user.has(pass, Traits::TERMINATOR) && user.successors(pass).is_empty() && user.parent_op(pass) == Some(scope)
    };
    let around = [op]
        .into_iter()
        .chain(op.ancestors(pass))
        .take_while(|&inner| inner != scope)
        .filter_map(|inner| inner.parent_region(pass));
    // The stack would grow with every trip round a loop of branches.
    let repeats = around
        .into_iter()
        .any(|region| has_cycle(graphs.entry(region).or_insert_with(|| ControlFlowGraph::new(pass, region))));
    if !repeats && !aliases.iter().flat_map(|alias| alias.users(pass)).any(is_exit) {
        let state = OperationState { info: pass.ir.ctx.operation(memref::AllocaOp::DECLARATION), ..alloc.state(pass) };
        let b = &mut Builder::rewriting(pass, op);
        let alloca = b.insert(&state).result(b);
        b.replace(op, &[alloca]);
    }
}

fn is_small(pass: &PassContext, alloc: memref::AllocOp) -> bool {
    let ty = alloc.memref(pass).ty(pass);
    if !ty.has_static_shape(pass) {
        let are_ranks = alloc.operands(pass).iter().all(|size| size.defined_by::<memref::RankOp>(pass).is_some());
        return are_ranks && ty.rank(pass) as i64 <= pass.integer("max-rank-of-allocated-memref");
    }
    bit_count(pass, ty).is_some_and(|bits| bits <= pass.integer("max-alloc-size-in-bytes").saturating_mul(8))
}

fn bit_count(ctx: &Context, ty: Type) -> Option<i64> {
    match ty.complex_part(ctx) {
        Some(part) => Some(2 * bit_count(ctx, part)?),
        None if ty.is_shaped(ctx) => ty.element_count(ctx)?.checked_mul(bit_count(ctx, ty.element(ctx))?),
        None => ty.width(ctx).map(i64::from),
    }
}

fn has_cycle(graph: &ControlFlowGraph) -> bool {
    graph.predecessors.iter().enumerate().any(|(block, sources)| sources.iter().any(|&source| source >= block))
}

//! Making and freeing buffers, on the heap and on the stack.

use terrace_ir::declare::prelude::*;

use super::layout::{verify_row_major, verify_same_memory};
use super::scope::{hoist_allocations, inline_scope};
use super::{Alignment, StoreOp};
use crate::shaped::{inline_constant_sizes, verify_dynamic_sizes};

operations! {
    /// Allocates a buffer on the heap, given a size for each `?` in its shape.
    AllocOp = "memref.alloc"(dynamic_sizes: many(INDEX), symbol_operands: many(INDEX)) -> (memref: one(RANKED_MEMREF))
        attributes(alignment: optional(Alignment))
    {
        effects: [(Allocate, "memref")],
        format: ALLOCATION_FORMAT,
        example: "%alloc = memref.alloc(%n) {alignment = 64 : i64} : memref<?x8xf32>",
        result_name: |_, _, _| Some("alloc".into()),
        verify: |ir, op: AllocOp| verify_allocation(ir, *op, op.dynamic_sizes(ir), op.symbol_operands(ir)),
        canonicalize: [pattern!(inline_allocated_sizes), pattern!(erase_unread_buffer)],
    }

    /// Allocates a buffer on the stack, which lasts until the function or scope around it ends.
    AllocaOp = "memref.alloca"(dynamic_sizes: many(INDEX), symbol_operands: many(INDEX)) -> (memref: one(RANKED_MEMREF))
        attributes(alignment: optional(Alignment))
    {
        effects: [(Allocate, "memref")],
        format: ALLOCATION_FORMAT,
        example: "%alloca = memref.alloca() : memref<16xi32>",
        result_name: |_, _, _| Some("alloca".into()),
        verify: verify_alloca,
        canonicalize: [pattern!(inline_allocated_sizes), pattern!(erase_unread_buffer)],
    }

    /// Replaces a heap buffer of one dimension by one of another size that starts with the same elements.
    ReallocOp = "memref.realloc"(source: one(ONE_DIMENSION), dynamic_result_size: optional(INDEX)) -> (result: one(ONE_DIMENSION))
        attributes(alignment: optional(Alignment))
    {
        effects: [(Read, "source"), (Free, "source"), (Allocate, "result"), (Write, "result")],
        format: " $source{($dynamic_result_size)}$attributes : $type(source) to $type(result)",
        example: "%0 = memref.realloc %buffer(%n) : memref<8xf32> to memref<?xf32>",
        verify: verify_realloc,
        canonicalize: [pattern!(erase_unread_buffer)],
    }

    /// Frees a buffer that is on the heap.
    DeallocOp = "memref.dealloc"(memref: one(MEMREF)) {
        effects: [(Free, "memref")],
        format: " $memref$attributes : $type(memref)",
        example: "%alloc = memref.alloc() : memref<8xf32>\nmemref.dealloc %alloc : memref<8xf32>",
        fold: super::fold_casts,
    }

    /// Runs a region once, and then frees what it allocated on the stack.
    AllocaScopeOp = "memref.alloca_scope"() -> (results: many(ANY)) regions(body_region: one(One)) {
        traits: RECURSIVE | ALLOCATION_SCOPE | FORWARDS,
        terminator: "memref.alloca_scope.return",
        parse: parse_scope,
        print: print_scope,
        example: "memref.alloca_scope {\n  %scratch = memref.alloca() : memref<64xf32>\n}",
        verify_regions: verify_scope,
        canonicalize: [pattern!(inline_scope), pattern!(hoist_allocations)],
    }

    /// Ends the region of `memref.alloca_scope`, giving its results.
    AllocaScopeReturnOp = "memref.alloca_scope.return"(values: many(ANY)) {
        traits: PURE | TERMINATOR | FORWARDS,
        parents: ["memref.alloca_scope"],
        format: "$attributes{ $values : $type(values)}",
        example: "%0 = memref.alloca_scope -> (f32) {\n  memref.alloca_scope.return %x : f32\n}",
    }
}

impl AllocaScopeOp {
    /// The block that is run.
    pub fn body(self, ir: &Ir) -> Block {
        self.body_region(ir).entry(ir).expect("a scope has a body")
    }
}

const ALLOCATION_FORMAT: &str = "($dynamic_sizes){[$symbol_operands]}$attributes : $type(memref)";

const ONE_DIMENSION: TypeConstraint =
    TypeConstraint::new("a memref of one dimension", |ctx, ty| ty.is_memref(ctx) && ty.rank(ctx) == 1);

fn verify_allocation(ir: &Ir, op: Operation, sizes: &[Value], symbols: &[Value]) -> Result {
    verify_dynamic_sizes(ir, op, sizes)?;
    let needed = match op.result(ir).ty(ir).layout(ir).map(|layout| layout.kind(ir)) {
        Some(AttributeKind::AffineMap(map)) => map.symbols,
        Some(AttributeKind::Strided { strides, offset }) => {
            strides.iter().chain([offset]).filter(|&&number| number == DYNAMIC).count()
        }
        _ => 0,
    };
    ensure!(
        ir,
        op,
        symbols.len() == needed,
        "needs {} in `[…]`, one for each unknown in its layout, but has {}",
        counted(needed, "operand"),
        symbols.len()
    );
    Ok(())
}

fn verify_alloca(ir: &Ir, op: AllocaOp) -> Result {
    let has_scope = op.ancestors(ir).any(|ancestor| ancestor.has(ir, Traits::ALLOCATION_SCOPE));
    ensure!(ir, op, has_scope, "must stand inside a function or `memref.alloca_scope`, whose end frees it");
    verify_allocation(ir, *op, op.dynamic_sizes(ir), op.symbol_operands(ir))
}

fn verify_realloc(ir: &Ir, op: ReallocOp) -> Result {
    let (source, result) = (op.source(ir).ty(ir), op.result(ir).ty(ir));
    verify_row_major(ir, *op, [source, result])?;
    verify_same_memory(ir, *op, source, result)?;
    verify_dynamic_sizes(ir, *op, op.dynamic_result_size(ir).as_slice())
}

fn parse_scope<'c>(p: &mut Parser<'_, 'c>, state: &mut OperationState<'c>) -> Result {
    state.result_types = p.arrow_types()?;
    p.region(state, &[])?;
    p.attributes(state)
}

fn print_scope(p: &mut Printer, op: AllocaScopeOp) {
    let (ir, results) = (p.ir, op.result_types(p));
    p.text(" ");
    if !results.is_empty() {
        p.text(" -> (").types(&results).text(")");
    }
    p.text(" ").region(op.body_region(ir), RegionStyle::BODY.with_terminator(!results.is_empty())).attributes(op, &[]);
}

fn verify_scope(ir: &Ir, op: AllocaScopeOp) -> Result {
    ensure!(ir, op, op.body(ir).arguments(ir).is_empty(), "cannot have region arguments");
    op.expect_types(ir, &ir.types_of(op.body(ir).yielded(ir)), &op.result_types(ir), "its result list")
}

/// This also serves `memref.alloca`, which has the same fields.
fn inline_allocated_sizes(b: &mut Builder, op: AllocOp) -> Option<()> {
    inline_constant_sizes(b, *op, "dynamic_sizes", op.dynamic_sizes(b).into())
}

/// A buffer that is only written and freed need not exist.
fn erase_unread_buffer(b: &mut Builder, op: Operation) -> Option<()> {
    let buffer = op.result(b);
    let fills = |store: StoreOp| store.value(b) != buffer;
    buffer.users(b).all(|user| user.is::<DeallocOp>(b) || user.cast(b).is_some_and(fills)).then_some(())?;
    buffer.users(b).chain([op]).collect::<Vec<_>>().into_iter().for_each(|dead| b.erase(dead));
    Some(())
}

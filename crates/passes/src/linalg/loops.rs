//! `convert-linalg-to-loops` and its two variants, which spell out each structured operation on buffers.
//!
//! ```mlir
//! linalg.exp ins(%a : memref<?xf32>)         scf.for %i = %c0 to %n step %c1 {
//!            outs(%b : memref<?xf32>)   =>     %0 = memref.load %a[%i]
//!                                              %1 = math.exp %0
//!                                              memref.store %1, %b[%i]
//!                                            }
//! ```

use terrace_dialects::affine::{self, AppliedMap};
use terrace_dialects::arith::ArithBuilder;
use terrace_dialects::linalg::{IteratorType, LinalgOp};
use terrace_dialects::scf::{self, ScfBuilder};
use terrace_dialects::{memref, tensor};
use terrace_ir::MAX_NESTING;
use terrace_ir::pass::prelude::*;

use super::rewriting::{apply, on_structured, with_canonical};

/// The pass that makes `scf.for`.
pub static CONVERT_LINALG_TO_LOOPS: Pass = Pass {
    name: "convert-linalg-to-loops",
    summary: "Rewrites each structured operation on buffers as a nest of `scf.for` with loads and stores.",
    options: &[],
    scope: Scope::Local,
    run: |pass, root| run(pass, root, pattern!(lower_to_loops)),
};

/// The pass that makes `affine.for`.
pub static CONVERT_LINALG_TO_AFFINE_LOOPS: Pass = Pass {
    name: "convert-linalg-to-affine-loops",
    summary: "Rewrites each structured operation on buffers as a nest of `affine.for`, or of `scf.for` if a size is \
              not a valid affine bound.",
    options: &[],
    scope: Scope::Local,
    run: |pass, root| run(pass, root, pattern!(lower_to_affine_loops)),
};

/// The pass that makes `scf.parallel`.
pub static CONVERT_LINALG_TO_PARALLEL_LOOPS: Pass = Pass {
    name: "convert-linalg-to-parallel-loops",
    summary: "Rewrites each structured operation on buffers as `scf.parallel` for its parallel loops and `scf.for` \
              for its reductions.",
    options: &[],
    scope: Scope::Local,
    run: |pass, root| run(pass, root, pattern!(lower_to_parallel_loops)),
};

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Sequential,
    Affine,
    Parallel,
}

fn run(pass: &mut PassContext, root: Operation, lower: Pattern) -> Result {
    let tidied = [memref::DimOp::DECLARATION, tensor::DimOp::DECLARATION, affine::ApplyOp::DECLARATION];
    apply(pass, root, &with_canonical(on_structured(PatternSet::default(), lower), &tidied));
    for op in root.preorder(pass).filter_map(|op| LinalgOp::of(pass, op)).collect::<Vec<_>>() {
        ensure!(pass, op, !op.has_pure_buffer_semantics(pass), "would nest more than {MAX_NESTING} deep as loops");
        pass.remark(op, "only an operation on buffers becomes loops; run `one-shot-bufferize` first");
    }
    Ok(())
}

fn lower_to_loops(b: &mut Builder, op: LinalgOp) -> Option<()> {
    lower(b, op, Style::Sequential)
}

fn lower_to_affine_loops(b: &mut Builder, op: LinalgOp) -> Option<()> {
    lower(b, op, Style::Affine)
}

fn lower_to_parallel_loops(b: &mut Builder, op: LinalgOp) -> Option<()> {
    lower(b, op, Style::Parallel)
}

fn lower(b: &mut Builder, op: LinalgOp, mut style: Style) -> Option<()> {
    if !op.has_pure_buffer_semantics(b) || op.ancestors(b).count() + op.loop_count(b) >= MAX_NESTING {
        return None;
    }
    let (sizes, iterators) = (op.loop_ranges(b), op.iterator_types(b));
    let bounds = sizes.into_iter().map(|size| [b.index(0), b.index_of(size), b.index(1)]);
    let loops: Vec<_> = iterators.into_iter().zip(bounds).collect();
    if style == Style::Affine && !loops.iter().all(|&(_, [_, size, _])| affine::is_valid_dimension(b, size, *op)) {
        style = Style::Sequential;
    }
    let is_parallel = |&(iterator, _): &Loop| style == Style::Parallel && iterator == IteratorType::Parallel;
    let (inner, mut counters) = (&mut b.at(b.point), Values::new());
    for group in loops.chunk_by(|outer, inner| is_parallel(outer) && is_parallel(inner)) {
        let [lower, upper, step] = group[0].1;
        let body = match style {
            Style::Affine => affine_loop(inner, op, upper),
            _ if is_parallel(&group[0]) => parallel_loop(inner, group),
            _ => inner.for_loop(lower, upper, step, &[], |_, _, _| Values::new()).body(inner),
        };
        counters.extend_from_slice(body.arguments(inner));
        inner.point = InsertionPoint::before_terminator(inner, body);
    }
    iteration(inner, op, &counters, style);
    b.erase(op);
    Some(())
}

/// The kind of a loop, and its lower bound, upper bound and step.
type Loop = (IteratorType, [Value; 3]);

fn affine_loop(b: &mut Builder, op: LinalgOp, size: Value) -> Block {
    let bound = AppliedMap::new(&AffineMap::identity(1), &[size]).composed(b, *op);
    let step = b.integer_attribute(Type::INDEX, 1);
    let draft = affine::ForOp::build(b, &[], &bound.operands, &[]).with("step", step);
    let draft = draft.with("lowerBoundMap", AffineMap::constant(0)).with("upperBoundMap", bound.map);
    draft.region(&[Type::INDEX], |b, _| _ = affine::YieldOp::build(b, &[]).finish()).finish().body(b)
}

fn parallel_loop(b: &mut Builder, group: &[Loop]) -> Block {
    let [lower, upper, step] = [0, 1, 2].map(|part| group.iter().map(|(_, bounds)| bounds[part]).collect::<Values>());
    let draft = scf::ParallelOp::build(b, &lower, &upper, &step, &[]);
    draft.region(&vec![Type::INDEX; group.len()], |b, _| _ = scf::ReduceOp::build(b, &[]).finish()).finish().body(b)
}

/// Loads the elements that the body uses, runs it, and stores what it yields.
fn iteration(b: &mut Builder, op: LinalgOp, counters: &[Value], style: Style) {
    let (body, maps, operands) = (op.body(b), op.indexing_maps(b), Values::from(op.operands(b)));
    let whole = |indices: &[Value]| AffineMap::identity(indices.len());
    let mut elements = operands.clone();
    for (position, (element, map)) in elements.iter_mut().zip(&maps).enumerate() {
        if element.ty(b).is_memref(b) && !body.arguments(b)[position].is_unused(b) {
            let indices = subscripts(b, map, counters);
            *element = match style {
                Style::Affine => affine::LoadOp::build(b, *element, &indices).with("map", whole(&indices)).value(),
                _ => memref::LoadOp::build(b, *element, &indices).value(),
            };
        }
    }
    let outputs = operands.iter().zip(&maps).skip(op.inputs(b).len());
    let places: Vec<_> = outputs.map(|(&buffer, map)| (buffer, subscripts(b, map, counters))).collect();
    op.replace_indices(b, |_, position| counters[position]);
    for (value, (buffer, indices)) in b.ir.inline_body(body, b.point, &elements).into_iter().zip(places) {
        match style {
            Style::Affine => {
                _ = affine::StoreOp::build(b, value, buffer, &indices).with("map", whole(&indices)).finish()
            }
            _ => _ = memref::StoreOp::build(b, value, buffer, &indices).finish(),
        }
    }
}

fn subscripts(b: &mut Builder, map: &AffineMap, counters: &[Value]) -> Values {
    let subscript = |(position, expr): (usize, &AffineExpr)| match expr.as_dim() {
        Some(counter) => counters[counter],
        None => affine::ApplyOp::build(b, counters).with("map", map.sub_map([position])).value(),
    };
    map.results.iter().enumerate().map(subscript).collect()
}

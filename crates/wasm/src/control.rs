//! Fits any control-flow graph to WebAssembly's nested blocks and loops.
//!
//! The basic blocks are put in an order in which every loop is contiguous and every other edge
//! leads forward. Then a `loop` goes around each loop, and a `block` ends before each target of a
//! forward branch. A graph with a loop that has two ways in has no such order: it gets one outer
//! `loop` that starts with a `br_table`, through which all backward branches go.

use std::cmp::Reverse;

use terrace_ir::ControlFlowGraph;
use terrace_ir::prelude::*;

/// A `block` or a `loop` around the basic blocks at positions `start..end`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Scope {
    pub start: usize,
    pub end: usize,
    pub is_loop: bool,
}

pub struct Structure {
    pub order: Vec<Block>,
    pub positions: HashMap<Block, usize>,
    /// Sorted by where they start, and outer ones first.
    pub scopes: Vec<Scope>,
    /// Whether backward branches go through the table.
    pub dispatches: bool,
}

impl Structure {
    pub fn new(ir: &Ir, region: Region) -> Self {
        let graph = ControlFlowGraph::new(ir, region);
        let count = graph.blocks.len();
        let dispatches = (0..count)
            .any(|block| graph.predecessors[block].iter().any(|&from| from >= block && !graph.dominates(block, from)));
        let (numbers, loops) = if dispatches { ((0..count).collect(), Vec::new()) } else { contiguous_order(&graph) };
        let order: Vec<_> = numbers.iter().map(|&number| graph.blocks[number]).collect();
        let positions: HashMap<_, _> = order.iter().copied().zip(0..).collect();
        let mut scopes = match dispatches {
            true => (0..count)
                .map(|end| Scope { start: 0, end, is_loop: false })
                .chain([Scope { start: 0, end: count, is_loop: true }])
                .collect(),
            false => {
                let sources = |position: usize| {
                    graph.predecessors[numbers[position]].iter().map(|&from| positions[&graph.blocks[from]])
                };
                with_blocks(
                    loops,
                    (0..count).map(|position| sources(position).filter(|&source| source < position).collect()),
                )
            }
        };
        scopes.sort_by_key(|scope| (scope.start, Reverse(scope.end), scope.is_loop));
        Self { order, positions, scopes, dispatches }
    }
}

/// The blocks' numbers in an order that keeps each loop together, and the loops, inner ones first.
fn contiguous_order(graph: &ControlFlowGraph) -> (Vec<usize>, Vec<Scope>) {
    let count = graph.blocks.len();
    // The header of the innermost loop around each block; for a header, of the one around its own.
    let (mut parents, mut is_header) = (vec![None; count], vec![false; count]);
    for header in (0..count).rev() {
        let mut pending: Vec<_> = graph.predecessors[header].iter().copied().filter(|&from| from >= header).collect();
        is_header[header] = !pending.is_empty();
        while let Some(block) = pending.pop() {
            let outermost = std::iter::successors(Some(block), |&inner: &usize| parents[inner]).last().unwrap_or(block);
            if outermost != header {
                parents[outermost] = Some(header);
                pending.extend(&graph.predecessors[outermost]);
            }
        }
    }
    let mut members = vec![Vec::new(); count + 1];
    (0..count).rev().for_each(|block| members[parents[block].unwrap_or(count)].push(block));
    let (mut order, mut loops, mut open) = (Vec::new(), Vec::new(), vec![(count, 0)]);
    while let Some(&(header, start)) = open.last() {
        let Some(block) = members[header].pop() else {
            loops.extend((header < count).then_some(Scope { start, end: order.len(), is_loop: true }));
            open.pop();
            continue;
        };
        open.extend(is_header[block].then_some((block, order.len())));
        order.push(block);
    }
    (order, loops)
}

/// Adds a `block` for each position that is branched to from `sources` other than by falling
/// through. It starts at its first source, or earlier if it would otherwise cross another scope.
fn with_blocks(loops: Vec<Scope>, sources: impl Iterator<Item = Vec<usize>>) -> Vec<Scope> {
    let (mut scopes, mut ended, mut loops) = (loops.clone(), Vec::<Scope>::new(), loops.into_iter().peekable());
    for (end, sources) in sources.enumerate() {
        let mut add = |mut scope: Scope| {
            while let Some(earlier) = ended.pop_if(|earlier| earlier.end > scope.start) {
                scope.start = scope.start.min(earlier.start);
            }
            ended.push(scope);
            scope
        };
        std::iter::from_fn(|| loops.next_if(|repeated| repeated.end == end)).for_each(|repeated| _ = add(repeated));
        if let Some(&start) = sources.iter().min().filter(|&&start| sources.len() > 1 || start + 1 < end) {
            scopes.push(add(Scope { start, end, is_loop: false }));
        }
    }
    scopes
}

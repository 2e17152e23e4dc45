//! `cse`: replaces an operation by an equal one that dominates it.
//!
//! ```mlir
//! %0 = arith.addi %a, %b : i32         %0 = arith.addi %a, %b : i32
//! %1 = arith.addi %b, %a : i32    =>   %2 = arith.muli %0, %0 : i32
//! %2 = arith.muli %0, %1 : i32
//! ```

use std::hash::{BuildHasher, Hash, Hasher};

use terrace_dialects::{linalg, vector};
use terrace_ir::ControlFlowGraph;
use terrace_ir::declare::Effect;
use terrace_ir::pass::prelude::*;

use super::Structure;

/// The pass.
pub static CSE: Pass = Pass {
    name: "cse",
    summary: "Computes each common subexpression once.",
    options: &[],
    scope: Scope::Local,
    run: |pass, root| {
        Eliminator::default().regions(pass, root);
        Ok(())
    },
};

/// The most that an operation does to memory.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Impact {
    None,
    Reads,
    Allocates,
    Changes,
}

impl Impact {
    /// That of `op` itself, without its regions.
    #[inline]
    fn of(ir: &Ir, op: Operation) -> Self {
        let impact = |(effect, _)| match effect {
            Effect::Read => Self::Reads,
            Effect::Allocate => Self::Allocates,
            Effect::Write | Effect::Free => Self::Changes,
        };
        match op.has(ir, Traits::NO_EFFECTS) {
            true => Self::None,
            false => {
                op.effects(ir).map_or(Self::Changes, |all| all.into_iter().map(impact).fold(Self::None, Self::max))
            }
        }
    }
}

#[derive(Default)]
struct Eliminator {
    /// The latest dominating operation with each hash, and for one that reads, the state that it read.
    known: HashMap<u64, (Operation, usize)>,
    /// What to put back in `known` on leaving a scope.
    undo: Vec<(u64, Option<(Operation, usize)>)>,
    /// Changes whenever memory may have, and at each new block.
    memory_state: usize,
}

/// Each traversal returns the impact of what it went through, so that no region is searched twice.
impl Eliminator {
    fn regions(&mut self, ir: &mut Ir, op: Operation) -> Impact {
        let mut impact = Impact::None;
        for index in 0..op.regions(ir).len() {
            let (region, mark) = (op.regions(ir)[index], self.undo.len());
            impact = impact.max(match region.only_block(ir) {
                Some(block) => self.block(ir, block),
                None => self.dominator_tree(ir, region),
            });
            self.rewind(mark);
        }
        impact
    }

    fn dominator_tree(&mut self, ir: &mut Ir, region: Region) -> Impact {
        if region.entry(ir).is_none() {
            return Impact::None;
        }
        let graph = ControlFlowGraph::new(ir, region);
        let (children, mut pending, mut impact) = (graph.dominator_tree(), vec![(0, self.undo.len())], Impact::None);
        while let Some((block, mark)) = pending.pop() {
            self.rewind(mark);
            impact = impact.max(self.block(ir, graph.blocks[block]));
            pending.extend(children[block].iter().rev().map(|&child| (child, self.undo.len())));
        }
        impact
    }

    fn block(&mut self, ir: &mut Ir, block: Block) -> Impact {
        self.memory_state += 1;
        let (mut next, mut total) = (block.first(ir), Impact::None);
        while let Some(op) = next {
            next = op.next(ir);
            let (before, mut impact) = (self.memory_state, Impact::of(ir, op));
            if !op.regions(ir).is_empty() {
                // Under a mask, an operation does not mean what it does outside.
                let is_apart =
                    op.has(ir, Traits::ISOLATED) || !op.info(ir).is_registered() || op.is::<vector::MaskOp>(ir);
                let inner = if is_apart { Self::default().regions(ir, op) } else { self.regions(ir, op) };
                impact = if op.has(ir, Traits::RECURSIVE) { impact.max(inner) } else { impact };
            }
            self.memory_state = if impact == Impact::Changes { self.memory_state + 1 } else { before };
            let is_fixed = op.declaration(ir).traits.intersects(Traits::TERMINATOR | Traits::SYMBOL);
            if impact < Impact::Changes && !is_fixed && op.is_unused(ir) {
                ir.erase(op);
                continue;
            }
            total = total.max(impact);
            if impact <= Impact::Reads && !is_fixed {
                // A `linalg.index` reads the counter of the operation around it, so it too is of one block.
                let is_local = impact == Impact::Reads || op.is::<linalg::IndexOp>(ir);
                self.operation(ir, op, if is_local { self.memory_state } else { 0 });
            }
        }
        total
    }

    fn operation(&mut self, ir: &mut Ir, op: Operation, memory_state: usize) {
        let hash = hash(ir, op);
        let is_usable = |&(other, state): &(Operation, usize)| {
            state == memory_state
                && (state == 0 || other.parent_block(ir) == op.parent_block(ir))
                && are_equal(ir, other, op)
        };
        match self.known.get(&hash).copied().filter(is_usable) {
            Some((earlier, _)) => {
                let results = earlier.results(ir).to_values();
                ir.replace(op, &results);
            }
            None => self.undo.push((hash, self.known.insert(hash, (op, memory_state)))),
        }
    }

    fn rewind(&mut self, mark: usize) {
        for (hash, previous) in self.undo.drain(mark..).rev() {
            match previous {
                Some(previous) => self.known.insert(hash, previous),
                None => self.known.remove(&hash),
            };
        }
    }
}

/// The operands, in an order that does not depend on how a commutative operation lists them.
fn ordered_operands(ir: &Ir, op: Operation) -> Values {
    let mut operands = Values::from(op.operands(ir));
    if op.has(ir, Traits::COMMUTATIVE) {
        sort_by(&mut operands, Ord::cmp);
    }
    operands
}

fn hash(ir: &Ir, op: Operation) -> u64 {
    let mut hasher = HashSet::<()>::default().hasher().build_hasher();
    (std::ptr::from_ref(op.info(ir)), op.properties(ir), op.discardable_attributes(ir)).hash(&mut hasher);
    ordered_operands(ir, op).hash(&mut hasher);
    op.results(ir).for_each(|result| result.ty(ir).hash(&mut hasher));
    op.children(ir).for_each(|child| (std::ptr::from_ref(child.info(ir)), child.properties(ir)).hash(&mut hasher));
    hasher.finish()
}

fn are_equal(ir: &Ir, a: Operation, b: Operation) -> bool {
    let structure = |op| Structure::of(ir, op, &Mapping::default());
    std::ptr::eq(a.info(ir), b.info(ir))
        && (a.properties(ir), a.discardable_attributes(ir)) == (b.properties(ir), b.discardable_attributes(ir))
        && a.result_types(ir) == b.result_types(ir)
        && ordered_operands(ir, a) == ordered_operands(ir, b)
        && (a.regions(ir).is_empty() && b.regions(ir).is_empty() || structure(a) == structure(b))
}

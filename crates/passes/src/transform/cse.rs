//! `cse`: replaces an operation by an equal one that dominates it.
//!
//! ```mlir
//! %0 = arith.addi %a, %b : i32         %0 = arith.addi %a, %b : i32
//! %1 = arith.addi %b, %a : i32    =>   %2 = arith.muli %0, %0 : i32
//! %2 = arith.muli %0, %1 : i32
//! ```

use std::hash::{BuildHasher, Hash, Hasher};

use terrace_ir::ControlFlowGraph;
use terrace_ir::declare::{Effect, Traits};
use terrace_ir::pass::{Pass, Scope};
use terrace_ir::prelude::*;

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

#[derive(Default)]
struct Eliminator {
    /// The latest dominating operation with each hash, and for one that reads, the state that it read.
    known: HashMap<u64, (Operation, usize)>,
    /// What to put back in `known` on leaving a scope.
    undo: Vec<(u64, Option<(Operation, usize)>)>,
    /// Changes whenever memory may have, and at each new block.
    memory_state: usize,
}

impl Eliminator {
    fn regions(&mut self, ir: &mut Ir, op: Operation) {
        for index in 0..op.regions(ir).len() {
            let (region, mark) = (op.regions(ir)[index], self.undo.len());
            match region.only_block(ir) {
                Some(block) => self.block(ir, block),
                None if region.entry(ir).is_some() => self.dominator_tree(ir, region),
                None => {}
            }
            self.rewind(mark);
        }
    }

    fn dominator_tree(&mut self, ir: &mut Ir, region: Region) {
        let graph = ControlFlowGraph::new(ir, region);
        let (children, mut pending) = (graph.dominator_tree(), vec![(0, self.undo.len())]);
        while let Some((block, mark)) = pending.pop() {
            self.rewind(mark);
            self.block(ir, graph.blocks[block]);
            pending.extend(children[block].iter().rev().map(|&child| (child, self.undo.len())));
        }
    }

    fn block(&mut self, ir: &mut Ir, block: Block) {
        self.memory_state += 1;
        let mut next = block.first(ir);
        while let Some(op) = next {
            next = op.next(ir);
            let before = self.memory_state;
            if op.has(ir, Traits::ISOLATED) || !op.info(ir).is_registered() {
                Self::default().regions(ir, op);
            } else {
                self.regions(ir, op);
            }
            let has_no_effects = op.has_no_effects(ir);
            let only =
                |allowed: fn(Effect) -> bool| has_no_effects || op.all_effects(ir, &|_, effect, _| allowed(effect));
            self.memory_state = if only(|effect| matches!(effect, Effect::Read | Effect::Allocate)) {
                before
            } else {
                self.memory_state + 1
            };
            let is_repeatable = only(|effect| effect == Effect::Read) && !op.results(ir).is_empty();
            if op.is_dead(ir) {
                ir.erase(op);
            } else if is_repeatable {
                self.operation(ir, op, if has_no_effects { 0 } else { self.memory_state });
            }
        }
    }

    fn operation(&mut self, ir: &mut Ir, op: Operation, memory_state: usize) {
        let hash = hash(ir, op);
        let is_usable = |&(other, state): &(Operation, usize)| {
            state == memory_state
                && (state == 0 || other.parent_block(ir) == op.parent_block(ir))
                && are_equal(ir, other, op, &mut Mapping::default())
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
fn ordered_operands(ir: &Ir, op: Operation, mapping: &Mapping) -> Values {
    let mut operands = mapping.values(op.operands(ir));
    if op.has(ir, Traits::COMMUTATIVE) {
        operands.sort_unstable();
    }
    operands
}

fn hash(ir: &Ir, op: Operation) -> u64 {
    let mut hasher = HashSet::<()>::default().hasher().build_hasher();
    (std::ptr::from_ref(op.info(ir)), op.properties(ir), op.discardable_attributes(ir)).hash(&mut hasher);
    ordered_operands(ir, op, &Mapping::default()).hash(&mut hasher);
    op.results(ir).for_each(|result| result.ty(ir).hash(&mut hasher));
    op.children(ir).for_each(|child| (std::ptr::from_ref(child.info(ir)), child.properties(ir)).hash(&mut hasher));
    hasher.finish()
}

/// Whether `b` does what `a` does, given that `mapping` takes the values inside `a` to those inside `b`.
fn are_equal(ir: &Ir, a: Operation, b: Operation, mapping: &mut Mapping) -> bool {
    let is_alike = std::ptr::eq(a.info(ir), b.info(ir))
        && (a.properties(ir), a.discardable_attributes(ir)) == (b.properties(ir), b.discardable_attributes(ir))
        && a.result_types(ir) == b.result_types(ir)
        && a.regions(ir).len() == b.regions(ir).len()
        && ordered_operands(ir, a, mapping) == ordered_operands(ir, b, &Mapping::default());
    let mut regions = a.regions(ir).iter().zip(b.regions(ir));
    is_alike
        && regions.all(|(a, b)| match (a.only_block(ir), b.only_block(ir)) {
            (Some(a), Some(b))
                if a.argument_types(ir) == b.argument_types(ir)
                    && a.operations(ir).count() == b.operations(ir).count() =>
            {
                mapping.extend(a.arguments(ir), b.arguments(ir));
                a.operations(ir).zip(b.operations(ir)).all(|(a, b)| {
                    mapping.extend(&a.results(ir).to_values(), &b.results(ir).to_values());
                    are_equal(ir, a, b, mapping)
                })
            }
            _ => a.entry(ir).is_none() && b.entry(ir).is_none(),
        })
}

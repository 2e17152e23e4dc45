//! Control-flow graphs and dominance.

use crate::declare::Traits;
use crate::{Block, HashMap, Ir, Operation, Region, SmallVec, Value};

/// The reachable blocks of a region, numbered in reverse postorder, with their dominator tree.
pub struct ControlFlowGraph {
    /// The blocks, so that every edge but a loop's back edge leads to a higher number.
    pub blocks: Vec<Block>,
    /// The source of each edge into each block.
    pub predecessors: Vec<SmallVec<[usize; 2]>>,
    /// The immediate dominator of each block; the entry is its own.
    pub dominators: Vec<usize>,
    numbers: HashMap<Block, usize>,
    /// Each block's subtree of the dominator tree, as a range of a preorder numbering.
    subtrees: Vec<std::ops::Range<usize>>,
}

impl ControlFlowGraph {
    /// Analyses a region, by Cooper, Harvey and Kennedy's "A Simple, Fast Dominance Algorithm".
    pub fn new(ir: &Ir, region: Region) -> Self {
        let blocks = reverse_postorder(ir, region);
        let numbers: HashMap<_, _> = blocks.iter().copied().zip(0..).collect();
        let mut predecessors = vec![SmallVec::<[usize; 2]>::new(); blocks.len()];
        for (number, block) in blocks.iter().enumerate() {
            block
                .successors(ir)
                .iter()
                .filter_map(|next| numbers.get(next))
                .for_each(|&next: &usize| predecessors[next].push(number));
        }
        // The first predecessor is numbered lower, so these form a tree to start from.
        let mut dominators: Vec<_> =
            (0..blocks.len()).map(|block| if block == 0 { 0 } else { predecessors[block][0] }).collect();
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for block in 1..blocks.len() {
                let common = |mut a: usize, mut b: usize| {
                    while a != b {
                        (a, b) = (a.min(b), dominators[a.max(b)]);
                    }
                    a
                };
                // From the deepest up, so that each step starts near where the last one ended.
                let dominator = predecessors[block].iter().copied().rev().reduce(common).unwrap_or(0);
                changed |= std::mem::replace(&mut dominators[block], dominator) != dominator;
            }
        }
        Self { subtrees: subtrees(&dominators), blocks, predecessors, dominators, numbers }
    }

    /// Erases the blocks of the analysed region that cannot be reached.
    pub fn erase_unreachable(self, ir: &mut Ir, region: Region) -> Self {
        let unreachable: Vec<_> = region.blocks(ir).filter(|&block| self.number(block).is_none()).collect();
        unreachable.into_iter().for_each(|block| ir.erase_block(block));
        self
    }

    /// A block's number, if it is reachable.
    pub fn number(&self, block: Block) -> Option<usize> {
        self.numbers.get(&block).copied()
    }

    /// Whether every path to block number `b` passes through block number `a`.
    pub fn dominates(&self, a: usize, b: usize) -> bool {
        self.subtrees[a].contains(&self.subtrees[b].start)
    }

    /// The blocks that each block immediately dominates, in order.
    pub fn dominator_tree(&self) -> Vec<SmallVec<[usize; 2]>> {
        let mut children = vec![SmallVec::new(); self.blocks.len()];
        (1..self.blocks.len()).for_each(|block| children[self.dominators[block]].push(block));
        children
    }
}

/// Answers dominance questions, analysing each region when it is first asked about. Drop it after
/// changing a branch.
#[derive(Default)]
pub struct Dominance {
    graphs: HashMap<Region, ControlFlowGraph>,
}

impl Dominance {
    /// Whether control can reach a block from the entry of its region.
    pub fn is_reachable(&mut self, ir: &Ir, block: Block) -> bool {
        block.is_entry(ir)
            || block.parent_region(ir).is_some_and(|region| self.graph(ir, region).number(block).is_some())
    }

    /// Whether `value` is defined whenever `user` runs.
    #[inline]
    pub fn is_available(&mut self, ir: &Ir, value: Value, mut user: Operation) -> bool {
        let Some(home) = value.parent_block(ir) else { return false };
        loop {
            let Some(block) = user.parent_block(ir) else { return false };
            if block == home {
                return value.defining_op(ir).is_none_or(|op| op.is_before(ir, user)) || is_graph(ir, block);
            }
            if let Some(region) = block.parent_region(ir).filter(|&region| Some(region) == home.parent_region(ir)) {
                let graph = self.graph(ir, region);
                return graph.number(block).is_none_or(|b| graph.number(home).is_some_and(|a| graph.dominates(a, b)));
            }
            let Some(parent) = block.parent_op(ir) else { return false };
            user = parent;
        }
    }

    fn graph(&mut self, ir: &Ir, region: Region) -> &ControlFlowGraph {
        self.graphs.entry(region).or_insert_with(|| ControlFlowGraph::new(ir, region))
    }
}

/// Whether order means nothing in a block. An unknown operation's only block is given the benefit of the doubt.
fn is_graph(ir: &Ir, block: Block) -> bool {
    block.parent_region(ir).is_some_and(|region| region.only_block(ir).is_some())
        && block.parent_op(ir).is_some_and(|op| op.has(ir, Traits::GRAPH_REGIONS) || !op.info(ir).is_registered())
}

fn reverse_postorder(ir: &Ir, region: Region) -> Vec<Block> {
    let mut order = Vec::new();
    let mut seen: crate::HashSet<_> = region.entry(ir).into_iter().collect();
    // Successors are taken last to first, so that a branch's first target is numbered first.
    let mut stack: Vec<_> = seen.iter().map(|&entry| (entry, entry.successors(ir).iter().rev())).collect();
    while let Some((block, rest)) = stack.last_mut() {
        match rest.find(|&&next| next.parent_region(ir) == Some(region) && seen.insert(next)) {
            Some(&next) => stack.push((next, next.successors(ir).iter().rev())),
            None => {
                order.push(*block);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}

fn subtrees(dominators: &[usize]) -> Vec<std::ops::Range<usize>> {
    let mut sizes = vec![1; dominators.len()];
    (1..dominators.len()).rev().for_each(|block| sizes[dominators[block]] += sizes[block]);
    let mut next_free = vec![1; dominators.len()];
    let place = |block: usize| {
        let start = if block == 0 { 0 } else { next_free[dominators[block]] };
        next_free[dominators[block]] += if block == 0 { 0 } else { sizes[block] };
        next_free[block] = start + 1;
        start..start + sizes[block]
    };
    (0..dominators.len()).map(place).collect()
}

//! The greedy driver: erases dead operations, folds, and applies patterns until nothing changes.

use super::merge::merge_blocks;
use super::regions::{erase_unneeded, erase_unreachable};
use super::{PatternSet, fold};
use crate::declare::Traits;
use crate::{Attribute, Block, Builder, HashMap, InsertionPoint, Ir, Location, Operation, Region, SecondaryMap, Type};

/// How the driver goes about its work.
#[derive(Clone, Copy)]
pub struct GreedyOptions {
    /// Whether each round starts from the first operation, and not the last.
    pub top_down: bool,
    /// Whether unreachable blocks and unused block arguments are removed.
    pub simplify_regions: bool,
    /// Whether, besides, blocks that do the same are merged.
    pub merge_blocks: bool,
    /// How many times to go over everything.
    pub max_rounds: usize,
    /// Whether a round that has changed only operations is followed by another, for what the worklist may have missed.
    pub confirms: bool,
    /// How many patterns may fire in one round.
    pub max_rewrites: usize,
}

impl Default for GreedyOptions {
    fn default() -> Self {
        Self {
            top_down: true,
            simplify_regions: true,
            merge_blocks: false,
            max_rounds: 10,
            confirms: true,
            max_rewrites: usize::MAX,
        }
    }
}

/// Rewrites all that is inside `root`. Returns whether it came to rest within the limits.
pub fn apply_greedily(ir: &mut Ir, root: Operation, patterns: &PatternSet, options: GreedyOptions) -> bool {
    let (outer, queued) = (ir.journal.replace(Vec::new()), std::mem::take(&mut ir.queued));
    ir.report(None);
    let mut driver = Driver { ir, root, patterns, worklist: Vec::new(), queued };
    let is_at_rest = (0..options.max_rounds).any(|_| {
        let branching = driver.gather(options.top_down);
        driver.ir.report(Some((GATHER, root)));
        // Where control cannot reach, a value may be defined by itself, and folding it need not end.
        let mut changed =
            branching.iter().fold(false, |changed, &region| changed | erase_unreachable(driver.ir, region));
        driver.ir.report(Some((TIDY, root)));
        let has_worked = driver.work(options.max_rewrites);
        changed |= has_worked && (options.confirms || !branching.is_empty());
        driver.worklist.drain(..).for_each(|op| driver.queued[op] = false);
        for region in branching.into_iter().filter(|_| options.simplify_regions) {
            changed |= erase_unreachable(driver.ir, region) | erase_unneeded(driver.ir, region);
            changed |= options.merge_blocks && merge_blocks(driver.ir, region);
        }
        driver.ir.report(Some((TIDY, root)));
        !changed
    });
    (driver.ir.journal, driver.ir.queued) = (outer, driver.queued);
    is_at_rest
}

struct Driver<'a, 'c> {
    ir: &'a mut Ir<'c>,
    root: Operation,
    patterns: &'a PatternSet,
    worklist: Vec<Operation>,
    queued: SecondaryMap<Operation, bool>,
}

impl Driver<'_, '_> {
    /// Queues everything, and on the way gathers the constants, one of each, at the start of their function.
    /// One that is merged, or leaves its block, no longer stands for a place in the source.
    /// Returns the regions that have several blocks.
    fn gather(&mut self, top_down: bool) -> Vec<Region> {
        let ir = &mut *self.ir;
        self.worklist = if top_down { self.root.preorder(ir).collect() } else { self.root.postorder(ir) };
        let mut known = HashMap::<(Block, usize, Attribute, Type), Operation>::default();
        let (mut last_gathered, mut branching) = (None, Vec::new());
        self.worklist.retain(|&op| {
            branching.extend(op.regions(ir).iter().filter(|region| region.entry(ir) != region.last_block(ir)));
            let constant =
                op.has(ir, Traits::CONSTANT).then(|| op.result(ir).constant(ir)).flatten().filter(|_| op != self.root);
            if let Some((value, home)) = constant.and_then(|value| Some((value, constant_home(ir, op, self.root)?))) {
                let first =
                    *known.entry((home, op.declaration(ir).address(), value, op.result(ir).ty(ir))).or_insert(op);
                if first != op {
                    ir.replace(op, &[first.result(ir)]);
                    ir.set_location(first, Location::UNKNOWN);
                    return false;
                }
                let is_hoisted = op.parent_block(ir) != Some(home);
                if is_hoisted {
                    ir.set_location(op, Location::UNKNOWN);
                }
                let is_gathered =
                    |previous: Operation| Some(previous) == last_gathered || previous.has(ir, Traits::CONSTANT);
                if is_hoisted || !op.previous(ir).is_none_or(is_gathered) {
                    ir.move_to(op, InsertionPoint::at_start(ir, home));
                }
                last_gathered = Some(op);
            }
            op != self.root && !std::mem::replace(&mut self.queued[op], true)
        });
        if top_down {
            self.worklist.reverse();
        }
        ir.journal.iter_mut().for_each(Vec::clear);
        branching
    }

    fn work(&mut self, max_rewrites: usize) -> bool {
        let (mut changed, mut rewrites, mut parents) = (false, 0, Vec::new());
        // In a graph region or an unreachable block, values may form a ring, and an operation that
        // looks through the definition of its operand would go round it forever.
        let (mut times_changed, limit) = (HashMap::<Operation, usize>::default(), self.worklist.len() + MIN_CHANGES);
        while rewrites < max_rewrites {
            // What surrounds a change is looked at again too. That can take as long as its
            // contents, so it waits until they have settled.
            if self.worklist.is_empty() {
                self.queue(&mut parents);
            }
            let Some(op) = self.worklist.pop() else { break };
            self.queued[op] = false;
            let Some(parent) = op.parent_op(self.ir) else { continue };
            if times_changed.get(&op) == Some(&limit) {
                continue;
            }
            let Some(name) = self.rewrite(op) else { continue };
            if op.parent_block(self.ir).is_some() {
                *times_changed.entry(op).or_default() += 1;
            }
            changed = true;
            rewrites += usize::from(name != FOLD && name != ERASE);
            self.ir.report(Some((name, op)));
            if parents.last() != Some(&parent) {
                parents.push(parent);
            }
            let mut touched = self.ir.journal.take().unwrap_or_default();
            self.queue(&mut touched);
            self.ir.journal = Some(touched);
        }
        changed
    }

    fn queue(&mut self, operations: &mut Vec<Operation>) {
        let is_whole = self.root.parent_block(self.ir).is_none();
        for op in operations.drain(..) {
            if op != self.root
                && (is_whole || self.root.contains(self.ir, op))
                && !std::mem::replace(&mut self.queued[op], true)
            {
                self.worklist.push(op);
            }
        }
    }

    /// Makes one change to `op`, and returns its name.
    #[inline]
    fn rewrite(&mut self, op: Operation) -> Option<&'static str> {
        if op.is_dead(self.ir) {
            self.ir.erase(op);
            return Some(ERASE);
        }
        let b = &mut Builder::rewriting(self.ir, op);
        if let Some(values) = fold(b, op) {
            if values.is_empty() {
                b.touch(op)
            } else {
                b.replace(op, &values)
            }
            return Some(FOLD);
        }
        let mut patterns = self.patterns.get(b, op);
        patterns.find(|pattern| (pattern.rewrite)(&mut b.at(b.point), op).is_some()).map(|pattern| pattern.name)
    }
}

/// How often one operation may change in a round, besides once for each other operation.
const MIN_CHANGES: usize = 256;

const FOLD: &str = "fold";
const ERASE: &str = "erase_dead_operation";
const GATHER: &str = "gather_constants";
const TIDY: &str = "simplify_regions";

/// The entry block of the nearest region around `op` that a value cannot be moved out of.
fn constant_home(ir: &Ir, op: Operation, root: Operation) -> Option<Block> {
    let is_boundary =
        |parent: Operation| parent == root || parent.has(ir, Traits::ISOLATED) || !parent.info(ir).is_registered();
    let outermost =
        [op].into_iter().chain(op.ancestors(ir)).find(|inner| inner.parent_op(ir).is_none_or(is_boundary))?;
    outermost.parent_region(ir)?.entry(ir)
}

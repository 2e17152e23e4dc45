//! The operations of a block, and which of them have to stay in order.

use std::cell::RefCell;
use std::cmp::Reverse;

use terrace_dialects::affine::ForOp;
use terrace_ir::pass::prelude::*;

use crate::affine::polyhedral::{Access, Memory, Verdict, check_size, dependence, may_depend};

/// An operation of the block, and all that it reads and writes.
pub struct Node {
    pub op: Operation,
    pub accesses: Vec<Access>,
}

/// For each memref that two nodes depend through, a dependent access of each.
pub type Links = Vec<(Access, Access)>;

/// The nodes by number, which stays as they move. One that has been erased has no accesses.
pub struct Graph<'a> {
    pub block: Block,
    pub nodes: Vec<Node>,
    /// Each source that has a copy in a target and is still there itself.
    pub copied: HashSet<(usize, usize)>,
    memory: &'a Memory,
    links: RefCell<HashMap<(usize, usize), Links>>,
}

impl Node {
    /// The affine loads of `memref`, or the stores to it.
    pub fn affine(&self, memref: Value, is_write: bool) -> impl Iterator<Item = &Access> {
        self.accesses.iter().filter(move |access| access.is_write == is_write && access.is_affine_on(memref))
    }

    /// The memrefs of its affine loads, or of its stores, each once.
    pub fn memrefs(&self, is_write: bool) -> Values {
        let affine = self.accesses.iter().filter(|access| access.is_write == is_write && access.subscripts.is_some());
        let mut seen = HashSet::default();
        affine.filter_map(|access| access.memref).filter(|&memref| seen.insert(memref)).collect()
    }

    /// Whether it may change `memref` by that name.
    pub fn writes(&self, memref: Value) -> bool {
        self.accesses.iter().any(|access| access.is_write && access.memref == Some(memref))
    }
}

impl<'a> Graph<'a> {
    pub fn new(ir: &Ir, memory: &'a Memory, block: Block) -> Self {
        let ops = block.operations(ir).filter(|op| !op.is_unused(ir) || op.is::<ForOp>(ir) || !op.has_no_effects(ir));
        let nodes = ops.map(|op| Node { op, accesses: Access::ordered_within(ir, op) }).collect();
        Self { block, nodes, memory, copied: HashSet::default(), links: RefCell::default() }
    }

    /// The loop that a node is, unless it has been erased.
    pub fn nest(&self, ir: &Ir, node: usize) -> Option<ForOp> {
        self.nodes[node].op.cast(ir).filter(|_| self.nodes[node].op.parent_block(ir).is_some())
    }

    /// The nodes in the order in which they are tried as targets. What is fused depends on that, so
    /// it is upstream's: that of a hash table of their numbers, backward.
    pub fn targets(&self) -> Vec<usize> {
        let slots = (self.nodes.len() * 4 / 3 + 1).next_power_of_two().max(64);
        let mut order: Vec<_> = (0..self.nodes.len()).collect();
        order.sort_unstable_by_key(|node| Reverse(node * 37 % slots));
        order
    }

    /// Takes note that a node has changed or has been erased.
    pub fn refresh(&mut self, ir: &Ir, node: usize) {
        let Node { op, accesses } = &mut self.nodes[node];
        *accesses = if op.parent_block(ir).is_some() { Access::ordered_within(ir, *op) } else { Vec::new() };
        self.links.get_mut().retain(|&(earlier, later), _| earlier != node && later != node);
    }

    /// Takes note that `target` is about to get the copies that `source` has.
    pub fn pass_on_copies(&mut self, ir: &Ir, source: usize, target: usize) {
        for original in 0..self.nodes.len() {
            if self.copied.contains(&(original, source)) && !self.is_linked(ir, original, target, None) {
                self.copied.insert((original, target));
            }
        }
        // The copies of the target itself will lack what it is about to get, and may need that.
        self.copied.retain(|&(original, _)| original != target);
    }

    /// How `later` depends on `earlier` through memory; not at all if it does not come later.
    pub fn links(&self, ir: &Ir, earlier: usize, later: usize) -> Links {
        let (first, second) = (&self.nodes[earlier], &self.nodes[later]);
        if first.accesses.is_empty() || second.accesses.is_empty() || !first.op.is_before(ir, second.op) {
            return Links::new();
        }
        let is_exact =
            [first, second].iter().all(|node| node.op.is::<ForOp>(ir) && check_size(ir, &node.accesses).is_ok());
        let search = || {
            let mut links = Links::new();
            for a in &first.accesses {
                for b in second.accesses.iter().filter(|b| self.memory.may_conflict(ir, a, b)) {
                    if links.iter().all(|(known, _)| known.memref != a.memref)
                        && (!is_exact || may_depend(ir, a, b, self.block))
                    {
                        links.push((a.clone(), b.clone()));
                    }
                }
            }
            links
        };
        self.links.borrow_mut().entry((earlier, later)).or_insert_with(search).clone()
    }

    /// The nodes that depend on `node` through `memref`, or through anything, and have no copy of it.
    pub fn dependents(&self, ir: &Ir, node: usize, memref: Option<Value>) -> impl Iterator<Item = usize> {
        (0..self.nodes.len())
            .filter(move |&later| !self.copied.contains(&(node, later)) && self.is_linked(ir, node, later, memref))
    }

    /// Whether an earlier node writes a part of `memref` that `node` reaches.
    pub fn has_earlier_writer(&self, ir: &Ir, node: usize, memref: Value) -> bool {
        (0..self.nodes.len())
            .any(|earlier| self.nodes[earlier].writes(memref) && self.is_linked(ir, earlier, node, Some(memref)))
    }

    /// Whether `later` depends on `earlier` through `memref`, or through anything.
    pub fn is_linked(&self, ir: &Ir, earlier: usize, later: usize, memref: Option<Value>) -> bool {
        self.links(ir, earlier, later).iter().any(|(access, _)| memref.is_none() || access.memref == memref)
    }

    /// The operation that the fusion of two nests can stand before: the first that depends on the
    /// earlier one, or else the later one.
    pub fn meeting_point(&self, ir: &Ir, earlier: usize, later: usize) -> Verdict<Operation> {
        let end = self.nodes[later].op;
        let waiting = (0..self.nodes.len())
            .filter(|&node| self.nodes[node].op.is_before(ir, end) && self.is_linked(ir, earlier, node, None));
        let first = waiting.reduce(|a, b| if self.nodes[a].op.is_before(ir, self.nodes[b].op) { a } else { b });
        let Some(first) = first else { return Ok(end) };
        let point = self.nodes[first].op;
        let is_passed = |op: Operation| {
            op.parent_block(ir) == Some(self.block) && op.is_before(ir, end) && !op.is_before(ir, point)
        };
        let needs_value =
            end.preorder(ir).flat_map(|op| op.operands(ir)).any(|value| value.defining_op(ir).is_some_and(is_passed));
        if needs_value
            || (0..self.nodes.len()).any(|node| is_passed(self.nodes[node].op) && self.is_linked(ir, node, later, None))
        {
            let (a, b) = &self.links(ir, earlier, first)[0];
            return Err(dependence(ir, a, b, "keeps them apart"));
        }
        Ok(point)
    }
}

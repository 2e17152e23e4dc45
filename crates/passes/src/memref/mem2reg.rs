//! `mem2reg`: keeps a stack variable in SSA values, which block arguments carry where paths meet.
//!
//! ```mlir
//!   %v = memref.alloca() : memref<i32>
//!   memref.store %a, %v[]                       cf.cond_br %c, ^then, ^join(%a : i32)
//!   cf.cond_br %c, ^then, ^join               ^then:
//! ^then:                                 =>     cf.br ^join(%b : i32)
//!   memref.store %b, %v[]                     ^join(%0: i32):
//!   cf.br ^join
//! ^join:
//!   %0 = memref.load %v[]
//! ```
//!
//! Arguments go on the iterated dominance frontier of the stores, where the variable is live (Cytron and
//! others, "Efficiently computing static single assignment form and the control dependence graph").

use std::collections::{BTreeMap, BTreeSet};

use terrace_dialects::memref::AllocaOp;
use terrace_dialects::ub::PoisonOp;
use terrace_ir::ControlFlowGraph;
use terrace_ir::pass::prelude::*;

use crate::analysis::Access;

/// The pass.
pub static MEM2REG: Pass = Pass {
    name: "mem2reg",
    summary: "Keeps in SSA values each one-element stack buffer that is only loaded and stored in its own region.",
    options: &[PassOption::new("region-simplify", OptionKind::Flag, "true", "Makes no difference, here or upstream.")],
    scope: Scope::Local,
    run,
};

fn run(pass: &mut PassContext, root: Operation) -> Result {
    let mut graphs = HashMap::<Region, Graph>::default();
    // Promoting a variable that holds the address of another may let that one be promoted.
    let mut waiting = root.find_all::<AllocaOp>(pass);
    waiting.reverse();
    while let Some(alloca) = waiting.pop() {
        let Some(region) = alloca.parent_region(pass) else { continue };
        let graph = graphs.entry(region).or_insert_with(|| Graph::new(pass, region));
        if let Some(variable) = Variable::of(pass, alloca, graph) {
            let stored = variable.accesses.values().flatten().filter_map(|access| access.stored);
            waiting.extend(stored.filter_map(|value| value.defined_by::<AllocaOp>(pass)));
            variable.promote(pass, graph);
        }
    }
    Ok(())
}

/// The loads and stores of a buffer, if it has no other use.
pub(super) fn accesses_of(ir: &Ir, alloca: AllocaOp) -> Option<Vec<Access>> {
    let buffer = alloca.memref(ir);
    buffer.users(ir).map(|user| Access::of(ir, user).filter(|access| access.stored != Some(buffer))).collect()
}

/// A region's blocks by number. All that cannot be reached have the number [`UNREACHED`].
struct Graph {
    flow: ControlFlowGraph,
    frontiers: Vec<Vec<usize>>,
    /// The branches into each block, each with the block's position among its successors.
    edges: Vec<Vec<(Operation, usize)>>,
}

const UNREACHED: usize = usize::MAX;

impl Graph {
    fn new(ir: &Ir, region: Region) -> Self {
        let flow = ControlFlowGraph::new(ir, region);
        let (mut frontiers, mut edges) = (vec![Vec::new(); flow.blocks.len()], vec![Vec::new(); flow.blocks.len()]);
        for (join, predecessors) in flow.predecessors.iter().enumerate() {
            for mut block in predecessors.iter().copied() {
                while block != flow.dominators[join] && frontiers[block].last() != Some(&join) {
                    frontiers[block].push(join);
                    block = flow.dominators[block];
                }
            }
        }
        for branch in region.blocks(ir).filter_map(|block| block.last(ir)) {
            for (position, &successor) in branch.successors(ir).iter().enumerate() {
                flow.number(successor).into_iter().for_each(|number| edges[number].push((branch, position)));
            }
        }
        Self { flow, frontiers, edges }
    }

    fn number(&self, ir: &Ir, op: Operation) -> usize {
        op.parent_block(ir).and_then(|block| self.flow.number(block)).unwrap_or(UNREACHED)
    }
}

/// A buffer that can be promoted.
struct Variable {
    alloca: AllocaOp,
    /// In order, those of each block that it is allocated in, used in or live through.
    accesses: BTreeMap<usize, Vec<Access>>,
    /// The blocks that need an argument for it.
    joins: BTreeSet<usize>,
}

impl Variable {
    fn of(ir: &Ir, alloca: AllocaOp, graph: &Graph) -> Option<Self> {
        let is_graph =
            alloca.parent_op(ir)?.has(ir, Traits::GRAPH_REGIONS) || !alloca.parent_op(ir)?.info(ir).is_registered();
        (alloca.memref(ir).ty(ir).element_count(ir)? == 1 && !is_graph).then_some(())?;
        let home = graph.number(ir, *alloca);
        let mut accesses = BTreeMap::from([(home, Vec::new())]);
        for access in accesses_of(ir, alloca)? {
            (access.op.parent_region(ir) == alloca.parent_region(ir)).then_some(())?;
            accesses.entry(graph.number(ir, access.op)).or_default().push(access);
        }
        let (mut defining, mut exposed) = (BTreeSet::new(), Vec::new());
        for (&block, list) in accesses.range_mut(..UNREACHED) {
            list.sort_by(|a, b| b.op.is_before(ir, a.op).cmp(&a.op.is_before(ir, b.op)));
            defining.extend((block == home || list.iter().any(|access| access.stored.is_some())).then_some(block));
            exposed.extend((block != home && list[0].stored.is_none()).then_some(block));
        }
        let mut live = BTreeSet::new();
        while let Some(block) = exposed.pop() {
            if live.insert(block) {
                accesses.entry(block).or_default();
                exposed.extend(graph.flow.predecessors[block].iter().filter(|before| !defining.contains(before)));
            }
        }
        let (mut joins, mut sources) = (BTreeSet::new(), Vec::from_iter(defining));
        while let Some(block) = sources.pop() {
            sources.extend(graph.frontiers[block].iter().filter(|&join| live.contains(join) && joins.insert(*join)));
        }
        let mut edges = joins.iter().flat_map(|&join| &graph.edges[join]);
        let can_pass = edges.all(|&(branch, position)| branch.successor_operand_range(ir, position).is_some());
        can_pass.then_some(Self { alloca, accesses, joins })
    }

    fn promote(self, ir: &mut Ir, graph: &Graph) {
        let Self { alloca, accesses, joins } = self;
        let (ty, location, home) =
            (alloca.memref(ir).ty(ir).element(ir), alloca.location(ir), graph.number(ir, *alloca));
        let start = InsertionPoint::at_start(ir, InsertionPoint::before(alloca).block(ir));
        let unset = PoisonOp::build(&mut Builder::rewriting(ir, alloca).at(start)).returning(&[ty]).finish();
        let (poison, mut at_end) = (unset.result(ir), HashMap::default());
        for (block, list) in accesses {
            // A block's first predecessor has a lower number, and away from joins all of them agree.
            let mut current = match block {
                _ if block == home || block == UNREACHED => poison,
                _ if joins.contains(&block) => ir.add_argument(graph.flow.blocks[block], ty, location),
                _ => *at_end.get(&graph.flow.predecessors[block][0]).unwrap_or(&poison),
            };
            for Access { op, .. } in list {
                // What a store stores may have been a load, and so have changed since it was listed.
                match Access::of(ir, op).and_then(|access| access.stored) {
                    Some(stored) if block != UNREACHED => current = stored,
                    Some(_) => {}
                    None => ir.replace_uses(op.result(ir), current),
                }
                ir.erase(op);
            }
            at_end.insert(block, current);
        }
        for &(branch, position) in joins.iter().flat_map(|&join| &graph.edges[join]) {
            let value = *at_end.get(&graph.number(ir, branch)).unwrap_or(&poison);
            let operands = [branch.successor_operands(ir, position), &[value]].concat();
            ir.set_successor_operands(branch, position, &operands);
        }
        ir.erase(alloca);
        if poison.is_unused(ir) {
            ir.erase(unset);
        }
    }
}

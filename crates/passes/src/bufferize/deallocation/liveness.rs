//! How long buffers are needed: within a block, and from one block to the next.

use terrace_dialects::cf::BranchOp;
use terrace_dialects::func::FuncOp;
use terrace_ir::ControlFlowGraph;
use terrace_ir::prelude::*;

use crate::bufferize::sharing::{Origin, Sharing};

/// The uses of the managed buffers of one function.
#[derive(Default)]
pub struct Liveness {
    /// The last operation of each block that uses each family, itself or in its regions.
    last_users: HashMap<(Block, Value), Operation>,
    /// The bases from other blocks of its region that each block, or a later one, needs.
    live_in: HashMap<Block, Values>,
}

impl Liveness {
    pub fn new(ir: &Ir, function: FuncOp, sharing: &Sharing) -> Self {
        let (mut liveness, mut graphs, mut marked) = (Self::default(), HashMap::default(), HashSet::default());
        for user in function.preorder(ir) {
            for &memref in
                user.operands(ir).iter().filter(|&&value| value.ty(ir).is_memref(ir) && sharing.is_managed(value))
            {
                let (base, family) = (sharing.base(memref), sharing.families.leader(memref));
                let (home, is_borrowed) =
                    (base.parent_block(ir), matches!(sharing.origin(base), Origin::Argument | Origin::Foreign));
                for op in [user].into_iter().chain(user.ancestors(ir)).take_while(|&op| op != *function) {
                    let (Some(block), Some(region)) = (op.parent_block(ir), op.parent_region(ir)) else { continue };
                    liveness.last_users.insert((block, family), op);
                    let is_later_block = !is_borrowed && base.parent_region(ir) == Some(region);
                    let mut pending: Vec<_> = is_later_block.then_some(block).into_iter().collect();
                    while let Some(block) = pending.pop() {
                        if Some(block) != home && marked.insert((block, base)) {
                            liveness.live_in.entry(block).or_default().push(base);
                            let graph = graphs.entry(region).or_insert_with(|| ControlFlowGraph::new(ir, region));
                            let predecessors =
                                graph.number(block).map_or(&[][..], |number| &graph.predecessors[number]);
                            pending.extend(predecessors.iter().map(|&number| graph.blocks[number]));
                        }
                    }
                }
            }
        }
        liveness
    }

    /// The last operation of a block that uses a family.
    pub fn last_user(&self, block: Block, family: Value) -> Option<Operation> {
        self.last_users.get(&(block, family)).copied()
    }

    /// The bases that must outlast a branch to `block`.
    pub fn live_in(&self, block: Block) -> &[Value] {
        self.live_in.get(&block).map_or(&[], |bases| bases)
    }
}

/// A block that has been put on the way from a conditional branch to one of its successors.
pub struct SplitEdge {
    branch: Operation,
    index: usize,
}

/// Gives each way out of a conditional branch a block of its own, where what only the other ways need
/// can be freed. Unreachable blocks are erased.
pub fn split_edges(ir: &mut Ir, root: Operation) -> Vec<SplitEdge> {
    let is_branching = |region: &&Region| region.entry(ir) != region.last_block(ir);
    let regions: Vec<_> = root.preorder(ir).flat_map(|op| op.regions(ir)).filter(is_branching).copied().collect();
    let mut edges = Vec::new();
    for region in regions {
        let blocks = ControlFlowGraph::new(ir, region).erase_unreachable(ir, region).blocks;
        for block in blocks {
            let is_conditional = |op: &Operation| !op.is::<BranchOp>(ir) && op.successor_operand_range(ir, 0).is_some();
            let Some(branch) = block.last(ir).filter(|op| !op.successors(ir).is_empty()).filter(is_conditional) else {
                continue;
            };
            for (index, target) in branch.successors(ir).to_vec().into_iter().enumerate() {
                let (values, location) = (Values::from(branch.successor_operands(ir, index)), branch.location(ir));
                let middle = ir.append_block(region, &[], location);
                BranchOp::build(&mut Builder::rewriting(ir, branch).at(InsertionPoint::at_end(middle)), &values)
                    .to(&[target])
                    .finish();
                ir.set_successor_operands(branch, index, &[]);
                ir.set_successor(branch, index, middle);
                edges.push(SplitEdge { branch, index });
            }
        }
    }
    edges
}

impl SplitEdge {
    /// Takes the block out again if nothing had to be done in it.
    pub fn rejoin_if_empty(self, ir: &mut Ir) {
        let Some(&middle) = self.branch.successors(ir).get(self.index) else { return };
        if let Some(jump) = middle.first(ir).and_then(|op| op.cast::<BranchOp>(ir)) {
            let (target, values) = (jump.dest(ir), Values::from(jump.arguments(ir)));
            ir.set_successor(self.branch, self.index, target);
            ir.set_successor_operands(self.branch, self.index, &values);
            ir.erase_block(middle);
        }
    }
}

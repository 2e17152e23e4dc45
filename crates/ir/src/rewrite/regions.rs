//! Removes unreachable blocks, and the block arguments and operations that nothing needed depends on.

use crate::{Block, ControlFlowGraph, HashMap, HashSet, Ir, Operation, Region, Value, Values};

/// A branch, and the number of one of its successors.
pub(super) type Edge = (Operation, usize);

/// Erases the blocks that control cannot reach. Returns whether there were any.
pub(super) fn erase_unreachable(ir: &mut Ir, region: Region) -> bool {
    region.blocks(ir).count() > ControlFlowGraph::new(ir, region).erase_unreachable(ir, region).blocks.len()
}

/// Marks from the operations that must stay, so that values which only feed each other around a loop go too.
pub(super) fn erase_unneeded(ir: &mut Ir, region: Region) -> bool {
    let mut edges = HashMap::<Block, Vec<Edge>>::default();
    let mut pending = Vec::new();
    let is_optional = |ir: &Ir, op: Operation| op.regions(ir).is_empty() && op.is_removable(ir);
    for op in region.operations(ir).filter(|&op| !is_optional(ir, op)) {
        let mut passed = Vec::new();
        for (index, &successor) in op.successors(ir).iter().enumerate() {
            match op.successor_operand_range(ir, index) {
                Some(range) => {
                    passed.push(range);
                    edges.entry(successor).or_default().push((op, index));
                }
                None => pending.extend(successor.arguments(ir)),
            }
        }
        let own = op
            .operands(ir)
            .iter()
            .enumerate()
            .filter(|(position, _)| !passed.iter().any(|range| range.contains(position)));
        pending.extend(
            own.map(|(_, &value)| value)
                .chain(op.preorder(ir).skip(1).flat_map(|inner| inner.operands(ir).iter().copied())),
        );
    }
    let mut needed = HashSet::<Value>::default();
    while let Some(value) = pending.pop() {
        match (value.defining_op(ir), value.argument_of(ir).and_then(|block| edges.get(&block))) {
            _ if value.parent_region(ir) != Some(region) || !needed.insert(value) => {}
            (Some(op), _) => pending.extend(op.operands(ir)),
            (_, edges) => pending.extend(
                edges.into_iter().flatten().map(|&(op, index)| op.successor_operands(ir, index)[value.position(ir)]),
            ),
        }
    }
    let dead: Vec<_> = region
        .operations(ir)
        .filter(|&op| is_optional(ir, op) && !op.results(ir).any(|result| needed.contains(&result)))
        .collect();
    let mut changed = !dead.is_empty();
    dead.into_iter().for_each(|op| ir.erase(op));
    for (block, edges) in edges {
        let keep: Vec<_> = block.arguments(ir).iter().map(|argument| needed.contains(argument)).collect();
        changed |= retain_arguments(ir, block, &edges, &keep);
    }
    changed
}

/// Removes the arguments that are not to be kept, from a block and from the edges into it. Returns
/// whether there were any.
pub(super) fn retain_arguments(ir: &mut Ir, block: Block, edges: &[Edge], keep: &[bool]) -> bool {
    if !keep.contains(&false) {
        return false;
    }
    for &(op, index) in edges {
        let passed = op.successor_operands(ir, index).iter().zip(keep);
        let kept: Values = passed.filter(|&(_, &keep)| keep).map(|(&value, _)| value).collect();
        ir.set_successor_operands(op, index, &kept);
    }
    ir.retain_arguments(block, |position| keep[position]);
    true
}

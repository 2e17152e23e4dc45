//! Merges the blocks that do the same to different values, and removes the block arguments that
//! every branch gives the same value.

use super::regions::{Edge, retain_arguments};
use crate::{Attribute, Block, HashMap, Ir, NamedAttribute, Operation, Region, Type, Types, Value, Values};

/// Merges what can be merged in `region`. Returns whether anything changed.
pub(super) fn merge_blocks(ir: &mut Ir, region: Region) -> bool {
    let mut changed = false;
    while merge_alike(ir, region) {
        changed = true;
    }
    while drop_fixed_arguments(ir, region) {
        changed = true;
    }
    changed
}

/// A piece of the description of a block that leaves out which values it takes from outside.
#[derive(PartialEq, Eq, Hash)]
enum Token<'c> {
    Operation(&'c str, &'c [NamedAttribute]),
    Property(Option<Attribute>),
    Defines(Types),
    UsesOwn(usize),
    UsesOutside(Type),
    Successor(Block),
}

fn incoming_edges(ir: &Ir, region: Region) -> HashMap<Block, Vec<Edge>> {
    let mut edges = HashMap::<_, Vec<_>>::default();
    for branch in region.blocks(ir).filter_map(|block| block.last(ir)) {
        for (index, &successor) in branch.successors(ir).iter().enumerate() {
            edges.entry(successor).or_default().push((branch, index));
        }
    }
    edges
}

/// What `block` does, provided that it has no regions and that its values are not used elsewhere.
fn describe<'c>(ir: &Ir<'c>, block: Block) -> Option<Vec<Token<'c>>> {
    let defined = block.arguments(ir).iter().copied().chain(block.operations(ir).flat_map(|op| op.results(ir)));
    let own: HashMap<Value, usize> = defined.zip(0..).collect();
    own.keys().flat_map(|value| value.users(ir)).all(|user| user.parent_block(ir) == Some(block)).then_some(())?;
    let mut tokens = vec![Token::Defines(block.argument_types(ir))];
    for op in block.operations(ir) {
        op.regions(ir).iter().all(|region| region.entry(ir).is_none()).then_some(())?;
        tokens.extend([
            Token::Operation(op.name(ir), op.discardable_attributes(ir)),
            Token::Defines(op.result_types(ir)),
        ]);
        tokens.extend(op.properties(ir).iter().copied().map(Token::Property));
        let operand = |value: &Value| own.get(value).map_or(Token::UsesOutside(value.ty(ir)), |&at| Token::UsesOwn(at));
        tokens.extend(op.operands(ir).iter().map(operand));
        tokens.extend(op.successors(ir).iter().copied().map(Token::Successor));
    }
    Some(tokens)
}

fn merge_alike(ir: &mut Ir, region: Region) -> bool {
    let (mut numbers, mut groups) = (HashMap::default(), Vec::<Vec<Block>>::new());
    for (block, description) in region.blocks(ir).skip(1).filter_map(|block| Some((block, describe(ir, block)?))) {
        let number = *numbers.entry(description).or_insert(groups.len());
        match groups.get_mut(number) {
            Some(group) => group.push(block),
            None => groups.push(vec![block]),
        }
    }
    // Going backwards, a group is usually merged before the branches into it are.
    let edges = incoming_edges(ir, region);
    let groups = groups.iter().rev().filter(|group| group.len() > 1);
    groups.fold(false, |changed, group| changed | merge(ir, group, &edges).is_some())
}

/// Makes the first of `blocks` stand for all, with an argument for each operand in which they differ.
fn merge(ir: &mut Ir, blocks: &[Block], edges: &HashMap<Block, Vec<Edge>>) -> Option<()> {
    let leader = blocks[0];
    let operands = |block: &Block| -> Vec<_> {
        block.operations(ir).flat_map(|op| (0..op.operands(ir).len()).map(move |position| (op, position))).collect()
    };
    let value = |(op, position): (Operation, usize)| op.operands(ir)[position];
    let rows: Vec<_> = blocks.iter().map(operands).collect();
    let (mut columns, mut numbers, mut differing) = (Vec::<Values>::new(), HashMap::default(), Vec::new());
    for (index, &operand) in rows[0].iter().enumerate() {
        let column: Values = rows.iter().map(|row| value(row[index])).collect();
        if column[0].parent_block(ir) != Some(leader) && column.iter().any(|&other| other != column[0]) {
            let number = *numbers.entry(column.clone()).or_insert(columns.len());
            columns.extend((number == columns.len()).then_some(column));
            differing.push((operand, number));
        }
    }
    let into = |block: &Block| edges.get(block).into_iter().flatten().copied();
    let can_pass = |(branch, index): Edge| {
        branch.successor_operand_range(ir, index).is_some() || branch.parent_block(ir).is_none()
    };
    (columns.is_empty() || blocks.iter().flat_map(into).all(can_pass)).then_some(())?;
    let arguments: Values =
        columns.iter().map(|column| ir.add_argument(leader, column[0].ty(ir), column[0].location(ir))).collect();
    differing.into_iter().for_each(|((op, position), number)| ir.set_operand(op, position, arguments[number]));
    for (row, block) in blocks.iter().enumerate() {
        for (branch, index) in into(block) {
            if branch.parent_block(ir).is_none() {
                continue;
            }
            ir.set_successor(branch, index, leader);
            if !columns.is_empty() {
                let mut passed = Values::from(branch.successor_operands(ir, index));
                passed.extend(columns.iter().map(|column| column[row]));
                ir.set_successor_operands(branch, index, &passed);
            }
        }
    }
    blocks[1..].iter().for_each(|&block| ir.erase_block(block));
    Some(())
}

fn drop_fixed_arguments(ir: &mut Ir, region: Region) -> bool {
    let (edges, mut changed) = (incoming_edges(ir, region), false);
    for block in region.blocks(ir).collect::<Vec<_>>() {
        let Some(edges) = edges.get(&block) else { continue };
        let arguments = Values::from(block.arguments(ir));
        let stays = |(position, argument)| {
            let mut passed = edges.iter().map(|&(op, index)| op.successor_operands(ir, index).get(position).copied());
            let only =
                passed.next().flatten().filter(|&first| first != argument && passed.all(|other| other == Some(first)));
            only.map(|value| ir.replace_uses(argument, value)).is_none()
        };
        let keep: Vec<_> = arguments.into_iter().enumerate().map(stays).collect();
        changed |= retain_arguments(ir, block, edges, &keep);
    }
    changed
}

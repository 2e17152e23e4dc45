//! Jumps, two-way branches and assertions.

use terrace_ir::declare::prelude::*;

use crate::arith::ArithBuilder;

operations! {
    /// Stops the run with a message unless a condition holds.
    AssertOp = "cf.assert"(condition: one(BOOL)) attributes(message "msg": required(Bytes)) {
        effects: [(Write, "")],
        format: " $condition, $message$attributes",
        example: "cf.assert %ok, \"the sizes differ\"",
        canonicalize: [pattern!(erase_true_assertion)],
    }

    /// Jumps to a block.
    BranchOp = "cf.br"(arguments: many(ANY)) successors(dest: one(arguments)) {
        traits: PURE | TERMINATOR | FORWARDS,
        format: " $dest{($arguments : $type(arguments))}$attributes",
        example: "cf.br ^next(%x : i32)\n^next(%y: i32):",
        canonicalize: [pattern!(merge_into_only_predecessor), pattern!(skip_empty_successor)],
    }

    /// Jumps to one of two blocks, by a condition.
    CondBranchOp = "cf.cond_br"(condition: one(BOOL), true_arguments: many(ANY), false_arguments: many(ANY))
        attributes(branch_weights: optional(I32Array))
        successors(true_dest: one(true_arguments), false_dest: one(false_arguments))
    {
        traits: PURE | TERMINATOR | FORWARDS,
        format: " $condition{ weights($branch_weights)}, $true_dest{($true_arguments : $type(true_arguments))}, \
                 $false_dest{($false_arguments : $type(false_arguments))}$attributes",
        example: "cf.cond_br %c, ^next(%x : i32), ^next(%y : i32)\n^next(%z: i32):",
        verify: verify_weights,
        canonicalize: [pattern!(take_known_branch), pattern!(skip_empty_successor), pattern!(merge_equal_successors)],
    }
}

fn verify_weights(ir: &Ir, op: CondBranchOp) -> Result {
    let Some(weights) = op.branch_weights(ir).filter(|weights| !weights.is_empty()) else { return Ok(()) };
    ensure!(ir, op, weights.len() == 2, "needs a weight for each of its two successors");
    ensure!(ir, op, weights != [0, 0], "cannot have only zero weights");
    Ok(())
}

fn erase_true_assertion(b: &mut Builder, op: AssertOp) -> Option<()> {
    op.condition(b).constant(b)?.as_bool(b)?.then(|| b.erase(op))
}

/// Replaces a branch by a jump to its successor `index`.
pub(super) fn jump_to_successor(b: &mut Builder, op: Operation, index: usize) {
    let (dest, arguments) = (op.successors(b)[index], Values::from(op.successor_operands(b, index)));
    BranchOp::build(b, &arguments).to(&[dest]).finish();
    b.erase(op);
}

fn merge_into_only_predecessor(b: &mut Builder, op: BranchOp) -> Option<()> {
    let (block, dest, arguments) = (op.parent_block(b)?, op.dest(b), Values::from(op.arguments(b)));
    let is_cyclic = dest == block || arguments.iter().any(|argument| argument.parent_block(b) == Some(dest));
    (dest.predecessor_count(b) == 1 && !is_cyclic).then(|| {
        b.erase(op);
        b.inline_block(dest, InsertionPoint::at_end(block), &arguments);
    })
}

/// A branch to a block that only jumps on goes straight to where that leads.
pub(super) fn skip_empty_successor(b: &mut Builder, op: Operation) -> Option<()> {
    let forwarding = |block: Block| {
        let jump = block.first(b)?.cast::<BranchOp>(b)?;
        block.arguments(b).iter().all(|argument| argument.users(b).all(|user| user == *jump)).then_some(jump)
    };
    let (index, jump) =
        op.successors(b).iter().enumerate().find_map(|(index, &block)| Some((index, forwarding(block)?)))?;
    // Blocks that only jump to each other in a ring must be left as they are.
    let mut seen = HashSet::default();
    std::iter::successors(Some(jump), |jump| forwarding(jump.dest(b))).all(|jump| seen.insert(jump)).then_some(())?;
    let mut mapping = Mapping::default();
    mapping.extend(op.successors(b)[index].arguments(b), op.successor_operands(b, index));
    let (dest, arguments) = (jump.dest(b), mapping.values(jump.arguments(b)));
    b.set_successor(op, index, dest);
    b.set_successor_operands(op, index, &arguments);
    Some(())
}

fn take_known_branch(b: &mut Builder, op: CondBranchOp) -> Option<()> {
    let holds = op.condition(b).constant(b)?.as_bool(b)?;
    jump_to_successor(b, *op, usize::from(!holds));
    Some(())
}

fn merge_equal_successors(b: &mut Builder, op: CondBranchOp) -> Option<()> {
    let (dest, condition) = (op.true_dest(b), op.condition(b));
    let (yes, no) = (Values::from(op.true_arguments(b)), Values::from(op.false_arguments(b)));
    (dest == op.false_dest(b) && (yes == no || dest.predecessor_count(b) == 2)).then(|| {
        let arguments: Values = yes.iter().zip(no).map(|(&yes, no)| b.select(condition, yes, no)).collect();
        BranchOp::build(b, &arguments).to(&[dest]).finish();
        b.erase(op);
    })
}

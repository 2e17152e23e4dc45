//! Jumps, two-way branches and assertions.

use terrace_ir::declare::prelude::*;

use super::canonicalize::*;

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
        canonicalize: [pattern!(merge_into_only_predecessor), pattern!(skip_empty_successors)],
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
        canonicalize: [
            pattern!(take_known_branch), pattern!(skip_empty_successors), pattern!(merge_equal_successors),
            pattern!(propagate_condition), pattern!(avoid_unreachable),
        ],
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

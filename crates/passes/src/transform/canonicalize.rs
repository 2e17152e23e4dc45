//! `canonicalize`: folds, erases what is dead, and applies each operation's canonical patterns.
//!
//! ```mlir
//! %0 = arith.addi %x, %c1 : i32         %0 = arith.addi %x, %c3 : i32
//! %1 = arith.addi %0, %c2 : i32    =>   return %0 : i32
//! %2 = arith.muli %1, %c1 : i32
//! return %2 : i32
//! ```

use terrace_ir::pass::{OptionKind, Pass, PassContext, PassOption, Scope};
use terrace_ir::prelude::*;
use terrace_ir::rewrite::{GreedyOptions, PatternSet};

/// The pass.
pub static CANONICALIZE: Pass = Pass {
    name: "canonicalize",
    summary: "Folds constants, erases dead operations and brings the rest to canonical form.",
    options: &[
        PassOption {
            name: "top-down",
            summary: "Start each round from the first operation.",
            kind: OptionKind::Flag,
            default: "true",
        },
        PassOption {
            name: "region-simplify",
            summary: "Whether to remove unreachable blocks and unused block arguments.",
            kind: OptionKind::Choice(&["disabled", "normal"]),
            default: "normal",
        },
        PassOption {
            name: "max-iterations",
            summary: "The most rounds, or -1.",
            kind: OptionKind::Integer,
            default: "10",
        },
        PassOption {
            name: "max-num-rewrites",
            summary: "The most patterns in a round, or -1.",
            kind: OptionKind::Integer,
            default: "-1",
        },
        PassOption {
            name: "test-convergence",
            summary: "Fail if the limits are reached.",
            kind: OptionKind::Flag,
            default: "false",
        },
    ],
    scope: Scope::Local,
    run,
};

fn run(pass: &mut PassContext, root: Operation) -> Result {
    let limit = |name| pass.integer(name).try_into().unwrap_or(usize::MAX);
    let options = GreedyOptions {
        top_down: pass.flag("top-down"),
        simplify_regions: pass.option("region-simplify") != "disabled",
        max_rounds: limit("max-iterations"),
        max_rewrites: limit("max-num-rewrites"),
    };
    let is_at_rest = pass.apply_greedily(root, &PatternSet::canonical(), options);
    ensure!(
        pass,
        root,
        is_at_rest || !pass.flag("test-convergence"),
        "was still changing when `canonicalize` reached its limits"
    );
    Ok(())
}

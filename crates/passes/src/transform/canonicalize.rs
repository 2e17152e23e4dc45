//! `canonicalize`: folds, erases what is dead, and applies each operation's canonical patterns.
//!
//! ```mlir
//! %0 = arith.addi %x, %c1 : i32         %0 = arith.addi %x, %c3 : i32
//! %1 = arith.addi %0, %c2 : i32    =>   return %0 : i32
//! %2 = arith.muli %1, %c1 : i32
//! return %2 : i32
//! ```

use terrace_ir::did_you_mean;
use terrace_ir::pass::prelude::*;

/// The pass.
pub static CANONICALIZE: Pass = Pass {
    name: "canonicalize",
    summary: "Folds constants, erases dead operations and brings the rest to canonical form.",
    options: &[
        PassOption::new("top-down", OptionKind::Flag, "true", "Start each round from the first operation."),
        PassOption::new(
            "region-simplify",
            OptionKind::Choice(&["disabled", "normal", "aggressive"]),
            "normal",
            "`normal` removes the block arguments that nothing needs; `aggressive` also merges blocks that are alike.",
        ),
        PassOption::new("max-iterations", OptionKind::Integer, "10", "The most rounds, or -1."),
        PassOption::new("max-num-rewrites", OptionKind::Integer, "-1", "The most patterns in a round, or -1."),
        PassOption::flag("test-convergence", "Fail if the limits are reached."),
        PassOption::new("disable-patterns", OptionKind::Text, "", "The patterns to leave out, by Terrace's names."),
        PassOption::new("enable-patterns", OptionKind::Text, "", "The only patterns to apply, by Terrace's names."),
    ],
    scope: Scope::Local,
    run,
};

fn run(pass: &mut PassContext, root: Operation) -> Result {
    let limit = |name| pass.integer(name).try_into().unwrap_or(usize::MAX);
    let options = GreedyOptions {
        confirms: true,
        top_down: pass.flag("top-down"),
        simplify_regions: pass.option("region-simplify") != "disabled",
        merge_blocks: pass.option("region-simplify") == "aggressive",
        max_rounds: limit("max-iterations"),
        max_rewrites: limit("max-num-rewrites"),
    };
    let patterns = chosen_patterns(pass, &pass.list("enable-patterns"), &pass.list("disable-patterns"))?;
    let is_at_rest = pass.apply_greedily(root, &patterns, options);
    ensure!(
        pass,
        root,
        is_at_rest || !pass.flag("test-convergence"),
        "was still changing when `canonicalize` reached its limits"
    );
    Ok(())
}

fn chosen_patterns(ctx: &Context, enabled: &[String], disabled: &[String]) -> Result<PatternSet> {
    if enabled.is_empty() && disabled.is_empty() {
        return Ok(PatternSet::canonical());
    }
    let declarations = ctx.declarations();
    let all: Vec<_> =
        declarations.flat_map(|root| root.canonicalize.iter().map(move |&pattern| (root, pattern))).collect();
    let label = |name: &'static str| name.rsplit(':').next().unwrap_or(name).trim();
    let labels = || all.iter().map(|(_, pattern)| label(pattern.name));
    if let Some(unknown) = enabled.iter().chain(disabled).find(|&name| !labels().any(|known| known == name)) {
        let error = Diagnostic::error(format_args!("`canonicalize` has no pattern `{unknown}`"));
        return Err(error.hint(did_you_mean(unknown, labels())));
    }
    let is_in = |list: &[String], pattern: &Pattern| list.iter().any(|name| name == label(pattern.name));
    let chosen =
        all.iter().filter(|(_, pattern)| (enabled.is_empty() || is_in(enabled, pattern)) && !is_in(disabled, pattern));
    Ok(chosen.fold(PatternSet::default(), |set, &(root, pattern)| set.with(root, pattern)))
}

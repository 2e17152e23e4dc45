//! `simplify`: the part of `canonicalize` that cannot undo a lowering. Upstream's canonical forms
//! are free to bring back operations and types that machine form does not have.

use std::sync::LazyLock;

use terrace_dialects::{arith, cf, func, machine, scf};
use terrace_ir::pass::prelude::*;

/// The pass.
pub static SIMPLIFY: Pass = Pass {
    name: "simplify",
    summary: "Folds, erases what is dead, and tidies control flow, sums and products.",
    options: &[],
    scope: Scope::Local,
    run: |pass, root| {
        pass.share_constants();
        pass.apply_greedily(root, &PATTERNS, GreedyOptions { confirms: false, ..GreedyOptions::default() });
        Ok(())
    },
};

static PATTERNS: LazyLock<PatternSet> = LazyLock::new(|| {
    let control = [&cf::DIALECT, &func::DIALECT, &machine::DIALECT, &scf::DIALECT];
    let arithmetic = [arith::AddIOp::DECLARATION, arith::SubIOp::DECLARATION, arith::MulIOp::DECLARATION];
    let declarations = control.into_iter().flat_map(|dialect| dialect.declarations()).chain(arithmetic);
    declarations.fold(PatternSet::default(), |set, declaration| {
        declaration.canonicalize.iter().fold(set, |set, &pattern| set.with(declaration, pattern))
    })
});

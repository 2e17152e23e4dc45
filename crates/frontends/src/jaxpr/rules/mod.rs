//! The standard rules, a file for each family of primitives.

/// Lists rules as `"primitive" => function, "What it makes.";`.
macro_rules! rules {
    ($($($primitive:literal)|+ => $rule:expr, $summary:expr;)*) => {
        pub const RULES: super::Table = &[$($(($primitive, $summary, $rule),)+)*];
    };
}

mod calls;
mod collectives;
mod comparisons;
mod control;
mod conversions;
mod cumulative;
mod debug;
mod elementwise;
mod formula;
mod functions;
mod identities;
mod indexing;
mod linalg;
mod operand;
mod products;
mod random;
mod reductions;
mod shapes;
mod slices;
mod slide;
mod sorting;
mod special;
mod stacks;
mod windows;

use terrace_ir::{Builder, Result, Values};

use super::RuleContext;

/// Primitives, each with the summary of its rule, and the rule.
type Table = &'static [(&'static str, &'static str, fn(&mut Builder, &RuleContext) -> Result<Values>)];

pub const ALL: &[Table] = &[
    calls::RULES,
    control::RULES,
    debug::RULES,
    random::RULES,
    linalg::RULES,
    special::RULES,
    collectives::RULES,
    elementwise::RULES,
    comparisons::RULES,
    conversions::RULES,
    functions::RULES,
    identities::RULES,
    shapes::RULES,
    slices::RULES,
    cumulative::RULES,
    indexing::RULES,
    products::RULES,
    reductions::RULES,
    sorting::RULES,
    windows::RULES,
];

/// What a rule with one result gives.
fn one(value: terrace_ir::Value) -> Result<Values> {
    Ok(terrace_ir::smallvec![value])
}

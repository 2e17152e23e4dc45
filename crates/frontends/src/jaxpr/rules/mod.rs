//! The standard rules, a file for each family of primitives.

/// Lists rules as `"primitive" => function, "What it makes.";`.
macro_rules! rules {
    ($($($primitive:literal)|+ => $rule:expr, $summary:expr;)*) => {
        pub const RULES: super::Table = &[$($(($primitive, $summary, $rule),)+)*];
    };
}

mod calls;
mod comparisons;
mod conversions;
mod elementwise;
mod functions;
mod identities;
mod operand;
mod shapes;
mod slices;

use terrace_ir::{Builder, Result, Values};

use super::RuleContext;

/// Primitives, each with the summary of its rule, and the rule.
type Table = &'static [(&'static str, &'static str, fn(&mut Builder, &RuleContext) -> Result<Values>)];

pub const ALL: &[Table] = &[
    calls::RULES,
    elementwise::RULES,
    comparisons::RULES,
    conversions::RULES,
    functions::RULES,
    identities::RULES,
    shapes::RULES,
    slices::RULES,
];

/// What a rule with one result gives.
fn one(value: terrace_ir::Value) -> Result<Values> {
    Ok(terrace_ir::smallvec![value])
}

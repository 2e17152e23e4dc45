//! The attributes of CHLO. Its enumerations have the same cases as StableHLO's, in the same order.

use terrace_ir::declare::AttributeField;
use terrace_ir::declare::prelude::*;

use crate::stablehlo::records::records;
use crate::stablehlo::words::spaced;

pub(super) const SYNTAX: &[Syntax<Attribute>] = &[
    spaced::<ComparisonDirection>(ComparisonDirection::SYNTAX, "#chlo<comparison_direction LT>"),
    spaced::<ComparisonType>(ComparisonType::SYNTAX, "#chlo<comparison_type TOTALORDER>"),
    spaced::<Precision>(Precision::SYNTAX, "#chlo<precision HIGHEST>"),
    RaggedDotDimensions::SYNTAX,
];

enumeration! {
    /// What a comparison asks.
    ComparisonDirection in "chlo.comparison_direction" { Eq = "EQ", Ne = "NE", Ge = "GE", Gt = "GT", Le = "LE", Lt = "LT" }
}

enumeration! {
    /// How a comparison reads its operands.
    ComparisonType in "chlo.comparison_type" {
        NoType = "NOTYPE", Float = "FLOAT", TotalOrder = "TOTALORDER", Signed = "SIGNED", Unsigned = "UNSIGNED",
    }
}

enumeration! {
    /// How much accuracy an accelerator may give up for speed in a product.
    Precision in "chlo.precision" { Default = "DEFAULT", High = "HIGH", Highest = "HIGHEST" }
}

records! {
    /// Which dimensions of the operands of a ragged product are paired up, and which are split into groups.
    #[derive(Default)]
    RaggedDotDimensions<'c> as RaggedDotDimensions<'static> = "chlo.ragged_dot"
        "<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1], lhs_ragged_dimensions = [0], rhs_group_dimensions = [0]>"
    {
        /// The dimensions of the left operand that lead the result.
        lhs_batching "lhs_batching_dimensions": &'c [i64] as I64Array = "array<i64>",
        /// Their partners in the right operand.
        rhs_batching "rhs_batching_dimensions": &'c [i64] as I64Array = "array<i64>",
        /// The dimensions of the left operand that are summed over.
        lhs_contracting "lhs_contracting_dimensions": &'c [i64] as I64Array = "array<i64>",
        /// Their partners in the right operand.
        rhs_contracting "rhs_contracting_dimensions": &'c [i64] as I64Array = "array<i64>",
        /// The one dimension of the left operand that is split into groups.
        lhs_ragged "lhs_ragged_dimensions": &'c [i64] as I64Array = "array<i64>",
        /// The dimension of the right operand, if any, that has an index for each group.
        rhs_group "rhs_group_dimensions": &'c [i64] as I64Array = "array<i64>",
    }
}

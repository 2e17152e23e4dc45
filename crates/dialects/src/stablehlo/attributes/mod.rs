//! The attributes of StableHLO, each with a Rust type that reads and makes it.

mod convolution;
mod lists;
pub(crate) mod records;
pub(crate) mod words;

use terrace_ir::declare::prelude::*;

pub use self::convolution::ConvolutionDimensions;
pub(crate) use self::lists::{F32, Flags, IntegerTable, Precisions};
pub use self::lists::{F64, Pairs};
pub use self::records::{
    ChannelHandle, DotAlgorithm, DotDimensions, GatherDimensions, OutputOperandAlias, ResultAccuracy, ScatterDimensions,
};
use self::words::spaced;
pub use self::words::{
    ComparisonDirection, ComparisonType, FftType, Precision, ResultAccuracyMode, RngAlgorithm, RngDistribution,
    Transpose,
};
use super::types::BOUNDS_NAME;

pub(super) const MESH_GROUPS: &str = "stablehlo.replica_group_mesh_axes";

pub(super) const SYNTAX: &[Syntax<Attribute>] = &[
    spaced::<ComparisonDirection>(ComparisonDirection::SYNTAX, "#stablehlo<comparison_direction LT>"),
    spaced::<ComparisonType>(ComparisonType::SYNTAX, "#stablehlo<comparison_type TOTALORDER>"),
    spaced::<Precision>(Precision::SYNTAX, "#stablehlo<precision HIGHEST>"),
    spaced::<FftType>(FftType::SYNTAX, "#stablehlo<fft_type RFFT>"),
    spaced::<Transpose>(Transpose::SYNTAX, "#stablehlo<transpose ADJOINT>"),
    spaced::<RngDistribution>(RngDistribution::SYNTAX, "#stablehlo<rng_distribution NORMAL>"),
    spaced::<RngAlgorithm>(RngAlgorithm::SYNTAX, "#stablehlo<rng_algorithm PHILOX>"),
    ResultAccuracyMode::SYNTAX,
    ResultAccuracy::SYNTAX,
    DotDimensions::SYNTAX,
    DotAlgorithm::SYNTAX,
    GatherDimensions::SYNTAX,
    ScatterDimensions::SYNTAX,
    ConvolutionDimensions::SYNTAX,
    ChannelHandle::SYNTAX,
    OutputOperandAlias::SYNTAX,
    Syntax::new(MESH_GROUPS, |p| parse_verbatim(p, MESH_GROUPS), print_verbatim).described(
        "Groups of processes, given by the axes of a mesh along which each lies.",
        "#stablehlo.replica_group_mesh_axes<mesh = @mesh, axes = [#stablehlo.axis_ref<name = \"x\">]>",
    ),
    Syntax::new("stablehlo.type_extensions", parse_extensions, |_, _| {})
        .described("An older spelling of `#stablehlo.bounds`.", "#stablehlo.type_extensions<bounds = [8, ?]>"),
    Syntax::new(BOUNDS_NAME, |p| parse_bounds(p, "<", ">"), print_bounds).described(
        "An encoding that gives the greatest size of each dynamic dimension of a tensor.",
        "#stablehlo.bounds<8, ?>",
    ),
];

/// Keeps `<…>` as text: nothing on one device looks inside.
fn parse_verbatim(p: &mut Parser, name: &'static str) -> Result<Attribute> {
    let text = if p.is("<") { p.bracketed_text(p.here(), true)? } else { return Err(p.missing("`<`")) };
    Ok(p.dialect_attribute(name, &[text.into_attribute(p)]))
}

fn print_verbatim(p: &mut Printer, parameters: &[Attribute]) {
    p.text(parameters[0].as_str(p.ir.ctx).unwrap_or_default());
}

fn parse_extensions(p: &mut Parser) -> Result<Attribute> {
    p.between("<", ">", |p| p.expect_all(&["bounds", "="]).and_then(|()| parse_bounds(p, "[", "]")))
}

fn parse_bounds(p: &mut Parser, open: &str, close: &str) -> Result<Attribute> {
    let bounds = p.list(open, close, Parser::integer_or_dynamic)?;
    Ok(p.dialect_attribute(BOUNDS_NAME, &[bounds.into_attribute(p)]))
}

fn print_bounds(p: &mut Printer, parameters: &[Attribute]) {
    let bounds = parameters[0].as_dense_array(p.ir.ctx, Type::I64).unwrap_or_default();
    p.text("<").list(bounds, |p, &bound| p.integer_or_dynamic(bound)).text(">");
}

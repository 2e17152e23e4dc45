//! The roles of a convolution's dimensions, written `[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]`.

use terrace_ir::declare::AttributeField;
use terrace_ir::declare::prelude::*;

use super::records;

const NAME: &str = "stablehlo.conv";

/// The letters of the two dimensions that are not spatial in the input, the kernel and the output.
const LETTERS: [[&str; 2]; 3] = [["b", "f"], ["i", "o"], ["b", "f"]];

/// Which dimension of a convolution's input, kernel and output has each role.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[expect(missing_docs, reason = "each field is named after its tensor and its role")]
pub struct ConvolutionDimensions<'c> {
    pub input_batch: i64,
    pub input_feature: i64,
    pub input_spatial: &'c [i64],
    pub kernel_input_feature: i64,
    pub kernel_output_feature: i64,
    pub kernel_spatial: &'c [i64],
    pub output_batch: i64,
    pub output_feature: i64,
    pub output_spatial: &'c [i64],
}

impl<'c> ConvolutionDimensions<'c> {
    pub(super) const SYNTAX: Syntax<Attribute> = Syntax::new(
        NAME,
        |p| p.between("<", ">", parse_either),
        |p, parameters| {
            let attribute = p.dialect_attribute(NAME, parameters);
            ConvolutionDimensions::print(p.text("<"), attribute);
            p.text(">");
        },
    )
    .described(
        "Which dimensions of a convolution's input, kernel and output are the batch, the features and space.",
        "#stablehlo.conv<[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]>",
    );

    /// For the input, the kernel and the output: the two dimensions that have letters, and the spatial ones.
    pub fn layouts(self) -> [([i64; 2], &'c [i64]); 3] {
        [
            ([self.input_batch, self.input_feature], self.input_spatial),
            ([self.kernel_input_feature, self.kernel_output_feature], self.kernel_spatial),
            ([self.output_batch, self.output_feature], self.output_spatial),
        ]
    }
}

impl IntoAttribute for ConvolutionDimensions<'_> {
    fn into_attribute(self, ctx: &Context) -> Attribute {
        ctx.dialect_attribute(
            NAME,
            self.layouts().map(|(letters, spatial)| parameters(ctx, letters, spatial)).as_flattened(),
        )
    }
}

impl AttributeClass for ConvolutionDimensions<'static> {
    type Value<'c> = ConvolutionDimensions<'c>;
    const SUMMARY: &'static str = "a `#stablehlo.conv`";

    fn get(ctx: &Context, attribute: Attribute) -> Option<Self::Value<'_>> {
        let parameters = attribute.parameters(ctx, NAME)?;
        let (one, many) = (|at: usize| I64::get(ctx, parameters[at]), |at: usize| I64Array::get(ctx, parameters[at]));
        Some(ConvolutionDimensions {
            input_batch: one(0)?,
            input_feature: one(1)?,
            input_spatial: many(2)?,
            kernel_input_feature: one(3)?,
            kernel_output_feature: one(4)?,
            kernel_spatial: many(5)?,
            output_batch: one(6)?,
            output_feature: one(7)?,
            output_spatial: many(8)?,
        })
    }

    fn parse(p: &mut Parser) -> Result<Attribute> {
        let input = parse_layout(p, LETTERS[0])?;
        let kernel = p.between("x", "->", |p| parse_layout(p, LETTERS[1]))?;
        let output = parse_layout(p, LETTERS[2])?;
        Ok(p.dialect_attribute(NAME, [input, kernel, output].as_flattened()))
    }

    fn print(p: &mut Printer, attribute: Attribute) {
        let ctx = p.ir.ctx;
        let Some(dimensions) = Self::get(ctx, attribute) else { return };
        let layouts = dimensions.layouts().into_iter().zip(LETTERS);
        match layouts
            .map(|((named, spatial), letters)| layout_text(letters, named, spatial))
            .collect::<Option<Vec<_>>>()
        {
            Some(texts) => _ = p.display(format_args!("[{}]x[{}]->[{}]", texts[0], texts[1], texts[2])),
            None => records::print_fields(p.text("raw "), attribute.parameters(ctx, NAME).unwrap_or_default(), RAW),
        }
    }
}

macro_rules! raw_fields {
    ($($key:literal $class:ident $default:literal,)*) => { &[$(AttributeField::of::<$class>($key, $key, false, Some($default))),*] };
}

/// The fields of the form that starts with `raw`, which can also hold numbers that make no sense.
const RAW: &[AttributeField] = raw_fields![
    "input_batch_dimension" I64 "0", "input_feature_dimension" I64 "0", "input_spatial_dimensions" I64Array "array<i64>",
    "kernel_input_feature_dimension" I64 "0", "kernel_output_feature_dimension" I64 "0", "kernel_spatial_dimensions" I64Array "array<i64>",
    "output_batch_dimension" I64 "0", "output_feature_dimension" I64 "0", "output_spatial_dimensions" I64Array "array<i64>",
];

fn parse_either(p: &mut Parser) -> Result<Attribute> {
    if p.eat("raw") { records::parse_fields(p, NAME, RAW) } else { ConvolutionDimensions::parse(p) }
}

fn parameters(ctx: &Context, [first, second]: [i64; 2], spatial: &[i64]) -> [Attribute; 3] {
    [first.into_attribute(ctx), second.into_attribute(ctx), spatial.into_attribute(ctx)]
}

fn parse_layout(p: &mut Parser, letters: [&str; 2]) -> Result<[Attribute; 3]> {
    let location = p.here();
    // The letters count as roles 0 and 1, and the spatial dimensions follow.
    let role = |p: &mut Parser| match letters.iter().position(|letter| p.eat(letter)) {
        Some(letter) => Ok(letter as i64),
        None if p.token_kind() == TokenKind::Integer => Ok(p.integer()?.saturating_add(2)),
        None => Err(p.unexpected(format_args!("`{}`, `{}` or a number", letters[0], letters[1]))),
    };
    let mut roles: Vec<(i64, i64)> = p.list("[", "]", role)?.into_iter().zip(0..).collect();
    roles.sort_unstable();
    let dimensions: Vec<i64> = roles.iter().map(|&(_, dimension)| dimension).collect();
    match dimensions[..] {
        [first, second, ref spatial @ ..] if roles.iter().zip(0..).all(|(&(role, _), expected)| role == expected) => {
            Ok(parameters(p, [first, second], spatial))
        }
        _ => Err(p.error_at(
            location,
            format_args!("this needs `{}`, `{}` and the numbers from 0, each once", letters[0], letters[1]),
        )),
    }
}

/// `b, 0, 1, f`, if every dimension has one role.
fn layout_text(letters: [&str; 2], named: [i64; 2], spatial: &[i64]) -> Option<String> {
    let mut words = vec![None; spatial.len() + 2];
    let roles = letters.map(String::from).into_iter().chain((0..).map(|number: usize| number.to_string()));
    for (&dimension, role) in named.iter().chain(spatial).zip(roles) {
        *words.get_mut(usize::try_from(dimension).ok()?)? = Some(role);
    }
    Some(words.into_iter().collect::<Option<Vec<_>>>()?.join(", "))
}

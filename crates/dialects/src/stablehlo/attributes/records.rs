//! Attributes that are written `<key = value, …>`, and the structs that stand for them.

use terrace_ir::declare::AttributeField;
use terrace_ir::declare::prelude::*;
use terrace_ir::parse::parse_attribute;

use super::{F64, ResultAccuracyMode};

/// Declares a struct that is also an attribute and its class. A field with `= "text"` may be left
/// out, and is not printed when it has that value.
macro_rules! records {
    ($(
        $(#[doc = $doc:expr])+ $(#[derive($derived:ident)])?
        $name:ident $(<$c:lifetime>)? as $class_name:ty = $attribute:literal $example:literal {
            $($(#[doc = $field_doc:expr])+ $field:ident $($key:literal)?: $ty:ty as $class:ty $(= $default:literal)?,)+
        }
    )*) => {$(
        $(#[doc = $doc])+
        #[derive(Clone, Copy, PartialEq, Debug $(, $derived)?)]
        pub struct $name $(<$c>)? {
            $($(#[doc = $field_doc])+ pub $field: $ty,)+
        }

        impl $class_name {
            const FIELDS: &'static [AttributeField] = &[$(AttributeField::of::<$class>(
                stringify!($field), [$($key,)? stringify!($field)][0], false, [$(Some($default),)? None][0],
            )),+];

            pub(crate) const SYNTAX: Syntax<Attribute> = Syntax::new(
                $attribute,
                |p| p.between("<", ">", |p| $crate::stablehlo::records::parse_fields(p, $attribute, Self::FIELDS)),
                |p, values| {
                    $crate::stablehlo::records::print_fields(p.text("<"), values, Self::FIELDS);
                    p.text(">");
                },
            )
            .described(concat!($($doc),+).trim_ascii(), concat!("#", $attribute, $example));
        }

        impl AttributeClass for $class_name {
            type Value<'c> = $name $(<$c>)?;
            const SUMMARY: &'static str = concat!("a `#", $attribute, "`");

            fn get(ctx: &Context, attribute: Attribute) -> Option<Self::Value<'_>> {
                let mut values = attribute.parameters(ctx, $attribute)?.iter();
                Some($name { $($field: <$class as AttributeClass>::get(ctx, *values.next()?)?),+ })
            }

            fn parse(p: &mut Parser) -> Result<Attribute> {
                if p.is("<") { (Self::SYNTAX.parse)(p) } else { p.attribute() }
            }

            fn print(p: &mut Printer, attribute: Attribute) {
                (Self::SYNTAX.print)(p, attribute.parameters(p.ir.ctx, $attribute).unwrap_or_default());
            }
        }

        impl $(<$c>)? IntoAttribute for $name $(<$c>)? {
            fn into_attribute(self, ctx: &Context) -> Attribute {
                ctx.dialect_attribute($attribute, &[$(self.$field.into_attribute(ctx)),+])
            }
        }
    )*};
}
pub(crate) use records;

records! {
    /// Which dimensions of the operands of a product are paired up.
    #[derive(Default)]
    DotDimensions<'c> as DotDimensions<'static> = "stablehlo.dot" "<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [0]>" {
        /// The dimensions of the left operand that lead the result.
        lhs_batching "lhs_batching_dimensions": &'c [i64] as I64Array = "array<i64>",
        /// Their partners in the right operand.
        rhs_batching "rhs_batching_dimensions": &'c [i64] as I64Array = "array<i64>",
        /// The dimensions of the left operand that are summed over.
        lhs_contracting "lhs_contracting_dimensions": &'c [i64] as I64Array = "array<i64>",
        /// Their partners in the right operand.
        rhs_contracting "rhs_contracting_dimensions": &'c [i64] as I64Array = "array<i64>",
    }

    /// How a product is to be computed from products of lower precision.
    DotAlgorithm as DotAlgorithm = "stablehlo.dot_algorithm" "<lhs_precision_type = bf16, rhs_precision_type = bf16, \
        accumulation_type = f32, lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = 3, \
        allow_imprecise_accumulation = false>"
    {
        /// What the left operand is rounded to.
        lhs_precision_type: Type as AnyType,
        /// What the right operand is rounded to.
        rhs_precision_type: Type as AnyType,
        /// The type of the sums.
        accumulation_type: Type as AnyType,
        /// Into how many parts the left operand is split.
        lhs_component_count: i64 as I64,
        /// Into how many parts the right operand is split.
        rhs_component_count: i64 as I64,
        /// How many products of parts are taken.
        num_primitive_operations: i64 as I64,
        /// Whether some sums may be taken in a lower precision.
        allow_imprecise_accumulation: bool as Bool,
    }

    /// How the dimensions of a gather's operand, indices and result correspond.
    #[derive(Default)]
    GatherDimensions<'c> as GatherDimensions<'static> = "stablehlo.gather"
        "<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>"
    {
        /// The dimensions of the result that run along a slice.
        offset_dims: &'c [i64] as I64Array = "array<i64>",
        /// The dimensions of the operand in which a slice has one element, and that the result lacks.
        collapsed_slice_dims: &'c [i64] as I64Array = "array<i64>",
        /// The dimensions of the operand that move in step with the indices.
        operand_batching_dims: &'c [i64] as I64Array = "array<i64>",
        /// Their partners in the indices.
        start_indices_batching_dims: &'c [i64] as I64Array = "array<i64>",
        /// The dimension of the operand that each number in an index is for.
        start_index_map: &'c [i64] as I64Array = "array<i64>",
        /// The dimension of the indices along which one index lies; their rank, if an index is one number.
        index_vector_dim: i64 as I64 = "0",
    }

    /// How the dimensions of a scatter's inputs, indices and updates correspond.
    #[derive(Default)]
    ScatterDimensions<'c> as ScatterDimensions<'static> = "stablehlo.scatter"
        "<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>"
    {
        /// The dimensions of the updates that run along a window.
        update_window_dims: &'c [i64] as I64Array = "array<i64>",
        /// The dimensions of the inputs in which a window has one element, and that the updates lack.
        inserted_window_dims: &'c [i64] as I64Array = "array<i64>",
        /// The dimensions of the inputs that move in step with the indices.
        input_batching_dims: &'c [i64] as I64Array = "array<i64>",
        /// Their partners in the indices.
        scatter_indices_batching_dims: &'c [i64] as I64Array = "array<i64>",
        /// The dimension of the inputs that each number in an index is for.
        scatter_dims_to_operand_dims: &'c [i64] as I64Array = "array<i64>",
        /// The dimension of the indices along which one index lies; their rank, if an index is one number.
        index_vector_dim: i64 as I64 = "0",
    }

    /// The accuracy that is asked of a function.
    ResultAccuracy as ResultAccuracy = "stablehlo.result_accuracy" "<ulps = 2, mode = #stablehlo.result_accuracy_mode<TOLERANCE>>" {
        /// The absolute tolerance, an `f64`.
        atol: Attribute as Tolerance = "0.0",
        /// The relative tolerance, an `f64`.
        rtol: Attribute as Tolerance = "0.0",
        /// The tolerance in units in the last place.
        ulps: i64 as I64 = "0",
        /// Whether those apply.
        mode: ResultAccuracyMode as FullMode,
    }

    /// The channel over which processes exchange data.
    ChannelHandle as ChannelHandle = "stablehlo.channel_handle" "<handle = 1, type = 2>" {
        /// Its number.
        handle: i64 as I64,
        /// 1 between devices, 2 to the host and 3 from it.
        kind "type": i64 as I64,
    }

    /// That a result of a custom call shares its buffer with an operand.
    OutputOperandAlias<'c> as OutputOperandAlias<'static> = "stablehlo.output_operand_alias"
        "<output_tuple_indices = [], operand_index = 0, operand_tuple_indices = []>"
    {
        /// The path to the tensor among the results.
        output_tuple_indices: &'c [i64] as I64Array,
        /// The operand.
        operand_index: i64 as I64,
        /// The path to the tensor within that operand.
        operand_tuple_indices: &'c [i64] as I64Array,
    }
}

attribute_classes! {
    Tolerance: Attribute = "an `f64`", |ctx, attribute| F64::get(ctx, attribute).map(|_| attribute), parse F64::parse, print F64::print;
    FullMode: ResultAccuracyMode = "a `#stablehlo.result_accuracy_mode`", |ctx, attribute| ResultAccuracyMode::get(ctx, attribute);
}

/// Reads `key = value, …` up to a `>`, with the keys in any order.
pub fn parse_fields(p: &mut Parser, name: &'static str, fields: &[AttributeField]) -> Result<Attribute> {
    let (start, mut values) = (p.here(), vec![None; fields.len()]);
    while !p.is(">") {
        let position = fields.iter().zip(&values).position(|(field, value)| p.is(field.key) && value.is_none());
        let position = position.ok_or_else(|| p.unexpected(format_args!("another field of `#{name}`")))?;
        let field = &fields[position];
        p.expect_all(&[field.key, "="])?;
        let (location, value) = (p.here(), p.nested(|p| (field.parse)(p))?);
        if !(field.accepts)(p, value) {
            return Err(p.error_at(location, format_args!("`{}` must be {}", field.key, field.summary)));
        }
        values[position] = Some(value);
        if !p.eat(",") {
            break;
        }
    }
    let complete = |(field, value): (&AttributeField, Option<Attribute>)| {
        let value = value.or_else(|| default(p, field));
        value.ok_or_else(|| p.error_at(start, format_args!("`#{name}` needs its `{}`", field.key)))
    };
    let values: Vec<_> = fields.iter().zip(values).map(complete).collect::<Result<_>>()?;
    Ok(p.dialect_attribute(name, &values))
}

/// Writes `key = value, …`.
pub fn print_fields(p: &mut Printer, values: &[Attribute], fields: &[AttributeField]) {
    let ctx = p.ir.ctx;
    let shown = fields.iter().zip(values).filter(|&(field, &value)| default(ctx, field) != Some(value));
    p.list(shown, |p, (field, &value)| {
        (field.print)(p.text(field.key).text(" = "), value);
        p
    });
}

fn default(ctx: &Context, field: &AttributeField) -> Option<Attribute> {
    parse_attribute(ctx, field.default?).ok()
}

//! Classes of builtin attributes that StableHLO uses: floats, tables of integers and lists of precisions.

use terrace_ir::declare::prelude::*;

use super::words::{Precision, Word};

/// The most rows in a table. One number can stand for a table of any size.
const MAX_ROWS: i64 = 1 << 16;

attribute_classes! {
    F32: f64 = "an `f32`", |ctx, attribute| float_of(ctx, attribute, Type::F32);
    F64: f64 = "an `f64`", |ctx, attribute| float_of(ctx, attribute, Type::F64),
        parse |p| p.attribute_of(Type::F64), print |p, number| _ = p.attribute_without_type(number);
    IntegerTable: Attribute = "a dense tensor of `i64`", |ctx, attribute| {
        attribute.as_dense(ctx).filter(|table| table.ty.element(ctx) == Type::I64).map(|_| attribute)
    };
    Flags: &'c [i64] = "an `array<i1>`", |ctx, attribute| BoolArray::get(ctx, attribute), parse parse_flags, print BoolArray::print;
    Precisions: Vec<Precision> = "an array of precisions", |ctx, attribute| ArrayOf::<Precision>::get(ctx, attribute),
        parse parse_precisions, print print_precisions;
}

/// Pairs of numbers, such as the padding below and above each dimension: a dense `tensor<Nx2xi64>`.
#[derive(Clone, Copy)]
pub struct Pairs<'a>(pub &'a [[i64; 2]]);

impl IntoAttribute for Pairs<'_> {
    fn into_attribute(self, ctx: &Context) -> Attribute {
        let ty = ctx.tensor_type(&[self.0.len() as i64, 2], Type::I64);
        ctx.dense_attribute(ty, self.0.as_flattened().iter().map(|&number| number as u128))
    }
}

impl AttributeClass for Pairs<'static> {
    type Value<'c> = Vec<[i64; 2]>;
    const SUMMARY: &'static str = "a dense `tensor<Nx2xi64>`";

    fn get(ctx: &Context, attribute: Attribute) -> Option<Vec<[i64; 2]>> {
        let table = IntegerTable::get(ctx, attribute)?.as_dense(ctx)?;
        let &[rows @ ..=MAX_ROWS, 2] = table.ty.shape(ctx) else { return None };
        Some((0..rows as usize).map(|row| [0, 1].map(|side| table.bits(2 * row + side) as i64)).collect())
    }

    fn parse(p: &mut Parser) -> Result<Attribute> {
        let pair =
            |p: &mut Parser| p.between("[", "]", |p| Ok([p.integer()?, p.expect(",").and_then(|()| p.integer())?]));
        Ok(Pairs(&p.list("[", "]", pair)?).into_attribute(p))
    }

    fn print(p: &mut Printer, attribute: Attribute) {
        let pairs = Self::get(p.ir.ctx, attribute).unwrap_or_default();
        p.text("[").list(pairs, |p, [low, high]| p.display(format_args!("[{low}, {high}]"))).text("]");
    }
}

fn float_of(ctx: &Context, attribute: Attribute, ty: Type) -> Option<f64> {
    attribute.as_float(ctx).filter(|_| attribute.ty(ctx) == Some(ty))
}

/// Older text has 0 and 1 for `false` and `true`.
fn parse_flags(p: &mut Parser) -> Result<Attribute> {
    let flag = |p: &mut Parser| {
        let position = ["false", "0", "true", "1"].iter().position(|word| p.eat(word));
        position.map(|position| -i64::from(position >= 2)).ok_or_else(|| p.unexpected("`true` or `false`"))
    };
    let flags = p.list("[", "]", flag)?;
    Ok(p.dense_array_attribute(Type::I1, &flags))
}

fn parse_precisions(p: &mut Parser) -> Result<Attribute> {
    let precisions = p.list("[", "]", Word::<Precision>::parse)?;
    Ok(p.array_attribute(precisions))
}

fn print_precisions(p: &mut Printer, attribute: Attribute) {
    let precisions = Precisions::get(p.ir.ctx, attribute).unwrap_or_default();
    p.text("[").list(precisions, |p, precision| p.text(precision.word())).text("]");
}

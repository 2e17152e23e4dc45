//! Complex numbers that are known when compiling: an operation, and an attribute.

use terrace_ir::declare::prelude::*;

use super::{COMPLEX, meaning};
use crate::arith;
use crate::scalar::{Inputs, Outcome, Scalar, Undefined};

operations! {
    /// Gives a complex number that is known when compiling.
    ConstantOp = "complex.constant"() -> (complex: one(COMPLEX)) attributes(value: required(Array)) {
        traits: PURE | CONSTANT,
        format: " $value$attributes : $type(complex)",
        example: "%cst = complex.constant [0.5 : f32, -1.0 : f32] : complex<f32>",
        result_name: |_, _, _| Some("cst".into()),
        verify: verify,
        interfaces: [&Scalar(bits)],
    }
}

/// `#complex.number<:f32 1.0, 2.0>`, whose parameters are its two parts and its type.
pub const NUMBER: Syntax<Attribute> = Syntax { typed: true, ..Syntax::new(NUMBER_NAME, parse_number, print_number) }
    .described("A complex number, by its real and imaginary parts.", "#complex.number<:f32 1.0, -0.5>");

const NUMBER_NAME: &str = "complex.number";

pub(crate) fn materialize(b: &mut Builder, value: Attribute, ty: Type) -> Option<Value> {
    match value.as_array(b).is_some_and(|parts| are_parts_of(b, parts, ty)) {
        true => Some(ConstantOp::build(b).with("value", value).returning(&[ty]).value()),
        false => arith::materialize(b, value, ty),
    }
}

fn bits(x: &Inputs) -> Outcome {
    let part = |position: usize| ConstantOp(x.op).value(x.ir)[position].splat_bits(x.ir).ok_or(Undefined::Unsupported);
    let width = Scalar::width(x.ir, x.result_type()).ok_or(Undefined::Unsupported)?;
    meaning::join(width / 2, part(0)?, part(1)?)
}

fn are_parts_of(ctx: &Context, parts: &[Attribute], ty: Type) -> bool {
    use AttributeKind::{Float, Integer, WideInteger};
    let fits = |part: &Attribute| {
        matches!(part.kind(ctx), Float { .. } | Integer { .. } | WideInteger { .. })
            && part.ty(ctx) == ty.complex_part(ctx)
    };
    parts.len() == 2 && parts.iter().all(fits)
}

fn verify(ir: &Ir, op: ConstantOp) -> Result {
    let ty = op.complex(ir).ty(ir);
    ensure!(
        ir,
        op,
        are_parts_of(ir, op.value(ir), ty),
        "needs a real and an imaginary part, both of type `{}`",
        ty.complex_part(ir).unwrap_or(ty).display(ir)
    );
    Ok(())
}

fn parse_number(p: &mut Parser) -> Result<Attribute> {
    p.expect_all(&["<", ":"])?;
    let part = p.type_of(FLOAT)?;
    // Whatever their type, the parts are read as `f64` first.
    let mut number = |follower| {
        let value = p.attribute_of(Type::F64)?.as_float(p).ok_or_else(|| p.error("a part must be a float"))?;
        p.expect(follower).map(|()| p.float_attribute(part, value))
    };
    let (real, imaginary) = (number(",")?, number(">")?);
    if p.eat(":") {
        p.ty()?;
    }
    let ty = p.ir.ctx.ty(TypeKind::Complex(part));
    Ok(p.dialect_attribute(NUMBER_NAME, &[real, imaginary, ty.into_attribute(p)]))
}

fn print_number(p: &mut Printer, parameters: &[Attribute]) {
    let &[real, imaginary, ty] = parameters else { return };
    let part = real.ty(p).unwrap_or(Type::NONE);
    p.text("<:").ty(part).text(" ").attribute_without_type(real).text(", ").attribute_without_type(imaginary);
    p.text("> : ").attribute(ty);
}

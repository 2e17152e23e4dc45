//! `lower-prints`: turns `vector.print` into calls of the host, one for each number and piece of text.

use terrace_dialects::arith::{self, ArithBuilder};
use terrace_dialects::func::{FuncBuilder, FuncOp};
use terrace_dialects::vector::{PrintOp, Printed};
use terrace_host::Import;
use terrace_ir::Signedness;
use terrace_ir::builtin::UnrealizedConversionCastOp;
use terrace_ir::pass::{Pass, PassContext, Scope};
use terrace_ir::prelude::*;

use super::vector::{MAX_ELEMENTS, extract_all};
use crate::conversion::unsupported;
use crate::interface::SiteTable;

/// The pass.
pub static LOWER_PRINTS: Pass = Pass {
    name: "lower-prints",
    summary: "Turns printing into calls of the host.",
    options: &[],
    scope: Scope::On("builtin.module"),
    run,
};

fn run(pass: &mut PassContext, module: Operation) -> Result {
    let (mut sites, mut declared) = (SiteTable::of(pass, module), Vec::new());
    for op in module.find_all::<PrintOp>(pass) {
        let b = &mut Builder::rewriting(pass, op);
        let elements = match op.source(b).map(|source| (source, source.ty(b))) {
            Some((_, ty))
                if ty.is_scalable(b) || ty.element_count(b) > Some(MAX_ELEMENTS) || !is_printable(b, ty.element(b)) =>
            {
                return Err(unsupported(b, *op, ty));
            }
            Some((source, ty)) if ty.is_vector(b) => extract_all(b, source),
            source => source.into_iter().map(|(source, _)| source).collect(),
        };
        for piece in op.pieces(b) {
            let (import, argument) = match piece {
                Printed::Text(text) => {
                    (Import::Text, b.integer(Type::I64, sites.add(b, Location::UNKNOWN, [&*text].into_iter())))
                }
                Printed::Element(position) => number(b, elements[position]),
            };
            b.call(import.name(), &[argument], &[]);
            declared.extend((!declared.contains(&import)).then_some(import));
        }
        b.erase(op);
    }
    let (start, ty) = (
        InsertionPoint::at_start(pass, module.regions(pass)[0].entry(pass).expect("a module has a block")),
        pass.function_type(&[Type::I64], &[]),
    );
    for import in declared {
        let b = &mut Builder::new(pass, start, Location::UNKNOWN);
        FuncOp::build(b)
            .with("sym_name", import.name())
            .with("function_type", ty)
            .with("sym_visibility", "private")
            .finish();
    }
    sites.store(pass, module);
    Ok(())
}

fn is_printable(ctx: &Context, ty: Type) -> bool {
    ty.width(ctx).is_some_and(|width| (1..=64).contains(&width))
}

fn number(b: &mut Builder, value: Value) -> (Import, Value) {
    let ty = value.ty(b);
    if ty.is_float(b) {
        let wide = if ty == Type::F64 { value } else { b.convert::<arith::ExtFOp>(value, Type::F64) };
        return (Import::Float, b.convert::<arith::BitcastOp>(wide, Type::I64));
    }
    let is_signed = ty != Type::INDEX && ty.width(b) != Some(1) && ty.signedness(b) != Some(Signedness::Unsigned);
    let signless = if ty == Type::INDEX {
        value
    } else {
        b.convert::<UnrealizedConversionCastOp>(value, b.integer_type(ty.width(b).unwrap_or(64)))
    };
    (if is_signed { Import::Signed } else { Import::Unsigned }, b.resize(signless, Type::I64, is_signed))
}

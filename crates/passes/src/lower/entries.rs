//! `export-entries`: gives each public function a wrapper that takes and returns row-major
//! buffers, whatever layouts the function declares. `lower-memrefs` then makes the wrapper read
//! its arguments from the host's frame.

use terrace_dialects::arith::ArithBuilder;
use terrace_dialects::func::FuncBuilder;
use terrace_dialects::memref::{AllocOp, CopyOp, DimOp, GlobalOp};
use terrace_host::layout::export_name;
use terrace_ir::SymbolTables;
use terrace_ir::pass::{Pass, PassContext, Scope};
use terrace_ir::prelude::*;

use crate::interface::{ENTRY, public_functions, signature};

/// The pass.
pub static EXPORT_ENTRIES: Pass = Pass {
    name: "export-entries",
    summary: "Wraps each public function that a host can call.",
    options: &[],
    scope: Scope::On("builtin.module"),
    run,
};

fn run(pass: &mut PassContext, module: Operation) -> Result {
    let mut symbols = SymbolTables::default();
    // A host only reads the memory of the call, and a result might be a view of a global.
    let has_globals = module.children(pass).any(|op| op.is::<GlobalOp>(pass));
    for function in public_functions(pass, module) {
        let Ok(signature) = signature(pass, function, &mut symbols) else { continue };
        let b = &mut Builder::rewriting(pass, function);
        let (inputs, results) = function.signature(b);
        let [outer_inputs, outer_results] =
            [inputs, results].map(|types| types.iter().map(|&ty| row_major(b, ty)).collect::<Types>());
        let wrapper = b.function(&export_name(&signature.name), &outer_inputs, &outer_results, |b, given| {
            let arguments: Values = given
                .iter()
                .zip(inputs)
                .map(|(&argument, &ty)| if argument.ty(b) == ty { argument } else { copy_as(b, argument, ty) })
                .collect();
            let returned = b.call(function.sym_name(b), &arguments, results);
            for ((&inner, &outer), parameter) in arguments.iter().zip(given).zip(&signature.parameters) {
                if inner != outer && parameter.is_written {
                    CopyOp::build(b, inner, outer).finish();
                }
            }
            returned
                .into_iter()
                .zip(&outer_results)
                .map(|(result, &ty)| {
                    if ty.is_memref(b) && (has_globals || result.ty(b) != ty) { copy_as(b, result, ty) } else { result }
                })
                .collect()
        });
        b.set_attribute(wrapper, ENTRY, Attribute::UNIT);
    }
    Ok(())
}

fn row_major(ctx: &Context, ty: Type) -> Type {
    if ty.is_memref(ctx) {
        ctx.memref_type_with(ty.shape(ctx), ty.element(ctx), None, ty.memory_space(ctx))
    } else {
        ty
    }
}

/// A copy of a buffer that has type `ty`.
fn copy_as(b: &mut Builder, value: Value, ty: Type) -> Value {
    let shape = ty.shape(b.ctx);
    let size = |dimension: usize| {
        let dimension = b.index(dimension as i64);
        DimOp::build(b, value, dimension).value()
    };
    let sizes: Values = (0..shape.len()).filter(|&dimension| shape[dimension] == DYNAMIC).map(size).collect();
    let symbols = vec![b.index(0); layout_symbols(b, ty)];
    let copy = AllocOp::build(b, &sizes, &symbols).returning(&[ty]).value();
    CopyOp::build(b, value, copy).finish();
    copy
}

/// How many operands an allocation needs for its layout. Their values are not used.
fn layout_symbols(ctx: &Context, ty: Type) -> usize {
    match ty.layout(ctx).map(|layout| layout.kind(ctx)) {
        Some(AttributeKind::AffineMap(map)) => map.symbols,
        Some(AttributeKind::Strided { strides, offset }) => {
            strides.iter().chain([offset]).filter(|&&number| number == DYNAMIC).count()
        }
        _ => 0,
    }
}

//! `export-entries`: gives each public function a wrapper that takes and returns row-major
//! buffers, whatever layouts the function declares. `lower-memrefs` then makes the wrapper read
//! its arguments from the host's frame.

use terrace_dialects::arith::ArithBuilder;
use terrace_dialects::func::FuncBuilder;
use terrace_dialects::memref::{AllocOp, CastOp, CopyOp, GlobalOp, LoadOp, ReinterpretCastOp, StoreOp};
use terrace_dialects::shaped::{ShapeBuilder, refines};
use terrace_host::layout::export_name;
use terrace_ir::SymbolTables;
use terrace_ir::pass::{Pass, PassContext, Scope};
use terrace_ir::prelude::*;

use crate::interface::{ENTRY, is_exported, public_functions, record, signature};

/// The pass.
pub static EXPORT_ENTRIES: Pass = Pass {
    name: "export-entries",
    summary: "Wraps each public function that a host can call.",
    options: &[],
    scope: Scope::On("builtin.module"),
    run,
};

fn run(pass: &mut PassContext, module: Operation) -> Result {
    ensure!(pass, module, !is_exported(pass, module), "has its entry points exported already");
    let mut symbols = SymbolTables::default();
    // A host only reads the memory of the call, and a result might be a view of a global.
    let has_globals = module.children(pass).any(|op| op.is::<GlobalOp>(pass));
    for function in public_functions(pass, module) {
        let Ok(signature) = signature(pass, function, &mut symbols) else { continue };
        let b = &mut Builder::rewriting(pass, function);
        let (inputs, results) = function.signature(b);
        let [outer_inputs, outer_results] =
            [inputs, results].map(|types| types.iter().map(|&ty| outer_type(b, ty)).collect::<Types>());
        let wrapper = b.function(&export_name(&signature.name), &outer_inputs, &outer_results, |b, given| {
            let arguments: Values = given.iter().zip(inputs).map(|(&argument, &ty)| inward(b, argument, ty)).collect();
            let returned = b.call(function.sym_name(b), &arguments, results);
            for ((&inner, &outer), parameter) in arguments.iter().zip(given).zip(&signature.parameters) {
                if parameter.is_written && !is_viewable(b, outer.ty(b), inner.ty(b)) {
                    CopyOp::build(b, inner, outer).finish();
                }
            }
            returned.into_iter().zip(&outer_results).map(|(result, &ty)| outward(b, result, ty, has_globals)).collect()
        });
        let record = record(b, function, &mut symbols);
        b.set_attribute(wrapper, ENTRY, record);
    }
    Ok(())
}

/// The type in which a host passes a `ty`.
fn outer_type(ctx: &Context, ty: Type) -> Type {
    if ty.is_memref(ctx) || ty.complex_part(ctx).is_some() {
        ctx.memref_type_with(ty.shape(ctx), ty.element(ctx), None, ty.memory_space(ctx))
    } else {
        ty
    }
}

/// Whether a buffer of type `own` is sure to have the layout of `ty` too.
fn is_viewable(ctx: &Context, own: Type, ty: Type) -> bool {
    let layouts = own.strides_and_offset(ctx).zip(ty.strides_and_offset(ctx));
    layouts.is_some_and(|((own, start), (strides, offset))| refines(&own, &strides) && refines(&[start], &[offset]))
}

/// An argument as the type that the function takes.
fn inward(b: &mut Builder, argument: Value, ty: Type) -> Value {
    if argument.ty(b) == ty {
        return argument;
    }
    let Some((strides, offset)) = &ty.strides_and_offset(b) else { return LoadOp::build(b, argument, &[]).value() };
    if is_viewable(b, argument.ty(b), ty) {
        return b.convert::<CastOp>(argument, ty);
    }
    // A stride that the type leaves open steps over all that the others reach.
    let (sizes, offset) = (sizes(b, argument), if *offset == DYNAMIC { 0 } else { *offset });
    let (mut extent, mut chosen) = (b.index(1), sizes.clone());
    let order =
        |is_open: bool| (0..sizes.len()).rev().filter(move |&dimension| (strides[dimension] == DYNAMIC) == is_open);
    for dimension in order(false).chain(order(true)) {
        chosen[dimension] = if strides[dimension] == DYNAMIC { extent } else { b.index(strides[dimension]) };
        let (one, zero) = (b.index(1), b.index(0));
        let last = b.subi(sizes[dimension], one);
        let span = b.muli(last, chosen[dimension]);
        let span = b.maxsi(span, zero);
        extent = b.addi(extent, span);
    }
    let (offset, flat) = (b.index(offset), b.memref_type_with(&[DYNAMIC], ty.element(b), None, ty.memory_space(b)));
    let length = b.addi(extent, offset);
    let buffer = AllocOp::build(b, &[length], &[]).returning(&[flat]).value();
    let open = &vec![DYNAMIC; sizes.len()][..];
    let any = b.memref_type_with(open, ty.element(b), Some(b.strided_attribute(open, DYNAMIC)), ty.memory_space(b));
    let view = ReinterpretCastOp::build(b, buffer, &[offset], &sizes, &chosen);
    let view = view.with("static_offsets", &[DYNAMIC][..]).with("static_sizes", open).with("static_strides", open);
    let view = view.returning(&[any]).value();
    CopyOp::build(b, argument, view).finish();
    b.convert::<CastOp>(view, ty)
}

/// A result as the type that the host takes.
fn outward(b: &mut Builder, result: Value, ty: Type, must_copy: bool) -> Value {
    if !ty.is_memref(b) || result.ty(b) == ty && !must_copy {
        return result;
    }
    let sizes = b.dynamic_sizes(result);
    let copy = AllocOp::build(b, &sizes, &[]).returning(&[ty]).value();
    match result.ty(b).is_memref(b) {
        true => _ = CopyOp::build(b, result, copy).finish(),
        false => _ = StoreOp::build(b, result, copy, &[]).finish(),
    }
    copy
}

fn sizes(b: &mut Builder, value: Value) -> Values {
    (0..value.ty(b).rank(b)).map(|dimension| b.dim(value, dimension)).collect()
}

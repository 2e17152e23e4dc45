//! What a host must know of an entry point, and its types will no longer say.

use terrace_dialects::func::FuncOp;
use terrace_dialects::quant::QuantizedType;
use terrace_ir::Signedness;
use terrace_ir::prelude::*;

use crate::interface::{NAME, UNSIGNED};

/// Marks the unsigned arguments and results of a public function, and gives them JAX's names.
pub fn record(ir: &mut Ir, function: FuncOp) {
    if !function.is_public(ir) {
        return;
    }
    let (inputs, results) = function.signature(ir);
    for (list, types) in [("arg_attrs", inputs), ("res_attrs", results)] {
        let old = function.attribute(ir, list).and_then(|list| list.as_array(ir.ctx)).unwrap_or_default();
        let none = ir.dictionary_attribute([]);
        let new: Vec<_> =
            types.iter().enumerate().map(|(at, &ty)| annotated(ir, *old.get(at).unwrap_or(&none), ty)).collect();
        if new.iter().any(|&own| own != none) {
            ir.set_attribute(function, list, ir.array_attribute(new));
        }
    }
}

/// The attributes of one argument or result, with those added that it lacks.
fn annotated(ctx: &Context, own: Attribute, ty: Type) -> Attribute {
    let name = own.entry(ctx, "jax.result_info").or_else(|| own.entry(ctx, "jax.arg_info"));
    let name = name.filter(|name| name.as_str(ctx).is_some_and(|name| !name.is_empty()));
    let added = [(NAME, name), (UNSIGNED, is_unsigned(ctx, ty).then_some(Attribute::UNIT))].into_iter();
    let added = added
        .filter(|(key, _)| own.entry(ctx, key).is_none())
        .filter_map(|(key, value)| Some(ctx.named_attribute(key, value?)));
    ctx.dictionary_attribute(own.as_dictionary(ctx).unwrap_or_default().iter().copied().chain(added))
}

fn is_unsigned(ctx: &Context, ty: Type) -> bool {
    let stores_unsigned = QuantizedType::of_element(ctx, ty).is_some_and(|quantized| !quantized.is_signed());
    ty.element(ctx).signedness(ctx) == Some(Signedness::Unsigned) || stores_unsigned
}

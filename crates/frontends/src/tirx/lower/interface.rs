//! Records for a host the names, the signs and the shapes that the IR's types do not show.

use terrace_dialects::func::FuncOp;
use terrace_ir::NamedAttribute;
use terrace_ir::prelude::*;

use super::function::{numbers, pointee};
use crate::tirx::tree::{self, Any, Attributes, BinaryOp, Dtype, Expr, ExprKind, Field, Function, Scalar, Var};

/// A function's attribute that gives, by name, the sizes to use when inputs are generated.
pub const SIZES: &str = "terrace.sizes";
/// A function's attribute that names the tensors which a host allocates if they are not given.
pub const OUTPUTS: &str = "terrace.outputs";
/// The value of a size that has no other.
const USUAL_SIZE: i128 = 8;

pub fn describe(b: &mut Builder, op: FuncOp, function: &Function) {
    let (ctx, names) = (b.ir.ctx, size_names(function));
    let results: Vec<_> =
        numbers(&function.ret_type).unwrap_or_default().into_iter().map(|own| unsigned(ctx, own)).collect();
    if results.iter().any(Option::is_some) {
        let dictionaries = results.into_iter().map(|entry| ctx.dictionary_attribute(entry));
        b.set_attribute(op, "res_attrs", ctx.array_attribute(dictionaries));
    }
    if !names.is_empty() {
        let chosen = function.attrs.get(SIZES).and_then(|sizes| Attributes::restore(sizes).ok()).unwrap_or_default();
        let value = |name: &str| chosen.get(name).and_then(|value| i128::restore(value).ok()).unwrap_or(USUAL_SIZE);
        let sizes = names.iter().map(|name| ctx.named_attribute(name, value(name) as i64));
        b.set_attribute(op, SIZES, ctx.dictionary_attribute(sizes));
    }
    if !function.params.is_empty() {
        let dictionaries = function.params.iter().map(|param| parameter(ctx, function, param, &names));
        b.set_attribute(op, "arg_attrs", ctx.array_attribute(dictionaries));
    }
}

/// The sizes and the integer parameters of a public function, sorted, if all have names.
fn size_names(function: &Function) -> Vec<String> {
    let variables = function.size_variables();
    let integers = variables.iter().chain(&function.params).filter(|var| var.dtype().is_integer());
    let mut names: Vec<_> = integers.map(|var| var.name().to_string()).collect();
    names.sort_unstable();
    names.dedup();
    if function.symbol().is_none() || names.iter().any(String::is_empty) { Vec::new() } else { names }
}

fn parameter(ctx: &Context, function: &Function, param: &Var, names: &[String]) -> Attribute {
    let (dtype, shape) = match param.ty() {
        tree::Type::Pointer(..) => (pointee(function, param), &[][..]),
        tree::Type::Tensor(tensor) => (tensor.dtype, &tensor.shape[..]),
        _ => (param.dtype(), &[][..]),
    };
    let shape = (!names.is_empty() && shape.iter().any(|size| size.as_int().is_none())).then(|| {
        let sizes: Vec<_> = shape.iter().map(|size| formula(size, names).unwrap_or(AffineExpr::dim(0))).collect();
        let is_open = sizes.iter().any(|size| size.as_dim().is_some());
        ctx.named_attribute("terrace.shape", AffineMap::new(is_open.into(), names.len(), sizes))
    });
    let is_named = |name: &Any| matches!(name, Any::Text(name) if **name == *param.name());
    let is_output = matches!(function.attrs.get(OUTPUTS), Some(Any::Array(outputs)) if outputs.iter().any(is_named));
    let name = ctx.named_attribute("terrace.name", param.name());
    let entries = [Some(name), unsigned(ctx, dtype), shape, is_output.then(|| flag(ctx, "terrace.output"))];
    ctx.dictionary_attribute(entries.into_iter().flatten())
}

fn unsigned(ctx: &Context, dtype: Dtype) -> Option<NamedAttribute> {
    matches!(dtype.scalar, Scalar::UInt(_)).then(|| flag(ctx, "terrace.unsigned"))
}

fn flag(ctx: &Context, name: &str) -> NamedAttribute {
    ctx.named_attribute(name, ctx.attribute(AttributeKind::Unit))
}

/// A size in terms of the symbols with these names.
fn formula(size: &Expr, names: &[String]) -> Option<AffineExpr> {
    Some(match size.kind() {
        &ExprKind::Int { value } => AffineExpr::from(i64::try_from(value).ok()?),
        ExprKind::Var { name } => AffineExpr::symbol(names.iter().position(|own| **own == **name)?),
        ExprKind::Cast { value } => formula(value, names)?,
        ExprKind::Binary { op, a, b } => {
            let (a, b) = (formula(a, names)?, formula(b, names)?);
            match op {
                BinaryOp::Add => a + b,
                BinaryOp::Sub => a - b,
                BinaryOp::Mul => a * b,
                BinaryOp::FloorDiv => a.floor_div(b),
                BinaryOp::FloorMod => a % b,
                _ => return None,
            }
        }
        _ => return None,
    })
}

//! `arith.constant`.

use terrace_ir::declare::prelude::*;

use super::ArithBuilder;

operations! {
    /// Gives a number, or a vector or tensor of them, that is known when compiling.
    ConstantOp = "arith.constant"() -> (result: one(ANY)) attributes(value: required(TypedValue)) {
        traits: PURE | CONSTANT,
        types: [Same(&["value", "result"])],
        format: "$attributes $value",
        example: "%c42 = arith.constant 42 : i32",
        result_name: name,
        verify: verify,
    }
}

/// An `arith.constant` of `value`, if it can hold it, or a `ub.poison`.
pub fn materialize(b: &mut Builder, value: Attribute, ty: Type) -> Option<Value> {
    match value.ty(b) == Some(ty) && can_hold(b, value, ty) {
        true => Some(b.constant(value)),
        false => crate::ub::materialize(b, value, ty),
    }
}

fn can_hold(ctx: &Context, value: Attribute, ty: Type) -> bool {
    let is_number = matches!(
        value.kind(ctx),
        AttributeKind::Integer { .. } | AttributeKind::WideInteger { .. } | AttributeKind::Float { .. }
    );
    is_number && (!ty.is_integer(ctx) || ty.is_signless_integer(ctx)) || value.is_elements(ctx)
}

fn name(ir: &Ir, op: Operation, _: usize) -> Option<String> {
    let value = op.result(ir).constant(ir)?;
    Some(match value.kind(ir) {
        AttributeKind::Integer { ty: Type::I1, bits } => (*bits != 0).to_string(),
        AttributeKind::Integer { ty: Type::INDEX, bits } => format!("c{}", *bits as i64),
        AttributeKind::Integer { ty, bits } => {
            ty.width(ir).map(|width| format!("c{}_i{width}", terrace_ir::sign_extend(*bits, width)))?
        }
        AttributeKind::WideInteger { .. } => format!("c{}", value.display(ir).replace(" : ", "_")),
        _ => "cst".into(),
    })
}

fn verify(ir: &Ir, op: ConstantOp) -> Result {
    let (value, ty) = (op.value(ir), op.result(ir).ty(ir));
    ensure!(
        ir,
        op,
        can_hold(ir, value, ty),
        "holds a signless integer, a float or elements, not `{}`",
        value.display(ir)
    );
    let is_splat = value.as_dense(ir).is_some_and(|dense| dense.is_splat());
    ensure!(ir, op, !ty.is_scalable(ir) || is_splat, "needs one value for all the elements of a scalable vector");
    Ok(())
}

//! Changing the type of a value without upsetting its users.

use terrace_dialects::stablehlo::*;
use terrace_ir::prelude::*;

/// Whether an operation is content with operands of which more is known, once its results follow.
pub fn is_adaptable(ir: &Ir, op: Operation) -> bool {
    let is_pinned = op.is::<CompositeOp>(ir)
        || op.is::<WhileOp>(ir)
        || op.is::<AsyncStartOp>(ir)
        || op.parent_op(ir).is_some_and(|parent| parent.is::<AsyncStartOp>(ir))
        || op.cast::<CustomCallOp>(ir).is_some_and(|call| !call.output_operand_aliases(ir).is_empty());
    !is_pinned && (is_inferred(ir, op) || op.is::<ReturnOp>(ir))
}

/// Gives a value the sizes that only `known` has.
pub fn refine(ir: &mut Ir, value: Value, known: Type) {
    let ty = refined_type(ir, value.ty(ir), known);
    retype(ir, value, ty, is_adaptable);
}

/// Changes the type of a value, and gives the users that do not `adapt` a cast to the old one.
pub fn retype(ir: &mut Ir, value: Value, ty: Type, adapts: fn(&Ir, Operation) -> bool) {
    let old = value.ty(ir);
    if ty == old {
        return;
    }
    let pinned: Vec<_> = value.uses(ir).filter(|operand| !adapts(ir, operand.owner(ir))).collect();
    ir.set_type(value, ty);
    if !pinned.is_empty() {
        let (point, location) = (InsertionPoint::after_value(ir, value), value.location(ir));
        let widened = cast(&mut Builder::new(ir, point, location), value, old);
        pinned.into_iter().for_each(|operand| ir.set_use(operand, widened));
    }
}

/// `value` as a type that differs only in which sizes it knows.
pub fn cast(b: &mut Builder, value: Value, ty: Type) -> Value {
    let (TypeKind::Tuple(own), TypeKind::Tuple(wanted)) = (value.ty(b).kind(b.ctx), ty.kind(b.ctx)) else {
        return if value.ty(b) == ty { value } else { ConvertOp::build(b, value).returning(&[ty]).value() };
    };
    let member = |((&own, &wanted), index): ((&Type, &Type), i32)| {
        let member = GetTupleElementOp::build(b, value).with("index", index).returning(&[own]).value();
        cast(b, member, wanted)
    };
    let members: Values = own.iter().zip(wanted).zip(0..).map(member).collect();
    TupleOp::build(b, &members).returning(&[ty]).value()
}

/// Replaces an operation by values of which more or less may be known.
pub fn substitute(ir: &mut Ir, op: Operation, values: &[Value]) {
    let b = &mut Builder::rewriting(ir, op);
    let values: Values = values.iter().zip(op.result_types(b)).map(|(&value, ty)| cast(b, value, ty)).collect();
    b.replace(op, &values);
}

/// What a value was before a cast forgot some of its sizes.
pub fn before_cast(ir: &Ir, mut value: Value) -> Value {
    while let Some(source) = value.defined_by::<ConvertOp>(ir).map(|cast| cast.operand(ir)) {
        if refined_type(ir, value.ty(ir), source.ty(ir)) != source.ty(ir) {
            break;
        }
        value = source;
    }
    value
}

pub fn look_through_casts(ir: &mut Ir, op: Operation) {
    for position in 0..op.operands(ir).len() {
        let source = before_cast(ir, op.operands(ir)[position]);
        ir.set_operand(op, position, source);
    }
}

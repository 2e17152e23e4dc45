//! Values that are known when compiling.

use terrace_ir::declare::prelude::*;

use crate::scalar::Scalar;

operations! {
    /// Gives an index that is known when compiling.
    ConstantOp = "index.constant"() -> (result: one(INDEX)) attributes(value: required(Index)) {
        traits: PURE | CONSTANT,
        format: "$attributes $value",
        example: "%idx42 = index.constant 42",
        result_name: |ir, op, _| Some(format!("idx{}", op.result(ir).constant_integer(ir)?)),
    }

    /// Gives `true` or `false`.
    BoolConstantOp = "index.bool.constant"() -> (result: one(BOOL)) attributes(value: required(Bool)) {
        traits: PURE | CONSTANT,
        format: "$attributes $value",
        example: "%true = index.bool.constant true",
        result_name: |ir, op, _| Some(op.result(ir).constant(ir)?.as_bool(ir)?.to_string()),
    }

    /// Gives the number of bits in an index, which is 64 on every engine.
    SizeOfOp = "index.sizeof"() -> (result: one(INDEX)) {
        traits: PURE,
        format: "$attributes",
        example: "%0 = index.sizeof",
        interfaces: [&Scalar(|_| Ok(64))],
    }
}

pub(super) fn materialize(b: &mut Builder, value: Attribute, ty: Type) -> Option<Value> {
    match value.ty(b).filter(|&own| own == ty)? {
        Type::INDEX => Some(ConstantOp::build(b).with("value", value).value()),
        Type::I1 => Some(BoolConstantOp::build(b).with("value", value).value()),
        _ => None,
    }
}

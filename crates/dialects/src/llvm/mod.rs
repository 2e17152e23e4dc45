//! The `llvm` dialect: LLVM's instructions, as operations.

mod loops;

use terrace_ir::declare::prelude::*;

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    name: "llvm",
    summary: "LLVM's instructions, as operations.",
    operations: &[OPERATIONS],
    attributes: loops::ATTRIBUTES,
    is_opaque: Some(|name| name.strip_prefix("!llvm.").is_none_or(|name| TYPES.contains(&name))),
    ..Dialect::EMPTY
};

/// These types, and all other attributes, are kept as text.
const TYPES: [&str; 11] =
    ["array", "func", "label", "metadata", "ppc_fp128", "ptr", "struct", "target", "token", "void", "x86_amx"];

type_constraints! {
    COMPATIBLE = "a type that LLVM has", is_compatible;
}

operations! {
    /// Gives a value whose bits may be anything, as those of an uninitialised variable are.
    UndefOp = "llvm.mlir.undef"() -> (result: one(COMPATIBLE)) {
        traits: PURE,
        format: "$attributes : $type(result)",
        example: "%0 = llvm.mlir.undef : f64",
    }
}

fn is_compatible(ctx: &Context, ty: Type) -> bool {
    use FloatKind::{BF16, F16, F32, F64, F80, F128};
    match ty.kind(ctx) {
        TypeKind::Float(kind) => matches!(kind, BF16 | F16 | F32 | F64 | F80 | F128),
        TypeKind::Vector { shape, .. } => shape.len() == 1,
        TypeKind::Opaque { dialect, .. } => dialect.as_str(ctx) == DIALECT.name,
        _ => ty.is_signless_integer(ctx),
    }
}

//! The `ub` dialect: values and paths whose use is undefined behaviour.

use terrace_ir::declare::prelude::*;

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    name: "ub",
    summary: "Values that must not be relied on, and places that must not be reached.",
    operations: &[OPERATIONS],
    attributes: &[Syntax::new(POISON, |p| Ok(poison(p)), |_, _| {})
        .described("The constant that stands for poison of any type.", "#ub.poison")],
    materialize: Some(materialize),
    ..Dialect::EMPTY
};

const POISON: &str = "ub.poison";

attribute_classes! {
    Poison: () = "`#ub.poison`", |ctx, attribute| is_poison(ctx, attribute).then_some(());
}

operations! {
    /// Gives a value that stands for a mistake: it may be passed around, but nothing may depend on it.
    PoisonOp = "ub.poison"() -> (result: one(ANY)) attributes(value: default(Poison, "#ub.poison")) {
        traits: PURE | CONSTANT,
        format: "$attributes{ <$value>} : $type(result)",
        example: "%0 = ub.poison : vector<4xf32>",
    }

    /// Ends a block that no run gets to the end of.
    UnreachableOp = "ub.unreachable"() {
        traits: TERMINATOR,
        format: "$attributes",
        example: "func.func @never() {\n  ub.unreachable\n}",
    }
}

/// `#ub.poison`, the constant that a poison value of any type has.
pub fn poison(ctx: &Context) -> Attribute {
    ctx.dialect_attribute(POISON, &[])
}

/// Whether a constant is `#ub.poison`.
pub fn is_poison(ctx: &Context, constant: Attribute) -> bool {
    constant.parameters(ctx, POISON).is_some()
}

/// The constant that `value` is defined as, if that is poison.
pub fn as_poison(ir: &Ir, value: Value) -> Option<Attribute> {
    value.constant(ir).filter(|&constant| is_poison(ir, constant))
}

/// A `ub.poison`, if `value` is poison.
pub fn materialize(b: &mut Builder, value: Attribute, ty: Type) -> Option<Value> {
    is_poison(b, value).then(|| PoisonOp::build(b).returning(&[ty]).value())
}

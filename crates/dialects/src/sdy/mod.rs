//! The `sdy` dialect: Shardy's notes on how tensors are spread over devices. On one device they change nothing.

use terrace_ir::declare::prelude::*;

use crate::stablehlo::rules::{Rule, one_type, rule};
use crate::stablehlo::types::ARRAY;

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    name: "sdy",
    summary: "Notes on how tensors are spread over devices, which JAX prints even for one device.",
    operations: &[OPERATIONS],
    is_opaque: Some(|name| name.starts_with('#')),
    ..Dialect::EMPTY
};

attribute_classes! {
    Mesh: Attribute = "a `#sdy.mesh`", |ctx, attribute| body(ctx, attribute, "mesh").map(|_| attribute),
        parse |p| parse_body(p, "mesh"), print |p, attribute| print_body(p, attribute, "mesh");
    Sharding: Attribute = "a `#sdy.sharding`", |ctx, attribute| body(ctx, attribute, "sharding").map(|_| attribute),
        parse |p| parse_body(p, "sharding"), print |p, attribute| print_body(p, attribute, "sharding");
}

operations! {
    /// Names an arrangement of devices along axes.
    MeshOp = "sdy.mesh"() attributes(sym_name: required(SymbolName), mesh: required(Mesh)) {
        traits: SYMBOL,
        format: " $sym_name = $mesh$attributes",
        example: "sdy.mesh @mesh = <[\"x\"=1]>",
    }

    /// Gives its operand, and says how it should be spread.
    ShardingConstraintOp = "sdy.sharding_constraint"(input: one(ARRAY)) -> (result: one(ARRAY)) attributes(sharding: required(Sharding)) {
        traits: SAME_TYPE,
        format: " $input $sharding$attributes : $type(result)",
        example: "%0 = sdy.sharding_constraint %x <mesh<[\"x\"=1]>, [{\"x\"}, {}]> : tensor<4x4xf32>",
        interfaces: [rule!(one_type)],
    }

    /// Gives its operand, spread in another way.
    ReshardOp = "sdy.reshard"(input: one(ARRAY)) -> (result: one(ARRAY)) attributes(sharding: required(Sharding)) {
        traits: PURE | SAME_TYPE,
        format: " $input $sharding$attributes : $type(result)",
        example: "%0 = sdy.reshard %x <mesh<[\"x\"=1]>, [{}, {\"x\"}]> : tensor<4x4xf32>",
        interfaces: [rule!(one_type)],
    }

    /// Says that its operand should be spread as the others of its group are.
    ShardingGroupOp = "sdy.sharding_group"(input: one(ARRAY)) attributes(group_id: required(I64)) {
        format: " $input group_id=$group_id$attributes : $type(input)",
        example: "sdy.sharding_group %x group_id=0 : tensor<4x4xf32>",
        interfaces: [&Rule(|_, _| Ok(Types::new()))],
    }
}

/// The `<…>` of `#sdy.kind<…>`, which is kept as text.
fn body<'c>(ctx: &'c Context, attribute: Attribute, kind: &str) -> Option<&'c str> {
    let AttributeKind::Opaque { dialect, text, .. } = attribute.kind(ctx) else { return None };
    text.strip_prefix(kind).filter(|body| body.starts_with('<') && dialect.as_str(ctx) == DIALECT.name)
}

fn parse_body(p: &mut Parser, kind: &str) -> Result<Attribute> {
    if !p.is("<") {
        return p.attribute();
    }
    let text = [kind, &p.bracketed_text(p.here(), true)?].concat().into();
    Ok(p.ir.attribute(AttributeKind::Opaque { dialect: p.identifier(DIALECT.name), text, ty: Type::NONE }))
}

fn print_body(p: &mut Printer, attribute: Attribute, kind: &str) {
    p.text(body(p.ir.ctx, attribute, kind).unwrap_or_default());
}

//! Every example in the declarations is valid, shows what it claims to, and survives printing.

use terrace_dialects::reference::example_module;
use terrace_ir::Context;
use terrace_ir::declare::Declaration;
use terrace_ir::parse::{parse_attribute, parse_type};

use crate::round_trip;

/// The module of every valid example, in custom and in generic form.
pub fn all(ctx: &Context) -> Vec<String> {
    let operations = ctx.declarations().filter_map(|declaration| check(ctx, declaration).ok()).flatten();
    let types = ctx.dialects().iter().flat_map(|dialect| dialect.types).map(|syntax| syntax.example);
    let attributes = ctx.dialects().iter().flat_map(|dialect| dialect.attributes).map(|syntax| syntax.example);
    let values = types.chain(attributes);
    operations.chain(values.map(|example| format!("module attributes {{test.value = {example}}} {{}}"))).collect()
}

fn check(ctx: &Context, declaration: &Declaration) -> Result<[String; 2], String> {
    let text = example_module(ctx, declaration).map_err(|errors| errors[0].to_string())?;
    let [custom, generic] = round_trip(ctx, &text, false)?;
    match generic.contains(&format!("\"{}\"(", declaration.name)) && !declaration.example.is_empty() {
        true => Ok([custom, generic]),
        false => Err("the example does not hold this operation".into()),
    }
}

#[test]
fn every_operation_has_a_valid_example() {
    let ctx = terrace_dialects::context();
    let explain =
        |declaration: &Declaration| Some(format!("{}: {}", declaration.name, check(&ctx, declaration).err()?));
    let failures: Vec<_> = ctx.declarations().filter_map(explain).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn the_examples_of_types_and_attributes_are_valid() {
    let ctx = terrace_dialects::context();
    for dialect in ctx.dialects() {
        for syntax in dialect.types {
            let ty = parse_type(&ctx, syntax.example).expect(syntax.name);
            assert!(ty.parameters(&ctx, syntax.name).is_some(), "{}", syntax.name);
            assert_eq!(parse_type(&ctx, &ty.display(&ctx)), Ok(ty));
        }
        for syntax in dialect.attributes {
            let attribute = parse_attribute(&ctx, syntax.example).expect(syntax.name);
            let is_respelled = syntax.summary.starts_with("An older spelling");
            assert_eq!(attribute.parameters(&ctx, syntax.name).is_none(), is_respelled, "{}", syntax.name);
            assert_eq!(parse_attribute(&ctx, &attribute.display(&ctx)), Ok(attribute));
        }
    }
}

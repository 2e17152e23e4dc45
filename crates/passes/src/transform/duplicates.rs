//! `duplicate-function-elimination`: keeps the first of the functions that differ only in name.
//!
//! ```mlir
//! func.func @f(%x: i32) -> i32 { return %x : i32 }        func.func @f(%x: i32) -> i32 { return %x : i32 }
//! func.func @g(%y: i32) -> i32 { return %y : i32 }   =>
//! … call @g(%a)                                           … call @f(%a)
//! ```

use terrace_dialects::func::FuncOp;
use terrace_ir::pass::prelude::*;
use terrace_ir::{Identifier, NamedAttribute};

use super::Structure;

/// The pass.
pub static DUPLICATE_FUNCTION_ELIMINATION: Pass = Pass {
    name: "duplicate-function-elimination",
    summary: "Keeps only the first of the functions, public or not, that differ in nothing but their names.",
    options: &[],
    scope: Scope::On("builtin.module"),
    run,
};

fn run(pass: &mut PassContext, module: Operation) -> Result {
    let (mut first, mut renamed) = (HashMap::default(), HashMap::default());
    let functions = module.children(pass).filter_map(|op| op.cast::<FuncOp>(pass));
    for function in functions.filter(|function| !function.is_external(pass)).collect::<Vec<_>>() {
        let name = pass.identifier(function.sym_name(pass));
        let kept = *first.entry(Structure::of(pass, *function, &Mapping::default())).or_insert(name);
        if kept != name {
            renamed.insert(name, kept);
            pass.erase(function);
        }
    }
    let is_stale = |op: &Operation| op.symbol_paths(pass).iter().any(|path| renamed.contains_key(&path[0]));
    let is_in_scope = |op: &Operation| op.parent_op(pass).and_then(|op| op.nearest_symbol_table(pass)) == Some(module);
    for op in module.preorder(pass).filter(is_stale).filter(is_in_scope).collect::<Vec<_>>() {
        for (name, value) in op.attributes(pass) {
            let value = rename(pass, value, &renamed);
            pass.set_attribute(op, name, value);
        }
    }
    Ok(())
}

fn rename(ctx: &Context, attribute: Attribute, renamed: &HashMap<Identifier, Identifier>) -> Attribute {
    match attribute.kind(ctx) {
        AttributeKind::SymbolRef(path) => {
            renamed.get(&path[0]).map_or(attribute, |new| ctx.symbol_attribute(new.as_str(ctx)))
        }
        AttributeKind::Array(items) => ctx.array_attribute(items.iter().map(|&item| rename(ctx, item, renamed))),
        AttributeKind::Dictionary(entries) => ctx.dictionary_attribute(
            entries.iter().map(|&entry| NamedAttribute { value: rename(ctx, entry.value, renamed), ..entry }),
        ),
        _ => attribute,
    }
}

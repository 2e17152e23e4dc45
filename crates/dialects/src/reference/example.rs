//! Makes a declaration's example into a whole module.

use terrace_ir::declare::{Declaration, Traits};
use terrace_ir::parse::{Source, undefined_values};
use terrace_ir::{Context, Error};

/// The text of a module that holds an operation's example.
///
/// Aliases and symbols stay at the top level. The rest becomes the body of a function, whose
/// arguments are the values that are used but not defined.
///
/// # Errors
/// The example's syntax errors.
pub fn example_module(ctx: &Context, declaration: &Declaration) -> Result<String, Vec<Error>> {
    let (mut top_level, mut body) = (String::new(), String::new());
    let mut is_top_level = false;
    for line in declaration.example.lines() {
        if !line.starts_with([' ', '}', ']']) {
            is_top_level = starts_top_level_item(ctx, line);
        }
        match is_top_level {
            true => top_level.extend([line, "\n"]),
            false => body.extend([if line.starts_with('^') { "" } else { "  " }, line, "\n"]),
        }
    }
    if body.is_empty() {
        return Ok(top_level);
    }
    let module = |arguments: &str| format!("{top_level}func.func @example({arguments}) {{\n{body}  return\n}}\n");
    let draft = module("");
    let values = undefined_values(ctx, Source::new(declaration.name, &draft))?;
    let arguments: Vec<_> = values.iter().map(|(name, ty)| format!("{name}: {}", ty.display(ctx))).collect();
    Ok(module(&arguments.join(", ")))
}

fn starts_top_level_item(ctx: &Context, line: &str) -> bool {
    let name = line.split(' ').next().unwrap_or_default();
    line.starts_with(['#', '!'])
        || ctx.lookup_operation(name).is_some_and(|info| info.declaration.traits.contains(Traits::SYMBOL))
}

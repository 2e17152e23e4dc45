//! Tests of reading, verifying and printing that cover every dialect at once.

mod examples;
mod limits;
mod mangle;
mod properties;
mod random;
mod recovery;
mod reference;
mod type_queries;

use terrace_ir::parse::{Source, parse_module};
use terrace_ir::print::{PrintOptions, print};
use terrace_ir::{Context, Error, verify};

/// A context that also lets unknown dialects through.
fn lenient_context() -> Context {
    let mut ctx = terrace_dialects::context();
    ctx.allow_unregistered_dialects = true;
    ctx
}

/// Reads, verifies and prints.
fn reprint(ctx: &Context, text: &str, options: &PrintOptions) -> Result<String, Vec<Error>> {
    let (ir, module) = parse_module(ctx, Source::new("test.mlir", text))?;
    verify(&ir, module).map(|()| print(&ir, module, options))
}

/// Like [`reprint`], with the errors as the command line would show them.
fn reprint_or_explain(ctx: &Context, text: &str, options: &PrintOptions) -> Result<String, String> {
    reprint(ctx, text, options).map_err(|errors| errors.iter().map(|error| error.render("test.mlir", text)).collect())
}

/// Checks that a valid text means the same after being printed in custom or in generic form, and
/// returns those two forms.
fn round_trip(ctx: &Context, text: &str, debug_info: bool) -> Result<[String; 2], String> {
    let forms = |text: &str| {
        let form =
            |generic| reprint_or_explain(ctx, text, &PrintOptions { generic, debug_info, ..PrintOptions::default() });
        Ok::<_, String>([form(false)?, form(true)?])
    };
    let printed = forms(text)?;
    for form in &printed {
        if let Some((before, after)) = printed.iter().zip(forms(form)?).find(|(before, after)| *before != after) {
            return Err(format!("by way of\n{form}\nthis:\n{before}\nbecame:\n{after}"));
        }
    }
    Ok(printed)
}

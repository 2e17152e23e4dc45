//! The Loopy front end: what it infers, what it refuses, and how it takes bad input.

mod hostile;
mod inference;
#[path = "../mangle/mod.rs"]
mod mangle;
mod refusals;

use terrace_frontends::{History, loopy};
use terrace_ir::Context;
use terrace_ir::parse::Source;

fn history(script: &str) -> History {
    loopy::history(Source::new("test.loopy.py", script), &loopy::Options::default())
}

/// How many operations a script becomes, or its error as `LINE:COLUMN: MESSAGE`.
fn lower(ctx: &Context, script: &str) -> Result<usize, String> {
    let translation = history(script).translate(ctx, "test.loopy.py");
    translation.map(|translation| translation.ir.operation_capacity()).map_err(|error| {
        let position = error.position.as_ref().unwrap_or_else(|| panic!("{error} has no location in\n{script}"));
        format!("{}:{}: {}", position.line, position.column, error.message)
    })
}

/// A script whose instructions begin on line 2. `more` has further arguments, and perhaps further lines after a `)`.
fn kernel(domain: &str, instructions: &str, more: &str) -> String {
    format!("knl = lp.make_kernel('{{ {domain} }}', '''\n{instructions}\n''', {more})\n")
}

//! Reads MLIR from standard input, verifies it and prints it again: the smallest `mlir-opt`.
//!
//! It takes `--mlir-print-op-generic` and `--allow-unregistered-dialect`.

use std::process::ExitCode;

use terrace_ir::parse::{Source, parse_module};
use terrace_ir::print::{PrintOptions, print};
use terrace_ir::verify;

fn main() -> std::io::Result<ExitCode> {
    let has_flag = |flag| std::env::args().any(|argument| argument == flag);
    let text = std::io::read_to_string(std::io::stdin())?;
    let mut ctx = terrace_dialects::context();
    ctx.allow_unregistered_dialects = has_flag("--allow-unregistered-dialect");
    let options = PrintOptions { generic: has_flag("--mlir-print-op-generic"), ..PrintOptions::default() };
    let module = parse_module(&ctx, Source::new("<stdin>", &text));
    match module.and_then(|(ir, module)| verify(&ir, module).map(|()| print(&ir, module, &options))) {
        Ok(printed) => print!("{printed}"),
        Err(errors) => {
            errors.iter().for_each(|error| eprint!("{}", error.render("<stdin>", &text)));
            return Ok(ExitCode::FAILURE);
        }
    }
    Ok(ExitCode::SUCCESS)
}

//! The TIRx front end as a library, and on bad input.

mod hostile;
#[path = "../mangle/mod.rs"]
mod mangle;
mod messages;
mod tools;

use std::path::Path;

use terrace_frontends::tirx::tree::Module;
use terrace_frontends::tirx::{self, Registry};
use terrace_ir::parse::Source;
use terrace_ir::{Context, Result};

fn read(text: &str) -> Result<Module> {
    tirx::read(Source::new("test.tir.py", text), &Registry::standard()).map(|(module, _)| module)
}

/// How many operations a text becomes, or its error as `LINE:COLUMN: MESSAGE`.
fn lower(ctx: &Context, text: &str) -> Result<usize, String> {
    let translation = read(text).and_then(|module| tirx::translate(ctx, "test.tir.py", &module));
    translation.map(|translation| translation.ir.operation_capacity()).map_err(|error| {
        let position = error.position.as_ref().unwrap_or_else(|| panic!("{error} has no location in\n{text}"));
        format!("{}:{}: {}", position.line, position.column, error.message)
    })
}

/// A function with this body, which begins on line 3.
fn function(body: &str) -> String {
    let body = body.replace('\n', "\n    ");
    format!("@T.function\ndef f(A: T.Tensor((8,), 'float32'), N: T.Tensor((4, 4), 'int32'), n: T.int32):\n    {body}\n")
}

/// The scripts of the text tests, without their comments.
fn samples() -> Vec<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/tirx");
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let code = |text: String| text.split_inclusive('\n').filter(|line| !line.trim_start().starts_with('#')).collect();
    paths.iter().map(|path| code(std::fs::read_to_string(path).unwrap())).collect()
}

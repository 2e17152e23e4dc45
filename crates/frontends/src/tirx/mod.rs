//! TVM's TIRx: a typed [tree], read from a script or from JSON, [rewritten](passes), and translated to loops over buffers.
//!
//! ```
//! use terrace_frontends::tirx;
//! use terrace_ir::parse::Source;
//!
//! let script = "@T.function\ndef double(A: T.Tensor((8,), 'float32')):\n    for i in range(8):\n        A[i] *= 2";
//! let (module, _remarks) = tirx::read(Source::new("double.tir.py", script), &tirx::Registry::standard()).unwrap();
//! assert!(tirx::print_script(&module).text.contains("A[i] = A[i] * T.float32(2.0)"));
//! ```

mod expansions;
mod fold;
pub(crate) mod linear;
mod lower;
pub mod operators;
pub mod passes;
pub mod prim;
mod read;
mod speculation;
mod tools;
pub mod tree;
mod typing;
pub(crate) mod views;

use terrace_ir::parse::Source;
use terrace_ir::{Context, Error, Position, Result};

pub use self::lower::{OUTPUTS, SIZES, to_ir};
pub use self::operators::Registry;
pub use self::tools::{
    Difference, JSON_VERSION, TreeOptions, first_difference, format_tree, format_tree_with, load_json, print_expr,
    print_script, save_json,
};
use self::tree::{Field, Module};
pub use self::typing::reinfer_type;
use crate::{History, Translation};

/// Reads a script in any of TVM's three syntaxes, or TIRx's JSON, and gives remarks on what was left aside.
///
/// # Errors
/// At the first thing that is not supported or is ill-typed.
pub fn read(source: Source, operators: &Registry) -> Result<(Module, Vec<Error>)> {
    if !source.text.trim_start_matches('\u{feff}').trim_start().starts_with('{') {
        return read::read_script(source, operators);
    }
    let start = || Some(Position { file: source.name.into(), line: source.first_line, column: 1 });
    Ok((Module::restore(&load_json(source, operators)?).map_err(|error| crate::locate(error, start))?, Vec::new()))
}

/// Reads a program and lowers it, keeping the tree after each pass.
pub fn history(source: Source, operators: &Registry) -> History {
    let mut history = History::default();
    let outcome = read(source, operators).and_then(|(module, remarks)| {
        history.remarks = remarks;
        history.add_tree("tree", "The typed tree, as it was read.", module)
    });
    History { failure: outcome.err(), ..history }
}

/// Runs the lowering passes on a module, and translates it. `file` stands for the places that the tree does not know.
///
/// # Errors
/// If it holds something that cannot be run.
pub fn translate<'c>(ctx: &'c Context, file: &str, module: &Module) -> Result<Translation<'c>> {
    let start = || Some(Position { file: file.into(), line: 1, column: 1 });
    passes::run_passes(module, &passes::LOWERING)
        .and_then(|module| to_ir(ctx, file, &module))
        .map_err(|error| crate::locate(error, start))
}

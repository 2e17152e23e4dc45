//! Pictures of a program: its control flow, its dataflow and the iteration spaces of its loops.
//!
//! A [`Picture`] is plain data, a list of shapes that map one to one onto SVG's elements.

mod picture;

use terrace_dialects::func::FuncOp;
use terrace_host::{Array, Signature};
use terrace_interpreter::Options;
use terrace_ir::prelude::*;

pub use self::picture::{Anchor, Form, Kind, Picture, Role, STYLE, Shape, Subject};

/// A program at one point of a pipeline.
#[derive(Clone, Copy)]
pub struct Stage<'a, 'c> {
    /// Its IR, which has been verified.
    pub ir: &'a Ir<'c>,
    /// Its module.
    pub root: Operation,
    /// How to run it. Only [`Kind::Iterations`] needs this.
    pub call: Option<Call<'a>>,
}

/// A call for the interpreter to make.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    /// The function, in the IR of its stage.
    pub function: FuncOp,
    /// Its signature for hosts.
    pub signature: &'a Signature,
    /// An array for each parameter.
    pub inputs: &'a [Array],
}

/// What there is to draw under `root`.
pub fn subjects(_kind: Kind, ir: &Ir, root: Operation) -> Vec<Subject> {
    let functions = root.find_all::<FuncOp>(ir).into_iter().filter(|function| !function.is_external(ir));
    functions.map(|op| Subject { operation: op.index() as u32, label: format!("@{}", op.sym_name(ir)) }).collect()
}

/// Draws one of the [`subjects`] of `shown`, by its position. Iterations keep the places that they have in `source`.
pub fn draw(kind: Kind, _source: Stage, _shown: Stage, _options: Options, _subject: usize) -> Result<Picture> {
    Err(Diagnostic::error(format_args!("{kind:?} cannot be drawn")))
}

//! Pictures of a program: its control flow, its dataflow, the iteration spaces of its loops and the order of its instructions.
//!
//! A [`Picture`] is plain data, a list of shapes that map one to one onto SVG's elements.

mod canvas;
mod control_flow;
mod dataflow;
mod graph;
mod instructions;
mod iterations;
mod listing;
mod picture;
mod structure;

use terrace_dialects::func::FuncOp;
use terrace_host::{Array, Signature};
use terrace_interpreter::Options;
use terrace_ir::prelude::*;

pub use self::instructions::{Instruction, draw_instructions};
use self::listing::Listing;
pub use self::picture::{Anchor, Form, Kind, Picture, Role, STYLE, Shape, Subject};
use self::structure::is_loop;

/// The most shapes that a page can show and still answer quickly.
const MAX_SHAPES: usize = 3000;

/// A program at one point of a pipeline.
#[derive(Clone, Copy)]
pub struct Stage<'a, 'c> {
    /// Its IR, which has been verified.
    pub ir: &'a Ir<'c>,
    /// Its module.
    pub root: Operation,
    /// How to run it. Only [`Kind::Iterations`] needs this.
    pub call: Option<Call<'a>>,
    /// What a shape calls each operation, if not by its index.
    pub aliases: Option<&'a [Option<u32>]>,
}

impl Stage<'_, '_> {
    /// A picture of this stage, with the aliases of its operations.
    fn rename(&self, mut picture: Picture) -> Picture {
        if let Some(aliases) = self.aliases {
            for shape in &mut picture.shapes {
                shape.operation = shape.operation.and_then(|index| *aliases.get(index as usize)?);
            }
        }
        picture
    }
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

/// What there is to draw under `root`: its functions, and for iterations their loop nests too.
pub fn subjects(kind: Kind, ir: &Ir, root: Operation) -> Vec<Subject> {
    list(kind, ir, root).into_iter().map(|(op, label)| Subject { operation: op.index() as u32, label }).collect()
}

/// Draws one of the [`subjects`] of `shown`, by its position. Iterations keep the places that they
/// have in `source`, which must be called with the same inputs.
pub fn draw(kind: Kind, source: Stage, shown: Stage, options: Options, subject: usize) -> Result<Picture> {
    let (op, label) = list(kind, shown.ir, shown.root)
        .into_iter()
        .nth(subject)
        .ok_or_else(|| Diagnostic::error("there is no such function or loop to draw"))?;
    let picture = match (kind, op.cast::<FuncOp>(shown.ir)) {
        (Kind::ControlFlow, Some(function)) => {
            control_flow::draw(&Listing::of(shown), function).map(|own| shown.rename(own))
        }
        (Kind::Dataflow, Some(function)) => dataflow::draw(&Listing::of(shown), function).map(|own| shown.rename(own)),
        _ => Some(Picture { title: format!("Iterations of {label}"), ..iterations::draw(source, shown, options, op)? }),
    };
    let picture = picture.filter(|picture| picture.shapes.len() <= MAX_SHAPES);
    picture.ok_or_else(|| Diagnostic::error(format_args!("{label} is too large to draw")))
}

/// Whether a stage can be the source of a picture of iterations. For a program that starts with no
/// loops or `linalg`, the first stage that has some serves.
pub fn has_loops(ir: &Ir, root: Operation) -> bool {
    root.preorder(ir).any(|op| is_loop(ir, op))
}

fn list(kind: Kind, ir: &Ir, root: Operation) -> Vec<(Operation, String)> {
    let mut subjects = Vec::new();
    for function in root.find_all::<FuncOp>(ir).into_iter().filter(|function| !function.is_external(ir)) {
        let name = format!("@{}", function.sym_name(ir));
        let is_nest = |&op: &Operation| is_loop(ir, op) && !op.ancestors(ir).any(|outer| is_loop(ir, outer));
        let nests: Vec<_> =
            if kind == Kind::Iterations { function.preorder(ir).filter(is_nest).collect() } else { Vec::new() };
        // A function is a subject even with no loops left, as it still does the work of the source's.
        subjects.push((*function, name.clone()));
        if nests.len() > 1 {
            subjects
                .extend(nests.into_iter().zip(1..).map(|(op, n)| (op, format!("{name}, nest {n} ({})", op.name(ir)))));
        }
    }
    subjects
}

//! Lowers a jaxpr to a module: its functions, and each equation by its rule.

mod context;
mod equation;
mod function;
mod sizes;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use terrace_dialects::func::FuncOp;
use terrace_ir::builtin::ModuleOp;
use terrace_ir::prelude::*;
use terrace_ir::{Error, Identifier, verify};

pub use self::context::RuleContext;
use super::{Dimension, JaxprId, Options, Program, Registry};
use crate::{Statement, Translation};

type Callee = (*const Program, JaxprId, Vec<String>);

/// What all the rules of one lowering share.
pub struct ModuleContext<'a> {
    /// The rules.
    pub rules: &'a Registry,
    /// How to lower.
    pub options: &'a Options,
    /// The program that was read. Rules that are written as jaxprs are programs of their own.
    program: &'a Program,
    file: Identifier,
    root: ModuleOp,
    /// What every function takes before its own arguments.
    ambient: function::Ambient,
    /// The function of each jaxpr that has been called, by its program's address and for some platforms.
    functions: RefCell<HashMap<Callee, FuncOp>>,
    /// The functions that rules build for themselves, by their names and the types that they take.
    shared: RefCell<HashMap<(&'static str, Types), FuncOp>>,
    /// How many functions have each name.
    names: RefCell<HashMap<String, usize>>,
    /// The jaxprs that rules are written as, by their text.
    definitions: RefCell<HashMap<String, Rc<Program>>>,
    /// Which jaxprs have an ordered effect, by their program's address.
    effects: RefCell<HashMap<(*const Program, JaxprId), bool>>,
    /// The constants, and the values of sizes, that each block has.
    constants: RefCell<HashMap<(Block, Attribute), Value>>,
    axis_sizes: RefCell<HashMap<(Block, Dimension), Value>>,
    /// How many jaxprs are being lowered, one inside another.
    depth: Cell<usize>,
    statements: RefCell<Vec<Statement>>,
}

pub fn module<'c>(
    ctx: &'c Context,
    file: &str,
    program: &Program,
    rules: &Registry,
    options: &Options,
) -> Result<Translation<'c>> {
    let (mut ir, file) = (Ir::new(ctx), ctx.identifier(file));
    let (line, column) = program[program.main].place;
    let location = ctx.file_location(file, line, column);
    if options.platforms.is_empty() {
        return Err(Diagnostic::error_at(ctx, location, "a module must be for at least one platform"));
    }
    let root = ModuleOp::create(&mut ir, location);
    let (functions, shared, names, definitions, effects, constants, axis_sizes, depth, statements) = Default::default();
    let ambient = function::Ambient::of(program, options);
    let module = ModuleContext {
        rules,
        options,
        program,
        file,
        root,
        ambient,
        functions,
        shared,
        names,
        definitions,
        effects,
        constants,
        axis_sizes,
        depth,
        statements,
    };
    let end = InsertionPoint::at_end(root.body(&ir));
    module.main(&mut Builder::new(&mut ir, end, location))?;
    verify(&ir, *root).map_err(|mut errors| blame(program, errors.swap_remove(0)))?;
    Ok(Translation { ir, root: *root, statements: module.statements.take(), remarks: Vec::new() })
}

/// Rules leave most of the checking to StableHLO's verifiers, whose errors are at the equation.
fn blame(program: &Program, mut error: Error) -> Error {
    let place = error.position.as_ref().map(|position| (position.line, position.column));
    if let Some(equation) =
        program.jaxprs.iter().flat_map(|jaxpr| &jaxpr.equations).find(|equation| Some(equation.place) == place)
    {
        error.message = format!("`{}` is ill-typed: {}", equation.primitive, error.message);
    }
    error
}

//! Reads what `jax.make_jaxpr` prints, and lowers it to StableHLO, an equation at a time.
//!
//! ```text
//! { lambda ; a:f32[3]. let b:f32[3] = mul a 2.0:f32[] in (b,) }
//! ```
//!
//! Each equation goes to the [rule](Rule) that a [`Registry`] has for its primitive. The rule gets a
//! [`RuleContext`], and what it gives back is checked against the types that the equation states.

mod aval;
mod dimension;
mod lower;
mod parameter;
mod read;
mod registry;
mod rules;
mod syntax;
mod tree;

use terrace_ir::parse::Source;
use terrace_ir::{Context, Result};

pub use self::aval::{Aval, Dtype};
pub use self::dimension::Dimension;
pub use self::lower::{ModuleContext, RuleContext};
pub use self::parameter::{FromPython, Parameters, Python};
pub use self::registry::{Registry, Rule};
pub use self::syntax::{Atom, Equation, Jaxpr, JaxprId, Program, Variable};
use crate::Translation;

/// How to lower.
#[derive(Clone, Debug)]
pub struct Options {
    /// The platforms that the module is for. With several, `main` takes the index of one as its first argument.
    pub platforms: Vec<String>,
    /// Whether to keep to operations that older readers of StableHLO know.
    pub is_forward_compatible: bool,
    /// What was in force when the program was traced, which the text does not record.
    pub equation: EquationContext,
    /// Whether to say what each equation became.
    pub explains: bool,
}

/// The settings that JAX keeps with each equation.
#[derive(Clone, Debug)]
pub struct EquationContext {
    /// JAX's `jax_threefry_partitionable`, which decides what random bits a key gives.
    pub threefry_partitionable: bool,
    /// What `set_xla_metadata` set. It is put on each operation as `mhlo.frontend_attributes`.
    pub xla_metadata: Vec<(String, String)>,
}

impl Default for Options {
    fn default() -> Self {
        let equation = EquationContext { threefry_partitionable: true, xla_metadata: Vec::new() };
        Self { platforms: vec!["cpu".into()], is_forward_compatible: false, equation, explains: false }
    }
}

/// Translates a printed jaxpr to a module with the function `main`. Its arguments are the jaxpr's, and then
/// any constants whose values the text leaves out.
///
/// # Errors
/// At the first syntax error, unknown primitive or ill-typed equation.
pub fn translate<'c>(ctx: &'c Context, source: Source, rules: &Registry, options: &Options) -> Result<Translation<'c>> {
    lower::module(ctx, source.name, &Program::read(source)?, rules, options)
}

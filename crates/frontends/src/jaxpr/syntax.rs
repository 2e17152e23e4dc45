//! A jaxpr as it was read, with its names resolved.

use std::ops::Range;

use super::{Aval, Parameters};

/// A printed jaxpr, and all those inside it or named before it.
#[derive(Debug)]
pub struct Program {
    pub(super) jaxprs: Vec<Jaxpr>,
    /// The outermost one.
    pub main: JaxprId,
}

/// One of the jaxprs of a [`Program`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct JaxprId(pub(super) usize);

/// A function: `{ lambda constants ; inputs . let equations in (outputs) }`.
#[derive(Debug, Default)]
pub struct Jaxpr {
    /// The name that a `let` gives it, which JAX does when it is used more than once.
    pub name: Option<String>,
    /// The line and column where it starts.
    pub place: (u32, u32),
    /// Its constants, then its inputs, then what its equations define.
    pub variables: Vec<Variable>,
    /// The positions of its inputs among those.
    pub inputs: Range<usize>,
    /// Its equations.
    pub equations: Vec<Equation>,
    /// What it gives.
    pub outputs: Vec<Atom>,
}

/// A name, which is bound once.
#[derive(Debug)]
pub struct Variable {
    /// The name; `_` if it is never used.
    pub name: String,
    /// Its type.
    pub aval: Aval,
}

/// `outputs = primitive[parameters] inputs`.
#[derive(Debug)]
pub struct Equation {
    /// The positions of the variables that it defines.
    pub outputs: Range<usize>,
    /// The name of the primitive.
    pub primitive: String,
    /// What is fixed when the program is traced.
    pub parameters: Parameters,
    /// What it takes.
    pub inputs: Vec<Atom>,
    /// The line and column of the primitive's name.
    pub place: (u32, u32),
    /// Its lines.
    pub lines: Range<u32>,
}

/// An operand.
#[derive(Debug)]
pub enum Atom {
    /// The variable at this position.
    Variable(usize),
    /// A scalar: the bits of its real and its imaginary part, and its type.
    Literal([u128; 2], Aval),
}

impl std::ops::Index<JaxprId> for Program {
    type Output = Jaxpr;

    fn index(&self, id: JaxprId) -> &Jaxpr {
        &self.jaxprs[id.0]
    }
}

impl Jaxpr {
    /// The type of an operand of one of its equations, or of one of its outputs.
    pub fn aval<'a>(&'a self, atom: &'a Atom) -> &'a Aval {
        match atom {
            Atom::Variable(position) => &self.variables[*position].aval,
            Atom::Literal(_, aval) => aval,
        }
    }

    /// The types of its inputs.
    pub fn avals_in(&self) -> Vec<Aval> {
        self.variables[self.inputs.clone()].iter().map(|variable| variable.aval.clone()).collect()
    }

    /// The types of its outputs.
    pub fn avals_out(&self) -> Vec<Aval> {
        self.outputs.iter().map(|atom| self.aval(atom).clone()).collect()
    }
}

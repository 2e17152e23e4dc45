//! Symbolic sizes, such as the `n` of an array of `n + 2` numbers, and working them out from the inputs.

use serde::{Deserialize, Serialize};

use crate::{Array, Parameter, Signature};

/// A name that shapes are written in terms of. An integer parameter that has this name is this size.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Size {
    /// The name.
    pub name: String,
    /// Its value when inputs are generated.
    pub usual: i64,
}

/// A step of a formula, which lists them in postfix order.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the operators are those of affine expressions")]
pub enum Term {
    /// One of the signature's sizes.
    Size(usize),
    /// A number.
    Constant(i64),
    Add,
    Mul,
    Mod,
    FloorDiv,
    CeilDiv,
}

/// The sizes that are settled so far, each with the position of the argument that settled it, if one did.
pub(crate) struct Solution<'a> {
    signature: &'a Signature,
    known: Vec<Option<(i64, Option<usize>)>>,
    equations: Vec<Equation<'a>>,
}

/// A formula, and the length that an argument has along its axis.
#[derive(Clone, Copy)]
struct Equation<'a> {
    position: usize,
    axis: usize,
    formula: &'a [Term],
    length: i64,
}

impl<'a> Solution<'a> {
    pub fn new(signature: &'a Signature) -> Self {
        Self { signature, known: vec![None; signature.sizes.len()], equations: Vec::new() }
    }

    /// What follows from some of the arguments, unless one does not fit its parameter.
    pub fn of<'i>(signature: &'a Signature, inputs: impl Iterator<Item = Option<&'i Array>>) -> Result<Self, String> {
        let mut solution = Self::new(signature);
        for (position, (parameter, input)) in signature.parameters.iter().zip(inputs).enumerate() {
            let Some(input) = input else { continue };
            if !parameter.accepts(input) {
                let (name, function) = (&parameter.name, &signature.name);
                return Err(format!("`{name}` of `@{function}` must be {parameter}, not {}", input.type_name()));
            }
            if let Some(size) = signature.size_of(parameter) {
                solution.known[size] = input.text(0).parse().ok().map(|value| (value, Some(position)));
            }
            solution.observe(position, &input.shape);
        }
        solution.infer();
        Ok(solution)
    }

    /// Takes note of an argument's shape.
    pub fn observe(&mut self, position: usize, shape: &[usize]) {
        for (axis, (formula, &length)) in self.signature.parameters[position].formulas.iter().zip(shape).enumerate() {
            self.equations.push(Equation { position, axis, formula, length: length as i64 });
        }
    }

    /// Settles every size that is the only unknown of a linear equation.
    pub fn infer(&mut self) {
        let mut is_progress = true;
        while std::mem::take(&mut is_progress) {
            for equation in &self.equations {
                if let Some((size, value)) = self.solve(equation) {
                    (self.known[size], is_progress) = (Some((value, Some(equation.position))), true);
                }
            }
        }
    }

    /// Gives a size its usual value if it has none, infers what follows, and says whether it did.
    pub fn assume(&mut self, size: usize) -> bool {
        let is_open = self.known[size].is_none();
        if is_open {
            self.known[size] = Some((self.signature.sizes[size].usual, None));
            self.infer();
        }
        is_open
    }

    pub fn assume_all(&mut self) {
        (0..self.known.len()).for_each(|size| _ = self.assume(size));
    }

    pub fn value(&self, size: usize) -> Option<i64> {
        Some((*self.known.get(size)?)?.0)
    }

    /// Checks the equations whose sizes are all settled.
    pub fn check(&self) -> Result<(), String> {
        for &Equation { position, axis, formula, length } in &self.equations {
            let Some(wanted) = self.evaluate(formula, None).filter(|&wanted| wanted != length) else { continue };
            let name = &self.signature.parameters[position].name;
            let holds = |own: &Equation, size| {
                own.formula.contains(&Term::Size(size)) && self.evaluate(own.formula, None) == Some(own.length)
            };
            let guessed = mentioned(formula).find(|&size| {
                self.known[size].is_some_and(|(_, source)| source == Some(position))
                    && !self.equations.iter().any(|own| holds(own, size))
            });
            return Err(match guessed.map(|size| &self.signature.sizes[size].name) {
                Some(size) => format!("no value of `{size}` gives axis {axis} of `{name}` its length of {length}"),
                None => format!("axis {axis} of `{name}` must be {wanted} long, not {length}{}", self.reasons(formula)),
            });
        }
        Ok(())
    }

    /// The shape of an argument that was not given. `open` is the length where there is no formula.
    pub fn shape(&self, parameter: &Parameter, open: Option<usize>) -> Result<Vec<usize>, String> {
        let length = |(axis, &fixed): (usize, &Option<usize>)| {
            let (name, formula) = (&parameter.name, parameter.formulas.get(axis).map_or(&[][..], Vec::as_slice));
            if let Some(length) = fixed.or(open.filter(|_| formula.is_empty())) {
                return Ok(length);
            }
            let length = self.evaluate(formula, None).ok_or_else(|| {
                format!("`{name}` must be given, since the other arguments do not settle the length of its axis {axis}")
            })?;
            usize::try_from(length)
                .map_err(|_| format!("axis {axis} of `{name}` would be {length} long{}", self.reasons(formula)))
        };
        parameter.sizes().iter().enumerate().map(length).collect()
    }

    /// The size that an equation settles, and the nearest value that it can have.
    fn solve(&self, &Equation { formula, length, .. }: &Equation) -> Option<(usize, i64)> {
        let size = mentioned(formula).find(|&size| self.value(size).is_none())?;
        let at = |value| self.evaluate(formula, Some((size, value)));
        let slope = at(1)?.checked_sub(at(0)?)?;
        let divides = formula.iter().any(|term| matches!(term, Term::Mod | Term::FloorDiv | Term::CeilDiv));
        let is_linear = !divides && at(2)?.checked_sub(at(1)?)? == slope;
        is_linear.then_some((size, length.checked_sub(at(0)?)?.checked_div(slope)?))
    }

    /// The value of a formula, perhaps with a trial value for one size.
    fn evaluate(&self, formula: &[Term], trial: Option<(usize, i64)>) -> Option<i64> {
        let mut stack: Vec<i64> = Vec::new();
        for &term in formula {
            let value = match term {
                Term::Size(size) => self.value(size).or(trial.filter(|trial| trial.0 == size).map(|trial| trial.1)),
                Term::Constant(value) => Some(value),
                _ => match (term, stack.pop()?, stack.pop()?) {
                    (Term::Add, rhs, lhs) => lhs.checked_add(rhs),
                    (Term::Mul, rhs, lhs) => lhs.checked_mul(rhs),
                    (_, ..=0, _) => None,
                    (Term::Mod, rhs, lhs) => Some(lhs.rem_euclid(rhs)),
                    (Term::FloorDiv, rhs, lhs) => Some(lhs.div_euclid(rhs)),
                    (_, rhs, lhs) => Some(lhs.checked_add(rhs - 1)?.div_euclid(rhs)),
                },
            };
            stack.push(value?);
        }
        stack.pop()
    }

    /// Where the sizes in a formula come from, as the end of a sentence.
    fn reasons(&self, formula: &[Term]) -> String {
        let mut text = String::new();
        for (size, (Size { name, .. }, known)) in self.signature.sizes.iter().zip(&self.known).enumerate() {
            let Some((value, source)) = known.filter(|_| formula.contains(&Term::Size(size))) else { continue };
            text += if text.is_empty() { ", since " } else { " and " };
            text += &match source.map(|position| &self.signature.parameters[position]) {
                Some(array) if array.shape.is_some() => format!("the shape of `{}` makes `{name}` {value}", array.name),
                _ => format!("`{name}` is {value}"),
            };
        }
        text
    }
}

fn mentioned(formula: &[Term]) -> impl Iterator<Item = usize> {
    formula.iter().filter_map(|term| if let &Term::Size(size) = term { Some(size) } else { None })
}

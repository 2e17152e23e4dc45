//! What an entry point takes and gives, and checking inputs against that.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::layout::MAX_BUFFER_BYTES;
use crate::sizes::Solution;
use crate::{Array, Element, Size, Term};

/// An entry point.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Signature {
    /// The function's name.
    pub name: String,
    /// Its arguments.
    pub parameters: Vec<Parameter>,
    /// Its results.
    pub results: Vec<Parameter>,
    /// The names that its arguments' shapes are written in terms of.
    pub sizes: Vec<Size>,
}

/// An argument or a result.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Parameter {
    /// The name that its source gave it, or else `arr_0` or `result_0`.
    pub name: String,
    /// The type of its elements.
    pub element: Element,
    /// Its sizes, each `None` if it is only known at run time; `None` for a scalar.
    pub shape: Option<Vec<Option<usize>>>,
    /// Whether it is a buffer that the function may write.
    pub is_written: bool,
    /// Whether it is a buffer that starts as zeros if it is not given.
    pub is_output: bool,
    /// The length of each axis in terms of the signature's sizes. A formula that is not known is empty or absent.
    pub formulas: Vec<Vec<Term>>,
}

impl Signature {
    /// Checks that there is an array of the right type and shape for each parameter, and that they agree on the sizes.
    pub fn check(&self, inputs: &[Array]) -> Result<(), String> {
        self.check_count(inputs.len())?;
        Solution::of(self, inputs.iter().map(Some))?.check()
    }

    /// Checks that there are `count` parameters.
    pub fn check_count(&self, count: usize) -> Result<(), String> {
        let expected = self.parameters.len();
        if count == expected {
            Ok(())
        } else {
            Err(format!("the number of arguments of `@{}` is {expected}, not {count}", self.name))
        }
    }

    /// Which size a parameter is, if it is one.
    pub fn size_of(&self, parameter: &Parameter) -> Option<usize> {
        let is_integer = parameter.shape.is_none() && parameter.element.is_integer();
        self.sizes.iter().position(|size| is_integer && size.name == parameter.name)
    }
}

impl Parameter {
    /// One that is only read, and whose shape depends on no other.
    pub fn new(name: &str, element: Element, shape: Option<Vec<Option<usize>>>) -> Self {
        Self { name: name.into(), element, shape, is_written: false, is_output: false, formulas: Vec::new() }
    }

    /// Its sizes, which are none for a scalar.
    pub fn sizes(&self) -> &[Option<usize>] {
        self.shape.as_deref().unwrap_or_default()
    }

    /// Whether it is passed by its address and sizes. Only a scalar that fits in a slot is not.
    pub fn is_indirect(&self) -> bool {
        self.shape.is_some() || self.element.parts() > 1
    }

    /// Reads a [literal](Array::parse) for it.
    pub fn parse(&self, text: &str) -> Result<Array, String> {
        Array::parse(text, self.element).map_err(|message| format!("in the argument `{}`, {message}", self.name))
    }

    /// Whether an array has its type and shape.
    pub fn accepts(&self, input: &Array) -> bool {
        let count = input.shape.iter().try_fold(input.element.size(), |bytes, &size| bytes.checked_mul(size));
        input.element == self.element
            && count == Some(input.bytes.len())
            && input.shape.iter().all(|&size| size as u64 <= MAX_BUFFER_BYTES)
            && (input.element != Element::Bool || input.bytes.iter().all(|&byte| byte <= 1))
            && input.shape.len() == self.sizes().len()
            && self.sizes().iter().zip(&input.shape).all(|(known, &size)| known.is_none_or(|known| known == size))
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.sizes().iter().try_for_each(|size| write!(f, "{}x", size.map_or("?".into(), |size| size.to_string())))?;
        self.element.fmt(f)
    }
}

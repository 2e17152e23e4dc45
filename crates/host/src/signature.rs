//! What an entry point takes and gives, checking inputs against that, and making some up.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::layout::MAX_BUFFER_BYTES;
use crate::{Array, Element};

/// The size given to a `?` when inputs are generated, unless the signature has a larger one.
const GENERATED_SIZE: usize = 8;

/// An entry point.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Signature {
    /// The function's name.
    pub name: String,
    /// Its arguments.
    pub parameters: Vec<Parameter>,
    /// Its results.
    pub results: Vec<Parameter>,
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
}

impl Signature {
    /// Checks that there is an array of the right type and shape for each parameter.
    pub fn check(&self, inputs: &[Array]) -> Result<(), String> {
        self.check_count(inputs.len())?;
        match self.parameters.iter().zip(inputs).find(|(parameter, input)| !parameter.accepts(input)) {
            Some((parameter, input)) => {
                Err(format!("`{}` of `@{}` must be {parameter}, not {}", parameter.name, self.name, input.type_name()))
            }
            None => Ok(()),
        }
    }

    /// Inputs from a [literal](Array::parse) for each parameter, or generated ones if there are no literals.
    pub fn inputs(&self, literals: &[String]) -> Result<Vec<Array>, String> {
        if literals.is_empty() {
            return self.generate(0);
        }
        self.check_count(literals.len())?;
        let inputs: Vec<_> = self
            .parameters
            .iter()
            .zip(literals)
            .map(|(parameter, text)| parameter.parse(text))
            .collect::<Result<_, _>>()?;
        self.check(&inputs).map(|()| inputs)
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

    /// Inputs that depend only on `seed`: floats between 0.5 and 1.5, and small integers. Every
    /// unknown size is the same, and a scalar integer is that size too, as it usually stands for one.
    pub fn generate(&self, seed: u64) -> Result<Vec<Array>, String> {
        let partly_known = self.parameters.iter().map(Parameter::sizes).any(|sizes| sizes.contains(&None));
        let known = self.parameters.iter().flat_map(Parameter::sizes).flatten().copied().filter(|_| partly_known);
        let size = known.fold(GENERATED_SIZE, usize::max);
        let mut random = fastrand::Rng::with_seed(seed);
        let generate = |parameter: &Parameter| {
            let shape: Vec<_> = parameter.sizes().iter().map(|known| known.unwrap_or(size)).collect();
            let count = shape.iter().fold(1, |count: usize, &size| count.saturating_mul(size));
            if count.saturating_mul(parameter.element.size()) as u64 > MAX_BUFFER_BYTES {
                return Err(format!("`{}` would be larger than the limit of {MAX_BUFFER_BYTES} bytes", parameter.name));
            }
            // Sixty-fourths are short to read, and exact in every format.
            let number = |_| {
                let value = f64::from(random.u8(32..96)) / 64.0;
                parameter.element.part().encode(value).unwrap_or_else(|| match parameter.element {
                    Element::Bool => (value < 1.0).into(),
                    _ if parameter.shape.is_none() => size as u64,
                    _ => random.u64(1..GENERATED_SIZE as u64),
                })
            };
            Ok(Array::from_bits(parameter.element, shape, (0..count * parameter.element.parts()).map(number)))
        };
        self.parameters.iter().map(generate).collect()
    }
}

impl Parameter {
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

//! From the arguments that someone gave to those of a call: placing them, and inferring, allocating or generating the rest.

use fastrand::Rng;

use crate::layout::MAX_BUFFER_BYTES;
use crate::sizes::Solution;
use crate::{Array, Element, Parameter, Signature, Size};

/// The size given to a `?` when inputs are generated, unless the signature has a larger one.
const GENERATED_SIZE: usize = 8;

/// The arguments of a call, with the shapes of those that are still to be made.
pub struct Plan<'s> {
    signature: &'s Signature,
    given: Vec<Option<Array>>,
    shapes: Vec<Vec<usize>>,
    seed: Option<u64>,
}

impl Signature {
    /// Inputs from [literals](Array::parse), which are [placed](Self::place) in order; or generated ones if there are none.
    pub fn inputs(&self, literals: &[String]) -> Result<Vec<Array>, String> {
        if literals.is_empty() {
            return self.generate(0);
        }
        let mut given = vec![None; self.parameters.len()];
        for (position, text) in self.place(&vec![None; literals.len()])?.into_iter().zip(literals) {
            given[position] = Some(self.parameters[position].parse(text)?);
        }
        self.complete(given, None)
    }

    /// Inputs that depend only on `seed`: floats between 0.5 and 1.5, and small integers. Named sizes have their usual
    /// values. Every other unknown size is the same, and a scalar integer is that size too, as it usually stands for one.
    pub fn generate(&self, seed: u64) -> Result<Vec<Array>, String> {
        self.complete(vec![None; self.parameters.len()], Some(seed))
    }

    /// The parameter that a key stands for: its name, or `arr_` and its position.
    pub fn position(&self, key: &str) -> Option<usize> {
        let numbered = || key.strip_prefix("arr_")?.parse().ok().filter(|&position| position < self.parameters.len());
        self.parameters.iter().position(|parameter| parameter.name == key).or_else(numbered)
    }

    /// It with a last parameter for each key that names a size which no parameter stands for, so that those can be given too.
    pub fn with_sizes(&self, keys: &[Option<&str>]) -> Self {
        let is_wanted = |size: &&Size| keys.contains(&Some(&size.name)) && self.position(&size.name).is_none();
        let wanted = self.sizes.iter().filter(is_wanted).map(|size| Parameter::new(&size.name, Element::I64, None));
        Self { parameters: self.parameters.iter().cloned().chain(wanted).collect(), ..self.clone() }
    }

    /// The parameter for each of some values. Those without a [key](Self::position) fill the remaining parameters in
    /// order; or, if they are fewer, the ones that cannot be inferred or allocated.
    pub fn place(&self, keys: &[Option<&str>]) -> Result<Vec<usize>, String> {
        let (function, mut named) = (&self.name, Vec::new());
        for key in keys.iter().flatten() {
            let position = self.position(key).ok_or_else(|| {
                format!("`@{function}` has no argument `{key}`: it takes {}", self.listed(0..self.parameters.len()))
            })?;
            if named.contains(&position) {
                return Err(format!("`{}` of `@{function}` is given twice", self.parameters[position].name));
            }
            named.push(position);
        }
        let mut free: Vec<_> = (0..self.parameters.len()).filter(|position| !named.contains(position)).collect();
        let count = keys.len() - named.len();
        if count < free.len() {
            free = self.needed(&named);
        }
        if count > 0 && count != free.len() {
            if free.len() + named.len() == self.parameters.len() {
                self.check_count(keys.len())?;
            }
            let (all, needed) = (self.listed(0..self.parameters.len()), self.listed(free.into_iter()));
            return Err(format!("`@{function}` takes {all}: give them all, or only {needed}, or give them by name"));
        }
        let (mut named, mut free) = (named.into_iter(), free.into_iter());
        Ok(keys.iter().filter_map(|key| if key.is_some() { named.next() } else { free.next() }).collect())
    }

    /// An array for each parameter, from those that are `given`. A missing size is inferred from their shapes, and a
    /// missing output starts as zeros. Anything else is [generated](Self::generate), if there is a `seed`.
    pub fn complete(&self, given: Vec<Option<Array>>, seed: Option<u64>) -> Result<Vec<Array>, String> {
        self.plan(given, seed)?.fill()
    }

    /// The first half of [`Signature::complete`], which makes no array yet.
    pub fn plan(&self, mut given: Vec<Option<Array>>, seed: Option<u64>) -> Result<Plan<'_>, String> {
        self.check_count(given.len())?;
        for (parameter, input) in self.parameters.iter().zip(&mut given) {
            match (input, self.size_of(parameter)) {
                // NumPy makes an integer 64 bits wide unless it is told otherwise.
                (Some(input), Some(_))
                    if input.element.is_integer() && input.shape.is_empty() && input.count() == 1 =>
                {
                    *input = parameter.parse(&input.text(0))?;
                }
                (None, None) if seed.is_none() && !parameter.is_output => {
                    let (name, function) = (&parameter.name, &self.name);
                    return Err(format!("there is no array `{name}`, which `@{function}` takes as a {parameter}"));
                }
                _ => {}
            }
        }
        let mut sizes = Solution::of(self, given.iter().map(Option::as_ref))?;
        if seed.is_some() {
            sizes.assume_all();
        }
        sizes.check()?;
        for (parameter, input) in self.parameters.iter().zip(&mut given).filter(|(_, input)| input.is_none()) {
            let Some(size) = self.size_of(parameter) else { continue };
            let value = sizes.value(size).ok_or_else(|| {
                format!("`{}` must be given, since the shapes of the other arguments do not settle it", parameter.name)
            })?;
            *input = Some(parameter.parse(&value.to_string())?);
        }
        let open = seed.map(|_| self.generated_size());
        let shape = |(parameter, input): (&Parameter, &Option<Array>)| match input {
            Some(input) if seed.is_none() => Ok(input.shape.clone()),
            _ => sizes.shape(parameter, open),
        };
        let shapes = self.parameters.iter().zip(&given).map(shape).collect::<Result<_, _>>()?;
        Ok(Plan { signature: self, given, shapes, seed })
    }

    /// The parameters that can be neither inferred nor allocated, besides those that are `given`.
    pub fn needed(&self, given: &[usize]) -> Vec<usize> {
        let (mut usual, mut sizes) = (Solution::new(self), Solution::new(self));
        usual.assume_all();
        for (position, parameter) in self.parameters.iter().enumerate() {
            match (self.size_of(parameter), given.contains(&position)) {
                (Some(size), true) => _ = sizes.assume(size),
                (None, is_given) if is_given || !parameter.is_output => {
                    sizes.observe(position, &usual.shape(parameter, Some(0)).unwrap_or_default());
                }
                _ => {}
            }
        }
        sizes.infer();
        let is_needed = |&position: &usize| match self.size_of(&self.parameters[position]) {
            Some(size) => sizes.assume(size),
            None => !self.parameters[position].is_output,
        };
        (0..self.parameters.len()).filter(|position| !given.contains(position)).filter(is_needed).collect()
    }

    fn generated_size(&self) -> usize {
        let partly_known = self.parameters.iter().map(Parameter::sizes).any(|sizes| sizes.contains(&None));
        let known = self.parameters.iter().flat_map(Parameter::sizes).flatten().copied().filter(|_| partly_known);
        known.fold(GENERATED_SIZE, usize::max)
    }

    fn listed(&self, positions: impl Iterator<Item = usize>) -> String {
        let names: Vec<_> = positions.map(|position| self.parameters[position].name.as_str()).collect();
        if names.is_empty() { "none".into() } else { format!("`{}`", names.join("`, `")) }
    }
}

impl Plan<'_> {
    /// How much memory the arguments will take.
    pub fn bytes(&self) -> usize {
        let arguments = self.signature.parameters.iter().zip(&self.given).zip(&self.shapes);
        let bytes =
            arguments.map(|((own, input), shape)| own.bytes(input.as_ref().map_or(shape, |input| &input.shape)));
        bytes.fold(0, usize::saturating_add)
    }

    /// Makes the missing ones.
    pub fn fill(self) -> Result<Vec<Array>, String> {
        let (parameters, open) = (self.signature.parameters.iter(), self.signature.generated_size());
        let mut shapes = parameters.clone().zip(&self.shapes);
        if let Some((own, _)) = shapes.find(|(own, shape)| own.bytes(shape) as u64 > MAX_BUFFER_BYTES) {
            return Err(format!("`{}` would be larger than the limit of {MAX_BUFFER_BYTES} bytes", own.name));
        }
        let mut random = self.seed.map(Rng::with_seed);
        let fill = |((parameter, input), shape): ((&Parameter, Option<Array>), Vec<usize>)| {
            let (element, length) = (parameter.element, parameter.bytes(&shape));
            let Some(random) = random.as_mut().filter(|_| !parameter.is_output) else {
                return input.unwrap_or_else(|| Array { element, shape, bytes: vec![0; length] });
            };
            // Numbers are drawn even for what was given, so that giving one argument does not change the others.
            let numbers = (0..length / element.part().size()).map(|_| parameter.draw(random, open));
            let generated = Array::from_bits(element, shape, numbers);
            input.unwrap_or(generated)
        };
        Ok(parameters.zip(self.given).zip(self.shapes).map(fill).collect())
    }
}

impl Parameter {
    fn bytes(&self, shape: &[usize]) -> usize {
        shape.iter().copied().fold(self.element.size(), usize::saturating_mul)
    }

    /// The bits of a random number. Sixty-fourths are short to read, and exact in every format.
    fn draw(&self, random: &mut Rng, size: usize) -> u64 {
        let value = f64::from(random.u8(32..96)) / 64.0;
        self.element.part().encode(value).unwrap_or_else(|| match self.element {
            Element::Bool => (value < 1.0).into(),
            _ if self.shape.is_none() => size as u64,
            _ => random.u64(1..GENERATED_SIZE as u64),
        })
    }
}

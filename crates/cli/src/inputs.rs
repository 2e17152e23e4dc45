//! Where a run's arguments come from.

use std::path::{Path, PathBuf};

use clap::Args;
use terrace::Language;
use terrace::arrays::{as_arguments, read_npy, read_npz};
use terrace::host::{Array, Element, Signature};

use crate::Outcome;
use crate::files::{cannot, report};
use crate::program::Program;

#[derive(Args)]
pub struct InputFlags {
    /// The arguments, by position (arr_0, arr_1, …) or by name; scalars are 0-d arrays
    #[arg(long, value_name = "FILE.npz", conflicts_with = "arguments")]
    inputs: Option<PathBuf>,
    /// The next argument, or the one with a name: a literal such as 3 or [[1, 2], [3, 4]], or a .npy file
    #[arg(long = "arg", value_name = "[NAME=]VALUE", allow_hyphen_values = true)]
    arguments: Vec<String>,
}

/// What the flags give. It is read before the program, whose types may depend on it.
#[derive(Clone)]
pub enum Given {
    Archive(PathBuf, Vec<(String, Array)>),
    Arguments(Vec<(Option<String>, Value)>),
}

#[derive(Clone)]
pub enum Value {
    Array(Array),
    Literal(String),
}

/// The arguments, and the key that each came in by.
pub struct Inputs {
    pub keys: Vec<String>,
    pub arrays: Vec<Array>,
}

impl InputFlags {
    pub fn read(&self) -> Outcome<Given> {
        if let Some(path) = &self.inputs {
            let stored = std::fs::read(path).and_then(|bytes| read_npz(&bytes));
            return Ok(Given::Archive(path.clone(), stored.map_err(|error| cannot("read", path, error))?));
        }
        let argument = |text: &String| {
            let (name, value) = split_name(text);
            Ok((name.map(String::from), Value::read(value)?))
        };
        self.arguments.iter().map(argument).collect::<Outcome<_>>().map(Given::Arguments)
    }
}

/// The parts of `name=value`. A file whose own name has a `=` is all value.
pub fn split_name(text: &str) -> (Option<&str>, &str) {
    let parts = text.split_once('=').filter(|_| !Path::new(text).is_file());
    parts.map_or((None, text), |(name, value)| (Some(name.trim()), value.trim()))
}

impl Given {
    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Arguments(arguments) if arguments.is_empty())
    }

    /// Has a Loopy script take the types that it leaves open from these inputs.
    pub fn settle_types(&self, program: &mut Program) {
        if self.is_empty() || program.language() != Language::Loopy {
            return;
        }
        program.options.types = match self {
            Self::Archive(_, stored) => stored.iter().map(|(key, array)| (key.clone(), array.element)).collect(),
            Self::Arguments(arguments) => {
                // Which parameters the unnamed ones stand for depends on what can be inferred, so it takes a first reading.
                let is_unplaced = arguments.iter().any(|(name, value)| name.is_none() && value.element().is_some());
                let placed = is_unplaced.then(|| program.signature()?.place(&names(arguments)).ok()).flatten();
                let positions = placed.unwrap_or_else(|| (0..arguments.len()).collect());
                let typed = |((name, value), position): (&(Option<String>, Value), usize)| {
                    Some((name.clone().unwrap_or_else(|| format!("arr_{position}")), value.element()?))
                };
                arguments.iter().zip(positions).filter_map(typed).collect()
            }
        };
    }

    /// An array for each parameter. If the flags give nothing, they are those of the link that the program came from.
    pub fn complete(self, signature: &Signature, program: &Program) -> Outcome<Inputs> {
        let is_linked = self.is_empty() && !(program.arguments.is_empty() && program.attachments.is_empty());
        let arrays = match self {
            Self::Archive(path, stored) => {
                let blame = |message| format!("{}: {message}", path.display());
                let (keys, arrays) = as_arguments(stored, signature).map_err(blame)?;
                return Ok(Inputs { keys, arrays });
            }
            _ if is_linked => terrace::link::inputs(signature, &program.arguments, &program.attachments)?,
            Self::Arguments(arguments) => from_arguments(arguments, signature)?,
        };
        Ok(Inputs { keys: signature.parameters.iter().map(|parameter| parameter.name.clone()).collect(), arrays })
    }
}

/// Inputs are only generated if nothing but sizes are named: among real data, a missing array is a mistake.
fn from_arguments(arguments: Vec<(Option<String>, Value)>, signature: &Signature) -> Outcome<Vec<Array>> {
    let names = names(&arguments);
    let is_size = |name: &Option<&str>| signature.sizes.iter().any(|size| Some(&*size.name) == *name);
    let (seed, extended) = (names.iter().all(is_size).then_some(0), signature.with_sizes(&names));
    let positions = extended.place(&names)?;
    if seed.is_some() && !extended.needed(&positions).is_empty() {
        let what =
            if positions.is_empty() { "no inputs were given, so they" } else { "only sizes were given, so inputs" };
        report(&format!("note: {what} are generated from seed 0\n"));
    }
    let mut given = vec![None; extended.parameters.len()];
    for (position, (_, value)) in positions.into_iter().zip(arguments) {
        given[position] = Some(match value {
            Value::Array(array) => array,
            Value::Literal(text) => extended.parameters[position].parse(&text)?,
        });
    }
    let mut arrays = extended.complete(given, seed)?;
    arrays.truncate(signature.parameters.len());
    Ok(arrays)
}

fn names(arguments: &[(Option<String>, Value)]) -> Vec<Option<&str>> {
    arguments.iter().map(|(name, _)| name.as_deref()).collect()
}

impl Value {
    fn read(text: &str) -> Outcome<Self> {
        if !text.ends_with(".npy") {
            return Ok(Self::Literal(text.into()));
        }
        let array = std::fs::File::open(text).and_then(read_npy);
        array.map(Self::Array).map_err(|error| cannot("read", Path::new(text), error))
    }

    /// The type that it calls for. Real numbers call for none: `[1, 2]` may well be floats.
    fn element(&self) -> Option<Element> {
        match self {
            Self::Array(array) => Some(array.element),
            Self::Literal(text) => [Element::F64, Element::Complex128, Element::Bool]
                .into_iter()
                .find(|&element| Array::parse(text, element).is_ok())
                .filter(|&element| element != Element::F64),
        }
    }
}

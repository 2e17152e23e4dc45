//! The goals of an exercise: how a line is read as one, and how one is put to the student.

use serde::{Deserialize, Serialize};
use terrace::ir::counted;

/// One thing that an exercise asks for.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Goal {
    /// What is checked.
    pub check: Check,
    /// The teacher's own words for it.
    pub wording: Option<String>,
}

/// What a goal checks.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum Check {
    /// `same results`: the program computes and prints what the starter does.
    SameResults,
    /// `given 3; 4 returns 7`.
    Returns {
        /// A literal for each argument, or none for generated ones.
        inputs: Vec<String>,
        /// A literal for each result, and then for each buffer that is written.
        outputs: Vec<String>,
    },
    /// `has at most 2 arith.muli`: how often an operation, or any of a dialect, is in the IR after the pipeline.
    Count(Relation, usize, String),
    /// ``ir contains `step 4` ``.
    Contains(Listing, String),
    /// ``wasm lacks `f32.div` ``.
    Lacks(Listing, String),
    /// `keep source`.
    KeepSource,
    /// `keep pipeline`.
    KeepPipeline,
}

/// How a count must compare with a number.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum Relation {
    /// Equal to it.
    Exactly,
    /// No greater.
    AtMost,
    /// No smaller.
    AtLeast,
}

/// A text that a goal searches.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum Listing {
    /// The IR after the student's pipeline.
    Ir,
    /// The WebAssembly that it becomes.
    Wasm,
}

impl Goal {
    /// Reads `CHECK` or `CHECK // WORDING`.
    pub(super) fn read(line: &str) -> Result<Self, String> {
        let is_unquoted = |&(at, _): &(usize, _)| line[..at].matches('`').count().is_multiple_of(2);
        let (check, wording) =
            line.split_at(line.match_indices("//").find(is_unquoted).map_or(line.len(), |(at, _)| at));
        let wording = wording.trim_start_matches('/').trim();
        let check = Check::read(check.trim()).ok_or_else(|| {
            let forms = "`same results`, `returns`, `given`, `has`, `ir`, `wasm` or `keep`";
            format!("cannot read the goal \"{}\"; a goal starts with {forms}", check.trim())
        })?;
        Ok(Self { check, wording: (!wording.is_empty()).then(|| wording.into()) })
    }

    /// What to tell the student. Code in it is between backticks.
    pub fn sentence(&self) -> String {
        self.wording.clone().unwrap_or_else(|| self.check.sentence())
    }
}

impl Check {
    /// Whether it ties down what the program computes. Without that, deleting code would meet most goals.
    pub(super) fn fixes_meaning(&self) -> bool {
        matches!(self, Self::SameResults | Self::Returns { .. } | Self::KeepSource)
    }

    fn read(text: &str) -> Option<Self> {
        let returns = |inputs, outputs| Some(Self::Returns { inputs, outputs: literals(outputs)? });
        match first_word(text)? {
            ("same", "results") => Some(Self::SameResults),
            ("keep", "source") => Some(Self::KeepSource),
            ("keep", "pipeline") => Some(Self::KeepPipeline),
            ("returns", outputs) => returns(Vec::new(), outputs),
            ("given", rest) => {
                rest.split_once(" returns ").and_then(|(inputs, outputs)| returns(literals(inputs)?, outputs))
            }
            ("has", rest) => Self::read_count(rest),
            ("ir", rest) => Self::read_search(Listing::Ir, rest),
            ("wasm", rest) => Self::read_search(Listing::Wasm, rest),
            _ => None,
        }
    }

    fn read_count(text: &str) -> Option<Self> {
        let (relation, number, name) = match text.split_whitespace().collect::<Vec<_>>()[..] {
            [name] => (Relation::AtLeast, "1", name),
            ["no", name] => (Relation::Exactly, "0", name),
            [number, name] => (Relation::Exactly, number, name),
            ["at", "most", number, name] => (Relation::AtMost, number, name),
            ["at", "least", number, name] => (Relation::AtLeast, number, name),
            _ => return None,
        };
        Some(Self::Count(relation, number.parse().ok()?, name.into()))
    }

    fn read_search(listing: Listing, text: &str) -> Option<Self> {
        let (verb, quoted) = first_word(text)?;
        let text = quoted.strip_prefix('`')?.strip_suffix('`').filter(|text| !text.trim().is_empty())?.into();
        match verb {
            "contains" => Some(Self::Contains(listing, text)),
            "lacks" => Some(Self::Lacks(listing, text)),
            _ => None,
        }
    }

    fn sentence(&self) -> String {
        let ir = Listing::Ir.title();
        match self {
            Self::SameResults => "The results stay the same.".into(),
            Self::Returns { inputs, outputs } if inputs.is_empty() => format!("It returns {}.", outputs.join(" and ")),
            Self::Returns { inputs, outputs } => {
                format!("Given {}, it returns {}.", inputs.join(" and "), outputs.join(" and "))
            }
            Self::Count(relation, number, name) => format!("{ir} has {}.", operations(relation.words(), *number, name)),
            Self::Contains(listing, text) => format!("{} contains `{text}`.", listing.title()),
            Self::Lacks(listing, text) => format!("{} does not contain `{text}`.", listing.title()),
            Self::KeepSource => "The source stays as given.".into(),
            Self::KeepPipeline => "The pipeline stays as given.".into(),
        }
    }
}

impl Relation {
    pub(super) fn holds(self, count: usize, number: usize) -> bool {
        match self {
            Self::Exactly => count == number,
            Self::AtMost => count <= number,
            Self::AtLeast => count >= number,
        }
    }

    fn words(self) -> &'static str {
        match self {
            Self::Exactly => "exactly ",
            Self::AtMost => "at most ",
            Self::AtLeast => "at least ",
        }
    }
}

impl Listing {
    fn title(self) -> &'static str {
        match self {
            Self::Ir => "After the pipeline, the IR",
            Self::Wasm => "The WebAssembly",
        }
    }
}

/// As in "at most 2 `scf.for` operations".
pub(super) fn operations(qualifier: &str, count: usize, name: &str) -> String {
    let noun = format!("`{name}` operation");
    if count == 0 { format!("no {noun}") } else { format!("{qualifier}{}", counted(count, &noun)) }
}

fn first_word(text: &str) -> Option<(&str, &str)> {
    text.split_once(char::is_whitespace).map(|(word, rest)| (word, rest.trim_start()))
}

fn literals(text: &str) -> Option<Vec<String>> {
    text.split(';').map(str::trim).map(|literal| (!literal.is_empty()).then(|| literal.into())).collect()
}

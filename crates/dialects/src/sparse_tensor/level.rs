//! How one level of a sparse tensor is stored, and which levels may follow which.

use terrace_ir::declare::prelude::*;

/// The storage of one level: `dense`, `compressed(nonunique)`, `structured[2, 4]`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct LevelType {
    /// What is stored.
    pub format: LevelFormat,
    /// Whether a coordinate may appear twice.
    pub is_nonunique: bool,
    /// Whether the coordinates may be out of order.
    pub is_nonordered: bool,
    /// Whether a singleton level has an array of its own, and is not interleaved with the one before.
    pub is_soa: bool,
}

/// What a level stores.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum LevelFormat {
    /// Every entry.
    Dense,
    /// Every entry, each with storage of its own for the levels below.
    Batch,
    /// The coordinates of the entries that are present, in runs that follow each other.
    Compressed,
    /// The same, with room between the runs.
    LooseCompressed,
    /// One coordinate for each entry of the level above.
    Singleton,
    /// `structured[n, m]`: `n` entries out of every `m`.
    Structured(u8, u8),
}

const FORMATS: [(LevelFormat, &str); 5] = [
    (LevelFormat::Dense, "dense"),
    (LevelFormat::Batch, "batch"),
    (LevelFormat::Compressed, "compressed"),
    (LevelFormat::LooseCompressed, "loose_compressed"),
    (LevelFormat::Singleton, "singleton"),
];

const PROPERTIES: [&str; 3] = ["nonunique", "nonordered", "soa"];

impl LevelType {
    /// A level whose coordinates are unique and in order.
    pub fn new(format: LevelFormat) -> Self {
        Self::with_properties(format, [false; 3])
    }

    pub(super) fn parse(p: &mut Parser) -> Result<Self> {
        let location = p.here();
        let format = match FORMATS.iter().find(|(_, word)| p.is(word)) {
            Some(&(format, word)) => p.expect(word).map(|()| format)?,
            None if p.eat("structured") => parse_structure(p)?,
            None => {
                return Err(
                    p.unexpected("`dense`, `batch`, `compressed`, `loose_compressed`, `singleton` or `structured`")
                );
            }
        };
        let property = |p: &mut Parser| {
            PROPERTIES
                .into_iter()
                .find(|word| p.eat(word))
                .ok_or_else(|| p.unexpected("`nonunique`, `nonordered` or `soa`"))
        };
        let words = if p.is("(") { p.list("(", ")", property)? } else { SmallVec::new() };
        let level = Self::with_properties(format, PROPERTIES.map(|word| words.contains(&word)));
        level.check_properties().map(|()| level).map_err(|message| p.error_at(location, message))
    }

    pub(super) fn print<'p, 'a, 'c>(self, p: &'p mut Printer<'a, 'c>) -> &'p mut Printer<'a, 'c> {
        match self.format {
            LevelFormat::Structured(n, m) => p.display(format_args!("structured[{n}, {m}]")),
            format => p.text(FORMATS.iter().find(|&&(own, _)| own == format).map_or("", |(_, word)| word)),
        };
        let words = PROPERTIES.into_iter().zip(self.properties()).filter(|&(_, is_set)| is_set);
        let has_any = self.properties().contains(&true);
        p.text_if(has_any, "(").list(words, |p, (word, _)| p.text(word)).text_if(has_any, ")")
    }

    /// The level as one number, a byte for each part.
    pub(super) fn code(self) -> i64 {
        let format = FORMATS.iter().position(|&(own, _)| own == self.format).unwrap_or(FORMATS.len());
        let (n, m) = if let LevelFormat::Structured(n, m) = self.format { (n, m) } else { (0, 0) };
        let [nonunique, nonordered, soa] = self.properties().map(u8::from);
        i64::from_le_bytes([format as u8, n, m, nonunique, nonordered, soa, 0, 0])
    }

    pub(super) fn from_code(code: i64) -> Self {
        let [format, n, m, nonunique, nonordered, soa, ..] = code.to_le_bytes();
        let format = FORMATS.get(usize::from(format)).map_or(LevelFormat::Structured(n, m), |&(format, _)| format);
        Self::with_properties(format, [nonunique, nonordered, soa].map(|byte| byte != 0))
    }

    /// Checks that each level can stand where it does.
    pub(super) fn check_sequence(levels: &[Self]) -> Result<(), &'static str> {
        use LevelFormat::{Batch, Compressed, Dense, LooseCompressed, Singleton, Structured};
        for (index, level) in levels.iter().enumerate() {
            level.check_properties()?;
            let (earlier, is_last) = (&levels[..index], index + 1 == levels.len());
            return Err(match (level.format, earlier.last().map(|previous| (previous.format, previous.is_soa))) {
                (Singleton, Some((Singleton, is_soa))) if is_soa != level.is_soa => {
                    "`singleton` levels that follow each other must all be `soa`, or none"
                }
                (Singleton, Some((Compressed | LooseCompressed | Singleton, _))) => continue,
                (Singleton, _) => "a `singleton` level must follow a `compressed` or `loose_compressed` one",
                _ if level.is_soa => "only a `singleton` level can be `soa`",
                (Batch, Some((previous, _))) if previous != Batch => "`batch` levels must come before all others",
                (Structured(..), _) if !is_last || earlier.iter().any(|other| other.format != Dense) => {
                    "a `structured` level must come last, after nothing but `dense` ones"
                }
                _ => continue,
            });
        }
        Ok(())
    }

    fn check_properties(self) -> Result<(), &'static str> {
        use LevelFormat::{Batch, Dense, Structured};
        match self.format {
            Dense | Batch | Structured(..) if self != Self::new(self.format) => {
                Err("a `dense`, `batch` or `structured` level cannot have properties")
            }
            Structured(n, m) if n > m || m == 0 => {
                Err("`structured[n, m]` keeps n out of m, so n cannot exceed a positive m")
            }
            _ => Ok(()),
        }
    }

    fn with_properties(format: LevelFormat, [is_nonunique, is_nonordered, is_soa]: [bool; 3]) -> Self {
        Self { format, is_nonunique, is_nonordered, is_soa }
    }

    /// In the order of [`PROPERTIES`].
    fn properties(self) -> [bool; 3] {
        [self.is_nonunique, self.is_nonordered, self.is_soa]
    }
}

fn parse_structure(p: &mut Parser) -> Result<LevelFormat> {
    let size = |p: &mut Parser| {
        let (location, size) = (p.here(), p.integer()?);
        u8::try_from(size).map_err(|_| p.error_at(location, "a size here must be from 0 to 255"))
    };
    p.between("[", "]", |p| Ok(LevelFormat::Structured(size(p)?, p.expect(",").and_then(|()| size(p))?)))
}

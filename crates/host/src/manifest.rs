//! What a host needs to know about a compiled module besides its code.

use serde::{Deserialize, Serialize};

use crate::Signature;

/// The entry points of a module, and the texts that its code refers to by number.
#[derive(Clone, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
pub struct Manifest {
    /// The entry points.
    pub entries: Vec<Signature>,
    /// The messages of its traps, and the strings that it prints.
    pub sites: Vec<Site>,
}

/// A text that belongs to a place in the source.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Site {
    /// The text, in pieces; a trap's numbers go between them.
    pub pieces: Vec<String>,
    /// The place.
    pub place: Option<Place>,
}

/// A file, a line and a column.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Place(pub String, pub u32, pub u32);

impl Manifest {
    /// The entry point that [`choose_entry`] picks.
    pub fn entry(&self, wanted: Option<&str>) -> Result<&Signature, String> {
        let names: Vec<_> = self.entries.iter().map(|entry| entry.name.as_str()).collect();
        choose_entry(&names, wanted).map(|index| &self.entries[index])
    }
}

/// Which of some functions to run: the one that is wanted, or else `main`, or else the only one.
pub fn choose_entry(names: &[&str], wanted: Option<&str>) -> Result<usize, String> {
    let wanted = wanted.map(|name| name.trim_start_matches('@'));
    let found = names.iter().position(|&name| name == wanted.unwrap_or("main"));
    let listed = || format!("`@{}`", names.iter().take(20).copied().collect::<Vec<_>>().join("`, `@"));
    match (found, wanted, names.len()) {
        (Some(index), ..) => Ok(index),
        (_, _, 0) => Err("there is no public function with a body to run".into()),
        (_, Some(name), _) => Err(format!("there is no function `@{name}` to run, only {}", listed())),
        (_, None, 1) => Ok(0),
        _ => Err(format!("there is no `@main`, so choose an entry point among {}", listed())),
    }
}

impl Site {
    /// The text, with `values` between its pieces.
    pub fn text(&self, values: &[i64]) -> String {
        let numbers = [String::new()].into_iter().chain(values.iter().map(i64::to_string));
        numbers.zip(&self.pieces).map(|(number, piece)| number + piece).collect()
    }
}

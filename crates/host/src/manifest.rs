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

impl Site {
    /// The text, with `values` between its pieces.
    pub fn text(&self, values: &[i64]) -> String {
        let numbers = [String::new()].into_iter().chain(values.iter().map(i64::to_string));
        numbers.zip(&self.pieces).map(|(number, piece)| number + piece).collect()
    }
}

//! Unions of conjunctions over named variables: the part of isl that a loop generator needs.
//!
//! A set has no space and no parameters: a name that it does not mention is unconstrained. Nor has it
//! hidden variables, since projection turns them into floors. Each query has a default budget.
//!
//! ```
//! use terrace_polyhedra::Set;
//!
//! let tiled = Set::parse("0 <= inner < 8 and 0 <= inner + 8outer < n").unwrap();
//! let tiles = tiled.project_out(&|name| name == "inner").unwrap();
//! assert_eq!(tiles.to_string(), "outer >= 0 and 8outer < n");
//! ```

mod affine;
mod algebra;
mod condition;
mod intervals;
mod measure;
mod project;
mod scan;
mod simplify;
mod solver;
mod syntax;

pub use affine::{Affine, Term};
pub use condition::Condition;
pub use scan::{Extent, Scan};
pub use syntax::{Domain, SyntaxError};

use crate::Undecided;
use std::rc::Rc;

/// The result of a query, unless it ran out of budget or met an overflow.
pub type Answer<T> = Result<T, Undecided>;

/// A conjunction.
type Piece = Vec<Condition>;

/// The integer points that satisfy all the conditions of at least one piece.
#[derive(Clone, Debug)]
pub struct Set {
    pieces: Vec<Piece>,
}

impl Set {
    /// Every point: one piece with no conditions.
    pub fn universe() -> Self {
        Self { pieces: vec![Vec::new()] }
    }

    /// No point: no pieces.
    pub fn empty() -> Self {
        Self { pieces: Vec::new() }
    }

    /// One conjunction, less the conditions that are constant or parallel to a tighter one.
    pub fn of(conditions: impl IntoIterator<Item = Condition>) -> Self {
        Self { pieces: condition::conjoin(conditions).into_iter().collect() }
    }

    /// The conjunctions. They may overlap, and may be empty.
    pub fn pieces(&self) -> &[Vec<Condition>] {
        &self.pieces
    }

    /// Whether some piece has no conditions.
    pub fn is_plainly_universe(&self) -> bool {
        self.pieces.iter().any(Vec::is_empty)
    }

    /// The names that the set mentions, each once.
    pub fn variables(&self) -> Vec<Rc<str>> {
        let mut names = Vec::new();
        self.pieces.iter().flatten().for_each(|condition| condition.affine().gather_variables(&mut names));
        names
    }

    /// Whether the set mentions a name.
    pub fn uses(&self, name: &str) -> bool {
        self.pieces.iter().flatten().any(|condition| condition.affine().uses(name))
    }

    /// Whether a point is in the set, or `None` if that depends on a missing value or one that overflows.
    pub fn contains(&self, point: &dyn Fn(&str) -> Option<i64>) -> Option<bool> {
        let holds = |piece: &Piece| decide(piece.iter().map(|condition| condition.holds(point)), false);
        decide(self.pieces.iter().map(holds), true)
    }

    /// The set with an expression in place of a name.
    pub fn substitute(&self, name: &str, value: &Affine) -> Set {
        let substitute = |condition: &Condition| condition.with(condition.affine().substitute(name, value));
        Self {
            pieces: self.pieces.iter().filter_map(|piece| condition::conjoin(piece.iter().map(substitute))).collect(),
        }
    }

    /// The set with one name in place of another.
    pub fn rename(&self, old: &str, new: &str) -> Set {
        self.substitute(old, &Affine::variable(new))
    }
}

/// Three-valued `or` if `decisive` is true, and `and` if it is false.
fn decide(truths: impl Iterator<Item = Option<bool>>, decisive: bool) -> Option<bool> {
    let mut result = Some(!decisive);
    for truth in truths {
        if truth == Some(decisive) {
            return truth;
        }
        result = result.and(truth);
    }
    result
}

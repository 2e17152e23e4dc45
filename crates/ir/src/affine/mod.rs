//! Affine expressions, and the maps and integer sets made of them. They are plain values that
//! need no context.

mod arithmetic;
mod expr;
mod flatten;
mod map;
mod permutation;
mod set;
mod simplify;
mod substitution;

pub use self::expr::{AffineExpr, Operator};
pub use self::map::AffineMap;
pub use self::set::{Constraint, IntegerSet};

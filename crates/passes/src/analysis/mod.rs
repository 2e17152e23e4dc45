//! What the optimiser can find out about indices and memory. Whatever an analysis cannot decide,
//! it answers with the possibility that forbids a transformation.

mod access;
mod alias;
mod domain;
mod polynomial;

pub use self::access::{Access, accesses_within};
pub use self::alias::Aliases;
pub use self::domain::{Domain, SMALL};
pub use self::polynomial::Polynomial;

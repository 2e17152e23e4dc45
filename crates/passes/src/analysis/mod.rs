//! What the optimiser can find out about indices, loops and memory. Whatever an analysis cannot decide,
//! it answers with the possibility that forbids a transformation.

mod access;
mod alias;
mod band;
mod contraction;
mod cost;
mod dependence;
mod domain;
mod polynomial;
mod reduction;
mod stated;
mod temporary;
mod variation;

pub use self::access::{
    Access, accesses_of_any_width, accesses_within, is_only_indexed, shared_accesses, shared_accesses_of_any_width,
};
pub use self::alias::Aliases;
pub(crate) use self::band::{Band, EXACT, always_runs, is_counted, is_plain};
pub(crate) use self::contraction::Contraction;
pub(crate) use self::cost::{headroom, lanes_of, most_work, typical_trips, weight, work};
pub use self::dependence::is_independent;
pub use self::domain::{Domain, SMALL};
pub use self::polynomial::Polynomial;
pub(crate) use self::reduction::reorderable_kind;
pub(crate) use self::stated::Stated;
pub(crate) use self::temporary::Temporary;
pub(crate) use self::variation::{Stride, Variation};

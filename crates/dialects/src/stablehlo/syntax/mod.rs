//! The pieces of StableHLO's custom forms that a format cannot picture.

mod attributes;
mod regions;
mod types;

pub use self::attributes::*;
pub use self::regions::*;
pub use self::types::*;

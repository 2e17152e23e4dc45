//! Affine loops and accesses as sets of integer points, and the dependences between them.
//! Whatever cannot be decided is answered with the possibility that forbids a transformation.

mod access;
mod dependence;
mod meeting;
mod nest;
mod range;
mod space;

pub use self::access::{Access, Memory, allocation_of};
pub use self::dependence::{
    Reason, Verdict, carried_by, check_size, dependence, distinct_pairs, forbid_dependences, is_overwritten_before,
    may_depend,
};
pub use self::nest::{
    ancestor_in, bounds_of, constant_trip_count, element_bytes, is_sure_to_run, loops_around, perfect_nest, set_bounds,
    trip_counts,
};
pub use self::range::{Extent, constant_difference};
pub use self::space::{Instance, Space};

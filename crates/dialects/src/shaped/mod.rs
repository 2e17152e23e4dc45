//! What operations on memrefs and on tensors have in common: lists of sizes, slices, reshapes
//! and indexing.

mod agreement;
mod builder;
mod indexing;
mod reassociation;
mod sizes;
mod slice;

pub(crate) use self::agreement::{verify_compatible, verify_compatible_shape, verify_same_element, wrong_result};
pub use self::builder::ShapeBuilder;
pub(crate) use self::indexing::{queried_dimension, verify_indices};
pub(crate) use self::reassociation::{
    COLLAPSE_FORMAT, EXPAND_FORMAT, RESHAPE_FORMAT, verify_groups, verify_shape_operand,
};
pub use self::reassociation::{Groups, collapsed_shape, groups_attribute};
pub use self::sizes::{Mixed, MixedList, could_be_equal, product, refines, split_mixed, sum};
pub(crate) use self::sizes::{display_sizes, verify_dynamic_sizes};
pub(crate) use self::slice::{SLICE_FORMAT, slice_accessors};
pub use self::slice::{Slice, dropped_dimensions};

//! What operations on memrefs and on tensors have in common: lists of sizes, slices, reshapes
//! and indexing.

mod agreement;
mod builder;
mod elements;
mod indexing;
mod mixed_slice;
mod reassociation;
mod regroup;
mod retype;
mod sizes;
mod slice;

pub(crate) use self::agreement::{verify_compatible, verify_compatible_shape, verify_same_element, wrong_result};
pub use self::builder::ShapeBuilder;
pub use self::elements::{Numbers, numbers};
pub(crate) use self::indexing::{fold_rank, queried_dimension, static_size, verify_indices};
pub use self::mixed_slice::{MixedSlice, kept};
pub(crate) use self::reassociation::{
    COLLAPSE_FORMAT, EXPAND_FORMAT, RESHAPE_FORMAT, verify_groups, verify_shape_operand,
};
pub use self::reassociation::{Groups, collapsed_shape, groups_attribute, groups_between};
pub use self::regroup::Regrouping;
pub(crate) use self::regroup::{collapse_before_cast, compose_reshapes, expand_before_cast, fold_regrouping};
pub(crate) use self::retype::{fold_same_type, inline_constant_sizes, replace_operands};
pub use self::retype::{replace_with_cast, set_result_type};
pub use self::sizes::{
    Mixed, MixedList, are_all, could_be_equal, inline_constants, product, refines, split_mixed, static_numbers, sum,
};
pub(crate) use self::sizes::{display_sizes, verify_dynamic_sizes};
pub(crate) use self::slice::{SLICE_FORMAT, slice_accessors};
pub use self::slice::{Slice, dropped_dimensions};

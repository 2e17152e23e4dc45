//! The `stablehlo` dialect: the array operations that JAX and other frameworks compile to.

mod attributes;
pub mod builder;
mod collective;
mod constant;
mod control;
mod convolution;
mod dynamic;
mod elementwise;
mod external;
mod gather;
mod layout;
mod numerical;
mod product;
mod reduce;
pub(crate) mod rules;
mod scalar;
pub mod simplify;
mod slice;
pub(crate) mod syntax;
pub(crate) mod types;
mod window;

use terrace_ir::declare::prelude::*;

pub use self::attributes::*;
pub use self::builder::{ArrayBuilder, ElementwiseBuilder, RegionBuilder, StablehloBuilder};
pub use self::collective::*;
pub use self::constant::*;
pub use self::control::*;
pub use self::convolution::*;
pub use self::dynamic::*;
pub use self::elementwise::*;
pub use self::external::*;
pub use self::gather::*;
pub use self::layout::*;
pub use self::numerical::*;
pub use self::product::*;
pub use self::reduce::*;
pub use self::rules::elementwise::bit_width;
pub use self::rules::{are_compatible, constant_integers, inferred_types, is_inferred, refined_type};
pub use self::scalar::*;
pub use self::slice::*;
pub use self::types::{ElementKind, bounds, is_token, token_type};
pub use self::window::Window;

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    name: "stablehlo",
    summary: "The array operations that JAX and other frameworks compile to.",
    operations: &[
        constant::OPERATIONS,
        elementwise::ARITHMETIC,
        elementwise::FUNCTIONS,
        scalar::OPERATIONS,
        layout::OPERATIONS,
        slice::OPERATIONS,
        gather::OPERATIONS,
        product::OPERATIONS,
        convolution::OPERATIONS,
        reduce::OPERATIONS,
        numerical::OPERATIONS,
        control::OPERATIONS,
        dynamic::OPERATIONS,
        collective::OPERATIONS,
        external::OPERATIONS,
    ],
    types: types::SYNTAX,
    attributes: attributes::SYNTAX,
    materialize: Some(materialize),
    verify_encoding: Some(types::verify_bounds),
    ..Dialect::EMPTY
};

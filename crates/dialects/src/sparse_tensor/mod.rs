//! The `sparse_tensor` dialect's encoding, which says how a tensor is stored without its zeros.
//! The dialect's operations are not implemented.

mod encoding;
mod level;
mod syntax;

use terrace_ir::declare::prelude::*;

pub use self::encoding::{Encoding, Slice};
pub use self::level::{LevelFormat, LevelType};

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    name: "sparse_tensor",
    summary: "The encoding that says how a tensor is stored without its zeros.",
    attributes: &syntax::ATTRIBUTES,
    verify_encoding: Some(|ctx, ty| {
        Encoding::of_tensor(ctx, ty).map_or(Ok(()), |encoding| encoding.check_tensor(ctx, ty))
    }),
    is_opaque: Some(|name| name.strip_prefix("!sparse_tensor.").is_some_and(|name| TYPES.contains(&name))),
    ..Dialect::EMPTY
};

/// The types that only its operations use, which are kept as text.
const TYPES: [&str; 3] = ["iter_space", "iterator", "storage_specifier"];

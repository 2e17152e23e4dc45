//! The `complex` dialect: numbers with a real and an imaginary part.

mod arithmetic;
mod constant;
pub mod meaning;
mod parts;
mod simplify;

use terrace_ir::declare::prelude::*;

pub use self::arithmetic::*;
pub(crate) use self::constant::materialize;
pub use self::constant::{ConstantOp, NUMBER};
pub use self::parts::{BitcastOp, CreateOp};
pub(crate) use self::simplify::merge_bitcasts;

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    name: "complex",
    summary: "Complex numbers: making them, taking them apart, arithmetic and elementary functions.",
    operations: &[constant::OPERATIONS, parts::OPERATIONS, arithmetic::OPERATIONS],
    attributes: &[NUMBER],
    materialize: Some(constant::materialize),
    ..Dialect::EMPTY
};

type_constraints! {
    COMPLEX = "a complex number", |ctx, ty| ty.complex_part(ctx).is_some();
    COMPLEX_FLOAT = "a complex number with float parts", |ctx, ty| ty.complex_part(ctx).is_some_and(|part| part.is_float(ctx));
}

fn part_of(ctx: &Context, ty: Type) -> Option<Type> {
    ty.complex_part(ctx)
}

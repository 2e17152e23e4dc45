//! Turns Rust values into attributes.

use crate::affine::{AffineMap, IntegerSet};
use crate::{Attribute, AttributeKind, Context, Type};

/// A Rust value with one obvious attribute: `i64` gives an `i64`, `&[i64]` an `array<i64>`.
pub trait IntoAttribute {
    /// The attribute.
    fn into_attribute(self, ctx: &Context) -> Attribute;
}

macro_rules! conversions {
    ($($ty:ty => |$value:ident, $ctx:pat_param| $attribute:expr;)*) => {
        $(impl IntoAttribute for $ty {
            fn into_attribute(self, $ctx: &Context) -> Attribute {
                let $value = self;
                $attribute
            }
        })*
    };
}

conversions! {
    Attribute => |attribute, _| attribute;
    bool => |value, ctx| ctx.scalar_attribute(Type::I1, value.into());
    i32 => |value, ctx| ctx.integer_attribute(Type::I32, value.into());
    i64 => |value, ctx| ctx.integer_attribute(Type::I64, value);
    &str => |text, ctx| ctx.attribute(AttributeKind::String { bytes: text.as_bytes().into(), ty: Type::NONE });
    &[i64] => |values, ctx| ctx.dense_array_attribute(Type::I64, values);
    Type => |ty, ctx| ctx.attribute(AttributeKind::Type(ty));
    AffineMap => |map, ctx| ctx.attribute(AttributeKind::AffineMap(map));
    IntegerSet => |set, ctx| ctx.attribute(AttributeKind::IntegerSet(set));
}

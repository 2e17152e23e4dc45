//! The builtin attributes: the constant data that operations and types carry.

mod convert;
mod dense;
mod resource;

use num_bigint::BigInt;

pub use self::convert::IntoAttribute;
pub use self::dense::{DenseElements, Number};
pub use self::resource::{ExternalResource, ResourceValue};
use crate::affine::{AffineMap, IntegerSet};
use crate::handle::handle;
use crate::{Context, Identifier, LocationKind, Signedness, SmallVec, Type};

handle! {
    /// A uniqued attribute: two are equal exactly when their handles are.
    Attribute
}

/// An entry of a dictionary.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct NamedAttribute {
    /// The key.
    pub name: Identifier,
    /// The value.
    pub value: Attribute,
}

/// What an attribute is.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
#[expect(missing_docs, reason = "fields are described with their variants")]
pub enum AttributeKind {
    /// `unit`, whose presence is its meaning.
    Unit,
    /// An integer or index of up to 128 bits, zero-extended. `true` and `false` are `i1`.
    Integer { ty: Type, bits: u128 },
    /// An integer of more than 128 bits.
    WideInteger { ty: Type, value: BigInt },
    /// A float, by the bits of its format.
    Float { ty: Type, bits: u128 },
    /// `"text"`, which need not be UTF-8, with a type that is usually `none`.
    String { bytes: Box<[u8]>, ty: Type },
    /// A type used as an attribute.
    Type(Type),
    /// `[a, b]`.
    Array(Box<[Attribute]>),
    /// `{a = 1, b}`, sorted by name.
    Dictionary(Box<[NamedAttribute]>),
    /// `@outer::@inner`, from the outside in.
    SymbolRef(SmallVec<[Identifier; 2]>),
    /// `affine_map<…>`.
    AffineMap(AffineMap),
    /// `affine_set<…>`.
    IntegerSet(IntegerSet),
    /// `strided<[4, 1], offset: ?>`.
    Strided { strides: SmallVec<[i64; 4]>, offset: i64 },
    /// `array<i64: 1, 2>`. Integers are sign-extended, and floats are their bits. A number of more
    /// than 64 bits takes two values, the low half first.
    DenseArray { element: Type, values: Box<[i64]> },
    /// `dense<[1, 2]> : tensor<2xi32>`.
    Dense(DenseElements),
    /// `dense<["a", "b"]> : tensor<2x!string>`; one value stands for all.
    DenseStrings { ty: Type, values: Box<[Box<[u8]>]> },
    /// `dense_resource<key> : tensor<2xi32>`, whose bytes are kept by the [`Ir`](crate::Ir).
    DenseResource { ty: Type, key: Identifier },
    /// `sparse<indices, values> : tensor<2xi32>`.
    Sparse { ty: Type, indices: Attribute, values: Attribute },
    /// `distinct[0]<referenced>`, which equals only itself.
    Distinct { id: u32, referenced: Attribute },
    /// `loc(…)`.
    Location(LocationKind),
    /// An attribute of a known dialect, by its dotted name.
    Dialect { name: &'static str, parameters: Box<[Attribute]> },
    /// An attribute of an unknown dialect, kept as text.
    Opaque { dialect: Identifier, text: Box<str>, ty: Type },
}

/// The low `width` bits.
#[inline]
pub fn truncate(bits: u128, width: u32) -> u128 {
    if width >= 128 { bits } else { bits & ((1 << width) - 1) }
}

/// The low `width` bits, read in two's complement.
#[inline]
pub fn sign_extend(bits: u128, width: u32) -> i128 {
    let unused = 128_u32.saturating_sub(width);
    bits.checked_shl(unused).map_or(0, |high| high as i128 >> unused)
}

impl Context {
    /// An integer or index attribute; `value` wraps around to fit.
    pub fn integer_attribute(&self, ty: Type, value: i64) -> Attribute {
        match ty.width(self) {
            Some(129..) => self.attribute(AttributeKind::WideInteger { ty, value: value.into() }),
            _ => self.scalar_attribute(ty, i128::from(value) as u128),
        }
    }

    /// The float attribute of type `ty` nearest to `value`.
    ///
    /// # Panics
    /// If `ty` is not a float type.
    pub fn float_attribute(&self, ty: Type, value: f64) -> Attribute {
        self.scalar_attribute(ty, ty.float_kind(self).expect("a float type").encode(value))
    }

    /// The float, or integer of at most 128 bits, that has these bits.
    pub fn scalar_attribute(&self, ty: Type, bits: u128) -> Attribute {
        let bits = truncate(bits, ty.width(self).unwrap_or(128));
        self.attribute(if ty.is_float(self) {
            AttributeKind::Float { ty, bits }
        } else {
            AttributeKind::Integer { ty, bits }
        })
    }

    /// A constant of a scalar, vector or tensor type whose every element has these bits.
    pub fn splat_attribute(&self, ty: Type, bits: u128) -> Attribute {
        if ty.is_shaped(self) { self.dense_attribute(ty, [bits]) } else { self.scalar_attribute(ty, bits) }
    }

    /// `array<element: values>`.
    pub fn dense_array_attribute(&self, element: Type, values: &[i64]) -> Attribute {
        self.attribute(AttributeKind::DenseArray { element, values: values.into() })
    }

    /// `[elements]`.
    pub fn array_attribute(&self, elements: impl IntoIterator<Item = Attribute>) -> Attribute {
        self.attribute(AttributeKind::Array(elements.into_iter().collect()))
    }

    /// A dictionary of entries whose names differ.
    pub fn dictionary_attribute(&self, entries: impl IntoIterator<Item = NamedAttribute>) -> Attribute {
        let mut entries: Box<[_]> = entries.into_iter().collect();
        crate::sort_by_key(&mut entries, |entry| entry.name.as_str(self));
        self.attribute(AttributeKind::Dictionary(entries))
    }

    /// `@name`.
    pub fn symbol_attribute(&self, name: &str) -> Attribute {
        self.attribute(AttributeKind::SymbolRef([self.identifier(name)].into_iter().collect()))
    }

    /// `strided<[strides], offset: offset>`.
    pub fn strided_attribute(&self, strides: &[i64], offset: i64) -> Attribute {
        self.attribute(AttributeKind::Strided { strides: strides.into(), offset })
    }

    /// The attribute of a known dialect called `name`.
    pub fn dialect_attribute(&self, name: &'static str, parameters: &[Attribute]) -> Attribute {
        self.attribute(AttributeKind::Dialect { name, parameters: parameters.into() })
    }

    /// A dictionary entry.
    pub fn named_attribute(&self, name: &str, value: impl IntoAttribute) -> NamedAttribute {
        NamedAttribute { name: self.identifier(name), value: value.into_attribute(self) }
    }
}

impl Attribute {
    /// `unit`, in every context.
    pub const UNIT: Attribute = Attribute::at(0);

    /// What this attribute is.
    #[inline]
    pub fn kind(self, ctx: &Context) -> &AttributeKind {
        ctx.attribute_kind(self)
    }

    /// The type of an attribute that is a typed value.
    pub fn ty(self, ctx: &Context) -> Option<Type> {
        match *self.kind(ctx) {
            AttributeKind::Integer { ty, .. }
            | AttributeKind::WideInteger { ty, .. }
            | AttributeKind::Float { ty, .. }
            | AttributeKind::String { ty, .. }
            | AttributeKind::Dense(DenseElements { ty, .. })
            | AttributeKind::DenseStrings { ty, .. }
            | AttributeKind::DenseResource { ty, .. }
            | AttributeKind::Sparse { ty, .. }
            | AttributeKind::Opaque { ty, .. } => Some(ty),
            AttributeKind::Dialect { name, ref parameters } if ctx.attribute_syntax(name)?.typed => {
                parameters.last()?.as_type(ctx)
            }
            _ => None,
        }
    }

    /// The value of an integer that fits in 64 bits, signed unless its type is unsigned.
    #[inline]
    pub fn as_integer(self, ctx: &Context) -> Option<i64> {
        let AttributeKind::Integer { ty, bits } = *self.kind(ctx) else { return None };
        match ty.signedness(ctx) {
            Some(Signedness::Unsigned) => bits.try_into().ok(),
            _ => sign_extend(bits, ty.width(ctx)?).try_into().ok(),
        }
    }

    /// The value of `true` or `false`.
    pub fn as_bool(self, ctx: &Context) -> Option<bool> {
        if let AttributeKind::Integer { ty: Type::I1, bits } = *self.kind(ctx) { Some(bits != 0) } else { None }
    }

    /// The value of a float.
    pub fn as_float(self, ctx: &Context) -> Option<f64> {
        let AttributeKind::Float { ty, bits } = *self.kind(ctx) else { return None };
        Some(ty.float_kind(ctx)?.decode(bits))
    }

    /// The bits of a scalar, or of every element of a dense attribute whose elements are equal.
    #[inline]
    pub fn splat_bits(self, ctx: &Context) -> Option<u128> {
        match self.kind(ctx) {
            AttributeKind::Integer { bits, .. } | AttributeKind::Float { bits, .. } => Some(*bits),
            AttributeKind::Dense(dense) if dense.is_splat() && dense.has_scalar_elements(ctx) => Some(dense.bits(0)),
            _ => None,
        }
    }

    /// The text of a string that is UTF-8.
    pub fn as_str(self, ctx: &Context) -> Option<&str> {
        if let AttributeKind::String { bytes, .. } = self.kind(ctx) { str::from_utf8(bytes).ok() } else { None }
    }

    /// The type that this attribute stands for.
    pub fn as_type(self, ctx: &Context) -> Option<Type> {
        if let AttributeKind::Type(ty) = *self.kind(ctx) { Some(ty) } else { None }
    }

    /// The elements of `[…]`.
    pub fn as_array(self, ctx: &Context) -> Option<&[Attribute]> {
        if let AttributeKind::Array(elements) = self.kind(ctx) { Some(elements) } else { None }
    }

    /// The values of `array<element: …>`.
    #[inline]
    pub fn as_dense_array(self, ctx: &Context, element: Type) -> Option<&[i64]> {
        match self.kind(ctx) {
            AttributeKind::DenseArray { element: own, values } if *own == element => Some(values),
            _ => None,
        }
    }

    /// The contents of `dense<…>`, if they are numbers.
    pub fn as_dense(self, ctx: &Context) -> Option<&DenseElements> {
        if let AttributeKind::Dense(dense) = self.kind(ctx) { Some(dense) } else { None }
    }

    /// The entries of a dictionary.
    pub fn as_dictionary(self, ctx: &Context) -> Option<&[NamedAttribute]> {
        if let AttributeKind::Dictionary(entries) = self.kind(ctx) { Some(entries) } else { None }
    }

    /// A dictionary's value for `name`.
    pub fn entry(self, ctx: &Context, name: &str) -> Option<Attribute> {
        self.as_dictionary(ctx)?.iter().find(|entry| entry.name.as_str(ctx) == name).map(|entry| entry.value)
    }

    /// The name in `@name`.
    pub fn as_flat_symbol(self, ctx: &Context) -> Option<&str> {
        match self.kind(ctx) {
            AttributeKind::SymbolRef(path) if path.len() == 1 => Some(path[0].as_str(ctx)),
            _ => None,
        }
    }

    /// The map of `affine_map<…>`.
    pub fn as_affine_map(self, ctx: &Context) -> Option<&AffineMap> {
        if let AttributeKind::AffineMap(map) = self.kind(ctx) { Some(map) } else { None }
    }

    /// The set of `affine_set<…>`.
    pub fn as_integer_set(self, ctx: &Context) -> Option<&IntegerSet> {
        if let AttributeKind::IntegerSet(set) = self.kind(ctx) { Some(set) } else { None }
    }

    /// The parameters of the dialect attribute called `name`, if this is one.
    pub fn parameters<'c>(self, ctx: &'c Context, name: &str) -> Option<&'c [Attribute]> {
        match self.kind(ctx) {
            AttributeKind::Dialect { name: own, parameters } if *own == name => Some(parameters),
            _ => None,
        }
    }

    /// Whether this gives the elements of a shaped type: dense, sparse or a resource.
    pub fn is_elements(self, ctx: &Context) -> bool {
        use AttributeKind::{Dense, DenseResource, DenseStrings, Sparse};
        matches!(self.kind(ctx), Dense(_) | DenseStrings { .. } | DenseResource { .. } | Sparse { .. })
    }

    /// The text of this attribute, for a message.
    pub fn display(self, ctx: &Context) -> String {
        crate::print::standalone(ctx, |p| p.attribute(self))
    }
}

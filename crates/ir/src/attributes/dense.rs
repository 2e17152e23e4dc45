//! Dense elements: the numbers of a constant vector or tensor, packed as little-endian bytes.

use num_bigint::{BigInt, BigUint};

use crate::{Attribute, AttributeKind, Context, Type, truncate};

/// The contents of `dense<…>`, in row-major order. A complex element is two numbers.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct DenseElements {
    /// The statically shaped type.
    pub ty: Type,
    /// Bytes in each number.
    size: usize,
    /// Numbers in each element.
    parts: usize,
    /// One element, if all are equal.
    bytes: Box<[u8]>,
}

/// The type and storage of the numbers in an element.
#[derive(Clone, Copy)]
pub struct Number {
    /// An integer, index or float type.
    pub ty: Type,
    /// Its width in bits.
    pub width: u32,
    /// How many make an element: two for a complex type, else one.
    pub parts: usize,
}

impl Number {
    /// The numbers in an element of type `element`, if it is made of numbers.
    pub fn of(ctx: &Context, element: Type) -> Option<Self> {
        let (ty, parts) = element.complex_part(ctx).map_or((element, 1), |part| (part, 2));
        Some(Self { ty, width: ty.width(ctx)?, parts })
    }

    /// The bytes that one number takes.
    pub fn size(self) -> usize {
        self.width.div_ceil(8).max(1) as usize
    }
}

impl Context {
    /// `dense<…> : ty`, from the bits of every number, or of one element that stands for all.
    ///
    /// # Panics
    /// If the elements of `ty` are not numbers.
    pub fn dense_attribute(&self, ty: Type, numbers: impl IntoIterator<Item = u128>) -> Attribute {
        let number = Number::of(self, ty.element(self)).expect("numeric elements");
        let pack = |bits| truncate(bits, number.width).to_le_bytes().into_iter().chain([0].into_iter().cycle());
        self.dense_attribute_from_bytes(
            ty,
            numbers.into_iter().flat_map(|bits| pack(bits).take(number.size())).collect(),
        )
    }

    /// Like [`Context::dense_attribute`], from numbers that are already packed.
    pub fn dense_attribute_from_bytes(&self, ty: Type, mut bytes: Vec<u8>) -> Attribute {
        let number = Number::of(self, ty.element(self)).expect("numeric elements");
        let element = number.size() * number.parts;
        if bytes.chunks(element).all(|chunk| chunk == &bytes[..element]) {
            bytes.truncate(element);
        }
        let dense = DenseElements { ty, size: number.size(), parts: number.parts, bytes: bytes.into() };
        self.attribute(AttributeKind::Dense(dense))
    }
}

impl DenseElements {
    /// Whether one stored element stands for all.
    pub fn is_splat(&self) -> bool {
        self.bytes.len() == self.size * self.parts
    }

    /// Whether each element is one number that [`DenseElements::bits`] gives whole.
    pub fn has_scalar_elements(&self, ctx: &Context) -> bool {
        self.ty.element(ctx).width(ctx).is_some_and(|width| width <= 128)
    }

    /// The same elements under another shape, if `ty` has as many of the same type.
    pub fn reshape(&self, ctx: &Context, ty: Type) -> Option<Attribute> {
        let contents = |ty: Type| (ty.element(ctx), ty.element_count(ctx));
        (contents(ty) == contents(self.ty)).then(|| ctx.attribute(AttributeKind::Dense(Self { ty, ..self.clone() })))
    }

    /// The stored bytes: one element's, for a splat.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The low 128 bits of the number at `position`.
    pub fn bits(&self, position: usize) -> u128 {
        self.number(position).iter().take(16).rfold(0, |bits, &byte| bits << 8 | u128::from(byte))
    }

    /// The bits of every number.
    pub fn iter(&self, ctx: &Context) -> impl Iterator<Item = u128> + use<'_> {
        let count = self.ty.element_count(ctx).unwrap_or(0) as usize;
        (0..count.saturating_mul(self.parts)).map(|position| self.bits(position))
    }

    /// The number at `position`, of any width, as an unsigned integer.
    pub(crate) fn wide(&self, position: usize) -> BigInt {
        BigUint::from_bytes_le(self.number(position)).into()
    }

    fn number(&self, position: usize) -> &[u8] {
        let position = if self.is_splat() { position % self.parts } else { position };
        &self.bytes[position * self.size..][..self.size]
    }
}

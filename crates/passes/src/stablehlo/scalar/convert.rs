//! Conversions between element types.

use terrace_dialects::arith::{self, ArithBuilder, RoundingMode};
use terrace_dialects::quant::{QuantizedType, StorageCastOp};
use terrace_ir::builtin::UnrealizedConversionCastOp;
use terrace_ir::prelude::*;

use super::{Kind, Scale};
use crate::term::Term;

impl<'a> Term<'a> {
    pub fn kind(self) -> Kind {
        self.kind_of(self.element())
    }

    /// An index, or an integer too wide for StableHLO, is signed.
    fn kind_of(self, element: Type) -> Kind {
        self.with_builder(|b| Kind::of(b, element)).unwrap_or(Kind::Signed)
    }

    /// The number of bits in an element.
    pub fn width(self) -> u32 {
        self.width_of(self.element())
    }

    pub fn width_of(self, element: Type) -> u32 {
        let element = self.stored_type(element);
        self.with_builder(|b| {
            element.complex_part(b).map_or(element.width(b), |part| Some(2 * part.width(b)?)).unwrap_or(0)
        })
    }

    /// The integer type that a quantised type stores. Any other type is its own.
    pub fn stored_type(self, element: Type) -> Type {
        self.with_builder(|b| QuantizedType::cast_to_storage_type(b, element)).unwrap_or(element)
    }

    /// The element of any type that has no bit set.
    pub fn zero(self, element: Type) -> Self {
        match self.kind_of(element) {
            Kind::Float | Kind::Complex => self.derive(|b| b.float(Type::F32, 0.0)).to(element),
            Kind::Quantized | Kind::QuantizedPerAxis => self.zero(self.stored_type(element)).reinterpreted(element),
            _ => self.derive(|b| b.integer(element, 0)),
        }
    }

    /// A scalar of its type that has these bits.
    pub fn with_bits(self, bits: u128) -> Self {
        self.derive(|b| b.splat(self.value.ty(b), bits))
    }

    /// `stablehlo.convert` of a scalar.
    pub fn to(self, element: Type) -> Self {
        let part = self.with_builder(|b| element.complex_part(b));
        match (self.kind(), self.kind_of(element), part) {
            _ if self.element() == element => self,
            (Kind::Quantized, ..) => Scale::of(self, self.element()).dequantize(self).to(element),
            (_, Kind::Quantized, _) => Scale::of(self, element).quantize(self),
            (Kind::Complex, _, Some(part)) => self.re().to(part).plus_i(self.im().to(part)),
            (Kind::Complex, ..) => self.re().to(element),
            (.., Some(part)) => self.to(part).plus_i(self.zero(part)),
            (_, Kind::Boolean, _) => self.widened().differs(self.zero(self.widened().element())),
            (Kind::Float, Kind::Float, _) => self.to_format(element),
            (Kind::Float, kind, _) => self.widened().saturated(element, kind == Kind::Signed),
            (_, Kind::Float, _) if self.element() == Type::INDEX => self.to(Type::I64).to(element),
            (Kind::Signed, Kind::Float, _) => self.convert::<arith::SIToFPOp>(element),
            (_, Kind::Float, _) => self.convert::<arith::UIToFPOp>(element),
            (kind, ..) => self.resized(element, kind == Kind::Signed),
        }
    }

    /// An integer as one of another type, extended with its sign or with zeros.
    pub fn resized(self, element: Type, is_signed: bool) -> Self {
        let is_index = self.element() == Type::INDEX || element == Type::INDEX;
        if self.element() != element && self.width() == self.width_of(element) && !is_index {
            return self.derive(|b| UnrealizedConversionCastOp::build(b, &[self.value]).returning(&[element]).value());
        }
        self.derive(|b| b.resize(self.value, element, is_signed))
    }

    /// An integer as an index. One that is too large for that becomes the largest.
    pub fn to_index(self) -> Self {
        match self.kind() {
            Kind::Unsigned if self.width() >= 64 => self.combine::<arith::MinUIOp>(i64::MAX).to(Type::INDEX),
            _ => self.to(Type::INDEX),
        }
    }

    /// A float as an `f32`, if it is narrower than that.
    pub fn widened(self) -> Self {
        if self.kind() == Kind::Float && self.width() < 32 { self.to_float(Type::F32) } else { self }
    }

    /// The type with the same kind of parts as `f64`.
    pub fn double_type(self) -> Type {
        if self.is_complex() { self.with_builder(|b| b.ty(TypeKind::Complex(Type::F64))) } else { Type::F64 }
    }

    /// Neither of two narrow formats need hold the other, but `f32` holds both.
    fn to_format(self, element: Type) -> Self {
        let (wide, format) = (self.widened(), self.with_builder(|b| element.float_kind(b)));
        match format.map(RoundingMode::usual) {
            Some(RoundingMode::NearestEven) => wide.to_float(element),
            _ => self.derive(|b| {
                let draft = arith::TruncFOp::build(b, wide.value).with("roundingmode", RoundingMode::NearestEven);
                draft.returning(&[element]).folded()
            }),
        }
    }

    /// The whole part of a float, or the nearest integer that there is. NaN gives 0.
    fn saturated(self, element: Type, is_signed: bool) -> Self {
        let digits = self.width_of(element).saturating_sub(is_signed.into()).min(127);
        let limit = (1_u128 << digits) as f64;
        let is_above = self.at_least(limit);
        let inside = self.raised(if is_signed { -limit } else { 0.0 }).unless(is_above | self.is_nan(), 0.0);
        let whole = match is_signed {
            true => inside.convert::<arith::FPToSIOp>(element),
            false => inside.convert::<arith::FPToUIOp>(element),
        };
        whole.unless(is_above, whole.with_bits((1 << digits) - 1))
    }

    /// The bits of an element of any kind, as an integer. A real part is in the low half.
    pub fn to_bits(self) -> Self {
        let whole = self.integer_type(self.width());
        match self.kind() {
            Kind::Float => self.bits(),
            Kind::Complex => {
                let [low, high] = [self.re(), self.im()].map(|part| part.bits().resized(whole, false));
                low | high << i64::from(self.width() / 2)
            }
            Kind::Quantized | Kind::QuantizedPerAxis => self.convert::<StorageCastOp>(whole),
            _ => self,
        }
    }

    /// The element that has the low bits of this integer.
    pub fn reinterpreted(self, element: Type) -> Self {
        let width = self.width_of(element);
        let whole = || self.resized(self.integer_type(width), false);
        match self.with_builder(|b| element.complex_part(b)) {
            Some(part) => self.reinterpreted(part).plus_i((self >> i64::from(width / 2)).reinterpreted(part)),
            None if self.kind_of(element) == Kind::Float => whole().convert::<arith::BitcastOp>(element),
            None if self.stored_type(element) != element => whole().convert::<StorageCastOp>(element),
            None => self.resized(element, false),
        }
    }

    pub fn integer_type(self, width: u32) -> Type {
        self.with_builder(|b| b.integer_type(width))
    }
}

//! Makes random types, attributes and locations.

use fastrand::Rng;
use terrace_dialects::quant::{Grid, QuantizedType, Scheme, StorageType};
use terrace_ir::affine::{Constraint, Operator};
use terrace_ir::prelude::*;
use terrace_ir::{Identifier, LocationKind, Number, Signedness};

const FLOATS: [&str; 18] = [
    "f4E2M1FN",
    "f6E2M3FN",
    "f6E3M2FN",
    "f8E5M2",
    "f8E4M3",
    "f8E4M3FN",
    "f8E5M2FNUZ",
    "f8E4M3FNUZ",
    "f8E4M3B11FNUZ",
    "f8E3M4",
    "f8E8M0FNU",
    "bf16",
    "f16",
    "tf32",
    "f32",
    "f64",
    "f80",
    "f128",
];

const NAMES: [&str; 8] = ["a", "b.c", "_d$1", "true", "two words", "1st", "\"\\\n", "größe"];

/// Each method takes how many levels of nesting it may still add.
pub struct Random<'c> {
    pub ctx: &'c Context,
    pub rng: Rng,
}

impl Random<'_> {
    pub fn ty(&mut self, depth: u32) -> Type {
        let ctx = self.ctx;
        ctx.ty(match self.rng.u8(..if depth == 0 { 4 } else { 12 }) {
            0 => return self.scalar(),
            1 => TypeKind::None,
            2 => TypeKind::Opaque { dialect: ctx.identifier("toy"), text: self.opaque_text() },
            3 => return self.quantized(),
            4 => TypeKind::Tuple(self.several(20, |r| r.ty(depth / 2)).into()),
            5 => TypeKind::Function {
                inputs: self.several(3, |r| r.ty(depth - 1)).into(),
                results: self.several(3, |r| r.ty(depth - 1)).into(),
            },
            6 => {
                let shape = self.several(3, |r| r.rng.i64(1..9));
                let scalable = shape.iter().map(|_| self.rng.bool()).collect();
                TypeKind::Vector { shape: shape.into(), scalable, element: self.scalar() }
            }
            7 => TypeKind::UnrankedTensor { element: self.element() },
            8 => TypeKind::UnrankedMemRef {
                element: self.element(),
                space: self.maybe(|r| r.rng.i64(1..).into_attribute(ctx)),
            },
            9 => {
                let (shape, element) = (self.several(3, Self::size).into(), self.element());
                TypeKind::Tensor { shape, element, encoding: self.maybe(|r| r.attribute(depth - 1)) }
            }
            _ => {
                let shape = self.several(3, Self::size);
                let strides: Vec<_> = shape.iter().map(|_| self.size()).collect();
                let layouts = [ctx.strided_attribute(&strides, self.size()), self.map(shape.len()).into_attribute(ctx)];
                let (layout, space) =
                    (self.maybe(|r| r.pick(&layouts)), self.maybe(|r| r.rng.i32(0..4).into_attribute(ctx)));
                return ctx.memref_type_with(&shape, self.element(), layout, space);
            }
        })
    }

    pub fn attribute(&mut self, depth: u32) -> Attribute {
        let ctx = self.ctx;
        ctx.attribute(match self.rng.u8(..if depth == 0 { 11 } else { 15 }) {
            0 => AttributeKind::Unit,
            1..=3 => {
                let ty = self.scalar();
                return ctx.scalar_attribute(ty, self.bits(ty));
            }
            4 => {
                let ty = self.pick(&[Type::NONE, Type::I32]);
                AttributeKind::String { bytes: self.several(6, |r| r.rng.u8(..)).into(), ty }
            }
            5 => AttributeKind::SymbolRef((0..self.rng.u8(1..4)).map(|_| self.name()).collect()),
            6 => AttributeKind::AffineMap(self.map(2)),
            7 => {
                let constraints = vec![Constraint { expr: self.expr(2, 1), is_equality: self.rng.bool() }];
                AttributeKind::IntegerSet(IntegerSet { dims: 2, symbols: 1, constraints })
            }
            8 => AttributeKind::DenseArray { element: Type::I64, values: self.several(4, |r| r.rng.i64(..)).into() },
            9 => return self.dense(),
            10 => AttributeKind::Opaque {
                dialect: ctx.identifier("toy"),
                text: self.opaque_text(),
                ty: self.pick(&[Type::NONE, Type::F32]),
            },
            11 => AttributeKind::Type(self.ty(depth - 1)),
            12 => AttributeKind::Array(self.several(4, |r| r.attribute(depth - 1)).into()),
            13 => return self.location(depth - 1).into_attribute(ctx),
            _ => {
                let entry = |name| self.maybe(|r| ctx.named_attribute(name, r.attribute(depth / 2)));
                return ctx.dictionary_attribute(NAMES.map(entry).into_iter().flatten());
            }
        })
    }

    pub fn location(&mut self, depth: u32) -> Location {
        self.ctx.location(match self.rng.u8(..if depth == 0 { 3 } else { 6 }) {
            0 => LocationKind::Unknown,
            1 | 2 => {
                let [start, end] = [(); 2].map(|()| (self.pick(&[0, 7, u32::MAX]), self.pick(&[0, 3, 1 << 16])));
                LocationKind::File { file: self.name(), start, end: self.pick(&[start, end]) }
            }
            3 => LocationKind::Name { name: self.name(), child: self.location(depth - 1) },
            4 => LocationKind::CallSite { callee: self.location(depth - 1), caller: self.location(depth - 1) },
            _ => {
                let parts = self.several(4, |r| r.location(depth - 1));
                return self.ctx.fused_location(&parts, self.maybe(|r| r.attribute(depth - 1)));
            }
        })
    }

    fn scalar(&mut self) -> Type {
        let signedness = self.pick(&[Signedness::Signless, Signedness::Signed, Signedness::Unsigned]);
        let kinds = [
            TypeKind::Index,
            TypeKind::Integer { width: self.pick(&[0, 1, 2, 8, 31, 64, 65, 128]), signedness },
            TypeKind::Float(FloatKind::from_name(self.pick(&FLOATS)).unwrap()),
        ];
        self.ctx.ty(kinds[self.pick(&[0, 1, 1, 2, 2])].clone())
    }

    fn element(&mut self) -> Type {
        let scalar = self.scalar();
        if scalar != Type::INDEX && self.rng.u8(..4) == 0 { self.ctx.ty(TypeKind::Complex(scalar)) } else { scalar }
    }

    fn quantized(&mut self) -> Type {
        let grids: Vec<_> =
            (0..6).map(|_| Grid { scale: (self.rng.f32() + 0.5).into(), zero_point: self.rng.i64(-2..2) }).collect();
        let storage = StorageType::full(self.rng.bool(), self.rng.u32(2..=32));
        let storage = storage.map(|full| StorageType { min: full.min + self.rng.i64(0..2), ..full });
        let (storage, scheme) = match self.rng.u8(..5) {
            0 => (storage, Scheme::Any),
            1 => (None, Scheme::Calibrated { min: -self.rng.f64(), max: 1.0 }),
            2 => (storage, Scheme::Uniform(grids[0])),
            3 => (storage, Scheme::PerAxis { dimension: 1, grids }),
            _ => (storage, Scheme::SubChannel { blocks: vec![(1, 4), (0, 2)], shape: vec![2, 3], grids }),
        };
        QuantizedType { storage, expressed: Some(Type::F32), scheme }.to_type(self.ctx).unwrap()
    }

    /// Some have enough elements to be printed in hexadecimal.
    fn dense(&mut self) -> Attribute {
        let shape = self.several(3, |r| r.pick(&[1, 1, 2, 3, 11]));
        let (ctx, element) = (self.ctx, self.element());
        let (ty, number) = (ctx.tensor_type(&shape, element), Number::of(ctx, element).unwrap());
        let count = self.pick(&[1, ty.element_count(ctx).unwrap() as usize]);
        ctx.dense_attribute(ty, (0..count * number.parts).map(|_| self.bits(number.ty)))
    }

    /// Few bit patterns of the widest floats are printed in decimal, so half of these are chosen to be.
    fn bits(&mut self, ty: Type) -> u128 {
        match ty.float_kind(self.ctx) {
            Some(kind) if kind.width() > 64 && self.rng.bool() => kind.encode(self.rng.f64()),
            _ => self.rng.u128(..),
        }
    }

    fn map(&mut self, dims: usize) -> AffineMap {
        AffineMap::new(dims, 1, self.several(3, |r| r.expr(dims, 1)))
    }

    fn expr(&mut self, dims: usize, depth: u32) -> AffineExpr {
        let constant = self.pick(&[-7, -1, 1, 2, 64]).into();
        match self.rng.u8(..if depth == 0 { 2 } else { 5 }) {
            0 if dims > 0 => AffineExpr::Dim(self.rng.u32(..dims as u32)),
            0 | 1 => AffineExpr::Symbol(0),
            2 => self.expr(dims, depth - 1) + self.expr(dims, depth - 1),
            _ => {
                let operator =
                    self.pick(&[Operator::Add, Operator::Mul, Operator::Mod, Operator::FloorDiv, Operator::CeilDiv]);
                AffineExpr::binary(operator, self.expr(dims, depth - 1), constant)
            }
        }
    }

    fn size(&mut self) -> i64 {
        self.pick(&[0, 1, 16, i64::MAX, DYNAMIC])
    }

    fn name(&mut self) -> Identifier {
        self.ctx.identifier(self.pick(&NAMES))
    }

    fn opaque_text(&mut self) -> Box<str> {
        self.pick(&["word", "list<1, (a) -> [b]>", "\"quoted >\"", "two words"]).into()
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn maybe<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.rng.bool().then(|| make(self))
    }

    fn several<T>(&mut self, most: usize, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.rng.usize(..=most)).map(|_| make(self)).collect()
    }
}

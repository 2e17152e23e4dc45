//! The numbers that stand for a memref.

use terrace_dialects::arith::{ArithBuilder, FloatPredicate, IntegerPredicate, SIToFPOp};
use terrace_dialects::machine::{CheckBuilder, size_of};
use terrace_host::faults;
use terrace_ir::prelude::*;

use crate::conversion::Parts;
use crate::lower::affine::expand;

/// The offset and the strides count elements.
#[derive(Clone)]
pub struct Descriptor {
    /// The address of the buffer.
    pub base: Value,
    /// Whether `base` came from the allocator, and may be given back to it.
    pub is_on_heap: Value,
    /// The bytes in the buffer, against which vectors and reinterpreted views are checked.
    pub capacity: Value,
    pub offset: Value,
    pub sizes: Values,
    pub strides: Values,
    pub element_size: i64,
}

impl Descriptor {
    pub fn types(address: Type, rank: usize) -> Types {
        [address, Type::I1].into_iter().chain(std::iter::repeat_n(Type::INDEX, 2 + 2 * rank)).collect()
    }

    /// The descriptor of a memref, with constants for all that its type says.
    pub fn of(b: &mut Builder, parts: &Parts, memref: Value) -> Self {
        let (ty, parts) = (memref.ty(b), parts.of(memref));
        let unknown: SmallVec<[i64; 4]> = smallvec![DYNAMIC; (parts.len() - 4) / 2];
        let (strides, offset) = ty.strides_and_offset(b).unwrap_or((unknown.clone(), DYNAMIC));
        let (shape, element_size) = (ty.ranked_shape(b.ctx).unwrap_or(&unknown), element_size(b, ty));
        let mut refine = |(&value, &known): (&Value, &i64)| {
            if known == DYNAMIC || value.constant(b).is_some() { value } else { b.index(known) }
        };
        let (sizes, rest) = parts[4..].split_at(shape.len());
        let (sizes, strides) =
            (sizes.iter().zip(shape).map(&mut refine).collect(), rest.iter().zip(&strides).map(&mut refine).collect());
        Self {
            base: parts[0],
            is_on_heap: parts[1],
            capacity: parts[2],
            offset: refine((&parts[3], &offset)),
            sizes,
            strides,
            element_size,
        }
    }

    /// A new row-major buffer of type `ty` at `base`.
    pub fn fresh(b: &mut Builder, ty: Type, base: Value, sizes: Values) -> Self {
        let ((strides, count), element_size) = (Self::row_major(b, &sizes), element_size(b, ty));
        let (is_on_heap, offset, size) = (b.integer(Type::I1, 0), b.index(0), b.index(element_size));
        Self { base, is_on_heap, capacity: b.muli(count, size), offset, sizes, strides, element_size }
    }

    /// The strides of a row-major buffer, and its number of elements.
    pub fn row_major(b: &mut Builder, sizes: &[Value]) -> (Values, Value) {
        let (mut strides, mut count) = (Values::from(sizes), b.index(1));
        for stride in strides.iter_mut().rev() {
            (*stride, count) = (count, b.muli(*stride, count));
        }
        (strides, count)
    }

    /// A new buffer with the layout of a strided map, which has just room for its last element.
    pub fn with_layout(mut self, b: &mut Builder, layout: &AffineMap, symbols: &[Value]) -> Self {
        let [zero, one, size] = [0, 1, self.element_size].map(|value| b.index(value));
        let rank = self.sizes.len();
        let position = |b: &mut Builder, stepped: usize| {
            let indices = (0..rank).map(|dimension| if dimension == stepped { one } else { zero });
            expand(b, layout, &indices.chain(symbols.iter().copied()).collect())[0]
        };
        self.offset = position(b, rank);
        for dimension in 0..rank {
            let next = position(b, dimension);
            self.strides[dimension] = b.subi(next, self.offset);
        }
        let (last, is_empty) = (self.reach(b, ArithBuilder::maxsi), self.is_empty(b));
        let count = b.addi(last, one);
        let count = b.select(is_empty, zero, count);
        Self { capacity: b.muli(count, size), ..self }
    }

    /// It without its last dimensions, or with more that have one element.
    pub fn with_rank(mut self, b: &mut Builder, rank: usize) -> Self {
        let one = b.index(1);
        [&mut self.sizes, &mut self.strides].into_iter().for_each(|numbers| numbers.resize(rank, one));
        self
    }

    pub fn into_parts(self) -> Values {
        [self.base, self.is_on_heap, self.capacity, self.offset]
            .into_iter()
            .chain(self.sizes)
            .chain(self.strides)
            .collect()
    }

    /// The sizes among the parts of a descriptor.
    pub fn sizes_among(parts: &[Value]) -> &[Value] {
        &parts[4..][..parts.len() / 2 - 2]
    }

    /// How many elements from the base the element at `indices` is.
    pub fn position(&self, b: &mut Builder, indices: &[Value]) -> Value {
        indices.iter().zip(&self.strides).fold(self.offset, |sum, (&index, &stride)| {
            let step = b.muli(index, stride);
            b.addi(sum, step)
        })
    }

    /// The address of the element at a position. It is in bounds, so fewer bits lose nothing.
    pub fn address(&self, b: &mut Builder, position: Value) -> Value {
        let size = b.index(self.element_size);
        let bytes = b.muli(position, size);
        let bytes = b.resize(bytes, self.base.ty(b), true);
        b.addi(self.base, bytes)
    }

    /// The number of elements in the buffer.
    pub fn element_capacity(&self, b: &mut Builder) -> Value {
        let size = b.index(self.element_size);
        b.divui(self.capacity, size)
    }

    pub fn is_empty(&self, b: &mut Builder) -> Value {
        let zero = b.index(0);
        self.sizes.iter().fold(b.integer(Type::I1, 0), |any, &size| {
            let is_zero = b.cmpi(IntegerPredicate::Eq, size, zero);
            b.ori(any, is_zero)
        })
    }

    /// Stops the run unless every element lies in the buffer.
    pub fn checked(self, b: &mut Builder) -> Self {
        let (capacity, zero) = (self.element_capacity(b), b.index(0));
        let (lowest, highest) = (self.reach(b, ArithBuilder::minsi), self.reach(b, ArithBuilder::maxsi));
        let mut inside = vec![
            b.cmpi(IntegerPredicate::Ult, self.offset, capacity),
            b.cmpi(IntegerPredicate::Sge, lowest, zero),
            b.cmpi(IntegerPredicate::Slt, highest, capacity),
        ];
        inside.extend(self.sizes.iter().zip(&self.strides).map(|(&size, &stride)| is_short_span(b, size, stride)));
        let (inside, is_empty) = (all(b, inside), self.is_empty(b));
        let mut conditions: Vec<_> = self.sizes.iter().map(|&size| b.cmpi(IntegerPredicate::Sge, size, zero)).collect();
        conditions.push(b.ori(inside, is_empty));
        let holds = all(b, conditions);
        b.check(holds, faults::VIEW_OUT_OF_BOUNDS, &[]);
        self
    }

    /// The lowest or the highest position of an element.
    fn reach<'a, 'c>(&self, b: &mut Builder<'a, 'c>, pick: fn(&mut Builder<'a, 'c>, Value, Value) -> Value) -> Value {
        let zero = b.index(0);
        self.sizes.iter().zip(&self.strides).fold(self.offset, |sum, (&size, &stride)| {
            let span = span(b, size, stride);
            let span = pick(b, span, zero);
            b.addi(sum, span)
        })
    }
}

/// `(size - 1) * stride`.
pub fn span(b: &mut Builder, size: Value, stride: Value) -> Value {
    let one = b.index(1);
    let last = b.subi(size, one);
    b.muli(last, stride)
}

/// Whether [`span`] is far from wrapping around. It is estimated in floating point, which cannot.
pub fn is_short_span(b: &mut Builder, size: Value, stride: Value) -> Value {
    let one = b.index(1);
    let last = b.subi(size, one);
    is_small_product(b, &[last, stride])
}

/// Whether the true product of some indices is below 2^40 in magnitude.
pub fn is_small_product(b: &mut Builder, factors: &[Value]) -> Value {
    let product = factors.iter().fold(b.float(Type::F64, 1.0), |product, &factor| {
        let factor = b.resize(factor, Type::I64, true);
        let factor = b.convert::<SIToFPOp>(factor, Type::F64);
        b.mulf(factor, product)
    });
    let (square, limit) = (b.mulf(product, product), b.float(Type::F64, 2_f64.powi(80)));
    b.cmpf(FloatPredicate::Olt, square, limit)
}

pub fn all(b: &mut Builder, conditions: impl IntoIterator<Item = Value>) -> Value {
    conditions.into_iter().fold(b.integer(Type::I1, 1), |all, condition| b.andi(condition, all))
}

/// Stops the run unless `actual` is `expected`, or `is_excused` holds.
pub fn check_equal(b: &mut Builder, actual: Value, expected: Value, is_excused: Option<Value>) {
    let is_equal = b.cmpi(IntegerPredicate::Eq, actual, expected);
    let holds = is_excused.map_or(is_equal, |is_excused| b.ori(is_equal, is_excused));
    b.check(holds, faults::SHAPE_MISMATCH, &[actual, expected]);
}

/// The sizes of `ty`, with `dynamic` in place of each `?`.
pub fn sizes(b: &mut Builder, ty: Type, dynamic: impl IntoIterator<Item = Value>) -> Values {
    let mut dynamic = dynamic.into_iter();
    ty.shape(b.ctx)
        .iter()
        .map(
            |&size| {
                if size == DYNAMIC { dynamic.next().expect("the verifier counts the sizes") } else { b.index(size) }
            },
        )
        .collect()
}

pub fn element_size(ctx: &Context, ty: Type) -> i64 {
    size_of(ctx, ty.element(ctx)).expect("only memrefs of numbers are lowered")
}

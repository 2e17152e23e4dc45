//! Short ways to build StableHLO and CHLO, with the result types inferred.
//!
//! ```
//! use terrace_dialects::stablehlo::builder::*;
//! use terrace_dialects::stablehlo::AddOp;
//! use terrace_ir::{Builder, Value};
//!
//! fn softmax_rows(b: &mut Builder, x: Value) -> Value {
//!     let (powers, zero) = (b.exponential(x), b.scalar_like(x, 0.0));
//!     let sums = b.reduce_with::<AddOp>(powers, zero, &[1]);
//!     let sums = b.broadcast_like(sums, x, &[0]);
//!     b.divide(powers, sums)
//! }
//! ```
//!
//! Nothing is folded, and nothing panics: an operation whose operands make no sense is still
//! made, and the verifier says what is wrong with it.

/// Calls [`StablehloBuilder::make`]. Without regions it gives the one result, which by default is guessed to
/// be like the first operand.
macro_rules! make {
    ($b:ident, $view:ty, $operands:expr, { $($key:ident: $value:expr),* $(,)? }, $regions:expr, $guess:expr) => {{
        let (attributes, guess) = ([$((stringify!($key), $value.into_attribute($b))),*], $guess);
        $b.make::<$view>(&$operands, &attributes, &$regions, &guess)
    }};
    ($b:ident, $view:ty, $operands:expr, $attributes:tt, $guess:expr) => { make!($b, $view, $operands, $attributes, [], [$guess])[0] };
    ($b:ident, $view:ty, $operands:expr, $attributes:tt) => { make!($b, $view, $operands, $attributes, $operands[0].ty($b)) };
}

mod arrays;
mod elementwise;
mod regions;

use std::ops::DerefMut;

use terrace_ir::prelude::*;
use terrace_ir::{Number, Signedness};

pub use self::arrays::ArrayBuilder;
pub use self::elementwise::ElementwiseBuilder;
pub use self::regions::RegionBuilder;
use super::*;

/// Makes any operation, and constants and broadcasts. The other traits of this module build on it.
pub trait StablehloBuilder<'c>: DerefMut<Target = Ir<'c>> + Sized {
    /// The builder that inserts the operations.
    fn builder(&mut self) -> Builder<'_, 'c>;

    /// An operation of kind `T`, with a result for each type in `guess`. Its rule takes from
    /// the guess what it cannot infer, and replaces the rest.
    fn make<T: View>(
        &mut self,
        operands: &[Value],
        attributes: &[(&str, Attribute)],
        regions: &[Region],
        guess: &[Type],
    ) -> Values {
        let b = &mut self.builder();
        let mut state = OperationState::new(b.ctx.operation(T::DECLARATION), b.location);
        (state.operands, state.regions, state.result_types) = (operands.into(), regions.into(), guess.into());
        attributes.iter().for_each(|&(key, value)| state.set(b, key, value));
        insert_inferred(b, &state)
    }

    /// `stablehlo.constant`.
    fn constant(&mut self, value: Attribute) -> Value {
        make!(self, ConstantOp, [], { value: value }, value.ty(self).unwrap_or(Type::NONE))
    }

    /// A constant of known shape whose every element is the one nearest to `value`. For integers,
    /// the infinities give the ends of their range.
    fn splat(&mut self, ty: Type, value: f64) -> Value {
        let bits = nearest_bits(self, ty.element(self), value);
        self.splat_bits(ty, bits)
    }

    /// A constant of known shape whose every element, or the real part of it, has these bits.
    fn splat_bits(&mut self, ty: Type, bits: u128) -> Value {
        self.constant(match Number::of(self, ty.element(self)) {
            Some(number) => self.dense_attribute(ty, [bits, 0].into_iter().take(number.parts)),
            None => Attribute::UNIT,
        })
    }

    /// A constant of rank 0.
    fn scalar(&mut self, element: Type, value: f64) -> Value {
        self.splat(self.tensor_type(&[], element), value)
    }

    /// A constant of rank 0 with the element type of `like`.
    fn scalar_like(&mut self, like: Value, value: f64) -> Value {
        self.scalar(like.ty(self).element(self), value)
    }

    /// An integer constant of rank 0, which wraps around to fit.
    fn integer(&mut self, element: Type, value: i64) -> Value {
        self.splat_bits(self.tensor_type(&[], element), i128::from(value) as u128)
    }

    /// A constant list of integers.
    fn integers(&mut self, element: Type, values: &[i64]) -> Value {
        let ty = self.tensor_type(&[values.len() as i64], element);
        self.constant(self.dense_attribute(ty, values.iter().map(|&value| i128::from(value) as u128)))
    }

    /// A tensor of the type and shape of `like`, known or not, whose every element is `value`.
    fn like(&mut self, like: Value, value: f64) -> Value {
        self.bits_like(like, nearest_bits(self, like.ty(self).element(self), value))
    }

    /// The same, from the bits of an element.
    fn bits_like(&mut self, like: Value, bits: u128) -> Value {
        let ty = like.ty(self);
        if ty.has_static_shape(self) {
            return self.splat_bits(ty, bits);
        }
        let scalar = self.splat_bits(self.tensor_type(&[], ty.element(self)), bits);
        self.broadcast_like(scalar, like, &[])
    }

    /// `stablehlo.broadcast_in_dim` to a known shape, in which the operand's own dimensions are `dimensions`.
    fn broadcast_in_dim(&mut self, operand: Value, shape: &[i64], dimensions: &[i64]) -> Value {
        let ty = self.tensor_type(shape, operand.ty(self).element(self));
        make!(self, BroadcastInDimOp, [operand], { broadcast_dimensions: dimensions }, ty)
    }

    /// `stablehlo.dynamic_broadcast_in_dim` to the listed `sizes`, of which `shape` is what is known.
    fn dynamic_broadcast_in_dim(&mut self, operand: Value, sizes: Value, shape: &[i64], dimensions: &[i64]) -> Value {
        let ty = self.tensor_type(shape, operand.ty(self).element(self));
        make!(self, DynamicBroadcastInDimOp, [operand, sizes], { broadcast_dimensions: dimensions }, ty)
    }

    /// `operand` broadcast to the shape of `like`, known or not. It is itself if it has that shape already.
    fn broadcast_like(&mut self, operand: Value, like: Value, dimensions: &[i64]) -> Value {
        let (own, shape) = (rules::shape(self, operand), rules::shape(self, like));
        if !shape.contains(&DYNAMIC) {
            return if own == shape && dimensions.is_sorted() {
                operand
            } else {
                self.broadcast_in_dim(operand, shape, dimensions)
            };
        }
        let sizes = self.shape_of(like);
        self.dynamic_broadcast_in_dim(operand, sizes, shape, dimensions)
    }

    /// The size of a dimension, as a `tensor<i32>`.
    fn dimension_size(&mut self, operand: Value, dimension: usize) -> Value {
        match rules::shape(self, operand).get(dimension) {
            Some(&size) if size != DYNAMIC => self.integer(Type::I32, size),
            _ => make!(self, GetDimensionSizeOp, [operand], { dimension: dimension as i64 }),
        }
    }

    /// The sizes of a tensor, as a `tensor<Nxi32>`.
    fn shape_of(&mut self, operand: Value) -> Value {
        let sizes: Values =
            (0..operand.ty(self).rank(self)).map(|dimension| self.dimension_size(operand, dimension)).collect();
        self.size_list(&sizes)
    }

    /// Integers of rank 0 and of one type, as a list.
    fn size_list(&mut self, sizes: &[Value]) -> Value {
        let parts: Values = sizes.iter().map(|&size| self.reshape(size, &[1])).collect();
        match parts[..] {
            [] => self.integers(Type::I32, &[]),
            [only] => only,
            _ => self.concatenate(&parts, 0),
        }
    }
}

impl<'c> StablehloBuilder<'c> for Builder<'_, 'c> {
    fn builder(&mut self) -> Builder<'_, 'c> {
        self.at(self.point)
    }
}

fn insert_inferred<'c>(b: &mut Builder<'_, 'c>, state: &OperationState<'c>) -> Values {
    let op = b.insert(state);
    for (result, ty) in op.results(b).zip(inferred_types(b, op).unwrap_or_default()) {
        b.set_type(result, ty);
    }
    op.results(b).to_values()
}

fn nearest_bits(ctx: &Context, element: Type, value: f64) -> u128 {
    let number = element.complex_part(ctx).unwrap_or(element);
    match (number.float_kind(ctx), number.width(ctx).unwrap_or(1).clamp(1, 64)) {
        (Some(kind), _) => kind.encode(value),
        (_, 1) => (value > 0.0).into(),
        (_, width) if number.signedness(ctx) == Some(Signedness::Unsigned) => (value as u128).min((1 << width) - 1),
        (_, width) => (value as i128).clamp(-1 << (width - 1), (1 << (width - 1)) - 1) as u128,
    }
}

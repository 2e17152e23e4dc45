//! Between floats and the integers that a quantised type stores.

use terrace_dialects::arith::ArithBuilder;
use terrace_dialects::quant::{Grid, QuantizedType, StorageType};
use terrace_ir::prelude::*;

use super::round_nearest_even;
use crate::term::Term;

/// The grid of one element of a quantised type: the integer `q` stands for `(q - zero_point) * scale`.
#[derive(Clone, Copy)]
pub struct Scale<'a> {
    element: Type,
    storage: StorageType,
    scale: Term<'a>,
    zero_point: Term<'a>,
}

impl<'a> Scale<'a> {
    /// For a type with one grid.
    pub fn of(start: Term<'a>, element: Type) -> Self {
        Self::at(start.index(0), element)
    }

    /// The grid at a position along the quantised dimension.
    pub fn at(position: Term<'a>, element: Type) -> Self {
        let ty = position.with_builder(|b| QuantizedType::of(b, element)).expect("the type is quantised");
        let (storage, expressed) = ty.storage.zip(ty.expressed).expect("a uniform type has both");
        let look_up = |entry: fn(&Grid) -> f64| {
            let table = position.derive(|b| {
                let (grids, format) = (ty.scheme.grids(), expressed.float_kind(b).expect("it is a float type"));
                let list = b.tensor_type(&[grids.len() as i64], expressed);
                b.constant(b.dense_attribute(list, grids.iter().map(|grid| format.encode(entry(grid)))))
            });
            table.at(&[position])
        };
        Self { element, storage, scale: look_up(|grid| grid.scale), zero_point: look_up(|grid| grid.zero_point as f64) }
    }

    /// The nearest number that there is, where a tie goes to the even integer.
    pub fn quantize(self, x: Term<'a>) -> Term<'a> {
        self.stored(x).reinterpreted(self.element)
    }

    /// The integer that stores that number.
    pub fn stored(self, x: Term<'a>) -> Term<'a> {
        let whole = round_nearest_even(x.to(self.scale.element()) / self.scale + self.zero_point).to(Type::I64);
        whole.max(self.storage.min).min(self.storage.max).to(x.integer_type(self.storage.width))
    }

    pub fn dequantize(self, x: Term<'a>) -> Term<'a> {
        (x.to_bits().resized(Type::I64, self.storage.is_signed).to(self.scale.element()) - self.zero_point) * self.scale
    }
}

//! The windows of convolutions and reductions. The input is dilated and padded first, so that every
//! window lies inside it and its subscripts are affine.

use terrace_dialects::stablehlo::Window;
use terrace_ir::prelude::*;

use super::slicing::{Padding, padded};
use crate::term::Term;

/// How a window moves along one dimension, where its size and padding may be computed.
#[derive(Clone, Copy)]
pub struct Slide<'a> {
    pub size: Term<'a>,
    pub padding: Padding<'a>,
    stride: i64,
    dilation: i64,
}

impl<'a> Slide<'a> {
    pub fn new(window: Window, size: Term<'a>) -> Self {
        let [low, high, interior] =
            [window.low, window.high, window.base_dilation - 1].map(|amount| size.index(amount));
        Self { size, padding: Padding { low, high, interior }, stride: window.stride, dilation: window.window_dilation }
    }

    /// It with the padding that one row of a table gives.
    pub fn padded_by(self, table: Term<'a>, row: usize) -> Self {
        let [low, high] = [0, 1].map(|end| table.at(&table.indices(&[row as i64, end])).to_index());
        Self { padding: Padding { low, high, ..self.padding }, ..self }
    }

    /// The subscript of the input, from the loop over the places and any over the window.
    pub fn subscript(self, place: usize, within: Option<usize>) -> AffineExpr {
        AffineExpr::dim(place) * self.stride + within.map_or(0.into(), AffineExpr::dim) * self.dilation
    }

    /// Its size and its padding at each end, if they are known and nothing is skipped or dilated.
    pub fn as_plain(self) -> Option<[i64; 3]> {
        let Padding { low, high, interior } = self.padding;
        (self.stride == 1 && self.dilation == 1 && interior.known()? == 0).then_some([
            self.size.known()?,
            low.known()?,
            high.known()?,
        ])
    }

    /// At how many places it fits in an input of this size.
    pub fn places(self, input: Term<'a>) -> Term<'a> {
        let (whole, reach) = (self.padding.padded_size(input), ((self.size - 1) * self.dilation + 1).max(0));
        ((whole - reach) / self.stride + 1).unless(whole.below(reach.max(1)), 0)
    }
}

/// The same for each dimension of a tensor.
pub fn places<'a>(input: Term<'a>, slides: &[Slide<'a>]) -> Vec<Term<'a>> {
    slides.iter().zip(input.sizes()).map(|(slide, size)| slide.places(size)).collect()
}

/// The input, with the scalar `value` around and between its elements.
pub fn spread_out<'a>(input: Term<'a>, value: Term<'a>, slides: &[Slide<'a>]) -> Term<'a> {
    padded(input, value, &slides.iter().map(|slide| slide.padding).collect::<Vec<_>>())
}

//! The window that a convolution or a windowed reduction slides over its input.

use terrace_ir::declare::prelude::*;

use super::rules::{Checked, Shape, expect_length, need};

/// How a window moves along one dimension. The input is dilated first, and then padded.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Window {
    /// How many elements it covers. It is [`DYNAMIC`] for a kernel of unknown size.
    pub size: i64,
    /// How far it moves in a step.
    pub stride: i64,
    /// The padding before the input, which may be negative.
    pub low: i64,
    /// The padding after it.
    pub high: i64,
    /// The distance between two elements of the input.
    pub base_dilation: i64,
    /// The distance between two elements of the window.
    pub window_dilation: i64,
    /// Whether a convolution reads the window backwards.
    pub is_reversed: bool,
}

impl Window {
    /// A window of this size that moves by one, with no padding or dilation.
    pub const fn of_size(size: i64) -> Self {
        Self { size, stride: 1, low: 0, high: 0, base_dilation: 1, window_dilation: 1, is_reversed: false }
    }

    /// The padding of each of some windows.
    pub fn padding(windows: &[Self]) -> Vec<[i64; 2]> {
        windows.iter().map(|window| [window.low, window.high]).collect()
    }

    /// At how many places it fits in an input of this size; [`DYNAMIC`] if that is unknown or too many.
    pub fn places(self, input: i64) -> i64 {
        if input == DYNAMIC || self.size == DYNAMIC || self.stride < 1 {
            return DYNAMIC;
        }
        let dilated =
            |size: i64, dilation: i64| if size == 0 { 0 } else { i128::from(size - 1) * i128::from(dilation) + 1 };
        let padded = dilated(input, self.base_dilation) + i128::from(self.low) + i128::from(self.high);
        let room = padded - dilated(self.size, self.window_dilation);
        if padded <= 0 || room < 0 { 0 } else { (room / i128::from(self.stride) + 1).try_into().unwrap_or(DYNAMIC) }
    }
}

/// The lists in which an operation describes its windows. Any but the sizes may be left out or empty.
#[derive(Default)]
pub(crate) struct WindowLists<'c> {
    pub sizes: Vec<i64>,
    pub strides: Option<&'c [i64]>,
    pub padding: Option<Vec<[i64; 2]>>,
    pub base_dilations: Option<&'c [i64]>,
    pub window_dilations: Option<&'c [i64]>,
    pub reversal: Option<&'c [i64]>,
}

impl WindowLists<'_> {
    /// Checks the lists, and gives the number of places in each dimension of an input of this shape.
    pub fn places(&self, input: &[i64]) -> Checked<Shape> {
        expect_length("window_dimensions", self.sizes.len(), input.len())?;
        let lengths =
            [self.strides, self.base_dilations, self.window_dilations, self.reversal].map(|list| list.map(<[_]>::len));
        for length in lengths.into_iter().chain([self.padding.as_ref().map(Vec::len)]).flatten() {
            need!(
                length == 0 || length == input.len(),
                "describes {length} dimensions of a window that has {}",
                input.len()
            );
        }
        let places = |(window, &size): (Window, &i64)| {
            need!(window.size > 0 || window.size == DYNAMIC, "cannot have a window of size {}", window.size);
            need!(
                window.stride.min(window.base_dilation).min(window.window_dilation) > 0,
                "needs positive strides and dilations"
            );
            Ok(window.places(size))
        };
        self.windows().into_iter().zip(input).map(places).collect()
    }

    pub fn windows(&self) -> Vec<Window> {
        let window = |(dimension, &size): (usize, &i64)| {
            let entry =
                |list: Option<&[i64]>, default| list.and_then(|list| list.get(dimension).copied()).unwrap_or(default);
            let [low, high] = self.padding.as_ref().and_then(|pairs| pairs.get(dimension).copied()).unwrap_or_default();
            let [stride, base_dilation, window_dilation] =
                [self.strides, self.base_dilations, self.window_dilations].map(|list| entry(list, 1));
            Window {
                size,
                stride,
                low,
                high,
                base_dilation,
                window_dilation,
                is_reversed: entry(self.reversal, 0) != 0,
            }
        };
        self.sizes.iter().enumerate().map(window).collect()
    }
}

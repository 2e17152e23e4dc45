//! StableHLO, CHLO and their checks, straight from the specification.
//!
//! Operations that only move elements work on strided views. The rest unpack their operands into a
//! [`Tensor`](tensor::Tensor) of [`Element`](element::Element)s. Sizes that the types leave open are
//! checked as the operation runs.

mod arithmetic;
mod calls;
mod check;
mod control;
mod element;
mod elementwise;
mod fft;
mod gather;
mod layout;
mod matrix;
mod normalize;
mod product;
mod random;
mod reduce;
mod special;
mod tensor;
mod window;

mod prelude {
    pub use terrace_dialects::chlo;
    pub use terrace_dialects::stablehlo::*;

    pub use super::element::{Element, Elements, Kind};
    pub use super::tensor::{Tensor, pick, place};
    pub(super) use crate::meaning::prelude::*;
}

pub const MEANINGS: &[&[(&terrace_ir::declare::Declaration, super::Meaning)]] = &[
    calls::MEANINGS,
    check::MEANINGS,
    control::MEANINGS,
    elementwise::FUNCTIONS,
    elementwise::MEANINGS,
    fft::MEANINGS,
    gather::MEANINGS,
    layout::MEANINGS,
    matrix::MEANINGS,
    normalize::MEANINGS,
    product::MEANINGS,
    random::MEANINGS,
    reduce::MEANINGS,
    window::MEANINGS,
];

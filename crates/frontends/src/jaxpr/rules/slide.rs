//! How a window moves over an array, where any amount may be symbolic.

use terrace_dialects::stablehlo::Window;
use terrace_ir::prelude::*;

use super::operand::{Operand, each};
use super::slices::may_fit;
use crate::jaxpr::{Aval, Dimension, RuleContext};

/// A [`Window`] along one axis.
#[derive(Clone, PartialEq)]
pub struct Slide {
    pub size: Dimension,
    pub stride: Dimension,
    pub padding: [Dimension; 2],
    pub base_dilation: Dimension,
    pub window_dilation: Dimension,
}

impl Slide {
    /// The window of one element, which leaves its axis as it is.
    pub fn still() -> Self {
        let [size, stride, base_dilation, window_dilation] = [1; 4].map(Dimension::from);
        Self { size, stride, padding: Default::default(), base_dilation, window_dilation }
    }

    /// Reads windows of these sizes, given the names of the two dilations. Those may be left out.
    pub fn read(b: &Builder, ctx: &RuleContext, sizes: Vec<Dimension>, dilations: [&str; 2]) -> Result<Vec<Self>> {
        let count = sizes.len();
        let steps = |name| -> Result<Vec<Dimension>> {
            let is_omitted = dilations.contains(&name) && ctx.get::<Option<Vec<Dimension>>>(b, name)?.is_none();
            let steps = if is_omitted { vec![1.into(); count] } else { each(b, ctx, name, count)? };
            let is_right = steps.iter().all(|step| may_fit(&1.into(), step));
            ctx.require(b, is_right, format_args!("needs `{name}` to be positive")).map(|()| steps)
        };
        let lists = steps("window_strides")?.into_iter().zip(steps(dilations[0])?).zip(steps(dilations[1])?);
        let slide = |((size, padding), ((stride, base_dilation), window_dilation))| Self {
            size,
            stride,
            padding,
            base_dilation,
            window_dilation,
        };
        Ok(sizes.into_iter().zip(each(b, ctx, "padding", count)?).zip(lists).map(slide).collect())
    }

    /// At how many places it fits in an input of this size.
    pub fn places(&self, input: &Dimension) -> Dimension {
        let room = &self.padded(input) - &self.size.dilated(&self.window_dilation);
        (&room + &1.into()).steps(&self.stride)
    }

    /// It as StableHLO has it, if no amount is symbolic.
    pub fn window(&self) -> Option<Window> {
        Some(Window {
            size: self.size.constant()?,
            stride: self.stride.constant()?,
            low: self.padding[0].constant()?,
            high: self.padding[1].constant()?,
            base_dilation: self.base_dilation.constant()?,
            window_dilation: self.window_dilation.constant()?,
            is_reversed: false,
        })
    }

    /// What is left to do once the input has been [spread](spread).
    pub fn bare(&self) -> Self {
        Self { padding: Default::default(), base_dilation: 1.into(), ..self.clone() }
    }

    fn padded(&self, input: &Dimension) -> Dimension {
        self.padding.iter().chain([&input.dilated(&self.base_dilation)]).sum()
    }
}

/// The type of what windows give, one for each axis of `x`.
pub fn places(x: &Aval, slides: &[Slide]) -> Aval {
    Aval { dtype: x.dtype, shape: slides.iter().zip(&x.shape).map(|(slide, size)| slide.places(size)).collect() }
}

/// `x`, dilated and padded with `filler` as the windows ask.
pub fn spread(
    b: &mut Builder,
    ctx: &RuleContext,
    x: Operand,
    filler: Value,
    slides: &[Slide],
) -> Result<(Value, Aval)> {
    let amount = |slide: &Slide| [slide.padding[0].clone(), slide.padding[1].clone(), &slide.base_dilation - &1.into()];
    let amounts: Vec<_> = slides.iter().map(amount).collect();
    let aval =
        Aval { dtype: x.dtype, shape: slides.iter().zip(&x.shape).map(|(slide, size)| slide.padded(size)).collect() };
    let is_bare = amounts.iter().flatten().all(|amount| amount.constant() == Some(0));
    Ok((if is_bare { x.value } else { x.pad(b, ctx, filler, &amounts, &aval)? }, aval))
}

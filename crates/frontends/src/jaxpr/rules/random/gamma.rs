//! The gamma distribution, by rejection: Marsaglia and Tsang, "A simple method for generating gamma variables".
//! Keys are split and spent in JAX's order, so the same candidates are drawn.

use std::f64::consts::SQRT_2;

use terrace_dialects::stablehlo::{ElementwiseBuilder, StablehloBuilder};
use terrace_ir::prelude::*;

use super::keys::Keys;
use crate::jaxpr::rules::formula::Array;
use crate::jaxpr::{Aval, Dtype};

/// A generator and a format of floats. Its keys are scalars, in the arrays that store them.
pub struct Sampler {
    pub key: Aval,
    pub kind: FloatKind,
}

impl Sampler {
    /// One sample of this shape parameter, or its logarithm.
    pub fn gamma<'a>(&self, key: Array<'a>, alpha: Array<'a>, is_logarithm: bool) -> Array<'a> {
        // Below 1, a sample for `alpha + 1` is scaled down by a power of a uniform number.
        let is_large = alpha.at_least(1.0);
        let d = (alpha + 1.0).unless(is_large, alpha) - 1.0 / 3.0;
        let [key, last_key] = self.split(key);
        let (cube, uniform) = (self.accepted_cube(key, d), self.uniform(last_key));
        if is_logarithm {
            let logarithm = (-uniform).log1p();
            d.log() + cube.log() + (logarithm * (1.0 / alpha)).unless(is_large | logarithm.equals(0.0), 0.0)
        } else {
            d * cube * (1.0 - uniform).power(1.0 / alpha).unless(is_large, 1.0)
        }
    }

    /// The first `(1 + x / √(9d))³`, for normal `x`, that passes the squeeze or the exact test.
    fn accepted_cube<'a>(&self, key: Array<'a>, d: Array<'a>) -> Array<'a> {
        let slope = (1.0 / 3.0) / d.sqrt();
        let [_, cube] = Array::converge(MAX_DRAWS, [key, d], |_, [key, _]| {
            let [key, normal_key, uniform_key] = self.split(key);
            let [_, x, root] = Array::converge(MAX_DRAWS, [normal_key, d, d], |_, [key, ..]| {
                let [key, spent] = self.split(key);
                let x = self.normal(spent);
                let root = 1.0 + x * slope;
                (root.at_most(0.0), [key, x, root])
            });
            let (square, cube, uniform) = (x * x, root * root * root, self.uniform(uniform_key));
            let is_outside = uniform.at_least(1.0 - 0.0331 * (square * square));
            (is_outside & uniform.log().at_least(square * 0.5 + d * (1.0 - cube + cube.log())), [key, cube])
        });
        cube
    }

    fn split<'a, const COUNT: usize>(&self, key: Array<'a>) -> [Array<'a>; COUNT] {
        let keys = Keys::unpack(key, &self.key).split(&[(COUNT as i64).into()]);
        let (stored, shape) = (keys.pack(), keys.aval.physical().shape);
        std::array::from_fn(|number| stored.pick(&shape, 0, number as i64))
    }

    /// Random bits become the fraction of a float from 1 to 2, and then 1 is taken off.
    fn uniform<'a>(&self, key: Array<'a>) -> Array<'a> {
        let (width, fraction) = (self.kind.width(), self.kind.precision() - 1);
        let drawn = if fraction < 8 { 8 } else { width };
        let bits =
            Keys::unpack(key, &self.key).bits(drawn, &[]).to(Dtype::Unsigned(width)) >> f64::from(drawn - fraction);
        let bits = bits | bits.derive(|b| b.bits_like(bits.value, self.kind.encode(1.0)));
        bits.derive(|b| b.bitcast_convert(bits.value, Dtype::Float(self.kind).ty(b))) - 1.0
    }

    fn normal<'a>(&self, key: Array<'a>) -> Array<'a> {
        let above_minus_one = 0.5_f64.powi(self.kind.precision() as i32) - 1.0;
        SQRT_2 * (self.uniform(key) * 2.0 + above_minus_one).erf_inv()
    }
}

/// Nine draws in ten are accepted, so this is never reached.
const MAX_DRAWS: i64 = 1000;

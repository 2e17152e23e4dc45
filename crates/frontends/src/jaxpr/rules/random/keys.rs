//! What JAX's three generators do with an array of keys.
//!
//! `fry` hashes a counter with its key. `rbg` is two such keys, which seed `rng_bit_generator` for its bits.
//! `urbg` uses that for everything.

use terrace_dialects::stablehlo::{ArrayBuilder, ElementwiseBuilder, RngAlgorithm};
use terrace_ir::prelude::*;

use super::WORD;
use super::threefry::hash;
use crate::jaxpr::rules::formula::Array;
use crate::jaxpr::{Aval, Dimension, Dtype, RuleContext};

const DOUBLE_WORD: Dtype = Dtype::Unsigned(64);
/// `urbg` keeps one of this many keys that it draws.
const THINNING: i64 = 10;

/// An array of keys, as an array of that shape for each word of a key.
#[derive(Clone)]
pub struct Keys<'a> {
    pub words: Vec<Array<'a>>,
    pub aval: Aval,
}

impl<'a> Keys<'a> {
    /// Takes apart the array that stores them.
    pub fn unpack(stored: Array<'a>, aval: &Aval) -> Self {
        let (physical, rank) = (aval.physical(), aval.shape.len());
        let words = (0..physical.sizes()[rank]).map(|word| stored.pick(&physical.shape, rank, word)).collect();
        Self { words, aval: aval.clone() }
    }

    /// The array that stores them.
    pub fn pack(&self) -> Array<'a> {
        let column = [&self.aval.shape[..], &[1.into()]].concat();
        Array::concatenate(
            &self.words.iter().map(|word| word.spread(&column)).collect::<Vec<_>>(),
            self.aval.shape.len(),
        )
    }

    /// The keys for some integers: their high and their low 32 bits, as often as it takes.
    pub fn seeded(seeds: Array<'a>, is_wide: bool, aval: Aval) -> Self {
        let halves = [if is_wide { (seeds >> 32.0).to(WORD) } else { seeds.to(WORD).filled(0.0) }, seeds.to(WORD)];
        Self { words: halves.repeat(aval.physical().sizes()[aval.shape.len()] as usize / 2), aval }
    }

    /// An array of this shape of new keys, for each.
    pub fn split(&self, shape: &[Dimension]) -> Self {
        let aval = self.followed_by(shape);
        if self.aval.dtype == Dtype::Key("urbg") {
            return self.drawn(aval, 0);
        }
        let (keys, position) = (self.spread(&aval.shape), self.positions(shape).to(WORD));
        let words = keys.pairs().flat_map(|key| match self.is_partitionable() {
            true => hash(key, [position.filled(0.0), position]),
            false => [0.0, 1.0].map(|word| stream(key, position * 2.0 + word, self.count(shape) * 2.0)),
        });
        Self { words: words.collect(), aval }
    }

    /// New keys of this shape, which depend on these and on some words of type `aval`. Both are broadcast.
    pub fn fold_in(&self, data: Array<'a>, aval: &Aval, shape: &[Dimension]) -> Self {
        let keys = self.spread(shape);
        let words = if self.aval.dtype == Dtype::Key("urbg") {
            let aval = aval.with_dtype(self.aval.dtype);
            let noise = Self::seeded(data, false, aval.clone()).drawn(aval, THINNING - 1).spread(shape);
            keys.words.iter().zip(noise.words).map(|(&own, noise)| own ^ noise).collect()
        } else {
            let data = data.spread(shape);
            keys.pairs().flat_map(|key| hash(key, [data.filled(0.0), data])).collect()
        };
        Self { words, ..keys }
    }

    /// An array of this shape of random integers of 8, 16, 32 or 64 bits, for each.
    pub fn bits(&self, width: u32, shape: &[Dimension]) -> Array<'a> {
        let aval = self.followed_by(shape).with_dtype(Dtype::Unsigned(width));
        if self.words.len() > 2 {
            return self.generated(&aval);
        }
        let key = [0, 1].map(|word| self.words[word].spread(&aval.shape));
        let (position, per_word) = (self.positions(shape).to(WORD), f64::from(32 / width));
        let joined = |[high, low]: [Array<'a>; 2]| high.to(DOUBLE_WORD) << 32.0 | low.to(DOUBLE_WORD);
        let bits = match (self.is_partitionable(), width) {
            (true, _) => {
                let [high, low] = hash(key, [position.filled(0.0), position]);
                if width == 64 { joined([high, low]) } else { high ^ low }
            }
            (false, 64) => joined(hash(key, [position, position + self.count(shape)])),
            (false, _) => {
                let length = (self.count(shape) + (per_word - 1.0)) / per_word;
                stream(key, position / per_word, length) >> (position % per_word * f64::from(width))
            }
        };
        bits.to(aval.dtype)
    }

    fn is_partitionable(&self) -> bool {
        self.words[0].ctx.equation.threefry_partitionable
    }

    fn pairs(&self) -> impl Iterator<Item = [Array<'a>; 2]> {
        self.words.chunks(2).map(|pair| [pair[0], pair[1]])
    }

    fn followed_by(&self, shape: &[Dimension]) -> Aval {
        Aval { shape: [&self.aval.shape, shape].concat(), ..self.aval }
    }

    fn spread(&self, shape: &[Dimension]) -> Self {
        Self {
            words: self.words.iter().map(|word| word.spread(shape)).collect(),
            aval: Aval { shape: shape.into(), ..self.aval },
        }
    }

    fn count(&self, shape: &[Dimension]) -> Array<'a> {
        shape.iter().fold(self.words[0].index(1), |count, size| count * count.size(size)).to(WORD)
    }

    /// For each key, an array of this shape that counts in row-major order.
    fn positions(&self, shape: &[Dimension]) -> Array<'a> {
        let zeros = self.words[0].index(0).spread(&self.followed_by(shape).shape);
        let index = |axis: usize| zeros.iota(Dtype::Signed(32), self.aval.shape.len() + axis);
        let position = (0..shape.len()).fold(None, |outer: Option<Array>, axis| {
            Some(outer.map_or_else(|| index(axis), |outer| outer * outer.size(&shape[axis]) + index(axis)))
        });
        position.unwrap_or(zeros)
    }

    /// Keys that are random bits: for each, this one of several that are drawn.
    fn drawn(&self, aval: Aval, kept: i64) -> Self {
        let all = Aval { dtype: WORD, shape: [&aval.shape[..], &[THINNING.into(), 4.into()]].concat() };
        Self::unpack(self.generated(&all).pick(&all.shape, aval.shape.len(), kept), &aval)
    }

    /// As under JAX's `vmap`, the first key gives the bits of all.
    fn generated(&self, aval: &Aval) -> Array<'a> {
        let shape = self.aval.physical().shape;
        let first = (0..self.aval.shape.len()).fold(self.pack(), |keys, axis| keys.pick(&shape[axis..], 0, 0));
        first.attempt(|b| Ok(generate(b, first.ctx, first.value, RngAlgorithm::Default, aval)?[1]))
    }
}

/// The next state and an array of bits, from a state of four `u32` or two `u64`.
pub fn generate(
    b: &mut Builder,
    ctx: &RuleContext,
    state: Value,
    algorithm: RngAlgorithm,
    aval: &Aval,
) -> Result<Values> {
    ctx.require(b, aval.is_static(), "cannot use `rng_bit_generator` for an array of symbolic size")?;
    let (word, ty) = (WORD.ty(b), aval.ty(b));
    if state.ty(b).element(b) != word {
        return Ok(b.rng_bit_generator(state, algorithm, ty));
    }
    let pairs = b.reshape(state, &[2, 2]);
    let wide = b.bitcast_convert(pairs, DOUBLE_WORD.ty(b));
    let results = b.rng_bit_generator(wide, algorithm, ty);
    let pairs = b.bitcast_convert(results[0], word);
    Ok(smallvec![b.reshape(pairs, &[4]), results[1]])
}

/// The word at a position in a stream of some length, as JAX had it before `jax_threefry_partitionable`. A position
/// in the first half is hashed together with its like in the second, or with 0 if there is none.
fn stream<'a>(key: [Array<'a>; 2], position: Array<'a>, length: Array<'a>) -> Array<'a> {
    let half = (length + 1.0) >> 1.0;
    let is_second = position.at_least(half);
    let first = position.unless(is_second, position - half);
    let second = first + half;
    let [early, late] = hash(key, [first, second.unless(second.equals(length), 0.0)]);
    early.unless(is_second, late)
}

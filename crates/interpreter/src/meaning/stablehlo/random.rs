//! Random numbers. The generators are those of Salmon and others, "Parallel random numbers: as easy
//! as 1, 2, 3", and their bits are laid out as XLA has them on a CPU.

use std::f64::consts::TAU;

use super::prelude::*;
use super::tensor::checked_count;

meanings! {
    RngBitGeneratorOp => |e, op| {
        random_bits(e, *op, op.rng_algorithm(e.ir), op.initial_state(e.ir), op.output(e.ir).ty(e.ir).shape(e.ir))
    },
    // Nothing is promised of the sequence, so each draw of a run takes the next key.
    RngOp => |e, op| {
        let (ir, key) = (e.ir, e.draws);
        e.draws += 1;
        let (a, b, sizes) = (e.element(op.a(ir))?, e.element(op.b(ir))?, e.result_sizes(*op, op.shape(ir))?);
        let draw = |counter| match op.rng_distribution(ir) {
            RngDistribution::Uniform => uniform(philox(key, counter), a, b),
            RngDistribution::Normal => a.kind.float(a.float() + b.float() * normal(philox(key, counter))),
        };
        e.results(*op, &[Tensor::new(&sizes, (0..).map(draw))?])
    },
}

/// The state is a key and then a counter, of 64 bits each; Philox's counter has a high half, for
/// which the key stands in if there is no third number.
pub fn random_bits(
    e: &Evaluator,
    op: Operation,
    algorithm: RngAlgorithm,
    state: Value,
    sizes: &[i64],
) -> Outcome<Data> {
    let (mut state, kind) = (e.tensor(state)?, Kind::of(e.ir, op.results(e.ir).get(1).ty(e.ir))?);
    if !matches!(state.sizes[..], [2 | 3]) || !matches!(state[0].kind, Kind::Unsigned(64) | Kind::Signed(64)) {
        return Err(Fault::unsupported("a generator whose state is not two or three 64-bit integers"));
    }
    let (key, low, high) =
        (state[0].bits as u64, state[1].bits as u64, state.elements.get(2).unwrap_or(&state[0]).bits);
    let (length, width) = (checked_count(sizes)?, kind.width().max(32) as usize);
    let (counter, pairs) = (u128::from(low) | high << 64, Pairing::of(sizes));
    let three_fry = |block: usize| u128::from(three_fry(key, low.wrapping_add(block as u64)));
    let bits = |at| match algorithm {
        RngAlgorithm::ThreeFry if width == 64 => three_fry(at),
        RngAlgorithm::ThreeFry => three_fry(pairs.block(at)) >> (32 * pairs.half(at)),
        _ => philox(key, counter.wrapping_add((at * width / 128) as u128)) >> (at * width % 128),
    };
    let next = match algorithm {
        RngAlgorithm::ThreeFry => {
            let used = if width == 64 { length } else { pairs.blocks(length) };
            u128::from(low.wrapping_add(used as u64)) | high << 64
        }
        _ => counter.wrapping_add((length * width).div_ceil(128) as u128),
    };
    state.elements[1..].iter_mut().zip([next, next >> 64]).for_each(|(word, bits)| *word = word.kind.with_bits(bits));
    e.results(op, &[state, Tensor::new(sizes, (0..).map(|at| kind.with_bits(bits(at))))?])
}

/// The two halves of a block of ThreeFry go to neighbours in one dimension: the first whose size is
/// even, or else the first of the longest.
struct Pairing {
    size: usize,
    stride: usize,
}

impl Pairing {
    fn of(sizes: &[i64]) -> Self {
        let longest = (0..sizes.len()).rev().max_by_key(|&dimension| sizes[dimension]);
        let dimension = sizes.iter().position(|size| size % 2 == 0).or(longest);
        let [size, stride] =
            dimension.map_or([1, 1], |at| [sizes[at], count(&sizes[at + 1..])].map(|number| number.max(1) as usize));
        Self { size, stride }
    }

    /// How many blocks serve `length` elements.
    fn blocks(&self, length: usize) -> usize {
        length / self.size * self.size.div_ceil(2)
    }

    fn block(&self, position: usize) -> usize {
        let (outer, index) = (position / self.stride / self.size, position / self.stride % self.size);
        (outer * self.size.div_ceil(2) + index / 2) * self.stride + position % self.stride
    }

    fn half(&self, position: usize) -> usize {
        position / self.stride % self.size % 2
    }
}

/// Threefry-2×32, with 20 rounds.
fn three_fry(key: u64, counter: u64) -> u64 {
    let keys = [key as u32, (key >> 32) as u32, 0x1BD1_1BDA ^ key as u32 ^ (key >> 32) as u32];
    let (mut x, mut y) = ((counter as u32).wrapping_add(keys[0]), ((counter >> 32) as u32).wrapping_add(keys[1]));
    for group in 1..=5 {
        for rotation in [[17, 29, 16, 24], [13, 15, 26, 6]][group % 2] {
            x = x.wrapping_add(y);
            y = y.rotate_left(rotation) ^ x;
        }
        (x, y) = (x.wrapping_add(keys[group % 3]), y.wrapping_add(keys[(group + 1) % 3]).wrapping_add(group as u32));
    }
    u64::from(x) | u64::from(y) << 32
}

/// Philox-4×32, with 10 rounds.
fn philox(key: u64, counter: u128) -> u128 {
    let (mut keys, mut words) =
        ([key as u32, (key >> 32) as u32], [0, 32, 64, 96].map(|shift| (counter >> shift) as u32));
    for _ in 0..10 {
        let (left, right) = (u64::from(words[0]) * 0xD251_1F53, u64::from(words[2]) * 0xCD9E_8D57);
        words = [
            (right >> 32) as u32 ^ words[1] ^ keys[0],
            right as u32,
            (left >> 32) as u32 ^ words[3] ^ keys[1],
            left as u32,
        ];
        keys = [keys[0].wrapping_add(0x9E37_79B9), keys[1].wrapping_add(0xBB67_AE85)];
    }
    words.iter().rfold(0, |bits, &word| bits << 32 | u128::from(word))
}

/// A number from 0 up to 1, made of the first 64 bits.
fn fraction(bits: u128) -> f64 {
    libm::ldexp((bits as u64 >> 11) as f64, -53)
}

/// From `low` up to `high`, which is left out unless they are booleans.
fn uniform(bits: u128, low: Element, high: Element) -> Element {
    if low.kind.format().is_none() {
        let range = high.integer() - low.integer() + i128::from(low.kind == Kind::Bool);
        return low.kind.integer(low.integer() + (u128::from(bits as u64) % range.max(1) as u128) as i128);
    }
    let drawn = low.kind.float(low.float() + fraction(bits) * (high.float() - low.float()));
    if drawn < high { drawn } else { high.next_after(low) }
}

/// Box and Muller's transform.
fn normal(bits: u128) -> f64 {
    libm::sqrt(-2.0 * libm::log1p(-fraction(bits))) * libm::cos(TAU * fraction(bits >> 64))
}

//! Random numbers. The generators are those of Salmon and others, "Parallel random numbers: as easy
//! as 1, 2, 3", and their bits are laid out as XLA has them on a CPU.

use std::f64::consts::TAU;

use terrace_dialects::arith::{ArithBuilder, IntegerPredicate, MaxUIOp};
use terrace_dialects::memref::{GetGlobalOp, GlobalOp, LoadOp, StoreOp};
use terrace_dialects::stablehlo::{RngAlgorithm, RngBitGeneratorOp, RngDistribution, RngOp};
use terrace_ir::prelude::*;

use super::layout::result_sizes;
use super::rewrite::{position, rewrite, rewrite_all};
use crate::stablehlo::scalar::{Kind, cosine, log_plus_one, next_after};
use crate::term::{Term, structured};

/// The global that counts the draws of `stablehlo.rng`, so that each has a key of its own.
const DRAWS: &str = "terrace draws";

/// The state is a key and then a counter, of 64 bits each. Philox's counter has a high half, for
/// which the key stands in if there is no third number.
pub fn rng_bit_generator(b: &mut Builder, op: RngBitGeneratorOp) -> Option<Values> {
    let (ty, state, algorithm) = (op.output(b).ty(b), op.initial_state(b).ty(b), op.rng_algorithm(b));
    let (shape, element, count) = (ty.shape(b.ctx), ty.element(b), ty.element_count(b)?);
    let &[length @ (2 | 3)] = state.shape(b) else { return None };
    (state.element(b).width(b) == Some(64)).then_some(())?;
    rewrite_all(b, *op, |operands| {
        let state = operands[0];
        let mut words: Vec<_> = (0..length).map(|at| state.at(&[state.index(at)]).to_bits().to(Type::I64)).collect();
        let (key, low, high) = (words[0], words[1], *words.get(2).unwrap_or(&words[0]));
        let (bits, is_wide) = (Bits { shape, element, count }, state.width_of(element) == 64);
        let (output, used) = match algorithm {
            RngAlgorithm::ThreeFry => bits.by_three_fry(key, low, is_wide),
            _ => bits.by_philox(key, [low, high], is_wide),
        };
        let [low, carried] = advanced([low, high], key.constant(used));
        let next = [low, if algorithm == RngAlgorithm::ThreeFry { high } else { carried }];
        words[1..].iter_mut().zip(next).for_each(|(word, next)| *word = next);
        let words: Vec<_> = words.into_iter().map(|word| word.reinterpreted(state.element())).collect();
        vec![Term::from_elements(&[length], &words), output]
    })
}

/// A tensor that is to be filled with random bits. An element takes 64, or else the lowest of 32.
struct Bits<'c> {
    shape: &'c [i64],
    element: Type,
    count: i64,
}

impl Bits<'_> {
    /// The tensor, and how many blocks it takes. The halves of a block go to neighbours in one
    /// dimension: the first whose size is even, or else the first of the longest.
    fn by_three_fry<'a>(&self, key: Term<'a>, counter: Term<'a>, is_wide: bool) -> (Term<'a>, i64) {
        let longest = (0..self.shape.len()).rev().max_by_key(|&dimension| self.shape[dimension]);
        let paired = self.shape.iter().position(|size| size % 2 == 0).or(longest).filter(|_| !is_wide);
        let mut halved = self.shape.to_vec();
        paired.into_iter().for_each(|dimension| halved[dimension] -= halved[dimension] / 2);
        let (sizes, count) = (key.indices(&halved), if self.count == 0 { 0 } else { halved.iter().product() });
        let blocks = key.tabulate(&[key.index(count)], Type::I64, |at| three_fry(key, counter + at[0].to(Type::I64)));
        let output = key.tabulate(&key.indices(self.shape), self.element, |index| {
            let mut index = index.to_vec();
            let half = paired.map_or(key.index(0), |dimension| {
                let own = index[dimension];
                index[dimension] = own >> 1;
                own & 1
            });
            (blocks.at(&[position(key, &index, &sizes)]) >> (half * 32).to(Type::I64)).reinterpreted(self.element)
        });
        (output, count)
    }

    /// The same, where the blocks follow each other in row-major order.
    fn by_philox<'a>(&self, key: Term<'a>, counter: [Term<'a>; 2], is_wide: bool) -> (Term<'a>, i64) {
        let (per_word, sizes) = (if is_wide { 1 } else { 2 }, key.indices(self.shape));
        let count = (self.count as u64).div_ceil(2 * per_word as u64) as i64;
        let halves = [(); 2].map(|()| key.empty(&[key.index(count)], Type::I64).in_order());
        let halves =
            structured(1, &[], &halves, |_, _| philox(key, advanced(counter, key.counter(0).to(Type::I64))).into());
        let output = key.tabulate(&sizes, self.element, |index| {
            let own = position(key, index, &sizes);
            let [low, high] = [halves[0], halves[1]].map(|half| half.at(&[own / (2 * per_word)]));
            let word = ((own / per_word) & 1).equals(0).select(low, high);
            (word >> (own % per_word * 32).to(Type::I64)).reinterpreted(self.element)
        });
        (output, count)
    }
}

/// A number of 128 bits, as its low and its high half, plus one of 64.
fn advanced<'a>([low, high]: [Term<'a>; 2], amount: Term<'a>) -> [Term<'a>; 2] {
    let sum = low + amount;
    [sum, high + sum.compare(IntegerPredicate::Ult, low).to(Type::I64)]
}

fn halves(whole: Term) -> [Term; 2] {
    [whole, whole >> 32].map(|half| half.to(Type::I32))
}

fn joined<'a>(low: Term<'a>, high: Term<'a>) -> Term<'a> {
    low.resized(Type::I64, false) | high.resized(Type::I64, false) << 32
}

/// Threefry-2×32, with 20 rounds.
fn three_fry<'a>(key: Term<'a>, counter: Term<'a>) -> Term<'a> {
    let ([first, second], [x, y]) = (halves(key), halves(counter));
    let (keys, mut x, mut y) = ([first, second, first ^ second ^ 0x1BD1_1BDA], x + first, y + second);
    for group in 1..=5 {
        for rotation in [[17, 29, 16, 24], [13, 15, 26, 6]][group % 2] {
            x = x + y;
            y = (y << rotation | y >> (32 - rotation)) ^ x;
        }
        (x, y) = (x + keys[group % 3], y + keys[(group + 1) % 3] + group as i64);
    }
    joined(x, y)
}

/// Philox-4×32, with 10 rounds.
fn philox<'a>(key: Term<'a>, counter: [Term<'a>; 2]) -> [Term<'a>; 2] {
    let (mut keys, [[mut a, mut b], [mut c, mut d]]) = (halves(key), counter.map(halves));
    for _ in 0..10 {
        let [left, right] = [(a, 0xD251_1F53), (c, 0xCD9E_8D57)]
            .map(|(word, factor): (Term, i64)| halves(word.resized(Type::I64, false) * factor));
        [a, b, c, d] = [right[1] ^ b ^ keys[0], right[0], left[1] ^ d ^ keys[1], left[0]];
        keys = [keys[0] + 0x9E37_79B9, keys[1] + 0xBB67_AE85];
    }
    [joined(a, b), joined(c, d)]
}

/// Defines the global that `stablehlo.rng` needs, if the module has that operation.
pub fn define_draws(ir: &mut Ir, module: Operation) {
    let is_defined = module.children(ir).any(|op| op.symbol_name(ir) == Some(DRAWS));
    let Some(&user) = module.find_all::<RngOp>(ir).first().filter(|_| !is_defined) else { return };
    let Some(block) = module.regions(ir)[0].entry(ir) else { return };
    let b = &mut Builder::rewriting(ir, user);
    b.point = InsertionPoint::at_start(b, block);
    let (ty, zero) = (b.memref_type(&[], Type::I64), b.splat_attribute(b.tensor_type(&[], Type::I64), 0));
    let global = GlobalOp::build(b).with("sym_name", DRAWS).with("sym_visibility", "private");
    global.with("type", ty).with("initial_value", zero).finish();
}

pub fn rng(b: &mut Builder, op: RngOp) -> Option<Values> {
    let (ty, distribution) = (op.result(b).ty(b), op.rng_distribution(b));
    let (shape, element, key) = (ty.shape(b.ctx), ty.element(b), next_key(b));
    rewrite(b, *op, |[first, second, sizes]| {
        let (a, b, key, sizes) = (first.scalar(), second.scalar(), first.term(key), result_sizes(shape, sizes));
        key.tabulate(&sizes, element, |index| {
            let bits = philox(key, [position(key, index, &sizes).to(Type::I64), key.constant(0)]);
            match distribution {
                RngDistribution::Uniform => uniform(bits[0], a, b),
                RngDistribution::Normal => (a.to(Type::F64) + b.to(Type::F64) * normal(bits)).to(element),
            }
        })
    })
}

fn next_key(b: &mut Builder) -> Value {
    let (name, ty, one) = (b.symbol_attribute(DRAWS), b.memref_type(&[], Type::I64), b.integer(Type::I64, 1));
    let draws = GetGlobalOp::build(b).with("name", name).returning(&[ty]).value();
    let key = LoadOp::build(b, draws, &[]).value();
    let next = b.addi(key, one);
    StoreOp::build(b, next, draws, &[]).finish();
    key
}

/// A number from 0 up to 1.
fn fraction(bits: Term) -> Term {
    (bits >> 11).to(Type::F64) * (f64::EPSILON / 2.0)
}

/// From `low` up to `high`, which is left out unless they are booleans.
fn uniform<'a>(bits: Term<'a>, low: Term<'a>, high: Term<'a>) -> Term<'a> {
    if low.kind() == Kind::Float {
        let [from, to] = [low, high].map(|end| end.to(Type::F64));
        let drawn = (from + fraction(bits) * (to - from)).to(low.element());
        return drawn.unless(drawn.at_least(high), next_after(high, low));
    }
    let [from, to] = [low, high].map(|end| end.to(Type::I64));
    let range = to - from + i64::from(low.kind() == Kind::Boolean);
    (from + bits % range.combine::<MaxUIOp>(1)).to(low.element())
}

/// Box and Muller's transform.
fn normal([first, second]: [Term; 2]) -> Term {
    (log_plus_one(-fraction(first)) * -2.0).sqrt() * cosine(fraction(second) * TAU)
}

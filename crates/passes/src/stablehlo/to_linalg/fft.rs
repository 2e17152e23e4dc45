//! Fourier transforms, one dimension at a time and with `f64` parts. A length that is a power of
//! two takes Stockham's passes, and any other is made a convolution of such a length (Bluestein).

use std::f64::consts::PI;

use terrace_dialects::math::SincosOp;
use terrace_dialects::stablehlo::{FftOp, FftType};
use terrace_ir::prelude::*;

use super::rewrite::{converted, replaced, rewrite};
use crate::stablehlo::scalar::conjugate;
use crate::term::{Access, Span, Term, loop_subscripts};

/// Up to this length, the square of an index is an index.
const MAX_LENGTH: i64 = 1 << 30;

pub fn fft(b: &mut Builder, op: FftOp) -> Option<Values> {
    let (kind, lengths, element) = (op.fft_type(b), op.fft_length(b), op.result(b).ty(b).element(b));
    let (complex, shape) = (b.ty(TypeKind::Complex(Type::F64)), op.operand(b).ty(b).shape(b.ctx));
    let (first, last) = (shape.len().checked_sub(lengths.len())?, shape.len().checked_sub(1)?);
    // Only a transform of real numbers must have the lengths that it names.
    let is_real = matches!(kind, FftType::Rfft | FftType::Irfft);
    let own = |(&named, &size): (&i64, &i64)| if is_real || size == DYNAMIC { named } else { size };
    let lengths: Vec<_> = lengths.iter().zip(&shape[first..]).map(own).collect();
    let (&length, is_inverse) = (lengths.last()?, matches!(kind, FftType::Ifft | FftType::Irfft));
    lengths.iter().all(|length| (0..=MAX_LENGTH).contains(length)).then_some(())?;
    rewrite(b, *op, |[operand]| {
        let sign = if is_inverse { 1.0 } else { -1.0 };
        let leading = |x| (first..last).zip(&lengths).fold(x, |x, (axis, &length)| transform(x, axis, length, sign));
        let (x, half) = (converted(operand, complex), Span::leading(operand.index(length.min(length / 2 + 1))));
        let sums = match kind {
            FftType::Rfft => leading(transform(x, last, length, sign).slice_along(last, half)),
            FftType::Irfft => transform(mirrored(leading(x), last, length), last, length, sign),
            _ => transform(leading(x), last, length, sign),
        };
        let count: f64 = lengths.iter().map(|&length| length as f64).product();
        if is_inverse { sums.each(element, |sum| shrunk(sum, count).to(element)) } else { converted(sums, element) }
    })
}

/// The spectrum of a real signal from its first half.
fn mirrored(half: Term, axis: usize, length: i64) -> Term {
    half.tabulate(&replaced(&half.sizes(), axis, half.index(length)), half.element(), |index| {
        let (own, opposite) = (index[axis], half.index(length) - index[axis]);
        let value = half.at(&replaced(index, axis, own.min(opposite)));
        value.unless(own.above(opposite), conjugate(value))
    })
}

/// The sums of `x[j] exp(sign 2πi jk / length)` along one dimension.
fn transform(x: Term, axis: usize, length: i64, sign: f64) -> Term {
    let size = x.size(axis);
    size.equals(length).require("a transform of length {} is given {} elements", &[x.index(length), size]);
    match length {
        0 | 1 => x,
        _ if length.count_ones() == 1 => stockham(x, axis, length, sign),
        _ => bluestein(x, axis, length, sign),
    }
}

/// Each pass joins the transforms of two interleaved halves, which lie `length / 2` apart.
fn stockham(x: Term, axis: usize, length: i64, sign: f64) -> Term {
    let (passes, sizes) = (x.index(length.trailing_zeros().into()), replaced(&x.sizes(), axis, x.index(length)));
    let twiddles = x.tabulate(&[x.index(length / 2)], x.element(), |k| turn(k[0], length / 2, sign));
    passes.times(&[x], |pass, halves| {
        let half = pass.index(1) << pass;
        vec![x.tabulate(&sizes, x.element(), |index| {
            let (block, k) = (index[axis] >> (pass + 1), index[axis] & (half - 1));
            let [even, odd] =
                [0, length / 2].map(|start| halves[0].at(&replaced(index, axis, (block << pass) + k + start)));
            let turned = odd * twiddles.at(&[k << (passes - pass - 1)]);
            (index[axis] & half).equals(0).select(even + turned, even - turned)
        })]
    })[0]
}

/// Since `2jk = j² + k² - (k - j)²`, the transform is a convolution between two products with a chirp.
fn bluestein(x: Term, axis: usize, length: i64, sign: f64) -> Term {
    let (padded, complex) = ((2 * length as u64 - 1).next_power_of_two() as i64, x.element());
    let chirp = x.tabulate(&[x.index(length)], complex, |k| turn(k[0] * k[0] % (2 * length), length, sign));
    let kernel = x.tabulate(&[x.index(padded)], complex, |k| {
        let distance = k[0].min(x.index(padded) - k[0]);
        shrunk(conjugate(chirp.at(&[distance.min(length - 1)])), padded as f64).unless(distance.at_least(length), 0.0)
    });
    let signal = x.zero(complex).spread(&replaced(&x.sizes(), axis, x.index(padded)));
    let signal = signal.with_slice(&x.spans(), times_along(x, axis, chirp));
    let spectrum = times_along(stockham(signal, axis, padded, -1.0), axis, stockham(kernel, 0, padded, -1.0));
    times_along(stockham(spectrum, axis, padded, 1.0).slice_along(axis, Span::leading(x.index(length))), axis, chirp)
}

/// `exp(sign πi steps / half_turn)`.
fn turn(steps: Term, half_turn: i64, sign: f64) -> Term {
    let angle = steps.to(Type::F64) * (sign * PI) / half_turn as f64;
    let [sine, cosine] = steps.results(|b| *SincosOp::build(b, angle.value).finish())[..] else {
        unreachable!("it has two results")
    };
    // A quarter turn is exact, although π is not.
    cosine
        .unless((steps * 2 % (2 * half_turn)).equals(half_turn), 0.0)
        .plus_i(sine.unless(steps.equals(half_turn), 0.0))
}

fn times_along<'a>(x: Term<'a>, axis: usize, factors: Term<'a>) -> Term<'a> {
    let inputs: [Access; 2] = [x.in_order(), (factors, loop_subscripts([axis]))];
    x.compute(&x.sizes(), x.element(), &inputs, |pair| pair[0] * pair[1])
}

fn shrunk(z: Term, divisor: f64) -> Term {
    (z.re() / divisor).plus_i(z.im() / divisor)
}

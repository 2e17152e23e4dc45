//! Fourier transforms, which are computed in `f64` and rounded once.

use std::f64::consts::FRAC_PI_2;

use super::prelude::*;

const WIDE: Kind = Kind::Complex(FloatKind::F64);
/// The greatest factor of a length that is transformed by its definition.
const MAX_RADIX: usize = 61;

meanings! {
    FftOp => |e, op| {
        let (kind, lengths) = (op.fft_type(e.ir), op.fft_length(e.ir));
        let mut tensor = e.tensor(op.operand(e.ir))?.map(&|element| element.convert(WIDE));
        let (first, length) = (tensor.rank() - lengths.len(), lengths[lengths.len() - 1]);
        let half = if length == 0 { 0 } else { length / 2 + 1 };
        let last = tensor.rank() - 1;
        match kind {
            FftType::Rfft => require_equal(&tensor.sizes[first..], lengths)?,
            FftType::Irfft => require_equal(&tensor.sizes[first..], &[&lengths[..last - first], &[half]].concat())?,
            FftType::Fft | FftType::Ifft => {}
        }
        for dimension in first..=last {
            if kind == FftType::Irfft && dimension == last {
                tensor = with_last_size(&tensor, length)?;
            }
            transform_along(e, &mut tensor, dimension as i64, matches!(kind, FftType::Ifft | FftType::Irfft))?;
        }
        e.results(*op, &[if kind == FftType::Rfft { with_last_size(&tensor, half)? } else { tensor }])
    },
}

/// Cuts the spectra of real signals short, or restores their second halves, which mirror the first.
fn with_last_size(tensor: &Tensor, size: i64) -> Outcome<Tensor> {
    let (&old, outer) = tensor.sizes.split_last().expect("a transform has a dimension");
    let whole = tensor.elements.chunks(old.max(1) as usize).flat_map(|lane| {
        (0..size as usize)
            .map(move |index| lane.get(index).copied().unwrap_or_else(|| lane[size as usize - index].conjugate()))
    });
    Tensor::new(&[outer, &[size]].concat(), whole)
}

fn transform_along(e: &Evaluator, tensor: &mut Tensor, dimension: i64, is_inverse: bool) -> Outcome<()> {
    let along = tensor.offsets(&[dimension])?;
    e.spend(tensor.elements.len() as u64 * u64::from(along.len().max(1).ilog2()))?;
    for start in tensor.offsets(&tensor.others(&[dimension]))? {
        let lane: Vec<_> = along.iter().map(|offset| tensor[start + offset]).collect();
        let lane = if is_inverse { inverse(&lane) } else { forward(&lane) };
        along.iter().zip(lane).for_each(|(offset, element)| tensor[start + offset] = element);
    }
    Ok(())
}

/// Cooley and Tukey's algorithm, which splits the signal by the smallest factor of its length.
fn forward(signal: &[Element]) -> Vec<Element> {
    let length = signal.len();
    if length < 2 {
        return signal.into();
    }
    let Some(radix) = (2..=MAX_RADIX).find(|&radix| length.is_multiple_of(radix)) else {
        return by_convolution(signal);
    };
    let part = |phase| forward(&signal[phase..].iter().step_by(radix).copied().collect::<Vec<_>>());
    let parts: Vec<_> = (0..radix).map(part).collect();
    let term =
        |k: usize, phase: usize| parts[phase][k % (length / radix)] * root_of_unity(k as u64 * phase as u64, length);
    (0..length).map(|k| (1..radix).fold(parts[0][k % (length / radix)], |sum, phase| sum + term(k, phase))).collect()
}

fn inverse(spectrum: &[Element]) -> Vec<Element> {
    let (backwards, length) = (forward(spectrum), spectrum.len());
    (0..length).map(|index| backwards[(length - index) % length] / WIDE.integer(length as i128)).collect()
}

/// Bluestein's algorithm: a transform of any length is a convolution, which may be padded to a power of two.
fn by_convolution(signal: &[Element]) -> Vec<Element> {
    let (length, padded) = (signal.len(), (2 * signal.len()).next_power_of_two());
    let chirp = |index: usize| root_of_unity(index as u64 * index as u64, 2 * length);
    let spectrum = |element: &dyn Fn(usize) -> Element| forward(&(0..padded).map(element).collect::<Vec<_>>());
    let left = spectrum(&|index| signal.get(index).map_or(WIDE.zero(), |&element| element * chirp(index)));
    let right = spectrum(&|index| chirp(index.min(padded - index)).conjugate());
    let convolved = inverse(&left.into_iter().zip(right).map(|(a, b)| a * b).collect::<Vec<_>>());
    (0..length).map(|index| convolved[index] * chirp(index)).collect()
}

/// `exp(-2πi power / order)`, which is exact at each quarter turn.
fn root_of_unity(power: u64, order: usize) -> Element {
    let (quarters, order) = (4 * (power % order as u64), order as u64);
    let (sine, cosine) = libm::sincos(FRAC_PI_2 * (quarters % order) as f64 / order as f64);
    WIDE.complex((0..quarters / order).fold((cosine, -sine), |(real, imaginary), _| (imaginary, -real)))
}

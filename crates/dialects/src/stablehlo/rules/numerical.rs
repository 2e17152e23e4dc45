//! The rules of linear algebra, Fourier transforms, batch normalisation and random numbers.

use terrace_ir::declare::prelude::*;

use super::dynamic::{sizes, stated};
use super::*;
use crate::stablehlo::*;

/// The sizes of the batch of square matrices that a tensor is, and the size of one.
fn square_matrices<'c>(ir: &Ir<'c>, a: Value) -> Checked<(&'c [i64], i64)> {
    match *shape(ir, a) {
        [ref batch @ .., rows, columns] if agree(rows, columns) => Ok((batch, rows.max(columns))),
        _ => Err(format!("needs square matrices, not `{}`", a.ty(ir).display(ir))),
    }
}

pub fn cholesky(ir: &Ir, op: CholeskyOp) -> Checked<Types> {
    square_matrices(ir, op.a(ir))?;
    one_type(ir, *op)
}

pub fn triangular_solve(ir: &Ir, op: TriangularSolveOp) -> Checked<Types> {
    need!(op.transpose_a(ir) != Transpose::Invalid, "cannot have `TRANSPOSE_INVALID` as its `transpose_a`");
    same_elements(ir, op.a(ir), op.b(ir))?;
    let (batch, size) = square_matrices(ir, op.a(ir))?;
    let expected = [batch, &if op.left_side(ir) { [size, DYNAMIC] } else { [DYNAMIC, size] }].concat();
    shaped_like(ir, op.b(ir), &same_sizes("its `b` and what its `a` implies", shape(ir, op.b(ir)), &expected)?)
}

pub fn fft(ir: &Ir, op: FftOp) -> Checked<Types> {
    let (kind, lengths, ty) = (op.fft_type(ir), op.fft_length(ir), element(ir, op.operand(ir)));
    let mut sizes = Shape::from(shape(ir, op.operand(ir)));
    need!(
        (1..=sizes.len().min(3)).contains(&lengths.len()),
        "transforms one, two or three of its operand's dimensions"
    );
    need!(lengths.iter().all(|&length| length >= 0), "cannot have a negative length");
    let (start, mut spectrum) = (sizes.len() - lengths.len(), Shape::from(lengths));
    spectrum.last_mut().into_iter().for_each(|last| *last = if *last == 0 { 0 } else { *last / 2 + 1 });
    let (from, to, made) = match (kind, ty.complex_part(ir)) {
        (FftType::Fft | FftType::Ifft, Some(_)) => return one_type(ir, *op),
        (FftType::Irfft, Some(part)) => (&spectrum[..], lengths, part),
        (FftType::Rfft, None) if matches!(ty, Type::F32 | Type::F64) => {
            (lengths, &spectrum[..], ir.ty(TypeKind::Complex(ty)))
        }
        _ => return Err(format!("cannot take the {} of elements of `{}`", kind.word(), ty.display(ir))),
    };
    same_sizes("its operand's last sizes and what its lengths imply", &sizes[start..], from)?;
    sizes[start..].copy_from_slice(to);
    Ok(smallvec![ir.tensor_type(&sizes, made)])
}

/// Checks the operands of a normalisation, and gives the types of a whole tensor and of a number for each feature.
fn normalized(ir: &Ir, whole: &[Value], each: &[Value], feature_index: i64) -> Checked<[Type; 2]> {
    whole.iter().chain(each).try_for_each(|&operand| same_elements(ir, whole[0], operand))?;
    let (whole, each) = (common_shape(ir, whole)?, common_shape(ir, each)?);
    let features = whole.shape(ir)[dimension("feature_index", feature_index, whole.rank(ir))?];
    let features = same_sizes("its scale and its number of features", each.shape(ir), &[features])?;
    Ok([whole, ir.tensor_type(&features, whole.element(ir))])
}

pub fn batch_norm_inference(ir: &Ir, op: BatchNormInferenceOp) -> Checked<Types> {
    let each = [op.scale(ir), op.offset(ir), op.mean(ir), op.variance(ir)];
    normalized(ir, &[op.operand(ir)], &each, op.feature_index(ir)).map(|[whole, _]| smallvec![whole])
}

pub fn batch_norm_training(ir: &Ir, op: BatchNormTrainingOp) -> Checked<Types> {
    let [whole, each] = normalized(ir, &[op.operand(ir)], &[op.scale(ir), op.offset(ir)], op.feature_index(ir))?;
    Ok(smallvec![whole, each, each])
}

pub fn batch_norm_grad(ir: &Ir, op: BatchNormGradOp) -> Checked<Types> {
    let each = [op.scale(ir), op.mean(ir), op.variance(ir)];
    let [whole, each] = normalized(ir, &[op.operand(ir), op.grad_output(ir)], &each, op.feature_index(ir))?;
    Ok(smallvec![whole, each, each])
}

pub fn rng(ir: &Ir, op: RngOp) -> Checked<Types> {
    same_elements(ir, op.a(ir), op.b(ir))?;
    let is_uniform = op.rng_distribution(ir) == RngDistribution::Uniform;
    need!(is_uniform || element(ir, op.a(ir)).is_float(ir), "can draw only floats from a normal distribution");
    stated(ir, *op, shaped_like(ir, op.a(ir), &sizes(ir, "shape", op.shape(ir), op.result(ir))?))
}

pub fn rng_bit_generator(ir: &Ir, op: RngBitGeneratorOp) -> Checked<Types> {
    need!(op.output(ir).ty(ir).has_static_shape(ir), "needs an output of known shape");
    Ok(smallvec![op.initial_state(ir).ty(ir), op.output(ir).ty(ir)])
}

//! Linear algebra, Fourier transforms, batch normalisation and random numbers.

use terrace_ir::declare::prelude::*;

use super::rules::{self, rule};
use super::syntax::{ONE_TYPE, OPTIONS};
use super::types::*;
use super::words::Word;
use super::{F32, FftType, RngAlgorithm, RngDistribution, Transpose};

operations! {
    /// Gives the triangular factor of each positive-definite matrix in the last two dimensions.
    CholeskyOp = "stablehlo.cholesky"(a: one(INEXACT)) -> (result: one(INEXACT)) attributes(lower: assumed(Bool, "false")) {
        traits: PURE,
        format: " $a$options(lower)$attributes : $one_type()",
        directives: [OPTIONS, ONE_TYPE],
        example: "%0 = stablehlo.cholesky %a, lower = true : tensor<3x3xf32>",
        verify: rules::verify,
        interfaces: [rule!(rules::numerical::cholesky)],
    }

    /// Solves `a x = b`, or `x a = b`, for triangular matrices in the last two dimensions.
    TriangularSolveOp = "stablehlo.triangular_solve"(a: one(INEXACT), b: one(INEXACT)) -> (result: one(INEXACT))
        attributes(left_side: required(Bool), lower: required(Bool), unit_diagonal: required(Bool), transpose_a: required(Transpose))
    {
        traits: PURE,
        example: "%x = \"stablehlo.triangular_solve\"(%a, %b) <{left_side = true, lower = true, unit_diagonal = false,\n  \
                  transpose_a = #stablehlo<transpose NO_TRANSPOSE>}> : (tensor<3x3xf32>, tensor<3x2xf32>) -> tensor<3x2xf32>",
        verify: rules::verify,
        interfaces: [rule!(rules::numerical::triangular_solve)],
    }

    /// Gives the Fourier transform, or its inverse, over the last one, two or three dimensions.
    FftOp = "stablehlo.fft"(operand: one(PLAIN_INEXACT)) -> (result: one(PLAIN_INEXACT))
        attributes(fft_type: required(Word<FftType>), fft_length: required(I64Array))
    {
        traits: PURE,
        format: " $operand, type = $fft_type, length = $fft_length$attributes : $signature(operands, results)",
        example: "%0 = stablehlo.fft %x, type = RFFT, length = [8] : (tensor<8xf32>) -> tensor<5xcomplex<f32>>",
        verify: rules::verify,
        interfaces: [rule!(rules::numerical::fft)],
    }

    /// Normalises each feature with a given mean and variance, then scales and shifts it.
    BatchNormInferenceOp = "stablehlo.batch_norm_inference"(
        operand: one(FLOATS), scale: one(FLOATS), offset: one(FLOATS), mean: one(FLOATS), variance: one(FLOATS),
    ) -> (result: one(FLOATS))
        attributes(epsilon: required(F32), feature_index: required(I64))
    {
        traits: PURE,
        example: "%0 = \"stablehlo.batch_norm_inference\"(%x, %scale, %offset, %mean, %variance) <{epsilon = 0.001 : f32, feature_index = 1}>\n  \
                  : (tensor<8x2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> tensor<8x2xf32>",
        verify: rules::verify,
        interfaces: [rule!(rules::numerical::batch_norm_inference)],
    }

    /// Normalises each feature with its own mean and variance, which it also gives.
    BatchNormTrainingOp = "stablehlo.batch_norm_training"(operand: one(FLOATS), scale: one(FLOATS), offset: one(FLOATS))
        -> (output: one(FLOATS), batch_mean: one(FLOATS), batch_var: one(FLOATS))
        attributes(epsilon: required(F32), feature_index: required(I64))
    {
        traits: PURE,
        example: "%0:3 = \"stablehlo.batch_norm_training\"(%x, %scale, %offset) <{epsilon = 0.001 : f32, feature_index = 1}>\n  \
                  : (tensor<8x2xf32>, tensor<2xf32>, tensor<2xf32>) -> (tensor<8x2xf32>, tensor<2xf32>, tensor<2xf32>)",
        verify: rules::verify,
        interfaces: [rule!(rules::numerical::batch_norm_training)],
        result_name: declared_name,
    }

    /// Gives the gradients of the operands of `stablehlo.batch_norm_training`.
    BatchNormGradOp = "stablehlo.batch_norm_grad"(
        operand: one(FLOATS), scale: one(FLOATS), mean: one(FLOATS), variance: one(FLOATS), grad_output: one(FLOATS),
    ) -> (grad_operand: one(FLOATS), grad_scale: one(FLOATS), grad_offset: one(FLOATS))
        attributes(epsilon: required(F32), feature_index: required(I64))
    {
        traits: PURE,
        example: "%0:3 = \"stablehlo.batch_norm_grad\"(%x, %scale, %mean, %variance, %dy) <{epsilon = 0.001 : f32, feature_index = 1}>\n  \
                  : (tensor<8x2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<8x2xf32>)\n  \
                  -> (tensor<8x2xf32>, tensor<2xf32>, tensor<2xf32>)",
        verify: rules::verify,
        interfaces: [rule!(rules::numerical::batch_norm_grad)],
        result_name: declared_name,
    }

    /// Draws random numbers: uniform from `a` up to `b`, or normal with mean `a` and standard deviation `b`.
    RngOp = "stablehlo.rng"(a: one(SCALAR), b: one(SCALAR), shape: one(SIZES)) -> (result: one(RANDOM))
        attributes(rng_distribution: required(Word<RngDistribution>))
    {
        format: " $a, $b, $shape, distribution = $rng_distribution$attributes : $signature(operands, results)",
        example: "%0 = stablehlo.rng %a, %b, %shape, distribution = UNIFORM : (tensor<f32>, tensor<f32>, tensor<2xi64>) -> tensor<2x3xf32>",
        verify: rules::verify,
        interfaces: [rule!(rules::numerical::rng)],
    }

    /// Gives random bits that follow from a state, and the next state.
    RngBitGeneratorOp = "stablehlo.rng_bit_generator"(initial_state: one(REALS)) -> (output_state: one(REALS), output: one(REALS))
        attributes(rng_algorithm: required(Word<RngAlgorithm>))
    {
        traits: PURE,
        format: " $initial_state, algorithm = $rng_algorithm$attributes : $signature(operands, results)",
        example: "%next, %bits = stablehlo.rng_bit_generator %state, algorithm = THREE_FRY : (tensor<2xui64>) -> (tensor<2xui64>, tensor<8xui32>)",
        result_name: declared_name,
        verify: rules::verify,
        interfaces: [rule!(rules::numerical::rng_bit_generator)],
    }
}

/// The name under which a result is declared.
pub(crate) fn declared_name(ir: &Ir, op: Operation, position: usize) -> Option<String> {
    Some(op.declaration(ir).results.get(position)?.name.into())
}

/// How a triangular matrix stands in its equations.
#[derive(Clone, Copy)]
pub struct TriangularSystem {
    /// Whether they are `x a = b`, which is solved as `aᵀ xᵀ = bᵀ`.
    pub is_right: bool,
    /// Whether the lower triangle is the one that is read.
    pub is_lower: bool,
    /// Whether the diagonal is taken to be all ones.
    pub has_unit_diagonal: bool,
    /// What is done to the matrix first.
    pub form: Transpose,
}

impl TriangularSystem {
    /// Whether the coefficients of an equation lie along a column of the matrix.
    pub fn is_transposed(self) -> bool {
        matches!(self.form, Transpose::Transpose | Transpose::Adjoint) != self.is_right
    }
}

impl TriangularSolveOp {
    /// Its options.
    pub fn system(self, ir: &Ir) -> TriangularSystem {
        let (is_right, is_lower) = (!self.left_side(ir), self.lower(ir));
        TriangularSystem { is_right, is_lower, has_unit_diagonal: self.unit_diagonal(ir), form: self.transpose_a(ir) }
    }
}

//! Building operations that move elements or work on whole dimensions.

use terrace_ir::prelude::*;

use super::StablehloBuilder;
use crate::chlo;
use crate::stablehlo::rules::element;
use crate::stablehlo::*;

/// Builds operations that move elements or work on whole dimensions. Where a method takes both
/// `sizes` and a `shape`, the first is a list that is computed and the second is what is known of it.
pub trait ArrayBuilder<'c>: StablehloBuilder<'c> {
    /// `stablehlo.iota`.
    fn iota(&mut self, ty: Type, dimension: i64) -> Value {
        make!(self, IotaOp, [], { iota_dimension: dimension }, ty)
    }

    /// `stablehlo.dynamic_iota`.
    fn dynamic_iota(&mut self, ty: Type, sizes: Value, dimension: i64) -> Value {
        make!(self, DynamicIotaOp, [sizes], { iota_dimension: dimension }, ty)
    }

    /// An iota with the shape of `like`, known or not.
    fn iota_like(&mut self, like: Value, element: Type, dimension: i64) -> Value {
        let ty = like.ty(self).with_element(self, element);
        if ty.has_static_shape(self) {
            return self.iota(ty, dimension);
        }
        let sizes = self.shape_of(like);
        self.dynamic_iota(ty, sizes, dimension)
    }

    /// `stablehlo.reshape`.
    fn reshape(&mut self, operand: Value, shape: &[i64]) -> Value {
        make!(self, ReshapeOp, [operand], {}, self.tensor_type(shape, element(self, operand)))
    }

    /// `stablehlo.dynamic_reshape`.
    fn dynamic_reshape(&mut self, operand: Value, sizes: Value, shape: &[i64]) -> Value {
        make!(self, DynamicReshapeOp, [operand, sizes], {}, self.tensor_type(shape, element(self, operand)))
    }

    /// `stablehlo.transpose`.
    fn transpose(&mut self, operand: Value, permutation: &[i64]) -> Value {
        make!(self, TransposeOp, [operand], { permutation: permutation })
    }

    /// `stablehlo.reverse`.
    fn reverse(&mut self, operand: Value, dimensions: &[i64]) -> Value {
        make!(self, ReverseOp, [operand], { dimensions: dimensions })
    }

    /// `stablehlo.concatenate`.
    fn concatenate(&mut self, inputs: &[Value], dimension: i64) -> Value {
        make!(self, ConcatenateOp, inputs, { dimension: dimension }, Type::NONE)
    }

    /// `stablehlo.pad`.
    fn pad(&mut self, operand: Value, value: Value, low: &[i64], high: &[i64], interior: &[i64]) -> Value {
        make!(self, PadOp, [operand, value], { edge_padding_low: low, edge_padding_high: high, interior_padding: interior })
    }

    /// `stablehlo.dynamic_pad`, by the lists `[low, high, interior]`.
    fn dynamic_pad(&mut self, operand: Value, value: Value, [low, high, interior]: [Value; 3], shape: &[i64]) -> Value {
        make!(
            self,
            DynamicPadOp,
            [operand, value, low, high, interior],
            {},
            self.tensor_type(shape, element(self, operand))
        )
    }

    /// `stablehlo.slice`.
    fn slice(&mut self, operand: Value, starts: &[i64], limits: &[i64], strides: &[i64]) -> Value {
        make!(self, SliceOp, [operand], { start_indices: starts, limit_indices: limits, strides: strides })
    }

    /// A slice of one dimension of a tensor of known shape, and of the whole of the others.
    fn slice_along(&mut self, operand: Value, dimension: usize, start: i64, limit: i64) -> Value {
        let whole = rules::shape(self, operand).iter().enumerate();
        let (starts, limits): (Vec<_>, Vec<_>) =
            whole.map(|(at, &size)| if at == dimension { (start, limit) } else { (0, size) }).unzip();
        self.slice(operand, &starts, &limits, &vec![1; starts.len()])
    }

    /// `stablehlo.real_dynamic_slice`, by the lists `[starts, limits, strides]`.
    fn real_dynamic_slice(&mut self, operand: Value, [starts, limits, strides]: [Value; 3], shape: &[i64]) -> Value {
        make!(
            self,
            RealDynamicSliceOp,
            [operand, starts, limits, strides],
            {},
            self.tensor_type(shape, element(self, operand))
        )
    }

    /// `stablehlo.dynamic_slice`.
    fn dynamic_slice(&mut self, operand: Value, starts: &[Value], sizes: &[i64]) -> Value {
        make!(self, DynamicSliceOp, [&[operand], starts].concat(), { slice_sizes: sizes }, operand.ty(self))
    }

    /// `stablehlo.dynamic_update_slice`.
    fn dynamic_update_slice(&mut self, operand: Value, update: Value, starts: &[Value]) -> Value {
        make!(self, DynamicUpdateSliceOp, [&[operand, update], starts].concat(), {}, operand.ty(self))
    }

    /// `stablehlo.gather`.
    fn gather(&mut self, operand: Value, indices: Value, numbers: GatherDimensions, slice_sizes: &[i64]) -> Value {
        make!(self, GatherOp, [operand, indices], { dimension_numbers: numbers, slice_sizes: slice_sizes })
    }

    /// `stablehlo.dynamic_gather`, whose result has this shape.
    fn dynamic_gather(
        &mut self,
        operand: Value,
        indices: Value,
        numbers: GatherDimensions,
        slice_sizes: Value,
        shape: &[i64],
    ) -> Value {
        let ty = self.tensor_type(shape, element(self, operand));
        make!(self, DynamicGatherOp, [operand, indices, slice_sizes], { dimension_numbers: numbers }, ty)
    }

    /// `stablehlo.dot_general`, whose result has elements of this type.
    fn dot_general(&mut self, lhs: Value, rhs: Value, numbers: DotDimensions, element: Type) -> Value {
        make!(self, DotGeneralOp, [lhs, rhs], { dot_dimension_numbers: numbers }, self.tensor_type(&[], element))
    }

    /// `stablehlo.convolution` in `[feature, batch]` groups. The sizes of the windows are the kernel's, whatever they say.
    fn convolution(
        &mut self,
        [lhs, rhs]: [Value; 2],
        numbers: ConvolutionDimensions,
        windows: &[Window],
        groups: [i64; 2],
        element: Type,
    ) -> Value {
        let list = |field: fn(&Window) -> i64| windows.iter().map(field).collect::<Vec<_>>();
        make!(self, ConvolutionOp, [lhs, rhs], {
            dimension_numbers: numbers,
            window_strides: list(|window| window.stride),
            padding: Pairs(&Window::padding(windows)),
            lhs_dilation: list(|window| window.base_dilation),
            rhs_dilation: list(|window| window.window_dilation),
            window_reversal: self.dense_array_attribute(Type::I1, &list(|window| -i64::from(window.is_reversed))),
            feature_group_count: groups[0],
            batch_group_count: groups[1],
        }, self.tensor_type(&[], element))
    }

    /// `stablehlo.fft`.
    fn fft(&mut self, operand: Value, kind: FftType, lengths: &[i64]) -> Value {
        make!(self, FftOp, [operand], { fft_type: kind, fft_length: lengths })
    }

    /// `stablehlo.cholesky`.
    fn cholesky(&mut self, a: Value, lower: bool) -> Value {
        make!(self, CholeskyOp, [a], { lower: lower })
    }

    /// `stablehlo.triangular_solve`, with the flags `[left_side, lower, unit_diagonal]`.
    fn triangular_solve(&mut self, a: Value, b: Value, flags: [bool; 3], transpose: Transpose) -> Value {
        make!(self, TriangularSolveOp, [a, b], { left_side: flags[0], lower: flags[1], unit_diagonal: flags[2], transpose_a: transpose })
    }

    /// `stablehlo.rng`, of a known shape.
    fn rng(&mut self, a: Value, b: Value, shape: &[i64], distribution: RngDistribution) -> Value {
        let sizes = self.integers(Type::I64, shape);
        make!(self, RngOp, [a, b, sizes], { rng_distribution: distribution }, self.tensor_type(shape, element(self, a)))
    }

    /// `stablehlo.rng_bit_generator`: the next state, and bits of type `output`.
    fn rng_bit_generator(&mut self, state: Value, algorithm: RngAlgorithm, output: Type) -> Values {
        make!(self, RngBitGeneratorOp, [state], { rng_algorithm: algorithm }, [], [state.ty(self), output])
    }

    /// `chlo.top_k`: the values and their indices.
    fn top_k(&mut self, operand: Value, k: i64) -> Values {
        make!(self, chlo::TopKOp, [operand], { k: k }, [], [operand.ty(self); 2])
    }

    /// `stablehlo.optimization_barrier`.
    fn optimization_barrier(&mut self, inputs: &[Value]) -> Values {
        make!(self, OptimizationBarrierOp, inputs, {}, [], self.types_of(inputs))
    }

    /// A token that comes after these, of which there may be none.
    fn after_all(&mut self, tokens: &[Value]) -> Value {
        match tokens {
            [] => make!(self, CreateTokenOp, [], {}, token_type(self)),
            _ => make!(self, AfterAllOp, tokens, {}),
        }
    }

    /// `stablehlo.custom_call`.
    fn custom_call(
        &mut self,
        target: &str,
        inputs: &[Value],
        results: &[Type],
        attributes: &[(&str, Attribute)],
    ) -> Values {
        let attributes = [&[("call_target_name", target.into_attribute(self))], attributes].concat();
        self.make::<CustomCallOp>(inputs, &attributes, &[], results)
    }
}

impl<'c, B: StablehloBuilder<'c>> ArrayBuilder<'c> for B {}

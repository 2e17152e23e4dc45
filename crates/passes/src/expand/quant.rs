//! `lower-quant-ops`: writes quantizing and dequantizing as arithmetic on the stored integers.
//!
//! ```mlir
//! %0 = quant.dcast %q : !quant.uniform<i8:f32, 0.5> to f32   =>   %0 = quant.scast %q : … to i8
//!                                                                 %1 = arith.sitofp %0 : i8 to f32
//!                                                                 %2 = arith.mulf %1, %half : f32
//! ```

use terrace_dialects::arith::*;
use terrace_dialects::linalg::{IteratorType, LinalgBuilder};
use terrace_dialects::quant::{DequantizeCastOp, QuantizeCastOp, QuantizedType, Scheme, StorageCastOp, StorageType};
use terrace_dialects::scf::ScfBuilder;
use terrace_dialects::shaped::ShapeBuilder;
use terrace_dialects::tensor;
use terrace_ir::pass::prelude::*;

use crate::conversion::{Replacement, legalize, replacements};

/// The pass.
pub static LOWER_QUANT_OPS: Pass = Pass {
    name: "lower-quant-ops",
    summary: "Writes `quant.qcast` and `quant.dcast` as arithmetic on the stored integers, leaving only `quant.scast`.",
    options: &[],
    scope: Scope::Local,
    run: |pass, root| legalize(pass, root, REPLACEMENTS, &|_, _| false),
};

const REPLACEMENTS: &[Replacement] = replacements! {
    QuantizeCastOp => |b, op| {
        let ty = op.result(b).ty(b);
        let stored = Cast::new(b, ty, true)?.apply(b, op.input(b));
        Some(smallvec![StorageCastOp::build(b, stored).returning(&[ty]).value()])
    },
    DequantizeCastOp => |b, op| {
        let (input, ty) = (op.input(b), op.input(b).ty(b));
        let (cast, stored) = (Cast::new(b, ty, false)?, QuantizedType::cast_to_storage_type(b, ty)?);
        let stored = StorageCastOp::build(b, input).returning(&[stored]).value();
        Some(smallvec![cast.apply(b, stored)])
    },
};

/// A conversion between floats and stored integers.
struct Cast {
    scheme: Scheme,
    storage: StorageType,
    expressed: Type,
    quantizes: bool,
}

impl Cast {
    /// A zero point must be a stored integer, as the arithmetic reads it as one.
    fn new(ctx: &Context, ty: Type, quantizes: bool) -> Option<Self> {
        let QuantizedType { storage, expressed, scheme } = QuantizedType::of_element(ctx, ty)?;
        let (storage, grids) = (storage?, scheme.grids());
        let fits =
            !grids.is_empty() && grids.iter().all(|grid| storage.read(grid.zero_point as u128) == grid.zero_point);
        fits.then_some(Self { scheme, storage, expressed: expressed?, quantizes })
    }

    fn apply(&self, b: &mut Builder, input: Value) -> Value {
        let rank = input.ty(b).rank(b);
        match &self.scheme {
            _ if input.ty(b).is_unranked(b) => self.by_way_of_ranked(b, input),
            Scheme::PerAxis { dimension, grids } => {
                self.each_element(b, input, &[grids.len() as i64], vec![AffineExpr::dim(*dimension)])
            }
            Scheme::SubChannel { blocks, shape, .. } => {
                let mut block = vec![AffineExpr::from(0); rank];
                blocks
                    .iter()
                    .for_each(|&(dimension, size)| block[dimension] = AffineExpr::dim(dimension).floor_div(size));
                self.each_element(b, input, shape, block)
            }
            _ => self.whole(b, input),
        }
    }

    /// With one grid, the arithmetic is on whole tensors.
    fn whole(&self, b: &mut Builder, input: Value) -> Value {
        let grid = self.scheme.grids()[0];
        let (scale, zero) = (b.float(self.expressed, grid.scale), b.integer(self.storage.ty(b), grid.zero_point));
        self.compute(b, input, scale, (grid.zero_point != 0).then_some(zero))
    }

    /// The grids are constants of this `shape`, in which each element finds its own by `subscripts`.
    fn each_element(&self, b: &mut Builder, input: Value, shape: &[i64], subscripts: Vec<AffineExpr>) -> Value {
        let (ty, grids, kind) =
            (input.ty(b), self.scheme.grids(), self.expressed.float_kind(b).expect("it is a float type"));
        let scales =
            b.dense_attribute(b.tensor_type(shape, self.expressed), grids.iter().map(|grid| kind.encode(grid.scale)));
        let zeros = b.dense_attribute(
            b.tensor_type(shape, self.storage.ty(b)),
            grids.iter().map(|grid| grid.zero_point as u128),
        );
        let (inputs, sizes) = ([input, b.constant(scales), b.constant(zeros)], b.dynamic_sizes(input));
        let result = ty.with_element(b, if self.quantizes { self.storage.ty(b) } else { self.expressed });
        let (output, rank) = (tensor::EmptyOp::build(b, &sizes).returning(&[result]).value(), ty.rank(b));
        let (all, grid) = (AffineMap::identity(rank), AffineMap::new(rank, 0, subscripts));
        let generic = b.generic(
            &inputs,
            &[output],
            &[all.clone(), grid.clone(), grid, all],
            &vec![IteratorType::Parallel; rank],
            |b, elements| {
                let &[element, scale, zero, _] = elements else { unreachable!("there are four operands") };
                smallvec![self.compute(b, element, scale, Some(zero))]
            },
        );
        generic.result(b)
    }

    /// Converts a scalar or a ranked tensor, given a scalar scale and zero point.
    fn compute(&self, b: &mut Builder, input: Value, scale: Value, zero: Option<Value>) -> Value {
        let (StorageType { is_signed, min, max, .. }, ty) = (self.storage, input.ty(b));
        let sizes = b.dynamic_sizes(input);
        let spread = |b: &mut Builder, scalar: Value| match ty.with_element(b, scalar.ty(b)) {
            spread if ty.is_tensor(b) => tensor::SplatOp::build(b, scalar, &sizes).returning(&[spread]).value(),
            _ => scalar,
        };
        let (floats, integers) = ([ty.with_element(b, self.expressed)], [ty.with_element(b, self.storage.ty(b))]);
        let to_float = |b: &mut Builder, integer| match is_signed {
            true => SIToFPOp::build(b, integer).returning(&floats).value(),
            false => UIToFPOp::build(b, integer).returning(&floats).value(),
        };
        let scale = spread(b, scale);
        let mut value = if self.quantizes { DivFOp::build(b, input, scale).value() } else { to_float(b, input) };
        if let Some(zero) = zero {
            let zero = spread(b, zero);
            let zero = to_float(b, zero);
            value = if self.quantizes {
                AddFOp::build(b, value, zero).value()
            } else {
                SubFOp::build(b, value, zero).value()
            };
        }
        let stored = match (self.quantizes, is_signed) {
            (false, _) => return MulFOp::build(b, value, scale).value(),
            (true, true) => FPToSIOp::build(b, value).returning(&integers).value(),
            (true, false) => FPToUIOp::build(b, value).returning(&integers).value(),
        };
        if !self.storage.is_narrowed() {
            return stored;
        }
        let [min, max] = [min, max].map(|bound| b.integer(self.storage.ty(b), bound)).map(|bound| spread(b, bound));
        let (raise, cap) =
            if is_signed { (AtomicKind::MaxS, AtomicKind::MinS) } else { (AtomicKind::MaxU, AtomicKind::MinU) };
        let raised = raise.build(b, stored, min);
        cap.build(b, raised, max)
    }

    /// An unranked tensor is reshaped to one dimension, or to three with the quantized one in the middle.
    fn by_way_of_ranked(&self, b: &mut Builder, input: Value) -> Value {
        let (ty, rank, first) = (input.ty(b), tensor::RankOp::build(b, input).value(), b.index(0));
        let (sizes, shape): (Values, &[i64]) = match self.scheme {
            Scheme::PerAxis { dimension, ref grids } => {
                let [axis, next, count] = [dimension, dimension + 1, grids.len()].map(|value| b.index(value as i64));
                let sizes =
                    smallvec![count_elements(b, input, first, axis), count, count_elements(b, input, next, rank)];
                (sizes, &[DYNAMIC, grids.len() as i64, DYNAMIC])
            }
            _ => (smallvec![count_elements(b, input, first, rank)], &[DYNAMIC]),
        };
        let [list, any_list] = [shape.len() as i64, DYNAMIC].map(|length| b.tensor_type(&[length], Type::INDEX));
        let (sizes, ranked) =
            (tensor::FromElementsOp::build(b, &sizes).returning(&[list]).value(), b.tensor_type(shape, ty.element(b)));
        let ranked = tensor::ReshapeOp::build(b, input, sizes).returning(&[ranked]).value();
        let converted = match *shape {
            [_, count, _] => self.each_element(b, ranked, &[count], vec![AffineExpr::dim(1)]),
            _ => self.whole(b, ranked),
        };
        let old_sizes =
            tensor::GenerateOp::build(b, &[rank]).returning(&[any_list]).region(&[Type::INDEX], |b, dimension| {
                let size = tensor::DimOp::build(b, input, dimension[0]).value();
                tensor::YieldOp::build(b, size).finish();
            });
        let (old_sizes, result) = (old_sizes.value(), ty.with_element(b, converted.ty(b).element(b)));
        tensor::ReshapeOp::build(b, converted, old_sizes).returning(&[result]).value()
    }
}

/// The product of the sizes of a range of dimensions.
fn count_elements(b: &mut Builder, input: Value, start: Value, end: Value) -> Value {
    let one = b.index(1);
    let product = b.for_loop(start, end, one, &[one], |b, dimension, product| {
        let size = tensor::DimOp::build(b, input, dimension).value();
        smallvec![b.muli(product[0], size)]
    });
    product.result(b)
}

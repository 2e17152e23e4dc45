//! However the elements of a filled tensor are rearranged, the result is a filled tensor.
//!
//! ```mlir
//! %0 = linalg.fill ins(%x) outs(%t)            %0 = tensor.collapse_shape %t [[0, 1]]
//! %1 = tensor.collapse_shape %0 [[0, 1]]  =>   %1 = linalg.fill ins(%x) outs(%0)
//! ```

use terrace_ir::prelude::*;

use crate::affine::{AffineBuilder, is_founded};
use crate::linalg::{FillOp, LinalgBuilder, LinalgOp, PackOp};
use crate::shaped::{Mixed, ShapeBuilder, Slice, replace_with_cast};
use crate::tensor::{ConcatOp, ExtractOp, InsertSliceOp, PadOp};

impl FillOp {
    /// The value that every element is set to.
    pub fn value(self, ir: &Ir) -> Value {
        self.inputs(ir)[0]
    }

    /// What is filled.
    pub fn output(self, ir: &Ir) -> Value {
        self.outputs(ir)[0]
    }

    /// The fill whose result `value` is, unless following its output could lead round in a ring.
    fn giving(ir: &Ir, value: Value) -> Option<Self> {
        value.defined_by::<Self>(ir).filter(|&fill| is_founded(ir, *fill))
    }

    fn has_value(self, ir: &Ir, value: Value) -> bool {
        FoldResult::of(ir, self.value(ir)) == FoldResult::of(ir, value)
    }
}

/// For `tensor.expand_shape` and `tensor.collapse_shape`.
pub fn fill_after_reshape(b: &mut Builder, op: Operation) -> Option<()> {
    let fill = FillOp::giving(b, *op.operands(b).first()?)?;
    let mut mapping = Mapping::default();
    mapping.insert(fill.result(b), fill.output(b));
    let output = b.copy(op, &mut mapping).result(b);
    replace_with_fill(b, op, fill, output)
}

/// Joining tensors that are filled with one value fills the whole.
pub fn fill_after_concat(b: &mut Builder, op: ConcatOp) -> Option<()> {
    let first = FillOp::giving(b, *op.inputs(b).first()?)?;
    let output =
        |input: &Value| Some(input.defined_by::<FillOp>(b).filter(|fill| fill.has_value(b, first.value(b)))?.output(b));
    let outputs: Values = op.inputs(b).iter().map(output).collect::<Option<_>>()?;
    let output = b.insert(&OperationState { operands: outputs, ..op.state(b) }).result(b);
    replace_with_fill(b, *op, first, output)
}

/// So does padding with the value that was filled in.
pub fn fill_after_pad(b: &mut Builder, op: PadOp) -> Option<()> {
    let (source, padding, ty) = (op.source(b), op.constant_padding(b)?, op.result(b).ty(b));
    let fill = source.defined_by::<FillOp>(b).filter(|fill| fill.has_value(b, padding) && ty.encoding(b).is_none())?;
    let sizes: Mixed = (0..ty.rank(b)).map(|dimension| op.padded_size(b, dimension)).collect();
    let output = b.empty(&sizes, ty.element(b));
    replace_with_fill(b, *op, fill, output)
}

/// So does packing, unless it pads with another value.
pub fn fill_after_pack(b: &mut Builder, op: PackOp) -> Option<()> {
    let (fill, dest) = (op.source(b).defined_by::<FillOp>(b)?, op.dest(b));
    let is_uniform = op.padding_value(b).is_none_or(|padding| fill.has_value(b, padding));
    (is_uniform && dest.has_one_use(b)).then(|| replace_with_fill(b, *op, fill, dest))?
}

/// For `linalg.copy` and `linalg.transpose`. A copy that converts is left alone.
pub fn fill_after_copy(b: &mut Builder, op: LinalgOp) -> Option<()> {
    let [input, output] = op.operand_array(b);
    let fill = input.defined_by::<FillOp>(b).filter(|fill| fill.value(b).ty(b) == output.ty(b).element(b))?;
    replace_with_fill(b, *op, fill, output)
}

/// A copy overwrites all that was filled.
pub fn skip_fill_before_copy(b: &mut Builder, op: LinalgOp) -> Option<()> {
    let output = FillOp::giving(b, *op.outputs(b).first()?)?.output(b);
    b.set_operand_group(op, "outputs", &[output]);
    Some(())
}

/// Every element of a filled tensor is known.
pub fn extract_filled_value(b: &mut Builder, op: ExtractOp) -> Option<()> {
    let value = op.tensor(b).defined_by::<FillOp>(b)?.value(b);
    b.replace(op, &[value]);
    Some(())
}

/// Padding need not be inserted where the destination holds the same value already.
pub fn insert_unpadded_into_fill(b: &mut Builder, op: Operation) -> Option<()> {
    let op = op.cast::<InsertSliceOp>(b)?;
    let pad = op.source(b).defined_by::<PadOp>(b).filter(|_| op.source(b).ty(b).rank(b) == op.dest(b).ty(b).rank(b))?;
    let (source, padding, low) = (pad.source(b), pad.constant_padding(b)?, pad.mixed_low(b));
    let mut background = op.dest(b);
    while let Some(earlier) = background.defined_by::<InsertSliceOp>(b) {
        let is_skipped = are_apart(earlier.slice(b), op.slice(b)) && is_founded(b, *earlier);
        background = is_skipped.then(|| earlier.dest(b))?;
    }
    if !background.defined_by::<FillOp>(b)?.has_value(b, padding) || pad.crops(b) || source.ty(b).shape(b).contains(&0)
    {
        return None;
    }
    let mut slice = op.mixed_slice(b);
    for ((offset, &stride), low) in slice.offsets.iter_mut().zip(&slice.strides).zip(low) {
        *offset =
            b.evaluate(AffineExpr::symbol(0) * AffineExpr::symbol(2) + AffineExpr::symbol(1), &[low, *offset, stride]);
    }
    slice.sizes = b.sizes(source);
    b.set_operand_group(op, "source", &[source]);
    slice.assign_to(b, *op);
    Some(())
}

/// Whether the numbers show that two slices lie side by side in some dimension.
fn are_apart(first: Slice, second: Slice) -> bool {
    let span = |slice: Slice, dimension: usize| {
        let numbers = [slice.offsets, slice.sizes, slice.strides].map(|list| list.numbers[dimension]);
        let [start, size, stride] = Some(numbers).filter(|numbers| !numbers.contains(&DYNAMIC))?.map(i128::from);
        let end = start + (size - 1) * stride;
        Some((start.min(end), start.max(end)))
    };
    let mut spans =
        (0..first.sizes.numbers.len()).filter_map(|dimension| span(first, dimension).zip(span(second, dimension)));
    spans.any(|((start, end), (other_start, other_end))| end < other_start || other_end < start)
}

fn replace_with_fill(b: &mut Builder, op: Operation, fill: FillOp, output: Value) -> Option<()> {
    let filled = b.fill(fill.value(b), output);
    replace_with_cast(b, op, filled)
}

//! Slices, padding and concatenation.
//!
//! ```mlir
//! %0 = stablehlo.dynamic_slice %x, %i, sizes = [2]   =>   %at = min(max(%i, 0), 8 - 2)
//!        : (tensor<8xf32>, tensor<i32>) -> …              %0 = tensor.extract_slice %x[%at] [2] [1]
//! ```

use terrace_dialects::shaped::sum;
use terrace_dialects::stablehlo::*;
use terrace_dialects::tensor;
use terrace_ir::prelude::*;

use super::rewrite::{checked_size, listed, require_same_size, rewrite, rewrite_all};
use crate::term::{Span, Term};

pub fn slice(b: &mut Builder, op: SliceOp) -> Option<Values> {
    let lists = [op.start_indices(b), op.limit_indices(b), op.strides(b)];
    rewrite(b, *op, |[operand]| strided_slice(operand, lists.map(|list| operand.indices(list))))
}

pub fn real_dynamic_slice(b: &mut Builder, op: RealDynamicSliceOp) -> Option<Values> {
    rewrite(b, *op, |[operand, starts, limits, strides]| {
        let [starts, limits, strides] = [starts, limits, strides].map(|list| listed(list, operand.rank()));
        // JAX writes a `dynamic_slice` of a dynamic size this way, so the slice is moved inside as that one's is.
        let lengths: Vec<_> = starts.iter().zip(limits).map(|(&start, limit)| checked_size(limit - start)).collect();
        let starts = clamped_starts(operand, &starts, &lengths);
        let limits = starts.iter().zip(lengths).map(|(&start, length)| start + length).collect();
        strided_slice(operand, [starts, limits, strides])
    })
}

fn strided_slice<'a>(operand: Term<'a>, [starts, limits, strides]: [Vec<Term<'a>>; 3]) -> Term<'a> {
    let span = |(dimension, size): (usize, Term<'a>)| {
        let (offset, limit, stride) = (starts[dimension], limits[dimension], strides[dimension]);
        size.at_least(limit).require("a slice ends at {}, past the size {}", &[limit, size]);
        stride.above(0).require("a stride cannot be {}", &[stride]);
        let stride = stride.min(size).max(1);
        Span { offset, size: Some((limit - offset).ceil_div(stride)), stride }
    };
    operand.slice(&operand.sizes().into_iter().enumerate().map(span).collect::<Vec<_>>())
}

pub fn dynamic_slice(b: &mut Builder, op: DynamicSliceOp) -> Option<Values> {
    let sizes = op.slice_sizes(b);
    rewrite_all(b, *op, |operands| {
        let (operand, starts) = (operands[0], &operands[1..]);
        operand.slice(&clamped_spans(operand, starts, &operand.indices(sizes))).into()
    })
}

pub fn dynamic_update_slice(b: &mut Builder, op: DynamicUpdateSliceOp) -> Option<Values> {
    rewrite_all(b, *op, |operands| {
        let (operand, update, starts) = (operands[0], operands[1], &operands[2..]);
        match update.shape().contains(&0) {
            true => operand.into(),
            false => operand.with_slice(&clamped_spans(operand, starts, &update.sizes()), update).into(),
        }
    })
}

fn clamped_spans<'a>(operand: Term<'a>, starts: &[Term<'a>], sizes: &[Term<'a>]) -> Vec<Span<'a>> {
    let starts: Vec<_> = starts.iter().map(|start| start.scalar().to_index()).collect();
    clamped_starts(operand, &starts, sizes)
        .into_iter()
        .zip(sizes)
        .map(|(start, &size)| Span::new(start, size))
        .collect()
}

/// The nearest places at which a slice of these sizes is inside the operand.
fn clamped_starts<'a>(operand: Term<'a>, starts: &[Term<'a>], sizes: &[Term<'a>]) -> Vec<Term<'a>> {
    starts.iter().zip(last_starts(operand, sizes)).map(|(&start, last)| clamped(start, last)).collect()
}

/// The last place in each dimension at which a slice of these sizes can start.
pub fn last_starts<'a>(operand: Term<'a>, sizes: &[Term<'a>]) -> Vec<Term<'a>> {
    let last = |(whole, &size): (Term<'a>, &Term<'a>)| {
        whole.at_least(size).require("a slice of {} does not fit in the size {}", &[size, whole]);
        whole - size
    };
    operand.sizes().into_iter().zip(sizes).map(last).collect()
}

pub fn clamped<'a>(start: Term<'a>, last: Term<'a>) -> Term<'a> {
    if last.known() == Some(0) { last } else { start.max(0).min(last) }
}

/// How one dimension is padded. A negative amount takes elements off that end.
#[derive(Clone, Copy)]
pub struct Padding<'a> {
    pub low: Term<'a>,
    pub high: Term<'a>,
    pub interior: Term<'a>,
}

impl<'a> Padding<'a> {
    fn list([low, high, interior]: [Vec<Term<'a>>; 3]) -> Vec<Self> {
        low.into_iter().zip(high).zip(interior).map(|((low, high), interior)| Self { low, high, interior }).collect()
    }

    /// The size that a dimension gets, which may come out negative.
    pub fn padded_size(self, size: Term<'a>) -> Term<'a> {
        size + (size - 1).max(0) * self.interior + self.low + self.high
    }

    /// The elements that are kept of so many, and where they go.
    fn spans(self, size: Term<'a>) -> (Span<'a>, Span<'a>) {
        let stride = self.interior + 1;
        let [first, cut] = [self.low, self.high].map(|amount| (-amount).max(0).ceil_div(stride));
        let [first, cut] = [first, cut].map(|count| if count.known() == Some(0) { count } else { count.min(size) });
        let count = if [first, cut].map(Term::known) == [Some(0); 2] { size } else { (size - first - cut).max(0) };
        (Span::new(first, count), Span { offset: self.low + first * stride, size: Some(count), stride })
    }
}

pub fn pad(b: &mut Builder, op: PadOp) -> Option<Values> {
    let lists = [op.edge_padding_low(b), op.edge_padding_high(b), op.interior_padding(b)];
    rewrite(b, *op, |[operand, value]| {
        padded(operand, value.scalar(), &Padding::list(lists.map(|list| operand.indices(list))))
    })
}

pub fn dynamic_pad(b: &mut Builder, op: DynamicPadOp) -> Option<Values> {
    rewrite(b, *op, |[operand, value, low, high, interior]| {
        let padding = Padding::list([low, high, interior].map(|list| listed(list, operand.rank())));
        padding.iter().for_each(|padding| _ = checked_size(padding.interior));
        padded(operand, value.scalar(), &padding)
    })
}

/// Fills the result with the scalar `value`, and inserts what is kept of the operand.
pub fn padded<'a>(operand: Term<'a>, value: Term<'a>, padding: &[Padding<'a>]) -> Term<'a> {
    if padding.iter().all(|own| [own.low, own.high, own.interior].map(Term::known) == [Some(0); 3]) {
        return operand;
    }
    let dimensions = || padding.iter().zip(operand.sizes());
    let background = value.spread(&dimensions().map(|(own, size)| own.padded_size(size).max(0)).collect::<Vec<_>>());
    let (kept, places): (Vec<_>, Vec<_>) = dimensions().map(|(own, size)| own.spans(size)).unzip();
    match kept.iter().any(|span| span.size.and_then(Term::known) == Some(0)) {
        true => background,
        false => background.with_slice(&places, operand.slice(&kept)),
    }
}

pub fn set_dimension_size(b: &mut Builder, op: SetDimensionSizeOp) -> Option<Values> {
    let dimension = op.dimension(b) as usize;
    rewrite(b, *op, |[operand, size]| {
        let (zero, size) = (operand.index(0), checked_size(size.scalar().to_index()));
        let mut padding = vec![Padding { low: zero, high: zero, interior: zero }; operand.rank()];
        padding[dimension].high = size - operand.size(dimension);
        padded(operand, operand.zero(operand.element()), &padding)
    })
}

/// A list of single integers, as shapes are made of, is built from its elements, so that reading one folds.
pub fn concatenate(b: &mut Builder, op: ConcatenateOp) -> Option<Values> {
    let dimension = op.dimension(b) as usize;
    rewrite_all(b, *op, |inputs| {
        if inputs.iter().all(|input| input.shape()[..] == [1]) {
            let elements: Vec<_> = inputs.iter().map(|input| input.scalar()).collect();
            return Term::from_elements(&[inputs.len() as i64], &elements).into();
        }
        let (first, mut shape) = (inputs[0], inputs[0].shape());
        shape[dimension] = 0;
        for input in inputs {
            for (position, size) in input.shape().into_iter().enumerate() {
                if position == dimension {
                    shape[position] = sum(shape[position], size);
                } else {
                    require_same_size(first.size(position), input.size(position));
                    shape[position] = shape[position].max(size);
                }
            }
        }
        let parts: Values = inputs.iter().map(|input| input.value).collect();
        first.results(|b| {
            let ty = b.tensor_type(&shape, first.value.ty(b).element(b));
            *tensor::ConcatOp::build(b, &parts).with("dim", dimension as i64).returning(&[ty]).finish()
        })
    })
}

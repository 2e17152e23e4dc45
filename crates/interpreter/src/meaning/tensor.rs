//! Making tensors, and reading and replacing parts of them.

use terrace_dialects::tensor::*;
use terrace_ir::sign_extend;

use super::memref::copy;
use super::prelude::*;
use super::views::{slice_of, typed};

meanings! {
    EmptyOp => |e, op| give(empty(e, *op, &e.sizes(op.result(e.ir).ty(e.ir), op.dynamic_sizes(e.ir))?)?),
    SplatOp => |e, op| {
        let sizes = e.sizes(op.aggregate(e.ir).ty(e.ir), op.dynamic_sizes(e.ir))?;
        give(e.array(*op, &sizes, e.get(op.input(e.ir)).numbers().iter().copied().cycle())?)
    },
    FromElementsOp => |e, op| {
        let numbers = op.elements(e.ir).iter().flat_map(|&element| e.get(element).numbers()).copied();
        give(e.array(*op, op.result(e.ir).ty(e.ir).shape(e.ir), numbers)?)
    },
    GenerateOp => |e, op| {
        let result = empty(e, *op, &e.sizes(op.result(e.ir).ty(e.ir), op.dynamic_extents(e.ir))?)?;
        points(&result.sizes).try_for_each(|point| generate(e, op.body(e.ir), &result, &point))?;
        give(result)
    },
    ExtractOp => |e, op| give(e.view(op.tensor(e.ir))?.load(&e.indices(op.indices(e.ir))?)?),
    InsertOp => |e, op| {
        let result = e.destination(*op, op.dest(e.ir))?;
        result.store(&e.indices(op.indices(e.ir))?, e.get(op.scalar(e.ir))).and_then(|()| give(result))
    },
    ExtractSliceOp => |e, op| {
        let part = slice_of(e, &*e.view(op.source(e.ir))?, op.slice(e.ir))?.without(&op.dropped_dimensions(e.ir));
        give(e.array(*op, &part.sizes, part.numbers()?)?)
    },
    InsertSliceOp => |e, op| {
        let result = e.destination(*op, op.dest(e.ir))?;
        copy(e, op.source(e.ir), &slice_of(e, &result, op.slice(e.ir))?.without(&op.dropped_dimensions(e.ir)))?;
        give(result)
    },
    PadOp => pad,
    ConcatOp => |e, op| concatenate(e, *op, op.inputs(e.ir), op.dim(e.ir) as usize),
    GatherOp => |e, op| {
        let (ir, source) = (e.ir, e.view(op.source(e.ir))?);
        let (dimensions, coordinates) = (op.gather_dims(ir), e.view(op.indices(ir))?);
        let batch = &coordinates.sizes[..coordinates.sizes.len() - 1];
        let keeps_indexed = op.result(ir).ty(ir).rank(ir) == batch.len() + source.sizes.len();
        let slice = source.sizes.iter().zip(0..).filter_map(|(&size, dimension)| {
            if dimensions.contains(&dimension) { keeps_indexed.then_some(1) } else { Some(size) }
        });
        let result = empty(e, *op, &batch.iter().copied().chain(slice).collect::<Sizes>())?;
        for_each_slice(e, &source, &coordinates, dimensions, &result, &|whole, listed| listed.fill(whole.numbers()?))?;
        give(result)
    },
    ScatterOp => |e, op| {
        let (ir, result) = (e.ir, e.destination(*op, op.dest(e.ir))?);
        let (coordinates, source) = (e.view(op.indices(ir))?, e.view(op.source(ir))?);
        for_each_slice(e, &result, &coordinates, op.scatter_dims(ir), &source, &|whole, listed| whole.fill(listed.numbers()?))?;
        give(result)
    },
}

/// An uninitialised result for `op`.
pub fn empty(e: &Evaluator, op: Operation, sizes: &[i64]) -> Outcome<BufferView> {
    e.allocate(op, op.result(e.ir).ty(e.ir), sizes, &[], Owner::Heap)
}

/// Sets an element to what a region yields for its indices.
fn generate(e: &mut Evaluator, region: Region, tensor: &BufferView, point: &[i64]) -> Outcome<()> {
    tensor.store(point, &e.region(region, point.iter().copied().map(Datum::index).collect())?[0])
}

fn pad(e: &mut Evaluator, op: PadOp) -> Outcome<Data> {
    let (ir, source) = (e.ir, e.view(op.source(e.ir))?);
    let (low, high) = (e.mixed(&op.mixed_low(ir))?, e.mixed(&op.mixed_high(ir))?);
    let padded =
        |dimension: usize| source.sizes[dimension].saturating_add(low[dimension]).saturating_add(high[dimension]);
    let result = empty(e, *op, &(0..low.len()).map(padded).collect::<Sizes>())?;
    copy(e, op.source(ir), &result.slice(&low, &source.sizes, &Sizes::from_elem(1, low.len()))?)?;
    for point in points(&result.sizes) {
        let is_outside =
            |((&index, &low), &size): ((&i64, &i64), &i64)| index < low || index >= low.saturating_add(size);
        if point.iter().zip(&low).zip(&source.sizes).any(is_outside) {
            generate(e, op.region(ir), &result, &point)?;
        }
    }
    typed(e, *op, result)
}

pub fn concatenate(e: &mut Evaluator, op: Operation, values: &[Value], along: usize) -> Outcome<Data> {
    let inputs: Vec<_> = values.iter().map(|&input| e.view(input)).collect::<Outcome<_>>()?;
    let mut sizes = inputs[0].sizes.clone();
    sizes[along] = inputs.iter().fold(0, |total: i64, input| total.saturating_add(input.sizes[along]));
    let (result, mut offsets) = (empty(e, op, &sizes)?, Sizes::from_elem(0, sizes.len()));
    for (&value, input) in values.iter().zip(&inputs) {
        sizes[along] = input.sizes[along];
        copy(e, value, &result.slice(&offsets, &sizes, &Sizes::from_elem(1, sizes.len()))?)?;
        offsets[along] += sizes[along];
    }
    typed(e, op, result)
}

/// Pairs each slice of `whole` that `coordinates` picks with its place in `list`, a tensor of such slices.
fn for_each_slice(
    e: &Evaluator,
    whole: &BufferView,
    coordinates: &BufferView,
    dimensions: &[i64],
    list: &BufferView,
    visit: &dyn Fn(BufferView, BufferView) -> Outcome<()>,
) -> Outcome<()> {
    let (batch, mut numbers) = (&coordinates.sizes[..coordinates.sizes.len() - 1], coordinates.numbers()?);
    require_equal(&list.sizes[..batch.len()], batch)?;
    for point in points(batch) {
        let (mut offsets, mut sizes) = (Sizes::from_elem(0, whole.sizes.len()), whole.sizes.clone());
        for (&dimension, number) in dimensions.iter().zip(&mut numbers) {
            let index = sign_extend(observe(number, "an index or a size is")?, coordinates.format.width) as i64;
            require_index(index, sizes[dimension as usize])?;
            (offsets[dimension as usize], sizes[dimension as usize]) = (index, 1);
        }
        let is_batch: Vec<_> = (0..list.sizes.len()).map(|dimension| dimension < batch.len()).collect();
        let listed = BufferView { offset: list.position(&point), ..list.clone() }.without(&is_batch);
        require_equal(&[count(&listed.sizes)], &[count(&sizes)])?;
        e.spend(count(&sizes) as u64)?;
        visit(whole.slice(&offsets, &sizes, &Sizes::from_elem(1, sizes.len()))?, listed)?;
    }
    Ok(())
}

//! Making tensors, and moving their elements without looking at them.

use terrace_ir::truncate;

use super::prelude::*;
use super::window::{places, source};
use crate::meaning::constant::{numbers, once};
use crate::meaning::tensor::concatenate;
use crate::meaning::views::typed;

meanings! {
    ConstantOp => |e, op| constant(e, *op, op.value(e.ir)),
    chlo::ConstantOp => |e, op| constant(e, *op, op.value(e.ir)),
    chlo::ConstantLikeOp => |e, op| {
        let (ir, value) = (e.ir, op.value(e.ir));
        let parts = value.parameters(ir, "complex.number").map(|parts| [0, 1].map(|part| parts[part].as_float(ir)));
        let element = match (parts, value.splat_bits(ir), value.ty(ir)) {
            (Some([Some(real), Some(imaginary)]), ..) => e.result_kind(*op)?.complex((real, imaginary)),
            (_, Some(bits), Some(ty)) => Kind::of(ir, ty)?.with_bits(bits),
            _ => return Err(Fault::unsupported("a constant of this kind")),
        };
        e.results(*op, &[Tensor::filled(&e.view(op.operand(ir))?.sizes, element)?])
    },
    IotaOp => |e, op| iota(e, *op, op.result(e.ir).ty(e.ir).shape(e.ir), op.iota_dimension(e.ir)),
    DynamicIotaOp => |e, op| iota(e, *op, &e.result_sizes(*op, op.output_shape(e.ir))?, op.iota_dimension(e.ir)),

    BroadcastInDimOp => |e, op| {
        let (ir, operand) = (e.ir, e.view(op.operand(e.ir))?);
        let mut sizes = Sizes::from(op.result(ir).ty(ir).shape(ir));
        for (&dimension, &size) in op.broadcast_dimensions(ir).iter().zip(&operand.sizes) {
            // A bounded dimension keeps the size that it has.
            sizes[dimension as usize] = Some(sizes[dimension as usize]).filter(|&size| size != DYNAMIC).unwrap_or(size);
        }
        broadcast(e, *op, &operand, sizes, op.broadcast_dimensions(ir))
    },
    DynamicBroadcastInDimOp => |e, op| {
        let sizes = e.result_sizes(*op, op.output_dimensions(e.ir))?;
        broadcast(e, *op, &*e.view(op.operand(e.ir))?, sizes, op.broadcast_dimensions(e.ir))
    },
    BroadcastOp => |e, op| {
        let (operand, leading) = (e.view(op.operand(e.ir))?, op.broadcast_sizes(e.ir));
        let sizes: Sizes = leading.iter().chain(&operand.sizes).copied().collect();
        let last: Sizes = (leading.len() as i64..sizes.len() as i64).collect();
        broadcast(e, *op, &operand, sizes, &last)
    },
    ReshapeOp => |e, op| {
        let (operand, shape) = (e.view(op.operand(e.ir))?, op.result(e.ir).ty(e.ir).shape(e.ir));
        let known: Sizes = shape.iter().copied().filter(|&size| size != DYNAMIC).collect();
        let rest = count(&operand.sizes).checked_div(count(&known)).unwrap_or(0);
        reshape(e, *op, &operand, &shape.iter().map(|&size| if size == DYNAMIC { rest } else { size }).collect::<Sizes>())
    },
    DynamicReshapeOp => |e, op| reshape(e, *op, &*e.view(op.operand(e.ir))?, &e.result_sizes(*op, op.output_shape(e.ir))?),
    TransposeOp => |e, op| {
        let operand = e.view(op.operand(e.ir))?;
        let [sizes, strides] = [&operand.sizes, &operand.strides].map(|list| pick(list, op.permutation(e.ir)));
        copy(e, *op, &BufferView { sizes, strides, ..(*operand).clone() })
    },
    ReverseOp => |e, op| {
        let operand = e.view(op.operand(e.ir))?;
        let ends = operand.sizes.iter().zip(0..).map(|(size, at)| if op.dimensions(e.ir).contains(&at) { (size - 1, -1) } else { (0, 1) });
        let (starts, steps): (Sizes, Sizes) = ends.unzip();
        copy(e, *op, &operand.slice(&starts, &operand.sizes, &steps)?)
    },
    ConcatenateOp => |e, op| concatenate(e, *op, op.inputs(e.ir), op.dimension(e.ir) as usize),
    BitcastConvertOp => bitcast,

    SliceOp => |e, op| slice(e, *op, op.operand(e.ir), [op.start_indices(e.ir), op.limit_indices(e.ir), op.strides(e.ir)]),
    RealDynamicSliceOp => |e, op| {
        let [starts, limits, strides] = lists(e, op.operand(e.ir), [op.start_indices(e.ir), op.limit_indices(e.ir), op.strides(e.ir)])?;
        slice(e, *op, op.operand(e.ir), [&starts, &limits, &strides])
    },
    DynamicSliceOp => |e, op| copy(e, *op, &clamped(e, &*e.view(op.operand(e.ir))?, op.start_indices(e.ir), op.slice_sizes(e.ir))?),
    DynamicUpdateSliceOp => |e, op| {
        let (update, result) = (e.view(op.update(e.ir))?, e.destination(*op, op.operand(e.ir))?);
        e.spend(count(&update.sizes) as u64)?;
        clamped(e, &result, op.start_indices(e.ir), &update.sizes)?.copy_from(&update)?;
        typed(e, *op, result)
    },
    PadOp => |e, op| {
        let amounts = [op.edge_padding_low(e.ir), op.edge_padding_high(e.ir), op.interior_padding(e.ir)];
        pad(e, *op, op.operand(e.ir), e.view(op.padding_value(e.ir))?.load(&[])?, amounts)
    },
    DynamicPadOp => |e, op| {
        let amounts = [op.edge_padding_low(e.ir), op.edge_padding_high(e.ir), op.interior_padding(e.ir)];
        let [low, high, interior] = lists(e, op.operand(e.ir), amounts)?;
        pad(e, *op, op.operand(e.ir), e.view(op.padding_value(e.ir))?.load(&[])?, [&low, &high, &interior])
    },

    GetDimensionSizeOp => |e, op| {
        let size = e.view(op.operand(e.ir))?.sizes[op.dimension(e.ir) as usize];
        e.results(*op, &[Tensor::scalar(Kind::Signed(64).integer(size.into()))])
    },
    // The elements that this brings back into use have no particular value.
    SetDimensionSizeOp => |e, op| {
        let (ir, operand, along) = (e.ir, e.view(op.operand(e.ir))?, op.dimension(e.ir) as usize);
        let [zeros, mut high] = [(); 2].map(|()| Sizes::from_elem(0, operand.sizes.len()));
        let (size, ty) = (e.element(op.size(ir))?.index(), op.result(ir).ty(ir));
        let bound = bounds(ir, ty).map(|bounds| bounds[along]).filter(|&bound| bound != DYNAMIC).unwrap_or(i64::MAX);
        require((0..=bound).contains(&size), "the size {} is negative or beyond its bound", &[size])?;
        high[along] = size - operand.sizes[along];
        pad(e, *op, op.operand(ir), Datum::Scalar(Ok(0)), [&zeros, &high, &zeros])
    },
}

/// The result of `op`, which has `element(point)` at each point.
pub fn generate(
    e: &Evaluator,
    op: Operation,
    sizes: &[i64],
    element: &dyn Fn(&[i64]) -> Outcome<Datum>,
) -> Outcome<Data> {
    let result = e.fresh(op, op.result(e.ir).ty(e.ir), sizes)?;
    points(sizes).try_for_each(|point| result.store(&point, &element(&point)?))?;
    give(result)
}

/// The strides with which a tensor seems to have the sizes `to`, its own lying along `dimensions`.
pub fn broadcast_strides(from: &[i64], to: &[i64], dimensions: &[i64]) -> Outcome<Sizes> {
    let mut strides = Sizes::from_elem(0, to.len());
    for ((&size, stride), &at) in from.iter().zip(row_major(from)).zip(dimensions).filter(|&((&size, _), _)| size != 1)
    {
        require(size == to[at as usize], faults::SHAPE_MISMATCH, &[size, to[at as usize]])?;
        strides[at as usize] = stride;
    }
    Ok(strides)
}

fn constant(e: &mut Evaluator, op: Operation, value: Attribute) -> Outcome<Data> {
    // The elements of a quantized constant are the integers that store them.
    let ty = value.ty(e.ir).expect("elements have a type");
    once(e, op, &|e| Ok(e.array(op, ty.shape(e.ir), numbers(e.ir, value, ty)?)?.into()))
}

fn iota(e: &Evaluator, op: Operation, sizes: &[i64], along: i64) -> Outcome<Data> {
    e.results(op, &[Tensor::tabulate(sizes, &|point| Kind::Signed(64).integer(point[along as usize].into()))?])
}

fn copy(e: &Evaluator, op: Operation, view: &BufferView) -> Outcome<Data> {
    reshape(e, op, view, &view.sizes)
}

fn reshape(e: &Evaluator, op: Operation, view: &BufferView, sizes: &[i64]) -> Outcome<Data> {
    require_equal(&[count(sizes)], &[count(&view.sizes)])?;
    let result = e.fresh(op, op.result(e.ir).ty(e.ir), sizes)?;
    result.fill(view.numbers()?).and_then(|()| give(result))
}

fn broadcast(e: &Evaluator, op: Operation, operand: &BufferView, sizes: Sizes, dimensions: &[i64]) -> Outcome<Data> {
    let strides = broadcast_strides(&operand.sizes, &sizes, dimensions)?;
    copy(e, op, &BufferView { sizes, strides, ..operand.clone() })
}

/// The pieces of a wider element come lowest first.
fn bitcast(e: &mut Evaluator, op: BitcastConvertOp) -> Outcome<Data> {
    let (operand, ty) = (e.view(op.operand(e.ir))?, op.result(e.ir).ty(e.ir));
    let (from, to, mut sizes) = (operand.format.width, Format::of(e.ir, ty)?.width, operand.sizes.clone());
    match from.cmp(&to) {
        std::cmp::Ordering::Equal => copy(e, *op, &operand),
        std::cmp::Ordering::Greater => {
            sizes.push((from / to).into());
            let pieces = |whole: Number| (0..from / to).map(move |piece| Ok(truncate(whole? >> (piece * to), to)));
            give(e.array(*op, &sizes, operand.numbers()?.flat_map(pieces))?)
        }
        std::cmp::Ordering::Less => {
            require_equal(sizes.pop().as_slice(), &[(to / from).into()])?;
            let mut pieces = operand.numbers()?;
            let join = |whole: Number, (index, piece): (u32, Number)| Ok(whole? | piece? << (index * from));
            give(e.array(*op, &sizes, std::iter::repeat_with(|| (0..to / from).zip(&mut pieces).fold(Ok(0), join)))?)
        }
    }
}

/// Three operands that each have a number for every dimension of `operand`.
fn lists(e: &Evaluator, operand: Value, values: [Value; 3]) -> Outcome<[Sizes; 3]> {
    let [first, second, third] = values.map(|value| e.list(value, operand.ty(e.ir).rank(e.ir)));
    Ok([first?, second?, third?])
}

fn slice(e: &Evaluator, op: Operation, operand: Value, [starts, limits, strides]: [&[i64]; 3]) -> Outcome<Data> {
    let size = |((&start, &limit), &stride): ((&i64, &i64), &i64)| {
        require((0..=limit).contains(&start) && stride > 0, faults::VIEW_OUT_OF_BOUNDS, &[])?;
        Ok(limit.abs_diff(start).div_ceil(stride as u64) as i64)
    };
    let sizes: Sizes = starts.iter().zip(limits).zip(strides).map(size).collect::<Outcome<_>>()?;
    copy(e, op, &e.view(operand)?.slice(starts, &sizes, strides)?)
}

/// The box of these sizes that lies in `whole` as near to `starts` as it can.
fn clamped(e: &Evaluator, whole: &BufferView, starts: &[Value], sizes: &[i64]) -> Outcome<BufferView> {
    let clamp = |(start, (room, size)): (Element, (&i64, &i64))| start.index().min(room - size).max(0);
    let starts: Sizes = e.elements(starts)?.into_iter().zip(whole.sizes.iter().zip(sizes)).map(clamp).collect();
    whole.slice(&starts, sizes, &Sizes::from_elem(1, sizes.len()))
}

/// Padding is what a window of one element sees.
fn pad(
    e: &Evaluator,
    op: Operation,
    operand: Value,
    padding: Datum,
    [low, high, interior]: [&[i64]; 3],
) -> Outcome<Data> {
    require(interior.iter().all(|&amount| amount >= 0), "interior padding must not be negative", &[])?;
    let window = |at: usize| Window {
        low: low[at],
        high: high[at],
        base_dilation: interior[at].saturating_add(1),
        ..Window::of_size(1)
    };
    let (operand, windows) = (e.view(operand)?, Vec::from_iter((0..low.len()).map(window)));
    let tap = Sizes::from_elem(0, windows.len());
    generate(e, op, &places(&windows, &operand.sizes), &|point| {
        source(&windows, &operand.sizes, point, &tap).map_or(Ok(padding.clone()), |point| operand.load(&point))
    })
}

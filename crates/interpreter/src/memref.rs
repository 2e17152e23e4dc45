//! The `memref` dialect.

use terrace_dialects::machine::{CheckAccessOp, bytes_of, size_of};
use terrace_dialects::memref::*;
use terrace_host::faults;
use terrace_host::layout::STACK_BYTES;
use terrace_ir::prelude::*;
use terrace_ir::truncate;

use crate::buffer::{BufferView, Sizes, row_major};
use crate::datum::{Data, Datum};
use crate::evaluator::{Evaluator, Fault, Outcome, meanings};

meanings! {
    AllocOp => |e, op| give(allocate(e, *op, op.dynamic_sizes(e.ir))?),
    AllocaOp => |e, op| {
        let view = allocate(e, *op, op.dynamic_sizes(e.ir))?;
        e.stack_bytes += view.buffer.bytes.borrow().len() as u64;
        Fault::unless(e.stack_bytes <= STACK_BYTES, faults::ALLOCATION_FAILED, &[])?;
        give(view)
    },
    AllocaScopeOp => |e, op| in_allocation_scope(e, op.regions(e.ir)[0], &[]),
    DeallocOp => |e, op| free(&e.view(op.memref(e.ir))).map(|()| Data::new()),
    ReallocOp => |e, op| {
        let (old, new) = (e.view(op.source(e.ir)), allocate(e, *op, op.dynamic_result_size(e.ir).as_slice())?);
        new.fill(&old.contents());
        free(&old).and_then(|()| give(new))
    },
    GetGlobalOp => global,
    LoadOp => |e, op| load(e, *op, op.memref(e.ir), &e.indices(op.indices(e.ir))),
    StoreOp => |e, op| store(e, op.value(e.ir), op.memref(e.ir), &e.indices(op.indices(e.ir))),
    CheckAccessOp => |e, op| {
        let (view, indices) = (e.view(op.memref(e.ir)), e.indices(op.indices(e.ir)));
        op.vector(e.ir).map_or_else(|| view.check_indices(&indices), |shape| view.vector_rows(&indices, shape).map(drop))?;
        Ok(Data::new())
    },
    AtomicRMWOp => |e, op| {
        let (ir, indices) = (e.ir, e.indices(op.indices(e.ir)));
        let old = load(e, *op, op.memref(ir), &indices)?;
        let new = op.kind(ir).combine(ir, op.value(ir).ty(ir), old[0].bits(), e.get(op.value(ir)).bits());
        write(e, &Datum::Scalar(new), op.value(ir).ty(ir), op.memref(ir), &indices).map(|_| old)
    },
    CopyOp => |e, op| {
        let (source, target) = (e.view(op.source(e.ir)), e.view(op.target(e.ir)));
        expect_equal(&source.sizes, &target.sizes)?;
        target.fill(&source.contents());
        Ok(Data::new())
    },
    PrefetchOp => |_, _| Ok(Data::new()),
    DimOp => |e, op| {
        let (sizes, index) = (&e.view(op.source(e.ir)).sizes, e.index(op.index(e.ir)));
        Fault::unless((0..sizes.len() as i64).contains(&index), faults::INDEX_OUT_OF_BOUNDS, &[index, sizes.len() as i64])?;
        Ok(smallvec![Datum::index(sizes[index as usize])])
    },
    RankOp => |e, op| Ok(smallvec![Datum::index(source(e, *op).sizes.len() as i64)]),
    CastOp => |e, op| typed(e, *op, source(e, *op)),
    AssumeAlignmentOp => |e, op| give(source(e, *op)),
    MemorySpaceCastOp => |e, op| give(source(e, *op)),
    ExtractStridedMetadataOp => |e, op| {
        let view = source(e, *op);
        let numbers = [view.offset].into_iter().chain(view.sizes.clone()).chain(view.strides.clone()).map(Datum::index);
        Ok([BufferView { offset: 0, sizes: Sizes::new(), strides: Sizes::new(), ..view }.into()].into_iter().chain(numbers).collect())
    },
    ReinterpretCastOp => |e, op| {
        let [offsets, sizes, strides] = [op.mixed_offsets(e.ir), op.mixed_sizes(e.ir), op.mixed_strides(e.ir)].map(|items| e.mixed(&items));
        typed(e, *op, BufferView { offset: offsets[0], sizes, strides, ..source(e, *op) }.checked()?)
    },
    SubViewOp => subview,
    TransposeOp => |e, op| {
        let (view, order) = (source(e, *op), op.permutation(e.ir));
        let permute = |numbers: &[i64]| order.evaluate(numbers).unwrap_or_default();
        give(BufferView { sizes: permute(&view.sizes), strides: permute(&view.strides), ..view })
    },
    CollapseShapeOp => collapse,
    ExpandShapeOp => expand,
    ViewOp => |e, op| {
        let (view, ty, shift) = (source(e, *op), op.result(e.ir).ty(e.ir), e.index(op.byte_shift(e.ir)));
        Fault::unless((0..=view.sizes[0]).contains(&shift), faults::VIEW_OUT_OF_BOUNDS, &[])?;
        let (sizes, element_size) = (sizes(e, ty, op.sizes(e.ir)), size_of(e.ir, ty.element(e.ir)).unwrap_or(1));
        give(BufferView { origin: view.origin + shift, element_size, strides: row_major(&sizes), sizes, ..view }.checked()?)
    },
}

/// Runs a region whose stack allocations end with it.
pub fn in_allocation_scope(e: &mut Evaluator, region: Region, arguments: &[Datum]) -> Outcome {
    let before = e.stack_bytes;
    e.region(region, arguments).inspect(|_| e.stack_bytes = before)
}

/// Reads the result of `op`: an element, or a vector of several.
pub fn load(e: &Evaluator, op: Operation, memref: Value, indices: &[i64]) -> Outcome {
    let (view, ty) = (e.view(memref), op.result(e.ir).ty(e.ir));
    let (addresses, size, width) = locate(e, ty, memref, indices)?;
    let bytes = view.buffer.bytes.borrow();
    let number = |address: usize| {
        truncate(bytes[address..][..size].iter().rfold(0, |bits, &byte| bits << 8 | u128::from(byte)), width)
    };
    Ok(smallvec![Datum::of(ty.is_vector(e.ir), addresses.into_iter().map(number))])
}

pub fn store(e: &Evaluator, value: Value, memref: Value, indices: &[i64]) -> Outcome {
    write(e, e.get(value), value.ty(e.ir), memref, indices)
}

fn write(e: &Evaluator, datum: &Datum, ty: Type, memref: Value, indices: &[i64]) -> Outcome {
    let (view, (addresses, size, _)) = (e.view(memref), locate(e, ty, memref, indices)?);
    let mut bytes = view.buffer.bytes.borrow_mut();
    for (address, bits) in addresses.into_iter().zip(datum.elements()) {
        bytes[address..][..size].copy_from_slice(&bits.to_le_bytes()[..size]);
    }
    Ok(Data::new())
}

/// The address of each number of a `ty` at `indices`, and their size and width.
fn locate(e: &Evaluator, ty: Type, memref: Value, indices: &[i64]) -> Outcome<(SmallVec<[usize; 4]>, usize, u32)> {
    let (ir, view) = (e.ir, e.view(memref));
    Fault::unless(!view.buffer.is_freed.get(), faults::DOUBLE_FREE, &[])?;
    let (size, count) = (size_of(ir, ty.element(ir)).unwrap_or(1) as usize, ty.element_count(ir).unwrap_or(1) as usize);
    let rows = match ty == memref.ty(ir).element(ir) {
        true => view.check_indices(indices).map(|()| smallvec![view.address(view.position(indices))])?,
        false => SmallVec::<[usize; 4]>::from(view.vector_rows(indices, ty.shape(ir))?),
    };
    Fault::unless(count.is_multiple_of(rows.len()), faults::VECTOR_OUT_OF_BOUNDS, &[])?;
    let addresses = rows.iter().flat_map(|row| (0..count / rows.len()).map(move |index| row + index * size)).collect();
    Ok((addresses, size, ty.element(ir).width(ir).unwrap_or(128)))
}

fn give(view: BufferView) -> Outcome {
    Ok(smallvec![view.into()])
}

/// Gives a view, after checking it against what the result's type says.
fn typed(e: &Evaluator, op: Operation, view: BufferView) -> Outcome {
    let ty = op.result(e.ir).ty(e.ir);
    if let Some((strides, offset)) = ty.strides_and_offset(e.ir) {
        expect_equal(&view.sizes, ty.shape(e.ir))?;
        let relevant: Sizes =
            strides.iter().zip(&view.sizes).map(|(&stride, &size)| if size > 1 { stride } else { DYNAMIC }).collect();
        expect_equal(&view.strides, &relevant)?;
        expect_equal(&[view.offset], &[offset])?;
    }
    give(view)
}

fn expect_equal(actual: &[i64], expected: &[i64]) -> Outcome<()> {
    let pairs = [(actual.len() as i64, expected.len() as i64)]
        .into_iter()
        .chain(actual.iter().copied().zip(expected.iter().copied()));
    pairs.into_iter().try_for_each(|(actual, expected)| {
        Fault::unless(expected == DYNAMIC || actual == expected, faults::SHAPE_MISMATCH, &[actual, expected])
    })
}

fn source(e: &Evaluator, op: Operation) -> BufferView {
    BufferView::clone(&e.view(op.operands(e.ir)[0]))
}

fn sizes(e: &Evaluator, ty: Type, dynamic: &[Value]) -> Sizes {
    let mut dynamic = e.indices(dynamic).into_iter();
    ty.shape(e.ir).iter().map(|&size| if size == DYNAMIC { dynamic.next().unwrap_or(0) } else { size }).collect()
}

fn allocate(e: &Evaluator, op: Operation, dynamic: &[Value]) -> Outcome<BufferView> {
    let ty = op.result(e.ir).ty(e.ir);
    BufferView::allocate(e.ir, ty, sizes(e, ty, dynamic))
}

fn free(view: &BufferView) -> Outcome<()> {
    Fault::unless(!view.buffer.is_freed.replace(true), faults::DOUBLE_FREE, &[])
}

fn global(e: &mut Evaluator, op: GetGlobalOp) -> Outcome {
    let ir = e.ir;
    let global = e
        .symbols
        .lookup(ir, *op, op.symbol(ir))
        .and_then(|symbol| symbol.cast::<GlobalOp>(ir))
        .expect("the verifier checks globals");
    if !e.globals.contains_key(&global) {
        let view = allocate(e, *op, &[])?;
        if let Some(elements) = global.initial_value(ir).filter(|&value| value != Attribute::UNIT) {
            view.fill(
                &bytes_of(ir, elements).ok_or_else(|| Fault::new("only a global of dense elements can be run", &[]))?,
            );
        }
        e.globals.insert(*global, view.into());
    }
    Ok(smallvec![e.globals[&*global].clone()])
}

fn subview(e: &mut Evaluator, op: SubViewOp) -> Outcome {
    let (view, dropped) = (source(e, *op), op.dropped_dimensions(e.ir));
    let [offsets, sizes, steps] =
        [op.mixed_offsets(e.ir), op.mixed_sizes(e.ir), op.mixed_strides(e.ir)].map(|items| e.mixed(&items));
    for (dimension, &size) in sizes.iter().enumerate() {
        let (first, range) = (i128::from(offsets[dimension]), 0..i128::from(view.sizes[dimension]));
        let last = first + (i128::from(size) - 1) * i128::from(steps[dimension]);
        Fault::unless(
            size == 0 || size > 0 && range.contains(&first) && range.contains(&last),
            faults::VIEW_OUT_OF_BOUNDS,
            &[],
        )?;
    }
    let kept = (0..sizes.len()).filter(|&dimension| !dropped[dimension]);
    let (sizes, strides) =
        kept.map(|dimension| (sizes[dimension], view.strides[dimension].wrapping_mul(steps[dimension]))).unzip();
    give(BufferView { offset: view.position(&offsets), sizes, strides, ..view })
}

fn collapse(e: &mut Evaluator, op: CollapseShapeOp) -> Outcome {
    let view = source(e, *op);
    let merge = |group: &Vec<usize>| {
        let stride = group
            .iter()
            .rfind(|&&dimension| view.sizes[dimension] != 1)
            .or(group.last())
            .map_or(1, |&dimension| view.strides[dimension]);
        (group.iter().fold(1, |size: i64, &dimension| size.wrapping_mul(view.sizes[dimension])), stride)
    };
    let (sizes, strides) = op.groups(e.ir).iter().map(merge).unzip();
    typed(e, *op, BufferView { sizes, strides, ..view.clone() }.checked()?)
}

fn expand(e: &mut Evaluator, op: ExpandShapeOp) -> Outcome {
    let (view, sizes) = (source(e, *op), e.mixed(&op.mixed_output_shape(e.ir)));
    let mut strides = Sizes::from_elem(1, sizes.len());
    for (dimension, group) in op.groups(e.ir).iter().enumerate() {
        let mut count = 1_i64;
        for &part in group.iter().rev() {
            (strides[part], count) = (count.wrapping_mul(view.strides[dimension]), count.wrapping_mul(sizes[part]));
        }
        expect_equal(&[count], &[view.sizes[dimension]])?;
    }
    give(BufferView { sizes, strides, ..view }.checked()?)
}

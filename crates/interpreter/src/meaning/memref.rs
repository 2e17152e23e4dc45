//! Making, freeing, reading and writing buffers.

use terrace_dialects::machine::CheckAccessOp;
use terrace_dialects::memref::*;

use super::prelude::*;
use super::vector::memory::block_positions;
use super::vector::reduce::combiner;

meanings! {
    AllocOp => |e, op| give(allocate(e, *op, op.dynamic_sizes(e.ir), op.symbol_operands(e.ir), Owner::Heap)?),
    AllocaOp => |e, op| give(allocate(e, *op, op.dynamic_sizes(e.ir), op.symbol_operands(e.ir), Owner::Stack)?),
    AllocaScopeOp => |e, op| e.region(op.body_region(e.ir), Data::new()),
    DeallocOp => |e, op| nothing(e.view(op.memref(e.ir))?.buffer.free(*op)),
    ReallocOp => |e, op| {
        let old = e.view(op.source(e.ir))?;
        let new = e.array(*op, &e.sizes(op.result(e.ir).ty(e.ir), op.dynamic_result_size(e.ir).as_slice())?, old.numbers()?)?;
        old.buffer.free(*op).and_then(|()| give(new))
    },
    LoadOp => |e, op| give(e.view(op.memref(e.ir))?.load(&e.indices(op.indices(e.ir))?)?),
    StoreOp => |e, op| nothing(e.view(op.memref(e.ir))?.store(&e.indices(op.indices(e.ir))?, e.get(op.value(e.ir)))),
    CopyOp => |e, op| nothing(copy(e, op.source(e.ir), &*e.view(op.target(e.ir))?)),
    PrefetchOp => |_, _| Ok(Data::new()),
    CheckAccessOp => |e, op| {
        let (view, indices) = (e.view(op.memref(e.ir))?, e.indices(op.indices(e.ir))?);
        nothing(match op.vector(e.ir) {
            Some(shape) => e.spend(count(shape) as u64).and_then(|()| block_positions(&view, &indices, shape).try_for_each(|position| position.map(drop))),
            None => view.locate(&indices).map(drop),
        })
    },
    AtomicRMWOp => |e, op| {
        let (ir, view, indices) = (e.ir, e.view(op.memref(e.ir))?, e.indices(op.indices(e.ir))?);
        let old = view.load(&indices)?;
        let new = combiner(ir, op.kind(ir), op.value(ir).ty(ir))?(old.lane(0), e.get(op.value(ir)).lane(0));
        view.store(&indices, &Datum::Scalar(new)).and_then(|()| give(old))
    },
    GenericAtomicRMWOp => |e, op| {
        let (view, indices) = (e.view(op.memref(e.ir))?, e.indices(op.indices(e.ir))?);
        let old = view.load(&indices)?;
        view.store(&indices, &e.region(op.atomic_body(e.ir), smallvec![old.clone()])?[0]).and_then(|()| give(old))
    },
    DmaStartOp => |e, op| {
        let Transfer { source, target, count, stride, .. } = op.transfer(e.ir).expect("the verifier checks the operands");
        let ends = [(source.memref, e.indices(source.indices)?), (target.memref, e.indices(target.indices)?)];
        nothing(transfer_directly(e, ends, count, stride))
    },
    DmaWaitOp => |_, _| Ok(Data::new()),
}

/// Copies a memref or a tensor into a view of the same sizes.
pub fn copy(e: &Evaluator, source: Value, target: &BufferView) -> Outcome<()> {
    e.spend(count(&target.sizes) as u64)?;
    target.copy_from(&*e.view(source)?)
}

/// A DMA from the first of `ends` to the second, which is over at once. If there is a `stride`, the
/// end in the lower memory space is in runs: that is how far apart they start, and then their length.
pub fn transfer_directly(e: &Evaluator, ends: [(Value, Sizes); 2], count: Value, stride: &[Value]) -> Outcome<()> {
    let (ir, count, stride) = (e.ir, e.index(count)?, e.indices(stride)?);
    let [from, to] = ends.each_ref().map(|(memref, _)| memref.ty(ir));
    if from.element(ir) != to.element(ir) {
        return Err(Fault::unsupported("a transfer between different types of element"));
    }
    let space = |ty: Type| ty.memory_space(ir).and_then(|space| space.as_integer(ir)).unwrap_or(0);
    let runs = |end: usize| match stride[..] {
        [distance, length] if end == usize::from(space(to) < space(from)) => (distance, length),
        _ => (1, 1),
    };
    let views = [e.view(ends[0].0)?, e.view(ends[1].0)?];
    let position = |end: usize, element: i64| {
        let (distance, length) = runs(end);
        require(length > 0, faults::DIVISION_BY_ZERO, &[])?;
        let position =
            views[end].locate(&ends[end].1)?.wrapping_add(dot(&[element / length, element % length], &[distance, 1]));
        require(views[end].holds(position), faults::TRANSFER_OUT_OF_BOUNDS, &[]).map(|()| position)
    };
    e.spend(count.max(0) as u64)?;
    (0..count).try_for_each(|element| {
        views[1].write(position(1, element)?, views[0].format.datum(views[0].read(position(0, element)?)?).numbers())
    })
}

fn allocate(e: &Evaluator, op: Operation, dynamic: &[Value], symbols: &[Value], owner: Owner) -> Outcome<BufferView> {
    let ty = op.result(e.ir).ty(e.ir);
    e.allocate(op, ty, &e.sizes(ty, dynamic)?, &e.indices(symbols)?, owner)
}

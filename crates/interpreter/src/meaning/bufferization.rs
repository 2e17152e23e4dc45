//! The `bufferization` dialect. Whatever crosses between a tensor and a buffer is copied.

use std::rc::Rc;

use terrace_dialects::bufferization::*;

use super::memref::copy;
use super::prelude::*;
use super::tensor::empty;
use super::views::typed;

meanings! {
    AllocTensorOp => |e, op| match op.copy(e.ir) {
        Some(source) => give(e.take(*op, source)),
        None => give(empty(e, *op, &e.sizes(op.result(e.ir).ty(e.ir), op.dynamic_sizes(e.ir))?)?),
    },
    DeallocTensorOp => |_, _| Ok(Data::new()),
    ToTensorOp => |e, op| duplicate(e, *op, op.buffer(e.ir)),
    ToBufferOp => |e, op| duplicate(e, *op, op.tensor(e.ir)),
    CloneOp => |e, op| duplicate(e, *op, op.input(e.ir)),
    MaterializeInDestinationOp => |e, op| {
        let target = e.destination(*op, op.dest(e.ir))?;
        copy(e, op.source(e.ir), &target).and_then(|()| give(target))
    },
    DeallocOp => dealloc,
}

fn duplicate(e: &Evaluator, op: Operation, source: Value) -> Outcome<Data> {
    let (source, ty) = (e.view(source)?, op.result(e.ir).ty(e.ir));
    if !ty.is_unranked(e.ir) {
        require_equal(&source.sizes, ty.shape(e.ir))?;
    }
    typed(e, op, e.array(op, &source.sizes, source.numbers()?)?)
}

/// Frees each owned buffer once unless it is retained, and says which of the retained ones were owned.
fn dealloc(e: &mut Evaluator, op: DeallocOp) -> Outcome<Data> {
    let (ir, mut owned) = (e.ir, Vec::new());
    for (&memref, &condition) in op.memrefs(ir).iter().zip(op.conditions(ir)) {
        if e.is_true(condition)? {
            owned.push(e.view(memref)?.buffer.clone());
        }
    }
    let retained: Vec<_> =
        op.retained(ir).iter().map(|&memref| Ok(e.view(memref)?.buffer.clone())).collect::<Outcome<_>>()?;
    let mut spared: HashSet<_> = retained.iter().map(Rc::as_ptr).collect();
    owned.iter().filter(|buffer| spared.insert(Rc::as_ptr(buffer))).try_for_each(|buffer| buffer.free(*op))?;
    let owned: HashSet<_> = owned.iter().map(Rc::as_ptr).collect();
    Ok(retained.iter().map(|buffer| Datum::Scalar(Ok(owned.contains(&Rc::as_ptr(buffer)).into()))).collect())
}

//! `fold-tensor-subset-ops`: reads and writes a tensor itself, in place of a slice of it.
//!
//! ```mlir
//! %0 = vector.transfer_write %v, %tile[%c0]                 =>   %1 = vector.transfer_write %v, %t[%i]
//!     : vector<4xf32>, tensor<4xf32>                                 : vector<4xf32>, tensor<64xf32>
//! %1 = tensor.insert_slice %0 into %t[%i] [4] [1]
//! ```

use terrace_dialects::shaped::kept;
use terrace_dialects::tensor::{ExtractSliceOp, InsertSliceOp, ParallelInsertSliceOp};
use terrace_dialects::vector::{TransferReadOp, TransferWriteOp};
use terrace_ir::pass::prelude::*;

use super::window::Window;

/// The pass.
pub static FOLD_TENSOR_SUBSET_OPS: Pass = Pass {
    name: "fold-tensor-subset-ops",
    summary: "Folds slices of tensors into the vector transfers and the insertions next to them.",
    options: &[],
    scope: Scope::Local,
    run: |pass, root| {
        let patterns = PatternSet::default()
            .with(TransferReadOp::DECLARATION, pattern!(read_through_slice))
            .with(InsertSliceOp::DECLARATION, pattern!(write_through_slice))
            .with(InsertSliceOp::DECLARATION, pattern!(compose_insertions))
            .with(ParallelInsertSliceOp::DECLARATION, pattern!(compose_insertions));
        super::rewrite_upwards(pass, root, &patterns)
    },
};

fn read_through_slice(b: &mut Builder, op: TransferReadOp) -> Option<()> {
    let part = op.base(b).defined_by::<ExtractSliceOp>(b).filter(|part| part.source(b) != op.base(b))?;
    Window { whole: part.source(b), slice: part.mixed_slice(b), dropped: part.dropped_dimensions(b) }
        .widen_transfer(b, *op)
}

/// The write must replace all of the part, since what was there before is lost.
fn write_through_slice(b: &mut Builder, op: InsertSliceOp) -> Option<()> {
    let (write, window) = (op.source(b).defined_by::<TransferWriteOp>(b)?, destination(b, op));
    let (part, vector) = (op.source(b).ty(b), write.value(b).ty(b));
    let is_whole =
        part.element_count(b)? == vector.element_count(b)? && !vector.is_scalable(b) && write.mask(b).is_none();
    (is_whole && window.admits_transfer(b, *write)).then_some(())?;
    let (wide, ty) = (b.copy(*write, &mut Mapping::default()), window.whole.ty(b));
    window.widen_transfer(b, wide);
    let result = wide.result(b);
    b.set_type(result, ty);
    b.replace(op, &[result]);
    Some(())
}

/// So must the first insertion. This also serves `tensor.parallel_insert_slice`, which has the same fields.
fn compose_insertions(b: &mut Builder, op: InsertSliceOp) -> Option<()> {
    let first = op.source(b).defined_by::<InsertSliceOp>(b).filter(|&first| first != op)?;
    let (outer, inner, source) = (destination(b, op), destination(b, first), first.source(b));
    (inner.slice.sizes == kept(&outer.slice.sizes, &outer.dropped)).then_some(())?;
    let place = if op.is::<InsertSliceOp>(b) { *op } else { op.parent_op(b)? };
    outer.narrowed(&mut b.at(InsertionPoint::before(place)), &inner)?.slice.assign_to(b, *op);
    b.set_operand_group(op, "source", &[source]);
    Some(())
}

fn destination(ir: &Ir, op: InsertSliceOp) -> Window {
    Window { whole: op.dest(ir), slice: op.mixed_slice(ir), dropped: op.dropped_dimensions(ir) }
}

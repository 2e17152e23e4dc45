//! `lower-vector-mask`: hands the mask of a `vector.mask` to an operation that can take one itself.
//!
//! ```mlir
//! vector.mask %m {                              =>   vector.transfer_write %v, %a[%i], %m
//!   vector.transfer_write %v, %a[%i]
//! }
//! ```

use terrace_dialects::arith::ArithBuilder;
use terrace_dialects::vector::{GatherOp, MaskOp, TransferReadOp, TransferWriteOp};
use terrace_ir::pass::prelude::*;

use super::simplify;

/// The pass.
pub static LOWER_VECTOR_MASK: Pass = Pass {
    name: "lower-vector-mask",
    summary: "Turns a `vector.mask` around a transfer or a gather into that operation's own mask operand.",
    options: &[],
    scope: Scope::On("func.func"),
    run,
};

fn run(pass: &mut PassContext, root: Operation) -> Result {
    simplify(pass, root, &PatternSet::default().with(MaskOp::DECLARATION, pattern!(mask_to_operand)));
    for op in root.find_all::<MaskOp>(pass) {
        let reason = match op.passthru(pass) {
            Some(_) => "a read has one padding value, and cannot pass a vector through",
            None => "what it masks cannot take this mask as an operand",
        };
        pass.remark(op, format_args!("kept, because {reason}"));
    }
    Ok(())
}

fn mask_to_operand(b: &mut Builder, op: MaskOp) -> Option<()> {
    let (masked, outer) = (op.masked_op(b).filter(|_| op.passthru(b).is_none())?, op.mask(b));
    let own = own_mask(b, masked).filter(|own| own.is_none_or(|own| own.ty(b) == outer.ty(b)))?;
    // An element takes part only if both masks let it.
    let mask = own.map_or(outer, |own| b.andi(outer, own));
    b.set_operand_group(masked, "mask", &[mask]);
    op.dissolve(b);
    Some(())
}

/// The mask operand, present or not, of an operation that may have one.
fn own_mask(ir: &Ir, op: Operation) -> Option<Option<Value>> {
    if let Some(gather) = op.cast::<GatherOp>(ir) {
        return Some(Some(gather.mask(ir)));
    }
    let read = op.cast::<TransferReadOp>(ir).map(|read| read.transfer(ir));
    let transfer = read.or_else(|| Some(op.cast::<TransferWriteOp>(ir)?.transfer(ir)))?;
    (!transfer.base.ty(ir).element(ir).is_vector(ir)).then_some(transfer.mask)
}

//! Buffers of which every access is in sight.

use terrace_dialects::memref::{AllocOp, AllocaOp, DeallocOp};
use terrace_ir::prelude::*;

use super::Access;

/// A row-major buffer that is only loaded from, stored to, and perhaps freed in the block that allocates it.
pub struct Temporary {
    pub allocation: Operation,
    pub memref: Value,
    /// In no particular order.
    pub accesses: Vec<Access>,
    pub release: Option<Operation>,
}

impl Temporary {
    /// The buffer that `allocation` makes, if it is one.
    pub fn of(ir: &Ir, allocation: Operation) -> Option<Self> {
        let is_allocation = allocation.is::<AllocOp>(ir) || allocation.is::<AllocaOp>(ir);
        let memref =
            is_allocation.then(|| allocation.result(ir)).filter(|memref| memref.ty(ir).layout(ir).is_none())?;
        let mut buffer = Self { allocation, memref, accesses: Vec::new(), release: None };
        for user in memref.users(ir) {
            if user.is::<DeallocOp>(ir) && user.parent_block(ir) == allocation.parent_block(ir) {
                buffer.release.replace(user).is_none().then_some(())?;
            } else {
                buffer.accesses.push(Access::of(ir, user).filter(|access| access.stored != Some(memref))?);
            }
        }
        Some(buffer)
    }

    /// The size of a dimension.
    pub fn size(&self, ir: &Ir, dimension: usize) -> FoldResult {
        let shape = self.memref.ty(ir).shape(ir);
        match shape[dimension] {
            DYNAMIC => {
                self.allocation.operands(ir)[shape[..dimension].iter().filter(|&&size| size == DYNAMIC).count()].into()
            }
            size => FoldResult::index(ir, size),
        }
    }

    /// Erases it, once nothing accesses it.
    pub fn erase(self, ir: &mut Ir) {
        self.release.into_iter().chain([self.allocation]).for_each(|op| ir.erase(op));
    }
}

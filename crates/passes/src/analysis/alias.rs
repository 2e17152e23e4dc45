//! Whether two memrefs may share elements.

use terrace_dialects::func::FuncOp;
use terrace_dialects::memref::{AllocOp, AllocaOp, GetGlobalOp, SubViewOp, ViewLike};
use terrace_ir::prelude::*;

/// Alias analysis for one module.
pub struct Aliases {
    /// The functions that only a host calls, and that are therefore given disjoint buffers.
    entries: HashSet<Operation>,
}

/// Where a buffer comes from.
#[derive(Clone, Copy, PartialEq)]
enum Origin<'c> {
    Allocation(Value),
    Global(&'c str),
    HostArgument(Value),
    Argument,
    Unknown,
}

impl Aliases {
    /// Finds out which functions of `module` are called from within it.
    pub fn new(ir: &Ir, module: Operation) -> Self {
        let called: HashSet<_> = module.preorder(ir).flat_map(|op| op.referenced_symbols(ir)).collect();
        Self {
            entries: module
                .children(ir)
                .filter(|op| op.symbol_name(ir).is_some_and(|name| !called.contains(name)))
                .collect(),
        }
    }

    /// Whether `a` and `b` may be views of one buffer.
    pub fn may_alias(&self, ir: &Ir, a: Value, b: Value) -> bool {
        match (self.origin(ir, a), self.origin(ir, b)) {
            (Origin::Unknown, _) | (_, Origin::Unknown) => true,
            (Origin::Argument, Origin::Global(_)) | (Origin::Global(_), Origin::Argument) => true,
            (a, b) => a == b,
        }
    }

    /// Whether different indices into `memref` are sure to reach different elements.
    pub fn is_injective(ir: &Ir, mut memref: Value) -> bool {
        let advances = |step: &FoldResult| matches!(step, FoldResult::Constant(step) if step.as_integer(ir) != Some(0));
        while let Some(view) =
            memref.defined_by::<SubViewOp>(ir).filter(|view| view.mixed_strides(ir).iter().all(advances))
        {
            memref = view.source(ir);
        }
        memref.ty(ir).layout(ir).is_none()
    }

    fn origin<'c>(&self, ir: &Ir<'c>, mut memref: Value) -> Origin<'c> {
        while let Some(view) = memref.defining_op(ir).filter(|op| op.interface::<ViewLike>(ir).is_some()) {
            memref = view.operands(ir)[0];
        }
        let function = memref
            .argument_of(ir)
            .filter(|block| block.is_entry(ir))
            .and_then(|block| block.parent_op(ir)?.cast::<FuncOp>(ir));
        match (memref.defining_op(ir), function) {
            (Some(op), _) if op.is::<AllocOp>(ir) || op.is::<AllocaOp>(ir) => Origin::Allocation(memref),
            (Some(op), _) => op.cast::<GetGlobalOp>(ir).map_or(Origin::Unknown, |op| Origin::Global(op.symbol(ir))),
            (_, Some(function)) if self.entries.contains(&function) => Origin::HostArgument(memref),
            (_, Some(_)) => Origin::Argument,
            _ => Origin::Unknown,
        }
    }
}

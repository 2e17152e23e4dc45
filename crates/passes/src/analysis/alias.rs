//! Whether two memrefs may share elements.

use terrace_dialects::func::FuncOp;
use terrace_dialects::memref::{AllocOp, AllocaOp, GetGlobalOp, SubViewOp, viewed};
use terrace_ir::pass::PassContext;
use terrace_ir::prelude::*;

/// Alias analysis for one module. By default, the arguments of any function may alias.
#[derive(Default)]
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
    Unknown(Value),
}

impl Aliases {
    /// The analysis for all that is at, inside or around `op`. The pass must not be a local one.
    pub fn around(pass: &PassContext, op: Operation) -> Self {
        let function = op.cast::<FuncOp>(pass).or_else(|| op.enclosing(pass));
        let functions = function.map_or_else(|| op.find_all::<FuncOp>(pass), |function| vec![function]);
        Self { entries: functions.into_iter().map(Operation::from).filter(|&op| !pass.is_referenced(op)).collect() }
    }

    /// Whether `a` and `b` may be views of one buffer.
    pub fn may_alias(&self, ir: &Ir, a: Value, b: Value) -> bool {
        match (self.origin(ir, a), self.origin(ir, b)) {
            (Origin::Unknown(other), Origin::Allocation(new)) | (Origin::Allocation(new), Origin::Unknown(other)) => {
                !is_older(ir, other, new)
            }
            (Origin::Unknown(_), _) | (_, Origin::Unknown(_)) => true,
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

    /// The memref that `memref` is a view of, through any number of views.
    pub fn underlying(ir: &Ir, memref: Value) -> Value {
        viewed(ir, memref)
    }

    /// Whether the buffer of `memref` has no other name when it is first defined.
    pub fn starts_unique(&self, ir: &Ir, memref: Value) -> bool {
        matches!(self.origin(ir, memref), Origin::Allocation(_) | Origin::HostArgument(_))
    }

    fn origin<'c>(&self, ir: &Ir<'c>, memref: Value) -> Origin<'c> {
        let memref = Self::underlying(ir, memref);
        let function = memref
            .argument_of(ir)
            .filter(|block| block.is_entry(ir))
            .and_then(|block| block.parent_op(ir)?.cast::<FuncOp>(ir));
        match (memref.defining_op(ir), function) {
            (Some(op), _) if op.is::<AllocOp>(ir) || op.is::<AllocaOp>(ir) => Origin::Allocation(memref),
            (Some(op), _) => {
                op.cast::<GetGlobalOp>(ir).map_or(Origin::Unknown(memref), |op| Origin::Global(op.symbol(ir)))
            }
            (_, Some(function)) if self.entries.contains(&function) => Origin::HostArgument(memref),
            (_, Some(_)) => Origin::Argument,
            _ => Origin::Unknown(memref),
        }
    }
}

/// Whether `other` is defined before an allocation is made, which is then no name for the same buffer.
fn is_older(ir: &Ir, other: Value, allocated: Value) -> bool {
    let mut around = allocated.defining_op(ir).into_iter().flat_map(|op| [op].into_iter().chain(op.ancestors(ir)));
    let beside = around.find(|op| op.parent_block(ir) == other.parent_block(ir));
    beside.is_some_and(|op| other.defining_op(ir).is_none_or(|own| own != op && own.is_before(ir, op)))
}

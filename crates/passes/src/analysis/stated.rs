//! The sizes of memrefs that a function checks to equal other values, as TVM and Loopy kernels do on entry.

use terrace_dialects::arith::{CmpIOp, IntegerPredicate};
use terrace_dialects::func::FuncOp;
use terrace_dialects::machine::CheckOp;
use terrace_dialects::memref::DimOp;
use terrace_ir::prelude::*;

use super::Domain;

/// Those sizes, by the block of their checks.
pub struct Stated(HashMap<Block, Vec<Statement>>);

struct Statement {
    check: Operation,
    memref: Value,
    dimension: usize,
    size: Value,
}

impl Stated {
    /// The most that are kept for one block, since each proof looks at them all.
    const MOST: usize = 64;

    /// All that are inside an operation.
    pub fn within(ir: &Ir, root: Operation) -> Self {
        Self::among(ir, root.preorder(ir))
    }

    /// Those at the start of the function around an operation, which are quick to find.
    pub fn on_entry(ir: &Ir, op: Operation) -> Self {
        let start = op.enclosing::<FuncOp>(ir).into_iter().flat_map(|function| function.children(ir));
        Self::among(ir, start.take_while(|op| op.regions(ir).is_empty()).take(4 * Self::MOST))
    }

    fn among(ir: &Ir, operations: impl Iterator<Item = Operation>) -> Self {
        let statement = |check: CheckOp| {
            let compare = check.condition(ir).defined_by::<CmpIOp>(ir)?;
            let dim =
                compare.lhs(ir).defined_by::<DimOp>(ir).filter(|_| compare.predicate(ir) == IntegerPredicate::Eq)?;
            let dimension = dim.index(ir).constant_integer(ir)?.try_into().ok()?;
            Some((
                check.parent_block(ir)?,
                Statement { check: *check, memref: dim.source(ir), dimension, size: compare.rhs(ir) },
            ))
        };
        let mut blocks = HashMap::<_, Vec<_>>::default();
        for (block, statement) in operations.filter_map(|op| statement(op.cast(ir)?)) {
            let known = blocks.entry(block).or_default();
            known.extend((known.len() < Self::MOST).then_some(statement));
        }
        Self(blocks)
    }

    /// Those that have been checked whenever an operation runs.
    pub fn before(&self, ir: &Ir, point: Operation) -> Vec<((Value, usize), Value)> {
        let earlier = |op: Operation| {
            let known = op.parent_block(ir).and_then(|block| self.0.get(&block)).into_iter().flatten();
            known.filter(move |own| own.check.is_before(ir, op))
        };
        let all = [point].into_iter().chain(point.ancestors(ir)).flat_map(earlier);
        all.map(|own| ((own.memref, own.dimension), own.size)).collect()
    }

    /// What holds whenever an operation runs, given that those sizes are not negative.
    pub fn domain<'a, 'c>(&self, ir: &'a Ir<'c>, point: Operation) -> Domain<'a, 'c> {
        let mut domain = Domain::new(ir);
        self.before(ir, point).into_iter().for_each(|(_, size)| domain.assume_natural(size));
        domain.enter(point);
        domain
    }
}

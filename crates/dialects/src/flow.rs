//! How control and values pass between an operation and its regions. Analyses and transforms that
//! work on any loop or conditional know them only through this.

use std::ops::Range;

use terrace_ir::prelude::*;

use crate::{affine, memref, scf};

/// One way in which control may pass.
#[derive(Clone, Debug)]
pub struct Edge {
    /// The operation itself, or a terminator in one of its regions.
    pub from: Operation,
    /// The operands of `from` that are passed on.
    pub operands: Range<usize>,
    /// The region that is entered, or `None` if the operation ends.
    pub to: Option<Region>,
    /// The arguments or results that receive those operands. A loop's counter is not among them.
    pub receivers: Values,
}

impl Edge {
    /// The values that are passed, one for each receiver.
    pub fn passed<'a>(&self, ir: &'a Ir) -> &'a [Value] {
        &self.from.operands(ir)[self.operands.clone()]
    }
}

/// The edges of `op`, or `None` if its regions are not of a kind that edges describe.
pub fn edges(ir: &Ir, op: Operation) -> Option<Vec<Edge>> {
    edges_given(ir, op, &|_| None)
}

/// The edges that may be taken when `known` gives the integers that some values are sure to be.
pub fn edges_given(ir: &Ir, op: Operation, known: &dyn Fn(Value) -> Option<i64>) -> Option<Vec<Edge>> {
    if op.regions(ir).is_empty() {
        return None;
    }
    let results = op.results(ir).len();
    // The last operands go to the last arguments, since bounds, conditions and counters come first.
    let edge = |from: Operation, to: Option<Region>, count: usize| {
        let arguments = |region: Region| region.arguments(ir)[region.arguments(ir).len() - count..].into();
        let end = from.operands(ir).len();
        Edge { from, operands: end - count..end, to, receivers: to.map_or_else(|| op.results(ir).collect(), arguments) }
    };
    let exits = |region: Region| {
        region.blocks(ir).filter_map(|block| block.terminator(ir)).filter(|last| last.successors(ir).is_empty())
    };
    let one_of = |regions: &[Region]| {
        let through = |&region: &Region| {
            let leaving = exits(region).filter(|exit| exit.operands(ir).len() == results);
            [edge(op, region.entry(ir).map(|_| region), 0)]
                .into_iter()
                .chain(leaving.map(|exit| edge(exit, None, results)))
        };
        Some(regions.iter().flat_map(through).collect())
    };
    let regions = op.regions(ir);
    if op.is::<scf::ForOp>(ir) || op.is::<affine::ForOp>(ir) {
        let (body, end) = (Some(regions[0]), exits(regions[0]).next()?);
        return Some(
            [(op, body), (op, None), (end, body), (end, None)].map(|(from, to)| edge(from, to, results)).into(),
        );
    }
    if let (Some(op), &[before, after]) = (op.cast::<scf::WhileOp>(ir), regions) {
        let (test, end, carried) = (exits(before).next()?, exits(after).next()?, op.initial(ir).len());
        let mut edges = vec![edge(*op, Some(before), carried), edge(end, Some(before), carried)];
        let goes_on = known(test.operands(ir)[0]).map(|bit| bit != 0);
        edges.extend((goes_on != Some(false)).then(|| edge(test, Some(after), results)));
        edges.extend((goes_on != Some(true)).then(|| edge(test, None, results)));
        return Some(edges);
    }
    if let Some(op) = op.cast::<scf::IfOp>(ir) {
        return known(op.condition(ir))
            .map_or_else(|| one_of(regions), |bit| one_of(&[regions[usize::from(bit == 0)]]));
    }
    if let Some(op) = op.cast::<scf::IndexSwitchOp>(ir) {
        return known(op.selector(ir)).map_or_else(|| one_of(regions), |case| one_of(&[op.region_for(ir, case)]));
    }
    let runs_one = op.is::<affine::IfOp>(ir) || op.is::<scf::ExecuteRegionOp>(ir) || op.is::<memref::AllocaScopeOp>(ir);
    if runs_one { one_of(regions) } else { None }
}

//! Simplifies the values that pass into, around and out of the regions of any loop or conditional.
//! A block argument or a result that takes such a value is a receiver.

use terrace_ir::prelude::*;

use super::set_results;
use crate::flow::{Edge, edges};
use crate::scf::WhileOp;
use crate::shaped::kept;

/// A receiver that can only ever hold one value from outside is that value.
pub fn use_only_source(b: &mut Builder, op: Operation) -> Option<()> {
    let edges = busy_edges(b, op)?;
    let receivers = sources(b, &edges);
    // `None` stands for more than one source, so a receiver changes at most twice.
    let mut held = HashMap::<Value, Option<Value>>::default();
    let (mut pending, mut feeds) = (Vec::new(), HashMap::<Value, Values>::default());
    for (&receiver, passed) in &receivers {
        for &source in passed {
            match receivers.contains_key(&source) {
                true => feeds.entry(source).or_default().push(receiver),
                false => pending.push((receiver, Some(source))),
            }
        }
    }
    while let Some((receiver, source)) = pending.pop() {
        let joined = source.filter(|_| held.get(&receiver).is_none_or(|&other| other == source));
        if held.insert(receiver, joined) != Some(joined) {
            pending.extend(feeds.get(&receiver).into_iter().flatten().map(|&next| (next, joined)));
        }
    }
    let replace = |receiver: &Value| {
        let source = (*held.get(receiver)?).filter(|source| !source.is_defined_inside(b, op))?;
        redirect(b, *receiver, source)
    };
    edges.iter().flat_map(|edge| &edge.receivers).filter_map(replace).last()
}

/// Of two receivers side by side that are always passed the same values, the first serves for both.
pub fn merge_equal_values(b: &mut Builder, op: Operation) -> Option<()> {
    (op.results(b).len() > 1 || op.is::<WhileOp>(b)).then_some(())?;
    let edges = busy_edges(b, op)?;
    let (sources, mut first) = (sources(b, &edges), HashMap::default());
    let receivers = edges.iter().flat_map(|edge| edge.receivers.iter().map(|&receiver| (edge.to, receiver)));
    let merge =
        |(place, receiver)| redirect(b, receiver, *first.entry((place, &sources[&receiver])).or_insert(receiver));
    receivers.filter_map(merge).last()
}

/// Stops passing a value that none of its receivers has a use for.
pub fn drop_unused_values(b: &mut Builder, op: Operation) -> Option<()> {
    let mut candidates = op.results(b).chain(op.regions(b)[0].arguments(b).iter().copied());
    candidates.any(|value| value.is_unused(b)).then_some(())?;
    let (edges, mut dropped, mut unneeded) = (busy_edges(b, op)?, HashSet::<Value>::default(), Vec::new());
    for choices in edges.chunk_by(|a, b| a.from == b.from) {
        let (from, passed) = (choices[0].from, choices[0].operands.clone());
        let receivers = |index: usize| choices.iter().map(move |edge| edge.receivers[index]);
        let unused: Vec<_> = (0..passed.len()).map(|index| receivers(index).all(|value| value.is_unused(b))).collect();
        if unused.contains(&true) {
            dropped.extend((0..unused.len()).filter(|&index| unused[index]).flat_map(receivers));
            unneeded.push((from, passed, unused));
        }
    }
    (!dropped.is_empty()).then_some(())?;
    for (from, passed, unused) in unneeded {
        let mut operands = kept(&from.operands(b)[passed.clone()], &unused);
        operands.insert_from_slice(0, &from.operands(b)[..passed.start]);
        b.set_operands(from, &operands);
    }
    for block in op.regions(b).iter().filter_map(|region| region.entry(b)).collect::<Vec<_>>() {
        let arguments = Values::from(block.arguments(b));
        b.retain_arguments(block, |position| !dropped.contains(&arguments[position]));
    }
    let results: Values = op.results(b).filter(|result| !dropped.contains(result)).collect();
    set_results(b, op, &results);
    Some(())
}

/// The edges of `op`, unless it is plain that nothing passes along them.
fn busy_edges(ir: &Ir, op: Operation) -> Option<Vec<Edge>> {
    let carries = !op.results(ir).is_empty() || op.is::<WhileOp>(ir);
    carries.then(|| edges(ir, op))?
}

/// What each receiver is passed, in the order of the edges.
fn sources(ir: &Ir, edges: &[Edge]) -> HashMap<Value, Values> {
    let mut sources = HashMap::<_, Values>::default();
    for (&receiver, &source) in edges.iter().flat_map(|edge| edge.receivers.iter().zip(edge.passed(ir))) {
        sources.entry(receiver).or_default().push(source);
    }
    sources
}

/// Makes the uses of `old` use `new`. Fails if that changes nothing.
pub(super) fn redirect(ir: &mut Ir, old: Value, new: Value) -> Option<()> {
    (old != new && !old.is_unused(ir)).then(|| ir.replace_uses(old, new))
}

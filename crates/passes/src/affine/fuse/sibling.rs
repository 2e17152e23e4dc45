//! Fuses independent nests that read the same buffer, so that it is read while it is in the cache.

use terrace_dialects::affine::ForOp;
use terrace_ir::prelude::*;

use super::Fusion;
use super::legality::Fate;
use super::slice::{Range, Slice, loops_within};
use crate::affine::parallelize::check_parallel;
use crate::affine::polyhedral::{Access, Verdict, ancestor_in, bounds_of, check_size};

impl Fusion<'_> {
    /// Fuses into each nest its siblings.
    pub(super) fn fuse_siblings(&mut self, ir: &mut Ir) {
        for target in self.graph.targets() {
            let mut tried = HashSet::from_iter([target]);
            while let Some((source, memref)) = self.next_sibling(ir, target, &tried) {
                tried.insert(source);
                if let Some(nests) = self.nests(ir, [source, target]) {
                    let verdict = self.fuse_sibling(ir, [source, target], nests, memref);
                    self.record([source, target], verdict);
                }
            }
        }
    }

    /// A nest that is independent of `target`, and a memref that it loads once and `target` loads too.
    fn next_sibling(&self, ir: &Ir, target: usize, tried: &HashSet<usize>) -> Option<(usize, Value)> {
        let graph = &self.graph;
        graph.nest(ir, target)?;
        let mut memrefs = graph.nodes[target].memrefs(false);
        memrefs.retain(|&mut memref| {
            memref.parent_block(ir) == Some(graph.block) || graph.has_earlier_writer(ir, target, memref)
        });
        memrefs.sort_by_key(|memref| memref.argument_of(ir).map_or(usize::MAX, |_| memref.position(ir)));
        let is_sibling = |&(source, memref): &(usize, Value)| {
            let (node, stored) = (&graph.nodes[source], graph.nodes[source].memrefs(true));
            let is_updated = |&memref: &Value| {
                node.affine(memref, false).next().is_some() && graph.has_earlier_writer(ir, source, memref)
            };
            graph.nest(ir, source).is_some()
                && node.affine(memref, false).count() == 1
                && stored.len() <= 1
                && !graph.copied.contains(&(source, target))
                && !graph.is_linked(ir, source, target, None)
                && !graph.is_linked(ir, target, source, None)
                && !stored.iter().any(is_updated)
        };
        let node_of =
            |user| ancestor_in(ir, graph.block, user).and_then(|op| graph.nodes.iter().position(|node| node.op == op));
        let readers =
            memrefs.into_iter().flat_map(|memref| memref.users(ir).filter_map(node_of).map(move |node| (node, memref)));
        readers.filter(|(source, _)| !tried.contains(source)).find(is_sibling)
    }

    fn fuse_sibling(
        &mut self,
        ir: &mut Ir,
        nodes @ [source, target]: [usize; 2],
        nests: [ForOp; 2],
        memref: Value,
    ) -> Verdict {
        let (earlier, later) = if nests[0].is_before(ir, *nests[1]) { (source, target) } else { (target, source) };
        let point = self.graph.meeting_point(ir, earlier, later)?;
        nodes.into_iter().try_for_each(|node| check_size(ir, &self.graph.nodes[node].accesses))?;
        let [ours, theirs]: [Vec<&Access>; 2] =
            nodes.map(|node| self.graph.nodes[node].affine(memref, false).collect());
        let cut = |depth| {
            let mut slice = Slice::new(ir, nests, &ours, &theirs, depth)?;
            self.merge_reduction(ir, &mut slice);
            slice.keep_whole_from(|repeated| check_parallel(ir, self.memory, repeated, false).is_err());
            slice.check_range(ir).map(|()| slice)
        };
        let limit = loops_within(ir, nests[1], theirs[0].op).len();
        let slice = self.deepest(ir, nodes, (&ours, limit), &cut, &|slice| {
            slice.check_source(ir, self.memory, &self.graph.nodes[source].accesses, Fate::Moved).map(|()| slice)
        })?;
        if !slice.is_complete(ir) {
            return Err("the other does not read all that it reads".into());
        }
        self.graph.pass_on_copies(ir, source, target);
        slice.insert(ir);
        ir.move_to(slice.target, InsertionPoint::before(point));
        ir.erase(slice.source);
        nodes.into_iter().for_each(|node| self.graph.refresh(ir, node));
        Ok(())
    }

    /// A reduction cannot be cut into slices. But if it would run in step with the host, the slice
    /// can go just outside that, and the two loops can become one.
    fn merge_reduction(&self, ir: &Ir, slice: &mut Slice) -> Option<()> {
        let (host, (last, outer)) = (slice.host, slice.ranges.split_last()?);
        let counter = slice.operands.iter().position(|&operand| operand == host.induction_variable(ir))?;
        let is_single = |range: &Range| range.trip_count(ir) == Some(1);
        let around: Vec<_> = last.repeated.ancestors(ir).take_while(|&op| slice.source.contains(ir, op)).collect();
        let is_in_step = last.lower.as_dim() == Some(counter)
            && (bounds_of(ir, last.repeated), last.repeated.step(ir)) == (bounds_of(ir, host), host.step(ir))
            && around.len() == outer.len()
            && slice.ranges.iter().all(is_single)
            && outer.iter().all(|range| {
                !range.lower.uses_dim(counter) && check_parallel(ir, self.memory, range.repeated, false).is_ok()
            });
        let reductions = check_parallel(ir, self.memory, last.repeated, true).ok()?;
        slice.host =
            host.parent_op(ir)?.cast(ir).filter(|_| is_in_step && !reductions.is_empty() && host != slice.target)?;
        slice.merged = Some((slice.ranges.pop()?.repeated, host));
        // The bounds are now evaluated outside the loop that this counts.
        slice.operands[counter] = slice.host.induction_variable(ir);
        Some(())
    }
}

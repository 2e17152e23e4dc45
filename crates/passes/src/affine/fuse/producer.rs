//! Fuses a nest that writes a buffer into one that reads it.

use terrace_dialects::affine::{ForOp, PrefetchOp};
use terrace_ir::prelude::*;

use super::Fusion;
use super::interchange::sink_sequential_loops;
use super::legality::Fate;
use super::slice::{Slice, loops_within};
use crate::affine::polyhedral::{
    Access, Verdict, allocation_of, ancestor_in, carried_by, check_size, is_overwritten_before, loops_around,
};

impl Fusion<'_> {
    /// Fuses into each nest its producers, and then theirs, if they have at most `max_consumers`.
    pub(super) fn fuse_producers(&mut self, ir: &mut Ir, max_consumers: usize) {
        for target in self.graph.targets() {
            let Some(root) = self.graph.nest(ir, target).filter(|root| root.initial(ir).is_empty()) else { continue };
            self.graph.nodes[target].op =
                *sink_sequential_loops(ir, self.memory, root, &self.graph.nodes[target].accesses);
            loop {
                let (revision, graph) = (ir.revision(), &self.graph);
                let is_producer = |&source: &usize| {
                    !graph.copied.contains(&(source, target))
                        && !self.passed(source, target).is_empty()
                        && graph.is_linked(ir, source, target, None)
                };
                for source in (0..graph.nodes.len()).rev().filter(is_producer).collect::<Vec<_>>() {
                    let consumers = |&memref: &Value| self.graph.dependents(ir, source, Some(memref)).count();
                    let is_wanted = self.passed(source, target).iter().all(|memref| consumers(memref) <= max_consumers);
                    if let Some(nests) = self.nests(ir, [source, target]).filter(|_| is_wanted) {
                        let verdict = self.fuse_producer(ir, [source, target], nests);
                        self.record([source, target], verdict);
                    }
                }
                if ir.revision() == revision {
                    break;
                }
            }
        }
    }

    /// The memrefs that `source` stores to and `target` loads from.
    fn passed(&self, source: usize, target: usize) -> Values {
        let mut memrefs = self.graph.nodes[source].memrefs(true);
        memrefs.retain(|&mut memref| self.graph.nodes[target].affine(memref, false).next().is_some());
        memrefs
    }

    fn fuse_producer(&mut self, ir: &mut Ir, nodes @ [source, target]: [usize; 2], nests: [ForOp; 2]) -> Verdict {
        let point = self.graph.meeting_point(ir, source, target)?;
        let (slice, fate) = self.choose_slice(ir, nodes, nests)?;
        let mut private = self.passed(source, target);
        private.retain(|&mut memref| self.may_be_private(ir, nodes, memref, fate));
        let private: Vec<_> = private.into_iter().map(|memref| (memref, self.is_blank(ir, nests, memref))).collect();
        self.graph.pass_on_copies(ir, source, target);
        slice.insert(ir);
        ir.move_to(slice.target, InsertionPoint::before(point));
        private.into_iter().for_each(|(memref, is_blank)| _ = self.privatize(ir, &slice, memref, is_blank));
        match fate {
            Fate::Kept => _ = self.graph.copied.insert((source, target)),
            Fate::Moved | Fate::Pruned => ir.erase(slice.source),
        }
        nodes.into_iter().for_each(|node| self.graph.refresh(ir, node));
        Ok(())
    }

    /// The deepest slice that is legal and worth its cost, and what becomes of the source.
    fn choose_slice(&self, ir: &Ir, nodes: [usize; 2], nests: [ForOp; 2]) -> Verdict<(Slice, Fate)> {
        let [source, target] = nodes;
        let [ours, theirs] = nodes.map(|node| &self.graph.nodes[node].accesses);
        [ours, theirs].into_iter().try_for_each(|accesses| check_size(ir, accesses))?;
        let passed = self.passed(source, target);
        let is_passed = |access: &Access| passed.iter().any(|&memref| access.is_affine_on(memref));
        let stores: Vec<_> = ours.iter().filter(|access| access.is_write && access.subscripts.is_some()).collect();
        let producing: Vec<_> = stores.iter().copied().filter(|store| is_passed(store)).collect();
        let using: Vec<_> = theirs.iter().filter(|access| access.subscripts.is_some()).collect();
        let consuming: Vec<_> = theirs.iter().filter(|access| is_passed(access)).cloned().collect();
        let is_needed = self.graph.dependents(ir, source, None).any(|node| node != target)
            || ours.iter().any(|access| access.is_write && access.memref.is_none_or(|memref| self.escapes(ir, memref)));
        let cut = |depth| {
            let mut slice = Slice::new(ir, nests, &stores, &using, depth)?;
            slice.keep_whole_from(|repeated| !repeated.initial(ir).is_empty());
            slice.check_range(ir).map(|()| slice)
        };
        let fate_if_partial = if is_needed { Fate::Kept } else { Fate::Pruned };
        self.deepest(ir, nodes, (&producing, self.deepest_host(ir, nests[1], &consuming)?), &cut, &|slice| {
            let fate = if slice.is_complete(ir) { Fate::Moved } else { fate_if_partial };
            slice.check_source(ir, self.memory, ours, fate)?;
            slice.check_target(ir, self.memory, ours, theirs).map(|()| (slice, fate))
        })
    }

    /// How many loops of `target` hold all of `consuming`, and carry no dependence among those.
    fn deepest_host(&self, ir: &Ir, target: ForOp, consuming: &[Access]) -> Verdict<usize> {
        let mut loops = consuming.first().map_or_else(Vec::new, |access| loops_around(ir, access.op));
        loops.retain(|repeated| consuming.iter().all(|access| repeated.contains(ir, access.op)));
        let mut depth = Err("it has nothing that the other reads".into());
        for repeated in loops {
            match carried_by(ir, self.memory, consuming, repeated) {
                Err(reason) => return depth.or(Err(reason)),
                Ok(()) if target.contains(ir, *repeated) => depth = Ok(loops_within(ir, target, *repeated).len() + 1),
                Ok(()) => {}
            }
        }
        depth
    }

    /// Whether what is stored to `memref` may be seen by anything but later affine loads in the block.
    fn escapes(&self, ir: &Ir, memref: Value) -> bool {
        let block = self.graph.block;
        let users = memref.users(ir).filter(|user| !user.is::<PrefetchOp>(ir));
        let own = |user| {
            Access::affine(ir, user)
                .filter(|access| access.memref == Some(memref) && ancestor_in(ir, block, user).is_some())
        };
        let Some(accesses) = users.map(own).collect::<Option<Vec<_>>>() else { return true };
        let Some(allocation) = memref.defining_op(ir).filter(|&op| allocation_of(ir, memref) == Some(op)) else {
            return true;
        };
        // A buffer from outside outlasts this run of the block, and the next might read it.
        ancestor_in(ir, block, allocation).is_none()
            && accesses.iter().any(|load| !load.is_write && !is_overwritten_before(ir, load, &accesses, block))
    }

    /// Whether nothing but the target needs what its copy of the source stores to `memref`.
    fn may_be_private(&self, ir: &Ir, [source, target]: [usize; 2], memref: Value, fate: Fate) -> bool {
        let graph = &self.graph;
        let is_read_later = |node| {
            (0..graph.nodes.len()).any(|later| later != target && graph.is_linked(ir, node, later, Some(memref)))
        };
        let is_written_elsewhere = fate == Fate::Kept && !graph.nodes[target].writes(memref);
        (is_written_elsewhere || !self.escapes(ir, memref))
            && !graph.has_earlier_writer(ir, source, memref)
            && !is_read_later(target)
            && (fate == Fate::Kept || !is_read_later(source))
    }

    /// Whether `memref` holds nothing but what the two `nests` store to it.
    fn is_blank(&self, ir: &Ir, nests: [ForOp; 2], memref: Value) -> bool {
        let is_harmless = |user| {
            nests.iter().any(|nest| nest.contains(ir, user))
                || Access::affine(ir, user).is_some_and(|load| !load.is_write)
        };
        memref.parent_block(ir) == Some(self.graph.block)
            && !self.escapes(ir, memref)
            && memref.users(ir).all(is_harmless)
    }
}

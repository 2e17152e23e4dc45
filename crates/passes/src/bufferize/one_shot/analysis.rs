//! Decides which operands may use their tensor's buffer, and which need a copy.
//!
//! Every tensor starts with a buffer of its own. Then, from the last operation to the first, the
//! buffer of each operand is merged with that of the result it gives, unless a write would then land
//! between the definition of some tensor and a read of it.

use terrace_dialects::bufferization::{MaterializeInDestinationOp, ToBufferOp, ToTensorOp, WRITABLE};
use terrace_dialects::func::FuncOp;
use terrace_dialects::tensor::ParallelInsertSliceOp;
use terrace_dialects::{arith, scf};
use terrace_ir::Use;
use terrace_ir::prelude::*;

use super::conflict::Conflict;
use super::lineage::{Lineages, inserted_slice};
use super::options::Options;
use super::roles::{Roles, is_elementwise, tensor_operands};
use super::summary::{Summaries, argument_attribute};
use super::tenancy::{Lease, Tenancy};
use super::timeline::Timeline;
use crate::bufferize::partition::Partition;

/// The decisions for one function.
pub struct Analysis<'a> {
    pub options: &'a Options,
    pub timeline: Timeline,
    pub roles: Roles,
    pub lineages: Lineages,
    /// Which tensors may share a buffer.
    pub buffers: Partition,
    /// The operands that need a buffer of their own, and why.
    pub conflicts: HashMap<Use, Conflict>,
    /// By the leader of each set of `buffers`.
    tenancies: HashMap<Value, Tenancy>,
}

impl<'a> Analysis<'a> {
    /// Gathers the facts about `unit`, and decides nothing yet.
    pub fn new(ir: &Ir, unit: Operation, options: &'a Options, summaries: &Summaries) -> Self {
        let timeline = Timeline::new(ir, unit);
        let roles = Roles::new(ir, &timeline.postorder, options, summaries);
        let lineages = Lineages::new(ir, &timeline, &roles);
        let (buffers, conflicts, tenancies) = Default::default();
        Self { options, timeline, roles, lineages, buffers, conflicts, tenancies }
    }

    /// Decides that every write needs a copy.
    pub fn copying_every_write(mut self, ir: &Ir) -> Self {
        let writers =
            self.timeline.postorder.iter().filter(|op| !op.is::<ToBufferOp>(ir) && !op.is::<ParallelInsertSliceOp>(ir));
        let written = writers.flat_map(|&op| tensor_operands(ir, op)).filter(|&operand| self.roles.of(operand).writes);
        self.conflicts.extend(written.map(|operand| (operand, Conflict::Unexamined)));
        self
    }

    /// Decides for each operand.
    ///
    /// # Errors
    /// If a `bufferization.materialize_in_destination` cannot write to its destination.
    pub fn decide(&mut self, ir: &Ir, summaries: &Summaries) -> Result {
        let mut order = self.timeline.postorder.clone();
        for &op in &order {
            self.add_reads(ir, op, summaries);
        }
        if !self.options.is_top_down {
            order.reverse();
        }
        let mut operands: Vec<_> = order.into_iter().flat_map(|op| tensor_operands(ir, op)).collect();
        // Those without a choice go first, and of them those that cannot cause a conflict.
        operands.sort_by_key(
            |&operand| if self.roles.of(operand).is_fixed { u8::from(self.roles.of(operand).writes) } else { 2 },
        );
        for operand in operands {
            let (op, own) = (operand.owner(ir), self.own_demands(ir, operand));
            match self.conflict(ir, operand, &own) {
                Some(conflict) if op.is::<MaterializeInDestinationOp>(ir) => {
                    return Err(op.error(
                        ir,
                        format_args!("cannot write to its destination: {}", conflict.describe(ir, operand)),
                    ));
                }
                Some(conflict) if !self.roles.of(operand).is_fixed => _ = self.conflicts.insert(operand, conflict),
                _ => self.put_in_place(ir, operand, own),
            }
        }
        Ok(())
    }

    /// What is asked of the buffer of a tensor that is an operand or a result.
    pub fn tenancy(&self, tensor: Value) -> Option<&Tenancy> {
        self.tenancies.get(&self.buffers.leader(tensor))
    }

    /// Whether something writes in place to the buffer of a tensor.
    pub fn is_written(&self, tensor: Value) -> bool {
        self.tenancy(tensor).is_some_and(|tenancy| !tenancy.writes.is_empty())
    }

    fn add_reads(&mut self, ir: &Ir, op: Operation, summaries: &Summaries) {
        for operand in tensor_operands(ir, op) {
            let (role, lineage) = (self.roles.of(operand), self.lineages.of(ir, operand));
            let lease = (role.reads && !lineage.is_undefined).then(|| self.lease(ir, operand));
            self.tenancy_mut(ir, operand.value(ir)).leases.extend(lease);
            role.alias.into_iter().for_each(|alias| _ = self.tenancy_mut(ir, alias));
        }
        for (result, sibling, is_foreign) in summaries.results(ir, op) {
            if is_foreign {
                self.tenancy_mut(ir, result).absorb(Tenancy { read_only: Some(result), ..Tenancy::default() });
            }
            self.merge(ir, result, sibling);
        }
    }

    fn lease(&self, ir: &Ir, operand: Use) -> Lease {
        let op = operand.owner(ir);
        // Nothing tells how long the buffer that `to_buffer` gives is read for.
        let last = op.parent_block(ir).and_then(|block| block.last(ir)).filter(|_| op.is::<ToBufferOp>(ir));
        let (birth, end) = (self.timeline.birth(ir, operand.value(ir)), self.timeline.span(last.unwrap_or(op)).end);
        let cycle = self.timeline.repetition(ir, op, self.lineages.of(ir, operand).written_at);
        let mut lease = Lease::new(operand, birth, cycle.as_ref().map_or(end, |cycle| cycle.end));
        lease.repeats_from = cycle.map_or(lease.repeats_from, |cycle| cycle.start);
        lease
    }

    /// The write that an operand adds by being in place. No other may come while it lasts.
    fn own_demands(&self, ir: &Ir, operand: Use) -> Tenancy {
        let (span, mut own) =
            (self.timeline.span(operand.owner(ir)), Tenancy { since: u32::MAX, ..Tenancy::default() });
        if self.roles.of(operand).writes {
            let mut lease = Lease::new(operand, span.start - 1, span.end);
            lease.is_for_writing = true;
            own.leases.insert(lease);
            own.writes.insert((span.start, Some(operand)));
        }
        own
    }

    fn conflict(&self, ir: &Ir, operand: Use, own: &Tenancy) -> Option<Conflict> {
        let (op, role, tensor) = (operand.owner(ir), self.roles.of(operand), operand.value(ir));
        if role.writes && !self.options.converts(ir, op) && op.result_types(ir).iter().any(|ty| ty.is_tensor(ir)) {
            return Some(Conflict::Unexamined);
        }
        let alias = role.alias.filter(|&alias| self.buffers.leader(alias) != self.buffers.leader(tensor));
        let parties: SmallVec<[&Tenancy; 3]> =
            [Some(own), self.tenancy(tensor), alias.and_then(|alias| self.tenancy(alias))]
                .into_iter()
                .flatten()
                .collect();
        let is_written = parties.iter().any(|party| !party.writes.is_empty());
        if let Some(read_only) = parties.iter().find_map(|party| party.read_only).filter(|_| is_written) {
            return Some(Conflict::ReadOnly(read_only));
        }
        // The lineage of a block's argument is not followed back, so a branch answers for its writes.
        let may_write = role.writes || !op.successors(ir).is_empty();
        if may_write
            && self.options.checks_threads
            && self.timeline.fork(ir, op) > Some(self.lineages.of(ir, operand).written_at)
        {
            return Some(Conflict::Threads);
        }
        let matters = |lease: &Lease, write| !self.is_harmless(ir, lease, write);
        let pairs = [(0, 1), (1, 0), (0, 2), (2, 0), (1, 2), (2, 1)].into_iter();
        let (lease, write) =
            pairs.into_iter().find_map(|(a, b)| parties.get(a)?.broken_by(parties.get(b)?, &matters))?;
        let (reader, writer) = (lease.holder().owner(ir), write.owner(ir));
        Some(match lease.is_for_writing {
            true => Conflict::Writes(reader, writer),
            false => {
                Conflict::Read { reader, writer, is_repeated: self.timeline.span(writer).start >= lease.repeats_from }
            }
        })
    }

    /// Whether a write that falls within a lease leaves alone all that its holder needs.
    fn is_harmless(&self, ir: &Ir, lease: &Lease, write: Use) -> bool {
        let (read, writer) = (lease.holder(), write.owner(ir));
        let reader = read.owner(ir);
        if lease.is_for_writing || self.timeline.span(writer).start >= lease.repeats_from {
            return lease.is_for_writing && read == write;
        }
        let is_same_view = || self.lineages.of(ir, read).ancestor == self.lineages.of(ir, write).ancestor;
        read == write
            || reader == writer && is_elementwise(ir, read, write) && is_same_view()
            || self.lineages.put_back(ir, writer) == Some(read.value(ir))
            || self.is_replaced_anyway(ir, read, write)
            || self.timeline.are_exclusive(ir, reader, writer)
    }

    /// An insertion does not need the part of its destination that it, or another of its thread, replaces.
    fn is_replaced_anyway(&self, ir: &Ir, read: Use, write: Use) -> bool {
        let reader = read.owner(ir);
        if inserted_slice(ir, reader).is_none() || !self.roles.of(read).writes {
            return false;
        }
        let replaces = |insertion: Operation| {
            insertion == write.owner(ir) || self.lineages.lies_within(ir, write.value(ir), insertion)
        };
        match reader.parent_op(ir).filter(|parent| parent.is::<scf::InParallelOp>(ir)) {
            Some(thread) => thread.children(ir).any(replaces),
            None => replaces(reader),
        }
    }

    fn put_in_place(&mut self, ir: &Ir, operand: Use, own: Tenancy) {
        self.tenancy_mut(ir, operand.value(ir)).absorb(own);
        if let Some(alias) = self.roles.of(operand).alias {
            self.merge(ir, operand.value(ir), alias);
        }
    }

    fn merge(&mut self, ir: &Ir, a: Value, b: Value) {
        if self.buffers.leader(a) != self.buffers.leader(b) {
            let [mut merged, other] = [a, b].map(|tensor| std::mem::take(self.tenancy_mut(ir, tensor)));
            merged.absorb(other);
            self.buffers.join(a, b);
            self.tenancies.insert(self.buffers.leader(a), merged);
        }
    }

    fn tenancy_mut(&mut self, ir: &Ir, tensor: Value) -> &mut Tenancy {
        self.tenancies.entry(self.buffers.leader(tensor)).or_insert_with(|| {
            let is_foreign = tensor.defined_by::<arith::ConstantOp>(ir).is_some() || is_borrowed(ir, tensor);
            let since = if is_foreign { 0 } else { self.timeline.birth(ir, tensor) };
            Tenancy {
                read_only: (!is_writable(ir, tensor, self.options)).then_some(tensor),
                since,
                ..Tenancy::default()
            }
        })
    }
}

/// Whether a tensor is in a buffer that the program handed over. Without `restrict` it is in a copy.
fn is_borrowed(ir: &Ir, tensor: Value) -> bool {
    tensor.defined_by::<ToTensorOp>(ir).is_some_and(|op| op.restrict(ir))
}

fn is_writable(ir: &Ir, tensor: Value, options: &Options) -> bool {
    let Some(op) = tensor.defining_op(ir).or_else(|| tensor.argument_of(ir)?.parent_op(ir)) else { return false };
    let is_entry = tensor.argument_of(ir).is_some_and(|block| block.is_entry(ir));
    let by_kind = if let Some(function) = op.cast::<FuncOp>(ir).filter(|_| is_entry) {
        argument_attribute(ir, function, tensor.position(ir), WRITABLE).and_then(|flag| flag.as_bool(ir)) != Some(false)
    } else if let Some(op) = op.cast::<ToTensorOp>(ir) {
        op.writable(ir) || !op.restrict(ir)
    } else if op.is::<scf::ForallOp>(ir) && is_entry {
        // An output that no thread inserts into comes out as it went in.
        tensor
            .users(ir)
            .any(|user| user.cast::<ParallelInsertSliceOp>(ir).is_some_and(|insert| insert.dest(ir) == tensor))
    } else {
        !op.is::<arith::ConstantOp>(ir)
    };
    by_kind && options.converts(ir, op)
}

//! Finds the loops of a block that can be cut into the same tiles, and run tile by tile.

use terrace_dialects::memref::DeallocOp;
use terrace_dialects::scf::ForOp;
use terrace_ir::declare::Effect;
use terrace_ir::prelude::*;

use crate::analysis::{Access, Aliases, is_independent, is_plain, shared_accesses};
use crate::optimize::buffers::is_check;

/// Accesses are compared in pairs, so a group has at most this many.
const MAX_ACCESSES: usize = 256;
/// How many groups are waiting for more loops at a time.
const MAX_OPEN: usize = 4;

/// Loops with the same bounds and independent iterations, which pass data only between iterations of the same number.
/// All can move down to the last.
pub struct Group {
    pub loops: Vec<ForOp>,
    /// Each access, with the counter of its loop.
    pub accesses: Vec<(Access, Value)>,
    /// What must be freed after the last loop, and now is before it.
    pub releases: Vec<DeallocOp>,
}

impl Group {
    /// The groups of a block. A loop with independent iterations is in one, if only by itself.
    pub fn all_in(ir: &Ir, aliases: &Aliases, block: Block) -> Vec<Self> {
        let (mut open, mut closed) = (Vec::<Self>::new(), Vec::new());
        for op in block.operations(ir).filter(|op| !op.has_no_effects(ir)) {
            if let Some(release) = op.cast::<DeallocOp>(ir) {
                let uses = |group: &&mut Self| !group.commutes_with(ir, aliases, op);
                open.iter_mut().filter(uses).for_each(|group| group.releases.push(release));
                continue;
            }
            let mut new = op.cast(ir).and_then(|repeated| Self::of(ir, aliases, repeated));
            let host = new.as_ref().and_then(|new| open.iter().position(|group| group.admits(ir, aliases, new)));
            let host = host.map(|position| open.remove(position));
            closed.extend(open.extract_if(.., |group| !group.commutes_with(ir, aliases, op)));
            if let Some((mut host, new)) = host.and_then(|host| Some((host, new.take()?))) {
                host.loops.extend(new.loops);
                host.accesses.extend(new.accesses);
                open.push(host);
            }
            open.extend(new);
            closed.extend(open.drain(..open.len().saturating_sub(MAX_OPEN)));
        }
        closed.append(&mut open);
        closed
    }

    fn of(ir: &Ir, aliases: &Aliases, repeated: ForOp) -> Option<Self> {
        let accesses = is_plain(ir, repeated).then(|| shared_accesses(ir, repeated).ok())??;
        is_independent(ir, aliases, &accesses, repeated, repeated).then(|| Self {
            loops: vec![repeated],
            accesses: accesses.into_iter().map(|access| (access, repeated.induction_variable(ir))).collect(),
            releases: Vec::new(),
        })
    }

    fn admits(&self, ir: &Ir, aliases: &Aliases, new: &Self) -> bool {
        let bounds = |group: &Self| {
            [group.loops[0].lower_bound(ir), group.loops[0].upper_bound(ir)].map(|bound| FoldResult::of(ir, bound))
        };
        let is_aligned = |(ours, first): &(Access, Value), (theirs, second): &(Access, Value)| {
            !ours.may_conflict(ir, aliases, theirs)
                || ours.memref == theirs.memref
                    && Aliases::is_injective(ir, ours.memref)
                    && ours.indices.iter().zip(&theirs.indices).any(|indices| indices == (first, second))
        };
        bounds(self) == bounds(new)
            && self.accesses.len() + new.accesses.len() <= MAX_ACCESSES
            && self.accesses.iter().all(|ours| new.accesses.iter().all(|theirs| is_aligned(ours, theirs)))
    }

    /// Whether the loops may run after `op`. If that stops the run, only what they wrote to globals would be missed.
    fn commutes_with(&self, ir: &Ir, aliases: &Aliases, op: Operation) -> bool {
        op.all_effects(ir, &|op, effect, target| {
            self.accesses.iter().all(|(access, _)| match target {
                _ if effect == Effect::Allocate || effect == Effect::Read && access.stored.is_none() => true,
                Some(target) => !aliases.may_alias(ir, target, access.memref),
                None => is_check(ir, op) && (access.stored.is_none() || aliases.starts_unique(ir, access.memref)),
            })
        })
    }
}

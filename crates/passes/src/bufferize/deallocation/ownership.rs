//! Follows the ownership of buffers through each block, and from one to the next.
//!
//! A region owns nothing from outside itself: the block around it keeps a whole family of buffers
//! until the last use of any of them.

use terrace_dialects::cf::BranchOp;
use terrace_dialects::func::{FuncOp, ReturnOp};
use terrace_ir::builtin::UnrealizedConversionCastOp;
use terrace_ir::pass::prelude::*;

use super::liveness::Liveness;
use super::release::{self, Held, Owned};
use crate::bufferize::contracts::Convention;
use crate::bufferize::passing::{operand_uses, ordered_blocks};
use crate::bufferize::sharing::{Origin, Sharing};

/// Frees the managed buffers of a function.
pub fn insert_releases(ir: &mut Ir, function: FuncOp, sharing: &Sharing, convention: Convention) {
    // Nothing can be passed along a branch that is not known.
    let is_opaque = |op: Operation| {
        let is_branch =
            op.parent_region(ir).is_some_and(|region| region.only_block(ir).is_none()) && op.next(ir).is_none();
        is_branch && !op.has(ir, Traits::TERMINATOR)
    };
    if function.preorder(ir).any(is_opaque) {
        return;
    }
    let liveness = Liveness::new(ir, function, sharing);
    let mut owner = Owner { sharing, liveness, convention, inherited: HashMap::default(), extended: Vec::new() };
    owner.regions(ir, *function);
    // The analysis knows operations by their results, so none is replaced until now.
    owner.extended.into_iter().for_each(|(op, flags)| add_results(&mut Builder::rewriting(ir, op), op, flags));
}

struct Owner<'a> {
    sharing: &'a Sharing,
    liveness: Liveness,
    convention: Convention,
    /// What a conditional branch hands to each of its successors, which have no other predecessor.
    inherited: HashMap<Block, Vec<Held>>,
    /// The operations that are to get flags as results, each with a cast that stands in for those.
    extended: Vec<(Operation, Operation)>,
}

impl Owner<'_> {
    fn regions(&mut self, ir: &mut Ir, op: Operation) {
        for region in op.regions(ir).to_vec() {
            ordered_blocks(ir, region).into_iter().for_each(|block| _ = self.block(ir, block));
        }
    }

    fn block(&mut self, ir: &mut Ir, block: Block) -> Option<()> {
        let (operations, end): (Vec<_>, _) = (block.operations(ir).collect(), block.terminator(ir)?);
        let mut held = self.inherited.remove(&block).unwrap_or_else(|| self.receive(ir, block));
        let kept = self.kept(ir, end);
        let outlasting: HashSet<_> = kept.iter().map(|&memref| self.sharing.families.leader(memref)).collect();
        let mut due = HashMap::<Operation, Vec<Held>>::default();
        let mut lasting = Vec::new();
        for (position, &op) in operations.iter().enumerate() {
            for buffer in held.drain(..) {
                let family = self.sharing.families.leader(buffer.base);
                let last = self.liveness.last_user(block, family).filter(|last| !last.is_before(ir, op));
                match outlasting.contains(&family) || self.convention == Convention::OwnedResults {
                    true => lasting.push(buffer),
                    // Nothing comes after the regions of a terminator.
                    false if last == Some(end) && !end.regions(ir).is_empty() => {}
                    false => {
                        due.entry(last.map_or(op, |last| following(ir, &operations, last))).or_default().push(buffer)
                    }
                }
            }
            for buffer in due.remove(&op).unwrap_or_default() {
                release::free(&mut Builder::rewriting(ir, op), buffer);
            }
            if !op.is::<FuncOp>(ir) {
                self.regions(ir, op);
            }
            if let Some(&next) = operations.get(position + 1) {
                held = self.produce(&mut Builder::rewriting(ir, op).at(InsertionPoint::before(next)), op);
            }
        }
        self.leave(&mut Builder::rewriting(ir, end), end, lasting, kept);
        Some(())
    }

    /// Adds a flag for each argument of a block, and for each base from an earlier one, that may or may not be owned.
    fn receive(&self, ir: &mut Ir, block: Block) -> Vec<Held> {
        let merged = block.arguments(ir).iter().copied().filter(|&argument| self.is_merged(argument));
        let bases: Values = self.liveness.live_in(block).iter().copied().chain(merged).collect();
        let hold = |base: Value| match self.sharing.origin(base) {
            Origin::Allocated => Held { base, owned: Owned::Yes },
            _ => Held { base, owned: Owned::If(ir.add_argument(block, Type::I1, base.location(ir))) },
        };
        bases.into_iter().map(hold).collect()
    }

    /// The buffers that `op` gives to its block.
    fn produce(&mut self, b: &mut Builder, op: Operation) -> Vec<Held> {
        let entering = self.passed_with_flags(b, op).into_iter().map(|_| Owned::No).collect::<Vec<_>>();
        pass_flags(&mut b.at(InsertionPoint::before(op)), op, &entering);
        let bases: Values = op
            .results(b)
            .filter(|&result| self.sharing.base(result) == result && self.sharing.is_managed(result))
            .collect();
        let types: Types = bases.iter().filter(|&&base| self.is_merged(base)).map(|_| Type::I1).collect();
        let stand_in =
            (!types.is_empty()).then(|| *UnrealizedConversionCastOp::build(b, &[]).returning(&types).finish());
        self.extended.extend(stand_in.map(|flags| (op, flags)));
        let mut flags = stand_in.map(|flags| flags.results(b)).into_iter().flatten();
        let hold = |base: Value| {
            let owned = match self.sharing.origin(base) {
                Origin::Allocated => Owned::Yes,
                Origin::Merged => Owned::If(flags.next()?),
                Origin::Returned(rivals, globals) => {
                    let mut rivals = rivals.clone();
                    rivals.extend(globals.iter().map(|&global| b.copy(*global, &mut Mapping::default()).result(b)));
                    release::is_none_of(b, base, &rivals)
                }
                _ => return None,
            };
            Some(Held { base, owned })
        };
        bases.into_iter().filter_map(hold).collect()
    }

    /// The memrefs that are needed after a block's terminator, and may take the ownership of a buffer along.
    fn kept(&self, ir: &Ir, end: Operation) -> Values {
        let live = end.successors(ir).iter().flat_map(|&next| self.liveness.live_in(next)).copied();
        match end.is::<ReturnOp>(ir) {
            true => end.operands(ir).iter().copied().filter(|value| value.ty(ir).is_memref(ir)).collect(),
            false => live.chain(self.passed_with_flags(ir, end)).collect(),
        }
    }

    /// Frees what is held and not kept, and tells the receivers of the rest whether they own it.
    fn leave(&mut self, b: &mut Builder, end: Operation, held: Vec<Held>, mut kept: Values) {
        if !end.successors(b).is_empty() && !end.is::<BranchOp>(b) {
            return self.inherited.extend(end.successors(b).iter().map(|&next| (next, held.clone())));
        }
        let mut flags = match self.convention {
            Convention::AsWritten => release::settle(b, self.sharing, &held, &kept),
            Convention::OwnedResults => {
                if end.is::<ReturnOp>(b) {
                    kept = release::own_results(b, self.sharing, &held, end);
                }
                release::defer(b, &held, &kept)
            }
        };
        if !end.is::<ReturnOp>(b) {
            let live = end.successors(b).first().map_or(&[][..], |&next| self.liveness.live_in(next));
            let mut is_flagged = live.iter().map(|&base| *self.sharing.origin(base) != Origin::Allocated);
            flags.retain(|_| is_flagged.next().unwrap_or(true));
            pass_flags(b, end, &flags);
        }
    }

    fn passed_with_flags(&self, ir: &Ir, op: Operation) -> Values {
        let has_flag =
            |operand: &_| self.sharing.receivers.get(operand).is_some_and(|&receiver| self.is_merged(receiver));
        operand_uses(ir, op).into_iter().filter(has_flag).map(|operand| operand.value(ir)).collect()
    }

    fn is_merged(&self, memref: Value) -> bool {
        self.sharing.base(memref) == memref
            && *self.sharing.origin(memref) == Origin::Merged
            && self.sharing.is_managed(memref)
    }
}

/// The operation that followed `op` before any was added, or `op` if it is the last.
fn following(ir: &Ir, operations: &[Operation], op: Operation) -> Operation {
    let position = operations.partition_point(|earlier| earlier.is_before(ir, op));
    operations.get(position + 1).copied().unwrap_or(op)
}

fn pass_flags(b: &mut Builder, op: Operation, flags: &[Owned]) {
    if !flags.is_empty() {
        let values: Values = flags.iter().map(|flag| flag.value(b)).collect();
        let (group, count) = (op.declaration(b).operands.len() - 1, op.operands(b).len());
        b.splice_operands(op, group, count..count, &values);
    }
}

fn add_results(b: &mut Builder, op: Operation, flags: Operation) {
    let (mut state, count) = (op.state(b), op.results(b).len());
    state.result_types.extend(flags.result_types(b));
    let results = b.rebuild(op, state).results(b).to_values();
    b.replace(op, &results[..count]);
    b.replace(flags, &results[count..]);
}

//! Where each tensor comes from. None of this depends on which operands end up being copied.

use terrace_dialects::bufferization::{AllocTensorOp, MaterializeInDestinationOp};
use terrace_dialects::shaped::MixedSlice;
use terrace_dialects::tensor::{EmptyOp, ExtractSliceOp, InsertSliceOp, ParallelInsertSliceOp};
use terrace_dialects::ub::PoisonOp;
use terrace_ir::Use;
use terrace_ir::prelude::*;

use super::roles::{Roles, tensor_operands};
use super::timeline::{Time, Timeline};
use crate::bufferize::passing::is_call;

/// What is known of one tensor.
#[derive(Clone, Copy)]
pub struct Lineage {
    /// When its elements were last written, looking through views.
    pub written_at: Time,
    /// Whether they have never been.
    pub is_undefined: bool,
    /// The earliest tensor that it is a later state of.
    pub ancestor: Value,
    /// The nearest slice that it descends from.
    slice: Option<ExtractSliceOp>,
}

/// The lineage of every tensor in a function.
pub struct Lineages {
    known: HashMap<Value, Lineage>,
    /// The operands whose buffer each result may be in.
    sources: HashMap<Value, SmallVec<[Use; 2]>>,
}

impl Lineages {
    pub fn new(ir: &Ir, timeline: &Timeline, roles: &Roles) -> Self {
        let mut lineages = Self { known: HashMap::default(), sources: HashMap::default() };
        for &op in &timeline.postorder {
            for operand in tensor_operands(ir, op) {
                let (value, alias) = (operand.value(ir), roles.of(operand).alias);
                lineages.known.entry(value).or_insert_with(|| Lineage::fresh(ir, timeline, value));
                alias.into_iter().for_each(|alias| lineages.sources.entry(alias).or_default().push(operand));
            }
            for result in op.results(ir) {
                let inherited = lineages
                    .sources(result)
                    .iter()
                    .map(|&source| lineages.inherit(ir, timeline, roles, source, result));
                let common = inherited.reduce(|a, b| Lineage {
                    written_at: a.written_at.min(b.written_at),
                    is_undefined: a.is_undefined && b.is_undefined,
                    ancestor: if a.ancestor == b.ancestor { a.ancestor } else { result },
                    slice: a.slice.filter(|_| a.slice == b.slice),
                });
                lineages.known.extend(common.map(|lineage| (result, lineage)));
            }
        }
        lineages
    }

    /// The lineage of the tensor that an operand uses.
    pub fn of(&self, ir: &Ir, operand: Use) -> Lineage {
        self.known[&operand.value(ir)]
    }

    /// The operands whose buffer `result` may be in.
    pub fn sources(&self, result: Value) -> &[Use] {
        self.sources.get(&result).map_or(&[], |sources| sources)
    }

    /// Whether `tensor` lies within the slice that `insertion` replaces.
    pub fn lies_within(&self, ir: &Ir, tensor: Value, insertion: Operation) -> bool {
        let nearest = |tensor: Value| self.known.get(&tensor)?.slice;
        std::iter::successors(nearest(tensor), |slice| nearest(slice.source(ir)))
            .any(|slice| undoes(ir, insertion, slice))
    }

    /// The source of an insertion, if that only puts it back where it came from.
    pub fn put_back(&self, ir: &Ir, insertion: Operation) -> Option<Value> {
        let [source, dest] = *insertion.operands(ir).first_chunk()?;
        let lineage = self.known.get(&source)?;
        let is_home = match insertion.is::<MaterializeInDestinationOp>(ir) {
            true => lineage.ancestor == self.known.get(&dest)?.ancestor,
            false => undoes(ir, insertion, lineage.slice?),
        };
        is_home.then_some(source)
    }

    fn inherit(&self, ir: &Ir, timeline: &Timeline, roles: &Roles, source: Use, result: Value) -> Lineage {
        let (op, role) = (source.owner(ir), roles.of(source));
        let (old, new) = (self.of(ir, source), Lineage::fresh(ir, timeline, result));
        let is_opaque = is_call(ir, op) && !role.is_whole;
        Lineage {
            ancestor: if role.is_whole { old.ancestor } else { result },
            slice: op.cast(ir).or(old.slice.filter(|_| !is_opaque)),
            is_undefined: old.is_undefined && !role.writes && !is_opaque,
            written_at: if role.writes { new.written_at } else { old.written_at },
        }
    }
}

impl Lineage {
    fn fresh(ir: &Ir, timeline: &Timeline, tensor: Value) -> Self {
        let is_undefined = tensor.defining_op(ir).is_some_and(|op| op.is::<EmptyOp>(ir) || op.is::<PoisonOp>(ir))
            || tensor.defined_by::<AllocTensorOp>(ir).is_some_and(|op| op.copy(ir).is_none());
        Self { written_at: timeline.birth(ir, tensor), is_undefined, ancestor: tensor, slice: None }
    }
}

/// Whether `insertion` replaces just the elements that `extraction` takes.
fn undoes(ir: &Ir, insertion: Operation, extraction: ExtractSliceOp) -> bool {
    let are_equal =
        |(a, b): (FoldResult, FoldResult)| a == b || a.as_integer(ir).is_some() && a.as_integer(ir) == b.as_integer(ir);
    inserted_slice(ir, insertion).is_some_and(|(dest, slice)| {
        dest == extraction.source(ir) && slice.entries().zip(extraction.mixed_slice(ir).entries()).all(are_equal)
    })
}

/// The destination of `tensor.insert_slice` or `tensor.parallel_insert_slice`, and the part that is replaced.
pub fn inserted_slice(ir: &Ir, op: Operation) -> Option<(Value, MixedSlice)> {
    let parallel = || op.cast::<ParallelInsertSliceOp>(ir).map(|op| (op.dest(ir), op.mixed_slice(ir)));
    op.cast::<InsertSliceOp>(ir).map(|op| (op.dest(ir), op.mixed_slice(ir))).or_else(parallel)
}

//! Canonical forms: round trips between tensors and buffers, needless clones, and shorter deallocations.

use terrace_ir::declare::Effect;
use terrace_ir::prelude::*;

use super::{AllocTensorOp, CloneOp, DeallocOp, ToBufferOp, ToTensorOp};
use crate::arith::ArithBuilder;
use crate::shaped::{ShapeBuilder, inline_constant_sizes, replace_with_cast, set_result_type};
use crate::{memref, tensor};

/// How many operations a pattern looks at to be sure that none is in its way.
const MAX_SEARCH: usize = 256;

/// Only if the two are neighbours is it certain that nothing has written to the buffer.
pub(super) fn fold_to_tensor(ir: &mut Ir, op: ToTensorOp) -> Option<Folded> {
    let tensor = op.buffer(ir).defined_by::<ToBufferOp>(ir).filter(|inverse| inverse.next(ir) == Some(*op))?.tensor(ir);
    (tensor.ty(ir) == op.result(ir).ty(ir)).then(|| tensor.into())
}

pub(super) fn fold_to_buffer(ir: &mut Ir, op: ToBufferOp) -> Option<Folded> {
    let buffer = op.tensor(ir).defined_by::<ToTensorOp>(ir)?.buffer(ir);
    (buffer.ty(ir) == op.buffer(ir).ty(ir)).then(|| buffer.into())
}

pub(super) fn skip_round_trip(b: &mut Builder, op: ToBufferOp) -> Option<()> {
    op.skip_round_trip(b, None)
}

pub(super) fn cast_buffer_instead(b: &mut Builder, op: ToBufferOp) -> Option<()> {
    let (source, old) = (op.tensor(b).defined_by::<tensor::CastOp>(b)?.source(b), op.buffer(b).ty(b));
    let ty = b.memref_type_with(source.ty(b).ranked_shape(b)?, old.element(b), old.layout(b), old.memory_space(b));
    b.set_operand_group(op, "tensor", &[source]);
    let buffer = op.buffer(b);
    set_result_type(b, buffer, ty);
    Some(())
}

/// The size of a tensor that was made from a buffer, or the other way round, is that of the original.
pub(crate) fn ask_counterpart_for_size(b: &mut Builder, op: Operation) -> Option<()> {
    let [source, index] = op.operand_array(b);
    let size = match (source.defined_by::<ToTensorOp>(b), source.defined_by::<ToBufferOp>(b)) {
        (Some(origin), _) => {
            let buffer = origin.buffer(b);
            memref::DimOp::build(b, buffer, index).value()
        }
        (_, origin) => {
            let tensor = origin?.tensor(b);
            tensor::DimOp::build(b, tensor, index).value()
        }
    };
    b.replace(op, &[size]);
    Some(())
}

/// A buffer that is only loaded from still has the elements of its tensor.
pub(crate) fn extract_instead_of_load(b: &mut Builder, op: memref::LoadOp) -> Option<()> {
    let (buffer, indices) = (op.memref(b), Values::from(op.indices(b)));
    let origin = buffer.defined_by::<ToBufferOp>(b)?;
    let only_looks = |(count, user): (usize, Operation)| {
        count < MAX_SEARCH && (user.is::<memref::LoadOp>(b) || user.is::<memref::DimOp>(b))
    };
    let tensor = (origin.read_only(b) || buffer.users(b).enumerate().all(only_looks)).then(|| origin.tensor(b))?;
    let element = tensor::ExtractOp::build(b, tensor, &indices).value();
    b.replace(op, &[element]);
    Some(())
}

pub(super) fn inline_allocated_sizes(b: &mut Builder, op: AllocTensorOp) -> Option<()> {
    (op.copy(b).is_none() && !op.result(b).ty(b).is_unranked(b)).then_some(())?;
    inline_constant_sizes(b, *op, "dynamic_sizes", op.dynamic_sizes(b).into())
}

pub(crate) fn take_allocated_size(b: &mut Builder, op: tensor::DimOp) -> Option<()> {
    let (alloc, dimension) = (op.source(b).defined_by::<AllocTensorOp>(b)?, op.dimension(b)?);
    let earlier = op.source(b).ty(b).shape(b)[..dimension].iter().filter(|&&size| size == DYNAMIC).count();
    let size = match alloc.copy(b) {
        _ if op.source(b).ty(b).shape(b)[dimension] != DYNAMIC => return None,
        Some(original) => b.dim(original, dimension),
        None => alloc.dynamic_sizes(b)[earlier],
    };
    b.replace(op, &[size]);
    Some(())
}

/// If a clone or its original is freed before anything else is, one buffer can serve for both.
pub(super) fn reuse_original(b: &mut Builder, op: CloneOp) -> Option<()> {
    let (input, output) = (op.input(b), op.output(b));
    if output.is_unused(b) {
        b.erase(op);
        return Some(());
    }
    let is_free = |op: &Operation| op.declaration(b).effects.iter().any(|&(effect, _)| effect == Effect::Free);
    let only_dealloc = |buffer: Value| match buffer.users(b).filter(is_free).collect::<Vec<_>>()[..] {
        [] => Some(None),
        [dealloc] => Some(Some(dealloc)),
        _ => None,
    };
    let deallocs = [only_dealloc(output)?, only_dealloc(memref::viewed(b, input))?];
    let [ours, theirs] = deallocs.map(|dealloc| dealloc.and_then(|dealloc| dealloc.parent_block(b)));
    let mut later = std::iter::successors(op.next(b), |op| op.next(b)).take(MAX_SEARCH);
    let first = later.find(|next| next.preorder(b).any(|inner| is_free(&inner)))?;
    let is_castable = input.ty(b) == output.ty(b) || memref::is_cast_compatible(b, input.ty(b), output.ty(b));
    (is_castable && ours != theirs && deallocs.contains(&Some(first)) && first.is::<memref::DeallocOp>(b))
        .then_some(())?;
    b.erase(first);
    replace_with_cast(b, op, input)
}

/// Lists each memref once, and leaves out those that are never freed.
pub(super) fn shorten_freed_list(b: &mut Builder, op: DeallocOp) -> Option<()> {
    let (mut memrefs, mut conditions, mut places) = (Values::new(), Values::new(), HashMap::default());
    for (memref, condition) in op.memrefs(b).to_vec().into_iter().zip(op.conditions(b).to_vec()) {
        let whole = memref.defined_by::<memref::ExtractStridedMetadataOp>(b).map(|metadata| metadata.source(b));
        let memref = whole.filter(|whole| whole.defined_by::<memref::AllocOp>(b).is_some()).unwrap_or(memref);
        match places.get(&memref) {
            _ if condition.constant_integer(b) == Some(0) => {}
            Some(&place) if conditions[place] == condition => {}
            Some(&place) => conditions[place] = b.ori(conditions[place], condition),
            None => {
                places.insert(memref, memrefs.len());
                memrefs.push(memref);
                conditions.push(condition);
            }
        }
    }
    (*memrefs != *op.memrefs(b)).then(|| op.set_freed(b, &memrefs, &conditions))
}

pub(super) fn retain_each_once(b: &mut Builder, op: DeallocOp) -> Option<()> {
    let (mut retained, mut places) = (Values::new(), HashMap::default());
    let place = |&memref: &Value| {
        *places.entry(memref).or_insert_with(|| {
            retained.push(memref);
            retained.len() - 1
        })
    };
    let places: Vec<_> = op.retained(b).iter().map(place).collect();
    let (memrefs, conditions) =
        (retained.len() < places.len()).then(|| (op.memrefs(b).to_vec(), op.conditions(b).to_vec()))?;
    let flags = DeallocOp::build(b, &memrefs, &conditions, &retained).finish().results(b);
    b.replace(op, &places.into_iter().map(|place| flags.get(place)).collect::<Values>());
    Some(())
}

pub(super) fn erase_empty_dealloc(b: &mut Builder, op: DeallocOp) -> Option<()> {
    let count = op.memrefs(b).is_empty().then(|| op.retained(b).len())?;
    let flags: Values = (0..count).map(|_| b.integer(Type::I1, 0)).collect();
    b.replace(op, &flags);
    Some(())
}

pub(super) fn erase_unused_allocation(b: &mut Builder, op: DeallocOp) -> Option<()> {
    let is_unused = |memref: &Value| memref.has_one_use(b) && memref.defined_by::<memref::AllocOp>(b).is_some();
    let place = op.memrefs(b).iter().position(is_unused)?;
    let (mut memrefs, mut conditions) = (op.memrefs(b).to_vec(), op.conditions(b).to_vec());
    let (alloc, _) = (memrefs.remove(place).defining_op(b)?, conditions.remove(place));
    op.set_freed(b, &memrefs, &conditions);
    b.erase(alloc);
    Some(())
}

impl DeallocOp {
    fn set_freed(self, ir: &mut Ir, memrefs: &[Value], conditions: &[Value]) {
        ir.set_operand_group(self, "memrefs", memrefs);
        ir.set_operand_group(self, "conditions", conditions);
    }
}

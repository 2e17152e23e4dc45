//! The memref type of each tensor's buffer.
//!
//! A view's layout follows from its source's. Where control flow joins buffers of different layouts,
//! the result has one that is only known at run time; a loop is gone over again if that happens.

use terrace_dialects::bufferization::{AllocTensorOp, BUFFER_LAYOUT, ToTensorOp};
use terrace_dialects::func::FuncOp;
use terrace_dialects::shaped::{MixedSlice, dropped_dimensions, static_numbers};
use terrace_dialects::{arith, memref, scf, tensor, vector};
use terrace_ir::Use;
use terrace_ir::pass::prelude::*;

use super::copies::StandIns;
use super::options::Options;
use super::roles::{destinations, is_view};
use super::summary::argument_attribute;
use crate::bufferize::passing::{Calls, ordered_children, passed};

/// The types for one function.
pub struct BufferTypes<'a> {
    pub options: &'a Options,
    pub calls: &'a Calls,
    stand_ins: &'a StandIns,
    known: HashMap<Value, Type>,
    receivers: HashMap<Use, SmallVec<[Value; 2]>>,
    /// The operations of which a block argument has changed its type since their regions were entered.
    unsettled: HashSet<Operation>,
}

impl<'a> BufferTypes<'a> {
    /// Infers the types inside `unit`. Functions have their new signatures already.
    ///
    /// # Errors
    /// If a memory space is not known, or differs between the paths to one place.
    pub fn new(
        ir: &Ir,
        unit: Operation,
        options: &'a Options,
        calls: &'a Calls,
        stand_ins: &'a StandIns,
    ) -> Result<Self> {
        let (known, receivers, unsettled) = Default::default();
        let mut types = Self { options, calls, stand_ins, known, receivers, unsettled };
        if let Some(function) = unit.cast::<FuncOp>(ir).filter(|_| options.converts(ir, unit)) {
            types
                .known
                .extend(function.body(ir).arguments(ir).iter().copied().zip(function.signature(ir).0.iter().copied()));
        }
        types.infer_inside(ir, unit)?;
        Ok(types)
    }

    /// The type of the buffer of `tensor`.
    pub fn of(&self, ir: &Ir, tensor: Value) -> Type {
        let assumed = || self.options.buffer_type(ir, tensor.ty(ir), self.options.assumes_identity);
        self.known.get(&tensor).copied().unwrap_or_else(assumed)
    }

    /// The type that an operand must have to be passed on to a block argument or a result.
    pub fn passed_as(&self, operand: Use) -> Option<Type> {
        self.known.get(self.receivers.get(&operand)?.first()?).copied()
    }

    fn infer_inside(&mut self, ir: &Ir, op: Operation) -> Result {
        let children = ordered_children(ir, op);
        loop {
            self.unsettled.remove(&op);
            children.iter().try_for_each(|&child| self.infer(ir, child))?;
            if !self.unsettled.contains(&op) {
                return Ok(());
            }
        }
    }

    fn infer(&mut self, ir: &Ir, op: Operation) -> Result {
        let has_tensors = op.operand_types(ir).iter().chain(&op.result_types(ir)).any(|ty| ty.is_tensor(ir));
        if let Some(op) = op.cast::<ToTensorOp>(ir) {
            self.known.insert(op.result(ir), op.buffer(ir).ty(ir));
        } else if (has_tensors || op.is::<scf::WhileOp>(ir)) && self.options.converts(ir, op) {
            for (operand, receiver) in passed(ir, op).into_iter().filter(|(_, receiver)| receiver.ty(ir).is_tensor(ir))
            {
                let receivers = self.receivers.entry(operand).or_default();
                receivers.extend((!receivers.contains(&receiver)).then_some(receiver));
            }
            self.infer_results(ir, op)?;
        }
        if op.regions(ir).is_empty() { Ok(()) } else { self.infer_inside(ir, op) }
    }

    fn infer_results(&mut self, ir: &Ir, op: Operation) -> Result {
        if op.has(ir, Traits::TERMINATOR) || op.has(ir, Traits::FORWARDS) || op.is::<vector::MaskOp>(ir) {
            for (position, &value) in op.operands(ir).iter().enumerate() {
                for receiver in self.receivers.get(&op.operand_use(ir, position)).cloned().unwrap_or_default() {
                    self.join(ir, op, receiver, self.of(ir, value))?;
                }
            }
        } else if let Some(select) = op.cast::<arith::SelectOp>(ir) {
            let mut choices = [select.true_value(ir), select.false_value(ir)].into_iter();
            return choices.try_for_each(|choice| self.join(ir, op, select.result(ir), self.of(ir, choice)));
        }
        let written: Types = destinations(ir, op).into_iter().map(|operand| self.of(ir, operand.value(ir))).collect();
        if let Some(forall) = op.cast::<scf::ForallOp>(ir) {
            self.known.extend(forall.shared(ir).iter().copied().zip(written.iter().copied()));
        }
        for (position, result) in op.results(ir).enumerate().filter(|(_, result)| result.ty(ir).is_tensor(ir)) {
            let ty = match self.calls.signature(ir, op) {
                Some((_, results)) => reshaped(ir, results[position], result.ty(ir)),
                None if !written.is_empty() => written[position],
                None if is_view(ir, op) => self.view_type(ir, op)?,
                None if op.has(ir, Traits::FORWARDS) || op.is::<vector::MaskOp>(ir) => continue,
                None => self.new_type(ir, op)?,
            };
            self.known.insert(result, ty);
        }
        Ok(())
    }

    fn join(&mut self, ir: &Ir, op: Operation, receiver: Value, ty: Type) -> Result {
        let old = *self.known.entry(receiver).or_insert(ty);
        let (ours, theirs) = (old.memory_space(ir), ty.memory_space(ir));
        ensure!(
            ir,
            op,
            ours == theirs,
            "joins buffers in different memory spaces: `{}` and `{}`",
            old.display(ir),
            ty.display(ir)
        );
        let joined = if old == ty { ty } else { memref_for(ir, ty, ours, false) };
        if joined != old {
            self.known.insert(receiver, joined);
            self.unsettled.extend(receiver.argument_of(ir).and_then(|block| block.parent_op(ir)));
        }
        Ok(())
    }

    fn new_type(&self, ir: &Ir, op: Operation) -> Result<Type> {
        let (result, alloc) = (op.result(ir), op.cast::<AllocTensorOp>(ir));
        let padded = op.cast::<tensor::PadOp>(ir).map(|pad| pad.source(ir));
        let like = self.stand_ins.get(&result).copied().or(padded).or_else(|| alloc?.copy(ir));
        let given = alloc.and_then(|alloc| alloc.memory_space(ir));
        ensure!(
            ir,
            op,
            given.is_some() || like.is_some() || self.options.has_default_space,
            "gives no way to infer a memory space"
        );
        let inherited = || {
            like.map_or_else(
                || self.options.default_space(ir, result.ty(ir)),
                |like| self.of(ir, like).memory_space(ir),
            )
        };
        Ok(memref_for(ir, result.ty(ir), given.or_else(inherited), true))
    }

    fn view_type(&self, ir: &Ir, op: Operation) -> Result<Type> {
        let (source, result) = (self.of(ir, op.operands(ir)[0]), op.result(ir).ty(ir));
        let row_major = memref_for(ir, result, source.memory_space(ir), true);
        let ty = if let Some(op) = op.cast::<tensor::ExtractSliceOp>(ir) {
            slice_type(ir, source, &op.mixed_slice(ir), result)
        } else if let Some(op) = op.cast::<tensor::ExpandShapeOp>(ir) {
            memref::expanded_type(ir, source, result.shape(ir), &op.groups(ir))
        } else if let Some(op) = op.cast::<tensor::CollapseShapeOp>(ir) {
            Some(collapsed_in_place(ir, source, &op.groups(ir)).unwrap_or(row_major))
        } else {
            Some(if op.is::<tensor::ReshapeOp>(ir) { row_major } else { reshaped(ir, source, result) })
        };
        ty.ok_or_else(|| {
            op.error(ir, format_args!("cannot take a view of `{}`, which has no strides", source.display(ir)))
        })
    }
}

impl Options {
    /// The signature that a function is to have.
    pub fn signature(&self, ir: &Ir, function: FuncOp) -> Type {
        let convert = |ty: Type| self.boundary_type(ir, ty);
        let input = |(position, &ty): (usize, &Type)| match argument_attribute(ir, function, position, BUFFER_LAYOUT) {
            Some(layout) if ty.is_tensor(ir) && !ty.is_unranked(ir) => {
                ir.memref_type_with(ty.shape(ir), ty.element(ir), Some(layout), self.default_space(ir, ty))
            }
            _ => convert(ty),
        };
        let (inputs, results) = function.signature(ir);
        let inputs: Types = inputs.iter().enumerate().map(input).collect();
        ir.function_type(&inputs, &results.iter().copied().map(convert).collect::<Types>())
    }

    /// What a value of type `ty` is passed to a function as.
    pub fn boundary_type(&self, ctx: &Context, ty: Type) -> Type {
        let convert = |types: &[Type]| types.iter().map(|&ty| self.boundary_type(ctx, ty)).collect::<Types>();
        match ty.as_function(ctx) {
            Some((inputs, results)) => ctx.function_type(&convert(inputs), &convert(results)),
            None if ty.is_tensor(ctx) => self.buffer_type(ctx, ty, self.has_identity_boundaries),
            None => ty,
        }
    }

    fn buffer_type(&self, ctx: &Context, tensor: Type, is_row_major: bool) -> Type {
        memref_for(ctx, tensor, self.default_space(ctx, tensor), is_row_major)
    }

    fn default_space(&self, ctx: &Context, tensor: Type) -> Option<Attribute> {
        tensor.encoding(ctx).filter(|_| self.encoding_is_space)
    }
}

/// A memref with the shape and elements of `like`, either row-major or with any strides and offset.
pub fn memref_for(ctx: &Context, like: Type, space: Option<Attribute>, is_row_major: bool) -> Type {
    let (element, space) = (like.element(ctx), space.filter(|space| space.as_integer(ctx) != Some(0)));
    let Some(shape) = like.ranked_shape(ctx) else { return ctx.ty(TypeKind::UnrankedMemRef { element, space }) };
    let layout = (!is_row_major).then(|| ctx.strided_attribute(&vec![DYNAMIC; shape.len()], DYNAMIC));
    ctx.memref_type_with(shape, element, layout, space)
}

/// The type of a slice of `buffer` that has the shape of `part`.
pub fn slice_type(ctx: &Context, buffer: Type, slice: &MixedSlice, part: Type) -> Option<Type> {
    let dropped = dropped_dimensions(&static_numbers(ctx, &slice.sizes), part.shape(ctx))?;
    buffer.strides_and_offset(ctx).map(|_| slice.result_type(ctx, buffer, &dropped))
}

/// The type of `source` collapsed, if no group of its dimensions can have gaps.
pub fn collapsed_in_place(ctx: &Context, source: Type, groups: &[Vec<usize>]) -> Option<Type> {
    let (strides, _) = source.strides_and_offset(ctx)?;
    let is_known = |group: &Vec<usize>| {
        group.len() < 2
            || group.iter().all(|&at| strides[at] != DYNAMIC)
                && group[1..].iter().all(|&at| source.shape(ctx)[at] != DYNAMIC)
    };
    memref::collapsed_type(ctx, source, groups).filter(|_| source.layout(ctx).is_none() || groups.iter().all(is_known))
}

/// `buffer` with as much of its shape known as `tensor` knows.
fn reshaped(ctx: &Context, buffer: Type, tensor: Type) -> Type {
    match tensor.ranked_shape(ctx).filter(|_| !buffer.is_unranked(ctx)) {
        Some(shape) => ctx.memref_type_with(shape, tensor.element(ctx), buffer.layout(ctx), buffer.memory_space(ctx)),
        None => memref_for(ctx, tensor, buffer.memory_space(ctx), false),
    }
}

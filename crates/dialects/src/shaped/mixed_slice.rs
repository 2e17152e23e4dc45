//! Slices as transforms compute with them.

use terrace_ir::declare::Declaration;
use terrace_ir::prelude::*;

use super::{Mixed, split_mixed, static_numbers};
use crate::{memref, tensor};

/// An offset, a size and a stride for each dimension, each a constant or a value.
#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub struct MixedSlice {
    /// Where it starts.
    pub offsets: Mixed,
    /// How many elements it takes.
    pub sizes: Mixed,
    /// The distance from each to the next.
    pub strides: Mixed,
}

impl MixedSlice {
    /// The slice whose strides are all 1.
    pub fn contiguous(ctx: &Context, offsets: &[FoldResult], sizes: &[FoldResult]) -> Self {
        Self {
            offsets: offsets.into(),
            sizes: sizes.into(),
            strides: smallvec![FoldResult::index(ctx, 1); sizes.len()],
        }
    }

    /// The slice whose offsets are all 0, too.
    pub fn leading(ctx: &Context, sizes: &[FoldResult]) -> Self {
        Self::contiguous(ctx, &vec![FoldResult::index(ctx, 0); sizes.len()], sizes)
    }

    /// The type of this slice of a tensor or strided memref, without the `dropped` dimensions.
    pub fn result_type(&self, ctx: &Context, source: Type, dropped: &[bool]) -> Type {
        let [offsets, sizes, strides] =
            [&self.offsets, &self.sizes, &self.strides].map(|list| static_numbers(ctx, list));
        let shape = kept(&sizes, dropped);
        let layout = memref::subview_type(ctx, source, &offsets, &sizes, &strides);
        match layout.and_then(|ty| ty.strides_and_offset(ctx)) {
            Some((strides, offset)) => memref::strided(ctx, source, &shape, &kept(&strides, dropped), offset),
            None => tensor::with_shape(ctx, source, &shape),
        }
    }

    /// Makes these the lists of `op`, in place. Its types stay as they are.
    pub fn assign_to(&self, ir: &mut Ir, op: Operation) {
        for (group, attribute, list) in self.fields() {
            let (values, numbers) = split_mixed(ir, list);
            ir.set_operand_group(op, group, &values);
            ir.set_attribute(op, attribute, &numbers[..]);
        }
    }

    /// An operation that takes `operands` and then these lists.
    pub(super) fn build(
        &self,
        b: &mut Builder,
        kind: &'static Declaration,
        operands: &[Value],
        results: &[Type],
    ) -> Operation {
        let mut state = OperationState::new(b.ir.ctx.operation(kind), b.location);
        state.result_types = results.into();
        operands.chunks(1).for_each(|operand| state.add_operands(operand));
        for (_, attribute, list) in self.fields() {
            let (values, numbers) = split_mixed(b, list);
            state.add_operands(&values);
            state.set(b, attribute, &numbers[..]);
        }
        b.insert(&state)
    }

    fn fields(&self) -> [(&'static str, &'static str, &Mixed); 3] {
        [
            ("offsets", "static_offsets", &self.offsets),
            ("sizes", "static_sizes", &self.sizes),
            ("strides", "static_strides", &self.strides),
        ]
    }
}

/// The entries for the dimensions that are not `dropped`.
pub fn kept<T: Copy>(entries: &[T], dropped: &[bool]) -> SmallVec<[T; 4]> {
    entries.iter().zip(dropped).filter(|&(_, &is_dropped)| !is_dropped).map(|(&entry, _)| entry).collect()
}

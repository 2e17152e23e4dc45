//! Slices as transforms compute with them.

use terrace_ir::declare::Declaration;
use terrace_ir::prelude::*;

use super::{Mixed, MixedList, Slice, are_all, inline_constants, split_mixed, static_numbers};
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
        let [offsets, sizes, strides] = self.numbers(ctx);
        let shape = kept(&sizes, dropped);
        let layout = memref::subview_type(ctx, source, &offsets, &sizes, &strides);
        match layout.and_then(|ty| ty.strides_and_offset(ctx)) {
            Some((strides, offset)) => memref::strided(ctx, source, &shape, &kept(&strides, dropped), offset),
            None => tensor::with_shape(ctx, source, &shape),
        }
    }

    /// The offsets, then the sizes, then the strides.
    pub fn entries(&self) -> impl Iterator<Item = FoldResult> {
        self.offsets.iter().chain(&self.sizes).chain(&self.strides).copied()
    }

    /// The same with numbers for the values that are valid constants, if there are any.
    pub fn with_constants(&self, ir: &Ir) -> Option<Self> {
        let mut slice = self.clone();
        inline_constants(ir, &mut slice.offsets, |offset| offset >= 0);
        inline_constants(ir, &mut slice.sizes, |size| size >= 0);
        inline_constants(ir, &mut slice.strides, |stride| stride != 0);
        (slice != *self).then_some(slice)
    }

    /// Whether the verifier would take this as a slice of `whole`.
    pub fn is_inside(&self, ctx: &Context, whole: Type) -> bool {
        let numbers = self.numbers(ctx);
        let [offsets, sizes, strides] = numbers.each_ref().map(|numbers| MixedList::new(numbers, &[]));
        Slice { offsets, sizes, strides }.overreach(whole.shape(ctx)).is_none()
    }

    /// Whether it is sure to be all of `whole`, in order.
    pub fn is_whole(&self, ir: &Ir, whole: Type) -> bool {
        let sizes = self.sizes.iter().map(|size| size.as_integer(ir));
        are_all(ir, &self.offsets, 0)
            && are_all(ir, &self.strides, 1)
            && sizes.eq(whole.shape(ir).iter().copied().map(Some))
    }

    /// The offsets, the sizes and the strides, with [`DYNAMIC`] for each value.
    pub fn numbers(&self, ctx: &Context) -> [SmallVec<[i64; 4]>; 3] {
        [&self.offsets, &self.sizes, &self.strides].map(|list| static_numbers(ctx, list))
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

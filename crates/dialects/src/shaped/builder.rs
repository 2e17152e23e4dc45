//! Building what tensors and memrefs both have: queries of sizes, casts, slices and reshapes.

use terrace_ir::prelude::*;

use super::{Mixed, MixedSlice, collapsed_shape, groups_attribute, kept, product, split_mixed, static_numbers};
use crate::arith::ArithBuilder;
use crate::{memref, tensor};

/// Builds operations on ranked tensors and memrefs, in the dialect of the operand, and infers
/// their types. A [`FoldResult::Value`] gives a `?`, even if it is defined as a constant.
pub trait ShapeBuilder {
    /// `tensor.dim` or `memref.dim`, folded if it can be.
    fn dim(&mut self, shaped: Value, dimension: usize) -> Value;
    /// The size of one dimension: a constant if the type has it.
    fn size(&mut self, shaped: Value, dimension: usize) -> FoldResult;
    /// The size of every dimension.
    fn sizes(&mut self, shaped: Value) -> Mixed;
    /// The sizes that the type leaves open.
    fn dynamic_sizes(&mut self, shaped: Value) -> Values;
    /// `tensor.empty`.
    fn empty(&mut self, sizes: &[FoldResult], element: Type) -> Value;
    /// `tensor.cast` or `memref.cast`, unless the value has that type already.
    fn cast_to(&mut self, shaped: Value, ty: Type) -> Value;
    /// `tensor.extract_slice` or `memref.subview` that keeps every dimension.
    fn slice(&mut self, source: Value, slice: &MixedSlice) -> Value;
    /// The same without the `dropped` dimensions, whose size must be 1.
    fn reduced_slice(&mut self, source: Value, slice: &MixedSlice, dropped: &[bool]) -> Value;
    /// The same with a given type.
    fn slice_as(&mut self, source: Value, slice: &MixedSlice, ty: Type) -> Value;
    /// `tensor.insert_slice`.
    fn insert_slice(&mut self, source: Value, dest: Value, slice: &MixedSlice) -> Value;
    /// `tensor.parallel_insert_slice`.
    fn parallel_insert_slice(&mut self, source: Value, dest: Value, slice: &MixedSlice);
    /// `memref.reinterpret_cast`; `layout` has one offset.
    fn reinterpret(&mut self, source: Value, layout: &MixedSlice, ty: Type) -> Value;
    /// `collapse_shape`. For a memref, [`memref::collapsed_type`] must have an answer.
    fn collapse(&mut self, source: Value, groups: &[Vec<usize>]) -> Value;
    /// The same with a given type.
    fn collapse_as(&mut self, source: Value, groups: &[Vec<usize>], ty: Type) -> Value;
    /// `expand_shape`.
    fn expand(&mut self, source: Value, groups: &[Vec<usize>], sizes: &[FoldResult]) -> Value;
    /// The same with a given type.
    fn expand_as(&mut self, source: Value, groups: &[Vec<usize>], sizes: &[FoldResult], ty: Type) -> Value;
    /// The sizes of `source` expanded to `shape`, unless a group has more than one `?`.
    fn expanded_sizes(&mut self, source: Value, groups: &[Vec<usize>], shape: &[i64]) -> Option<Mixed>;
}

impl ShapeBuilder for Builder<'_, '_> {
    fn dim(&mut self, shaped: Value, dimension: usize) -> Value {
        let index = self.index(dimension as i64);
        match shaped.ty(self).is_tensor(self) {
            true => tensor::DimOp::build(self, shaped, index).folded(),
            false => memref::DimOp::build(self, shaped, index).folded(),
        }
    }

    fn size(&mut self, shaped: Value, dimension: usize) -> FoldResult {
        match shaped.ty(self).shape(self)[dimension] {
            DYNAMIC => FoldResult::Value(self.dim(shaped, dimension)),
            size => FoldResult::index(self, size),
        }
    }

    fn sizes(&mut self, shaped: Value) -> Mixed {
        (0..shaped.ty(self).rank(self)).map(|dimension| self.size(shaped, dimension)).collect()
    }

    fn dynamic_sizes(&mut self, shaped: Value) -> Values {
        let shape = shaped.ty(self).shape(self.ir.ctx);
        (0..shape.len())
            .filter(|&dimension| shape[dimension] == DYNAMIC)
            .map(|dimension| self.dim(shaped, dimension))
            .collect()
    }

    fn empty(&mut self, sizes: &[FoldResult], element: Type) -> Value {
        let (values, shape) = split_mixed(self, sizes);
        let ty = self.tensor_type(&shape, element);
        tensor::EmptyOp::build(self, &values).returning(&[ty]).value()
    }

    fn cast_to(&mut self, shaped: Value, ty: Type) -> Value {
        match ty.is_tensor(self) {
            _ if shaped.ty(self) == ty => shaped,
            true => tensor::CastOp::build(self, shaped).returning(&[ty]).value(),
            false => memref::CastOp::build(self, shaped).returning(&[ty]).value(),
        }
    }

    fn slice(&mut self, source: Value, slice: &MixedSlice) -> Value {
        self.reduced_slice(source, slice, &vec![false; slice.sizes.len()])
    }

    fn reduced_slice(&mut self, source: Value, slice: &MixedSlice, dropped: &[bool]) -> Value {
        let ty = slice.result_type(self, source.ty(self), dropped);
        self.slice_as(source, slice, ty)
    }

    fn slice_as(&mut self, source: Value, slice: &MixedSlice, ty: Type) -> Value {
        let kind =
            if ty.is_tensor(self) { tensor::ExtractSliceOp::DECLARATION } else { memref::SubViewOp::DECLARATION };
        slice.build(self, kind, &[source], &[ty]).result(self)
    }

    fn insert_slice(&mut self, source: Value, dest: Value, slice: &MixedSlice) -> Value {
        let ty = dest.ty(self);
        slice.build(self, tensor::InsertSliceOp::DECLARATION, &[source, dest], &[ty]).result(self)
    }

    fn parallel_insert_slice(&mut self, source: Value, dest: Value, slice: &MixedSlice) {
        slice.build(self, tensor::ParallelInsertSliceOp::DECLARATION, &[source, dest], &[]);
    }

    fn reinterpret(&mut self, source: Value, layout: &MixedSlice, ty: Type) -> Value {
        layout.build(self, memref::ReinterpretCastOp::DECLARATION, &[source], &[ty]).result(self)
    }

    fn collapse(&mut self, source: Value, groups: &[Vec<usize>]) -> Value {
        let ty = source.ty(self);
        let ty = match ty.is_tensor(self) {
            true => self.tensor_type(&collapsed_shape(ty.shape(self), groups), ty.element(self)),
            false => memref::collapsed_type(self, ty, groups).expect("the groups are contiguous"),
        };
        self.collapse_as(source, groups, ty)
    }

    fn collapse_as(&mut self, source: Value, groups: &[Vec<usize>], ty: Type) -> Value {
        let groups = groups_attribute(self, groups);
        match ty.is_tensor(self) {
            true => tensor::CollapseShapeOp::build(self, source).with("reassociation", groups).returning(&[ty]).value(),
            false => {
                memref::CollapseShapeOp::build(self, source).with("reassociation", groups).returning(&[ty]).value()
            }
        }
    }

    fn expand(&mut self, source: Value, groups: &[Vec<usize>], sizes: &[FoldResult]) -> Value {
        let (ty, shape) = (source.ty(self), static_numbers(self, sizes));
        let ty = match ty.is_tensor(self) {
            true => self.tensor_type(&shape, ty.element(self)),
            false => memref::expanded_type(self, ty, &shape, groups).expect("the source has strides"),
        };
        self.expand_as(source, groups, sizes, ty)
    }

    fn expand_as(&mut self, source: Value, groups: &[Vec<usize>], sizes: &[FoldResult], ty: Type) -> Value {
        let (values, numbers) = split_mixed(self, sizes);
        let mut state = match ty.is_tensor(self) {
            true => tensor::ExpandShapeOp::build(self, source, &values).returning(&[ty]).state,
            false => memref::ExpandShapeOp::build(self, source, &values).returning(&[ty]).state,
        };
        state.set(self, "reassociation", groups_attribute(self, groups));
        state.set(self, "static_output_shape", &numbers[..]);
        self.insert(&state).result(self)
    }

    fn expanded_sizes(&mut self, source: Value, groups: &[Vec<usize>], shape: &[i64]) -> Option<Mixed> {
        let is_open = |group: &[usize]| group.iter().map(|&dimension| shape[dimension] == DYNAMIC).collect::<Vec<_>>();
        if groups.iter().any(|group| group.len() - kept(group, &is_open(group)).len() > 1) {
            return None;
        }
        let mut sizes: Mixed = shape.iter().map(|&size| FoldResult::index(self, size)).collect();
        for (collapsed, group) in groups.iter().enumerate() {
            if let Some(&open) = group.iter().find(|&&dimension| shape[dimension] == DYNAMIC) {
                let known = group.iter().filter(|&&other| other != open).map(|&other| shape[other]).fold(1, product);
                let (whole, known) = (self.dim(source, collapsed), self.index(known.max(1)));
                sizes[open] = self.divsi(whole, known).into();
            }
        }
        Some(sizes)
    }
}

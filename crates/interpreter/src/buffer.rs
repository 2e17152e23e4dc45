//! Buffers, and the strided views of them that memrefs are.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use terrace_dialects::machine::size_of;
use terrace_host::layout::MAX_BUFFER_BYTES;
use terrace_host::{Array, Element, faults};
use terrace_ir::prelude::*;

use crate::evaluator::{Fault, Outcome};

pub type Sizes = SmallVec<[i64; 4]>;

pub struct Buffer {
    pub bytes: RefCell<Vec<u8>>,
    pub is_freed: Cell<bool>,
}

/// Offsets and strides count elements, from `origin`.
#[derive(Clone)]
pub struct BufferView {
    pub buffer: Rc<Buffer>,
    /// The byte at which this view's allocation starts.
    pub origin: i64,
    pub element_size: i64,
    pub offset: i64,
    pub sizes: Sizes,
    pub strides: Sizes,
}

impl BufferView {
    /// A zeroed buffer of a memref type. A stride or offset that the type leaves open is row-major or 0.
    pub fn allocate(ir: &Ir, ty: Type, sizes: Sizes) -> Outcome<Self> {
        let ((mut strides, offset), element_size) =
            ty.strides_and_offset(ir).zip(size_of(ir, ty.element(ir))).ok_or_else(|| Fault::unsupported(ir, ty))?;
        let offset = if offset == DYNAMIC { 0 } else { offset };
        let mut span = 1_i64;
        for (stride, &size) in strides.iter_mut().zip(&sizes).rev() {
            *stride = if *stride == DYNAMIC { span } else { *stride };
            span = stride.saturating_mul(size);
        }
        let last = sizes
            .iter()
            .zip(&strides)
            .fold(offset, |last, (&size, &stride)| last.saturating_add(size.saturating_sub(1).saturating_mul(stride)));
        let length = if sizes.contains(&0) { 0 } else { last.saturating_add(1).saturating_mul(element_size) };
        let is_possible =
            sizes.iter().chain(&strides).all(|&number| number >= 0) && offset >= 0 && length as u64 <= MAX_BUFFER_BYTES;
        Fault::unless(is_possible, faults::ALLOCATION_FAILED, &[])?;
        let buffer = Rc::new(Buffer { bytes: RefCell::new(vec![0; length as usize]), is_freed: Cell::new(false) });
        Ok(Self { buffer, origin: 0, element_size, offset, sizes, strides })
    }

    pub fn of_input(ir: &Ir, ty: Type, input: &Array) -> Outcome<Self> {
        let view = Self::allocate(ir, ty, input.shape.iter().map(|&size| size as i64).collect())?;
        view.fill(&input.bytes);
        Ok(view)
    }

    pub fn to_array(&self, element: Element) -> Array {
        Array { element, shape: self.sizes.iter().map(|&size| size as usize).collect(), bytes: self.contents() }
    }

    /// The bytes of the elements, in row-major order.
    pub fn contents(&self) -> Vec<u8> {
        let bytes = self.buffer.bytes.borrow();
        self.addresses().flat_map(|address| &bytes[address..][..self.element_size as usize]).copied().collect()
    }

    /// Sets the first elements, in row-major order.
    pub fn fill(&self, contents: &[u8]) {
        let mut bytes = self.buffer.bytes.borrow_mut();
        for (address, element) in self.addresses().zip(contents.chunks(self.element_size as usize)) {
            bytes[address..][..element.len()].copy_from_slice(element);
        }
    }

    /// Checks that each index is within its dimension.
    pub fn check_indices(&self, indices: &[i64]) -> Outcome<()> {
        let check =
            |(&index, &size)| Fault::unless((0..size).contains(&index), faults::INDEX_OUT_OF_BOUNDS, &[index, size]);
        indices.iter().zip(&self.sizes).try_for_each(check)
    }

    /// The address of each row of a vector of this shape at `indices`, checked against the buffer's extent.
    pub fn vector_rows(&self, indices: &[i64], shape: &[i64]) -> Outcome<Vec<usize>> {
        let (length, rows) = shape.split_last().map_or((1, &[][..]), |(&length, rows)| (length, rows));
        let mut starts = vec![self.position(indices)];
        for (&count, &stride) in rows.iter().zip(&self.strides[self.strides.len().saturating_sub(shape.len())..]) {
            starts = starts
                .into_iter()
                .flat_map(|start| (0..count).map(move |row| start.wrapping_add(row.wrapping_mul(stride))))
                .collect();
        }
        let is_inside = starts.iter().all(|&start| start >= 0 && start <= self.capacity() - length);
        Fault::unless(is_inside, faults::VECTOR_OUT_OF_BOUNDS, &[])?;
        Ok(starts.into_iter().map(|start| self.address(start)).collect())
    }

    /// Checks that every element lies in the buffer.
    pub fn checked(self) -> Outcome<Self> {
        let reach = |pick: fn(i128, i128) -> i128| {
            let spans = self
                .sizes
                .iter()
                .zip(&self.strides)
                .map(|(&size, &stride)| pick(0, (i128::from(size) - 1) * i128::from(stride)));
            spans.fold(i128::from(self.offset), i128::saturating_add)
        };
        let is_inside = self.sizes.contains(&0) || reach(i128::min) >= 0 && reach(i128::max) < self.capacity().into();
        Fault::unless(is_inside && self.sizes.iter().all(|&size| size >= 0), faults::VIEW_OUT_OF_BOUNDS, &[])?;
        Ok(self)
    }

    pub fn position(&self, indices: &[i64]) -> i64 {
        indices
            .iter()
            .zip(&self.strides)
            .fold(self.offset, |sum, (&index, &stride)| sum.wrapping_add(index.wrapping_mul(stride)))
    }

    pub fn address(&self, position: i64) -> usize {
        (self.origin + position * self.element_size) as usize
    }

    fn capacity(&self) -> i64 {
        (self.buffer.bytes.borrow().len() as i64 - self.origin) / self.element_size
    }

    fn addresses(&self) -> impl Iterator<Item = usize> {
        let count = self.sizes.iter().fold(1, |count: i64, &size| count.saturating_mul(size));
        (0..count).map(|mut rest| {
            let mut position = self.offset;
            for (&size, &stride) in self.sizes.iter().zip(&self.strides).rev() {
                (position, rest) = (position + rest % size * stride, rest / size);
            }
            self.address(position)
        })
    }
}

/// The strides of a row-major buffer.
pub fn row_major(sizes: &[i64]) -> Sizes {
    (1..=sizes.len()).map(|next| sizes[next..].iter().fold(1, |stride: i64, &size| stride.wrapping_mul(size))).collect()
}

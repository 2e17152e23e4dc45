//! A strided view of a buffer: reading and writing its elements, and taking slices of it.

use std::rc::Rc;

use terrace_host::faults;
use terrace_host::layout::MAX_BUFFER_BYTES;

use super::{Buffer, Sizes, count, dot};
use crate::datum::{Datum, Format, Number};
use crate::stop::{Outcome, limit, require, require_equal, require_index};

/// Its offset and strides count elements from `start`, and so does a *position*.
#[derive(Clone)]
pub struct BufferView {
    pub buffer: Rc<Buffer>,
    /// The byte at which position 0 lies.
    pub start: i64,
    pub format: Format,
    pub offset: i64,
    pub sizes: Sizes,
    pub strides: Sizes,
}

impl BufferView {
    /// The position at `indices`, which need not be in bounds.
    pub fn position(&self, indices: &[i64]) -> i64 {
        self.offset.wrapping_add(dot(indices, &self.strides))
    }

    /// The position at `indices`, each of which must be within its dimension.
    pub fn locate(&self, indices: &[i64]) -> Outcome<i64> {
        indices.iter().zip(&self.sizes).try_for_each(|(&index, &size)| require_index(index, size))?;
        let position = self.position(indices);
        // Only the base of an empty buffer has an element outside that buffer.
        require(self.holds(position), faults::INDEX_OUT_OF_BOUNDS, &[0, 0]).map(|()| position)
    }

    /// Whether the buffer has an element at this position.
    pub fn holds(&self, position: i64) -> bool {
        (0..self.capacity()).contains(&position)
    }

    pub fn load(&self, indices: &[i64]) -> Outcome<Datum> {
        Ok(self.format.datum(self.read(self.locate(indices)?)?))
    }

    pub fn store(&self, indices: &[i64], element: &Datum) -> Outcome<()> {
        self.write(self.locate(indices)?, element.numbers())
    }

    /// The numbers of the element at a position that the buffer holds.
    pub fn read(&self, position: i64) -> Outcome<impl Iterator<Item = Number>> {
        self.buffer.check_readable()?;
        Ok(self.addresses(position).map(|at| self.buffer.read(at, self.format)))
    }

    pub fn write(&self, position: i64, numbers: &[Number]) -> Outcome<()> {
        self.buffer.check_writable()?;
        self.addresses(position).zip(numbers).for_each(|(at, &number)| self.buffer.write(at, self.format, number));
        Ok(())
    }

    /// The numbers of every element, in row-major order.
    pub fn numbers(&self) -> Outcome<impl Iterator<Item = Number>> {
        self.buffer.check_readable()?;
        Ok(self.all_addresses()?.map(|at| self.buffer.read(at, self.format)))
    }

    /// Sets the first numbers, in row-major order.
    pub fn fill(&self, numbers: impl IntoIterator<Item = Number>) -> Outcome<()> {
        self.buffer.check_writable()?;
        self.all_addresses()?.zip(numbers).for_each(|(at, number)| self.buffer.write(at, self.format, number));
        Ok(())
    }

    pub fn copy_from(&self, source: &Self) -> Outcome<()> {
        require_equal(&source.sizes, &self.sizes)?;
        match Rc::ptr_eq(&self.buffer, &source.buffer) {
            true => self.fill(source.numbers()?.collect::<Vec<_>>()),
            false => self.fill(source.numbers()?),
        }
    }

    /// The part that takes `sizes` elements from `offsets` on, `steps` apart.
    pub fn slice(&self, offsets: &[i64], sizes: &[i64], steps: &[i64]) -> Outcome<Self> {
        for (dimension, &size) in sizes.iter().enumerate() {
            let (first, range) = (i128::from(offsets[dimension]), 0..i128::from(self.sizes[dimension]));
            let last = first + (i128::from(size) - 1) * i128::from(steps[dimension]);
            let is_inside = size == 0 || size > 0 && range.contains(&first) && range.contains(&last);
            require(is_inside, faults::VIEW_OUT_OF_BOUNDS, &[])?;
        }
        let strides = self.strides.iter().zip(steps).map(|(stride, &step)| stride.wrapping_mul(step)).collect();
        Ok(Self { offset: self.position(offsets), sizes: sizes.into(), strides, ..self.clone() })
    }

    /// Leaves out some dimensions of size 1.
    pub fn without(self, dropped: &[bool]) -> Self {
        let kept = (0..self.sizes.len()).filter(|&dimension| !dropped[dimension]);
        let (sizes, strides) = kept.map(|dimension| (self.sizes[dimension], self.strides[dimension])).unzip();
        Self { sizes, strides, ..self }
    }

    /// Checks that every element lies in the buffer.
    pub fn checked(self) -> Outcome<Self> {
        require(self.sizes.iter().all(|&size| size >= 0) && self.is_inside(), faults::VIEW_OUT_OF_BOUNDS, &[])?;
        Ok(self)
    }

    fn is_inside(&self) -> bool {
        let reach = |pick: fn(i128, i128) -> i128| {
            let span = |(&size, &stride): (&i64, &i64)| pick(0, (i128::from(size) - 1) * i128::from(stride));
            self.sizes.iter().zip(&self.strides).map(span).fold(i128::from(self.offset), i128::saturating_add)
        };
        self.sizes.contains(&0) || reach(i128::min) >= 0 && reach(i128::max) < self.capacity().into()
    }

    fn capacity(&self) -> i64 {
        (self.buffer.length as i64 - self.start) / self.format.size()
    }

    fn addresses(&self, position: i64) -> impl Iterator<Item = usize> {
        let first = (self.start + position * self.format.size()) as usize;
        (0..self.format.lanes).map(move |lane| first + lane * self.format.number_size())
    }

    fn all_addresses(&self) -> Outcome<impl Iterator<Item = usize>> {
        let (count, most) = (count(&self.sizes), MAX_BUFFER_BYTES as i64 / self.format.size());
        require(self.is_inside(), faults::VIEW_OUT_OF_BOUNDS, &[])?;
        // Strides of 0 let a view be far larger than its buffer.
        limit(count <= most, "this goes through more than {} elements", &[most])?;
        Ok((0..count).flat_map(|mut rest| {
            let mut position = self.offset;
            for (&size, &stride) in self.sizes.iter().zip(&self.strides).rev() {
                (position, rest) = (position + rest % size * stride, rest / size);
            }
            self.addresses(position)
        }))
    }
}

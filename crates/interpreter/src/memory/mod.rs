//! The memory of a run. Memrefs and tensors both live in buffers, and are seen through strided views.

mod buffer;
mod layout;
mod view;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use terrace_host::faults;
use terrace_host::layout::{MAX_BUFFER_BYTES, STACK_BYTES};
use terrace_ir::prelude::*;

pub use self::buffer::{Access, Buffer, Ledger, Owner};
pub use self::layout::{Sizes, count, dot, points, row_major};
pub use self::view::BufferView;
use crate::datum::{Format, Number};
use crate::evaluator::Evaluator;
use crate::stop::{Outcome, limit, require};

/// Every buffer starts at a multiple of this, which meets any alignment that is asked for in practice.
const ALIGNMENT: u64 = 1 << 16;

#[derive(Default)]
pub struct Memory {
    /// What `memref.alloca` has made in the scopes in progress, with the bytes taken up to each.
    stack: RefCell<Vec<(Rc<Buffer>, u64)>>,
    pub ledger: Rc<Ledger>,
    /// The most bytes in all buffers at once.
    capacity: u64,
    /// Addresses are never reused.
    top: Cell<u64>,
}

impl Memory {
    pub fn new(capacity: u64) -> Self {
        Self { capacity, ..Self::default() }
    }

    pub fn stack_height(&self) -> usize {
        self.stack.borrow().len()
    }

    /// Frees what is on the stack above `height`, as `scope` ends.
    pub fn unwind(&self, height: usize, scope: Operation) {
        self.stack.borrow_mut().drain(height..).for_each(|(buffer, _)| buffer.release(scope));
    }

    fn buffer(&self, maker: Operation, length: i64, owner: Owner) -> Outcome<Rc<Buffer>> {
        let (length, mut stack) = (length as u64, self.stack.borrow_mut());
        let fits = length <= MAX_BUFFER_BYTES && self.ledger.live_bytes.get() + length <= self.capacity;
        limit(fits, faults::ALLOCATION_FAILED, &[])?;
        let address = (self.top.get() + 1).next_multiple_of(ALIGNMENT);
        self.top.set(address + length);
        let buffer = Rc::new(Buffer::new(maker, owner, address, length as usize, self.ledger.clone())?);
        if owner == Owner::Stack {
            let taken = stack.last().map_or(0, |&(_, taken)| taken) + length;
            limit(taken <= STACK_BYTES, faults::ALLOCATION_FAILED, &[])?;
            stack.push((buffer.clone(), taken));
        }
        Ok(buffer)
    }
}

impl Evaluator<'_, '_> {
    /// An uninitialised memref or tensor of type `ty`. The `symbols` of its layout may be left out.
    pub fn allocate(
        &self,
        maker: Operation,
        ty: Type,
        sizes: &[i64],
        symbols: &[i64],
        owner: Owner,
    ) -> Outcome<BufferView> {
        require(sizes.iter().all(|&size| size >= 0), faults::ALLOCATION_FAILED, &[])?;
        let format = Format::of(self.ir, ty)?;
        limit(count(sizes).saturating_mul(format.size()) as u64 <= MAX_BUFFER_BYTES, faults::ALLOCATION_FAILED, &[])?;
        let (strides, offset) = layout::fresh(self.ir, ty, sizes, symbols)?;
        let length = layout::extent(sizes, &strides, offset).saturating_mul(format.size());
        let buffer = self.memory.buffer(maker, length, owner)?;
        Ok(BufferView { buffer, start: 0, format, offset, sizes: sizes.into(), strides })
    }

    /// A memref or a tensor for the result of `op`, made of `numbers` in row-major order.
    pub fn array(
        &self,
        op: Operation,
        sizes: &[i64],
        numbers: impl IntoIterator<Item = Number>,
    ) -> Outcome<BufferView> {
        let view = self.allocate(op, op.results(self.ir).get(0).ty(self.ir), sizes, &[], Owner::Heap)?;
        self.spend(count(sizes) as u64)?;
        view.fill(numbers).map(|()| view)
    }

    /// A view that `op` may write to: a memref itself, or a tensor with the elements of this one.
    pub fn destination(&mut self, op: Operation, value: Value) -> Outcome<BufferView> {
        let ty = value.ty(self.ir);
        let view = Rc::unwrap_or_clone(self.take(op, value).into_view()?);
        if ty.is_memref(self.ir) || Rc::strong_count(&view.buffer) == 1 {
            return Ok(view);
        }
        // Copying bytes is far quicker than a step for each.
        self.spend(count(&view.sizes) as u64 / 64)?;
        let buffer = self.memory.buffer(view.buffer.maker, view.buffer.length as i64, Owner::Heap)?;
        buffer.copy_from(&view.buffer);
        Ok(BufferView { buffer, ..view })
    }

    /// The sizes of `ty`, with the next of `dynamic` for each `?`.
    pub fn sizes(&self, ty: Type, dynamic: &[Value]) -> Outcome<Sizes> {
        let mut dynamic = self.indices(dynamic)?.into_iter();
        Ok(ty
            .shape(self.ir)
            .iter()
            .map(|&size| if size == DYNAMIC { dynamic.next().unwrap_or(0) } else { size })
            .collect())
    }
}

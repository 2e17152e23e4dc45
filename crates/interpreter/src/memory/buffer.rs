//! Bytes that know which of them have a value, and whether they have been freed.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use terrace_host::faults;
use terrace_ir::prelude::*;
use terrace_ir::truncate;

use crate::datum::{Format, Number, Origin, little_endian};
use crate::stop::{Fault, Outcome, limit, require};

/// What decides how long a buffer lives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    Heap,
    Stack,
    Global,
}

pub struct Buffer {
    pub maker: Operation,
    pub address: u64,
    pub length: usize,
    pub is_constant: Cell<bool>,
    owner: Owner,
    freed_by: Cell<Option<Operation>>,
    contents: RefCell<Contents>,
    /// The bytes in all buffers of the run.
    live_bytes: Rc<Cell<u64>>,
}

#[derive(Default)]
struct Contents {
    bytes: Vec<u8>,
    is_defined: Vec<bool>,
    /// Where each stored number without a value came from. One that is not here was never written.
    origins: HashMap<usize, Origin>,
}

impl Buffer {
    pub(super) fn new(
        maker: Operation,
        owner: Owner,
        address: u64,
        length: usize,
        live_bytes: Rc<Cell<u64>>,
    ) -> Outcome<Self> {
        // Zeroed pages cost nothing until they are touched, but asking for them aborts if it fails.
        limit(Vec::<u16>::new().try_reserve_exact(length).is_ok(), faults::ALLOCATION_FAILED, &[])?;
        let contents =
            Contents { bytes: vec![0; length], is_defined: vec![false; length], origins: HashMap::default() };
        live_bytes.set(live_bytes.get() + length as u64);
        let (is_constant, freed_by) = Default::default();
        Ok(Self { maker, address, length, is_constant, owner, freed_by, contents: contents.into(), live_bytes })
    }

    pub fn is_freed(&self) -> bool {
        self.freed_by.get().is_some()
    }

    pub fn check_readable(&self) -> Outcome<()> {
        let deed = if self.owner == Owner::Stack { "freed it as its body ended" } else { "freed it" };
        self.freed_by.get().map_or(Ok(()), |op| Err(Fault::undefined(faults::DOUBLE_FREE).blaming(op, deed)))
    }

    pub fn check_writable(&self) -> Outcome<()> {
        self.check_readable()?;
        require(!self.is_constant.get(), "this writes to a constant", &[])
    }

    pub fn free(&self, op: Operation) -> Outcome<()> {
        self.check_readable()?;
        let is_on_heap = require(self.owner == Owner::Heap, "this frees a buffer that is not on the heap", &[]);
        is_on_heap.map(|()| self.release(op)).map_err(|fault| fault.blaming(self.maker, "made it"))
    }

    pub(super) fn release(&self, op: Operation) {
        self.freed_by.set(Some(op));
        self.live_bytes.set(self.live_bytes.get() - self.contents.take().bytes.len() as u64);
    }

    pub(super) fn read(&self, at: usize, format: Format) -> Number {
        let (contents, range) = (self.contents.borrow(), at..at + format.number_size());
        match contents.is_defined[range.clone()].contains(&false) {
            true => Err(contents.origins.get(&at).copied().unwrap_or(Origin::Uninitialized(self.maker))),
            false => Ok(truncate(little_endian(&contents.bytes[range]), format.width)),
        }
    }

    pub(super) fn write(&self, at: usize, format: Format, number: Number) {
        let (mut contents, size) = (self.contents.borrow_mut(), format.number_size());
        contents.is_defined[at..at + size].fill(number.is_ok());
        match number {
            Ok(bits) => contents.bytes[at..at + size].copy_from_slice(&bits.to_le_bytes()[..size]),
            Err(origin) => _ = contents.origins.insert(at, origin),
        }
    }

    /// Takes on the contents of a buffer of the same length.
    pub(super) fn copy_from(&self, source: &Self) {
        let (mut ours, theirs) = (self.contents.borrow_mut(), source.contents.borrow());
        ours.bytes.copy_from_slice(&theirs.bytes);
        ours.is_defined.copy_from_slice(&theirs.is_defined);
        ours.origins.clone_from(&theirs.origins);
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        self.release(self.maker);
    }
}

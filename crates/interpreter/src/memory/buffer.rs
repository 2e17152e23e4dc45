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

/// The most accesses that are noted for one operation.
const MAX_ACCESSES: usize = 1 << 16;

/// One number that was read or written.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    /// Whether it was written.
    pub is_write: bool,
    /// What made the buffer: the function, if it is an input.
    pub maker: Operation,
    /// Where the buffer starts. No other in the run ever starts there.
    pub buffer: u64,
    /// The number's first byte in the buffer.
    pub offset: usize,
    /// Its bits, if it was written and has any.
    pub bits: Option<u128>,
}

/// What all buffers of a run report to.
#[derive(Default)]
pub struct Ledger {
    pub live_bytes: Cell<u64>,
    pub notes_accesses: Cell<bool>,
    pub accesses: RefCell<Vec<Access>>,
}

pub struct Buffer {
    pub maker: Operation,
    pub address: u64,
    pub length: usize,
    pub is_constant: Cell<bool>,
    owner: Owner,
    freed_by: Cell<Option<Operation>>,
    contents: RefCell<Contents>,
    ledger: Rc<Ledger>,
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
        ledger: Rc<Ledger>,
    ) -> Outcome<Self> {
        // Zeroed pages cost nothing until they are touched, but asking for them aborts if it fails.
        limit(Vec::<u16>::new().try_reserve_exact(length).is_ok(), faults::ALLOCATION_FAILED, &[])?;
        let contents =
            Contents { bytes: vec![0; length], is_defined: vec![false; length], origins: HashMap::default() };
        ledger.live_bytes.update(|bytes| bytes + length as u64);
        let (is_constant, freed_by) = Default::default();
        Ok(Self { maker, address, length, is_constant, owner, freed_by, contents: contents.into(), ledger })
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
        self.ledger.live_bytes.update(|bytes| bytes - self.contents.take().bytes.len() as u64);
    }

    fn note(&self, offset: usize, written: Option<Number>) {
        if self.ledger.notes_accesses.get() && self.ledger.accesses.borrow().len() < MAX_ACCESSES {
            let (is_write, bits) = (written.is_some(), written.and_then(Result::ok));
            self.ledger.accesses.borrow_mut().push(Access {
                is_write,
                maker: self.maker,
                buffer: self.address,
                offset,
                bits,
            });
        }
    }

    pub(super) fn read(&self, at: usize, format: Format) -> Number {
        self.note(at, None);
        let (contents, range) = (self.contents.borrow(), at..at + format.number_size());
        match contents.is_defined[range.clone()].contains(&false) {
            true => Err(contents.origins.get(&at).copied().unwrap_or(Origin::Uninitialized(self.maker))),
            false => Ok(truncate(little_endian(&contents.bytes[range]), format.width)),
        }
    }

    pub(super) fn write(&self, at: usize, format: Format, number: Number) {
        self.note(at, Some(number));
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

//! The allocator that a module carries with it.
//!
//! Blocks have sizes that are powers of two, and a freed block waits in the list for its size.
//! They are never split or merged, so a header stays a header: even a write after a free cannot
//! reach one, and the lists cannot be led astray.

use terrace_dialects::arith::{ArithBuilder, IntegerPredicate};
use terrace_dialects::func::FuncBuilder;
use terrace_dialects::machine::{ContextOp, GrowOp, MemoryBuilder};
use terrace_dialects::math::CountLeadingZerosOp;
use terrace_dialects::scf::ScfBuilder;
use terrace_host::layout::{ALIGNMENT, FREE_LISTS, HEAP_END, HEAP_TOP};
use terrace_ir::prelude::*;

/// `(bytes: i64) -> i64`: an address, or 0 if there is no room.
pub const ALLOCATE: &str = "terrace allocate";
/// `(address) -> i1`: whether the block was in use.
pub const FREE: &str = "terrace free";

/// A header holds the address of the block's list, or 0 while it is free, and the next free block.
const HEADER: i64 = ALIGNMENT as i64;
const LIST: u64 = 0;
const NEXT: u64 = 8;

pub fn define(b: &mut Builder, address: Type) {
    let allocate = b.function(ALLOCATE, &[Type::I64], &[Type::I64], |b, bytes| allocate(b, bytes[0], address));
    let free = b.function(FREE, &[address], &[Type::I1], |b, buffer| free(b, buffer[0]));
    [allocate, free].into_iter().for_each(|function| b.set_attribute(function, "sym_visibility", "private"));
}

fn allocate(b: &mut Builder, bytes: Value, address: Type) -> Values {
    let [zero, one, eight, bits, header, padding] =
        [0, 1, 8, 64, HEADER, HEADER - 1].map(|value| b.integer(Type::I64, value));
    let (context, last_byte) = (ContextOp::build(b).returning(&[address]).value(), b.addi(bytes, padding));
    let unused_bits = CountLeadingZerosOp::build(b, last_byte).value();
    let class = b.subi(bits, unused_bits);
    let (slot, lists) = (b.muli(class, eight), b.integer(address, FREE_LISTS as i64));
    let (slot, lists) = (b.resize(slot, address, false), b.addi(context, lists));
    let list = b.addi(lists, slot);
    let first = b.load_at(list, 0, Type::I64);
    let has_spare = b.cmpi(IntegerPredicate::Ne, first, zero);
    let reuse = |b: &mut Builder| {
        let block = b.resize(first, address, false);
        let next = b.load_at(block, NEXT, Type::I64);
        b.store_at(next, list, 0);
        smallvec![first]
    };
    let extend = |b: &mut Builder| {
        let size = b.shli(one, class);
        smallvec![extend_heap(b, context, size)]
    };
    let block = b.if_else(has_spare, reuse, extend).result(b);
    let succeeded = b.cmpi(IntegerPredicate::Ne, block, zero);
    let claim = |b: &mut Builder| {
        let start = b.resize(block, address, false);
        b.store_at(list, start, LIST);
        smallvec![b.addi(block, header)]
    };
    b.if_else(succeeded, claim, |_| smallvec![zero]).results(b).collect()
}

/// The address of `size` bytes that have never been used, or 0.
fn extend_heap(b: &mut Builder, context: Value, size: Value) -> Value {
    let (top, end) = (b.load_at(context, HEAP_TOP, Type::I64), b.load_at(context, HEAP_END, Type::I64));
    let (wanted, zero) = (b.addi(top, size), b.integer(Type::I64, 0));
    let has_room = b.cmpi(IntegerPredicate::Ule, wanted, end);
    let end = b.if_else(has_room, |_| smallvec![end], |b| smallvec![GrowOp::build(b, wanted).value()]).result(b);
    let fits = b.cmpi(IntegerPredicate::Ule, wanted, end);
    b.if_then(fits, |b| {
        b.store_at(wanted, context, HEAP_TOP);
        b.store_at(end, context, HEAP_END);
    });
    b.select(fits, top, zero)
}

fn free(b: &mut Builder, buffer: Value) -> Values {
    let address = buffer.ty(b);
    let (header, zero) = (b.integer(address, HEADER), b.integer(address, 0));
    let block = b.subi(buffer, header);
    let list = b.load_at(block, LIST, address);
    let is_live = b.cmpi(IntegerPredicate::Ne, list, zero);
    b.if_then(is_live, |b| {
        let (first, wide) = (b.load_at(list, 0, Type::I64), b.resize(block, Type::I64, false));
        b.store_at(first, block, NEXT);
        b.store_at(zero, block, LIST);
        b.store_at(wide, list, 0);
    });
    smallvec![is_live]
}

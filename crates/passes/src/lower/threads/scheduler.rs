//! The scheduler that a module with shared loops carries with it.
//!
//! The calling thread cuts a loop into *chunks* and puts them on offer in one word, which also says how many
//! threads may take part. A thread claims a chunk by swapping that word, and reads the job only after that, so a
//! helper that is late or missing holds nothing up. The caller claims from the front and helpers from the back,
//! which tends to leave each with the data that its cache has from the loop before. The caller never sleeps, since
//! a browser's main thread may not.

use terrace_dialects::arith::ArithBuilder;
use terrace_dialects::arith::IntegerPredicate::{Eq, Ne, Sge, Sgt, Slt};
use terrace_dialects::func::FuncBuilder;
use terrace_dialects::machine::{
    AddressOp, AtomicAddOp, AtomicLoadOp, AtomicStoreOp, CheckBuilder, CompareAndSwapOp, DataOp, MemoryBuilder,
    NotifyOp, WaitOp,
};
use terrace_dialects::scf::ScfBuilder;
use terrace_host::faults;
use terrace_host::threads::{DISMISS, HELP, MAX_THREADS};
use terrace_ir::prelude::*;

use crate::lower::integers::dispatch;

/// `(loop: i32, iterations: i64, threads: i64)`: runs a loop on up to so many threads.
pub const SHARE: &str = "terrace share";
const RECORD: &str = "terrace scheduler";

// The record starts with the offer: the number of threads, the first unclaimed chunk, and the end of those, in
// fields of `BITS` bits. It is negative once the helpers are dismissed.
const BITS: i64 = 11;
/// How many chunks are not finished.
const PENDING: u64 = 4;
// The job is in another cache line than the two words that threads contend for.
const LOOP: u64 = 64;
const ITERATIONS: u64 = 72;
const CHUNKS: u64 = 80;
/// Where the values that a loop captures start.
pub const CAPTURES: u64 = 96;

/// More chunks even out threads that start late or run slowly, and each costs a claim.
const CHUNKS_PER_THREAD: i64 = 8;
const _: () = assert!(CHUNKS_PER_THREAD * (MAX_THREADS as i64) < 1 << BITS);
/// How often a helper looks for work before it sleeps. That takes some 100 µs, which bridges the gap between two loops.
const SPINS: i64 = 60_000;

/// The address of the record.
pub fn record(b: &mut Builder, address: Type) -> Value {
    let symbol = b.ctx.symbol_attribute(RECORD);
    AddressOp::build(b).with("symbol", symbol).returning(&[address]).value()
}

/// Defines the scheduler for the functions `loops`, whose captured values take up to `bytes`.
pub fn define(b: &mut Builder, address: Type, loops: &[String], bytes: u64) {
    DataOp::build(b).with("sym_name", RECORD).with("size", (CAPTURES + bytes) as i64).finish();
    let share = b.function(SHARE, &[Type::I32, Type::I64, Type::I64], &[], |b, job| {
        let record = record(b, address);
        share(b, record, job[0], job[1], job[2]);
        Values::new()
    });
    b.set_attribute(share, "sym_visibility", "private");
    b.function(HELP, &[Type::I32], &[Type::I32], |b, thread| {
        let record = record(b, address);
        smallvec![work(b, record, thread[0], loops)]
    });
    b.function(DISMISS, &[Type::I32], &[], |b, is_dismissed| {
        let (record, zero) = (record(b, address), b.integer(Type::I32, 0));
        let offer = b.subi(zero, is_dismissed[0]);
        announce(b, record, offer);
        Values::new()
    });
}

fn share(b: &mut Builder, record: Value, number: Value, iterations: Value, threads: Value) {
    let [most, each] = [MAX_THREADS as i64, CHUNKS_PER_THREAD].map(|value| b.integer(Type::I64, value));
    let threads = least(b, threads, most);
    let chunks = b.muli(threads, each);
    let chunks = least(b, chunks, iterations);
    [(number, LOOP), (iterations, ITERATIONS), (chunks, CHUNKS)]
        .into_iter()
        .for_each(|(value, field)| b.store_at(value, record, field));
    let [threads, chunks] = [threads, chunks].map(|value| b.resize(value, Type::I32, false));
    let ([zero, shift], pending) = ([0, 2 * BITS].map(|value| b.integer(Type::I32, value)), pending(b, record));
    AtomicStoreOp::build(b, pending, chunks).finish();
    let threads = b.shli(threads, shift);
    let offer = b.ori(threads, chunks);
    announce(b, record, offer);
    let last_offer = b.call(HELP, &[zero], &[Type::I32])[0];
    let is_finished = b.cmpi(Sge, last_offer, zero);
    b.check(is_finished, faults::HELPER_STOPPED, &[]);
}

/// Runs chunks until the helpers are dismissed, or on thread 0 until all are finished. Gives the last offer that it saw.
fn work(b: &mut Builder, record: Value, thread: Value, loops: &[String]) -> Value {
    let [zero, bits, two_fields, mask] = [0, BITS, 2 * BITS, (1 << BITS) - 1].map(|value| b.integer(Type::I32, value));
    let (is_helper, pending) = (b.cmpi(Ne, thread, zero), pending(b, record));
    let goes_on = |b: &mut Builder, carried: &[Value]| {
        let unfinished = AtomicLoadOp::build(b, pending).value();
        let (is_open, is_unfinished) = (b.cmpi(Sge, carried[0], zero), b.cmpi(Sgt, unfinished, zero));
        let is_needed = b.ori(is_helper, is_unfinished);
        b.andi(is_open, is_needed)
    };
    let look = |b: &mut Builder, carried: &[Value]| {
        let (offer, spins) = (carried[0], carried[1]);
        let (threads, first, end) = (b.shrui(offer, two_fields), b.shrui(offer, bits), b.andi(offer, mask));
        let first = b.andi(first, mask);
        let (is_invited, has_chunks) = (b.cmpi(Slt, thread, threads), b.cmpi(Slt, first, end));
        let may_claim = b.andi(is_invited, has_chunks);
        let claim = |b: &mut Builder| {
            let [minus_one, next_first] = [-1, 1 << BITS].map(|value| b.integer(Type::I32, value));
            let (change, last) = (b.select(is_helper, minus_one, next_first), b.addi(end, minus_one));
            let (rest, chunk) = (b.addi(offer, change), b.select(is_helper, last, first));
            let found = CompareAndSwapOp::build(b, record, offer, rest).value();
            let is_claimed = b.cmpi(Eq, found, offer);
            b.if_then(is_claimed, |b| {
                run_chunk(b, record, chunk, thread, loops);
                AtomicAddOp::build(b, pending, minus_one).finish();
            });
            smallvec![zero]
        };
        let spins = b.if_else(may_claim, claim, |b| idle(b, record, offer, spins, is_helper)).result(b);
        smallvec![AtomicLoadOp::build(b, record).value(), spins]
    };
    let offer = AtomicLoadOp::build(b, record).value();
    b.while_loop(&[offer, zero], goes_on, look).results(b).get(0)
}

/// Counts a helper's looks that found nothing, and has it sleep after enough of them.
fn idle(b: &mut Builder, record: Value, offer: Value, spins: Value, is_helper: Value) -> Values {
    let [zero, limit] = [0, SPINS].map(|value| b.integer(Type::I32, value));
    let (is_tired, step) = (b.cmpi(Eq, spins, limit), b.resize(is_helper, Type::I32, false));
    let sleep = |b: &mut Builder| {
        WaitOp::build(b, record, offer).finish();
        smallvec![zero]
    };
    b.if_else(is_tired, sleep, |b| smallvec![b.addi(spins, step)]).results(b).collect()
}

fn run_chunk(b: &mut Builder, record: Value, chunk: Value, thread: Value, loops: &[String]) {
    let [iterations, chunks] = [ITERATIONS, CHUNKS].map(|field| b.load_at(record, field, Type::I64));
    let [chunk, thread] = [chunk, thread].map(|value| b.resize(value, Type::I64, false));
    let start = b.muli(chunk, iterations);
    let [first, end] = [start, b.addi(start, iterations)].map(|scaled| b.divui(scaled, chunks));
    let (number, loops) = (b.load_at(record, LOOP, Type::I32), loops.iter().map(String::as_str).zip(0..));
    dispatch(b, number, &loops.collect::<Vec<_>>(), &[first, end, thread], &[]);
}

fn announce(b: &mut Builder, record: Value, offer: Value) {
    AtomicStoreOp::build(b, record, offer).finish();
    NotifyOp::build(b, record).finish();
}

fn pending(b: &mut Builder, record: Value) -> Value {
    let offset = b.integer(record.ty(b), PENDING as i64);
    b.addi(record, offset)
}

fn least(b: &mut Builder, lhs: Value, rhs: Value) -> Value {
    let is_less = b.cmpi(Slt, lhs, rhs);
    b.select(is_less, lhs, rhs)
}

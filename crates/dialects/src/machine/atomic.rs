//! Words that threads use to signal each other. Every thread sees these operations in one order, and
//! after one of them sees all that was written before the one whose value it reads.

use terrace_ir::declare::prelude::*;

use super::memory::ADDRESS;

operations! {
    /// Reads an aligned `i32` that other threads may write.
    AtomicLoadOp = "machine.atomic_load"(address: one(ADDRESS)) -> (result: one(INT32)) {
        effects: [(Read, ""), (Write, "")],
        format: " $address$attributes : $type(address)",
        example: "%0 = machine.atomic_load %p : i32",
    }

    /// Writes an aligned `i32` that other threads may read.
    AtomicStoreOp = "machine.atomic_store"(address: one(ADDRESS), value: one(INT32)) {
        effects: [(Read, ""), (Write, "")],
        format: " $address, $value$attributes : $type(address)",
        example: "machine.atomic_store %p, %x : i32",
    }

    /// Adds to an aligned `i32` in one step, and gives what it held.
    AtomicAddOp = "machine.atomic_add"(address: one(ADDRESS), value: one(INT32)) -> (result: one(INT32)) {
        effects: [(Read, ""), (Write, "")],
        format: " $address, $value$attributes : $type(address)",
        example: "%old = machine.atomic_add %p, %x : i32",
    }

    /// Replaces an aligned `i32` in one step if it is as expected, and gives what it held.
    CompareAndSwapOp = "machine.compare_and_swap"(address: one(ADDRESS), expected: one(INT32), value: one(INT32)) -> (result: one(INT32)) {
        effects: [(Read, ""), (Write, "")],
        format: " $address, $expected, $value$attributes : $type(address)",
        example: "%old = machine.compare_and_swap %p, %expected, %new : i32",
    }

    /// Sleeps until a `machine.notify`, unless an aligned `i32` is no longer as expected. It may also wake for no reason.
    WaitOp = "machine.wait"(address: one(ADDRESS), expected: one(INT32)) {
        effects: [(Read, ""), (Write, "")],
        format: " $address, $expected$attributes : $type(address)",
        example: "machine.wait %p, %expected : i32",
    }

    /// Wakes all the threads that wait on an address.
    NotifyOp = "machine.notify"(address: one(ADDRESS)) {
        effects: [(Read, ""), (Write, "")],
        format: " $address$attributes : $type(address)",
        example: "machine.notify %p : i32",
    }
}

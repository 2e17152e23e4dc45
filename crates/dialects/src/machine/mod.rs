//! The `machine` dialect: what machine form needs beyond `func`, `cf`, `arith` and `vector`.
//!
//! Machine form is the last stage, which both emitters encode. An address is an `i32` for
//! WebAssembly and an `i64` natively.

mod atomic;
mod check;
mod form;
mod memory;
mod product;
mod threads;
mod vectors;

use terrace_ir::declare::prelude::*;

pub use self::atomic::{AtomicAddOp, AtomicLoadOp, AtomicStoreOp, CompareAndSwapOp, NotifyOp, WaitOp};
pub use self::check::{CheckAccessOp, CheckBuilder, CheckOp};
pub use self::form::{Class, Opcode, refusal};
pub use self::memory::{AddressOp, ContextOp, CopyOp, DataOp, GrowOp, LoadOp, MemoryBuilder, StoreOp};
pub use self::product::{GemmOp, ProductOp};
pub use self::threads::{ThreadOp, ThreadsOp, keep_serial};
pub use self::vectors::{Extreme, has_vector_instruction, is_machine_vector, shuffled_bytes};

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    name: "machine",
    summary: "Terrace's own operations for run-time checks, flat memory, threads and library calls.",
    operations: &[check::OPERATIONS, memory::OPERATIONS, threads::OPERATIONS, atomic::OPERATIONS, product::OPERATIONS],
    ..Dialect::EMPTY
};

/// The bytes that a value takes in a buffer: a power of two for a number, twice that for a complex one,
/// and no padding in a vector.
pub fn size_of(ctx: &Context, ty: Type) -> Option<i64> {
    let (element, part) = (ty.element(ctx), ty.element(ctx).complex_part(ctx));
    let number =
        i64::from(part.unwrap_or(element).width(ctx)?.div_ceil(8).next_power_of_two()) << u8::from(part.is_some());
    match ty.is_vector(ctx) && !ty.is_scalable(ctx) {
        true => ty.element_count(ctx)?.checked_mul(number),
        false => (!ty.is_shaped(ctx)).then_some(number),
    }
}

/// The bytes of a constant's elements as they lie in a buffer.
pub fn bytes_of(ir: &Ir, elements: Attribute) -> Option<Vec<u8>> {
    let (numbers, ty) = (crate::shaped::numbers(ir, elements)?, elements.ty(ir)?);
    let number = terrace_ir::Number::of(ir, ty.element(ir))?;
    let (count, size) = (ty.element_count(ir)? as usize * number.parts, size_of(ir, number.ty)? as usize);
    Some((0..count).flat_map(|position| numbers(position).to_le_bytes().into_iter().take(size)).collect())
}

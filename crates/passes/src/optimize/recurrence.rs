//! The part of `replace-scalars` that hands a stored value to the next iteration, which would
//! otherwise wait for it to pass through memory.
//!
//! ```mlir
//! scf.for %i = %c1 to … {                     %first = memref.load %a[%c0]
//!   %0 = memref.load %a[%i - 1]               scf.for %i = %c1 to … iter_args(%0 = %first) {
//!   %1 = arith.addf %0, %x : f32         =>     %1 = arith.addf %0, %x : f32
//!   memref.store %1, %a[%i]                     memref.store %1, %a[%i]
//! }                                             scf.yield %1 : f32
//!                                             }
//! ```

use terrace_dialects::arith::ArithBuilder;
use terrace_dialects::memref::{LoadOp, StoreOp};
use terrace_dialects::scf::ForOp;
use terrace_ir::declare::Wrap;
use terrace_ir::prelude::*;

use super::loops::{also_yield, carry, guard};
use crate::analysis::{Access, Aliases, Polynomial, accesses_within};

pub fn carry_recurrences(ir: &mut Ir, aliases: &Aliases, mut repeated: ForOp) {
    let Ok(accesses) = accesses_within(ir, repeated) else { return };
    let (counter, body) = (repeated.induction_variable(ir), repeated.body(ir));
    let is_certain = |access: &&Access| access.op.parent_block(ir) == Some(body);
    let recurrence = |load: &Access| {
        let store = accesses.iter().filter(is_certain).find(|store| feeds(ir, repeated, store, load))?;
        let mut others = accesses.iter().filter(|other| other.op != store.op);
        others
            .all(|other| !load.may_depend(ir, aliases, other, repeated, None))
            .then(|| (load.clone(), StoreOp::wrap(store.op)))
    };
    let recurrences: Vec<_> =
        accesses.iter().filter(is_certain).filter(|load| load.stored.is_none()).filter_map(recurrence).collect();
    if !recurrences.is_empty() {
        guard(ir, repeated);
    }
    for (load, store) in recurrences {
        let mut b = Builder::rewriting(ir, load.op);
        b.point = InsertionPoint::before(repeated);
        let lower = repeated.lower_bound(&b);
        let at_start = |&index: &Value| {
            let (start, slope) = Polynomial::of(&b, index).split(counter);
            let (start, slope) = (start.build(&mut b, Type::INDEX), slope.build(&mut b, Type::INDEX));
            let skipped = b.muli(slope, lower);
            b.addi(start, skipped)
        };
        let indices: Values = load.indices.iter().map(at_start).collect();
        let first = LoadOp::build(&mut b, load.memref, &indices).value();
        let carried;
        (repeated, carried) = carry(ir, repeated, first);
        ir.replace(load.op, &[carried]);
        also_yield(ir, body, store.value(ir));
    }
}

/// Whether `load` comes before `store`, and reads in each iteration the element that it wrote in the one before.
fn feeds(ir: &Ir, repeated: ForOp, store: &Access, load: &Access) -> bool {
    let (counter, mut moves) = (repeated.induction_variable(ir), false);
    let Some(step) = repeated.step(ir).constant_integer(ir).filter(|_| counter.ty(ir) == Type::INDEX) else {
        return false;
    };
    let lags = |(&written, &read): (&Value, &Value)| {
        let (written, read) = (Polynomial::of(ir, written), Polynomial::of(ir, read));
        let (start, slope) = written.split(counter);
        moves |= slope.constant.wrapping_mul(step) != 0;
        slope.terms.is_empty()
            && !start.factors().any(|factor| factor.is_defined_inside(ir, repeated))
            && read.plus(&slope, step) == written
    };
    store.stored.is_some()
        && store.memref == load.memref
        && !load.memref.is_defined_inside(ir, repeated)
        && Aliases::is_injective(ir, load.memref)
        && load.op.is_before(ir, store.op)
        && store.indices.iter().zip(&load.indices).all(lags)
        && moves
}

//! Prints a vector with a loop for each dimension, around the print of one element.

use terrace_dialects::arith::{ArithBuilder, IntegerPredicate};
use terrace_dialects::scf::ScfBuilder;
use terrace_dialects::vector::*;
use terrace_ir::Signedness;
use terrace_ir::prelude::*;

use super::{MAX_RANK, bounds};

pub fn print_each(b: &mut Builder, op: PrintOp) -> Option<Values> {
    let vector = op.source(b)?;
    let (count, mut own) = (vector.ty(b).element_count(b)?, dimensions(b, vector.ty(b)));
    (own.len() <= if vector.ty(b).is_scalable(b) { 1 } else { MAX_RANK }).then_some(())?;
    let mut flat = widened(b, vector);
    if own.len() != 1 {
        flat = b.shape_cast(flat, &[Dimension::fixed(count)]);
    }
    if own.is_empty() {
        own.push(Dimension::UNIT);
    }
    print_rows(b, flat, &own, &[]);
    print(b, None, op.punctuation(b));
    Some(Values::new())
}

/// Extends integers of an unusual width to a power of two, and to at least a byte.
fn widened(b: &mut Builder, vector: Value) -> Value {
    let ty = vector.ty(b);
    let TypeKind::Integer { width, signedness } = *ty.element(b).kind(b) else { return vector };
    let wide = width.max(8).next_power_of_two();
    // `arith` only takes signless integers.
    let [narrow, extended, printed] = [(width, Signedness::Signless), (wide, Signedness::Signless), (wide, signedness)]
        .map(|(width, signedness)| ty.with_element(b, b.ctx.ty(TypeKind::Integer { width, signedness })));
    let signless = b.convert::<BitCastOp>(vector, narrow);
    let extended = b.resize(signless, extended, width > 1 && signedness != Signedness::Unsigned);
    b.convert::<BitCastOp>(extended, printed)
}

/// Prints what lies at the position that the `counters` of the loops around it give.
fn print_rows(b: &mut Builder, flat: Value, all: &[Dimension], counters: &[Value]) {
    let Some(&dimension) = all.get(counters.len()) else { return print_element(b, flat, all, counters) };
    let [zero, end, one] = bounds(b, dimension);
    let last = b.subi(end, one);
    print(b, None, Punctuation::Open);
    b.for_loop(zero, end, one, &[], |b, counter, _| {
        print_rows(b, flat, all, &[counters, &[counter]].concat());
        let has_next = b.cmpi(IntegerPredicate::Ult, counter, last);
        b.if_then(has_next, |b| print(b, None, Punctuation::Comma));
        Values::new()
    });
    print(b, None, Punctuation::Close);
}

fn print_element(b: &mut Builder, flat: Value, all: &[Dimension], counters: &[Value]) {
    let (mut place, mut stride) = (b.index(0), 1);
    for (&counter, dimension) in counters.iter().zip(all).rev() {
        let step = b.index(stride);
        let offset = b.muli(counter, step);
        (place, stride) = (b.addi(place, offset), stride * dimension.size);
    }
    let element = b.extract_row(flat, place);
    print(b, Some(element), Punctuation::NoPunctuation);
}

fn print(b: &mut Builder, value: Option<Value>, punctuation: Punctuation) {
    PrintOp::build(b, value).with("punctuation", punctuation).finish();
}

//! Brings a contraction into the form that `call-gemm` hands to a library: three loops over plain strided matrices.
//! An input that is anything else is packed first.

use terrace_dialects::arith::{AddFOp, ArithBuilder, MulFOp};
use terrace_dialects::machine::ProductOp;
use terrace_dialects::memref::{LoadOp, StoreOp};
use terrace_dialects::scf::ScfBuilder;
use terrace_ir::prelude::*;

use super::grid::Span;
use super::pack;
use crate::Target;
use crate::analysis::{Access, Aliases, Contraction, reorderable_kind, typical_trips};
use crate::optimize::loops::{INDEPENDENT, enter_loop, recompute};

/// With fewer rows, columns or terms, the library's tiles would be mostly empty.
const MIN_LENGTH: u64 = 12;
/// Fewer multiplications than this do not pay for a call.
const MIN_VOLUME: u64 = 1 << 15;
/// The most columns of one call, which is also a thread's share, and what their number is a multiple of.
const MAX_COLUMNS: u64 = 384;
const COLUMN_MULTIPLE: u64 = 16;

/// Whether it is a large sum of products that may be regrouped, on an engine that has the library.
pub fn suits(ir: &Ir, product: &Contraction, target: Target) -> bool {
    let trips = |&position: &usize| typical_trips(ir, product.band.loops[position]);
    let lengths =
        [trips(&product.row), trips(&product.column), product.sums.iter().map(trips).fold(1, u64::saturating_mul)];
    let [times, plus] = product.core[..] else { return false };
    let is_of = |op: Operation, operands: [Value; 2]| operands.iter().all(|own| op.operands(ir).contains(own));
    target == Target::Native
        && times.is::<MulFOp>(ir)
        && plus.is::<AddFOp>(ir)
        && reorderable_kind(ir, plus).is_some()
        && is_of(times, [product.row_inputs[0], product.column_inputs[0]])
        && is_of(plus, [product.load.value(ir), times.result(ir)])
        && product.store.value(ir) == plus.result(ir)
        && !product.is_triangular(ir)
        && is_strided(ir, product, product.load.value(ir))
        && lengths.iter().all(|&length| length >= MIN_LENGTH)
        && lengths.into_iter().fold(1, u64::saturating_mul) >= MIN_VOLUME
}

pub fn prepare(ir: &mut Ir, aliases: &Aliases, product: &Contraction) {
    let (nest, [left, right]) = (product.band.loops[0], [product.row_inputs[0], product.column_inputs[0]]);
    let [packs_rows, packs_columns] =
        [left, right].map(|input| product.sums.len() > 1 || !is_strided(ir, product, input));
    let mut packed_rows = if packs_rows { pack::rows_ahead(ir, aliases, product) } else { Values::new() };
    let b = &mut Builder::rewriting(ir, nest);
    let runs = pack::all_run(b, product, nest);
    b.if_then(runs, |b| {
        let b = &mut b.standing_for(nest);
        if packs_rows && packed_rows.is_empty() {
            packed_rows = pack::rows_here(b, product);
        }
        let (rows, terms, zero) = (Span::of_rows(b, product, nest), pack::terms(b, product, nest), b.index(0));
        let (columns, width) = enter_columns(b, product);
        let packed_columns = packs_columns.then(|| pack_columns(b, product, columns, width));
        let first_term = Span::of(b, product.band.loops[product.sums[0]], nest, &[]).start;

        let [row, column, term] =
            [rows.length, columns.length, terms].map(|length| enter_loop(b, zero, length).induction_variable(b));
        ProductOp::build(b).finish();
        let counters = [
            (product.row, row, rows.start),
            (product.column, column, columns.start),
            (product.sums[0], term, first_term),
        ];
        let counters = counters
            .map(|(position, own, start)| (product.band.loops[position].induction_variable(b), b.addi(own, start)));
        let mut mapping = Mapping::default();
        let inputs = [(left, packed_rows.first().copied(), [row, term]), (right, packed_columns, [term, column])];
        for (input, packed, indices) in inputs {
            let value = packed.map(|buffer| LoadOp::build(b, buffer, &indices).value());
            mapping.insert(input, value.unwrap_or_else(|| recompute(b, &[input], nest, &counters)[0]));
        }
        let indices = recompute(b, &product.store.indices, nest, &counters);
        let old = LoadOp::build(b, product.store.memref, &indices).value();
        let [times, plus] = [product.core[0], product.core[1]];
        let state = OperationState { operands: mapping.values(&[left, right]), ..times.state(b) };
        let state = OperationState { operands: smallvec![old, b.insert(&state).result(b)], ..plus.state(b) };
        let sum = b.insert(&state).result(b);
        StoreOp::build(b, sum, product.store.memref, &indices).finish();
    });
    b.erase(nest);
}

/// Whether a value is loaded from an address that is linear in the counters.
fn is_strided(ir: &Ir, product: &Contraction, value: Value) -> bool {
    let band = &product.band;
    let is_linear = |&index: &Value| (0..band.loops.len()).all(|own| band.variation.slope(ir, index, own).is_some());
    let load = value.defining_op(ir).filter(|&op| band.loops[0].contains(ir, op)).and_then(|op| Access::of(ir, op));
    load.is_some_and(|load| !load.memref.is_defined_inside(ir, band.loops[0]) && load.indices.iter().all(is_linear))
}

/// Builds a loop over parts of the columns and goes inside. Returns one part, and the most columns that it has.
fn enter_columns(b: &mut Builder, product: &Contraction) -> (Span, Value) {
    let (all, count) =
        (Span::of_columns(b, product, product.band.loops[0]), typical_trips(b, product.band.loops[product.column]));
    let width = b.index(count.div_ceil(count.div_ceil(MAX_COLUMNS)).next_multiple_of(COLUMN_MULTIPLE) as i64);
    let parts = b.for_loop(all.start, all.end, width, &[], |_, _, _| Values::new());
    b.set_attribute(parts, INDEPENDENT, Attribute::UNIT);
    b.point = InsertionPoint::before_terminator(b, parts.body(b));
    let start = parts.induction_variable(b);
    let left = b.subi(all.end, start);
    let length = b.minsi(left, width);
    (Span { start, end: b.addi(start, length), length }, width)
}

/// Gives a buffer by term and column.
fn pack_columns(b: &mut Builder, product: &Contraction, columns: Span, width: Value) -> Value {
    let (nest, old, end) = (product.band.loops[0], product.band.loops[product.column], b.point);
    let buffer = pack::allocate(b, product, &product.column_inputs, &[], &[width], nest, end)[0];
    let b = &mut b.standing_for(old);
    let ((mut counters, term), zero) = (pack::enter_terms(b, product, nest), b.index(0));
    let place = enter_loop(b, zero, columns.length).induction_variable(b);
    counters.push((old.induction_variable(b), b.addi(place, columns.start)));
    let value = recompute(b, &product.column_inputs, nest, &counters)[0];
    StoreOp::build(b, value, buffer, &[term, place]).finish();
    buffer
}

//! Copies the inputs of a contraction into the order in which its tiles read them. Whatever computes an input is
//! done once, on the way, so transposes, windows and scalings cost nothing in the inner loop.

use terrace_dialects::arith::{ArithBuilder, IntegerPredicate, MaxSIOp, MinSIOp};
use terrace_dialects::memref::StoreOp;
use terrace_dialects::scf::{ForOp, ScfBuilder};
use terrace_ir::prelude::*;

use super::grid::{Columns, Panel, Shape, Span};
use crate::analysis::{Access, Aliases, Contraction, Stride, always_runs};
use crate::optimize::buffers::{is_check, preserves, scratch};
use crate::optimize::loops::{INDEPENDENT, enter_loop, offset, recompute, sources};

/// A buffer for each input. The terms of all the sum loops are numbered in one sequence.
#[derive(Default)]
pub struct Packs {
    /// By row and term. There are none if the rows are read where they are.
    pub rows: Values,
    /// By panel, term and column.
    pub columns: Values,
    /// Whether those hold every panel, and not only the current one.
    pub has_all_panels: bool,
}

impl Packs {
    /// Packs, before the loops around the contraction, what is the same in all their iterations.
    pub fn hoisted(ir: &mut Ir, aliases: &Aliases, product: &Contraction, shape: Shape) -> Self {
        let mut packs = Self::default();
        if needs_packed_rows(ir, product) {
            packs.rows = rows_ahead(ir, aliases, product);
        }
        if let Some(scope) = reach(ir, aliases, product, product.column, &product.column_inputs) {
            let (end, b) = (InsertionPoint::after(ir, scope), &mut Builder::rewriting(ir, scope));
            let (columns, runs) = (Columns::of(b, product, shape, scope), all_run(b, product, scope));
            let [zero, lanes, width] = [0, 1, shape.vectors].map(|own| b.index((own * product.lanes) as i64));
            let is_wide = b.cmpi(IntegerPredicate::Sge, columns.span.length, lanes);
            let applies = b.andi(runs, is_wide);
            packs.columns = allocate(b, product, &product.column_inputs, &[columns.panels], &[width], scope, end);
            packs.has_all_panels = true;
            b.if_then(applies, |b| {
                let b = &mut b.standing_for(scope);
                let panels = enter_loop(b, zero, columns.panels);
                b.set_attribute(panels, INDEPENDENT, Attribute::UNIT);
                let panel = columns.panel(b, panels.induction_variable(b));
                fill_panel(b, product, &packs.columns, &panel, panel.number, scope);
            });
        }
        packs
    }

    /// Packs one panel here, unless all have been.
    pub fn pack_panel(&mut self, b: &mut Builder, product: &Contraction, panel: &Panel) {
        if !self.has_all_panels {
            let (scope, end) = (product.band.loops[0], b.point);
            let [zero, one, width] = [0, 1, panel.starts.len() * product.lanes].map(|own| b.index(own as i64));
            self.columns = allocate(b, product, &product.column_inputs, &[one], &[width], scope, end);
            fill_panel(b, product, &self.columns, panel, zero, scope);
        }
    }
}

/// Packs the rows before the loops around the contraction, if they are the same in all their iterations.
pub fn rows_ahead(ir: &mut Ir, aliases: &Aliases, product: &Contraction) -> Values {
    let Some(scope) = reach(ir, aliases, product, product.row, &product.row_inputs) else { return Values::new() };
    let (end, b) = (InsertionPoint::after(ir, scope), &mut Builder::rewriting(ir, scope));
    let (span, applies) = (Span::of_rows(b, product, scope), all_run(b, product, scope));
    let buffers = allocate(b, product, &product.row_inputs, &[span.length], &[], scope, end);
    b.if_then(applies, |b| fill_rows(b, product, &buffers, span, scope));
    buffers
}

/// Packs the rows here, where the contraction is sure to run.
pub fn rows_here(b: &mut Builder, product: &Contraction) -> Values {
    let (scope, end) = (product.band.loops[0], b.point);
    let span = Span::of_rows(b, product, scope);
    let buffers = allocate(b, product, &product.row_inputs, &[span.length], &[], scope, end);
    fill_rows(b, product, &buffers, span, scope);
    buffers
}

/// How many terms each element of the result has.
pub fn terms(b: &mut Builder, product: &Contraction, scope: ForOp) -> Value {
    product.sums.iter().fold(b.index(1), |count, &position| {
        let length = Span::of(b, product.band.loops[position], scope, &[]).length;
        b.muli(count, length)
    })
}

/// Whether the body of the contraction runs at all in `scope`. Only then are its accesses known to be in bounds.
pub fn all_run(b: &mut Builder, product: &Contraction, scope: ForOp) -> Value {
    loops_from(b, product, scope).into_iter().fold(b.integer(Type::I1, 1), |all, repeated| {
        let span = match repeated {
            _ if always_runs(b, repeated) => return all,
            _ if repeated == product.band.loops[product.column] => Span::of_columns(b, product, scope),
            _ => Span::of(b, repeated, scope, &[]),
        };
        let runs = b.cmpi(IntegerPredicate::Slt, span.start, span.end);
        b.andi(all, runs)
    })
}

fn loops_from(ir: &Ir, product: &Contraction, scope: ForOp) -> Vec<ForOp> {
    let around = product.band.loops[0].ancestors(ir).take_while(|&op| op == *scope || scope.contains(ir, op));
    around.filter_map(|op| op.cast(ir)).chain(product.band.loops.iter().copied()).collect()
}

/// Whether the rows cannot be read where they are, one term after the other.
pub fn needs_packed_rows(ir: &Ir, product: &Contraction) -> bool {
    let is_direct = |input: &Value| {
        let load = input.defining_op(ir).and_then(|op| Access::of(ir, op));
        let is_near = |load: Access| product.band.variation.stride(ir, &load, product.sums[0]) != Stride::Scattered;
        product.band.variation.of_all(&[*input]) == 0 || load.is_some_and(is_near)
    };
    product.sums.len() > 1 || !product.row_inputs.iter().all(is_direct)
}

/// The outermost loop around the contraction before which the inputs along one axis can be packed.
fn reach(ir: &Ir, aliases: &Aliases, product: &Contraction, axis: usize, inputs: &[Value]) -> Option<ForOp> {
    let (band, variation) = (&product.band, &product.band.variation);
    // A window that slides along the columns would be copied once for each of its places.
    let slides = |&index: &Value| {
        variation.changes(&[index], product.column) && product.sums.iter().any(|&sum| variation.changes(&[index], sum))
    };
    let is_repetitive = axis == product.column && band.accesses.iter().flat_map(|access| &access.indices).any(slides);
    (!product.is_triangular(ir) && !is_repetitive).then_some(())?;
    let own: Vec<_> = product.sums.iter().chain([&axis]).map(|&position| band.loops[position]).collect();
    let is_invariant = |&scope: &ForOp| {
        let loops =
            loops_from(ir, product, scope).into_iter().filter(|other| own.contains(other) || !always_runs(ir, *other));
        let bounds: Values = loops.flat_map(|own| [own.lower_bound(ir), own.upper_bound(ir)]).collect();
        let (operations, sizes) = (sources(ir, inputs, scope), sources(ir, &bounds, scope));
        let is_known = |value: &Value| {
            value.defining_op(ir).is_some()
                || !value.is_defined_inside(ir, scope)
                || own.iter().any(|own| own.induction_variable(ir) == *value)
        };
        let loads: Vec<_> = operations.iter().filter_map(|&op| Access::of(ir, op)).collect();
        let is_pure = |op: &Operation| op.regions(ir).is_empty() && op.is_pure(ir);
        !scope.is_unsigned(ir)
            && scope.step(ir).ty(ir) == Type::INDEX
            && sizes.iter().all(is_pure)
            && operations.iter().filter(|op| !is_pure(op)).count() == loads.len()
            && operations.iter().chain(&sizes).flat_map(|op| op.operands(ir)).chain(inputs).chain(&bounds).all(is_known)
            && !scope.preorder(ir).any(|op| is_check(ir, op))
            && preserves(ir, aliases, *scope, &loads.iter().map(|load| load.memref).collect::<Values>())
    };
    band.loops[0].ancestors(ir).map_while(|op| op.cast(ir)).take_while(is_invariant).last()
}

/// A buffer for each input, whose sizes are `before`, the number of terms and `after`.
pub fn allocate(
    b: &mut Builder,
    product: &Contraction,
    inputs: &[Value],
    before: &[Value],
    after: &[Value],
    scope: ForOp,
    end: InsertionPoint,
) -> Values {
    let (terms, zero) = (terms(b, product, scope), b.index(0));
    let size = |size: Value| {
        let size = b.maxsi(size, zero);
        bounded(b, size)
    };
    let sizes: Vec<_> = [before, &[terms], after].concat().into_iter().map(size).collect();
    inputs.iter().map(|input| scratch(b, &sizes, input.ty(b), end)).collect()
}

/// A size, or a constant that it cannot exceed, so that a short last tile has the same buffer as the others.
fn bounded(ir: &Ir, size: Value) -> FoldResult {
    let mut least = size;
    if let Some(op) = size.defined_by::<MaxSIOp>(ir) {
        least = op.lhs(ir).defined_by::<MinSIOp>(ir).map_or(size, |op| op.rhs(ir));
    }
    FoldResult::of(ir, if least.constant_integer(ir).is_some_and(|most| most >= 0) { least } else { size })
}

/// Builds the sum loops and goes inside. Returns their counters beside the old ones, and the number of the term.
pub fn enter_terms(b: &mut Builder, product: &Contraction, scope: ForOp) -> (Vec<(Value, Value)>, Value) {
    let (mut counters, mut term) = (Vec::new(), b.index(0));
    for old in product.sums.iter().map(|&position| product.band.loops[position]) {
        let span = Span::of(b, old, scope, &[]);
        let counter = enter_loop(b, span.start, span.end).induction_variable(b);
        let (earlier, own) = (b.muli(term, span.length), b.subi(counter, span.start));
        term = b.addi(earlier, own);
        counters.push((old.induction_variable(b), counter));
    }
    (counters, term)
}

fn fill_rows(b: &mut Builder, product: &Contraction, buffers: &[Value], rows: Span, scope: ForOp) {
    let b = &mut b.standing_for(product.band.loops[product.row]);
    let row = enter_loop(b, rows.start, rows.end).induction_variable(b);
    let (place, (mut counters, term)) = (b.subi(row, rows.start), enter_terms(b, product, scope));
    counters.push((product.band.loops[product.row].induction_variable(b), row));
    for (value, &buffer) in recompute(b, &product.row_inputs, scope, &counters).into_iter().zip(buffers) {
        StoreOp::build(b, value, buffer, &[place, term]).finish();
    }
}

/// The loops over the lanes of each vector are left for `vectorize-loops`.
fn fill_panel(b: &mut Builder, product: &Contraction, buffers: &[Value], panel: &Panel, slot: Value, scope: ForOp) {
    let old = product.band.loops[product.column];
    let b = &mut b.standing_for(old);
    let (counters, term) = enter_terms(b, product, scope);
    for (position, &start) in panel.starts.iter().enumerate() {
        let b = &mut b.standing_for(old);
        let [zero, lanes] = [0, product.lanes as i64].map(|bound| b.index(bound));
        let lane = enter_loop(b, zero, lanes).induction_variable(b);
        let (column, place) = (b.addi(start, lane), offset(b, lane, (position * product.lanes) as i64));
        let counters = [&counters[..], &[(old.induction_variable(b), column)]].concat();
        for (value, &buffer) in recompute(b, &product.column_inputs, scope, &counters).into_iter().zip(buffers) {
            StoreOp::build(b, value, buffer, &[slot, term, place]).finish();
        }
    }
}

//! The tiles of one panel, each of which is loaded into registers, takes all its terms, and is stored.

use terrace_dialects::arith::{ArithBuilder, IntegerPredicate};
use terrace_dialects::scf::ScfBuilder;
use terrace_dialects::vector::VectorBuilder;
use terrace_dialects::{memref, vector};
use terrace_ir::prelude::*;

use super::grid::{Panel, Shape, Span, grows_longer};
use super::pack::{Packs, terms};
use crate::analysis::{Contraction, EXACT};
use crate::optimize::loops::{offset, recompute};
use crate::optimize::vectorize::counting;

pub fn compute(b: &mut Builder, product: &Contraction, shape: Shape, packs: &Packs, all: Span, panel: &Panel) {
    let rows = if product.is_triangular(b) { all.reaching(b, product, panel.span) } else { all };
    let is_even = rows.length.constant_integer(b).is_some_and(|count| count % shape.rows as i64 == 0);
    let (step, last) = (b.index(shape.rows as i64), offset(b, rows.end, -1));
    let tiles = b.for_loop(rows.start, rows.end, step, &[], |b, first, _| {
        let row = |position: i64| {
            let own = offset(b, first, position);
            if is_even || position == 0 { own } else { b.minsi(own, last) }
        };
        let rows: Values = (0..shape.rows as i64).map(row).collect();
        Tile { product, packs, panel, rows, first_packed: all.start }.compute(b);
        Values::new()
    });
    if is_even {
        b.set_attribute(tiles, EXACT, Attribute::UNIT);
    }
}

struct Tile<'a> {
    product: &'a Contraction,
    packs: &'a Packs,
    panel: &'a Panel,
    rows: Values,
    /// The row that the packed ones start with.
    first_packed: Value,
}

impl Tile<'_> {
    fn compute(&self, b: &mut Builder) {
        let Contraction { band, store, .. } = self.product;
        let (scope, ty) = (band.loops[0], self.vector_type(b, store.value(b)));
        let places: Vec<_> =
            self.rows.iter().flat_map(|&row| self.panel.starts.iter().map(move |&start| [row, start])).collect();
        let counters = [self.product.row, self.product.column].map(|own| band.loops[own].induction_variable(b));
        let indices = |&[row, column]: &[Value; 2]| {
            recompute(b, &store.indices, scope, &[(counters[0], row), (counters[1], column)])
        };
        let indices: Vec<_> = places.iter().map(indices).collect();
        let load = |b: &mut Builder, indices: &Values| {
            vector::LoadOp::build(b, store.memref, indices).returning(&[ty]).value()
        };

        let initial: Values = indices.iter().map(|indices| load(b, indices)).collect();
        let (zero, count, one) = (b.index(0), terms(b, self.product, scope), b.index(1));
        let sums = b.for_loop(zero, count, one, &initial, |b, term, sums| self.add_term(b, term, sums));
        for ((mut sum, indices), [row, column]) in sums.results(b).zip(&indices).zip(places) {
            if self.product.is_triangular(b) {
                let (is_inside, old) = (self.mask(b, row, column), load(b, indices));
                sum = b.select(is_inside, sum, old);
            }
            vector::StoreOp::build(b, sum, store.memref, indices).finish();
        }
    }

    fn add_term(&self, b: &mut Builder, term: Value, sums: &[Value]) -> Values {
        let (product, slot) = (self.product, if self.packs.has_all_panels { self.panel.number } else { b.index(0) });
        let vectors = |position: usize| {
            let place = b.index((position * product.lanes) as i64);
            let load = |(&buffer, &input): (&Value, &Value)| {
                let ty = self.vector_type(b, input);
                vector::LoadOp::build(b, buffer, &[slot, term, place]).returning(&[ty]).value()
            };
            self.packs.columns.iter().zip(&product.column_inputs).map(load).collect()
        };
        let columns: Vec<Values> = (0..self.panel.starts.len()).map(vectors).collect();
        let (mut next, mut mapping) = (Values::new(), Mapping::default());
        for (&row, sums) in self.rows.iter().zip(sums.chunks(columns.len())) {
            mapping.extend(&product.row_inputs, &self.row_inputs(b, row, term));
            for (inputs, &sum) in columns.iter().zip(sums) {
                mapping.extend(&product.column_inputs, inputs);
                mapping.insert(product.load.value(b), sum);
                for &op in &product.core {
                    let (operands, ty) = (mapping.values(op.operands(b)), self.vector_type(b, op.result(b)));
                    let state = OperationState { operands, result_types: smallvec![ty], ..op.state(b) };
                    mapping.insert(op.result(b), b.standing_for(op).insert(&state).result(b));
                }
                next.push(mapping.value(product.store.value(b)));
            }
        }
        next
    }

    /// Each in all the lanes of a vector.
    fn row_inputs(&self, b: &mut Builder, row: Value, term: Value) -> Values {
        let (product, loops) = (self.product, &self.product.band.loops);
        let scalars: Values = if self.packs.rows.is_empty() {
            let sum = loops[product.sums[0]];
            let start = Span::of(b, sum, loops[0], &[]).start;
            let counters =
                [(loops[product.row].induction_variable(b), row), (sum.induction_variable(b), b.addi(term, start))];
            recompute(b, &product.row_inputs, loops[0], &counters)
        } else {
            let place = b.subi(row, self.first_packed);
            self.packs.rows.iter().map(|&buffer| memref::LoadOp::build(b, buffer, &[place, term]).value()).collect()
        };
        scalars.into_iter().map(|scalar| b.broadcast(scalar, self.vector_type(b, scalar))).collect()
    }

    /// Which lanes of a vector are in the triangle.
    fn mask(&self, b: &mut Builder, row: Value, column: Value) -> Value {
        let (own, lanes) = (Span::of_row(b, self.product, row), self.product.lanes as i64);
        let (edge, predicate) = if grows_longer(b, self.product) {
            (own.end, IntegerPredicate::Slt)
        } else {
            (own.start, IntegerPredicate::Sge)
        };
        let (distance, least, most) = (b.subi(edge, column), b.index(0), b.index(lanes));
        let distance = b.maxsi(distance, least);
        let (distance, element) = (b.minsi(distance, most), b.integer_type(128 / lanes as u32));
        let (distance, ty) = (b.resize(distance, element, true), b.vector_type(&[lanes], element));
        let (numbers, distance) = (counting(b, ty, 1), b.broadcast(distance, ty));
        b.cmpi(predicate, numbers, distance)
    }

    fn vector_type(&self, ir: &Ir, value: Value) -> Type {
        ir.vector_type(&[self.product.lanes as i64], value.ty(ir))
    }
}

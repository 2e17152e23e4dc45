//! How the result of a contraction is cut into tiles.

use terrace_dialects::arith::{ArithBuilder, IntegerPredicate};
use terrace_dialects::scf::ForOp;
use terrace_ir::prelude::*;

use crate::Target;
use crate::analysis::{Contraction, typical_trips};
use crate::optimize::loops::{offset, recompute};

/// Of 16 vector registers, engines keep one or two for themselves.
const REGISTERS: usize = 15;
/// Rows by vectors. Cranelift loads all of a step's inputs before it uses any, so it has room only for the last three.
const SHAPES: [(usize, usize); 5] = [(6, 2), (5, 2), (4, 2), (3, 3), (3, 2)];

/// How many rows a tile has, and how many vectors of each.
#[derive(Clone, Copy)]
pub struct Shape {
    pub rows: usize,
    pub vectors: usize,
}

impl Shape {
    /// The one that fits the registers and takes the fewest cycles, its repeated rows and vectors included.
    pub fn of(ir: &Ir, product: &Contraction, target: Target) -> Self {
        let [rows, columns] = [product.row, product.column].map(|own| typical_trips(ir, product.band.loops[own]));
        let inputs = product.column_inputs.len();
        let fits = |shape: &Self| {
            (shape.rows + inputs) * shape.vectors + product.row_inputs.len() + product.core.len().saturating_sub(2)
                <= REGISTERS
        };
        let cycles = |shape: &Self| {
            let tiles = rows
                .div_ceil(shape.rows as u64)
                .saturating_mul(columns.div_ceil((shape.vectors * product.lanes) as u64));
            // With fewer than ten sums, each often waits for its last term.
            tiles.saturating_mul((4 * shape.rows * shape.vectors + 2).max(36) as u64)
        };
        let shapes =
            SHAPES[if target == Target::Wasm { 0 } else { 2 }..].iter().map(|&(rows, vectors)| Self { rows, vectors });
        shapes.filter(fits).min_by_key(cycles).unwrap_or(Self { rows: 2, vectors: 2 })
    }
}

/// The values that a counter takes.
#[derive(Clone, Copy)]
pub struct Span {
    pub start: Value,
    pub end: Value,
    pub length: Value,
}

impl Span {
    pub fn new(b: &mut Builder, start: Value, end: Value) -> Self {
        Self { start, end, length: b.subi(end, start) }
    }

    /// That of a loop, computed here although the loop is in `scope`.
    pub fn of(b: &mut Builder, repeated: ForOp, scope: ForOp, counters: &[(Value, Value)]) -> Self {
        let bounds = recompute(b, &[repeated.lower_bound(b), repeated.upper_bound(b)], scope, counters);
        Self::new(b, bounds[0], bounds[1])
    }

    /// The rows that have any column.
    pub fn of_rows(b: &mut Builder, product: &Contraction, scope: ForOp) -> Self {
        let rows = Self::of(b, product.band.loops[product.row], scope, &[]);
        if !product.is_triangular(b) {
            return rows;
        }
        let columns = Self::of_columns(b, product, scope);
        rows.reaching(b, product, columns)
    }

    /// The columns that any row has.
    pub fn of_columns(b: &mut Builder, product: &Contraction, scope: ForOp) -> Self {
        if !product.is_triangular(b) {
            return Self::of(b, product.band.loops[product.column], scope, &[]);
        }
        let rows = Self::of(b, product.band.loops[product.row], scope, &[]);
        let last = offset(b, rows.end, -1);
        let [top, bottom] = [rows.start, last].map(|row| Self::of_row(b, product, row));
        Self::new(b, top.start, bottom.end)
    }

    /// The columns of one row.
    pub fn of_row(b: &mut Builder, product: &Contraction, row: Value) -> Self {
        let loops = &product.band.loops;
        Self::of(b, loops[product.column], loops[0], &[(loops[product.row].induction_variable(b), row)])
    }

    /// Those of these rows of a triangle that have any of some columns.
    pub fn reaching(self, b: &mut Builder, product: &Contraction, columns: Self) -> Self {
        let top = Self::of_row(b, product, self.start);
        if grows_longer(b, product) {
            let short = b.subi(columns.start, top.end);
            let (skipped, zero) = (offset(b, short, 1), b.index(0));
            let skipped = b.maxsi(skipped, zero);
            let start = b.addi(self.start, skipped);
            Self::new(b, start, self.end)
        } else {
            let kept = b.subi(columns.end, top.start);
            let kept = b.minsi(kept, self.length);
            let end = b.addi(self.start, kept);
            Self::new(b, self.start, end)
        }
    }
}

/// Whether it is the end of a triangle's rows that moves, and not their start.
pub fn grows_longer(ir: &Ir, product: &Contraction) -> bool {
    product.band.variation.changes(&[product.band.loops[product.column].upper_bound(ir)], product.row)
}

/// The columns, which must fill at least one vector, as panels.
pub struct Columns {
    pub span: Span,
    pub panels: Value,
    lanes: i64,
    vectors: i64,
}

/// Columns that no other panel has.
pub struct Panel {
    pub number: Value,
    pub span: Span,
    /// The first column of each of its vectors.
    pub starts: Values,
}

impl Columns {
    pub fn of(b: &mut Builder, product: &Contraction, shape: Shape, scope: ForOp) -> Self {
        let (span, lanes, vectors) = (Span::of_columns(b, product, scope), product.lanes as i64, shape.vectors as i64);
        let (padded, width, zero) = (offset(b, span.length, lanes * vectors - 1), b.index(lanes * vectors), b.index(0));
        let padded = b.maxsi(padded, zero);
        Self { span, panels: b.divui(padded, width), lanes, vectors }
    }

    /// If less than a vector is left for the last panel, it takes what it lacks from the one before.
    pub fn panel(&self, b: &mut Builder, number: Value) -> Panel {
        let width = b.index(self.lanes * self.vectors);
        let skipped = b.muli(number, width);
        let mut start = b.addi(skipped, self.span.start);
        let mut end = b.addi(start, width);
        let is_even = self.span.length.constant_integer(b).is_some_and(|all| all % (self.lanes * self.vectors) == 0);
        if !is_even {
            let (latest, is_last) =
                (offset(b, self.span.end, -self.lanes), b.cmpi(IntegerPredicate::Sge, end, self.span.end));
            [start, end] = [start, end].map(|edge| b.minsi(edge, latest));
            end = b.select(is_last, self.span.end, end);
        }
        let latest = offset(b, end, -self.lanes);
        let vector = |position: i64| {
            let own = offset(b, start, position * self.lanes);
            if is_even || position == 0 { own } else { b.minsi(own, latest) }
        };
        let starts = (0..self.vectors).map(vector).collect();
        Panel { number, span: Span::new(b, start, end), starts }
    }
}

//! Arrays that are matrices of known sizes. A row or a column is a matrix too, and an index is an `i32` of rank 0.

use terrace_dialects::stablehlo::*;
use terrace_ir::prelude::*;

use crate::jaxpr::rules::formula::Array;

impl Array<'_> {
    pub fn height(self) -> i64 {
        self.sizes()[0]
    }

    pub fn width(self) -> i64 {
        self.sizes()[1]
    }

    /// A column that counts its rows.
    pub fn row_numbers(self) -> Self {
        self.derive(|b| b.iota(b.tensor_type(&[self.value.ty(b).shape(b)[0], 1], Type::I32), 0))
    }

    /// A row that counts its columns.
    pub fn column_numbers(self) -> Self {
        self.derive(|b| b.iota(b.tensor_type(&[1, self.value.ty(b).shape(b)[1]], Type::I32), 1))
    }

    /// A matrix of zeros of its element type.
    pub fn zeros(self, height: i64, width: i64) -> Self {
        self.derive(|b| b.splat(b.tensor_type(&[height, width], self.value.ty(b).element(b)), 0.0))
    }

    /// The same with ones on the diagonal.
    pub fn identity(self, height: i64, width: i64) -> Self {
        let zeros = self.zeros(height, width);
        zeros.unless(zeros.row_numbers().equals(zeros.column_numbers()), 1.0)
    }

    pub fn row(self, row: Self) -> Self {
        self.window([row, row.index(0)], [1, self.width()])
    }

    pub fn column(self, column: Self) -> Self {
        self.window([column.index(0), column], [self.height(), 1])
    }

    pub fn at(self, row: Self, column: Self) -> Self {
        self.window([row, column], [1, 1]).reshape(&[])
    }

    /// The element of a column.
    pub fn item(self, row: Self) -> Self {
        self.at(row, row.index(0))
    }

    pub fn with_row(self, row: Self, new: Self) -> Self {
        self.with_window([row, row.index(0)], new)
    }

    pub fn with_column(self, column: Self, new: Self) -> Self {
        self.with_window([column.index(0), column], new)
    }

    /// A column with one element replaced.
    pub fn with_item(self, row: Self, new: Self) -> Self {
        self.with_row(row, new.reshape(&[1.into(), 1.into()]))
    }

    pub fn swap_rows(self, one: Self, other: Self) -> Self {
        let rows = [self.row(one), self.row(other)];
        self.with_row(one, rows[1]).with_row(other, rows[0])
    }

    pub fn swap_columns(self, one: Self, other: Self) -> Self {
        let columns = [self.column(one), self.column(other)];
        self.with_column(one, columns[1]).with_column(other, columns[0])
    }

    /// A range of its rows, or of its columns.
    pub fn part(self, axis: usize, range: std::ops::Range<i64>) -> Self {
        self.derive(|b| b.slice_along(self.value, axis, range.start, range.end))
    }

    pub fn transpose(self) -> Self {
        self.derive(|b| b.transpose(self.value, &[1, 0]))
    }

    pub fn adjoint(self) -> Self {
        self.transpose().conj()
    }

    /// It with every axis reversed.
    pub fn flipped(self) -> Self {
        let axes = &[0, 1][..self.sizes().len()];
        self.derive(|b| b.reverse(self.value, axes))
    }

    /// The Hermitian matrix that has its lower triangle.
    pub fn hermitian(self) -> Self {
        let (rows, columns) = (self.row_numbers(), self.column_numbers());
        self.unless(rows.below(columns), self.adjoint()).unless(rows.equals(columns), self.re())
    }

    /// A row of the sums of its columns.
    pub fn sums(self) -> Self {
        let zero = self.zeros(1, 1).reshape(&[]);
        self.derive(|b| b.reduce_with::<AddOp>(self.value, zero.value, &[0])).as_column().transpose()
    }

    /// A row of what it has on the diagonal, or that many places below it.
    pub fn diagonal(self, below: f64) -> Self {
        self.unless((self.row_numbers() - below).differs(self.column_numbers()), 0.0).sums()
    }

    /// The squares of the magnitudes of its elements.
    pub fn squares(self) -> Self {
        (self * self.conj()).re()
    }

    /// The greatest magnitude among its elements, or 1 if that is zero. Dividing by it keeps squares from overflowing.
    pub fn scale(self) -> Self {
        let greatest = self.abs().reduce::<MaximumOp>(0.0);
        greatest.unless(greatest.equals(0.0), 1.0)
    }

    /// The first row, from `start` on, at which a column is greatest. NaN counts for least.
    pub fn position_of_greatest(self, start: Self) -> Self {
        let rows = self.row_numbers();
        let candidates = self.unless(rows.below(start) | self.differs(self), f64::NEG_INFINITY);
        let is_greatest = candidates.equals(candidates.reduce::<MaximumOp>(f64::NEG_INFINITY)) & rows.at_least(start);
        rows.unless(!is_greatest, f64::INFINITY).reduce::<MinimumOp>(f64::INFINITY)
    }

    /// A vector as a column.
    pub fn as_column(self) -> Self {
        self.reshape(&[self.height().into(), 1.into()])
    }

    /// A row or a column as a vector.
    pub fn as_vector(self) -> Self {
        self.reshape(&[(self.height() * self.width()).into()])
    }

    fn window(self, [row, column]: [Self; 2], sizes: [i64; 2]) -> Self {
        self.derive(|b| b.dynamic_slice(self.value, &[row.value, column.value], &sizes))
    }

    fn with_window(self, [row, column]: [Self; 2], new: Self) -> Self {
        self.derive(|b| b.dynamic_update_slice(self.value, new.value, &[row.value, column.value]))
    }
}

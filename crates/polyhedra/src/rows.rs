//! Affine forms as the rows of a flat matrix, and checked arithmetic on them.
//!
//! Column 0 is the constant and column `n + 1` belongs to variable `n`. No cell holds `i64::MIN`, so
//! negation and absolute values cannot overflow.

use crate::{Linear, Undecided, Variable};
use num_integer::Integer;
use smallvec::SmallVec;
use std::ops::{Index, IndexMut};

/// A row held outside a matrix.
pub(crate) type Row = SmallVec<[i64; 24]>;

/// Rows of one width, in no particular order.
#[derive(Clone)]
pub(crate) struct Rows {
    width: usize,
    /// Stored to save a division in every loop.
    len: usize,
    cells: Vec<i64>,
}

impl Rows {
    pub fn with_capacity(width: usize, rows: usize) -> Self {
        Self { width, len: 0, cells: Vec::with_capacity(width * rows) }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn iter(&self) -> impl Iterator<Item = &[i64]> {
        (0..self.len).map(|index| &self[index])
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut [i64]> {
        self.cells.chunks_exact_mut(self.width)
    }

    pub fn column(&self, column: usize) -> impl Iterator<Item = i64> {
        (0..self.len).map(move |index| self.cells[index * self.width + column])
    }

    /// Appends a copy of a row and returns the copy.
    pub fn push(&mut self, row: &[i64]) -> &mut [i64] {
        let index = self.len;
        self.cells.extend_from_slice(row);
        self.len += 1;
        &mut self[index]
    }

    pub fn push_form(&mut self, form: &Linear) -> Result<(), Undecided> {
        if form.is_poisoned() {
            return Err(Undecided);
        }
        let start = self.cells.len();
        self.cells.resize(start + self.width, 0);
        self.len += 1;
        self.cells[start] = cell(Some(form.constant_term()))?;
        for (variable, coefficient) in form.terms() {
            self.cells[start + variable.index() + 1] = cell(Some(coefficient))?;
        }
        Ok(())
    }

    pub fn pop(&mut self) -> Option<Row> {
        let last = self.len.checked_sub(1)?;
        let row = Row::from_slice(&self[last]);
        self.swap_remove(last);
        Some(row)
    }

    /// Removes a row by moving the last one into its place.
    pub fn swap_remove(&mut self, index: usize) {
        self.len -= 1;
        self.cells.copy_within(self.len * self.width.., index * self.width);
        self.cells.truncate(self.len * self.width);
    }
}

impl Index<usize> for Rows {
    type Output = [i64];

    fn index(&self, index: usize) -> &[i64] {
        &self.cells[index * self.width..][..self.width]
    }
}

impl IndexMut<usize> for Rows {
    fn index_mut(&mut self, index: usize) -> &mut [i64] {
        &mut self.cells[index * self.width..][..self.width]
    }
}

/// Accepts the result of checked arithmetic if a cell may hold it.
fn cell(value: Option<i64>) -> Result<i64, Undecided> {
    value.filter(|&value| value != i64::MIN).ok_or(Undecided)
}

/// The sum `a * x + b * y`, if a cell may hold it.
pub(crate) fn weighted_sum(a: i64, x: i64, b: i64, y: i64) -> Result<i64, Undecided> {
    cell(i64::try_from(i128::from(a) * i128::from(x) + i128::from(b) * i128::from(y)).ok())
}

/// Adds a multiple of `other` to a positive multiple of `row`, so that `column` becomes zero. The
/// multiple of `other` is positive too if the two differ in sign there.
pub(crate) fn cancel(row: &mut [i64], other: &[i64], column: usize) -> Result<(), Undecided> {
    let (own_weight, other_weight) = (other[column].abs(), -row[column] * other[column].signum());
    for (x, &y) in row.iter_mut().zip(other) {
        *x = weighted_sum(own_weight, *x, other_weight, y)?;
    }
    Ok(())
}

/// Lowers a row's constant.
pub(crate) fn subtract(row: &mut [i64], amount: i64) -> Result<(), Undecided> {
    row[0] = cell(row[0].checked_sub(amount))?;
    Ok(())
}

/// The greatest common divisor of a row's coefficients, which is zero for a constant row.
pub(crate) fn content(row: &[i64]) -> i64 {
    let mut divisor = 0;
    for &coefficient in row[1..].iter().filter(|&&coefficient| coefficient != 0) {
        divisor = if coefficient.abs() == 1 { 1 } else { coefficient.gcd(&divisor) };
        if divisor == 1 {
            break;
        }
    }
    divisor
}

/// Divides a row by its content. Rounding the constant down tightens an inequality without losing an
/// integer point: `2x - 1 >= 0` becomes `x - 1 >= 0`.
pub(crate) fn divide(row: &mut [i64], content: i64) {
    if content > 1 {
        row.iter_mut().for_each(|cell| *cell = cell.div_euclid(content));
    }
}

/// The columns of the variables that a row mentions.
pub(crate) fn columns(row: &[i64]) -> impl Iterator<Item = usize> {
    (1..row.len()).filter(|&column| row[column] != 0)
}

/// The form that a row stands for, given the variable of each column.
pub(crate) fn to_form(row: &[i64], mut variable: impl FnMut(usize) -> Variable) -> Linear {
    Linear::from_terms(columns(row).map(|column| (variable(column), row[column])), row[0])
}

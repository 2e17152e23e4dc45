//! Gaussian elimination, with rows exchanged as LAPACK exchanges them.

use crate::jaxpr::rules::formula::Array;

/// `L` and `U` in one matrix, the row that was exchanged with each, and the order in which that leaves the rows.
pub fn lu([a]: [Array; 1]) -> Vec<Array> {
    let (steps, rows, columns) = (a.height().min(a.width()), a.row_numbers(), a.column_numbers());
    let [a, pivots] = a.index(steps).times([a, rows.zeros(steps, 1)], |k, [a, pivots]| {
        let best = pivot_size(a.column(k)).position_of_greatest(k);
        let a = a.swap_rows(k, best);
        let (column, pivot, is_below) = (a.column(k), a.at(k, k), rows.above(k));
        let column = column.unless(is_below & pivot.differs(0.0), column / pivot);
        let rest = a.unless(is_below & columns.above(k), a - column * a.row(k));
        [rest.with_column(k, column), pivots.with_item(k, best)]
    });
    vec![a, pivots.as_vector(), permutation(pivots, a.height())]
}

/// The order of this many rows, once each has been exchanged with the one that a column of pivots names.
pub fn permutation(pivots: Array, size: i64) -> Array {
    let rows = pivots.zeros(size, 1).row_numbers();
    let [order] = pivots.index(pivots.height()).times([rows], |k, [order]| [order.swap_rows(k, pivots.item(k))]);
    order.as_vector()
}

/// Solves a system from its three diagonals. A row is kept as its three coefficients, from the column that is being
/// eliminated on, and then its right sides.
pub fn tridiagonal_solve([below, diagonal, above, sides]: [Array; 4]) -> Vec<Array> {
    let (order, width) = (sides.height(), sides.width() + 3);
    let above = above.as_column().with_item(sides.index(order - 1), sides.zeros(1, 1));
    let rows = Array::concatenate(&[below.as_column(), diagonal.as_column(), above, sides], 1);
    let [first, second, third] = [0, 1, 2].map(|column| sides.index(column));
    let [upper, last] = sides.index(order - 1).times([rows, shifted(rows.row(first))], |k, [upper, current]| {
        let next = rows.row(k + 1.0);
        let swaps = pivot_size(next.column(first)).above(pivot_size(current.column(first)));
        let (pivot, other) = (current.unless(swaps, next), next.unless(swaps, current));
        [upper.with_row(k, pivot), shifted(other - other.column(first) / pivot.column(first) * pivot)]
    });
    let (upper, zeros) = (upper.with_row(sides.index(order - 1), last), sides.zeros(1, width - 3));
    let [solution, ..] = sides.index(order).times([sides, zeros, zeros], |step, [solution, next, after_next]| {
        let k = (order - 1) as f64 - step;
        let row = upper.row(k);
        let x =
            (row.part(1, 3..width) - row.column(second) * next - row.column(third) * after_next) / row.column(first);
        [solution.with_row(k, x), x, next]
    });
    vec![solution]
}

/// A row without its first coefficient, and with a zero for a third.
fn shifted(row: Array) -> Array {
    Array::concatenate(&[row.part(1, 1..3), row.zeros(1, 1), row.part(1, 3..row.width())], 1)
}

/// LAPACK compares complex pivots by the sum of the magnitudes of their parts.
fn pivot_size(x: Array) -> Array {
    if x.is_complex() { x.re().abs() + x.im().abs() } else { x.abs() }
}

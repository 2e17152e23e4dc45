//! Algorithms that rotate two rows or columns at a time: Jacobi's, for eigenvalues and singular values, and Givens's.
//!
//! The values come in LAPACK's order. The sign of a vector is not determined, and may differ from LAPACK's.

use terrace_dialects::stablehlo::AddOp;

use super::reflections::qr;
use crate::jaxpr::Dtype;
use crate::jaxpr::rules::formula::Array;

/// The error is squared by each sweep, so about ten are enough.
const MAX_SWEEPS: i64 = 40;

/// The eigenvectors and the rising eigenvalues of a Hermitian matrix.
pub fn eigh(a: Array, epsilon: f64) -> Vec<Array> {
    let scale = a.scale();
    let [a, vectors] = sweep([a / scale, a.identity(a.width(), a.width())], |[p, q], [a, vectors]| {
        let rotation = Rotation::clearing([a.at(p, p).re(), a.at(q, q).re()], a.at(p, q), epsilon);
        let a = rotation.of_rows(a, [p, q]);
        let [one, other] = rotation.conj().apply([a.column(p), a.column(q)]);
        // What rounding leaves of the two zeros would be rotated for ever.
        let [one, other] = [(one, q), (other, p)].map(|(column, row)| column.with_item(row, a.zeros(1, 1)));
        (rotation.is_needed, [a.with_column(p, one).with_column(q, other), rotation.of_rows(vectors, [p, q])])
    });
    let [values, vectors] = sorted_falling([-a.diagonal(0.0).re().transpose(), vectors]);
    vec![vectors.adjoint().unless(scale.differs(scale), f64::NAN), (0.0 - values * scale).as_vector()]
}

/// The falling singular values, `U` and `Vᴴ`. Rows are rotated until they are orthogonal, and then their lengths are the values.
pub fn svd(a: Array, is_full: bool, epsilon: f64) -> [Array; 3] {
    if a.height() > a.width() {
        let [values, v, u] = svd(a.adjoint(), is_full, epsilon);
        return [values, u.adjoint(), v.adjoint()];
    }
    let (scale, height) = (a.scale(), a.height());
    let [rows, left] = sweep([a / scale, a.identity(height, height)], |[p, q], matrices| {
        let [one, other] = [p, q].map(|row| matrices[0].row(row));
        let lengths = [one, other].map(|row| row.squares().reduce::<AddOp>(0.0));
        let rotation = Rotation::clearing(lengths, (one * other.conj()).reduce::<AddOp>(0.0), epsilon);
        (rotation.is_needed, matrices.map(|matrix| rotation.of_rows(matrix, [p, q])))
    });
    let [values, rows, left] = sorted_falling([rows.transpose().squares().sums().transpose().sqrt(), rows, left]);
    // Factorising gives unit vectors even for rows of length zero, and the further ones of a full basis.
    let [right, r, _] = qr(rows.adjoint(), if is_full { a.width() } else { height }, false);
    let is_reversed = (r.diagonal(0.0).re().transpose()).below(0.0);
    let is_reversed = Array::concatenate(&[is_reversed, is_reversed.zeros(right.width() - height, 1)], 0);
    let right = right.adjoint();
    [(values * scale).as_vector(), left.adjoint(), right.unless(is_reversed, -right)]
}

/// The upper factor of `RᵀR + z zᵀ`, by rotating `z` into each row in turn.
pub fn cholesky_update([r, z]: [Array; 2]) -> Vec<Array> {
    let [r, _] = r.index(r.height()).times([r, z.as_column().transpose()], |k, [r, z]| {
        let (own, added) = (r.at(k, k), z.at(k.index(0), k));
        let (length, is_needed) = (own.plus_i(added).abs(), added.differs(0.0));
        let rotation = Rotation {
            cosine: (own / length).unless(!is_needed, 1.0),
            sine: (-added / length).unless(!is_needed, 0.0),
            is_needed,
        };
        let [row, z] = rotation.apply([r.row(k), z]);
        [r.with_row(k, row), z]
    });
    vec![r]
}

#[derive(Clone, Copy)]
struct Rotation<'a> {
    cosine: Array<'a>,
    sine: Array<'a>,
    is_needed: Array<'a>,
}

impl<'a> Rotation<'a> {
    /// The smallest that makes a Hermitian matrix of order 2 diagonal, from its diagonal and what is above that.
    fn clearing([first, second]: [Array<'a>; 2], above: Array<'a>, epsilon: f64) -> Self {
        let size = above.abs();
        let is_needed = size.above(epsilon * (first.abs().sqrt() * second.abs().sqrt() + epsilon.powi(3)));
        let ratio = (second - first) / (2.0 * size);
        let tangent = 1.0 / (ratio.abs() + (1.0 + ratio * ratio).sqrt());
        let tangent = tangent.unless(ratio.below(0.0), -tangent).unless(!is_needed, 0.0);
        let cosine = 1.0 / (1.0 + tangent * tangent).sqrt();
        Self { cosine, sine: (tangent * cosine * (above / size)).unless(!is_needed, 0.0), is_needed }
    }

    fn conj(self) -> Self {
        Self { sine: self.sine.conj(), ..self }
    }

    fn apply(self, [one, other]: [Array<'a>; 2]) -> [Array<'a>; 2] {
        [self.cosine * one - self.sine * other, self.sine.conj() * one + self.cosine * other]
    }

    fn of_rows(self, matrix: Array<'a>, [p, q]: [Array<'a>; 2]) -> Array<'a> {
        let [one, other] = self.apply([matrix.row(p), matrix.row(q)]);
        matrix.with_row(p, one).with_row(q, other)
    }
}

/// Goes over each pair of rows, again and again, until `rotate` finds none that needs it.
fn sweep<'a>(
    matrices: [Array<'a>; 2],
    rotate: impl FnOnce([Array<'a>; 2], [Array<'a>; 2]) -> (Array<'a>, [Array<'a>; 2]),
) -> [Array<'a>; 2] {
    let count = matrices[0].index(matrices[0].height());
    Array::converge(MAX_SWEEPS, matrices, |_, [a, basis]| {
        let [has_changed, a, basis] = count.times([count.index(0).to(Dtype::Bool), a, basis], |q, state| {
            q.times(state, |p, [has_changed, a, basis]| {
                let (is_needed, [a, basis]) = rotate([p, q], [a, basis]);
                [has_changed | is_needed, a, basis]
            })
        });
        (has_changed, [a, basis])
    })
}

/// Sorts the rows of some matrices by the first, which is a column.
fn sorted_falling<const COUNT: usize>(matrices: [Array; COUNT]) -> [Array; COUNT] {
    matrices[0].index(matrices[0].height()).times(matrices, |k, matrices| {
        let greatest = matrices[0].position_of_greatest(k);
        matrices.map(|matrix| matrix.swap_rows(k, greatest))
    })
}

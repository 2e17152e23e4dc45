//! Triangular factors and systems, for each matrix in the last two dimensions of a tensor.

use super::prelude::*;

meanings! {
    CholeskyOp => cholesky,
    TriangularSolveOp => triangular_solve,
}

/// Where the elements of a matrix lie in its share of a tensor.
#[derive(Clone, Copy)]
struct Matrix {
    rows: usize,
    columns: usize,
    is_transposed: bool,
}

impl Matrix {
    /// An operand in the kind that `op` computes in, and its matrices.
    fn read(e: &Evaluator, op: Operation, value: Value, is_transposed: bool) -> Outcome<(Tensor, Self)> {
        let kind = e.result_kind(op)?.accumulator();
        let tensor = e.tensor(value)?.map(&|element| element.convert(kind));
        let [rows, columns] =
            tensor.sizes.last_chunk().expect("the verifier checks the rank").map(|size| size as usize);
        let (rows, columns) = if is_transposed { (columns, rows) } else { (rows, columns) };
        Ok((tensor, Self { rows, columns, is_transposed }))
    }

    fn length(self) -> usize {
        self.rows.saturating_mul(self.columns).max(1)
    }

    fn at(self, row: usize, column: usize) -> usize {
        if self.is_transposed { column * self.rows + row } else { row * self.columns + column }
    }
}

/// The upper factor is the transpose of the lower factor of the transpose. The other triangle is zero.
fn cholesky(e: &mut Evaluator, op: CholeskyOp) -> Outcome<Data> {
    let (mut result, m) = Matrix::read(e, *op, op.a(e.ir), !op.lower(e.ir))?;
    require_equal(&[m.rows as i64], &[m.columns as i64])?;
    e.spend(result.elements.len() as u64 * m.rows as u64)?;
    for a in result.elements.chunks_mut(m.length()) {
        for (i, j) in (0..m.rows).flat_map(|i| (0..=i).map(move |j| (i, j))) {
            let rest = (0..j).fold(a[m.at(i, j)], |rest, k| rest - a[m.at(i, k)] * a[m.at(j, k)].conjugate());
            a[m.at(j, i)] = rest.kind.zero();
            a[m.at(i, j)] = if i == j { rest.real().sqrt().convert(rest.kind) } else { rest / a[m.at(j, j)] };
        }
    }
    e.results(*op, &[result])
}

/// `x a = b` is solved as `aᵀ xᵀ = bᵀ`.
fn triangular_solve(e: &mut Evaluator, op: TriangularSolveOp) -> Outcome<Data> {
    let (ir, transpose, is_right) = (e.ir, op.transpose_a(e.ir), !op.left_side(e.ir));
    let (coefficients, m) = Matrix::read(e, *op, op.a(ir), (transpose != Transpose::NoTranspose) != is_right)?;
    let coefficients =
        coefficients.map(&|element| if transpose == Transpose::Adjoint { element.conjugate() } else { element });
    let (mut result, n) = Matrix::read(e, *op, op.b(ir), is_right)?;
    require_equal(&coefficients.sizes, &[&result.sizes[..result.rank() - 2], &[n.rows as i64; 2]].concat())?;
    e.spend(result.elements.len() as u64 * n.rows as u64)?;
    let is_lower = op.lower(ir) != m.is_transposed;
    for (a, x) in coefficients.elements.chunks(m.length()).zip(result.elements.chunks_mut(n.length())) {
        for step in 0..n.rows {
            let (i, solved) = if is_lower { (step, 0..step) } else { (n.rows - 1 - step, n.rows - step..n.rows) };
            for j in 0..n.columns {
                let rest = solved.clone().fold(x[n.at(i, j)], |rest, k| rest - a[m.at(i, k)] * x[n.at(k, j)]);
                x[n.at(i, j)] = if op.unit_diagonal(ir) { rest } else { rest / a[m.at(i, i)] };
            }
        }
    }
    e.results(*op, &[result])
}

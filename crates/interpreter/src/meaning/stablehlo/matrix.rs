//! Triangular factors and systems, for each matrix in the last two dimensions of a tensor.

use super::prelude::*;

meanings! {
    CholeskyOp => |e, op| e.results(*op, &[cholesky(e, *op, op.a(e.ir), op.lower(e.ir))?]),
    TriangularSolveOp => |e, op| e.results(*op, &[solve(e, *op, op.system(e.ir), [op.a(e.ir), op.b(e.ir)])?]),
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
        let [rows, columns] = tensor.sizes.last_chunk().expect("a matrix has two dimensions").map(|size| size as usize);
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
pub fn cholesky(e: &Evaluator, op: Operation, matrices: Value, is_lower: bool) -> Outcome<Tensor> {
    let (mut result, m) = Matrix::read(e, op, matrices, !is_lower)?;
    require_equal(&[m.rows as i64], &[m.columns as i64])?;
    e.spend(result.elements.len() as u64 * m.rows as u64)?;
    for a in result.elements.chunks_mut(m.length()) {
        for (i, j) in (0..m.rows).flat_map(|i| (0..=i).map(move |j| (i, j))) {
            let rest = (0..j).fold(a[m.at(i, j)], |rest, k| rest - a[m.at(i, k)] * a[m.at(j, k)].conjugate());
            a[m.at(j, i)] = rest.kind.zero();
            a[m.at(i, j)] = if i == j { rest.real().sqrt().convert(rest.kind) } else { rest / a[m.at(j, j)] };
        }
    }
    Ok(result)
}

/// Substitution, from the end at which the matrix has one element.
pub fn solve(e: &Evaluator, op: Operation, system: TriangularSystem, [a, b]: [Value; 2]) -> Outcome<Tensor> {
    let (coefficients, m) = Matrix::read(e, op, a, system.is_transposed())?;
    let coefficients =
        coefficients.map(&|element| if system.form == Transpose::Adjoint { element.conjugate() } else { element });
    let (mut result, n) = Matrix::read(e, op, b, system.is_right)?;
    require_equal(&coefficients.sizes, &[&result.sizes[..result.rank() - 2], &[n.rows as i64; 2]].concat())?;
    e.spend(result.elements.len() as u64 * n.rows as u64)?;
    let is_lower = system.is_lower != m.is_transposed;
    for (a, x) in coefficients.elements.chunks(m.length()).zip(result.elements.chunks_mut(n.length())) {
        for step in 0..n.rows {
            let (i, solved) = if is_lower { (step, 0..step) } else { (n.rows - 1 - step, n.rows - step..n.rows) };
            for j in 0..n.columns {
                let rest = solved.clone().fold(x[n.at(i, j)], |rest, k| rest - a[m.at(i, k)] * x[n.at(k, j)]);
                x[n.at(i, j)] = if system.has_unit_diagonal { rest } else { rest / a[m.at(i, i)] };
            }
        }
    }
    Ok(result)
}

/// Gaussian elimination with partial pivoting, as LAPACK has it. It gives both factors in one matrix,
/// and the row that each was exchanged with, counted from 1.
pub fn eliminate(e: &Evaluator, op: Operation, matrices: Value) -> Outcome<[Tensor; 2]> {
    let (mut result, m) = Matrix::read(e, op, matrices, false)?;
    let (steps, mut pivots) = (m.rows.min(m.columns), Vec::new());
    e.spend(result.elements.len() as u64 * steps as u64)?;
    for a in result.elements.chunks_mut(m.length()) {
        for k in 0..steps {
            let size = |row| (a[m.at(row, k)].real().magnitude() + a[m.at(row, k)].imaginary().magnitude()).float();
            let best = (k + 1..m.rows).fold(k, |best, row| if size(row) > size(best) { row } else { best });
            (0..m.columns).for_each(|j| a.swap(m.at(k, j), m.at(best, j)));
            pivots.push(Kind::Signed(64).integer(best as i128 + 1));
            let pivot = a[m.at(k, k)];
            for i in (k + 1..m.rows).filter(|_| pivot != pivot.kind.zero()) {
                a[m.at(i, k)] = a[m.at(i, k)] / pivot;
                (k + 1..m.columns).for_each(|j| a[m.at(i, j)] = a[m.at(i, j)] - a[m.at(i, k)] * a[m.at(k, j)]);
            }
        }
    }
    let pivots = Tensor::new(&[&result.sizes[..result.rank() - 2], &[steps as i64]].concat(), pivots)?;
    Ok([result, pivots])
}

/// For each matrix, the first place on its diagonal at which `holds` does, counted from 1, or else 0.
pub fn first_on_diagonal(matrices: &Tensor, holds: &dyn Fn(Element) -> bool) -> Outcome<Tensor> {
    let (batch, own) = matrices.sizes.split_at(matrices.rank() - 2);
    Tensor::tabulate(batch, &|point| {
        let first = (0..own[0].min(own[1])).find(|&k| holds(matrices[matrices.position(&[point, &[k, k]].concat())]));
        Kind::Signed(64).integer(first.map_or(0, |k| k + 1).into())
    })
}

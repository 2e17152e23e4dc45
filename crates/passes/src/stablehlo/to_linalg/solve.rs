//! Cholesky's factorisation and triangular systems. Each element depends on those before it, so
//! these are loops of `scf`, one nest for each matrix of a batch.

use terrace_dialects::stablehlo::{CholeskyOp, Transpose, TriangularSolveOp, TriangularSystem};
use terrace_ir::prelude::*;

use super::contraction::accumulator;
use super::rewrite::{converted, replaced, require_same_size, rewrite};
use crate::stablehlo::scalar::{conjugate, real};
use crate::term::{Term, each_index};

/// The indices of an element of one matrix, or of its transpose.
pub fn place<'a>(batch: &[Term<'a>], row: Term<'a>, column: Term<'a>, is_transposed: bool) -> Vec<Term<'a>> {
    [batch, &if is_transposed { [column, row] } else { [row, column] }].concat()
}

/// `start` less the terms that are numbered from `first` up to `end`.
fn less_terms<'a>(
    start: Term<'a>,
    first: Term<'a>,
    end: Term<'a>,
    term: impl FnOnce(Term<'a>) -> Term<'a>,
) -> Term<'a> {
    first.up_to(end, &[start], |k, rest| vec![rest[0] - term(k)])[0]
}

pub fn cholesky(b: &mut Builder, op: CholeskyOp) -> Option<Values> {
    let is_upper = !op.lower(b);
    rewrite(b, *op, |[matrix]| cholesky_factor(matrix, is_upper))
}

/// Row by row, `l[i, j] = (a[i, j] - Σ l[i, k] conj(l[j, k])) / l[j, j]`. The other triangle is zero. The
/// transpose of an upper factor is the lower factor of the transpose.
pub fn cholesky_factor(matrix: Term, is_upper: bool) -> Term {
    let (a, sizes) = (converted(matrix, accumulator(matrix)), matrix.sizes());
    require_same_size(sizes[sizes.len() - 2], sizes[sizes.len() - 1]);
    let factor = each_index(&sizes[..sizes.len() - 1], &[a.zero(a.element()).spread(&sizes)], &|index, factor| {
        let (&row, batch) = index.split_last().expect("a matrix has rows");
        (row + 1).times(factor, |column, factor| {
            let (l, at) = (factor[0], |i, j| place(batch, i, j, is_upper));
            let product = |k| l.at(&at(row, k)) * conjugate(l.at(&at(column, k)));
            let rest = less_terms(a.at(&at(row, column)), a.index(0), column, product);
            let element =
                row.equals(column).select(real(rest).sqrt().to(a.element()), rest / l.at(&at(column, column)));
            vec![l.with(&at(row, column), element)]
        })
    });
    converted(factor[0], matrix.element())
}

pub fn triangular_solve(b: &mut Builder, op: TriangularSolveOp) -> Option<Values> {
    let system = op.system(b);
    rewrite(b, *op, |[matrix, given]| solve(system, matrix, given))
}

/// Substitution, from the end at which the matrix has one element.
pub fn solve<'a>(system: TriangularSystem, matrix: Term<'a>, given: Term<'a>) -> Term<'a> {
    let is_transposed = system.is_transposed();
    let ([a, x], is_forward) =
        ([matrix, given].map(|own| converted(own, accumulator(own))), system.is_lower != is_transposed);
    let (mut sizes, rank) = (x.sizes(), x.rank());
    if system.is_right {
        sizes.swap(rank - 2, rank - 1);
    }
    let order = sizes[rank - 2];
    a.sizes()
        .into_iter()
        .zip(replaced(&sizes, rank - 1, order))
        .for_each(|(own, needed)| require_same_size(own, needed));
    let solution = each_index(&sizes, &[x], &|index, x| {
        let (x, batch, step, column) = (x[0], &index[..rank - 2], index[rank - 2], index[rank - 1]);
        let row = if is_forward { step } else { order - 1 - step };
        let (first, end) = if is_forward { (a.index(0), row) } else { (row + 1, order) };
        let unknown = |k| place(batch, k, column, system.is_right);
        let coefficient = |k| {
            let element = a.at(&place(batch, row, k, is_transposed));
            if system.form == Transpose::Adjoint { conjugate(element) } else { element }
        };
        let rest = less_terms(x.at(&unknown(row)), first, end, |k| coefficient(k) * x.at(&unknown(k)));
        vec![x.with(&unknown(row), if system.has_unit_diagonal { rest } else { rest / coefficient(row) })]
    });
    converted(solution[0], given.element())
}

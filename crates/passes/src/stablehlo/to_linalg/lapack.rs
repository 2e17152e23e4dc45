//! The three routines of LAPACK that JAX calls, on a CPU, to factorise a matrix and to solve with it.

use terrace_dialects::stablehlo::CustomCallOp;
use terrace_ir::prelude::*;

use super::rewrite::{rewrite, rewrite_all};
use super::solve::{cholesky_factor, place, solve};
use crate::stablehlo::scalar::{Kind, imag, real};
use crate::term::{Term, each_index};

/// Cholesky's factor, and the number of the first row at which there turns out to be none, or 0.
pub fn potrf(b: &mut Builder, op: CustomCallOp) -> Option<Values> {
    let is_upper = op.letter(b, "uplo").filter(|_| takes_matrices(b, op, 1))? == b'U';
    rewrite_all(b, *op, |matrices| {
        let factor = cholesky_factor(matrices[0], is_upper);
        vec![factor, first_on_diagonal(factor, |element| !real(element).above(0.0))]
    })
}

pub fn trsm(b: &mut Builder, op: CustomCallOp) -> Option<Values> {
    let system = op.system(b).filter(|_| takes_matrices(b, op, 2))?;
    rewrite(b, *op, |[matrix, given]| solve(system, matrix, given))
}

/// Gaussian elimination with partial pivoting. It gives both factors in one matrix, the number of the
/// row that each was exchanged with, and that of the first whose pivot is zero, or 0.
pub fn getrf(b: &mut Builder, op: CustomCallOp) -> Option<Values> {
    takes_matrices(b, op, 1).then_some(())?;
    rewrite_all(b, *op, |matrices| {
        let (steps, sizes) = (diagonal_sizes(matrices[0]), matrices[0].sizes());
        let &[.., rows, columns] = &sizes[..] else { unreachable!("a matrix has two dimensions") };
        let done = each_index(&steps, &[matrices[0], rows.empty(&steps, Type::I32)], &|index, carried| {
            let (&k, batch) = index.split_last().expect("there is a loop over the diagonal");
            let at = |i, j| place(batch, i, j, false);
            let size = |row| real(carried[0].at(&at(row, k))).abs() + imag(carried[0].at(&at(row, k))).abs();
            let best =
                (k + 1).up_to(rows, &[k], |row, best| vec![best[0].unless(size(row).above(size(best[0])), row)])[0];
            let exchanged = columns.times(&carried[..1], |j, a| {
                let [ours, theirs] = [k, best].map(|row| a[0].at(&at(row, j)));
                vec![a[0].with(&at(k, j), theirs).with(&at(best, j), ours)]
            });
            let pivot = exchanged[0].at(&at(k, k));
            let reduced = (k + 1).up_to(rows, &exchanged, |i, a| {
                let factor = a[0].at(&at(i, k)) / pivot.unless(is_zero(pivot), 1.0);
                (k + 1).up_to(columns, &[a[0].with(&at(i, k), factor)], |j, a| {
                    vec![a[0].with(&at(i, j), a[0].at(&at(i, j)) - factor * a[0].at(&at(k, j)))]
                })
            });
            vec![reduced[0], carried[1].with(index, (best + 1).to(Type::I32))]
        });
        vec![done[0], done[1], first_on_diagonal(done[0], is_zero)]
    })
}

fn is_zero(x: Term) -> Term {
    real(x).equals(0.0) & imag(x).equals(0.0)
}

/// The sizes of the batch, and then the length of a diagonal.
fn diagonal_sizes(matrices: Term) -> Vec<Term> {
    let (sizes, rank) = (matrices.sizes(), matrices.rank());
    [&sizes[..rank - 2], &[sizes[rank - 2].min(sizes[rank - 1])]].concat()
}

/// For each matrix, the first place on its diagonal at which `holds` does, counted from 1, or else 0.
fn first_on_diagonal(matrices: Term, holds: fn(Term) -> Term) -> Term {
    let sizes = diagonal_sizes(matrices);
    let (length, batch) = sizes.split_last().expect("a diagonal has a length");
    matrices.tabulate(batch, Type::I32, |batch| {
        let first = length.times(&[length.index(0)], |k, first| {
            vec![first[0].unless(first[0].equals(0) & holds(matrices.at(&place(batch, k, k, false))), k + 1)]
        });
        first[0].to(Type::I32)
    })
}

/// Whether the operands are so many batches of matrices, alike in rank and in their floats or complex numbers.
fn takes_matrices(ir: &Ir, op: CustomCallOp, count: usize) -> bool {
    // The lists that follow them only repeat the sizes of the results.
    let types: Types = op.operand_types(ir).into_iter().take_while(|ty| !ty.element(ir).is_integer(ir)).collect();
    types.len() == count
        && types[0].rank(ir) >= 2
        && matches!(Kind::of(ir, types[0]), Some(Kind::Float | Kind::Complex))
        && types.iter().all(|ty| ty.rank(ir) == types[0].rank(ir) && ty.element(ir) == types[0].element(ir))
}

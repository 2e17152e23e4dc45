//! `jax.lax.linalg`. Where StableHLO has no operation, the algorithm is written out for one matrix, in a loop over the batch.

mod batch;
mod elimination;
mod matrix;
mod reflections;
mod rotations;

use terrace_dialects::stablehlo::{
    AndOp, ArrayBuilder, DotDimensions, ElementwiseBuilder, RegionBuilder, StablehloBuilder, Transpose,
};
use terrace_ir::prelude::*;

use self::batch::{Batch, float};
use super::formula::formula;
use super::one;
use super::operand::takes;
use crate::jaxpr::{Aval, Dtype, RuleContext};

rules! {
    "cholesky" => cholesky, "`stablehlo.cholesky`, and then NaN for the whole of a matrix that is not positive definite.";
    "triangular_solve" => triangular_solve, "`stablehlo.triangular_solve`.";
    "symmetric_product" => symmetric_product, "`stablehlo.dot_general` of a matrix with itself, scaled and added to another.";
    "lu" => lu, "A loop of Gaussian elimination, which takes the largest pivot in each column.";
    "lu_pivots_to_permutation" => lu_pivots_to_permutation, "A loop that exchanges each position with its pivot.";
    "tridiagonal_solve" => tridiagonal_solve, "A loop that eliminates downwards, exchanging rows where that is safer, and one that substitutes upwards.";
    "geqrf" => geqrf, "A loop that clears each column below the diagonal with a Householder reflection.";
    "householder_product" => householder_product, "A loop that applies the reflections to an identity matrix, from the last to the first.";
    "qr" => qr, "A loop of Householder reflections that leaves R, and one that multiplies them into Q.";
    "hessenberg" => hessenberg, "A loop that applies a Householder reflection from both sides, for each column.";
    "tridiagonal" => tridiagonal, "A loop that applies a Householder reflection from both sides of a Hermitian matrix, for each column.";
    "eigh" => eigh, "Sweeps of Jacobi rotations until the matrix is diagonal, and then a sort of its eigenvalues.";
    "svd" => svd, "Sweeps of Jacobi rotations until the rows or the columns are orthogonal; their lengths are the singular values.";
    "cholesky_update" => cholesky_update, "A loop that rotates the vector into each row of the factor.";
}

const INDEX: Dtype = Dtype::Signed(32);

fn cholesky(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let [matrices] = ctx.operands(b)?;
    let (aval, rank) = (&ctx.avals_in[0], ctx.avals_in[0].shape.len());
    takes(
        b,
        ctx,
        matches!(&aval.shape[..], [.., height, width] if height == width) && float(aval.dtype).is_some(),
        "square matrices of floats",
    )?;
    ctx.gives(b, ctx.avals_in)?;
    let factors = b.cholesky(matrices, true);
    formula(b, &RuleContext { inputs: &[factors], ..*ctx }, |[factors]| {
        let is_sound = factors.iota(INDEX, rank - 2).differs(factors.iota(INDEX, rank - 1)) | factors.re().above(0.0);
        let is_definite = is_sound.derive(|b| {
            let yes = b.scalar(Type::I1, 1.0);
            b.reduce_with::<AndOp>(is_sound.value, yes, &[rank as i64 - 2, rank as i64 - 1])
        });
        vec![factors.unless(!is_definite.spread(&aval.shape), f64::NAN)]
    })
}

fn triangular_solve(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let [a, sides] = ctx.operands(b)?;
    let flags = [ctx.get(b, "left_side")?, ctx.get(b, "lower")?, ctx.get(b, "unit_diagonal")?];
    let fits = match (&ctx.avals_in[0].shape[..], &ctx.avals_in[1].shape[..]) {
        ([batch @ .., order, other], [own @ .., height, width]) => {
            batch == own && order == other && order == if flags[0] { height } else { width }
        }
        _ => false,
    };
    takes(b, ctx, fits, "square matrices and right sides that fit them")?;
    ctx.gives(b, &ctx.avals_in[1..])?;
    let is_conjugated = ctx.get::<bool>(b, "conjugate_a")? && matches!(ctx.avals_in[0].dtype, Dtype::Complex(_));
    let (a, form) = match (ctx.get(b, "transpose_a")?, is_conjugated) {
        (true, true) => (a, Transpose::Adjoint),
        (true, false) => (a, Transpose::Transpose),
        (false, true) => (b.conj(a), Transpose::NoTranspose),
        (false, false) => (a, Transpose::NoTranspose),
    };
    one(b.triangular_solve(a, sides, flags, form))
}

fn symmetric_product(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let (own @ Batch { height, width, .. }, alpha, beta): (_, f64, f64) =
        (Batch::of(b, ctx, 0)?, ctx.get(b, "alpha")?, ctx.get(b, "beta")?);
    own.solve(b, [&[height, width], &[height, height]], &[own.numbers(&[height, height])], |[a, c]| {
        let product = a.derive(|b| {
            let numbers = DotDimensions { lhs_contracting: &[1], rhs_contracting: &[1], ..Default::default() };
            b.dot_general(a.value, a.value, numbers, own.dtype.ty(b))
        });
        vec![alpha * product + beta * c]
    })
}

fn lu(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let own @ Batch { height, width, .. } = Batch::of(b, ctx, 0)?;
    let results = [own.numbers(&[height, width]), Aval::new(INDEX, &[height.min(width)]), Aval::new(INDEX, &[height])];
    own.solve(b, [&[height, width]], &results, elimination::lu)
}

fn lu_pivots_to_permutation(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let ([_], size) = (ctx.operands(b)?, ctx.get(b, "permutation_size")?);
    let count = ctx.avals_in[0].sizes().pop().filter(|count| (0..=size).contains(count));
    takes(b, ctx, count.is_some(), "a known number of pivots, and at most `permutation_size`")?;
    let own = Batch { ctx, rank: ctx.avals_in[0].shape.len() - 1, dtype: INDEX, height: size, width: 1 };
    own.solve(b, [count.as_slice()], &[own.numbers(&[size])], |[pivots]| {
        vec![elimination::permutation(pivots.as_column(), size)]
    })
}

fn tridiagonal_solve(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let own @ Batch { height, width, .. } = Batch::of(b, ctx, 3)?;
    ctx.require(
        b,
        ctx.get::<Option<bool>>(b, "perturb_singular")? != Some(true),
        "is not implemented with `perturb_singular`",
    )?;
    own.solve(
        b,
        [&[height], &[height], &[height], &[height, width]],
        &[own.numbers(&[height, width])],
        elimination::tridiagonal_solve,
    )
}

fn geqrf(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let own @ Batch { height, width, .. } = Batch::of(b, ctx, 0)?;
    own.solve(b, [&[height, width]], &[own.numbers(&[height, width]), own.numbers(&[height.min(width)])], |[a]| {
        let [stored, taus, _] = reflections::factorize(a, false);
        vec![stored, taus.as_vector()]
    })
}

fn householder_product(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let ([_, _], own @ Batch { height, width, .. }) = (ctx.operands(b)?, Batch::of(b, ctx, 0)?);
    let count = ctx.avals_in[1].sizes().pop().filter(|count| (0..=width).contains(count) && width <= height);
    takes(b, ctx, count.is_some(), "no more columns than rows, and no more reflections than columns")?;
    own.solve(b, [&[height, width], count.as_slice()], &[own.numbers(&[height, width])], |[stored, taus]| {
        vec![reflections::product(stored, taus.as_column(), width)]
    })
}

fn qr(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let own @ Batch { height, width, .. } = Batch::of(b, ctx, 0)?;
    let inner = if ctx.get(b, "full_matrices")? { height } else { height.min(width) };
    let has_pivoting = ctx.get::<Option<bool>>(b, "pivoting")? == Some(true);
    let (results, count) = (
        [own.numbers(&[height, inner]), own.numbers(&[inner, width]), Aval::new(INDEX, &[width])],
        2 + usize::from(has_pivoting),
    );
    own.solve(b, [&[height, width]], &results[..count], |[a]| reflections::qr(a, inner, has_pivoting)[..count].into())
}

fn hessenberg(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let own @ Batch { height, .. } = Batch::of(b, ctx, 0)?;
    own.solve(b, [&[height; 2]], &[own.numbers(&[height; 2]), own.numbers(&[height - 1])], reflections::hessenberg)
}

fn tridiagonal(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let (own @ Batch { height, .. }, is_lower) = (Batch::of(b, ctx, 0)?, ctx.get(b, "lower")?);
    let results = [own.numbers(&[height; 2]), own.reals(height), own.reals(height - 1), own.numbers(&[height - 1])];
    own.solve(b, [&[height; 2]], &results, |[a]| reflections::tridiagonal(a, is_lower))
}

fn eigh(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let (own @ Batch { height, .. }, is_lower): (_, bool) = (Batch::of(b, ctx, 0)?, ctx.get(b, "lower")?);
    own.refuse_subsets(b)?;
    own.solve(b, [&[height; 2]], &[own.numbers(&[height; 2]), own.reals(height)], |[a]| {
        rotations::eigh(if is_lower { a } else { a.adjoint() }.hermitian(), own.epsilon())
    })
}

fn svd(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let (own @ Batch { height, width, .. }, is_full) = (Batch::of(b, ctx, 0)?, ctx.get(b, "full_matrices")?);
    own.refuse_subsets(b)?;
    let ([left, right], count) =
        (if is_full { [height, width] } else { [height.min(width); 2] }, if ctx.get(b, "compute_uv")? { 3 } else { 1 });
    let results = [own.reals(height.min(width)), own.numbers(&[height, left]), own.numbers(&[right, width])];
    own.solve(b, [&[height, width]], &results[..count], |[a]| rotations::svd(a, is_full, own.epsilon())[..count].into())
}

fn cholesky_update(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let own @ Batch { height, .. } = Batch::of(b, ctx, 0)?;
    takes(b, ctx, matches!(own.dtype, Dtype::Float(_)), "real numbers")?;
    own.solve(b, [&[height; 2], &[height]], &[own.numbers(&[height; 2])], rotations::cholesky_update)
}

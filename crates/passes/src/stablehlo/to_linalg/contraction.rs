//! Sums of products: each form of `dot` and `einsum` is one `linalg.generic`.
//!
//! ```mlir
//! %0 = stablehlo.dot_general %a, %b,      =>   %0 = linalg.generic {indexing_maps = [(i, k, j) -> (i, k),
//!        contracting_dims = [1] x [0]                 (i, k, j) -> (k, j), (i, k, j) -> (i, j)], …}
//! ```

use terrace_dialects::arith::FastMath;
use terrace_dialects::stablehlo::{DotDimensions, DotGeneralOp, DotOp, EinsumOp, UnaryEinsumOp};
use terrace_ir::prelude::*;

use super::rewrite::{converted, dimensions, require_same_size, rewrite, rewrite_all};
use crate::stablehlo::scalar::{Kind, add, multiply};
use crate::term::{Access, Term, loop_subscripts, structured};

/// A product of tensors with no more elements than this is over at once anyway. So it keeps its order and its
/// roundings, and every engine gives the same bits.
const SMALL: i64 = 256;

pub fn dot_general(b: &mut Builder, op: DotGeneralOp) -> Option<Values> {
    product(b, *op, op.dimension_numbers(b))
}

pub fn dot(b: &mut Builder, op: DotOp) -> Option<Values> {
    product(b, *op, op.dimension_numbers(b))
}

pub fn product(b: &mut Builder, op: Operation, numbers: DotDimensions) -> Option<Values> {
    let element = op.result(b).ty(b).element(b);
    rewrite(b, op, |[lhs, rhs]| dotted(lhs, rhs, numbers, element))
}

pub fn dotted<'a>(lhs: Term<'a>, rhs: Term<'a>, numbers: DotDimensions, element: Type) -> Term<'a> {
    let (lhs_free, rhs_free, batch) =
        (numbers.lhs_free(lhs.rank()), numbers.rhs_free(rhs.rank()), numbers.lhs_batching.len());
    let rank = batch + lhs_free.len() + rhs_free.len();
    let left = numbered(lhs.rank(), [(numbers.lhs_batching, 0), (&lhs_free, batch), (numbers.lhs_contracting, rank)]);
    let right = numbered(
        rhs.rank(),
        [(numbers.rhs_batching, 0), (&rhs_free, batch + lhs_free.len()), (numbers.rhs_contracting, rank)],
    );
    contract(&[(lhs, left), (rhs, right)], rank, element)
}

/// The loop of each dimension, given lists of dimensions whose loops follow each other from a first one.
fn numbered(rank: usize, lists: [(&[i64], usize); 3]) -> Vec<usize> {
    let mut loops = vec![0; rank];
    for (list, first) in lists {
        dimensions(list).into_iter().zip(first..).for_each(|(dimension, own)| loops[dimension] = own);
    }
    loops
}

pub fn einsum(b: &mut Builder, op: EinsumOp) -> Option<Values> {
    by_formula(b, *op, op.einsum_config(b))
}

pub fn unary_einsum(b: &mut Builder, op: UnaryEinsumOp) -> Option<Values> {
    by_formula(b, *op, op.einsum_config(b))
}

/// Reads a formula such as `ab,bc->ac`, in which each letter is a loop.
fn by_formula(b: &mut Builder, op: Operation, formula: &str) -> Option<Values> {
    let ((inputs, output), ty) = (formula.split_once("->")?, op.result(b).ty(b));
    let (mut letters, types, element) = (Vec::new(), op.operand_types(b), ty.element(b));
    let mut read = |word: &str, ty: Type| {
        let number = |letter| {
            letters.extend((!letters.contains(&letter)).then_some(letter));
            letters.iter().position(|&own| own == letter)
        };
        word.trim().chars().map(number).collect::<Option<Vec<_>>>().filter(|loops| loops.len() == ty.rank(b))
    };
    let result = read(output, ty)?;
    let lists: Vec<_> = inputs
        .trim_start_matches(',')
        .split(',')
        .zip(&types)
        .map(|(word, &ty)| read(word, ty))
        .collect::<Option<_>>()?;
    let is_sound = result
        .iter()
        .enumerate()
        .all(|(position, own)| position == *own && lists.iter().any(|list| list.contains(own)));
    (is_sound && lists.len() == types.len()).then_some(())?;
    rewrite_all(b, op, |operands| {
        contract(&operands.iter().copied().zip(lists).collect::<Vec<_>>(), result.len(), element).into()
    })
}

/// Each factor comes with the loop of each of its dimensions. The first `rank` loops are those of the result.
fn contract<'a>(factors: &[(Term<'a>, Vec<usize>)], rank: usize, element: Type) -> Term<'a> {
    let size = |own| {
        let uses = factors.iter().flat_map(|(factor, loops)| {
            loops.iter().enumerate().filter(|entry| *entry.1 == own).map(|(at, _)| factor.size(at))
        });
        uses.reduce(|first, other| {
            require_same_size(first, other);
            first
        })
    };
    let count = factors.iter().flat_map(|(_, loops)| loops).max().map_or(0, |last| last + 1);
    let accesses: Vec<_> = factors.iter().map(|(factor, loops)| (*factor, loop_subscripts(loops.clone()))).collect();
    sum_of_products(&accesses, &(0..count).filter_map(size).collect::<Vec<_>>()[..rank], count, element)
}

/// The type in which a tensor's elements are summed. A narrow float is rounded only at the end.
pub fn accumulator(tensor: Term) -> Type {
    if tensor.kind() == Kind::Float && tensor.width() < 32 { Type::F32 } else { tensor.element() }
}

/// The first of the `count` loops are those of the result, which has these sizes. The sums may be reordered and fused.
pub fn sum_of_products<'a>(factors: &[Access<'a>], sizes: &[Term<'a>], count: usize, element: Type) -> Term<'a> {
    let start = factors[0].0;
    if factors.iter().any(|(factor, _)| factor.shape().contains(&0)) {
        return start.zero(element).spread(sizes);
    }
    let wide = accumulator(start.zero(element));
    let loops = loop_order(factors, sizes, count);
    let renumbered = |subscripts: &[AffineExpr]| subscripts.iter().map(|own| own.substitute(&loops, &[])).collect();
    let inputs: Vec<_> =
        factors.iter().map(|(factor, subscripts)| (converted(*factor, wide), renumbered(subscripts))).collect();
    let output = (start.zero(wide).spread(sizes), loops[..sizes.len()].to_vec());
    let is_small = |(tensor, _): &Access| {
        tensor.with_builder(|b| tensor.value.ty(b).element_count(b)).is_some_and(|count| count <= SMALL)
    };
    let flags = match factors.iter().chain([&output]).all(is_small) {
        true => FastMath::NONE,
        false => FastMath(FastMath::REASSOC.0 | FastMath::CONTRACT.0),
    };
    let sums = structured(count, &inputs, &[output], |factors, sum| {
        let product = || factors[1..].iter().fold(factors[0], |product, &factor| multiply(product, factor));
        vec![if start.zero(wide).is_complex() {
            add(sum[0], product())
        } else {
            start.under(flags, || add(sum[0], product()))
        }]
    });
    converted(sums[0], element)
}

/// Where each loop goes. The result's last one goes inside the sums if it runs along the rows of each factor that it moves in.
fn loop_order(factors: &[Access], sizes: &[Term], count: usize) -> Vec<AffineExpr> {
    let runs_along_rows = |own: &usize| {
        factors.iter().all(|(factor, subscripts)| {
            let mut long = subscripts.iter().zip(factor.shape()).filter(|&(_, size)| size != 1).rev();
            long.next();
            !long.any(|(subscript, _)| subscript.uses_dim(*own))
        })
    };
    let inner = sizes.iter().rposition(|size| size.known() != Some(1)).filter(runs_along_rows).unwrap_or(count);
    loop_subscripts((0..count).map(|own| if own == inner { count - 1 } else { own - usize::from(own > inner) }))
}

//! `chlo.ragged_dot`: a loop with one product for each group.

use terrace_dialects::chlo::{RaggedDotDimensions, RaggedDotOp};
use terrace_dialects::stablehlo::{DotDimensions, other_dimensions};
use terrace_ir::prelude::*;

use super::contraction::{dotted, product};
use super::rewrite::{dimensions, picked, replaced, rewrite};
use crate::term::{Span, Term};

/// What the groups divide.
#[derive(Clone, Copy)]
enum Division {
    /// The rows, which are the dimension `result` of the result. Each group has its own matrix, along `rhs`.
    Rows { result: usize, rhs: usize },
    /// A sum, which runs along `rhs`. The result has a first dimension for the groups.
    Sum { rhs: usize },
}

/// The groups must be the same throughout a batch.
pub fn ragged_dot(b: &mut Builder, op: RaggedDotOp) -> Option<Values> {
    let (own, element) = (op.dimension_numbers(b), op.result(b).ty(b).element(b));
    let &[ragged] = own.lhs_ragged else { return None };
    let in_one_group = |&at: &i64| at - i64::from(own.rhs_group.iter().any(|&group| group < at));
    let [rhs_batching, rhs_contracting] =
        &[own.rhs_batching, own.rhs_contracting].map(|list| list.iter().map(in_one_group).collect::<Vec<_>>());
    let numbers = DotDimensions {
        lhs_batching: own.lhs_batching,
        lhs_contracting: own.lhs_contracting,
        rhs_batching,
        rhs_contracting,
    };
    if own.lhs_batching.contains(&ragged) {
        return product(b, *op, numbers);
    }
    let position = |list: &[i64]| list.iter().position(|&at| at == ragged);
    let division = match position(&numbers.lhs_free(op.lhs(b).ty(b).rank(b))) {
        Some(at) => Division::Rows { result: own.lhs_batching.len() + at, rhs: *own.rhs_group.first()? as usize },
        None => Division::Sum { rhs: own.rhs_contracting[position(own.lhs_contracting)?] as usize },
    };
    (op.group_sizes(b).ty(b).rank(b) == 1).then_some(())?;
    rewrite(b, *op, |[lhs, rhs, lengths]| {
        let (mut sizes, mut groups) = (product_sizes(lhs, rhs, own), lengths.size(0));
        match division {
            Division::Rows { rhs: along, .. } => groups = groups.min(rhs.size(along)),
            Division::Sum { .. } => sizes.insert(0, groups),
        }
        groups.times(&[lhs.zero(element).spread(&sizes), lhs.index(0)], |group, carried| {
            let (whole, start) = (carried[0], carried[1]);
            let length = lengths.at(&[group]).to_index().max(0).min(lhs.size(ragged as usize) - start);
            let (share, single) = (Span::new(start, length), Span::single(group));
            let (rhs, axis, place) = match division {
                Division::Rows { result, rhs: along } => (rhs.slice_along(along, single), result, share),
                Division::Sum { rhs: along } => (rhs.slice_along(along, share), 0, single),
            };
            let part = dotted(lhs.slice_along(ragged as usize, share), rhs, numbers, element);
            vec![whole.with_slice(&replaced(&whole.spans(), axis, place), part), start + length]
        })[0]
    })
}

/// The sizes of the batch, and then the free ones of each operand.
fn product_sizes<'a>(lhs: Term<'a>, rhs: Term<'a>, own: RaggedDotDimensions) -> Vec<Term<'a>> {
    let lhs_free = other_dimensions(lhs.rank(), &[own.lhs_batching, own.lhs_contracting].concat());
    let rhs_free = other_dimensions(rhs.rank(), &[own.rhs_batching, own.rhs_contracting, own.rhs_group].concat());
    [(lhs, own.lhs_batching), (lhs, &lhs_free), (rhs, &rhs_free)]
        .map(|(tensor, list)| picked(&tensor.sizes(), &dimensions(list)))
        .concat()
}

//! What every lowering does: it takes the operands as terms, and gives results of the declared types.

use terrace_dialects::arith::ArithBuilder;
use terrace_dialects::shaped::ShapeBuilder;
use terrace_dialects::tensor::EmptyOp;
use terrace_ir::prelude::*;

use crate::term::{self, Term};

pub const WRONG_SIZE: &str = "a size is {} where its type says {}";

/// Builds the one result of `op` from its `N` operands.
pub fn rewrite<const N: usize>(
    b: &mut Builder,
    op: Operation,
    formula: impl for<'a> FnOnce([Term<'a>; N]) -> Term<'a>,
) -> Option<Values> {
    rewrite_all(b, op, |operands| formula(std::array::from_fn(|position| operands[position])).into())
}

/// Builds the results of `op` from its operands. If it has none, `formula` is given a constant to start from.
pub fn rewrite_all(
    b: &mut Builder,
    op: Operation,
    formula: impl for<'a> FnOnce(&[Term<'a>]) -> Vec<Term<'a>>,
) -> Option<Values> {
    let types = op.result_types(b);
    // A loop that never runs would still have its subscripts verified.
    if !types.is_empty() && types.iter().all(|ty| ty.element_count(b) == Some(0)) && op.has_no_effects(b) {
        return Some(types.iter().map(|&ty| EmptyOp::build(b, &[]).returning(&[ty]).value()).collect());
    }
    let operands = if op.operands(b).is_empty() { smallvec![b.index(0)] } else { Values::from(op.operands(b)) };
    let results = term::build(b, &operands, |operands| conform_all(formula(operands), &types));
    (b.types_of(&results) == types).then_some(results)
}

/// Casts tensors to types that may know other sizes, and checks those that were not known.
pub fn conform_all<'a>(tensors: Vec<Term<'a>>, types: &[Type]) -> Vec<Term<'a>> {
    tensors.into_iter().zip(types).map(|(tensor, &ty)| conform(tensor, ty)).collect()
}

fn conform(tensor: Term, ty: Type) -> Term {
    let own = tensor.ty();
    if own == ty || !tensor.with_builder(|b| own.has_compatible_shape(b, ty) && own.element(b) == ty.element(b)) {
        return tensor;
    }
    let shape = tensor.with_builder(|b| ty.shape(b).to_vec());
    for (size, declared) in tensor.sizes().into_iter().zip(shape).filter(|&(_, declared)| declared != DYNAMIC) {
        size.equals(declared).require(WRONG_SIZE, &[size, size.index(declared)]);
    }
    tensor.derive(|b| b.cast_to(tensor.value, ty))
}

/// Stops the run unless two sizes that an operation pairs up are equal.
pub fn require_same_size<'a>(one: Term<'a>, other: Term<'a>) {
    one.equals(other).require("the sizes {} and {} must be equal", &[one, other]);
}

/// The sizes of some tensors, which must agree. One that a type knows is preferred.
pub fn common_sizes<'a>(tensors: &[Term<'a>]) -> Vec<Term<'a>> {
    let agreed = |(ours, theirs): (Term<'a>, Term<'a>)| {
        require_same_size(ours, theirs);
        if theirs.known().is_some() { theirs } else { ours }
    };
    tensors[1..]
        .iter()
        .fold(tensors[0].sizes(), |sizes, next| sizes.into_iter().zip(next.sizes()).map(agreed).collect())
}

/// The only block of a region.
pub fn body(ir: &Ir, region: Region) -> Block {
    region.entry(ir).expect("the verifier checks for a block")
}

/// Moves the operations of a block here, and returns what it gives.
pub fn inline<'a>(block: Block, start: Term<'a>, arguments: &[Term<'a>]) -> Vec<Term<'a>> {
    let arguments: Values = arguments.iter().map(|argument| argument.value).collect();
    let results = start.with_builder(|b| b.ir.inline_body(block, b.point, &arguments));
    results.into_iter().map(|result| start.term(result)).collect()
}

/// Applies a block whose tensors have rank 0 to scalars. The tensors between the two fold away.
pub fn apply<'a>(block: Block, scalars: &[Term<'a>]) -> Vec<Term<'a>> {
    let types = element_types(block, scalars[0]);
    let arguments: Vec<_> = scalars.iter().zip(types).map(|(scalar, ty)| scalar.to(ty).to_tensor()).collect();
    inline(block, scalars[0], &arguments).into_iter().map(Term::scalar).collect()
}

/// The element types that a block takes, which may be wider than those that it is applied to.
pub fn element_types(block: Block, start: Term) -> Types {
    start.with_builder(|b| block.argument_types(b).iter().map(|ty| ty.element(b)).collect())
}

/// `stablehlo.convert` of a tensor.
pub fn converted(tensor: Term, element: Type) -> Term {
    if tensor.element() == element { tensor } else { tensor.each(element, |x| x.to(element)) }
}

/// The first `count` integers of a list, as indices.
pub fn listed(list: Term, count: usize) -> Vec<Term> {
    (0..count as i64).map(|position| list.at(&[list.index(position)]).to_index()).collect()
}

/// The same for a list of sizes, none of which may be negative.
pub fn listed_sizes(list: Term, count: usize) -> Vec<Term> {
    listed(list, count).into_iter().map(checked_size).collect()
}

pub fn checked_size(size: Term) -> Term {
    size.at_least(0).require("a size cannot be {}", &[size]);
    size
}

/// A list of dimensions, which the verifier has checked.
pub fn dimensions(list: &[i64]) -> Vec<usize> {
    list.iter().map(|&dimension| dimension as usize).collect()
}

/// The dimensions among the first `rank` that no list has.
pub fn others(rank: usize, lists: &[&[usize]]) -> Vec<usize> {
    (0..rank).filter(|dimension| !lists.iter().any(|list| list.contains(dimension))).collect()
}

/// The entries at some positions.
pub fn picked<T: Clone>(entries: &[T], positions: &[usize]) -> Vec<T> {
    positions.iter().map(|&position| entries[position].clone()).collect()
}

/// The entries, with one replaced.
pub fn replaced<T: Clone>(entries: &[T], position: usize, entry: T) -> Vec<T> {
    let mut entries = entries.to_vec();
    entries[position] = entry;
    entries
}

/// The place of an element in row-major order.
pub fn position<'a>(start: Term<'a>, index: &[Term<'a>], sizes: &[Term<'a>]) -> Term<'a> {
    index.iter().zip(sizes).fold(start.index(0), |outer, (&own, &size)| outer * size + own)
}

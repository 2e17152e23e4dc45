//! Branches and loops. A tensor of rank 0 passes through them as its element.
//!
//! ```mlir
//! %0 = stablehlo.while(%i = %zero) : tensor<i32>   =>   %0 = scf.while (%i = %c0) : (i32) -> i32 { … }
//! ```

use terrace_dialects::arith::{AddIOp, ArithBuilder, CmpIOp, IntegerPredicate};
use terrace_dialects::chlo::ScanOp;
use terrace_dialects::scf::{self, ScfBuilder};
use terrace_dialects::stablehlo::{CaseOp, IfOp, WhileOp};
use terrace_dialects::tensor::ExtractOp;
use terrace_ir::prelude::*;

use super::rewrite::{body, conform_all, inline, picked, replaced, require_same_size, rewrite_all};
use crate::term::{Span, Term};

pub fn if_then_else(b: &mut Builder, op: IfOp) -> Option<Values> {
    let (branches, types) = ([op.true_branch(b), op.false_branch(b)].map(|region| body(b, region)), op.result_types(b));
    rewrite_all(b, *op, |operands| {
        let pred = operands[0].scalar();
        choose(pred, &branches, &types, |b| scf::IfOp::build(b, pred.value).state)
    })
}

/// An index that is out of range takes the last branch.
pub fn case(b: &mut Builder, op: CaseOp) -> Option<Values> {
    let mut branches: Vec<_> = op.branches(b).iter().map(|&region| body(b, region)).collect();
    let (cases, types) = ((0..branches.len() as i64 - 1).collect::<Vec<_>>(), op.result_types(b));
    branches.rotate_right(1);
    rewrite_all(b, *op, |operands| {
        let index = operands[0].scalar().to_index();
        choose(index, &branches, &types, |b| scf::IndexSwitchOp::build(b, index.value).with("cases", &cases[..]).state)
    })
}

/// Completes the operation that `start` begins, with a region for each branch.
fn choose<'a>(
    selector: Term<'a>,
    branches: &[Block],
    types: &[Type],
    start: impl for<'c> FnOnce(&mut Builder<'_, 'c>) -> OperationState<'c>,
) -> Vec<Term<'a>> {
    let new = selector.with_builder(|b| {
        let mut state = start(b);
        state.result_types = types.iter().map(|&ty| if is_single(b, ty) { ty.element(b) } else { ty }).collect();
        state.regions =
            branches.iter().map(|_| b.region(&[], |b, _| _ = scf::YieldOp::build(b, &[]).finish())).collect();
        b.insert(&state)
    });
    for (position, &branch) in branches.iter().enumerate() {
        selector.fill(new, position, |_| passed(inline(branch, selector, &[]), types));
    }
    received(&selector.results(|_| new), types)
}

/// What the body passes on unchanged is not carried.
pub fn while_loop(b: &mut Builder, op: WhileOp) -> Option<Values> {
    let ([cond, step], types) = ([op.cond(b), op.body(b)].map(|region| body(b, region)), op.result_types(b));
    let [cond_types, step_types] = [cond, step].map(|block| block.argument_types(b));
    let changing: Vec<_> = (0..types.len()).filter(|&at| step.yielded(b)[at] != step.arguments(b)[at]).collect();
    let carried_types = picked(&types, &changing);
    rewrite_all(b, *op, |operands| {
        let (start, pass) = (operands[0], |all: Vec<_>| passed(picked(&all, &changing), &carried_types));
        let receive = |carried: &[Term], types: &[Type]| {
            let mut all = operands.to_vec();
            changing
                .iter()
                .zip(received(carried, &carried_types))
                .for_each(|(&at, new)| all[at] = start.term(new.value));
            conform_all(all, types)
        };
        let initial: Values = pass(operands.to_vec()).iter().map(|term| term.value).collect();
        let new = start.with_builder(|b| *b.while_loop(&initial, |_, _| start.value, |_, _| Values::new()));
        start.fill(new, 0, |carried| {
            [&[inline(cond, start, &receive(carried, &cond_types))[0].scalar()], carried].concat()
        });
        start.fill(new, 1, |carried| pass(inline(step, start, &receive(carried, &step_types))));
        receive(&start.results(|_| new), &types)
    })
}

/// The condition runs at least once, so a scalar that it reads from outside can be read before the loop.
pub fn read_bound_once(b: &mut Builder, op: scf::WhileOp) -> Option<()> {
    let read = op.before_block(b).first(b)?.cast::<ExtractOp>(b)?;
    let is_fixed = read.indices(b).is_empty() && !read.tensor(b).is_defined_inside(b, op);
    is_fixed.then(|| b.move_to(read, InsertionPoint::before(op)))
}

/// StableHLO has no other loop, so one that counts up by 1 to a fixed end becomes an `scf.for`.
pub fn count_iterations(b: &mut Builder, op: scf::WhileOp) -> Option<()> {
    let (before, after, test) = (op.before_block(b), op.after_block(b), op.test(b));
    let is_only_test = |own: &CmpIOp| {
        before.first(b) == Some(**own) && own.next(b) == Some(*test) && own.predicate(b) == IntegerPredicate::Slt
    };
    let comparison = test.condition(b).defined_by::<CmpIOp>(b).filter(is_only_test)?;
    let (at, end) = (before.arguments(b).iter().position(|&own| own == comparison.lhs(b))?, comparison.rhs(b));
    let next = after.yielded(b)[at].defined_by::<AddIOp>(b).filter(|_| test.values(b) == before.arguments(b))?;
    let counts = next.lhs(b) == after.arguments(b)[at] && next.rhs(b).constant_integer(b) == Some(1);
    (counts && !end.is_defined_inside(b, op)).then_some(())?;
    let mut initial = Values::from(op.initial(b));
    let (first, one) = (initial.remove(at), b.integer(end.ty(b), 1));
    let counted = b.for_loop(first, end, one, &initial, |b, counter, carried| {
        let mut yielded = b.ir.inline_body(after, b.point, &[&carried[..at], &[counter], &carried[at..]].concat());
        yielded.remove(at);
        yielded
    });
    let mut results = counted.results(b).to_values();
    results.insert(at, b.maxsi(first, end));
    b.replace(op, &results);
    Some(())
}

/// A counted loop, which takes a slice of each input and fills one of each output. Those must have static shapes.
pub fn scan(b: &mut Builder, op: ScanOp) -> Option<Values> {
    let (step, axis, is_reverse, types) =
        (body(b, op.body(b)), op.dimension(b) as usize, op.is_reverse(b), op.result_types(b));
    let (count, stacked, arguments) =
        (op.inputs(b).len(), types.len().checked_sub(op.inits(b).len())?, step.argument_types(b));
    let outputs: Vec<_> = types[..stacked].iter().map(|ty| (ty.shape(b.ctx), ty.element(b))).collect();
    let declared = op.scan_dim_size(b).or_else(|| outputs.first()?.0.get(axis).copied()).filter(|&length| length >= 0);
    let is_static = |(shape, _): &(&[i64], Type)| !replaced(shape, axis, 0).contains(&DYNAMIC);
    (outputs.iter().all(is_static) && (count > 0 || declared.is_some())).then_some(())?;
    rewrite_all(b, *op, |operands| {
        let (start, (inputs, inits)) = (operands[0], operands.split_at(count));
        let length = inputs.first().map_or_else(|| start.index(declared.unwrap_or(0)), |input| input.size(axis));
        inputs.iter().for_each(|input| require_same_size(length, input.size(axis)));
        let empties = outputs
            .iter()
            .map(|&(shape, element)| start.empty(&replaced(&start.indices(shape), axis, length), element));
        length.times(
            &empties.chain(inits[..types.len() - stacked].iter().copied()).collect::<Vec<_>>(),
            |counter, carried| {
                let place = Span::single(if is_reverse { length - 1 - counter } else { counter });
                let given =
                    inputs.iter().map(|input| input.slice_along(axis, place)).chain(carried[stacked..].iter().copied());
                let mut results = inline(step, start, &conform_all(given.collect(), &arguments));
                for (result, output) in results.iter_mut().zip(&carried[..stacked]) {
                    *result = output.with_slice(&replaced(&output.spans(), axis, place), *result);
                }
                results
            },
        )
    })
}

fn is_single(ctx: &Context, ty: Type) -> bool {
    ty.ranked_shape(ctx).is_some_and(<[i64]>::is_empty)
}

/// Tensors of these types in the form in which they are passed.
fn passed<'a>(tensors: Vec<Term<'a>>, types: &[Type]) -> Vec<Term<'a>> {
    let pass = |tensor: Term<'a>| {
        if tensor.with_builder(|b| is_single(b, tensor.value.ty(b))) { tensor.scalar() } else { tensor }
    };
    conform_all(tensors, types).into_iter().map(pass).collect()
}

fn received<'a>(values: &[Term<'a>], types: &[Type]) -> Vec<Term<'a>> {
    let receive = |(value, &ty): (&Term<'a>, &Type)| {
        if value.with_builder(|b| is_single(b, ty)) { value.to_tensor() } else { *value }
    };
    conform_all(values.iter().zip(types).map(receive).collect(), types)
}

//! The `affine` dialect. Its divisors must be positive, and arithmetic that overflows gives poison.

use terrace_dialects::affine::*;
use terrace_dialects::arith::AtomicKind;
use terrace_ir::affine::Operator;

use super::control::for_each_point;
use super::memref::transfer_directly;
use super::prelude::*;
use super::vector::memory::{load_vector, store_vector};
use super::vector::reduce::combiner;

meanings! {
    ApplyOp => |e, op| arithmetic(e, *op, &|| select(e, op.map(e.ir), *op, i64::min)),
    MinOp => |e, op| arithmetic(e, *op, &|| select(e, op.map(e.ir), *op, i64::min)),
    MaxOp => |e, op| arithmetic(e, *op, &|| select(e, op.map(e.ir), *op, i64::max)),
    DelinearizeIndexOp => |e, op| arithmetic(e, *op, &|| delinearize(e, op)),
    LinearizeIndexOp => |e, op| arithmetic(e, *op, &|| linearize(e, op)),
    LoadOp => |e, op| give(e.view(op.memref(e.ir))?.load(&evaluate(e, op.map(e.ir), op.indices(e.ir))?)?),
    StoreOp => |e, op| nothing(e.view(op.memref(e.ir))?.store(&evaluate(e, op.map(e.ir), op.indices(e.ir))?, e.get(op.value(e.ir)))),
    VectorLoadOp => |e, op| load_vector(e, *op, op.memref(e.ir), &evaluate(e, op.map(e.ir), op.indices(e.ir))?),
    VectorStoreOp => |e, op| store_vector(e, op.value(e.ir), op.memref(e.ir), &evaluate(e, op.map(e.ir), op.indices(e.ir))?),
    PrefetchOp => |_, _| Ok(Data::new()),
    DmaStartOp => |e, op| {
        let ([source, target, _], sizes) = op.places_and_sizes(e.ir);
        let end = |place: DmaPlace| Ok((place.memref, evaluate(e, place.map, place.indices)?));
        nothing(transfer_directly(e, [end(source)?, end(target)?], sizes[0], &sizes[1..]))
    },
    DmaWaitOp => |_, _| Ok(Data::new()),
    IfOp => |e, op| {
        let set = op.condition(e.ir);
        let values = evaluate(e, &set.expressions(), op.operands(e.ir))?;
        let holds = set.constraints.iter().zip(values).all(|(constraint, value)| constraint.holds_for(value));
        e.region(if holds { op.then_region(e.ir) } else { op.else_region(e.ir) }, Data::new())
    },
    ForOp => for_loop,
    ParallelOp => parallel,
}

/// The results of `map`, which are needed as indices.
pub fn apply(map: &AffineMap, inputs: &[i64]) -> Outcome<Sizes> {
    results(map, inputs)?.ok_or_else(|| Fault::undefined("an affine expression overflows"))
}

/// The results of `map`, unless one overflows.
fn results(map: &AffineMap, inputs: &[i64]) -> Outcome<Option<Sizes>> {
    map.results.iter().map(|expr| value_of(expr, inputs.split_at(map.dims))).collect()
}

fn value_of(expr: &AffineExpr, inputs: (&[i64], &[i64])) -> Outcome<Option<i64>> {
    let Some((operator, lhs, rhs)) = expr.as_binary() else { return Ok(expr.evaluate(inputs.0, inputs.1)) };
    let Some((lhs, rhs)) = value_of(lhs, inputs)?.zip(value_of(rhs, inputs)?) else { return Ok(None) };
    require(rhs > 0 || matches!(operator, Operator::Add | Operator::Mul), faults::DIVISION_BY_ZERO, &[])?;
    Ok(operator.apply(lhs, rhs))
}

fn evaluate(e: &Evaluator, map: &AffineMap, operands: &[Value]) -> Outcome<Sizes> {
    apply(map, &e.indices(operands)?)
}

fn extreme(e: &Evaluator, map: &AffineMap, operands: &[Value], choose: fn(i64, i64) -> i64) -> Outcome<i64> {
    Ok(evaluate(e, map, operands)?.into_iter().reduce(choose).unwrap_or(0))
}

/// Indices that are each `None` if they are poison.
type Computed = Outcome<SmallVec<[Option<i64>; 4]>>;

/// Gives what `compute` does, unless an operand has no value.
fn arithmetic(e: &Evaluator, op: Operation, compute: &dyn Fn() -> Computed) -> Outcome<Data> {
    let poison = Datum::Scalar(Err(Origin::Poison(op)));
    match op.operands(e.ir).iter().map(|&operand| e.get(operand)).find(|datum| datum.lane(0).is_err()) {
        Some(missing) => Ok(smallvec![missing.clone(); op.results(e.ir).len()]),
        None => Ok(compute()?.into_iter().map(|index| index.map_or(poison.clone(), Datum::index)).collect()),
    }
}

fn select(e: &Evaluator, map: &AffineMap, op: Operation, choose: fn(i64, i64) -> i64) -> Computed {
    Ok(smallvec![results(map, &e.indices(op.operands(e.ir))?)?.and_then(|values| values.into_iter().reduce(choose))])
}

/// An outermost extent is a promise, which canonical forms rely on.
fn delinearize(e: &Evaluator, op: DelinearizeIndexOp) -> Computed {
    let (mut rest, mut digits) = (e.index(op.linear_index(e.ir))?, SmallVec::new());
    let basis = e.mixed(&op.mixed_basis(e.ir))?;
    let (outer, inner) = basis.split_at(basis.len() - op.results(e.ir).len().saturating_sub(1));
    for &size in inner.iter().rev() {
        require(size > 0, faults::DIVISION_BY_ZERO, &[])?;
        digits.insert(0, Some(rest.rem_euclid(size)));
        rest = rest.div_euclid(size);
    }
    digits.insert(0, outer.iter().all(|&size| (0..size).contains(&rest)).then_some(rest));
    Ok(digits)
}

fn linearize(e: &Evaluator, op: LinearizeIndexOp) -> Computed {
    let (digits, basis) = (e.indices(op.multi_index(e.ir))?, e.mixed(&op.mixed_basis(e.ir))?);
    let Some((&first, rest)) = digits.split_first() else { return Ok(smallvec![Some(0)]) };
    let (outer, inner) = basis.split_at(basis.len() - rest.len());
    let are_disjoint = outer.iter().all(|&size| first < size)
        && rest.iter().zip(inner).all(|(digit, &size)| (0..size).contains(digit));
    let index =
        rest.iter().zip(inner).try_fold(first, |sum, (&digit, &size)| sum.checked_mul(size)?.checked_add(digit));
    Ok(smallvec![index.filter(|_| are_disjoint || !op.disjoint(e.ir))])
}

fn for_loop(e: &mut Evaluator, op: ForOp) -> Outcome<Data> {
    let ir = e.ir;
    let lower = extreme(e, op.lower_bound_map(ir), op.lower_bound_operands(ir), i64::max)?;
    let upper = extreme(e, op.upper_bound_map(ir), op.upper_bound_operands(ir), i64::min)?;
    let mut carried = e.take_all(*op, op.initial(ir));
    for_each_point(&[lower], &[upper], &[op.step(ir)], &mut |mut arguments| {
        arguments.append(&mut carried);
        e.region(op.region(ir), arguments).map(|next| carried = next)
    })?;
    Ok(carried)
}

fn parallel(e: &mut Evaluator, op: ParallelOp) -> Outcome<Data> {
    let ir = e.ir;
    let bounds = |(maps, operands): (Vec<AffineMap>, Values), choose| {
        maps.iter().map(|map| extreme(e, map, &operands, choose)).collect::<Outcome<Vec<_>>>()
    };
    let (lower, upper) = (bounds(op.lower_bounds(ir), i64::max)?, bounds(op.upper_bounds(ir), i64::min)?);
    let reductions: Vec<(AtomicKind, Type)> = op.reductions(ir).into_iter().zip(op.result_types(ir)).collect();
    let identity = |&(kind, ty): &(AtomicKind, Type)| match ty.width(ir) {
        Some(_) => Ok(kind.identity(ir, ty).ok_or(Origin::Uninitialized(*op))),
        None => Err(Fault::unsupported_type(ir, ty)),
    };
    let mut totals: Vec<Number> = reductions.iter().map(identity).collect::<Outcome<_>>()?;
    for_each_point(&lower, &upper, &op.steps(ir), &mut |point| {
        for ((total, contribution), &(kind, ty)) in
            totals.iter_mut().zip(e.region(op.region(ir), point)?).zip(&reductions)
        {
            *total = combiner(ir, kind, ty)?(*total, contribution.lane(0));
        }
        Ok(())
    })?;
    Ok(totals.into_iter().map(Datum::Scalar).collect())
}

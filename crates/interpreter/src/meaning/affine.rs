//! The `affine` dialect. Its sums and products wrap around, and its divisors must be positive.

use terrace_dialects::affine::*;
use terrace_dialects::arith::AtomicKind;
use terrace_ir::affine::Operator;

use super::control::for_each_point;
use super::memref::transfer_directly;
use super::prelude::*;
use super::vector::memory::{load_vector, store_vector};
use super::vector::reduce::combiner;

meanings! {
    ApplyOp => |e, op| unless_poison(e, *op, &|| give(Datum::index(extreme(e, op.map(e.ir), op.operands(e.ir), i64::min)?))),
    MinOp => |e, op| unless_poison(e, *op, &|| give(Datum::index(extreme(e, op.map(e.ir), op.operands(e.ir), i64::min)?))),
    MaxOp => |e, op| unless_poison(e, *op, &|| give(Datum::index(extreme(e, op.map(e.ir), op.operands(e.ir), i64::max)?))),
    DelinearizeIndexOp => |e, op| unless_poison(e, *op, &|| delinearize(e, op)),
    LinearizeIndexOp => |e, op| unless_poison(e, *op, &|| linearize(e, op)),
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

/// The results of `map`, for operands that are in order.
pub fn apply(map: &AffineMap, inputs: &[i64]) -> Outcome<Sizes> {
    map.results.iter().map(|expr| value_of(expr, inputs.split_at(map.dims))).collect()
}

fn value_of(expr: &AffineExpr, inputs: (&[i64], &[i64])) -> Outcome<i64> {
    let Some((operator, lhs, rhs)) = expr.as_binary() else {
        return Ok(expr.evaluate(inputs.0, inputs.1).expect("the verifier counts the inputs"));
    };
    let (lhs, rhs) = (value_of(lhs, inputs)?, value_of(rhs, inputs)?);
    Ok(match operator {
        Operator::Add => lhs.wrapping_add(rhs),
        Operator::Mul => lhs.wrapping_mul(rhs),
        _ if rhs <= 0 => return Err(Fault::undefined(faults::DIVISION_BY_ZERO)),
        Operator::Mod => lhs.rem_euclid(rhs),
        Operator::FloorDiv => lhs.div_euclid(rhs),
        Operator::CeilDiv => lhs.div_euclid(rhs) + i64::from(lhs % rhs != 0),
    })
}

fn evaluate(e: &Evaluator, map: &AffineMap, operands: &[Value]) -> Outcome<Sizes> {
    apply(map, &e.indices(operands)?)
}

fn extreme(e: &Evaluator, map: &AffineMap, operands: &[Value], choose: fn(i64, i64) -> i64) -> Outcome<i64> {
    Ok(evaluate(e, map, operands)?.into_iter().reduce(choose).unwrap_or(0))
}

/// Arithmetic on an index without a value only passes that on.
fn unless_poison(e: &Evaluator, op: Operation, compute: &dyn Fn() -> Outcome<Data>) -> Outcome<Data> {
    match op.operands(e.ir).iter().map(|&operand| e.get(operand)).find(|datum| datum.lane(0).is_err()) {
        Some(poison) => Ok(smallvec![poison.clone(); op.results(e.ir).len()]),
        None => compute(),
    }
}

fn delinearize(e: &Evaluator, op: DelinearizeIndexOp) -> Outcome<Data> {
    let (mut rest, mut parts) = (e.index(op.linear_index(e.ir))?, Data::new());
    for &size in e.mixed(&op.mixed_basis(e.ir))?.iter().rev().take(op.results(e.ir).len().saturating_sub(1)) {
        require(size > 0, faults::DIVISION_BY_ZERO, &[])?;
        parts.push(Datum::index(rest.rem_euclid(size)));
        rest = rest.div_euclid(size);
    }
    Ok(parts.into_iter().chain([Datum::index(rest)]).rev().collect())
}

fn linearize(e: &Evaluator, op: LinearizeIndexOp) -> Outcome<Data> {
    let (parts, basis) = (e.indices(op.multi_index(e.ir))?, e.mixed(&op.mixed_basis(e.ir))?);
    let Some((&outer, inner)) = parts.split_first() else { return give(Datum::index(0)) };
    let digits = inner.iter().zip(&basis[basis.len() - inner.len()..]);
    if op.disjoint(e.ir) && digits.clone().any(|(digit, &size)| !(0..size).contains(digit)) {
        return give(Datum::Scalar(Err(Origin::Poison(*op))));
    }
    give(Datum::index(digits.fold(outer, |sum, (&digit, &size)| sum.wrapping_mul(size).wrapping_add(digit))))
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

//! The `affine` dialect.

use terrace_dialects::affine::*;
use terrace_dialects::arith::AtomicKind;
use terrace_host::faults;
use terrace_ir::prelude::*;

use crate::control::for_each_point;
use crate::datum::{Data, Datum};
use crate::evaluator::{Evaluator, Fault, Outcome, meanings};
use crate::memref::{in_allocation_scope, load, store};

meanings! {
    ApplyOp => |e, op| Ok(smallvec![Datum::index(extreme(e, op.map(e.ir), op.operands(e.ir), i64::min)?)]),
    MinOp => |e, op| Ok(smallvec![Datum::index(extreme(e, op.map(e.ir), op.operands(e.ir), i64::min)?)]),
    MaxOp => |e, op| Ok(smallvec![Datum::index(extreme(e, op.map(e.ir), op.operands(e.ir), i64::max)?)]),
    LoadOp => |e, op| load(e, *op, op.memref(e.ir), &evaluate(e, op.map(e.ir), op.indices(e.ir))?),
    VectorLoadOp => |e, op| load(e, *op, op.memref(e.ir), &evaluate(e, op.map(e.ir), op.indices(e.ir))?),
    StoreOp => |e, op| store(e, op.value(e.ir), op.memref(e.ir), &evaluate(e, op.map(e.ir), op.indices(e.ir))?),
    VectorStoreOp => |e, op| store(e, op.value(e.ir), op.memref(e.ir), &evaluate(e, op.map(e.ir), op.indices(e.ir))?),
    PrefetchOp => |_, _| Ok(Data::new()),
    IfOp => |e, op| {
        let holds = op.condition(e.ir).contains(&e.indices(op.operands(e.ir))).ok_or_else(bad_divisor)?;
        e.region(if holds { op.then_region(e.ir) } else { op.else_region(e.ir) }, &[])
    },
    ForOp => for_loop,
    ParallelOp => parallel,
    DelinearizeIndexOp => |e, op| {
        let (mut rest, mut parts) = (e.index(op.linear_index(e.ir)), Data::new());
        for &size in e.mixed(&op.mixed_basis(e.ir)).iter().rev().take(op.results(e.ir).len() - 1) {
            Fault::unless(size > 0, faults::DIVISION_BY_ZERO, &[])?;
            parts.push(Datum::index(rest.rem_euclid(size)));
            rest = rest.div_euclid(size);
        }
        Ok(parts.into_iter().chain([Datum::index(rest)]).rev().collect())
    },
    LinearizeIndexOp => |e, op| {
        let (parts, basis) = (e.indices(op.multi_index(e.ir)), e.mixed(&op.mixed_basis(e.ir)));
        let inner = parts[1..].iter().zip(&basis[basis.len() + 1 - parts.len()..]);
        Ok(smallvec![Datum::index(inner.fold(parts[0], |sum, (&part, &size)| sum.wrapping_mul(size).wrapping_add(part)))])
    },
}

fn bad_divisor() -> Fault {
    Fault::new(faults::DIVISION_BY_ZERO, &[])
}

fn evaluate(e: &Evaluator, map: &AffineMap, operands: &[Value]) -> Outcome<SmallVec<[i64; 4]>> {
    map.evaluate(&e.indices(operands)).ok_or_else(bad_divisor)
}

fn extreme(e: &Evaluator, map: &AffineMap, operands: &[Value], choose: fn(i64, i64) -> i64) -> Outcome<i64> {
    Ok(evaluate(e, map, operands)?.into_iter().reduce(choose).unwrap_or(0))
}

fn for_loop(e: &mut Evaluator, op: ForOp) -> Outcome {
    let ir = e.ir;
    let lower = extreme(e, op.lower_bound_map(ir), op.lower_bound_operands(ir), i64::max)?;
    let upper = extreme(e, op.upper_bound_map(ir), op.upper_bound_operands(ir), i64::min)?;
    let mut carried = e.all(op.initial(ir));
    for_each_point(&[lower], &[upper], &[op.step(ir)], &mut Data::new(), &mut |point| {
        carried.insert(0, point[0].clone());
        in_allocation_scope(e, op.region(ir), &carried).map(|next| carried = next)
    })?;
    Ok(carried)
}

fn parallel(e: &mut Evaluator, op: ParallelOp) -> Outcome {
    let ir = e.ir;
    let bounds = |(maps, operands): (Vec<AffineMap>, Values), choose| {
        maps.iter().map(|map| extreme(e, map, &operands, choose)).collect::<Outcome<Vec<_>>>()
    };
    let (lower, upper) = (bounds(op.lower_bounds(ir), i64::max)?, bounds(op.upper_bounds(ir), i64::min)?);
    let reductions: Vec<(AtomicKind, Type)> = op.reductions(ir).into_iter().zip(op.result_types(ir)).collect();
    let identity = |&(kind, ty): &(AtomicKind, Type)| {
        kind.identity(ir, ty).map(Datum::Scalar).ok_or_else(|| Fault::unsupported(ir, ty))
    };
    let mut totals = reductions.iter().map(identity).collect::<Outcome>()?;
    for_each_point(&lower, &upper, &op.steps(ir), &mut Data::new(), &mut |point| {
        let contributions = in_allocation_scope(e, op.region(ir), point)?;
        for ((total, contribution), &(kind, ty)) in totals.iter_mut().zip(contributions).zip(&reductions) {
            *total = Datum::Scalar(kind.combine(ir, ty, total.bits(), contribution.bits()));
        }
        Ok(())
    })?;
    Ok(totals)
}

//! Calls, branches, loops and assertions.

use terrace_dialects::tensor::ParallelInsertSliceOp;
use terrace_dialects::{cf, func, machine, scf, ub};

use super::prelude::*;
use super::views::slice_of;
use crate::stop::Cause;

meanings! {
    func::CallOp => |e, op| {
        let function = function(e, *op, op.callee(e.ir));
        call(e, *op, function, op.arguments(e.ir))
    },
    func::ConstantOp => |e, op| give(Datum::Function(function(e, *op, op.value(e.ir)))),
    func::CallIndirectOp => |e, op| match *e.get(op.callee(e.ir)) {
        Datum::Function(function) => call(e, *op, function, op.arguments(e.ir)),
        ref poison => observe(poison.lane(0), "this calls").map(|_| Data::new()),
    },
    cf::AssertOp => |e, op| check(e, op.condition(e.ir), &String::from_utf8_lossy(op.message(e.ir)), &[]),
    machine::CheckOp => |e, op| check(e, op.condition(e.ir), op.message(e.ir), op.values(e.ir)),
    machine::ThreadsOp => |e, op| give_numbers(e, *op, [Ok(1)]),
    machine::ThreadOp => |e, op| give_numbers(e, *op, [Ok(0)]),
    machine::ProductOp => |e, op| give_numbers(e, *op, []),
    ub::UnreachableOp => |_, _| Err(Fault::undefined(faults::UNREACHABLE)),
    scf::IfOp => |e, op| {
        let region = if e.is_true(op.condition(e.ir))? { op.then_region(e.ir) } else { op.else_region(e.ir) };
        e.region(region, Data::new())
    },
    scf::IndexSwitchOp => |e, op| e.region(op.region_for(e.ir, e.selector(op.selector(e.ir))? as i64), Data::new()),
    scf::ExecuteRegionOp => |e, op| e.region(op.region(e.ir), Data::new()),
    scf::ForOp => for_loop,
    scf::WhileOp => while_loop,
    scf::ParallelOp => parallel,
    scf::ForallOp => forall,
}

/// Which of its successors a terminator takes.
pub fn successor(e: &Evaluator, op: Operation) -> Outcome<usize> {
    if let Some(op) = op.cast::<cf::CondBranchOp>(e.ir) {
        return Ok(usize::from(!e.is_true(op.condition(e.ir))?));
    }
    op.cast::<cf::SwitchOp>(e.ir).map_or(Ok(0), |op| Ok(op.successor_for(e.ir, e.selector(op.flag(e.ir))?)))
}

/// Calls `visit` with the counters of each iteration of a nest of loops, in order.
pub fn for_each_point(
    lower: &[i64],
    upper: &[i64],
    steps: &[i64],
    visit: &mut dyn FnMut(Data) -> Outcome<()>,
) -> Outcome<()> {
    require(steps.iter().all(|&step| step > 0), faults::STEP_NOT_POSITIVE, &[])?;
    let trips = |((&lower, &upper), &step): ((&i64, &i64), &i64)| {
        upper.max(lower).abs_diff(lower).div_ceil(step as u64).try_into().unwrap_or(i64::MAX)
    };
    let trips: Sizes = lower.iter().zip(upper).zip(steps).map(trips).collect();
    let counter =
        |((trip, lower), step): ((i64, &i64), &i64)| Datum::index(lower.wrapping_add(step.wrapping_mul(trip)));
    points(&trips).try_for_each(|point| visit(point.into_iter().zip(lower).zip(steps).map(counter).collect()))
}

pub fn function(e: &mut Evaluator, from: Operation, name: &str) -> func::FuncOp {
    e.symbols.lookup(e.ir, from, name).and_then(|symbol| symbol.cast(e.ir)).expect("the verifier checks callees")
}

pub fn call(e: &mut Evaluator, op: Operation, function: func::FuncOp, arguments: &[Value]) -> Outcome<Data> {
    let arguments = e.take_all(op, arguments);
    e.call(function, arguments)
}

fn check(e: &Evaluator, condition: Value, message: &str, values: &[Value]) -> Outcome<Data> {
    if e.is_true(condition)? {
        Ok(Data::new())
    } else {
        Err(Fault::new(Cause::Assertion, message, &e.indices(values)?))
    }
}

fn for_loop(e: &mut Evaluator, op: scf::ForOp) -> Outcome<Data> {
    let (ir, step) = (e.ir, e.selector(op.step(e.ir))?);
    // With its sign bit flipped, a signed counter is ordered like an unsigned one.
    let sign = if op.is_unsigned(ir) { 0 } else { 1 << (Format::of(ir, op.step(ir).ty(ir))?.width - 1) };
    let (mut counter, upper) = (e.selector(op.lower_bound(ir))? ^ sign, e.selector(op.upper_bound(ir))? ^ sign);
    require(step != 0 && step & sign == 0, faults::STEP_NOT_POSITIVE, &[])?;
    let mut carried = e.take_all(*op, op.initial(ir));
    while counter < upper {
        carried.insert(0, Datum::Scalar(Ok(counter ^ sign)));
        carried = e.region(op.region(ir), carried)?;
        counter = counter.saturating_add(step);
    }
    Ok(carried)
}

fn while_loop(e: &mut Evaluator, op: scf::WhileOp) -> Outcome<Data> {
    let mut carried = e.take_all(*op, op.initial(e.ir));
    loop {
        carried = e.region(op.before(e.ir), carried)?;
        if observe(carried.remove(0).lane(0), "this branches on")? == 0 {
            return Ok(carried);
        }
        carried = e.region(op.after(e.ir), carried)?;
    }
}

fn parallel(e: &mut Evaluator, op: scf::ParallelOp) -> Outcome<Data> {
    let ir = e.ir;
    let [lower, upper, steps] =
        [op.lower_bounds(ir), op.upper_bounds(ir), op.steps(ir)].map(|values| e.indices(values));
    let mut totals = e.take_all(*op, op.initial(ir));
    for_each_point(&lower?, &upper?, &steps?, &mut |point| {
        let contributions = e.region(op.region(ir), point)?;
        for ((total, contribution), &region) in totals.iter_mut().zip(contributions).zip(op.reduce(ir).regions(ir)) {
            *total = e.region(region, smallvec![total.clone(), contribution])?.remove(0);
        }
        Ok(())
    })?;
    Ok(totals)
}

/// Every iteration sees the outputs as they were at the start, and its slices go into the results.
fn forall(e: &mut Evaluator, op: scf::ForallOp) -> Outcome<Data> {
    let ir = e.ir;
    let [lower, upper, steps] =
        [op.mixed_lower_bounds(ir), op.mixed_upper_bounds(ir), op.mixed_steps(ir)].map(|items| e.mixed(&items));
    let shared: Data = op.outputs(ir).iter().map(|&output| e.get(output).clone()).collect();
    let results: Vec<_> = op.outputs(ir).iter().map(|&output| e.destination(*op, output)).collect::<Outcome<_>>()?;
    let insert = |e: &Evaluator, child: Operation| {
        let refusal = || Fault::unsupported(format_args!("`{}`", child.name(ir)));
        let insertion = child.cast::<ParallelInsertSliceOp>(ir).ok_or_else(refusal)?;
        let result = op.shared(ir).iter().position(|&own| own == insertion.dest(ir)).ok_or_else(refusal)?;
        let part = slice_of(e, &results[result], insertion.slice(ir))?.without(&insertion.dropped_dimensions(ir));
        part.copy_from(&*e.view(insertion.source(ir))?)
    };
    for_each_point(&lower?, &upper?, &steps?, &mut |mut arguments| {
        arguments.extend(shared.iter().cloned());
        e.region(op.region(ir), arguments)?;
        op.in_parallel(ir).children(ir).try_for_each(|child| insert(e, child).map_err(|fault| fault.at(child)))
    })?;
    Ok(results.into_iter().map(Datum::from).collect())
}

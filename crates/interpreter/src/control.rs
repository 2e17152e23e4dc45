//! Calls, branches, loops and assertions.

use terrace_dialects::{cf, func, machine, scf, ub};
use terrace_host::faults;
use terrace_ir::prelude::*;
use terrace_ir::truncate;

use crate::datum::{Data, Datum};
use crate::evaluator::{Evaluator, Fault, Outcome, meanings};

meanings! {
    func::CallOp => |e, op| {
        let function = function(e, *op, op.callee(e.ir));
        e.call(function, &e.all(op.arguments(e.ir)))
    },
    func::ConstantOp => |e, op| Ok(smallvec![Datum::Function(function(e, *op, op.value(e.ir)))]),
    func::CallIndirectOp => |e, op| match *e.get(op.callee(e.ir)) {
        Datum::Function(function) => e.call(function, &e.all(op.arguments(e.ir))),
        _ => Err(Fault::new("this calls a function that is undefined", &[])),
    },
    cf::AssertOp => |e, op| check(e, op.condition(e.ir), &String::from_utf8_lossy(op.message(e.ir)), &[]),
    machine::CheckOp => |e, op| check(e, op.condition(e.ir), op.message(e.ir), op.values(e.ir)),
    ub::UnreachableOp => |_, _| Err(Fault::new(faults::UNREACHABLE, &[])),
    scf::IfOp => |e, op| e.region(if e.is_true(op.condition(e.ir)) { op.then_region(e.ir) } else { op.else_region(e.ir) }, &[]),
    scf::IndexSwitchOp => |e, op| e.region(op.region_for(e.ir, e.index(op.selector(e.ir))), &[]),
    scf::ExecuteRegionOp => |e, op| e.region(op.region(e.ir), &[]),
    scf::ForOp => for_loop,
    scf::WhileOp => while_loop,
    scf::ParallelOp => parallel,
    scf::ForallOp => |e, op| {
        let [lower, upper, steps] = [op.mixed_lower_bounds(e.ir), op.mixed_upper_bounds(e.ir), op.mixed_steps(e.ir)].map(|items| e.mixed(&items));
        for_each_point(&lower, &upper, &steps, &mut Data::new(), &mut |point| e.region(op.region(e.ir), point).map(drop))?;
        Ok(Data::new())
    },
}

/// Which successor a terminator takes, if it has any.
pub fn successor(e: &Evaluator, op: Operation) -> Option<usize> {
    let conditional = op.cast::<cf::CondBranchOp>(e.ir).map(|op| usize::from(!e.is_true(op.condition(e.ir))));
    let switch = || op.cast::<cf::SwitchOp>(e.ir).map(|op| op.successor_for(e.ir, e.get(op.flag(e.ir)).bits()));
    conditional.or_else(switch).or(op.is::<cf::BranchOp>(e.ir).then_some(0))
}

/// Calls `visit` for each point of a box, in row-major order, after the coordinates in `point`.
pub fn for_each_point(
    lower: &[i64],
    upper: &[i64],
    steps: &[i64],
    point: &mut Data,
    visit: &mut dyn FnMut(&[Datum]) -> Outcome<()>,
) -> Outcome<()> {
    let Some(&step) = steps.get(point.len()) else { return visit(point) };
    Fault::unless(step > 0, faults::STEP_NOT_POSITIVE, &[])?;
    for coordinate in (lower[point.len()]..upper[point.len()]).step_by(step.try_into().unwrap_or(usize::MAX)) {
        point.push(Datum::index(coordinate));
        for_each_point(lower, upper, steps, point, visit)?;
        point.pop();
    }
    Ok(())
}

fn function(e: &mut Evaluator, from: Operation, name: &str) -> func::FuncOp {
    e.symbols.lookup(e.ir, from, name).and_then(|symbol| symbol.cast(e.ir)).expect("the verifier checks callees")
}

fn check(e: &Evaluator, condition: Value, message: &str, values: &[Value]) -> Outcome {
    Fault::unless(e.is_true(condition), message, &e.indices(values)).map(|()| Data::new())
}

fn for_loop(e: &mut Evaluator, op: scf::ForOp) -> Outcome {
    let ir = e.ir;
    let read = |value| if op.is_unsigned(ir) { e.get(value).bits() as i128 } else { e.signed(value) };
    let (mut counter, upper, step) = (read(op.lower_bound(ir)), read(op.upper_bound(ir)), read(op.step(ir)));
    Fault::unless(step > 0, faults::STEP_NOT_POSITIVE, &[])?;
    let (mut carried, width) = (e.all(op.initial(ir)), op.step(ir).ty(ir).width(ir).unwrap_or(128));
    while counter < upper {
        carried.insert(0, Datum::Scalar(truncate(counter as u128, width)));
        carried = crate::memref::in_allocation_scope(e, op.region(ir), &carried)?;
        counter = counter.saturating_add(step);
    }
    Ok(carried)
}

fn while_loop(e: &mut Evaluator, op: scf::WhileOp) -> Outcome {
    let mut carried = e.all(op.initial(e.ir));
    loop {
        carried = e.region(op.before(e.ir), &carried)?;
        if carried.remove(0).bits() == 0 {
            return Ok(carried);
        }
        carried = e.region(op.after(e.ir), &carried)?;
    }
}

fn parallel(e: &mut Evaluator, op: scf::ParallelOp) -> Outcome {
    let ir = e.ir;
    let [lower, upper, steps] =
        [op.lower_bounds(ir), op.upper_bounds(ir), op.steps(ir)].map(|values| e.indices(values));
    let reduce = op.region(ir).entry(ir).and_then(|body| body.terminator(ir)).expect("a loop has a terminator");
    let mut totals = e.all(op.initial(ir));
    for_each_point(&lower, &upper, &steps, &mut Data::new(), &mut |point| {
        let contributions = crate::memref::in_allocation_scope(e, op.region(ir), point)?;
        for ((total, contribution), &region) in totals.iter_mut().zip(contributions).zip(reduce.regions(ir)) {
            *total = e.region(region, &[total.clone(), contribution])?.remove(0);
        }
        Ok(())
    })?;
    Ok(totals)
}

//! `vectorize-loops`: runs several iterations of a loop side by side, in 128-bit vectors.
//!
//! ```mlir
//! scf.for %i = %c0 to %n step %c1 {         scf.for %i = %c0 to %whole step %c4 {
//!   %0 = memref.load %a[%i]                   %0 = vector.load %a[%i] : vector<4xf32>
//!   %1 = arith.mulf %0, %0 : f32       =>     %1 = arith.mulf %0, %0 : vector<4xf32>
//!   memref.store %1, %b[%i]                   vector.store %1, %b[%i]
//! }                                         }
//!                                           scf.for %i = %whole to %n step %c1 { as before }
//! ```
//!
//! A sum must keep its order, so a loop that carries one is not vectorised. The loop around it is
//! instead: each lane then has a sum of its own. This file decides; [`super::widen`] rewrites.

use terrace_dialects::machine::{CheckAccessOp, has_vector_instruction};
use terrace_dialects::scf::ForOp;
use terrace_ir::declare::Traits;
use terrace_ir::pass::{Pass, PassContext, Scope};
use terrace_ir::prelude::*;

use super::loops::loops_inside_out;
use super::widen::{Plan, widen};
use crate::analysis::{Access, Aliases, Polynomial, accesses_within};

/// The pass.
pub static VECTORIZE_LOOPS: Pass = Pass {
    name: "vectorize-loops",
    summary: "Runs several iterations of a loop at once, where no dependence forbids it.",
    options: &[],
    scope: Scope::On("builtin.module"),
    run,
};

/// How many vectors a loop works on at once, to hide latency and spread the loop's own cost.
const COPIES: usize = 4;
/// A body with more operations than this gets half as many copies, so as to stay in registers.
const LARGE_BODY: usize = 24;

fn run(pass: &mut PassContext, module: Operation) -> Result {
    let aliases = Aliases::around(pass, module);
    let mut declined: Vec<(ForOp, String)> = Vec::new();
    for repeated in loops_inside_out(pass, module) {
        let inner: Vec<_> = repeated.find_all::<ForOp>(pass).split_off(1);
        let holds_only_sums =
            inner.iter().all(|inner| !inner.initial(pass).is_empty() && inner.find_all::<ForOp>(pass).len() == 1);
        // A loop that still has a bounds check has had its remark.
        if !holds_only_sums || !repeated.find_all::<CheckAccessOp>(pass).is_empty() {
            continue;
        }
        match plan(pass, &aliases, repeated, !inner.is_empty()) {
            Ok(plan) => {
                widen(pass, repeated, &plan);
                while declined.pop_if(|(other, _)| inner.contains(other)).is_some() {}
            }
            Err(reason) => declined.push((repeated, reason)),
        }
    }
    for (repeated, reason) in declined {
        pass.remark(repeated, format_args!("this loop is not vectorised, because {reason}"));
    }
    Ok(())
}

fn plan(ir: &Ir, aliases: &Aliases, repeated: ForOp, has_inner_loops: bool) -> Result<Plan, String> {
    let require = |condition: bool, reason: &str| if condition { Ok(()) } else { Err(reason.to_string()) };
    require(repeated.initial(ir).is_empty(), "it carries a value from one iteration to the next")?;
    let counts_by_one = repeated.step(ir).constant_integer(ir) == Some(1) && repeated.step(ir).ty(ir) == Type::INDEX;
    require(counts_by_one && !repeated.is_unsigned(ir), "it does not count an index in steps of 1")?;
    let accesses = accesses_within(ir, repeated).map_err(|op| format!("of the effects of `{}`", op.name(ir)))?;
    let varying = varying_values(ir, repeated);
    for op in repeated.preorder(ir).skip(1).filter(|op| !op.regions(ir).is_empty()) {
        let bounds = op.cast::<ForOp>(ir).map(|inner| [inner.lower_bound(ir), inner.upper_bound(ir), inner.step(ir)]);
        require(
            bounds.is_some_and(|bounds| !bounds.iter().any(|bound| varying.contains(bound))),
            "its iterations take different paths",
        )?;
    }
    let mut stores = accesses.iter().filter(|access| access.stored.is_some());
    require(
        stores.all(|store| store.indices.iter().any(|index| varying.contains(index))),
        "every iteration writes the same element",
    )?;
    // With sums inside, even scalar copies pay, since their additions overlap in time.
    let lanes = lanes(ir, repeated, &varying).or_else(|reason| if has_inner_loops { Ok(1) } else { Err(reason) })?;
    let most = if repeated.preorder(ir).count() > LARGE_BODY && !has_inner_loops { COPIES / 2 } else { COPIES };
    let fits = |copies: &usize| {
        copies * lanes > 1 && repeated.trip_count(ir).is_none_or(|count| count >= (copies * lanes) as u64)
    };
    let mut reason = "it has too few iterations".to_string();
    for copies in [most, 1].into_iter().filter(fits) {
        match forbidding_dependence(ir, aliases, repeated, &accesses, (copies * lanes) as i64) {
            None => return Ok(Plan { lanes, copies, varying }),
            Some((first, second)) => {
                reason =
                    format!("{} may depend on {} of an earlier iteration", describe(ir, second), describe(ir, first))
            }
        }
    }
    Err(reason)
}

/// The values that differ between the iterations that will run side by side.
fn varying_values(ir: &Ir, repeated: ForOp) -> HashSet<Value> {
    let mut varying = HashSet::from_iter([repeated.induction_variable(ir)]);
    for op in repeated.preorder(ir).skip(1) {
        let carried = op.cast::<ForOp>(ir).map(|inner| inner.carried(ir));
        if carried.is_some() || op.operands(ir).iter().any(|operand| varying.contains(operand)) {
            varying.extend(op.results(ir).chain(carried.unwrap_or_default().iter().copied()));
        }
    }
    varying
}

/// How many iterations fill a vector, if every varying operation has a vector form.
fn lanes(ir: &Ir, repeated: ForOp, varying: &HashSet<Value>) -> Result<usize, String> {
    let (counter, mut width) = (repeated.induction_variable(ir), None);
    let is_varying =
        |op: &Operation| op.operands(ir).iter().copied().chain(op.results(ir)).any(|value| varying.contains(&value));
    for op in repeated.preorder(ir).skip(1).filter(is_varying) {
        let is_index = |value: &Value| value.ty(ir) == Type::INDEX;
        let data: Values = match (Access::of(ir, op), op.cast::<ForOp>(ir)) {
            (Some(access), _) if !is_consecutive(ir, &access, counter, varying) => {
                return Err(format!("{} does not reach consecutive elements", describe(ir, &access)));
            }
            (Some(access), _) => smallvec![access.stored.unwrap_or_else(|| op.result(ir))],
            (_, Some(inner)) => inner.initial(ir).into(),
            _ if op.has(ir, Traits::TERMINATOR) => continue,
            _ if op.is_pure(ir)
                && op.operands(ir).iter().all(is_index)
                && op.results(ir).all(|result| is_index(&result)) =>
            {
                continue;
            }
            _ if has_vector_instruction(ir, op) => {
                op.operands(ir).iter().copied().chain(op.results(ir)).filter(|value| value.ty(ir) != Type::I1).collect()
            }
            _ => return Err(format!("`{}` has no vector instruction here", op.name(ir))),
        };
        for ty in ir.types_of(&data) {
            if ![Type::I32, Type::I64, Type::F32, Type::F64].contains(&ty)
                || *width.get_or_insert(ty.width(ir)) != ty.width(ir)
            {
                return Err("its values are not all numbers of 32 bits, or all of 64".into());
            }
        }
    }
    width.flatten().map(|width| 128 / width as usize).ok_or_else(|| "it computes nothing that varies".into())
}

/// Whether one more on the counter is one more on the last index, and that one more in memory.
fn is_consecutive(ir: &Ir, access: &Access, counter: Value, varying: &HashSet<Value>) -> bool {
    let Some((&last, others)) = access.indices.split_last() else { return false };
    let (start, slope) = Polynomial::of(ir, last).split(counter);
    slope == Polynomial { terms: Vec::new(), constant: 1 }
        && !start.factors().chain(others.iter().copied()).chain([access.memref]).any(|value| varying.contains(&value))
        && access.memref.ty(ir).strides_and_offset(ir).is_some_and(|(strides, _)| strides.last() == Some(&1))
}

/// Side by side, each operation runs for `count` iterations before the next one starts. That turns
/// a dependence around if its later iteration's access comes first in the body, or may.
fn forbidding_dependence<'a>(
    ir: &Ir,
    aliases: &Aliases,
    repeated: ForOp,
    accesses: &'a [Access],
    count: i64,
) -> Option<(&'a Access, &'a Access)> {
    let pairs = accesses.iter().enumerate().flat_map(|(position, first)| {
        accesses.iter().enumerate().map(move |(other, second)| (first, second, other <= position))
    });
    let shares_inner_loop =
        |a: &Access, b: &Access| a.op.parent_op(ir) == b.op.parent_op(ir) && a.op.parent_op(ir) != Some(*repeated);
    let mut reordered = pairs
        .filter(|&(first, second, comes_first)| comes_first || shares_inner_loop(first, second))
        .map(|(first, second, _)| (first, second));
    reordered.find(|(first, second)| first.may_depend(ir, aliases, second, repeated, Some(1..=count - 1)))
}

fn describe(ir: &Ir, access: &Access) -> String {
    let line = access.op.location(ir).position(ir).map(|position| format!(" on line {}", position.line));
    format!("the {}{}", if access.stored.is_some() { "store" } else { "load" }, line.unwrap_or_default())
}

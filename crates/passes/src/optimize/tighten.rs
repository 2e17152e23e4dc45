//! `tighten-loops`: where all that a loop does is under one condition, as after a split that does not
//! divide, moves the condition into its bounds or around it. The iterations then take one path, and can be vectorised.
//!
//! ```mlir
//! scf.for %i = %c0 to %c16 step %c1 {            scf.if %is_row {
//!   scf.if (%is_row and %base + %i < %n) {   =>    scf.for %i = %c0 to min(%c16, %n - %base) step %c1 {
//!     …                                              …
//! ```
//!
//! What a loop starts by doing in its first iteration only, as TVM's `T.init` does, moves before it.

use terrace_dialects::arith::{AndIOp, ArithBuilder, CmpIOp, IntegerPredicate};
use terrace_dialects::scf::{ForOp, IfOp, ScfBuilder};
use terrace_ir::declare::Traits;
use terrace_ir::pass::{Pass, PassContext, Scope};
use terrace_ir::prelude::*;

use super::loops::{loops_inside_out, move_into_first_arm, runs};
use crate::analysis::{Domain, Polynomial, Stated, is_plain};

/// The pass.
pub static TIGHTEN_LOOPS: Pass = Pass {
    name: "tighten-loops",
    summary: "Moves the condition around a loop's body into the loop's bounds.",
    options: &[],
    scope: Scope::Local,
    run,
};

/// The most parts of a condition that are looked at.
const MAX_PARTS: usize = 16;

/// What a part of a condition says of a loop.
enum Limit {
    /// It is the same in every iteration.
    Invariant(Value),
    /// The counter is at least this.
    From(Polynomial),
    /// The counter is less than this.
    Below(Polynomial),
}

fn run(pass: &mut PassContext, root: Operation) -> Result {
    let stated = Stated::within(pass, root);
    for repeated in loops_inside_out(pass, root) {
        hoist_start(pass, &stated, repeated);
        let Some(branch) = only_effect(pass, repeated) else { continue };
        let mut domain = stated.domain(pass, *branch);
        let limit = |part| limit(pass, &mut domain, repeated, part);
        if let Some(limits) =
            parts(pass, branch.condition(pass)).and_then(|parts| parts.into_iter().map(limit).collect())
        {
            tighten(pass, repeated, branch, limits);
        }
    }
    Ok(())
}

fn is_idle(ir: &Ir, op: Operation) -> bool {
    op.has(ir, Traits::PURE) && op.regions(ir).is_empty() || op.has(ir, Traits::TERMINATOR)
}

fn hoist_start(ir: &mut Ir, stated: &Stated, repeated: ForOp) -> Option<()> {
    let start: Vec<_> = repeated.children(ir).take_while(|&op| is_idle(ir, op)).collect();
    let branch = repeated.children(ir).nth(start.len())?.cast::<IfOp>(ir).filter(|_| is_plain(ir, repeated))?;
    let first = branch
        .then_region(ir)
        .entry(ir)?
        .operations(ir)
        .next()
        .filter(|_| branch.else_region(ir).entry(ir).is_none())?;
    let (counter, lower, mut domain) =
        (repeated.induction_variable(ir), repeated.lower_bound(ir), stated.domain(ir, first));
    let is_later = domain.form(counter) - domain.form(lower) - 1;
    (!domain.allows(is_later)).then_some(())?;

    let (b, mut mapping) = (&mut Builder::rewriting(ir, repeated), Mapping::default());
    mapping.insert(counter, lower);
    start.into_iter().for_each(|op| _ = b.copy(op, &mut mapping));
    let runs = runs(b, repeated);
    mapping.insert(branch.condition(b), b.andi(runs, mapping.value(branch.condition(b))));
    b.copy(*branch, &mut mapping);
    b.erase(branch);
    Some(())
}

/// The conditional in a loop whose iterations do nothing unless its condition holds.
fn only_effect(ir: &Ir, repeated: ForOp) -> Option<IfOp> {
    let body = repeated.body(ir);
    let mut effects = repeated.children(ir).filter(|&op| !is_idle(ir, op));
    let branch = effects.next()?.cast::<IfOp>(ir).filter(|_| effects.next().is_none())?;
    let otherwise = branch.else_region(ir).entry(ir);
    let kept = otherwise.map_or(&[][..], |arm| arm.yielded(ir));
    let keeps = |(carried, &next): (Value, &Value)| {
        next == carried || branch.results(ir).zip(kept).any(|(result, &kept)| result == next && kept == carried)
    };
    let is_empty = otherwise.is_none_or(|arm| arm.body(ir).into_iter().next().is_none());
    let counts_plainly = !repeated.is_unsigned(ir) && repeated.induction_variable(ir).ty(ir) == Type::INDEX;
    (is_empty && counts_plainly && body.arguments(ir).iter().copied().skip(1).zip(body.yielded(ir)).all(keeps))
        .then_some(branch)
}

/// The conditions that must all hold.
fn parts(ir: &Ir, condition: Value) -> Option<Vec<Value>> {
    let (mut parts, mut pending) = (Vec::new(), vec![condition]);
    while let Some(part) = pending.pop() {
        match part.defined_by::<AndIOp>(ir) {
            _ if parts.len() + pending.len() >= MAX_PARTS => return None,
            Some(both) => pending.extend([both.rhs(ir), both.lhs(ir)]),
            None => parts.push(part),
        }
    }
    Some(parts)
}

/// A comparison is only solved for the counter if neither side can wrap around.
fn limit(ir: &Ir, domain: &mut Domain, repeated: ForOp, part: Value) -> Option<Limit> {
    if !part.is_defined_inside(ir, *repeated) {
        return Some(Limit::Invariant(part));
    }
    let compare = part.defined_by::<CmpIOp>(ir).filter(|op| op.lhs(ir).ty(ir) == Type::INDEX)?;
    let excess = domain.form(compare.lhs(ir)) - domain.form(compare.rhs(ir));
    // The part holds where this is not negative.
    let slack = match compare.predicate(ir) {
        IntegerPredicate::Sge => excess,
        IntegerPredicate::Sgt => excess - 1,
        IntegerPredicate::Sle => -excess,
        IntegerPredicate::Slt => -excess - 1,
        _ => return None,
    };
    let counter = domain.form(repeated.induction_variable(ir));
    let is_lower = match slack.coefficient(counter.terms().next()?.0) {
        1 if repeated.step(ir).constant_integer(ir) == Some(1) => true,
        -1 => false,
        _ => return None,
    };
    let form = Some(if is_lower { counter - slack } else { slack + &counter + 1 })
        .filter(|form| domain.fits(form, Type::INDEX))?;
    let mut bound = Polynomial { terms: Vec::new(), constant: form.constant_term() };
    for (variable, coefficient) in form.terms() {
        let &(_, value) =
            domain.values.iter().find(|&&(own, value)| own == variable && !value.is_defined_inside(ir, *repeated))?;
        bound.add_term(smallvec![value], coefficient);
    }
    Some(if is_lower { Limit::From(bound) } else { Limit::Below(bound) })
}

fn tighten(ir: &mut Ir, repeated: ForOp, branch: IfOp, limits: Vec<Limit>) {
    let arm = branch.then_region(ir).entry(ir).expect("there is a first arm");
    let (end, results) = (arm.terminator(ir).expect("an arm yields"), Values::from(arm.yielded(ir)));
    ir.erase(end);
    ir.inline_block(arm, InsertionPoint::before(branch), &[]);
    Builder::rewriting(ir, branch).replace(branch, &results);

    let b = &mut Builder::rewriting(ir, repeated);
    let (mut lower, mut upper, mut condition) = (repeated.lower_bound(b), repeated.upper_bound(b), None);
    for limit in limits {
        match limit {
            Limit::Invariant(part) => condition = Some(condition.map_or(part, |all| b.andi(all, part))),
            Limit::From(bound) => {
                let bound = bound.build(b, Type::INDEX);
                lower = b.maxsi(lower, bound);
            }
            Limit::Below(bound) => {
                let bound = bound.build(b, Type::INDEX);
                upper = b.minsi(upper, bound);
            }
        }
    }
    b.set_operand_group(repeated, "lower_bound", &[lower]);
    b.set_operand_group(repeated, "upper_bound", &[upper]);
    if let Some(condition) = condition {
        let initial = Values::from(repeated.initial(b));
        let around = b.if_else(condition, |b| repeated.results(b).collect(), |_| initial);
        move_into_first_arm(b, *repeated, around);
    }
}

//! `scf-for-loop-peeling`: gives the last, partial step of a loop a loop of its own, so that the
//! `affine.min` which shortens that step can go from both. It can peel the first step instead.
//!
//! ```mlir
//! scf.for %i = 0 to 17 step 4 {          scf.for %i = 0 to 16 step 4 { … 4 … }
//!   … min(4, 17 - %i) …             =>   scf.for %i = 16 to 17 step 4 { … 17 - %i … }
//! }
//! ```
//!
//! Upstream's peeled step may run although the loop would not have. Here it is under a test, unless
//! the bounds are known to be in order.

use terrace_dialects::affine::{AffineBuilder, AppliedMap, MaxOp, MinOp};
use terrace_dialects::arith::ArithBuilder;
use terrace_dialects::scf::{ForOp, ScfBuilder, YieldOp};
use terrace_ir::declare::Wrap;
use terrace_ir::pass::prelude::*;

use crate::analysis::Domain;

/// Peeling can double a nest at each level, so it stops once it has copied this many operations.
const MAX_COPIED: usize = 1 << 20;

/// The pass.
pub static SCF_FOR_LOOP_PEELING: Pass = Pass {
    name: "scf-for-loop-peeling",
    summary: "Splits off the last step of each `scf.for` whose step may not divide its range, or else the first.",
    options: &[
        PassOption::flag("peel-front", "Split off the first iteration."),
        PassOption::new(
            "skip-partial",
            OptionKind::Flag,
            "true",
            "Leave the loops inside a last step that was split off.",
        ),
    ],
    scope: Scope::Local,
    run,
};

fn run(pass: &mut PassContext, root: Operation) -> Result {
    let fold = |pass: &mut PassContext| pass.apply_greedily(root, &PatternSet::default(), GreedyOptions::default());
    let (is_front, mut copied) = (pass.flag("peel-front"), 0);
    fold(pass);
    let mut pending = root.find_all::<ForOp>(pass);
    pending.reverse();
    while let Some(op) = pending.pop() {
        let obstacle = match op.trip_count(pass) {
            _ if copied > MAX_COPIED => Some("the function has grown too much"),
            None if op.is_unsigned(pass) || op.step(pass).ty(pass) != Type::INDEX => {
                Some("its bounds are neither constants nor signed indices")
            }
            _ => None,
        };
        if let Some(reason) = obstacle {
            pass.remark(op, format_args!("this loop is not peeled: {reason}"));
        } else if let Some(peeled) = peel(&mut Builder::rewriting(pass, op), op, is_front) {
            copied += peeled.preorder(pass).count();
            if is_front || !pass.flag("skip-partial") {
                pending.extend(peeled.find_all::<ForOp>(pass).into_iter().skip(1).rev());
            }
        }
    }
    fold(pass);
    Ok(())
}

/// Returns the new loop, of at most one iteration.
fn peel(b: &mut Builder, op: ForOp, is_front: bool) -> Option<ForOp> {
    let (lower, upper, predicate) = (op.lower_bound(b), op.upper_bound(b), op.predicate(b));
    let split = if is_front { after_first_step(b, op)? } else { before_partial_step(b, op)? };
    let runs = may_overrun(b, op, is_front).then(|| b.cmpi(predicate, lower, upper));
    let point = if is_front { b.point } else { InsertionPoint::after(b, op) };
    let peeled = ForOp::wrap(b.at(point).copy(*op, &mut Mapping::default()));
    let (first, second) = if is_front { (peeled, op) } else { (op, peeled) };
    if !is_front {
        op.results(b).zip(peeled.results(b)).for_each(|(old, new)| b.replace_uses(old, new));
        simplify_extrema(b, op, false);
        simplify_extrema(b, peeled, true);
    }
    let carried = first.results(b).to_values();
    b.set_operand_group(first, "upper_bound", &[split]);
    b.set_operand_group(second, "lower_bound", &[split]);
    b.set_operand_group(second, "initial", &carried);
    runs.into_iter().for_each(|condition| guard_body(b, peeled, condition));
    Some(peeled)
}

fn after_first_step(b: &mut Builder, op: ForOp) -> Option<Value> {
    let (lower, step) = (op.lower_bound(b), op.step(b));
    match op.trip_count(b) {
        Some(count) => (count > 1).then(|| b.addi(lower, step)),
        None if step.constant_integer(b).is_some_and(|step| step <= 0) => None,
        None => Some(index(b, AffineExpr::symbol(0) + AffineExpr::symbol(1), &[lower, step])),
    }
}

fn before_partial_step(b: &mut Builder, op: ForOp) -> Option<Value> {
    let operands @ [lower, upper, step] = [op.lower_bound(b), op.upper_bound(b), op.step(b)];
    (step.constant_integer(b).is_none_or(|step| step > 1) && op.trip_count(b) != Some(0)).then_some(())?;
    if op.trip_count(b).is_some() {
        let distance = b.subi(upper, lower);
        let rest = b.remui(distance, step);
        return (rest.constant_integer(b) != Some(0)).then(|| b.subi(upper, rest));
    }
    let [start, end, stride] = [0, 1, 2].map(AffineExpr::symbol);
    let rest = (end.clone() - start) % stride;
    let known = AppliedMap::new(&AffineMap::new(0, 3, [rest.clone()]), &operands).composed(b, *op);
    (known.map.as_constant() != Some(0)).then(|| index(b, end - rest, &operands))
}

fn index(b: &mut Builder, expr: AffineExpr, symbols: &[Value]) -> Value {
    let result = b.evaluate(expr, &symbols.iter().map(|&value| value.into()).collect::<Vec<_>>());
    b.index_of(result)
}

/// Whether the bounds may be such that the peeled step would run, and the loop not.
fn may_overrun(ir: &Ir, op: ForOp, is_front: bool) -> bool {
    op.trip_count(ir).is_none() && {
        let mut domain = Domain::new(ir);
        domain.enter(*op);
        let excess = domain.form(op.lower_bound(ir)) - domain.form(op.upper_bound(ir));
        domain.allows(excess - i64::from(!is_front))
    }
}

/// Makes the body of a loop do nothing unless `condition` holds.
fn guard_body(b: &mut Builder, op: ForOp, condition: Value) {
    let (body, carried) = (op.body(b), Values::from(op.carried(b)));
    let start = InsertionPoint::at_start(b, body);
    let contents = b.split_block(start);
    let b = &mut b.at(InsertionPoint::at_end(body));
    let run = |b: &mut Builder| {
        let point = b.point;
        b.inline_body(contents, point, &[])
    };
    let results = b.if_else(condition, run, |_| carried).results(b).to_values();
    YieldOp::build(b, &results).finish();
}

/// Replaces each `affine.min` and `affine.max` in a loop whose outcome follows from whether the step
/// is whole or partial. The loop must still have its first upper bound.
fn simplify_extrema(ir: &mut Ir, repeated: ForOp, is_partial: bool) {
    let counter = repeated.induction_variable(ir);
    let is_extremum = |op: &Operation| op.is::<MinOp>(ir) || op.is::<MaxOp>(ir);
    let mut seen = HashSet::default();
    for op in counter.users(ir).filter(is_extremum).filter(|&op| seen.insert(op)).collect::<Vec<_>>() {
        let Some(map) = known_outcome(ir, op, repeated, is_partial) else { continue };
        let b = &mut Builder::rewriting(ir, op);
        let inputs: Vec<_> = op.operands(b).iter().map(|&operand| operand.into()).collect();
        let outcome = b.apply(&map, &inputs);
        let outcome = b.index_of(outcome);
        b.replace(op, &[outcome]);
    }
}

/// Writes the counter as the start of the last whole step, less a slack that is not negative, or in a
/// partial step as one more than that, plus the slack. A result wins if the others differ from it only by slack.
fn known_outcome(ir: &Ir, op: Operation, repeated: ForOp, is_partial: bool) -> Option<AffineMap> {
    let (map, mut values) = (op.attribute(ir, "map")?.as_affine_map(ir)?, HashMap::default());
    let mut term = |value: Value| {
        let fresh = values.len() + 1;
        value
            .constant_integer(ir)
            .map_or_else(|| AffineExpr::symbol(*values.entry(value).or_insert(fresh)), AffineExpr::from)
    };
    let (last, slack) = (term(repeated.upper_bound(ir)) - term(repeated.step(ir)), AffineExpr::symbol(0));
    let counter = if is_partial { last + 1 + slack } else { last - slack };
    let input = |&value: &Value| if value == repeated.induction_variable(ir) { counter.clone() } else { term(value) };
    let inputs: Vec<_> = op.operands(ir).iter().map(input).collect();
    let (symbols, sign) = (values.len() + 1, if op.is::<MinOp>(ir) { 1 } else { -1 });
    let results = map.substitute(&inputs, 0, symbols).results;
    let beats = |ours: &AffineExpr, theirs: &AffineExpr| {
        let margin = ((theirs.clone() - ours.clone()) * sign).linear_coefficients(0, symbols);
        matches!(margin.as_deref(), Some([(0..), others @ .., (0..)]) if others.iter().all(|&factor| factor == 0))
    };
    let winner = results.iter().position(|ours| results.iter().all(|theirs| beats(ours, theirs)))?;
    Some(map.sub_map([winner]))
}

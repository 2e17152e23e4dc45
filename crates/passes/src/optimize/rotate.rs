//! `rotate-loops`: tests a loop's condition once before it and then at its end, so that each
//! iteration takes one branch and not two.
//!
//! ```mlir
//! scf.for %i = %a to %b step %c1 { … }   =>   scf.if (%a < %b) {
//!                                               scf.while (%i = %a) { …; scf.condition(%i + 1 < %b) … }
//!                                             }
//! ```

use terrace_dialects::arith::{ArithBuilder, IntegerPredicate};
use terrace_dialects::scf::{ConditionOp, ForOp, ScfBuilder, WhileOp, YieldOp};
use terrace_ir::pass::{Pass, PassContext, Scope};
use terrace_ir::prelude::*;

use super::loops::{loops_inside_out, runs};
use crate::analysis::EXACT;

/// The pass.
pub static ROTATE_LOOPS: Pass = Pass {
    name: "rotate-loops",
    summary: "Moves each loop's test to its end.",
    options: &[],
    scope: Scope::Local,
    run,
};

fn run(pass: &mut PassContext, root: Operation) -> Result {
    pass.share_constants();
    for repeated in loops_inside_out(pass, root) {
        let b = &mut Builder::rewriting(pass, repeated);
        let (condition, initial) = (runs(b, repeated), Values::from(repeated.initial(b)));
        let results = b.if_else(condition, |b| rotated(b, repeated), |_| initial).results(b).to_values();
        b.replace(repeated, &results);
    }
    Ok(())
}

fn rotated(b: &mut Builder, repeated: ForOp) -> Values {
    let (body, counter, upper, step) =
        (repeated.body(b), repeated.induction_variable(b), repeated.upper_bound(b), repeated.step(b));
    let end = body.terminator(b).expect("a loop's body yields");
    let inside = &mut b.at(InsertionPoint::before(end));
    let next = inside.addi(counter, step);
    let goes_on = if step.constant_integer(inside) == Some(1) || repeated.attribute(inside, EXACT).is_some() {
        let predicate = if repeated.is_unsigned(inside) { IntegerPredicate::Ult } else { IntegerPredicate::Slt };
        inside.cmpi(predicate, next, upper)
    } else {
        // The next value may wrap around, so the step is compared with the distance that is left.
        let left = inside.subi(upper, counter);
        inside.cmpi(IntegerPredicate::Ugt, left, step)
    };
    let carried = [&[next], end.operands(inside)].concat();
    ConditionOp::build(inside, goes_on, &carried).finish();
    b.erase(end);
    let (types, initial, region) =
        (body.argument_types(b), [&[repeated.lower_bound(b)], repeated.initial(b)].concat(), repeated.region(b));
    let draft = WhileOp::build(b, &initial).returning(&types).region_from(region);
    draft.region(&types, |b, carried| _ = YieldOp::build(b, carried).finish()).finish().results(b).skip(1).collect()
}

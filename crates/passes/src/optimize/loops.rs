//! The edits to loops and conditionals that several passes make.

use terrace_dialects::arith::{ArithBuilder, IntegerPredicate};
use terrace_dialects::scf::{ForOp, IfOp, ScfBuilder};
use terrace_ir::declare::Wrap;
use terrace_ir::prelude::*;

/// Makes a loop carry one more value, which starts as `initial`. Returns the rebuilt loop and the
/// value's argument in the body; the caller must [`also_yield`] its next value.
pub fn carry(ir: &mut Ir, op: ForOp, initial: Value) -> (ForOp, Value) {
    let (ty, location) = (initial.ty(ir), op.location(ir));
    let op = ForOp::wrap(with_extra_result(ir, *op, Some(initial), ty));
    let body = op.body(ir);
    (op, ir.add_argument(body, ty, location))
}

/// Rebuilds `op` with one more result, and perhaps one more operand.
pub fn with_extra_result(ir: &mut Ir, op: Operation, operand: Option<Value>, ty: Type) -> Operation {
    let b = &mut Builder::rewriting(ir, op);
    let mut state = op.state(b);
    state.operands.extend(operand);
    state.result_types.push(ty);
    state.regions = op.regions(b).to_vec().into_iter().map(|region| b.take_region(region)).collect();
    let new = b.insert(&state);
    let old_results: Values = new.results(b).take(op.results(b).len()).collect();
    b.replace(op, &old_results);
    new
}

/// The last result of `op`.
pub fn extra_result(ir: &Ir, op: Operation) -> Value {
    op.results(ir).last().expect("a result was added")
}

/// Adds `value` to what a block yields.
pub fn also_yield(ir: &mut Ir, block: Block, value: Value) {
    let (terminator, values) =
        (block.terminator(ir).expect("the block yields"), [block.yielded(ir), &[value]].concat());
    ir.set_operands(terminator, &values);
}

/// Whether a loop runs at least once.
pub fn runs(b: &mut Builder, op: ForOp) -> Value {
    let predicate = if op.is_unsigned(b) { IntegerPredicate::Ult } else { IntegerPredicate::Slt };
    b.cmpi(predicate, op.lower_bound(b), op.upper_bound(b))
}

/// The loops inside `root`, each after those inside it.
pub fn loops_inside_out(ir: &Ir, root: Operation) -> Vec<ForOp> {
    root.postorder(ir).into_iter().filter_map(|op| op.cast(ir)).collect()
}

/// Moves `op` into the first arm of `branch`, which yields its results already, and makes their
/// other uses take those of `branch`.
pub fn move_into_first_arm(ir: &mut Ir, op: Operation, branch: IfOp) {
    let end = branch.then_region(ir).entry(ir).and_then(|arm| arm.terminator(ir)).expect("an arm yields");
    for (old, new) in op.results(ir).zip(branch.results(ir)) {
        ir.replace_uses_if(old, new, |ir, operand| operand.owner(ir) != end);
    }
    ir.move_to(op, InsertionPoint::before(end));
}

/// Puts a loop under the condition that it runs, so that what it is sure to access may be accessed around it.
pub fn guard(ir: &mut Ir, repeated: ForOp) {
    if repeated.trip_count(ir).is_some_and(|count| count > 0) {
        return;
    }
    let b = &mut Builder::rewriting(ir, repeated);
    let (condition, initial) = (runs(b, repeated), Values::from(repeated.initial(b)));
    let branch = b.if_else(condition, |b| repeated.results(b).collect(), |_| initial);
    move_into_first_arm(b, *repeated, branch);
}

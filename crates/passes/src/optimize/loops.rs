//! The edits to loops and conditionals that several passes make.

use terrace_dialects::arith::{ArithBuilder, IntegerPredicate};
use terrace_dialects::scf::{ForOp, IfOp, ScfBuilder};
use terrace_ir::declare::Wrap;
use terrace_ir::prelude::*;

use crate::analysis::{Band, EXACT, always_runs};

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
    if always_runs(ir, repeated) {
        return;
    }
    let b = &mut Builder::rewriting(ir, repeated);
    let (condition, initial) = (runs(b, repeated), Values::from(repeated.initial(b)));
    let branch = b.if_else(condition, |b| repeated.results(b).collect(), |_| initial);
    move_into_first_arm(b, *repeated, branch);
}

/// Puts an empty loop before `repeated` that takes over its whole groups of `count` iterations, a power of two,
/// and carries `initial`. `fill` builds the body. The steps of `repeated` must be 1.
pub fn take_groups(
    ir: &mut Ir,
    repeated: ForOp,
    count: usize,
    initial: &[Value],
    fill: &mut dyn FnMut(&mut Builder, Value, &[Value]) -> Values,
) -> ForOp {
    let b = &mut Builder::rewriting(ir, repeated);
    let (lower, upper) = (repeated.lower_bound(b), repeated.upper_bound(b));
    let (step, mask, last) = (b.index(count as i64), b.index(count as i64 - 1), b.maxsi(upper, lower));
    let distance = b.subi(last, lower);
    let left = b.andi(distance, mask);
    let end = b.subi(upper, left);
    let groups = b.for_loop(lower, end, step, initial, |b, counter, carried| fill(b, counter, carried));
    b.set_attribute(groups, EXACT, Attribute::UNIT);
    let start = b.maxsi(end, lower);
    b.set_operand_group(repeated, "lower_bound", &[start]);
    groups
}

/// Builds a loop that counts in steps of 1 and carries nothing, and goes on building inside it.
pub fn enter_loop(b: &mut Builder, lower: Value, upper: Value) -> ForOp {
    let one = b.index(1);
    let repeated = b.for_loop(lower, upper, one, &[], |_, _, _| Values::new());
    b.point = InsertionPoint::before_terminator(b, repeated.body(b));
    repeated
}

/// A loop over the tiles of another.
pub struct Tiles {
    pub repeated: ForOp,
    /// How many iterations the current tile has.
    length: Value,
}

impl Tiles {
    /// Builds it here, and goes on building inside it.
    pub fn enter(b: &mut Builder, whole: ForOp, size: i64) -> Self {
        let (lower, upper, step) = (whole.lower_bound(b), whole.upper_bound(b), b.index(size));
        let repeated = b.for_loop(lower, upper, step, &[], |_, _, _| Values::new());
        b.point = InsertionPoint::before_terminator(b, repeated.body(b));
        if size == 1 || whole.trip_count(b).is_some_and(|count| count.is_multiple_of(size as u64)) {
            b.set_attribute(repeated, EXACT, Attribute::UNIT);
            return Self { repeated, length: step };
        }
        let left = b.subi(upper, repeated.induction_variable(b));
        Self { repeated, length: b.minsi(left, step) }
    }

    /// Makes a loop inside it, which has the same bounds, run over one tile. Its counter then starts at 0.
    pub fn confine(&self, b: &mut Builder, inner: ForOp) {
        let (counter, first) = (inner.induction_variable(b), self.repeated.induction_variable(b));
        let (before, start) = (InsertionPoint::before(*inner), InsertionPoint::at_start(b, inner.body(b)));
        let (zero, whole) = (b.at(before).index(0), b.at(start).addi(counter, first));
        b.set_operand_group(inner, "lower_bound", &[zero]);
        b.set_operand_group(inner, "upper_bound", &[self.length]);
        b.replace_uses_if(counter, whole, |ir, operand| Some(operand.owner(ir)) != whole.defining_op(ir));
    }
}

/// `value + constant`.
pub fn offset(b: &mut Builder, value: Value, constant: i64) -> Value {
    let constant = b.index(constant);
    b.addi(value, constant)
}

/// The operations inside `scope` that some values are computed by, in order. None of them may have a region.
pub fn sources(ir: &Ir, values: &[Value], scope: ForOp) -> Vec<Operation> {
    let (mut pending, mut found) = (values.to_vec(), HashSet::default());
    while let Some(value) = pending.pop() {
        if let Some(op) = value.defining_op(ir).filter(|&op| scope.contains(ir, op) && found.insert(op)) {
            pending.extend(op.operands(ir));
        }
    }
    if found.is_empty() { Vec::new() } else { scope.preorder(ir).filter(|op| found.contains(op)).collect() }
}

/// Computes some values of `scope` again here, from what `mapping` gives for the counters.
pub fn recompute(b: &mut Builder, values: &[Value], scope: ForOp, mapping: &[(Value, Value)]) -> Values {
    let mut copies = Mapping::default();
    mapping.iter().for_each(|&(old, new)| copies.insert(old, new));
    for op in sources(b, values, scope) {
        let copy = b.copy(op, &mut copies);
        if copy.results(b).len() == 1 {
            let result = copy.result(b);
            copies.insert(op.result(b), b.folded(result));
        }
    }
    copies.values(values)
}

/// Rebuilds a band with its loops in another order, in which each must still follow those that its bounds need.
/// Returns the outermost.
pub fn permute(ir: &mut Ir, band: &Band, order: &[usize]) -> ForOp {
    if order.is_sorted() {
        return band.loops[0];
    }
    let b = &mut Builder::rewriting(ir, band.loops[0]);
    let (mut counters, mut loops) = (Vec::new(), Vec::new());
    for old in order.iter().map(|&position| band.loops[position]) {
        let bounds = recompute(b, &[old.lower_bound(b), old.upper_bound(b)], band.loops[0], &counters);
        let inside = {
            let b = &mut b.standing_for(old);
            loops.push(enter_loop(b, bounds[0], bounds[1]));
            b.point
        };
        b.point = inside;
        counters.push((old.induction_variable(b), loops[loops.len() - 1].induction_variable(b)));
    }
    let inside = b.point;
    band.operations(b).into_iter().for_each(|op| b.move_to(op, inside));
    counters.into_iter().for_each(|(old, new)| b.replace_uses(old, new));
    b.erase(band.loops[0]);
    loops[0]
}

/// Whether anything in a loop works on vectors already.
pub fn has_vectors(ir: &Ir, repeated: ForOp) -> bool {
    repeated.preorder(ir).flat_map(|op| op.operands(ir)).any(|operand| operand.ty(ir).is_vector(ir))
}

/// The loops in the regions of `op` that are inside no other there.
pub fn outer_loops(ir: &Ir, op: Operation) -> Vec<ForOp> {
    let within = |child: Operation| child.cast(ir).map_or_else(|| outer_loops(ir, child), |repeated| vec![repeated]);
    op.children(ir).filter(|child| !child.regions(ir).is_empty()).flat_map(within).collect()
}

/// Marks a loop whose iterations the optimiser has proved not to depend on each other.
pub(crate) const INDEPENDENT: &str = "terrace.independent";

/// Gives `visit` each band inside `op` that is not within a longer one. A loop that is [`INDEPENDENT`] stays outside.
pub fn for_each_band(ir: &mut Ir, op: Operation, visit: &mut dyn FnMut(&mut Ir, Band)) {
    for repeated in outer_loops(ir, op) {
        let band = repeated.attribute(ir, INDEPENDENT).is_none().then(|| Band::of(ir, repeated)).flatten();
        let inner = band.as_ref().map_or(repeated, Band::innermost);
        let is_marked = |own: &ForOp| own.attribute(ir, INDEPENDENT).is_some();
        match band.filter(|band| outer_loops(ir, *inner).is_empty() && !band.loops.iter().any(is_marked)) {
            Some(band) => visit(ir, band),
            None => for_each_band(ir, *repeated, visit),
        }
    }
}

//! Sequential loops.

use terrace_ir::declare::prelude::*;

use super::canonicalize::{counted::*, forwarding::*, repeated::*};
use super::{Carried, YieldOp, print_carried};
use crate::arith::{AddIOp, IntegerPredicate, Overflow};

operations! {
    /// Runs its body from a lower bound up to, but not including, an upper one, carrying values along.
    ForOp = "scf.for"(lower_bound: one(INTEGER_OR_INDEX), upper_bound: one(INTEGER_OR_INDEX), step: one(INTEGER_OR_INDEX), initial: many(ANY))
        -> (results: many(ANY))
        attributes(is_unsigned "unsignedCmp": flag(Unit))
        regions(region: one(One))
    {
        traits: RECURSIVE | LOOP | FORWARDS | ALLOCATION_SCOPE,
        types: [Same(&["lower_bound", "upper_bound", "step"])],
        terminator: "scf.yield",
        parse: parse_for,
        print: print_for,
        example: "%sum = scf.for %i = %c0 to %n step %c1 iter_args(%partial = %c0) -> (index) {\n  \
                  %next = arith.addi %partial, %i : index\n  scf.yield %next : index\n}",
        verify: |ir, op: ForOp| op.expect_types(ir, &ir.types_of(op.initial(ir)), &op.result_types(ir), "its result list"),
        verify_regions: verify_for_body,
        is_speculatable: |ir, op: ForOp| op.step(ir).constant_integer(ir) == Some(1),
        canonicalize: [
            pattern!(inline_short_loop), pattern!(erase_empty_loop), pattern!(carry_uncast_tensor), pattern!(use_only_source),
            pattern!(merge_equal_values), pattern!(drop_unused_values),
        ],
    }

    /// Runs its first region, and then its second for as long as the first says to go on.
    WhileOp = "scf.while"(initial: many(ANY)) -> (results: many(ANY)) regions(before: one(One), after: one(One)) {
        traits: RECURSIVE | LOOP | FORWARDS,
        parse: parse_while,
        print: print_while,
        example: "%last = scf.while (%x = %n) : (i32) -> i32 {\n  %more = arith.cmpi ugt, %x, %one : i32\n  \
                  scf.condition(%more) %x : i32\n} do {\n^body(%y: i32):\n  %half = arith.shrui %y, %one : i32\n  scf.yield %half : i32\n}",
        verify: verify_while,
        verify_regions: verify_while_edges,
        canonicalize: [
            pattern!(assume_condition), pattern!(assume_comparison), pattern!(align_forwarded_values), pattern!(move_branch_into_body),
            pattern!(use_only_source), pattern!(merge_equal_values), pattern!(drop_unused_values),
        ],
    }

    /// Ends the first region of `scf.while`, passing values to its second region or to its results.
    ConditionOp = "scf.condition"(condition: one(BOOL), values: many(ANY)) {
        traits: PURE | TERMINATOR | FORWARDS,
        parents: ["scf.while"],
        format: "($condition)$attributes{ $values : $type(values)}",
        example: "scf.while : () -> () {\n  scf.condition(%more)\n} do {\n  scf.yield\n}",
    }
}

impl ForOp {
    /// The block that is run.
    pub fn body(self, ir: &Ir) -> Block {
        self.region(ir).entry(ir).expect("a loop has a body")
    }

    /// The counter.
    pub fn induction_variable(self, ir: &Ir) -> Value {
        self.body(ir).arguments(ir)[0]
    }

    /// The arguments of the body that carry values from one iteration to the next.
    pub fn carried<'a>(self, ir: &'a Ir) -> &'a [Value] {
        &self.body(ir).arguments(ir)[1..]
    }

    /// How the counter compares with the upper bound for as long as the loop goes on.
    pub fn predicate(self, ir: &Ir) -> IntegerPredicate {
        if self.is_unsigned(ir) { IntegerPredicate::Ult } else { IntegerPredicate::Slt }
    }

    /// How many times the body runs, if that is a constant.
    pub fn trip_count(self, ir: &Ir) -> Option<u64> {
        let read = |value: Value| match self.is_unsigned(ir) {
            true => i128::try_from(value.constant(ir)?.splat_bits(ir)?).ok(),
            false => value.constant_integer(ir).map(i128::from),
        };
        let (lower, upper) = (self.lower_bound(ir), self.upper_bound(ir));
        let no_wrap = if self.is_unsigned(ir) { Overflow::UNSIGNED } else { Overflow::SIGNED };
        let distance = match upper.defined_by::<AddIOp>(ir) {
            _ if lower == upper => 0,
            Some(sum) if sum.lhs(ir) == lower && sum.overflow_flags(ir).contains(no_wrap) => read(sum.rhs(ir))?,
            _ => read(upper)?.checked_sub(read(lower)?)?,
        };
        count_trips(distance, read(self.step(ir)))
    }
}

impl WhileOp {
    /// The block that decides whether to go on.
    pub fn before_block(self, ir: &Ir) -> Block {
        self.before(ir).entry(ir).expect("a loop has a test")
    }

    /// The block that runs if so.
    pub fn after_block(self, ir: &Ir) -> Block {
        self.after(ir).entry(ir).expect("a loop has a body")
    }

    /// The operation that ends the first block.
    pub fn test(self, ir: &Ir) -> ConditionOp {
        ConditionOp(last_of(ir, self.before(ir)))
    }
}

/// How many times a loop runs whose upper bound lies `distance` above its lower one.
pub(super) fn count_trips(distance: i128, step: Option<i128>) -> Option<u64> {
    if distance <= 0 { Some(0) } else { ((distance - 1) / step.filter(|&step| step > 0)? + 1).try_into().ok() }
}

fn parse_for<'c>(p: &mut Parser<'_, 'c>, state: &mut OperationState<'c>) -> Result {
    if p.eat("unsigned") {
        state.set(p, "unsignedCmp", Attribute::UNIT);
    }
    let mut counter = p.argument(Type::INDEX)?;
    let mut bound = |word| p.expect(word).and_then(|()| p.operand());
    let bounds = [bound("=")?, bound("to")?, bound("step")?];
    let carried = Carried::parse(p, state, "iter_args")?;
    counter.ty = if p.eat(":") { p.ty()? } else { Type::INDEX };
    bounds.into_iter().try_for_each(|bound| p.add_operands_of(state, &[bound], counter.ty))?;
    carried.parse_body(p, state, [counter])?;
    p.attributes(state)
}

fn print_for(p: &mut Printer, op: ForOp) {
    let (ir, carries) = (p.ir, !op.initial(p).is_empty());
    p.text_if(op.is_unsigned(ir), " unsigned")
        .text(" ")
        .value(op.induction_variable(ir))
        .text(" = ")
        .value(op.lower_bound(ir));
    p.text(" to ").value(op.upper_bound(ir)).text(" step ").value(op.step(ir));
    print_carried(p, "iter_args", op.carried(ir), op.initial(ir));
    if op.step(ir).ty(ir) != Type::INDEX {
        p.text("  : ").type_of(op.step(ir));
    }
    p.text(" ").region(op.region(ir), RegionStyle::BODY.with_terminator(carries)).attributes(op, &["unsignedCmp"]);
}

fn verify_for_body(ir: &Ir, op: ForOp) -> Result {
    let (body, results) = (op.body(ir), op.result_types(ir));
    let passed: Types = [op.step(ir).ty(ir)].into_iter().chain(results.clone()).collect();
    op.expect_types(ir, &passed, &body.argument_types(ir), "its body")?;
    op.expect_types(ir, &ir.types_of(body.yielded(ir)), &results, "the next iteration")
}

fn parse_while<'c>(p: &mut Parser<'_, 'c>, state: &mut OperationState<'c>) -> Result {
    let (mut arguments, initial) = if p.is("(") { p.assignments()? } else { Default::default() };
    p.expect(":")?;
    let (inputs, results) = p.signature()?;
    p.add_operands(state, &initial, inputs)?;
    state.result_types = results.into();
    arguments.iter_mut().zip(inputs).for_each(|(argument, &ty)| argument.ty = ty);
    p.region(state, &arguments)?;
    p.expect("do")?;
    p.region(state, &[])?;
    p.keyword_attributes(state)
}

fn print_while(p: &mut Printer, op: WhileOp) {
    let ir = p.ir;
    if !op.initial(ir).is_empty() {
        p.text(" ").assignments(op.before(ir).arguments(ir), op.initial(ir));
    }
    p.text(" : ")
        .signature(&op.operand_types(ir), &op.result_types(ir))
        .text(" ")
        .region(op.before(ir), RegionStyle::BODY);
    p.text(" do ").region(op.after(ir), RegionStyle::FULL).keyword_attributes(op, &[]);
}

fn last_of(ir: &Ir, region: Region) -> Operation {
    region.entry(ir).and_then(|block| block.last(ir)).expect("the verifier checks for a terminator")
}

fn verify_while(ir: &Ir, op: WhileOp) -> Result {
    ensure!(
        ir,
        op,
        last_of(ir, op.before(ir)).is::<ConditionOp>(ir),
        "needs its first region to end with `scf.condition`"
    );
    ensure!(ir, op, last_of(ir, op.after(ir)).is::<YieldOp>(ir), "needs its second region to end with `scf.yield`");
    Ok(())
}

fn verify_while_edges(ir: &Ir, op: WhileOp) -> Result {
    let (before, after) = (ir.types_of(op.before(ir).arguments(ir)), ir.types_of(op.after(ir).arguments(ir)));
    let forwarded = ir.types_of(op.test(ir).values(ir));
    op.expect_types(ir, &op.operand_types(ir), &before, "its first region")?;
    op.expect_types(ir, &forwarded, &after, "its second region")?;
    op.expect_types(ir, &forwarded, &op.result_types(ir), "its result list")?;
    op.expect_types(ir, &last_of(ir, op.after(ir)).operand_types(ir), &before, "its first region")
}

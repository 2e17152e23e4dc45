//! `scf.parallel`, and the reductions that end its body.

use terrace_ir::declare::prelude::*;

use super::canonicalize::parallel::{drop_short_dimensions, merge_nested_loops, trip_count};

operations! {
    /// Runs its body for every point of a box, in any order, and reduces what the runs give.
    ParallelOp = "scf.parallel"(lower_bounds: many(INDEX), upper_bounds: many(INDEX), steps: many(INDEX), initial: many(ANY))
        -> (results: many(ANY))
        regions(region: one(One))
    {
        traits: RECURSIVE | LOOP | FORWARDS | ALLOCATION_SCOPE,
        terminator: "scf.reduce",
        parse: parse,
        print: print,
        example: "scf.parallel (%i, %j) = (%c0, %c0) to (%m, %n) step (%c1, %c1) {\n  \
                  memref.store %x, %buffer[%i, %j] : memref<?x?xf32>\n}",
        verify: verify_parallel,
        canonicalize: [pattern!(drop_short_dimensions), pattern!(merge_nested_loops)],
    }

    /// Ends the body of `scf.parallel`, with a value and a region that combines two for each result.
    ReduceOp = "scf.reduce"(values: many(ANY)) regions(reductions: many(One)) {
        traits: RECURSIVE | TERMINATOR | FORWARDS,
        parents: ["scf.parallel"],
        format: "{($values : $type(values))} $reductions$attributes",
        example: SUM,
        verify: verify_reduce,
        verify_regions: verify_reductions,
    }

    /// Gives the combination of the two arguments of a reduction.
    ReduceReturnOp = "scf.reduce.return"(value: one(ANY)) {
        traits: PURE | TERMINATOR | FORWARDS,
        parents: ["scf.reduce"],
        format: " $value$attributes : $type(value)",
        example: SUM,
        verify: verify_return,
    }
}

const SUM: &str = "%sum = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%c0) -> index {\n  \
                   scf.reduce(%i : index) {\n  ^bb0(%a: index, %b: index):\n    \
                   %0 = arith.addi %a, %b : index\n    scf.reduce.return %0 : index\n  }\n}";

impl ParallelOp {
    /// The block that is run.
    pub fn body(self, ir: &Ir) -> Block {
        self.region(ir).entry(ir).expect("a loop has a body")
    }

    /// The counter of each loop.
    pub fn induction_variables<'a>(self, ir: &'a Ir) -> &'a [Value] {
        self.body(ir).arguments(ir)
    }

    /// The operation that ends the body.
    pub fn reduce(self, ir: &Ir) -> ReduceOp {
        ReduceOp(self.body(ir).last(ir).expect("a body has a terminator"))
    }

    /// The lower bounds, the upper bounds and the steps.
    pub fn bounds(self, ir: &Ir) -> [Values; 3] {
        let count = self.steps(ir).len();
        [self.lower_bounds(ir), self.upper_bounds(ir), self.steps(ir)].map(|values| values[..count].into())
    }

    /// Changes those. The body must be given a counter for each step.
    pub fn set_bounds(self, ir: &mut Ir, bounds: &[Values; 3]) {
        for (name, values) in ["lower_bounds", "upper_bounds", "steps"].into_iter().zip(bounds) {
            ir.set_operand_group(self, name, values);
        }
    }

    /// How many values the counter at `index` takes, if that is a constant.
    pub fn trip_count(self, ir: &Ir, index: usize) -> Option<u64> {
        trip_count(ir, [self.lower_bounds(ir), self.upper_bounds(ir), self.steps(ir)].map(|list| list[index].into()))
    }

    /// Moves the body to the builder, as one run. Returns `totals` combined with what that run gives.
    pub fn inline_run(self, b: &mut Builder, counters: &[Value], totals: &[Value]) -> Values {
        let (body, end, point) = (self.body(b), self.reduce(b), b.point);
        b.inline_block(body, point, counters);
        let combine = |(index, &total): (usize, &Value)| {
            let block = end.reductions(b)[index].entry(b).expect("a reduction has a block");
            let contribution = end.values(b)[index];
            b.inline_body(block, point, &[total, contribution])[0]
        };
        let combined = totals.iter().enumerate().map(combine).collect();
        b.erase(end);
        combined
    }
}

/// Checks that a list of bounds or steps, read from `location` on, has one for each counter.
pub(super) fn expect_one_each(p: &Parser, location: Location, count: usize, counters: usize) -> Result {
    match count == counters {
        true => Ok(()),
        false => Err(p.error_at(
            location,
            format_args!("this list has {} for {}", counted(count, "value"), counted(counters, "counter")),
        )),
    }
}

fn parse<'c>(p: &mut Parser<'_, 'c>, state: &mut OperationState<'c>) -> Result {
    let counters = p.list("(", ")", |p| p.argument(Type::INDEX))?;
    for word in ["=", "to", "step"] {
        p.expect(word)?;
        let (location, operands) = (p.here(), p.list("(", ")", Parser::operand)?);
        expect_one_each(p, location, operands.len(), counters.len())?;
        p.add_operands_of(state, &operands, Type::INDEX)?;
    }
    let initial = if p.eat("init") { p.list("(", ")", Parser::operand)? } else { Operands::new() };
    state.result_types = p.arrow_types()?;
    p.region(state, &counters)?;
    p.attributes(state)?;
    p.add_operands(state, &initial, &state.result_types.clone())
}

fn print(p: &mut Printer, op: ParallelOp) {
    let ir = p.ir;
    p.text(" (").values(op.induction_variables(ir)).text(") = (").values(op.lower_bounds(ir));
    p.text(") to (").values(op.upper_bounds(ir)).text(") step (").values(op.steps(ir)).text(")");
    if !op.initial(ir).is_empty() {
        p.text(" init (").values(op.initial(ir)).text(")");
    }
    p.arrow_types(&op.result_types(ir)).text(" ").region(op.region(ir), RegionStyle::BODY).attributes(op, &[]);
}

fn verify_parallel(ir: &Ir, op: ParallelOp) -> Result {
    let (loops, results) = (op.steps(ir).len(), op.result_types(ir));
    ensure!(ir, op, loops > 0, "needs at least one loop");
    // Upstream lets the generic form hold more bounds than loops; the rest mean nothing.
    let is_bounded = op.lower_bounds(ir).len() >= loops && op.upper_bounds(ir).len() >= loops;
    ensure!(ir, op, is_bounded, "needs a lower bound and an upper bound for each step");
    for step in op.steps(ir).iter().filter_map(|step| step.constant_integer(ir)) {
        ensure!(ir, op, step > 0, "needs its steps to be positive, not {step}");
    }
    op.expect_types(ir, &ir.types_of(op.steps(ir)), &op.body(ir).argument_types(ir), "its body")?;
    let end = op.reduce(ir);
    ensure!(ir, op, end.is::<ReduceOp>(ir), "needs its body to end with `scf.reduce`, not `{}`", end.name(ir));
    let reductions = end.regions(ir).len();
    ensure!(
        ir,
        op,
        reductions == results.len(),
        "has {}, but {}",
        counted(results.len(), "result"),
        counted(reductions, "reduction")
    );
    op.expect_types(ir, &ir.types_of(op.initial(ir)), &results, "its result list")
}

fn verify_reduce(ir: &Ir, op: ReduceOp) -> Result {
    let parent = op.parent_op(ir).expect("the verifier checks the parent");
    op.expect_types(ir, &op.operand_types(ir), &parent.result_types(ir), "the result list of `scf.parallel`")
}

fn verify_reductions(ir: &Ir, op: ReduceOp) -> Result {
    for (value, region) in op.values(ir).iter().zip(op.reductions(ir)) {
        op.expect_types(ir, &[value.ty(ir); 2], &ir.types_of(region.arguments(ir)), "its reduction")?;
        let returns = region.operations(ir).last().is_some_and(|end| end.is::<ReduceReturnOp>(ir));
        ensure!(ir, op, returns, "needs each reduction to end with `scf.reduce.return`");
    }
    Ok(())
}

fn verify_return(ir: &Ir, op: ReduceReturnOp) -> Result {
    let first = op.parent_region(ir).and_then(|region| region.arguments(ir).first());
    first.map_or(Ok(()), |first| op.expect_types(ir, &op.operand_types(ir), &[first.ty(ir)], "its reduction"))
}

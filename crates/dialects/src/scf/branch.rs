//! Operations that run one of their regions once.

use terrace_ir::declare::prelude::*;

use super::canonicalize::{conditional::*, forwarding::*, inline_blocks, inline_single_block};

operations! {
    /// Runs its first region if a condition holds, and otherwise its second.
    IfOp = "scf.if"(condition: one(BOOL)) -> (results: many(ANY)) regions(then_region: one(One), else_region: one(AtMostOne)) {
        traits: RECURSIVE | SPECULATABLE | FORWARDS,
        terminator: "scf.yield",
        parse: parse_if,
        print: print_if,
        example: "%0 = scf.if %c -> (f32) {\n  scf.yield %a : f32\n} else {\n  scf.yield %b : f32\n}",
        verify: |ir, op: IfOp| verify_else(ir, *op, op.else_region(ir)),
        verify_regions: verify_yields,
        fold: swap_negated_branches,
        canonicalize: [
            pattern!(inline_known_branch), pattern!(merge_with_previous), pattern!(merge_nested), pattern!(propagate_condition),
            pattern!(select_outside_values), pattern!(drop_empty_else), pattern!(merge_equal_values), pattern!(drop_unused_values),
        ],
    }

    /// Runs the region whose case equals an index, or else a default region.
    IndexSwitchOp = "scf.index_switch"(selector: one(INDEX)) -> (results: many(ANY))
        attributes(cases: required(I64Array))
        regions(default_region: one(One), case_regions: many(One))
    {
        traits: RECURSIVE | FORWARDS,
        terminator: "scf.yield",
        parse: parse_switch,
        print: print_switch,
        example: "scf.index_switch %i\ncase 2 {\n  scf.yield\n}\ndefault {\n}",
        verify: verify_switch,
        verify_regions: verify_yields,
        canonicalize: [pattern!(inline_known_case), pattern!(use_only_source), pattern!(merge_equal_values), pattern!(drop_unused_values)],
    }

    /// Runs a region once, so that several blocks can stand where only one is allowed.
    ExecuteRegionOp = "scf.execute_region"() -> (results: many(ANY)) attributes(no_inline: flag(Unit)) regions(region: one(Any)) {
        traits: RECURSIVE | FORWARDS,
        parse: parse_execute,
        print: print_execute,
        example: "%0 = scf.execute_region -> i32 {\n  scf.yield %a : i32\n}",
        verify: verify_execute,
        verify_regions: verify_yields,
        canonicalize: [
            pattern!(inline_single_block), pattern!(inline_blocks), pattern!(use_only_source), pattern!(merge_equal_values),
            pattern!(drop_unused_values),
        ],
    }

    /// Ends a region, passing values to the next iteration or to the results.
    YieldOp = "scf.yield"(values: many(ANY)) {
        traits: PURE | TERMINATOR | FORWARDS,
        parents: ["scf.for", "scf.if", "scf.while", "scf.index_switch", "scf.execute_region"],
        format: "$attributes{ $values : $type(values)}",
        example: "%0 = scf.execute_region -> i32 {\n  scf.yield %a : i32\n}",
    }
}

impl IfOp {
    /// The block that runs if the condition holds.
    pub fn then_block(self, ir: &Ir) -> Block {
        self.then_region(ir).entry(ir).expect("a conditional has a first branch")
    }

    /// The block that runs if it does not.
    pub fn else_block(self, ir: &Ir) -> Option<Block> {
        self.else_region(ir).entry(ir)
    }
}

impl IndexSwitchOp {
    /// The region that runs for this value of the selector.
    pub fn region_for(self, ir: &Ir, selector: i64) -> Region {
        self.cases(ir)
            .iter()
            .position(|&case| case == selector)
            .map_or(self.default_region(ir), |case| self.case_regions(ir)[case])
    }
}

fn parse_if<'c>(p: &mut Parser<'_, 'c>, state: &mut OperationState<'c>) -> Result {
    let condition = p.operand()?;
    p.add_operands_of(state, &[condition], Type::I1)?;
    parse_branches(p, state)
}

/// Reads what follows the condition of a conditional.
pub(crate) fn parse_branches<'c>(p: &mut Parser<'_, 'c>, state: &mut OperationState<'c>) -> Result {
    state.result_types = p.arrow_types()?;
    p.region(state, &[])?;
    match p.eat("else") {
        true => p.region(state, &[])?,
        false => p.empty_region(state),
    };
    p.attributes(state)
}

fn print_if(p: &mut Printer, op: IfOp) {
    let (ir, results) = (p.ir, op.result_types(p));
    p.text(" ").value(op.condition(ir));
    if !results.is_empty() {
        p.text(" -> (").types(&results).text(")");
    }
    print_branches(p, *op, op.then_region(ir), op.else_region(ir));
    p.attributes(op, &[]);
}

/// Writes the regions of a conditional.
pub(crate) fn print_branches(p: &mut Printer, op: Operation, then: Region, otherwise: Region) {
    let style = RegionStyle::BODY.with_terminator(!op.results(p).is_empty());
    p.text(" ").region(then, style);
    if otherwise.entry(p).is_some() {
        p.text(" else ").region(otherwise, style);
    }
}

/// Checks that a conditional has results to give when its condition fails.
pub(crate) fn verify_else(ir: &Ir, op: Operation, otherwise: Region) -> Result {
    ensure!(ir, op, op.results(ir).is_empty() || otherwise.entry(ir).is_some(), "has results, so it needs an `else`");
    Ok(())
}

fn parse_switch<'c>(p: &mut Parser<'_, 'c>, state: &mut OperationState<'c>) -> Result {
    let selector = p.operand()?;
    p.add_operands_of(state, &[selector], Type::INDEX)?;
    p.attributes(state)?;
    state.result_types = if p.eat("->") { p.types()? } else { Types::new() };
    let mut cases = Vec::new();
    while p.eat("case") {
        cases.push(p.integer()?);
        p.region(state, &[])?;
    }
    state.set(p, "cases", &cases[..]);
    p.expect("default")?;
    p.region(state, &[])?;
    state.regions.rotate_right(1);
    Ok(())
}

fn print_switch(p: &mut Printer, op: IndexSwitchOp) {
    let (ir, results) = (p.ir, op.result_types(p));
    p.text(" ")
        .value(op.selector(ir))
        .attributes(op, &["cases"])
        .text_if(!results.is_empty(), " -> ")
        .types(&results)
        .text(" ");
    for (&case, &region) in op.cases(ir).iter().zip(op.case_regions(ir)) {
        p.newline().text("case ").integer(case).text(" ").region(region, RegionStyle::BODY);
    }
    p.newline().text("default ").region(op.default_region(ir), RegionStyle::BODY.with_terminator(!results.is_empty()));
}

fn verify_switch(ir: &Ir, op: IndexSwitchOp) -> Result {
    let (cases, mut seen) = (op.cases(ir), HashSet::default());
    ensure!(
        ir,
        op,
        cases.len() == op.case_regions(ir).len(),
        "needs a region for each of its {}",
        counted(cases.len(), "case")
    );
    for case in cases {
        ensure!(ir, op, seen.insert(case), "has the case {case} twice");
    }
    Ok(())
}

fn parse_execute<'c>(p: &mut Parser<'_, 'c>, state: &mut OperationState<'c>) -> Result {
    state.result_types = p.arrow_types()?;
    if p.eat("no_inline") {
        state.set(p, "no_inline", Attribute::UNIT);
    }
    p.region(state, &[])?;
    p.attributes(state)
}

fn print_execute(p: &mut Printer, op: ExecuteRegionOp) {
    let ir = p.ir;
    p.arrow_types(&op.result_types(ir)).text_if(op.no_inline(ir), " no_inline");
    p.text(" ").region(op.region(ir), RegionStyle::BODY).attributes(op, &["no_inline"]);
}

fn verify_execute(ir: &Ir, op: ExecuteRegionOp) -> Result {
    ensure!(ir, op, op.region(ir).entry(ir).is_some(), "needs at least one block");
    Ok(())
}

/// Checks that the regions take nothing and yield the results.
fn verify_yields(ir: &Ir, op: Operation) -> Result {
    for region in op.regions(ir) {
        ensure!(ir, op, region.arguments(ir).is_empty(), "cannot have region arguments");
        for end in region.blocks(ir).filter_map(|block| block.last(ir)?.cast::<YieldOp>(ir)) {
            let checked = op.expect_types(ir, &end.operand_types(ir), &op.result_types(ir), "its result list");
            checked.map_err(|error| error.note(ir, end.location(ir), "the values are yielded here"))?;
        }
    }
    Ok(())
}

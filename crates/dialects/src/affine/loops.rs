//! `affine.for`.

use terrace_ir::declare::prelude::*;

use super::canonicalize;
use super::inputs::Inputs;
use super::validity::verify_map_inputs;
use crate::scf::{Carried, print_carried};

operations! {
    /// Runs its body from the largest of its lower bounds up to, but not including, the smallest of its upper ones.
    ForOp = "affine.for"(lower_bound_operands: many(INDEX), upper_bound_operands: many(INDEX), initial: many(ANY))
        -> (results: many(ANY))
        attributes(lower_bound_map "lowerBoundMap": required(Map), upper_bound_map "upperBoundMap": required(Map), step: required(Index))
        regions(region: one(One))
    {
        traits: RECURSIVE | LOOP | FORWARDS | ALLOCATION_SCOPE,
        terminator: "affine.yield",
        parse: parse,
        print: print,
        example: "affine.for %i = 0 to %n step 2 {\n  affine.store %x, %buffer[%i] : memref<?xf32>\n}",
        verify_regions: verify,
        is_speculatable: |ir, op: ForOp| op.step(ir) == 1,
        fold: canonicalize::fold_for,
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

    /// How many times the body runs, if both bounds are constants and the step is positive.
    pub fn trip_count(self, ir: &Ir) -> Option<u64> {
        let (lower, upper) = (self.lower_bound_map(ir).as_constant()?, self.upper_bound_map(ir).as_constant()?);
        let step = u64::try_from(self.step(ir)).ok().filter(|&step| step > 0)?;
        Some(upper.max(lower).abs_diff(lower).div_ceil(step))
    }
}

/// The attribute that holds one bound, and the word that says which of several results counts.
type Bound = (&'static str, &'static str);

const LOWER: Bound = ("lowerBoundMap", "max");
const UPPER: Bound = ("upperBoundMap", "min");

fn parse<'c>(p: &mut Parser<'_, 'c>, state: &mut OperationState<'c>) -> Result {
    let counter = p.argument(Type::INDEX)?;
    p.expect("=")?;
    parse_bound(p, state, LOWER)?;
    p.expect("to")?;
    parse_bound(p, state, UPPER)?;
    let step = if p.eat("step") { parse_step(p)? } else { p.integer_attribute(Type::INDEX, 1) };
    state.set(p, "step", step);
    Carried::parse(p, state, "iter_args")?.parse_body(p, state, [counter])?;
    p.attributes(state)
}

fn parse_step(p: &mut Parser) -> Result<Attribute> {
    let (location, step) = (p.here(), p.attribute_of(Type::INDEX)?);
    match step.as_integer(p) {
        Some(0..) => Ok(step),
        _ => Err(p.error_at(location, format_args!("a step is a positive integer, not `{}`", step.display(p)))),
    }
}

/// Reads a constant, a symbol, or a map with its operands.
fn parse_bound<'c>(p: &mut Parser<'_, 'c>, state: &mut OperationState<'c>, (name, extreme): Bound) -> Result {
    let has_extreme = p.eat(extreme);
    if p.at_operand() {
        let symbol = p.operand()?;
        state.set(p, name, AffineMap::new(0, 1, [AffineExpr::Symbol(0)]));
        return p.add_operands_of(state, &[symbol], Type::INDEX);
    }
    let (location, attribute) = (p.here(), p.attribute_of(Type::INDEX)?);
    if let Some(constant) = attribute.as_integer(p) {
        state.set(p, name, AffineMap::constant(constant));
        return p.add_operands_of(state, &[], Type::INDEX);
    }
    let Some(map) = attribute.as_affine_map(p.ir.ctx) else {
        return Err(p.error_at(state.location, "a bound is an integer, a value, or an affine map with its operands"));
    };
    let operands = Inputs::parse(p)?.matching(p, state.location, map.dims, map.symbols)?;
    if map.results.len() > 1 && !has_extreme {
        return Err(
            p.error_at(location, format_args!("this bound has several results, so `{extreme}` must come before it"))
        );
    }
    state.set(p, name, attribute);
    p.add_operands_of(state, &operands, Type::INDEX)
}

fn print(p: &mut Printer, op: ForOp) {
    let ir = p.ir;
    let counter = op.induction_variable(ir);
    p.text(" ").value(counter).trailing_location(counter.location(ir), false).text(" = ");
    print_bound(p, op, LOWER, op.lower_bound_map(ir), op.lower_bound_operands(ir));
    print_bound(p.text(" to "), op, UPPER, op.upper_bound_map(ir), op.upper_bound_operands(ir));
    if op.step(ir) != 1 {
        p.text(" step ").integer(op.step(ir));
    }
    print_carried(p, "iter_args", op.carried(ir), op.initial(ir));
    p.text(" ").region(op.region(ir), RegionStyle::BODY.with_terminator(!op.initial(ir).is_empty()));
    p.attributes(op, &[LOWER.0, UPPER.0, "step"]);
}

fn print_bound(p: &mut Printer, op: ForOp, (name, extreme): Bound, map: &AffineMap, operands: &[Value]) {
    match (&map.results[..], operands) {
        (&[AffineExpr::Constant(constant)], []) => _ = p.integer(constant),
        ([AffineExpr::Symbol(_)], &[symbol]) => _ = p.value(symbol),
        (results, _) => {
            let attribute = op.attribute(p, name).expect("the verifier checks declared attributes");
            p.text_if(results.len() > 1, extreme).text_if(results.len() > 1, " ").attribute(attribute);
            Inputs::print(p, operands, map.dims);
        }
    }
}

fn verify(ir: &Ir, op: ForOp) -> Result {
    let bounds = [
        ("lower bound", op.lower_bound_map(ir), op.lower_bound_operands(ir)),
        ("upper bound", op.upper_bound_map(ir), op.upper_bound_operands(ir)),
    ];
    for (what, map, operands) in bounds {
        verify_map_inputs(ir, *op, operands, map, what)?;
        ensure!(ir, op, !map.results.is_empty(), "needs its {what} to have at least one result");
    }
    let mut passed = ir.types_of(op.initial(ir));
    op.expect_types(ir, &passed, &op.result_types(ir), "its result list")?;
    passed.insert(0, Type::INDEX);
    op.expect_types(ir, &passed, &op.body(ir).argument_types(ir), "its body")
}

//! `affine.parallel`.
//!
//! The lower bounds of all its loops are the results of one map, with a list that says how many
//! belong to each loop. So are the upper bounds.

use terrace_ir::Signedness;
use terrace_ir::declare::prelude::*;

use super::canonicalize;
use super::inputs::verify_count;
use super::validity::verify_map_inputs;
use crate::arith::AtomicKind;

operations! {
    /// Runs its body for every point of a box, in any order, and combines what the runs yield.
    ParallelOp = "affine.parallel"(map_operands: many(INDEX)) -> (results: many(ANY))
        attributes(
            reductions: required(ArrayOf<AtomicKind>),
            lower_bounds_map "lowerBoundsMap": required(Map),
            lower_bounds_groups "lowerBoundsGroups": required(GroupSizes),
            upper_bounds_map "upperBoundsMap": required(Map),
            upper_bounds_groups "upperBoundsGroups": required(GroupSizes),
            steps: required(ArrayOf<I64>),
        )
        regions(region: one(One))
    {
        traits: RECURSIVE | SPECULATABLE | LOOP | FORWARDS | ALLOCATION_SCOPE,
        terminator: "affine.yield",
        parse: parse,
        print: print,
        example: "%sum = affine.parallel (%i, %j) = (0, 0) to (8, symbol(%n)) reduce (\"addf\") -> (f32) {\n  \
                  %x = affine.load %buffer[%i, %j] : memref<8x?xf32>\n  affine.yield %x : f32\n}",
        verify: verify,
        fold: canonicalize::fold_parallel,
    }
}

attribute_classes! {
    GroupSizes: Vec<usize> = "dense `i32` elements", |ctx, attribute| {
        let ty = attribute.ty(ctx).filter(|ty| ty.element(ctx) == Type::I32)?;
        // A splat can claim any number of elements, and each loop needs a block argument.
        ty.element_count(ctx).filter(|&count| count <= u16::MAX.into())?;
        Some(attribute.as_dense(ctx)?.iter(ctx).map(|size| size as usize).collect())
    };
}

impl ParallelOp {
    /// The block that is run.
    pub fn body(self, ir: &Ir) -> Block {
        self.region(ir).entry(ir).expect("a loop has a body")
    }

    /// The counter of each loop.
    pub fn induction_variables<'a>(self, ir: &'a Ir) -> &'a [Value] {
        self.body(ir).arguments(ir)
    }

    /// The operands of the map of lower bounds.
    pub fn lower_bounds_operands<'a>(self, ir: &'a Ir) -> &'a [Value] {
        &self.map_operands(ir)[..self.lower_bounds_map(ir).inputs()]
    }

    /// The operands of the map of upper bounds.
    pub fn upper_bounds_operands<'a>(self, ir: &'a Ir) -> &'a [Value] {
        &self.map_operands(ir)[self.lower_bounds_map(ir).inputs()..]
    }

    /// A map for each loop, whose largest result is where it starts, and the operands that they share.
    pub fn lower_bounds(self, ir: &Ir) -> (Vec<AffineMap>, Values) {
        (split(self.lower_bounds_map(ir), &self.lower_bounds_groups(ir)), self.lower_bounds_operands(ir).into())
    }

    /// A map for each loop, whose smallest result is where it stops, and the operands that they share.
    pub fn upper_bounds(self, ir: &Ir) -> (Vec<AffineMap>, Values) {
        (split(self.upper_bounds_map(ir), &self.upper_bounds_groups(ir)), self.upper_bounds_operands(ir).into())
    }
}

fn split(map: &AffineMap, groups: &[usize]) -> Vec<AffineMap> {
    let mut results = map.results.iter().cloned();
    groups.iter().map(|&size| AffineMap::new(map.dims, map.symbols, results.by_ref().take(size))).collect()
}

/// The attributes that hold the lower or the upper bounds, and the word that joins several of one loop.
struct Side {
    map: &'static str,
    groups: &'static str,
    extreme: &'static str,
}

const LOWER: Side = Side { map: "lowerBoundsMap", groups: "lowerBoundsGroups", extreme: "max" };
const UPPER: Side = Side { map: "upperBoundsMap", groups: "upperBoundsGroups", extreme: "min" };

fn parse<'c>(p: &mut Parser<'_, 'c>, state: &mut OperationState<'c>) -> Result {
    let ctx = p.ir.ctx;
    let counters = p.list("(", ")", |p| p.argument(Type::INDEX))?;
    p.expect("=")?;
    parse_bounds(p, state, &LOWER)?;
    p.expect("to")?;
    parse_bounds(p, state, &UPPER)?;
    let steps = if p.eat("step") { p.list("(", ")", parse_step)? } else { smallvec![1; counters.len()] };
    state.set(ctx, "steps", ctx.array_attribute(steps.iter().map(|step| step.into_attribute(ctx))));
    let reductions = match p.eat("reduce") {
        true => p.between("(", ")", |p| p.separated(<AtomicKind as AttributeClass>::parse))?,
        false => SmallVec::new(),
    };
    state.set(ctx, "reductions", ctx.array_attribute(reductions));
    state.result_types = p.arrow_types()?;
    p.region(state, &counters)?;
    p.attributes(state)
}

fn parse_step(p: &mut Parser) -> Result<i64> {
    let location = p.here();
    let step = p.affine_expr_of_values(&mut Operands::new(), &mut Operands::new())?;
    step.as_constant().ok_or_else(|| p.error_at(location, "a step must be a constant"))
}

/// Reads `(%i, max(0, symbol(%n)))`.
fn parse_bounds<'c>(p: &mut Parser<'_, 'c>, state: &mut OperationState<'c>, side: &Side) -> Result {
    let (mut results, mut dims, mut symbols) = (Vec::new(), Operands::new(), Operands::new());
    let group = |p: &mut Parser| {
        // A value may be a dimension of one loop's bound and a symbol of another's.
        let (mut own_dims, mut own_symbols) = (Operands::new(), Operands::new());
        let mut bound = |p: &mut Parser| p.affine_expr_of_values(&mut own_dims, &mut own_symbols);
        let bounds = if p.eat(side.extreme) { p.list("(", ")", bound)? } else { smallvec![bound(p)?] };
        let own_dims = merge(p, &mut dims, &own_dims, AffineExpr::Dim);
        let own_symbols = merge(p, &mut symbols, &own_symbols, AffineExpr::Symbol);
        results.extend(bounds.iter().map(|bound| bound.substitute(&own_dims, &own_symbols)));
        Ok(bounds.len() as u128)
    };
    let sizes = p.list("(", ")", group)?;
    state.set(p, side.groups, p.dense_attribute(p.tensor_type(&[sizes.len() as i64], Type::I32), sizes));
    state.set(p, side.map, AffineMap::new(dims.len(), symbols.len(), results));
    p.add_operands_of(state, &[dims, symbols].concat(), Type::INDEX)
}

/// Adds to `all` those of `operands` that it lacks, and gives the input that each then is.
fn merge(p: &Parser, all: &mut Operands, operands: &[Operand], input: fn(u32) -> AffineExpr) -> Vec<AffineExpr> {
    let position = |&operand: &Operand| {
        all.iter().position(|&other| p.is_same_value(other, operand)).unwrap_or_else(|| {
            all.push(operand);
            all.len() - 1
        })
    };
    operands.iter().map(position).map(|position| input(position as u32)).collect()
}

fn print(p: &mut Printer, op: ParallelOp) {
    let ir = p.ir;
    let (steps, reductions) = (op.steps(ir), op.reductions(ir));
    print_bounds(p.text(" (").values(op.induction_variables(ir)).text(") = "), op.lower_bounds(ir), &LOWER);
    print_bounds(p.text(" to "), op.upper_bounds(ir), &UPPER);
    if steps.iter().any(|&step| step != 1) {
        p.text(" step (").list(steps, Printer::integer).text(")");
    }
    if !reductions.is_empty() {
        p.text(" reduce (").list(&reductions, |p, &kind| p.string(kind.word()));
        p.text(") -> (").types(&op.result_types(ir)).text(")");
    }
    p.text(" ").region(op.region(ir), RegionStyle::BODY.with_terminator(!reductions.is_empty()));
    p.attributes(op, &["reductions", LOWER.map, LOWER.groups, UPPER.map, UPPER.groups, "steps"]);
}

fn print_bounds(p: &mut Printer, (maps, operands): (Vec<AffineMap>, Values), side: &Side) {
    p.text("(").list(&maps, |p, map| match map.results.len() {
        1 => p.affine_subscripts(map, &operands),
        _ => p.text(side.extreme).text("(").affine_subscripts(map, &operands).text(")"),
    });
    p.text(")");
}

fn verify(ir: &Ir, op: ParallelOp) -> Result {
    let (counters, steps) = (op.body(ir).argument_types(ir), op.steps(ir).len());
    let loops = || counted(counters.len(), "counter");
    ensure!(ir, op, counters.iter().all(|&ty| ty == Type::INDEX), "needs its counters to be of type `index`");
    ensure!(ir, op, steps == counters.len(), "has {}, but {}", loops(), counted(steps, "step"));
    let (lower, upper) = (op.lower_bounds_map(ir), op.upper_bounds_map(ir));
    let sides =
        [("lower bound", lower, op.lower_bounds_groups(ir)), ("upper bound", upper, op.upper_bounds_groups(ir))];
    for (what, map, groups) in sides {
        ensure!(ir, op, groups.len() == counters.len(), "has {}, but {}", loops(), counted(groups.len(), what));
        ensure!(ir, op, !groups.contains(&0), "needs each {what} to have at least one expression");
        let total = groups.iter().map(|&size| size as u64).sum::<u64>();
        ensure!(ir, op, total == map.results.len() as u64, "needs its map of {what}s to have {total} results");
    }
    verify_reductions(ir, op)?;
    verify_count(ir, *op, op.map_operands(ir), lower.inputs() + upper.inputs(), "pair of maps")?;
    verify_map_inputs(ir, *op, op.lower_bounds_operands(ir), lower, "lower bounds")?;
    verify_map_inputs(ir, *op, op.upper_bounds_operands(ir), upper, "upper bounds")
}

fn verify_reductions(ir: &Ir, op: ParallelOp) -> Result {
    use AtomicKind::*;
    let (reductions, results) = (op.reductions(ir), op.result_types(ir));
    ensure!(
        ir,
        op,
        reductions.len() == results.len(),
        "has {}, but {}",
        counted(results.len(), "result"),
        counted(reductions.len(), "reduction")
    );
    for (kind, ty) in reductions.into_iter().zip(results) {
        let (fits, expected) = match kind {
            Assign => continue,
            AddF | MulF | MaximumF | MinimumF => (ty.is_float(ir), "a float"),
            AddI | MulI | AndI | OrI => (ty.is_integer(ir), "an integer"),
            MaxS | MinS => (ty.signedness(ir) == Some(Signedness::Signed), "a signed integer such as `si32`"),
            MaxU | MinU => (ty.signedness(ir) == Some(Signedness::Unsigned), "an unsigned integer such as `ui32`"),
            MaxNumF | MinNumF | XOrI => return Err(op.error(ir, format_args!("cannot reduce with `{}`", kind.word()))),
        };
        ensure!(ir, op, fits, "reduces with `{}`, which needs {expected}, not `{}`", kind.word(), ty.display(ir));
    }
    Ok(())
}

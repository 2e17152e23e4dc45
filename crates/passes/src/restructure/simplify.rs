//! `affine-simplify-structures`: simplifies every map and set, and then the affine operations that use them.
//!
//! ```mlir
//! affine.if affine_set<(d0) : (d0 * 2 - 3 >= 0, d0 >= 0)>(%i) { … }     affine.if affine_set<(d0) : (d0 - 2 >= 0)>(%i) { … }
//! affine.if affine_set<(d0) : (d0 * 2 - 3 == 0)>(%i) { … }          =>
//! ```

use terrace_dialects::affine::{ApplyOp, ForOp, IfOp};
use terrace_ir::affine::Constraint;
use terrace_ir::pass::prelude::*;
use terrace_ir::rewrite::fold;
use terrace_polyhedra::Linear;

use crate::affine::polyhedral::Space;

/// The pass.
pub static SIMPLIFY_STRUCTURES: Pass = Pass {
    name: "affine-simplify-structures",
    summary: "Simplifies affine maps and sets, and removes conditions whose sets have no integer point.",
    options: &[],
    scope: Scope::Local,
    run,
};

/// How often one operation is rewritten at most.
const MAX_REWRITES: usize = 16;

fn run(pass: &mut PassContext, root: Operation) -> Result {
    let (operations, mut simpler) = (root.postorder(pass), HashMap::default());
    for &op in &operations {
        for (name, old) in op.attributes(pass) {
            let new = *simpler.entry(old).or_insert_with(|| simplified(pass, old));
            if new != old {
                pass.set_attribute(op, name, new);
            }
        }
    }
    // Users come first, so that what they no longer need is dead by the time that it is reached.
    for op in operations.into_iter().rev() {
        if op.is::<ForOp>(pass) || op.is::<IfOp>(pass) || op.is::<ApplyOp>(pass) {
            (0..MAX_REWRITES).try_for_each(|_| canonicalize(pass, op));
        }
    }
    Ok(())
}

/// Makes one change to `op`. Unlike the greedy driver, it leaves all other operations as they are.
fn canonicalize(ir: &mut Ir, op: Operation) -> Option<()> {
    op.parent_block(ir)?;
    if op.is_dead(ir) {
        ir.erase(op);
        return None;
    }
    let b = &mut Builder::rewriting(ir, op);
    match fold(b, op) {
        Some(values) if values.is_empty() => {}
        Some(values) => b.replace(op, &values),
        None => op.declaration(b).canonicalize.iter().find_map(|pattern| (pattern.rewrite)(b, op))?,
    }
    Some(())
}

fn simplified(ir: &Ir, attribute: Attribute) -> Attribute {
    match attribute.kind(ir) {
        AttributeKind::AffineMap(map) => map.simplified().into_attribute(ir),
        AttributeKind::IntegerSet(set) if is_empty(ir, set) => {
            IntegerSet::empty(set.dims, set.symbols).into_attribute(ir)
        }
        AttributeKind::IntegerSet(set) => without_redundancy(set).into_attribute(ir),
        _ => attribute,
    }
}

fn is_empty(ir: &Ir, set: &IntegerSet) -> bool {
    let (mut space, map) = (Space::new(ir), set.expressions());
    let inputs: Vec<Linear> = (0..set.inputs()).map(|_| space.polyhedron.add_variable().into()).collect();
    for constraint in &set.constraints {
        let form = space.evaluate(&constraint.expr, &map, &inputs);
        if constraint.is_equality { space.polyhedron.add_equality(form) } else { space.polyhedron.add_inequality(form) }
    }
    space.is_empty()
}

/// The equalities, and then the tightest inequality in each direction, each divided by its common factor.
fn without_redundancy(set: &IntegerSet) -> IntegerSet {
    let rows: Vec<_> = set.constraints.iter().map(|constraint| reduced(set, &constraint.expr)).collect();
    let mut tightest = HashMap::default();
    for (position, (terms, constant)) in
        rows.iter().enumerate().filter(|&(position, _)| !set.constraints[position].is_equality)
    {
        let best = tightest.entry(terms).or_insert((*constant, position));
        *best = (*constant, position).min(*best);
    }
    let keep = |(position, ((terms, constant), old)): (usize, (&(AffineExpr, i64), &Constraint))| {
        let expr = terms + *constant;
        let is_needed =
            old.is_equality || tightest[terms].1 == position && expr.as_constant().is_none_or(|value| value < 0);
        is_needed.then_some(Constraint { expr, is_equality: old.is_equality })
    };
    let mut constraints: Vec<_> = rows.iter().zip(&set.constraints).enumerate().filter_map(keep).collect();
    constraints.sort_by_key(|constraint| !constraint.is_equality);
    if constraints.is_empty() {
        constraints.push(Constraint { expr: 0.into(), is_equality: true });
    }
    IntegerSet { constraints, ..*set }
}

/// The terms and the constant of an expression that is 0, or not negative, where `expr` is. The set
/// has points, so the common factor of an equality's terms also divides its constant.
fn reduced(set: &IntegerSet, expr: &AffineExpr) -> (AffineExpr, i64) {
    let Some((constant, coefficients)) =
        expr.linear_coefficients(set.dims, set.symbols).and_then(|mut row| Some((row.pop()?, row)))
    else {
        return (expr.simplified(), 0);
    };
    let inputs = || (0..set.dims).map(AffineExpr::dim).chain((0..set.symbols).map(AffineExpr::symbol));
    let terms = |factor: i64| {
        inputs()
            .zip(&coefficients)
            .fold(AffineExpr::from(0), |sum, (input, coefficient)| sum + input * (coefficient / factor))
    };
    let factor = i64::try_from(terms(1).largest_known_divisor()).unwrap_or(1).max(1);
    (terms(factor), constant.div_euclid(factor))
}

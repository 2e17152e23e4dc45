//! `affine-loop-unroll-jam`: unrolls an outer loop, and fuses the copies of the loops inside it.
//!
//! ```mlir
//! affine.for %i = 0 to 8 {           affine.for %i = 0 to 8 step 2 {
//!   affine.for %j = 0 to 8 {           affine.for %j = 0 to 8 {
//!     "use"(%i, %j)            =>        "use"(%i, %j)
//!   }                                    %next = affine.apply affine_map<(d0) -> (d0 + 1)>(%i)
//! }                                      "use"(%next, %j)
//!                                      }
//!                                    }
//! ```

use terrace_dialects::affine::ForOp;
use terrace_dialects::func::FuncOp;
use terrace_ir::pass::prelude::*;

use super::trips::{advance, check_groups, promote_single_iteration, split_off_remainder};
use super::unroll::unroll;
use crate::affine::polyhedral::{Access, Memory, Verdict, bounds_of, forbid_dependences, perfect_nest};

/// The pass.
pub static UNROLL_AND_JAM: Pass = Pass {
    name: "affine-loop-unroll-jam",
    summary: "Unrolls the affine loop that a function starts with, and fuses the copies of its inner loops, if no dependence forbids it.",
    options: &[PassOption::new("unroll-jam-factor", OptionKind::AtLeast(1), "4", "How many copies to make.")],
    scope: Scope::On(FuncOp::DECLARATION.name),
    run,
};

fn run(pass: &mut PassContext, function: Operation) -> Result {
    let Some(outer) = function.children(pass).next().and_then(|first| first.cast::<ForOp>(pass)) else { return Ok(()) };
    let (factor, memory) = (pass.integer("unroll-jam-factor"), Memory::around(pass, function));
    let verdict = match factor > 1 && holds_loop(pass, outer) {
        true => {
            check(pass, &memory, outer, factor).map(|has_remainder| unroll_and_jam(pass, outer, factor, has_remainder))
        }
        false => unroll(pass, outer, factor),
    };
    verdict.unwrap_or_else(|reason| pass.remark(outer, format_args!("not unrolled and jammed, because {reason}")));
    Ok(())
}

fn holds_loop(ir: &Ir, repeated: ForOp) -> bool {
    repeated.children(ir).any(|op| op.is::<ForOp>(ir))
}

/// Says whether some iterations are left over, if the nest can be jammed.
fn check(ir: &Ir, memory: &Memory, outer: ForOp, factor: i64) -> Verdict<bool> {
    let has_remainder = check_groups(ir, outer, factor)?;
    if !outer.initial(ir).is_empty() {
        return Err("each iteration passes a value to the next".into());
    }
    let mut bounds = outer.find_all::<ForOp>(ir).into_iter().flat_map(|inner| bounds_of(ir, inner));
    if bounds.any(|bound| bound.operands.iter().any(|operand| operand.is_defined_inside(ir, outer))) {
        return Err("the bounds of an inner loop change from one iteration to the next".into());
    }
    // Within a group, a perfect nest runs in the order of its inner counters, and only then of the outer one.
    let nest = perfect_nest(ir, outer);
    let is_perfect = nest.last().is_some_and(|&innermost| !holds_loop(ir, innermost));
    forbid_dependences(ir, memory, &Access::ordered_within(ir, outer), (outer, "would be reversed"), &|space,
                                                                                                       [
        first,
        second,
    ]| {
        let distances: Vec<_> =
            nest.iter().map(|&level| space.counter(level, second) - space.counter(level, first)).collect();
        space.polyhedron.add_inequality(-distances[0].clone() + (factor - 1) * outer.step(ir));
        if !is_perfect {
            return !space.is_empty();
        }
        distances[1..].iter().any(|distance| {
            let goes_back = space.allows(-distance.clone() - 1);
            space.polyhedron.add_equality(distance.clone());
            goes_back
        })
    })?;
    Ok(has_remainder)
}

fn unroll_and_jam(ir: &mut Ir, outer: ForOp, factor: i64, has_remainder: bool) {
    if has_remainder {
        split_off_remainder(ir, outer, factor);
    }
    let step = outer.step(ir);
    let copies = (1..factor).map(|copy| (copy * step, Mapping::default())).collect();
    Jam { counter: outer.induction_variable(ir), copies }.body(ir, outer);
    ir.set_attribute(outer, "step", ir.integer_attribute(Type::INDEX, step * factor));
    promote_single_iteration(ir, outer);
}

struct Jam {
    /// The counter of the outer loop.
    counter: Value,
    /// For each copy, how far ahead its counter is, and its values.
    copies: Vec<(i64, Mapping)>,
}

impl Jam {
    /// Repeats each run of operations that are not loops, and goes into those that are.
    fn body(&mut self, ir: &mut Ir, repeated: ForOp) {
        let operations = repeated.body(ir).body(ir);
        let runs: Vec<_> = operations.chunk_by(|a, b| !a.is::<ForOp>(ir) && !b.is::<ForOp>(ir)).collect();
        for run in runs {
            if let Some(inner) = run[0].cast::<ForOp>(ir) {
                self.inner_loop(ir, inner);
                continue;
            }
            let (after, b) = (InsertionPoint::after(ir, run[run.len() - 1]), &mut Builder::rewriting(ir, repeated));
            b.point = after;
            for (distance, mapping) in &mut self.copies {
                advance(b, self.counter, *distance, mapping);
                run.iter().for_each(|&op| _ = b.copy(op, mapping));
            }
        }
    }

    /// Every copy carries its own values through an inner loop.
    fn inner_loop(&mut self, ir: &mut Ir, inner: ForOp) {
        let (body, carried) = (inner.body(ir), Values::from(inner.carried(ir)));
        let initial = self.with_copies(inner.initial(ir));
        for (_, mapping) in &mut self.copies {
            carried.iter().for_each(|&own| mapping.insert(own, ir.add_argument(body, own.ty(ir), own.location(ir))));
        }
        self.body(ir, inner);
        let Some(end) = body.terminator(ir).filter(|_| !carried.is_empty()) else { return };
        ir.set_operands(end, &self.with_copies(end.operands(ir)));
        ir.set_operand_group(inner, "initial", &initial);
        let (region, b) = (inner.region(ir), &mut Builder::rewriting(ir, inner));
        let regions = smallvec![b.take_region(region)];
        let state = OperationState { result_types: b.types_of(&initial), regions, ..inner.state(b) };
        let results = b.insert(&state).results(b).to_values();
        let (own, others) = results.split_at(carried.len());
        self.copies.iter_mut().zip(others.chunks(own.len())).for_each(|((_, mapping), copy)| mapping.extend(own, copy));
        b.replace(inner, own);
    }

    /// These values, and then what stands for them in each copy.
    fn with_copies(&self, values: &[Value]) -> Values {
        values.iter().copied().chain(self.copies.iter().flat_map(|(_, mapping)| mapping.values(values))).collect()
    }
}

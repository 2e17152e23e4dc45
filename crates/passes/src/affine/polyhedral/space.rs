//! Runs of operations as the points of a polyhedron, with a variable for each loop counter.
//!
//! A dependence relates two runs, so one space can hold several *instances* of the values inside a
//! loop nest. They share the values that are defined outside it.

use terrace_dialects::affine::{ApplyOp, ForOp, IfOp, ParallelOp, is_valid_symbol};
use terrace_dialects::memref::{AllocOp, DimOp};
use terrace_ir::affine::Operator;
use terrace_ir::pass::prelude::*;
use terrace_polyhedra::{Bounds, Budget, Constraint, Linear, Polyhedron, Variable};

use super::ancestor_in;

/// Definitions are looked into until this many have been.
const MAX_DEFINITIONS: usize = 256;

/// One set of values for all that is inside `root`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Instance {
    /// The operation that all the instances run within one run of.
    pub root: Operation,
    is_second: bool,
}

impl Instance {
    /// Two instances of `root`.
    pub fn pair(root: impl Into<Operation>) -> [Self; 2] {
        let root = root.into();
        [false, true].map(|is_second| Self { root, is_second })
    }

    /// Two instances for `op` within one run of `block`, which is around it.
    pub fn within(ir: &Ir, block: Block, op: Operation) -> [Self; 2] {
        Self::pair(ancestor_in(ir, block, op).unwrap_or(op))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Shared(Value),
    Own(Value, Instance),
    Size(Value, usize),
}

/// A set that holds at least every combination of values that the program can reach.
#[derive(Clone)]
pub struct Space<'a, 'c> {
    /// The constraints so far.
    pub polyhedron: Polyhedron,
    pub(super) ir: &'a Ir<'c>,
    /// Each variable that is a quotient, with its dividend and divisor.
    pub(super) quotients: Vec<(Variable, Linear, i64)>,
    /// Each variable that all instances share, with its value.
    pub(super) parameters: Vec<(Variable, Value)>,
    forms: HashMap<Key, Linear>,
    /// How often something unknown has been allowed to be anything.
    pub(super) guesses: usize,
}

impl<'a, 'c> Space<'a, 'c> {
    /// Nothing is known yet.
    pub fn new(ir: &'a Ir<'c>) -> Self {
        let (polyhedron, quotients, parameters, forms, guesses) = Default::default();
        Self { polyhedron, ir, quotients, parameters, forms, guesses }
    }

    /// Whether it is proved to have no point.
    pub fn is_empty(&self) -> bool {
        self.polyhedron.is_empty(&mut Budget::default()) == Ok(true)
    }

    /// Whether some point may have `form >= 0`.
    pub fn allows(&self, form: Linear) -> bool {
        let mut polyhedron = self.polyhedron.clone();
        polyhedron.add_inequality(form);
        polyhedron.is_empty(&mut Budget::default()) != Ok(true)
    }

    /// Whether `form` may be other than zero.
    pub fn allows_nonzero(&self, form: Linear) -> bool {
        self.allows(&form - 1) || self.allows(-form - 1)
    }

    /// Constants that `form` is proved to lie between.
    pub fn bounds(&self, form: &Linear) -> Bounds {
        let bounds = self.polyhedron.bounds(form, &mut Budget::default());
        bounds.ok().flatten().unwrap_or(Bounds { lower: None, upper: None })
    }

    /// Whether each point is proved to extend to a point of one of `cases`, which were made from
    /// copies of this space. A case that needed a guess may hold false points, and does not count.
    pub fn is_covered_by(&self, cases: impl IntoIterator<Item = Self>) -> bool {
        let exact: Vec<_> =
            cases.into_iter().filter(|case| case.guesses == self.guesses).map(|case| case.polyhedron).collect();
        self.polyhedron.is_covered_by(&exact, &mut Budget::default()) == Ok(true)
    }

    /// A copy with what `extend` adds.
    pub fn with(&self, extend: impl FnOnce(&mut Self)) -> Self {
        let mut copy = self.clone();
        extend(&mut copy);
        copy
    }

    /// Adds what holds whenever `op` runs in `instance`.
    pub fn enter(&mut self, op: Operation, instance: Instance) {
        let ir = self.ir;
        let chain: Vec<_> = [op].into_iter().chain(op.ancestors(ir)).collect();
        for (&inner, &outer) in chain.iter().zip(&chain[1..]).rev() {
            let counters = counters(ir, outer);
            counters.iter().for_each(|&counter| _ = self.form(counter, instance));
            let is_exact = match outer.cast::<IfOp>(ir) {
                Some(branch) => self.assume(branch, inner.parent_region(ir) == Some(branch.then_region(ir)), instance),
                None => !counters.is_empty(),
            };
            self.guesses += usize::from(!is_exact && instance.root.contains(ir, outer));
        }
    }

    /// The value of an index.
    pub fn form(&mut self, value: Value, instance: Instance) -> Linear {
        let ir = self.ir;
        if let Some(constant) = value.constant_integer(ir) {
            return constant.into();
        }
        let key = if varies(ir, value, instance.root) { Key::Own(value, instance) } else { Key::Shared(value) };
        if let Some(form) = self.forms.get(&key) {
            return form.clone();
        }
        // A ring of definitions, which a graph region allows, ends at this entry.
        self.forms.insert(key, Linear::constant(i64::MAX) * 2);
        let definition = if self.forms.len() < MAX_DEFINITIONS { self.define(value, instance) } else { None };
        let form = definition.unwrap_or_else(|| self.guess());
        if let (Key::Shared(_), Some(variable)) = (key, as_variable(&form))
            && !value.is_defined_inside(ir, instance.root)
            && value.defined_by::<ApplyOp>(ir).is_none()
            && self.parameters.iter().all(|&(known, _)| known != variable)
        {
            self.parameters.push((variable, value));
        }
        self.forms.insert(key, form.clone());
        form
    }

    /// The value of the counter of `repeated`.
    pub fn counter(&mut self, repeated: ForOp, instance: Instance) -> Linear {
        self.form(repeated.induction_variable(self.ir), instance)
    }

    /// The results of a map.
    pub fn apply(&mut self, map: &AffineMap, operands: &[Value], instance: Instance) -> Vec<Linear> {
        let inputs: Vec<_> = operands.iter().map(|&operand| self.form(operand, instance)).collect();
        map.results.iter().map(|result| self.evaluate(result, map, &inputs)).collect()
    }

    /// A dimension of a memref that is defined outside the instance.
    pub fn size(&mut self, memref: Value, dimension: usize, instance: Instance) -> Option<Linear> {
        let shape = memref.ty(self.ir).shape(self.ir);
        match (*shape.get(dimension)?, memref.defined_by::<AllocOp>(self.ir)) {
            _ if memref.is_defined_inside(self.ir, instance.root) => None,
            (DYNAMIC, Some(allocation)) => {
                let position = shape[..dimension].iter().filter(|&&size| size == DYNAMIC).count();
                Some(self.form(allocation.dynamic_sizes(self.ir)[position], instance))
            }
            (DYNAMIC, None) => {
                let size = self.forms.get(&Key::Size(memref, dimension)).cloned().unwrap_or_else(|| self.guess());
                self.forms.insert(Key::Size(memref, dimension), size.clone());
                self.polyhedron.add_inequality(size.clone());
                Some(size)
            }
            (size, _) => Some(size.into()),
        }
    }

    /// A new variable that takes the values of the counter of a loop with these bounds.
    pub fn count(&mut self, lower: &[Linear], upper: &[Linear], step: i64) -> Linear {
        let counter = Linear::from(self.polyhedron.add_variable());
        lower.iter().for_each(|bound| self.polyhedron.add_inequality(&counter - bound));
        upper.iter().for_each(|bound| self.polyhedron.add_inequality(bound - &counter - 1));
        match (lower, step) {
            (_, 1) => {}
            ([start], 2..) => {
                let steps = Linear::from(self.polyhedron.add_variable());
                self.polyhedron.add_equality(&counter - start - steps * step);
            }
            _ => self.guesses += 1,
        }
        counter
    }

    /// Requires each of `ours` to equal the matching one of `theirs`.
    pub fn equate(&mut self, ours: &[Linear], theirs: &[Linear]) {
        ours.iter().zip(theirs).for_each(|(ours, theirs)| self.polyhedron.add_equality(ours - theirs));
    }

    /// A new variable that may be anything.
    pub(super) fn guess(&mut self) -> Linear {
        self.guesses += 1;
        self.polyhedron.add_variable().into()
    }

    /// Adds the condition of `branch` or its negation, and says whether that could be done exactly.
    fn assume(&mut self, branch: IfOp, holds: bool, instance: Instance) -> bool {
        let set = branch.condition(self.ir);
        let forms = self.apply(&set.expressions(), branch.inputs(self.ir), instance);
        let is_exact = holds || forms.len() == 1 && set.equality_count() == 0;
        for (form, constraint) in forms.into_iter().zip(&set.constraints).filter(|_| is_exact) {
            let form = if holds { form } else { -form - 1 };
            self.polyhedron.add(Constraint { form, is_equality: constraint.is_equality });
        }
        is_exact
    }

    fn define(&mut self, value: Value, instance: Instance) -> Option<Linear> {
        let ir = self.ir;
        if let Some(apply) = value.defined_by::<ApplyOp>(ir) {
            return self.apply(apply.map(ir), apply.inputs(ir), instance).pop();
        }
        if let Some(dim) = value.defined_by::<DimOp>(ir) {
            return self.size(dim.source(ir), dim.index(ir).constant_integer(ir)?.try_into().ok()?, instance);
        }
        let owner = value.argument_of(ir)?.parent_op(ir)?;
        let position = counters(ir, owner).iter().position(|&counter| counter == value)?;
        let (lower, upper, step) = match owner.cast::<ForOp>(ir) {
            Some(op) => (
                self.apply(op.lower_bound_map(ir), op.lower_bound_operands(ir), instance),
                self.apply(op.upper_bound_map(ir), op.upper_bound_operands(ir), instance),
                op.step(ir),
            ),
            None => {
                let op = owner.cast::<ParallelOp>(ir)?;
                let mut side =
                    |(maps, operands): (Vec<AffineMap>, Values)| self.apply(&maps[position], &operands, instance);
                (side(op.lower_bounds(ir)), side(op.upper_bounds(ir)), op.steps(ir)[position])
            }
        };
        (step > 0).then(|| self.count(&lower, &upper, step))
    }

    /// The value of a result of `map`, given those of its inputs.
    pub fn evaluate(&mut self, expr: &AffineExpr, map: &AffineMap, inputs: &[Linear]) -> Linear {
        let Some((operator, lhs, rhs)) = expr.as_binary() else {
            return map
                .input_position(expr)
                .map_or_else(|| expr.as_constant().unwrap_or(0).into(), |at| inputs[at].clone());
        };
        let (lhs, rhs) = (self.evaluate(lhs, map, inputs), self.evaluate(rhs, map, inputs));
        match (operator, as_constant(&lhs), as_constant(&rhs)) {
            (Operator::Add, ..) => lhs + rhs,
            (Operator::Mul, _, Some(factor)) => lhs * factor,
            (Operator::Mul, Some(factor), _) => rhs * factor,
            (Operator::FloorDiv, _, Some(divisor @ 1..)) => self.quotient(lhs, divisor),
            (Operator::CeilDiv, _, Some(divisor @ 1..)) => self.quotient(lhs + (divisor - 1), divisor),
            (Operator::Mod, _, Some(divisor @ 1..)) => &lhs - self.quotient(lhs.clone(), divisor) * divisor,
            _ => self.guess(),
        }
    }

    fn quotient(&mut self, dividend: Linear, divisor: i64) -> Linear {
        let known = self.quotients.iter().find(|known| known.1 == dividend && known.2 == divisor).map(|known| known.0);
        Linear::from(known.unwrap_or_else(|| {
            let variable = self.polyhedron.floor_div(dividend.clone(), divisor);
            self.quotients.push((variable, dividend, divisor));
            variable
        }))
    }
}

/// The variable that `form` is, if it is no more than that.
pub(super) fn as_variable(form: &Linear) -> Option<Variable> {
    form.terms().map(|(variable, _)| variable).find(|&variable| *form == variable.into())
}

fn as_constant(form: &Linear) -> Option<i64> {
    Some(form.constant_term()).filter(|&constant| *form == constant.into())
}

/// The counters of an affine loop, and none for any other operation.
fn counters(ir: &Ir, op: Operation) -> Values {
    let parallel = || op.cast::<ParallelOp>(ir).map_or(&[][..], |op| op.induction_variables(ir)).into();
    op.cast::<ForOp>(ir).map_or_else(parallel, |op| smallvec![op.induction_variable(ir)])
}

/// Whether `value` may differ between two runs of its definition within one of `root`.
fn varies(ir: &Ir, value: Value, root: Operation) -> bool {
    let is_symbol = |op: Operation| {
        let scope = op.ancestors(ir).find(|outer| outer.has(ir, Traits::AFFINE_SCOPE));
        scope.is_some_and(|scope| !root.contains(ir, scope))
            && op.next(ir).is_some_and(|user| is_valid_symbol(ir, value, user))
    };
    value.is_defined_inside(ir, root) && !value.defining_op(ir).is_some_and(is_symbol)
}

//! What is known about integers at a point in a program, as a polyhedron: the bounds of the loops
//! around it, the conditions that lead to it, and how quotients and extremes were computed.
//!
//! Programs compute in 64 bits and polyhedra in true integers. So each variable also has an
//! interval, and a sum is only looked into when those show that it cannot wrap around.

use std::ops::RangeInclusive;

use terrace_dialects::arith::{self, IntegerPredicate};
use terrace_dialects::{memref, scf};
use terrace_ir::prelude::*;
use terrace_polyhedra::{Budget, Linear, Polyhedron, Variable};

use super::{EXACT, Polynomial};

/// What [`Domain::assuming_small`] assumes.
pub const SMALL: RangeInclusive<i128> = -(1 << 31)..=1 << 31;
const ANY: RangeInclusive<i128> = i64::MIN as i128..=i64::MAX as i128;
/// Definitions are looked into until there are this many variables.
const MAX_VARIABLES: usize = 48;

/// A set of values that some integers may have together.
#[derive(Clone)]
pub struct Domain<'a, 'c> {
    /// The constraints so far.
    pub polyhedron: Polyhedron,
    /// The value that each variable stands for.
    pub values: Vec<(Variable, Value)>,
    /// The values that had to be assumed small.
    pub assumed: Vec<Value>,
    ir: &'a Ir<'c>,
    variables: HashMap<Key, Variable>,
    intervals: HashMap<Variable, RangeInclusive<i128>>,
    small_outside: Option<Operation>,
    /// Once set, the values inside this operation get variables of their own again.
    second_instance: Option<Operation>,
}

/// A value, or a dimension of one, and whether it belongs to the second instance.
type Key = (Value, Option<i64>, bool);

impl<'a, 'c> Domain<'a, 'c> {
    /// Nothing is known yet.
    pub fn new(ir: &'a Ir<'c>) -> Self {
        let (polyhedron, values, assumed, variables, intervals) = Default::default();
        Self { polyhedron, values, assumed, ir, variables, intervals, small_outside: None, second_instance: None }
    }

    /// Takes every value defined outside `nest` to be within [`SMALL`], for the caller to check at run time.
    pub fn assuming_small(ir: &'a Ir<'c>, nest: Operation) -> Self {
        Self { small_outside: Some(nest), ..Self::new(ir) }
    }

    /// From here on, speaks of another iteration of `repeated`.
    pub fn start_second_instance(&mut self, repeated: Operation) {
        self.second_instance = Some(repeated);
    }

    /// Adds what holds whenever `op` runs.
    pub fn enter(&mut self, op: Operation) {
        let ir = self.ir;
        let chain: Vec<_> = [op].into_iter().chain(op.ancestors(ir)).collect();
        for (&inner, &outer) in chain.iter().zip(&chain[1..]).rev() {
            if let Some(branch) = outer.cast::<scf::IfOp>(ir) {
                self.assume(branch.condition(ir), inner.parent_region(ir) == Some(branch.then_region(ir)));
            } else if let Some(repeated) = outer.cast::<scf::ForOp>(ir) {
                self.variable(repeated.induction_variable(ir));
            }
        }
    }

    /// Adds that an integer is not negative.
    pub fn assume_natural(&mut self, value: Value) {
        let polynomial = Polynomial::of(self.ir, value);
        // A size of many values would crowd out what the loops say.
        if polynomial.terms.len() == 1 && self.values.len() < MAX_VARIABLES / 4 {
            let form = self.form(value);
            self.constrain(form);
        }
    }

    /// The signed value of an integer of at most 64 bits.
    pub fn form(&mut self, value: Value) -> Linear {
        let polynomial = Polynomial::of(self.ir, value);
        let is_linear = polynomial.terms.iter().all(|(factors, _)| factors.len() == 1);
        let form = is_linear.then(|| {
            let terms: Vec<_> = polynomial
                .terms
                .iter()
                .map(|(factors, coefficient)| (self.variable(factors[0]), *coefficient))
                .collect();
            Linear::from_terms(terms, polynomial.constant)
        });
        form.filter(|form| self.fits(form, value.ty(self.ir))).unwrap_or_else(|| self.variable(value).into())
    }

    /// Whether computing `form` as a `ty` gives its true value.
    pub fn fits(&self, form: &Linear, ty: Type) -> bool {
        !form.is_poisoned() && includes(&range_of(self.ir, ty), &self.interval(form))
    }

    /// Whether some point may also have `form >= 0`.
    pub fn allows(&self, form: Linear) -> bool {
        let mut polyhedron = self.polyhedron.clone();
        polyhedron.add_inequality(form);
        polyhedron.is_empty(&mut Budget::default()) != Ok(true)
    }

    fn interval(&self, form: &Linear) -> RangeInclusive<i128> {
        let constant = i128::from(form.constant_term());
        form.terms().fold(constant..=constant, |sum, (variable, coefficient)| {
            let own = self.intervals.get(&variable).unwrap_or(&ANY);
            let (a, b) = (own.start() * i128::from(coefficient), own.end() * i128::from(coefficient));
            sum.start().saturating_add(a.min(b))..=sum.end().saturating_add(a.max(b))
        })
    }

    /// Adds `form >= 0`, and narrows each variable's interval by what the others leave it.
    fn constrain(&mut self, form: Linear) {
        let most = *self.interval(&form).end();
        for (variable, coefficient) in form.terms().filter(|_| !form.is_poisoned() && most < i128::MAX) {
            let own = self.intervals.entry(variable).or_insert(ANY);
            let slack = most.max(0) / i128::from(coefficient).abs();
            *own = match coefficient > 0 {
                true => own.end().saturating_sub(slack).max(*own.start())..=*own.end(),
                false => *own.start()..=own.start().saturating_add(slack).min(*own.end()),
            };
        }
        if !form.is_poisoned() {
            self.polyhedron.add_inequality(form);
        }
    }

    fn assume(&mut self, condition: Value, holds: bool) {
        let (ir, mut pending, mut seen) = (self.ir, vec![condition], HashSet::default());
        while let Some(part) = pending.pop().filter(|_| self.values.len() < MAX_VARIABLES) {
            match part.defining_op(ir).filter(|&op| seen.insert(op)) {
                Some(op) if if holds { op.is::<arith::AndIOp>(ir) } else { op.is::<arith::OrIOp>(ir) } => {
                    pending.extend(op.operands(ir).iter().rev())
                }
                Some(op) => self.assume_comparison(op, holds),
                None => {}
            }
        }
    }

    fn assume_comparison(&mut self, op: Operation, holds: bool) {
        let ir = self.ir;
        let Some(compare) =
            op.cast::<arith::CmpIOp>(ir).filter(|op| op.lhs(ir).ty(ir).width(ir).is_some_and(|width| width <= 64))
        else {
            return;
        };
        let difference = self.form(compare.lhs(ir)) - self.form(compare.rhs(ir));
        match if holds { compare.predicate(ir) } else { compare.predicate(ir).inverted() } {
            IntegerPredicate::Sge => self.constrain(difference),
            IntegerPredicate::Sgt => self.constrain(difference - 1),
            IntegerPredicate::Sle => self.constrain(-difference),
            IntegerPredicate::Slt => self.constrain(-difference - 1),
            IntegerPredicate::Eq => [difference.clone(), -difference].into_iter().for_each(|form| self.constrain(form)),
            _ => {}
        }
    }

    fn variable(&mut self, value: Value) -> Variable {
        let ir = self.ir;
        let dimension = value
            .defined_by::<memref::DimOp>(ir)
            .and_then(|op| Some((op.source(ir), op.index(ir).constant_integer(ir)?)));
        let (named, part) = dimension.map_or((value, None), |(memref, index)| (memref, Some(index)));
        let key = (named, part, self.second_instance.is_some_and(|repeated| named.is_defined_inside(ir, repeated)));
        if let Some(&variable) = self.variables.get(&key) {
            return variable;
        }
        let variable = self.polyhedron.add_variable();
        self.variables.insert(key, variable);
        self.values.push((variable, value));
        self.intervals.insert(variable, range_of(ir, value.ty(ir)));
        if dimension.is_some() {
            self.constrain(variable.into());
        } else if self.values.len() < MAX_VARIABLES && value.ty(ir).width(ir) <= Some(64) {
            self.define(variable, value);
        }
        let interval = self.intervals[&variable].clone();
        if self.small_outside.is_some_and(|nest| !value.is_defined_inside(ir, nest)) && !includes(&SMALL, &interval) {
            self.intervals.insert(variable, *interval.start().max(SMALL.start())..=*interval.end().min(SMALL.end()));
            self.assumed.push(value);
        }
        variable
    }

    /// Adds what the definition of `value` says about it.
    fn define(&mut self, variable: Variable, value: Value) -> Option<()> {
        let (ir, own) = (self.ir, Linear::from(variable));
        if let Some(block) = value.argument_of(ir) {
            let op = block
                .parent_op(ir)?
                .cast::<scf::ForOp>(ir)
                .filter(|op| op.induction_variable(ir) == value && !op.is_unsigned(ir))?;
            let (lower, upper) = (self.form(op.lower_bound(ir)), self.form(op.upper_bound(ir)));
            self.constrain(&own - &lower);
            let step = op.step(ir).constant_integer(ir).filter(|&step| step > 1);
            self.constrain(upper - &own - step.filter(|_| op.attribute(ir, EXACT).is_some()).unwrap_or(1));
            let step = step?;
            let count = self.polyhedron.add_variable();
            self.polyhedron.add_equality(own - lower - Linear::from(count) * step);
            return Some(());
        }
        let op = value.defining_op(ir)?;
        let &[lhs, rhs] = op.operands(ir) else { return None };
        if op.is::<arith::MinSIOp>(ir) || op.is::<arith::MaxSIOp>(ir) {
            let (forms, is_min) = ([self.form(lhs), self.form(rhs)], op.is::<arith::MinSIOp>(ir));
            let [a, b] = forms.each_ref().map(|form| self.interval(form));
            let (least, most) = (*a.start().min(b.start()), *a.end().max(b.end()));
            let far_side = if is_min { &own - least as i64 } else { -own.clone() + most as i64 };
            forms.into_iter().for_each(|form| self.constrain((form - &own) * if is_min { 1 } else { -1 }));
            return includes(&SMALL, &if is_min { least..=least } else { most..=most })
                .then(|| self.constrain(far_side));
        }
        if let Some(mask) = rhs.constant_integer(ir).filter(|&mask| mask >= 0 && op.is::<arith::AndIOp>(ir)) {
            [own.clone(), -own + mask].into_iter().for_each(|form| self.constrain(form));
            return Some(());
        }
        let is_remainder = op.is::<arith::RemSIOp>(ir) || op.is::<arith::RemUIOp>(ir);
        let is_quotient =
            op.is::<arith::DivSIOp>(ir) || op.is::<arith::DivUIOp>(ir) || op.is::<arith::FloorDivSIOp>(ir);
        let divisor = rhs.constant_integer(ir).filter(|&divisor| divisor > 0 && (is_remainder || is_quotient))?;
        let dividend = Some(self.form(lhs))
            .filter(|form| op.is::<arith::FloorDivSIOp>(ir) || *self.interval(form).start() >= 0)?;
        let remainder = if is_quotient { &dividend - own * divisor } else { own };
        if is_remainder {
            let quotient = self.polyhedron.add_variable();
            self.polyhedron.add_equality(dividend - Linear::from(quotient) * divisor - &remainder);
        }
        self.constrain(remainder.clone());
        self.constrain(-remainder + (divisor - 1));
        Some(())
    }
}

fn range_of(ctx: &Context, ty: Type) -> RangeInclusive<i128> {
    let half = 1 << (ty.width(ctx).unwrap_or(64).clamp(1, 64) - 1);
    -half..=half - 1
}

fn includes(outer: &RangeInclusive<i128>, inner: &RangeInclusive<i128>) -> bool {
    outer.start() <= inner.start() && inner.end() <= outer.end()
}

//! From polyhedra back to affine expressions: the values that a variable takes, in terms of others.

use terrace_ir::affine::Operator;
use terrace_ir::prelude::*;
use terrace_polyhedra::{Bounds, Budget, Constraint, Linear, Polyhedron, Variable};

use super::space::as_variable;
use super::{Instance, Space};

/// What is known of an integer, as expressions whose dimensions are some list of values.
pub struct Extent {
    /// Expressions that it is no less than, none of them implied by the rest.
    pub lower: Vec<AffineExpr>,
    /// Expressions that it is less than, likewise.
    pub upper: Vec<AffineExpr>,
    /// The constant that it is no less than, and the one that it is less than.
    pub constants: [Option<i64>; 2],
}

/// `lhs - rhs`, if that is a constant.
pub fn constant_difference(lhs: &AffineExpr, rhs: &AffineExpr) -> Option<i64> {
    (lhs - rhs).simplified().as_constant()
}

/// The variables that have been written as expressions.
type Solution = HashMap<Variable, AffineExpr>;

impl Space<'_, '_> {
    /// The extent of each of `forms` when the `counters` of `instance` and the shared values are
    /// given. Those are added to `operands`, whose positions are the dimensions of the expressions.
    pub fn extents(
        &mut self,
        forms: &[Linear],
        counters: &[Value],
        instance: Instance,
        operands: &mut Values,
    ) -> Vec<Extent> {
        let mut given: Vec<_> =
            counters.iter().filter_map(|&value| Some((as_variable(&self.form(value, instance))?, value))).collect();
        given.extend(&self.parameters);
        let mut solution = Solution::default();
        for &(variable, value) in &given {
            if !operands.contains(&value) {
                operands.push(value);
            }
            solution
                .extend(operands.iter().position(|&other| other == value).map(|at| (variable, AffineExpr::dim(at))));
        }
        let named: Vec<_> = forms.iter().map(|form| self.name(form)).collect();
        self.solve(&mut solution);
        let given: Vec<_> = given.into_iter().map(|(variable, _)| variable).collect();
        named.into_iter().map(|variable| self.extent(variable, &given, &solution)).collect()
    }

    fn name(&mut self, form: &Linear) -> Variable {
        as_variable(form).unwrap_or_else(|| {
            let variable = self.polyhedron.add_variable();
            self.polyhedron.add_equality(form - variable);
            variable
        })
    }

    fn extent(&self, variable: Variable, given: &[Variable], solution: &Solution) -> Extent {
        let Bounds { lower, upper } = self.bounds(&variable.into());
        let constants = [lower, upper.and_then(|upper| upper.checked_add(1))];
        let only = lower.filter(|_| lower == upper).map(AffineExpr::from).or_else(|| solution.get(&variable).cloned());
        if let Some(only) = only {
            return Extent { upper: vec![&only + 1], lower: vec![only], constants };
        }
        let mut extent = Extent { lower: Vec::new(), upper: Vec::new(), constants };
        let shadow = self.polyhedron.shadow(&[given, &[variable]].concat(), &mut Budget::default());
        for form in essential_bounds(&shadow.unwrap_or_default(), variable) {
            let coefficient = form.coefficient(variable);
            let rest = form - Linear::from(variable) * coefficient;
            match coefficient {
                1 => extent.lower.extend(express(&-rest, solution)),
                -1 => extent.upper.extend(express(&(rest + 1), solution)),
                _ => {}
            }
        }
        extent
    }

    /// Solves for each variable that those in `solution` determine.
    fn solve(&self, solution: &mut Solution) {
        let mut equations: Vec<_> =
            self.polyhedron.constraints().filter(|each| each.is_equality).map(|each| each.form).collect();
        for (variable, _) in equations.iter().flat_map(Linear::terms) {
            if !solution.contains_key(&variable) {
                let Bounds { lower, upper } = self.bounds(&variable.into());
                solution.extend(lower.filter(|_| lower == upper).map(|only| (variable, only.into())));
            }
        }
        loop {
            equations.sort_by_key(|form| form.terms().filter(|(variable, _)| !solution.contains_key(variable)).count());
            let mut unsolved = self.quotients.iter().filter(|(variable, ..)| !solution.contains_key(variable));
            let quotient = unsolved.find_map(|(variable, dividend, divisor)| {
                Some((*variable, express(dividend, solution)?.floor_div(*divisor)))
            });
            let found = quotient.or_else(|| equations.iter().find_map(|form| self.last_digit(form, solution)));
            let Some((variable, expr)) = found else { return };
            solution.insert(variable, expr.simplified());
        }
    }

    /// Solves `form == 0` for its only unknown, or for one that is the last digit of a given value.
    /// So `4 * i + j == n` with `0 <= j < 4` gives `j = n mod 4`, and after that `i = n floordiv 4`.
    fn last_digit(&self, form: &Linear, solution: &Solution) -> Option<(Variable, AffineExpr)> {
        let unknown: Vec<_> = form.terms().filter(|(variable, _)| !solution.contains_key(variable)).collect();
        let (variable, coefficient) = *unknown.iter().min_by_key(|(_, coefficient)| coefficient.unsigned_abs())?;
        let (unit, rest) =
            (coefficient.checked_abs()?, (Linear::from(variable) * coefficient - form) * coefficient.signum());
        if unknown.len() == 1 {
            return Some((variable, express(&rest, solution)?.floor_div(unit)));
        }
        let base = self.digit_base(&variable.into())?;
        let period = base.checked_mul(unit)?;
        let low =
            Linear::from_terms(rest.terms().filter(|(_, coefficient)| coefficient % period != 0), rest.constant_term());
        let number = express(&low, solution)?.floor_div(unit).simplified();
        number.with_constant(Operator::FloorDiv).map_or(&number, |(dividend, _)| dividend).as_dim()?;
        let is_digit = self.digit_base(&low).is_some_and(|limit| limit <= period);
        Some((variable, if is_digit { number } else { number % base }))
    }

    /// A number that `form` is less than, if it is never negative.
    fn digit_base(&self, form: &Linear) -> Option<i64> {
        let Bounds { lower, upper } = self.bounds(form);
        upper.filter(|_| lower >= Some(0))?.checked_add(1)
    }
}

fn express(form: &Linear, solution: &Solution) -> Option<AffineExpr> {
    let mut terms = form.terms().map(|(variable, coefficient)| Some(solution.get(&variable)? * coefficient));
    let sum = terms.try_fold(AffineExpr::from(0), |sum, term| Some(sum + term?))? + form.constant_term();
    (!form.is_poisoned() && sum.term_count() < AffineExpr::MAX_TERMS / 4).then(|| sum.simplified())
}

/// The inequalities on `variable` that the rest of the polyhedron does not imply.
fn essential_bounds(polyhedron: &Polyhedron, variable: Variable) -> Vec<Linear> {
    let sides = |Constraint { form, is_equality }| [is_equality.then(|| -&form), Some(form)];
    let mut forms: Vec<_> = polyhedron.constraints().flat_map(sides).flatten().collect();
    // Of two bounds that imply each other, the constant one goes.
    forms.sort_by_key(|form| std::cmp::Reverse(form.terms().count()));
    for position in (0..forms.len()).rev() {
        let mut broken = Polyhedron::default();
        for (other, form) in forms.iter().enumerate() {
            broken.add_inequality(if other == position { -form - 1 } else { form.clone() });
        }
        if forms[position].coefficient(variable) != 0 && broken.is_empty(&mut Budget::default()) == Ok(true) {
            forms.remove(position);
        }
    }
    forms.retain(|form| form.coefficient(variable) != 0);
    forms
}

//! A conjunction of affine constraints, as its user builds and reads it.

use crate::{Linear, Variable};

/// The integer points that satisfy some affine constraints. The default has no variables and no
/// constraints.
///
/// A variable is only a number, so forms may move between polyhedra: a constraint that mentions a
/// variable beyond the last one adds the missing variables.
#[derive(Clone, Default, Debug)]
pub struct Polyhedron {
    pub(crate) variables: usize,
    pub(crate) constraints: Vec<Constraint>,
}

/// The condition `form >= 0` or `form == 0`.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Constraint {
    /// The form that is compared with zero.
    pub form: Linear,
    /// Whether the form must be exactly zero.
    pub is_equality: bool,
}

impl Polyhedron {
    /// Adds a variable that may be any integer.
    pub fn add_variable(&mut self) -> Variable {
        self.variables += 1;
        Variable(self.variables - 1)
    }

    /// Requires `form >= 0`.
    pub fn add_inequality(&mut self, form: Linear) {
        self.add(Constraint { form, is_equality: false });
    }

    /// Requires `form == 0`.
    pub fn add_equality(&mut self, form: Linear) {
        self.add(Constraint { form, is_equality: true });
    }

    /// Adds a variable equal to `dividend / divisor`, rounded down. A divisor that is not positive
    /// has the effect of a poisoned form.
    pub fn floor_div(&mut self, dividend: Linear, divisor: i64) -> Variable {
        self.variables = self.variables.max(dividend.dimension());
        let quotient = self.add_variable();
        if divisor > 0 {
            let remainder = dividend - Linear::from(quotient) * divisor;
            self.add_inequality(Linear::constant(divisor - 1) - &remainder);
            self.add_inequality(remainder);
        } else {
            self.add_inequality(Linear::poison());
        }
        quotient
    }

    /// The number of variables, which is the length of a point.
    pub fn variable_count(&self) -> usize {
        self.variables
    }

    /// The constraints in the order they were added, poisoned ones included.
    pub fn constraints(&self) -> impl Iterator<Item = Constraint> {
        self.constraints.iter().cloned()
    }

    /// Whether a point, indexed by variable (quotients included), satisfies every constraint. A
    /// constraint fails if it is poisoned or mentions a variable that the point lacks.
    pub fn contains(&self, point: &[i64]) -> bool {
        self.constraints.iter().all(|Constraint { form, is_equality }| {
            form.sign_at(point).is_some_and(|sign| if *is_equality { sign == 0 } else { sign >= 0 })
        })
    }

    /// Requires a constraint of either kind.
    pub fn add(&mut self, constraint: Constraint) {
        self.variables = self.variables.max(constraint.form.dimension());
        self.constraints.push(constraint);
    }
}

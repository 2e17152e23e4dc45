//! Whether some polyhedra together hold every point of another.

use crate::{Budget, Constraint, Linear, Polyhedron, Undecided, Variable};

impl Polyhedron {
    /// Whether each point extends to a point of one of `cases`. A case shares this polyhedron's
    /// variables, and may choose any values for those that it has after them.
    pub fn is_covered_by(&self, cases: &[Polyhedron], budget: &mut Budget) -> Result<bool, Undecided> {
        let own: Vec<_> = (0..self.variables).map(Variable).collect();
        let mut uncovered = if self.is_empty(budget)? { Vec::new() } else { vec![self.clone()] };
        for case in cases {
            if uncovered.is_empty() {
                break;
            }
            for piece in case.project(&own, budget)? {
                for part in std::mem::take(&mut uncovered) {
                    uncovered.extend(part.without(&piece, own.len(), budget)?);
                }
            }
        }
        Ok(uncovered.is_empty())
    }

    /// The points outside a piece of a projection onto the first `shared` variables, in parts that are not empty.
    fn without(mut self, piece: &Polyhedron, shared: usize, budget: &mut Budget) -> Result<Vec<Self>, Undecided> {
        let mut parts = Vec::new();
        for Constraint { mut form, is_equality } in piece.constraints() {
            // A stride holds where a remainder is zero.
            let stride = form.terms().find(|(variable, _)| variable.index() >= shared);
            if let Some((multiple, stride)) = stride {
                let dividend = form - Linear::from(multiple) * stride;
                form = &dividend - Linear::from(self.floor_div(dividend.clone(), stride.abs())) * stride.abs();
            }
            for violation in [Some(-&form - 1), is_equality.then(|| &form - 1)].into_iter().flatten() {
                let mut part = self.clone();
                part.add_inequality(violation);
                if !part.is_empty(budget)? {
                    parts.push(part);
                }
            }
            self.add(Constraint { form, is_equality });
        }
        Ok(parts)
    }
}

//! The least and greatest values of an affine form over a polyhedron's integer points.

use crate::system::{System, unless_empty};
use crate::{Budget, Linear, Polyhedron, Undecided};

/// The extreme values of a form. Each is taken at some integer point.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Bounds {
    /// The minimum, or `None` if the form is unbounded below.
    pub lower: Option<i64>,
    /// The maximum, or `None` if the form is unbounded above.
    pub upper: Option<i64>,
}

impl Polyhedron {
    /// The exact minimum and maximum of a form, or `None` if there is no integer point.
    pub fn bounds(&self, form: &Linear, budget: &mut Budget) -> Result<Option<Bounds>, Undecided> {
        let mut graph = self.clone();
        graph.variables = graph.variables.max(form.dimension());
        let value = graph.add_variable();
        graph.add_equality(Linear::from(value) - form);
        let mut shadow = System::new(&graph, &[value], budget)?;
        let Some(is_exact) = unless_empty(shadow.relax(budget))? else { return Ok(None) };
        let mut bounds = interval(&shadow, value.index() + 1);
        if is_exact && shadow.settled.iter().all(|row| shadow.is_kept(row)) {
            return Ok(Some(bounds));
        }
        if self.is_empty(budget)? {
            return Ok(None);
        }
        // A rational polyhedron with an integer point has integer points along all its rays, so an
        // open end of the shadow is open in truth. Only the closed ends need to move inward.
        bounds.lower = bounds.lower.map(|lower| self.minimum(form, lower, budget)).transpose()?;
        bounds.upper =
            bounds.upper.map(|upper| self.minimum(&-form, -upper, budget).map(|least| -least)).transpose()?;
        Ok(Some(bounds))
    }

    /// The minimum of a form that is at least `low`, over a polyhedron that has a point. The answer
    /// is usually at or near `low`, so the search takes doubling steps from there before it bisects.
    fn minimum(&self, form: &Linear, mut low: i64, budget: &mut Budget) -> Result<i64, Undecided> {
        let mut reaches = |limit: i64| {
            let mut below = self.clone();
            below.add_inequality(Linear::constant(limit) - form);
            below.is_empty(budget).map(|is_empty| !is_empty)
        };
        let (mut high, mut step) = (low, 1_i64);
        while !reaches(high)? {
            low = high.checked_add(1).ok_or(Undecided)?;
            high = high.saturating_add(step);
            step = step.saturating_mul(2);
        }
        while low < high {
            let middle = low.midpoint(high - 1);
            if reaches(middle)? {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        Ok(low)
    }
}

/// Reads the ends of a reduced system whose one kept column has only unit coefficients.
fn interval(system: &System, column: usize) -> Bounds {
    let root = |row: &[i64]| -row[0] * row[column];
    let fixed = system.settled.iter().find(|row| system.is_kept(row));
    let end = |sign| fixed.or_else(|| system.inequalities.iter().find(|row| row[column] == sign)).map(root);
    Bounds { lower: end(1), upper: end(-1) }
}

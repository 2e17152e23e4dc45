//! The Omega test's case split, for variables that cannot be removed exactly, and the emptiness
//! query that it decides.
//!
//! An integer point lies either over the dark shadow or close to one of the variable's bounds. Each
//! distance from each bound is a case with one more equality: a splinter.

use crate::eliminate::Shadow;
use crate::rows::{Row, subtract};
use crate::system::{Stop, System, unless_empty};
use crate::{Budget, Polyhedron, Undecided};

impl Polyhedron {
    /// Whether no integer point satisfies the constraints.
    pub fn is_empty(&self, budget: &mut Budget) -> Result<bool, Undecided> {
        System::new(self, &[], budget)?.proves_empty(budget)
    }
}

impl System {
    /// Whether a system that keeps no variable has no integer point.
    pub fn proves_empty(self, budget: &mut Budget) -> Result<bool, Undecided> {
        Ok(Search::new(self).next_piece(budget)?.is_none())
    }
}

/// A depth-first walk over the cases of a system. Its stack is on the heap, since the input decides
/// the depth.
pub(crate) struct Search {
    next: Option<System>,
    splits: Vec<Split>,
}

impl Search {
    pub fn new(system: System) -> Self {
        Self { next: Some(system), splits: Vec::new() }
    }

    /// Another fully reduced case. Together these make up the integer projection.
    pub fn next_piece(&mut self, budget: &mut Budget) -> Result<Option<System>, Undecided> {
        while let Some(mut system) = self.next_case(budget)? {
            match unless_empty(system.reduce(budget))? {
                None => {}
                Some(None) => return Ok(Some(system)),
                Some(Some(column)) => _ = unless_empty(self.split(system, column, budget))?,
            }
        }
        Ok(None)
    }

    fn next_case(&mut self, budget: &mut Budget) -> Result<Option<System>, Undecided> {
        if self.next.is_some() {
            return Ok(self.next.take());
        }
        while let Some(Split { system, splinters }) = self.splits.last_mut() {
            let Some(Splinters { row, count }) = splinters.pop() else {
                self.splits.pop();
                continue;
            };
            if count > 1 {
                splinters.push(Splinters { row, count: count - 1 });
            }
            let mut case = system.copy(budget)?;
            let mut equality = Row::from_slice(&case.inequalities[row]);
            subtract(&mut equality, count - 1)?;
            case.equalities.push(&equality);
            return Ok(Some(case));
        }
        Ok(None)
    }

    fn split(&mut self, mut system: System, column: usize, budget: &mut Budget) -> Result<(), Stop> {
        // This only prunes, so an overflow in it need not end the search.
        if let Err(Stop::Empty) = system.keeping_nothing(budget)?.relax(budget) {
            return Err(Stop::Empty);
        }
        let [lower, upper] = [1, -1].map(|sign| splinters(&system, column, sign));
        let splinters = if total(&lower) <= total(&upper) { lower } else { upper };
        budget.spend(system.inequalities.len(), system.inequalities.len())?;
        // A band also spares the dark shadow, whose cost grows with the rows that it makes.
        let [lowers, uppers] = [1, -1].map(|sign| system.bounds_on(column, sign).count() as i64);
        let cost = total(&splinters).saturating_add(lowers.saturating_mul(uppers));
        if let Some(band) = narrowest_band(&system).filter(|band| band.count <= cost) {
            self.splits.push(Split { system, splinters: vec![band] });
        } else {
            self.splits.push(Split { system: system.copy(budget)?, splinters });
            system.eliminate(column, Shadow::Dark, budget)?;
            self.next = Some(system);
        }
        Ok(())
    }
}

/// A system and its cases that are yet to be tried.
struct Split {
    system: System,
    splinters: Vec<Splinters>,
}

/// The cases in which an inequality's form equals each value in `0..count`.
struct Splinters {
    row: usize,
    count: i64,
}

/// The cases along one side of a variable that cover what its dark shadow misses.
fn splinters(system: &System, column: usize, sign: i64) -> Vec<Splinters> {
    let steepest = system.bounds_on(column, -sign).map(|bound| bound.1).max().unwrap_or(1);
    // Pugh's greatest distance is floor((step * steepest - step - steepest) / steepest).
    let along = |(row, step): (usize, i64)| Splinters { row, count: step - 1 - (step - 1) / steepest };
    system.bounds_on(column, sign).map(along).filter(|splinters| splinters.count > 0).collect()
}

/// The cases between the closest two opposite inequalities. They cover the whole system, and with
/// large coefficients are often far fewer than the splinters.
fn narrowest_band(system: &System) -> Option<Splinters> {
    let rows = (0..system.inequalities.len()).filter(|&row| !system.is_kept(&system.inequalities[row]));
    let gaps = rows.filter_map(|row| Some((row, (0..row).find_map(|other| system.gap(row, other))?)));
    gaps.map(|(row, gap)| Splinters { row, count: gap.saturating_add(1) }).min_by_key(|band| band.count)
}

fn total(splinters: &[Splinters]) -> i64 {
    splinters.iter().fold(0, |sum, splinters| sum.saturating_add(splinters.count))
}

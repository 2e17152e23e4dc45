//! The working copy of a polyhedron during a query, and the simplifications that keep it small
//! without removing a variable.

use crate::ancestry::Ancestry;
use crate::rows::{Rows, columns, content, divide};
use crate::{Budget, Polyhedron, Undecided, Variable};
use smallvec::{SmallVec, smallvec};

/// Why work on a system ended early.
pub(crate) enum Stop {
    /// It has no integer point.
    Empty,
    Undecided,
}

impl From<Undecided> for Stop {
    fn from(_: Undecided) -> Self {
        Self::Undecided
    }
}

/// Turns a proof of emptiness into an ordinary answer.
pub(crate) fn unless_empty<T>(result: Result<T, Stop>) -> Result<Option<T>, Undecided> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(Stop::Empty) => Ok(None),
        Err(Stop::Undecided) => Err(Undecided),
    }
}

/// Constraints in matrix form, on their way to mentioning only the kept variables.
#[derive(Clone)]
pub(crate) struct System {
    pub width: usize,
    /// Whether each column is to survive. The others may be mixed by changes of basis.
    pub kept: SmallVec<[bool; 24]>,
    /// Equalities that are yet to be solved.
    pub equalities: Rows,
    /// Solved equalities that belong in the result. One that mentions a variable that is not kept is
    /// a stride, and no other row mentions that variable.
    pub settled: Rows,
    pub inequalities: Rows,
    pub ancestry: Ancestry,
    /// The direction hash of each tidy inequality. These come first, have content 1, and all differ
    /// in direction.
    directions: SmallVec<[u64; 32]>,
}

impl System {
    pub fn new(polyhedron: &Polyhedron, keep: &[Variable], budget: &mut Budget) -> Result<Self, Undecided> {
        let (width, rows) = (polyhedron.variables + 1, polyhedron.constraints.len());
        budget.spend(rows, width)?;
        let mut system = Self {
            width,
            kept: smallvec![false; width],
            equalities: Rows::with_capacity(width, 0),
            settled: Rows::with_capacity(width, 0),
            inequalities: Rows::with_capacity(width, rows),
            ancestry: Ancestry::default(),
            directions: SmallVec::new(),
        };
        for variable in keep.iter().filter(|variable| variable.index() < polyhedron.variables) {
            system.kept[variable.index() + 1] = true;
        }
        for constraint in &polyhedron.constraints {
            let rows = if constraint.is_equality { &mut system.equalities } else { &mut system.inequalities };
            rows.push_form(&constraint.form)?;
        }
        Ok(system)
    }

    /// Pays for one pass over every row.
    pub fn charge(&self, budget: &mut Budget) -> Result<(), Undecided> {
        budget.spend(self.equalities.len() + self.settled.len() + self.inequalities.len(), self.width)
    }

    pub fn copy(&self, budget: &mut Budget) -> Result<Self, Undecided> {
        self.charge(budget).map(|()| self.clone())
    }

    /// A copy that keeps no variable, so that all it can tell is whether there is a point.
    pub fn keeping_nothing(&self, budget: &mut Budget) -> Result<Self, Undecided> {
        let mut system = self.copy(budget)?;
        system.kept.fill(false);
        while let Some(row) = system.settled.pop() {
            system.equalities.push(&row);
        }
        Ok(system)
    }

    /// Whether a row mentions only kept variables.
    pub fn is_kept(&self, row: &[i64]) -> bool {
        columns(row).all(|column| self.kept[column])
    }

    /// Records that the inequalities were edited in place.
    pub fn mark_untidy(&mut self) {
        self.directions.clear();
        self.ancestry = Ancestry::default();
    }

    /// Normalises the new inequalities and keeps the tightest in each direction. Two opposite ones
    /// that meet give an equality, and two that cross give a contradiction.
    pub fn tidy(&mut self, budget: &mut Budget) -> Result<(), Stop> {
        let rows = self.inequalities.len();
        budget.spend(rows - self.directions.len(), self.width + rows / 2)?;
        while self.directions.len() < self.inequalities.len() {
            let index = self.directions.len();
            match self.admit(index)? {
                Some(direction) => self.directions.push(direction),
                None => {
                    self.inequalities.swap_remove(index);
                    self.ancestry.swap_remove(index);
                }
            }
        }
        Ok(())
    }

    /// If two tidy inequalities are opposite, how many values they allow between them, less one.
    pub fn gap(&self, a: usize, b: usize) -> Option<i64> {
        let rows = &self.inequalities;
        (self.directions[a] == self.directions[b].wrapping_neg() && is_multiple(&rows[a], &rows[b], -1))
            .then(|| rows[a][0].saturating_add(rows[b][0]))
    }

    /// Removes the inequalities that `picks` accepts, given each with its ancestors. All must be tidy.
    pub fn remove_inequalities(&mut self, mut picks: impl FnMut(&[i64], u64) -> bool) {
        for index in (0..self.inequalities.len()).rev() {
            if picks(&self.inequalities[index], self.ancestry.of(index)) {
                self.inequalities.swap_remove(index);
                self.directions.swap_remove(index);
                self.ancestry.swap_remove(index);
            }
        }
    }

    /// Removes the inequalities that follow from the constant bounds of their variables.
    pub fn remove_implied(&mut self, budget: &mut Budget) -> Result<(), Stop> {
        self.tidy(budget)?;
        self.charge(budget)?;
        // For each column, the least value of the variable and of its negation.
        let mut least: SmallVec<[[Option<i64>; 2]; 24]> = smallvec![[None; 2]; self.width];
        for row in self.inequalities.iter() {
            if let Some(column) = only_column(row) {
                least[column][usize::from(row[column] < 0)] = Some(-row[0]);
            }
        }
        let minimum = |row: &[i64]| {
            columns(row).try_fold(row[0], |sum, column| {
                sum.checked_add(least[column][usize::from(row[column] < 0)]?.checked_mul(row[column].abs())?)
            })
        };
        self.remove_inequalities(|row, _| only_column(row).is_none() && minimum(row).is_some_and(|value| value >= 0));
        Ok(())
    }

    /// Tidies the first untidy inequality. Returns its direction unless the others now imply it.
    fn admit(&mut self, index: usize) -> Result<Option<u64>, Stop> {
        let rows = &mut self.inequalities;
        match content(&rows[index]) {
            0 if rows[index][0] < 0 => return Err(Stop::Empty),
            0 => return Ok(None),
            content => divide(&mut rows[index], content),
        }
        let (direction, constant) = (direction(&rows[index]), rows[index][0]);
        let mut is_new = true;
        for (other, &other_direction) in self.directions.iter().enumerate() {
            if other_direction == direction && is_multiple(&rows[index], &rows[other], 1) {
                rows[other][0] = rows[other][0].min(constant);
                self.ancestry.merge(other, index);
                is_new = false;
            } else if other_direction == direction.wrapping_neg() && is_multiple(&rows[index], &rows[other], -1) {
                match constant.saturating_add(rows[other][0]) {
                    ..0 => return Err(Stop::Empty),
                    0 => _ = self.equalities.push(&rows[index]),
                    _ => {}
                }
            }
        }
        Ok(is_new.then_some(direction))
    }
}

/// A hash of a row's coefficients. It is linear, so opposite rows have opposite hashes.
fn direction(row: &[i64]) -> u64 {
    row[1..].iter().fold(0, |hash: u64, &coefficient| hash.wrapping_mul(33).wrapping_add(coefficient as u64))
}

fn is_multiple(a: &[i64], b: &[i64], sign: i64) -> bool {
    a[1..].iter().zip(&b[1..]).all(|(&a, &b)| a == sign * b)
}

fn only_column(row: &[i64]) -> Option<usize> {
    let mut columns = columns(row);
    columns.next().filter(|_| columns.next().is_none())
}

//! Removes variables from a system: by substitution where there is an equality, and otherwise by
//! Fourier-Motzkin elimination, which pairs each lower bound with each upper bound.

use crate::Budget;
use crate::ancestry::Ancestry;
use crate::rows::{Row, cancel, columns, content, divide, subtract, weighted_sum};
use crate::system::{Stop, System};
use smallvec::SmallVec;

/// What to leave in place of a variable's bounds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shadow {
    /// The points where a rational value fits between the bounds. It contains the integer projection.
    Real,
    /// The points where the bounds are so far apart that an integer must fit. The integer projection
    /// contains it.
    Dark,
}

impl System {
    /// Removes variables for as long as that gives exactly the integer projection. Returns the best
    /// column to remove next, or `None` if only kept variables and strides remain.
    pub fn reduce(&mut self, budget: &mut Budget) -> Result<Option<usize>, Stop> {
        loop {
            while let Some(equality) = self.equalities.pop() {
                self.solve(equality, budget)?;
            }
            self.tidy(budget)?;
            if self.equalities.len() > 0 {
                continue;
            }
            self.charge(budget)?;
            let mut candidates = self.census();
            // A variable that is bounded on one side can go far enough to satisfy all its rows.
            if candidates.iter().any(Census::is_one_sided) {
                candidates.retain(|candidate| candidate.is_one_sided());
                self.ancestry.count_eliminated(candidates.len());
                self.remove_inequalities(|row, _| candidates.iter().any(|candidate| row[candidate.column] != 0));
                continue;
            }
            let cheapest = candidates.iter().min_by_key(|candidate| (candidate.step(), candidate.pairs()));
            let Some(&cheapest) = cheapest else { return Ok(None) };
            let exact =
                if cheapest.step() == 1 { Some(cheapest.column) } else { self.find_exact(&candidates, budget)? };
            match exact {
                Some(column) => self.eliminate(column, Shadow::Real, budget)?,
                None => return Ok(Some(cheapest.column)),
            }
        }
    }

    /// Removes every variable that is not kept, other than strides, by real shadows. Returns whether
    /// the result is sure to be the integer projection.
    pub fn relax(&mut self, budget: &mut Budget) -> Result<bool, Stop> {
        let mut is_exact = true;
        while let Some(column) = self.reduce(budget)? {
            if !self.ancestry.is_tracked() {
                self.ancestry = Ancestry::track(self.inequalities.len());
            }
            self.eliminate(column, Shadow::Real, budget)?;
            is_exact = false;
        }
        Ok(is_exact)
    }

    /// Replaces a variable's bounds with their shadow. The system must be tidy and its equalities solved.
    pub fn eliminate(&mut self, column: usize, shadow: Shadow, budget: &mut Budget) -> Result<(), Stop> {
        let (width, before) = (self.width, self.inequalities.len());
        let [mut lowers, mut uppers]: [Side; 2] = Default::default();
        self.remove_inequalities(|row, ancestors| {
            if row[column] != 0 {
                let side = if row[column] > 0 { &mut lowers } else { &mut uppers };
                side.cells.extend_from_slice(row);
                side.ancestors.push(ancestors);
            }
            row[column] != 0
        });
        self.ancestry.count_eliminated(1);
        for (lower, lower_ancestors) in lowers.iter(width) {
            budget.spend(uppers.ancestors.len(), 0)?;
            for (upper, upper_ancestors) in uppers.iter(width) {
                if !self.ancestry.try_push(lower_ancestors | upper_ancestors) {
                    continue;
                }
                budget.spend(1, width)?;
                let row = self.inequalities.push(lower);
                cancel(row, upper, column)?;
                if shadow == Shadow::Dark {
                    subtract(row, (lower[column] - 1).checked_mul(-upper[column] - 1).ok_or(Stop::Undecided)?)?;
                }
            }
        }
        // Together the two tests of redundancy could each drop the rows that the other relies on.
        if self.inequalities.len() > before && !self.ancestry.is_tracked() {
            self.remove_implied(budget)?;
        }
        Ok(())
    }

    /// A variable's lower bounds if `sign` is 1, or its upper bounds if it is -1, each as a row's index
    /// and the size of the coefficient.
    pub fn bounds_on(&self, column: usize, sign: i64) -> impl Iterator<Item = (usize, i64)> {
        self.inequalities
            .column(column)
            .map(move |coefficient| coefficient * sign)
            .enumerate()
            .filter(|bound| bound.1 > 0)
    }

    /// Uses an equality to remove one variable from every other row.
    fn solve(&mut self, mut equality: Row, budget: &mut Budget) -> Result<(), Stop> {
        match content(&equality) {
            0 if equality[0] == 0 => return Ok(()),
            content if content == 0 || equality[0] % content != 0 => return Err(Stop::Empty),
            content => divide(&mut equality, content),
        }
        let pivot = self.isolate(&mut equality, budget)?;
        self.charge(budget)?;
        for row in self.equalities.iter_mut().chain(self.inequalities.iter_mut()).filter(|row| row[pivot] != 0) {
            cancel(row, &equality, pivot)?;
        }
        self.mark_untidy();
        if self.kept[pivot] || equality[pivot].abs() != 1 {
            self.settled.push(&equality);
        }
        Ok(())
    }

    /// Chooses the column to solve an equality for, a kept one only as a last resort.
    ///
    /// Euclid's algorithm runs on the columns that are not kept, until one has a unit coefficient or
    /// is the only one left. Each step is a change of basis that maps integer points one to one, so
    /// unlike Pugh's symmetric remainders it needs no new variable.
    fn isolate(&mut self, equality: &mut [i64], budget: &mut Budget) -> Result<usize, Stop> {
        loop {
            let pivot = columns(equality).min_by_key(|&column| (self.kept[column], equality[column].abs()));
            let pivot = pivot.ok_or(Stop::Undecided)?;
            let others = columns(equality).filter(|&column| column != pivot && !self.kept[column]);
            if equality[pivot].abs() == 1 {
                return Ok(pivot);
            }
            let Some(other) = others.min_by_key(|&column| equality[column].abs()) else { return Ok(pivot) };
            self.charge(budget)?;
            let quotient = equality[other] / equality[pivot];
            equality[other] %= equality[pivot];
            for row in self.equalities.iter_mut().chain(self.inequalities.iter_mut()) {
                row[other] = weighted_sum(1, row[other], -quotient, row[pivot])?;
            }
        }
    }

    /// Describes each variable that is still to be removed.
    fn census(&self) -> SmallVec<[Census; 16]> {
        let mut all: SmallVec<[Census; 16]> = SmallVec::new();
        for column in (1..self.width).filter(|&column| !self.kept[column]) {
            let mut census = Census { column, lowers: 0, uppers: 0, most: 0, least: 0 };
            for coefficient in self.inequalities.column(column) {
                census.lowers += usize::from(coefficient > 0);
                census.uppers += usize::from(coefficient < 0);
                (census.least, census.most) = (census.least.min(coefficient), census.most.max(coefficient));
            }
            if census.lowers + census.uppers > 0 {
                all.push(census);
            }
        }
        all
    }

    /// Finds a column whose real and dark shadows agree: each pair of bounds has a unit coefficient
    /// or always leaves room for an integer, as the two that define a floor division do.
    fn find_exact(&self, candidates: &[Census], budget: &mut Budget) -> Result<Option<usize>, Stop> {
        for &Census { column, lowers, .. } in candidates {
            budget.spend(lowers, self.inequalities.len())?;
            let strided = |sign| self.bounds_on(column, sign).filter(|bound| bound.1 > 1);
            let has_room = |lower, upper, step: i64| self.gap(lower, upper).is_some_and(|gap| gap >= step - 1);
            if strided(1).all(|(lower, step)| strided(-1).all(|(upper, _)| has_room(lower, upper, step))) {
                return Ok(Some(column));
            }
        }
        Ok(None)
    }
}

/// The bounds on one side of a variable, taken out of their system.
#[derive(Default)]
struct Side {
    cells: SmallVec<[i64; 64]>,
    ancestors: SmallVec<[u64; 8]>,
}

impl Side {
    fn iter(&self, width: usize) -> impl Iterator<Item = (&[i64], u64)> {
        self.cells.chunks_exact(width).zip(self.ancestors.iter().copied())
    }
}

/// How many bounds a variable has on each side, and its extreme coefficients.
#[derive(Clone, Copy)]
struct Census {
    column: usize,
    lowers: usize,
    uppers: usize,
    most: i64,
    least: i64,
}

impl Census {
    fn is_one_sided(&self) -> bool {
        self.lowers == 0 || self.uppers == 0
    }

    /// The largest coefficient on the gentler side. Elimination is exact if it is 1, and otherwise
    /// the number of splinters grows with it.
    fn step(&self) -> i64 {
        self.most.min(-self.least)
    }

    /// How many rows elimination would make.
    fn pairs(&self) -> usize {
        self.lowers.saturating_mul(self.uppers)
    }
}

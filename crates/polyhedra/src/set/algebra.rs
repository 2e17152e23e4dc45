//! Intersection, union and difference, and the tests of emptiness and inclusion.

use super::condition::{conjoin, extend};
use super::solver::Solver;
use super::{Answer, Condition, Piece, Set};

impl Set {
    /// The points in both sets.
    pub fn intersect(&self, other: &Set) -> Answer<Set> {
        let solver = &mut Solver::default();
        let mut pieces = Vec::new();
        for own in &self.pieces {
            for other in &other.pieces {
                solver.budget.spend(own.len() + other.len(), other.len())?;
                pieces.extend(extend(own.clone(), other.iter().cloned()));
            }
        }
        Ok(Set { pieces: if pieces.len() > 1 { solver.inhabited(&pieces)? } else { pieces } })
    }

    /// The points in either set.
    pub fn union(&self, other: &Set) -> Set {
        if self.is_plainly_universe() || other.is_plainly_universe() {
            return Set::universe();
        }
        let new = other.pieces.iter().filter(|piece| !self.pieces.contains(piece));
        Set { pieces: self.pieces.iter().chain(new).cloned().collect() }
    }

    /// The points of this set that are not in the other. No piece of the result is empty.
    pub fn subtract(&self, other: &Set) -> Answer<Set> {
        let solver = &mut Solver::default();
        let mut pieces = Vec::new();
        for piece in solver.subtract(&self.pieces, &other.pieces)? {
            pieces.extend(solver.simplify(&piece)?);
        }
        Ok(Set { pieces })
    }

    /// Whether there is no integer point.
    pub fn is_empty(&self) -> Answer<bool> {
        Solver::default().is_subset(&self.pieces, &[])
    }

    /// Whether every point is in the other set too.
    pub fn is_subset(&self, other: &Set) -> Answer<bool> {
        Solver::default().is_subset(&self.pieces, &other.pieces)
    }
}

impl Solver {
    pub fn is_subset(&mut self, pieces: &[Piece], cover: &[Piece]) -> Answer<bool> {
        let Some((last, others)) = cover.split_last() else {
            return pieces.iter().try_fold(true, |so_far, piece| Ok(so_far && self.is_empty(piece)?));
        };
        let goals = self.rows(last)?;
        for piece in self.subtract(pieces, others)? {
            let known = self.rows(&piece)?;
            for goal in &goals {
                if !self.implies(&known, goal)? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    fn subtract(&mut self, pieces: &[Piece], holes: &[Piece]) -> Answer<Vec<Piece>> {
        let mut pieces = self.inhabited(pieces)?;
        for hole in holes {
            for piece in std::mem::take(&mut pieces) {
                self.cut(piece, hole, &mut pieces)?;
            }
        }
        Ok(pieces)
    }

    /// Adds the parts of an inhabited piece that lie outside a hole. They are disjoint and inhabited.
    fn cut(&mut self, mut piece: Piece, hole: &[Condition], parts: &mut Vec<Piece>) -> Answer<()> {
        if self.is_empty(&[&piece, hole].concat())? {
            parts.push(piece);
            return Ok(());
        }
        let mut known = self.rows(&piece)?;
        for half in hole.iter().flat_map(Condition::halves) {
            let (inside, outside) = (Condition::NonNegative(half.clone()), Condition::NonNegative(-half - 1));
            let row = self.row(&inside)?;
            if !self.implies(&known, &row)? {
                self.budget.spend(piece.len(), piece.len())?;
                parts.extend(conjoin(piece.iter().cloned().chain([outside])));
                piece.push(inside);
                known.push(row);
            }
        }
        Ok(())
    }
}

//! Shorter descriptions of a set: without what is redundant, within a context, or as one conjunction.

use super::condition::conjoin;
use super::intervals::Intervals;
use super::solver::Solver;
use super::{Affine, Answer, Condition, Piece, Set, Term};
use std::cmp::Reverse;

impl Set {
    /// The same set without redundant conditions and pieces, as one conjunction if its hull is exact.
    pub fn simplify(&self) -> Answer<Set> {
        Solver::default().coalesce(&self.pieces)
    }

    /// A set that agrees with this one inside a context, and leaves out what the context implies. It
    /// is the universe if the context implies everything.
    pub fn gist(&self, context: &Set) -> Answer<Set> {
        let solver = &mut Solver::default();
        let context = solver.inhabited(&context.pieces)?;
        if context.is_empty() || self.pieces.len() > 1 && solver.is_subset(&context, &self.pieces)? {
            return Ok(Set::universe());
        }
        let mut gist = Set::empty();
        for piece in &self.pieces {
            gist = gist.union(&Set { pieces: solver.gist(piece, &context)?.into_iter().collect() });
        }
        Ok(gist)
    }

    /// One conjunction that contains the set: each condition of each piece, moved out until it holds
    /// in all of them. The hull of an empty set has no pieces.
    pub fn hull(&self) -> Answer<Set> {
        Ok(Set { pieces: Solver::default().hull(&self.pieces)?.into_iter().collect() })
    }
}

impl Solver {
    /// The pieces that have a point.
    pub fn inhabited(&mut self, pieces: &[Piece]) -> Answer<Vec<Piece>> {
        let mut inhabited = Vec::new();
        for piece in pieces {
            if !self.is_empty(piece)? {
                inhabited.push(piece.clone());
            }
        }
        Ok(inhabited)
    }

    /// A piece without redundant conditions, or `None` if it is empty.
    pub fn simplify(&mut self, piece: &[Condition]) -> Answer<Option<Piece>> {
        self.gist(piece, &[Piece::new()])
    }

    pub fn coalesce(&mut self, pieces: &[Piece]) -> Answer<Set> {
        let mut simple = Vec::new();
        for piece in pieces {
            simple.extend(self.simplify(piece)?);
        }
        // Fewer pieces are only a courtesy, so the search for them may give up.
        if simple.len() > 1 {
            _ = Solver::default().merge(&mut simple);
        }
        Ok(Set { pieces: simple })
    }

    pub fn hull(&mut self, pieces: &[Piece]) -> Answer<Option<Piece>> {
        if let [piece] = pieces {
            return self.simplify(piece);
        }
        let set = Set { pieces: self.inhabited(pieces)? };
        if set.pieces.is_empty() {
            return Ok(None);
        }
        let axes = set.variables().into_iter().map(|name| Condition::Zero(Term::Variable(name).into()));
        let (mut directions, mut hull) = (Vec::<Affine>::new(), Piece::new());
        for half in set.pieces.iter().flatten().cloned().chain(axes).flat_map(|condition| condition.halves()) {
            if !directions.iter().any(|direction| direction.is_parallel(&half, 1)) {
                let least = self.range(&set.pieces, &half)?.and_then(|bounds| bounds.lower);
                hull.extend(least.map(|least| Condition::NonNegative(half.clone() - least)));
                directions.push(half);
            }
        }
        self.simplify(&hull)
    }

    /// Drops the conditions that the rest imply in every piece of a context, the most complex first.
    /// Gives `None` if the piece has no point in the context.
    pub fn prune(&mut self, mut piece: Piece, context: &[Piece]) -> Answer<Option<Piece>> {
        let own = self.rows(&piece)?;
        // The piece's rows come last, in the order in which they are tried from the end.
        let mut order: Vec<usize> = (0..piece.len()).collect();
        order.sort_by_key(|&index| Reverse((!piece[index].is_equality(), piece[index].affine().size(), index)));
        let mut cases = Vec::new();
        for case in context {
            let mut rows = self.rows(case)?;
            rows.extend(order.iter().rev().map(|&index| own[index].clone()));
            cases.push((self.refutes(rows.clone())?, case.len(), rows));
        }
        if cases.iter().all(|case| case.0) {
            return Ok(None);
        }
        let mut is_needed = vec![true; piece.len()];
        for (tried, &index) in order.iter().enumerate() {
            let mut is_implied = true;
            for (is_disjoint, start, rows) in &mut cases {
                rows.swap_remove(*start + order.len() - 1 - tried);
                is_implied = is_implied
                    && if *is_disjoint { self.refutes(rows.clone())? } else { self.implies(rows, &own[index])? };
            }
            if !is_implied {
                cases.iter_mut().for_each(|case| case.2.push(own[index].clone()));
            }
            is_needed[index] = !is_implied;
        }
        let mut is_needed = is_needed.into_iter();
        piece.retain(|_| is_needed.next() == Some(true));
        Ok(Some(piece))
    }

    fn gist(&mut self, piece: &[Condition], context: &[Piece]) -> Answer<Option<Piece>> {
        self.budget.spend(piece.len(), piece.len())?;
        match tighten(piece, if let [only] = context { only } else { &[] }) {
            Some(piece) => self.prune(piece, context),
            None => Ok(None),
        }
    }

    /// Replaces all the pieces, or else two at a time, with their hull where that adds no point.
    fn merge(&mut self, pieces: &mut Vec<Piece>) -> Answer<()> {
        if pieces.len() > 2
            && let Some(hull) = self.exact_hull(pieces)?
        {
            *pieces = vec![hull];
        }
        for later in (1..pieces.len()).rev() {
            for earlier in 0..later {
                if let Some(hull) = self.exact_hull(&[pieces[earlier].clone(), pieces[later].clone()])? {
                    pieces[earlier] = hull;
                    pieces.remove(later);
                    break;
                }
            }
        }
        Ok(())
    }

    fn exact_hull(&mut self, pieces: &[Piece]) -> Answer<Option<Piece>> {
        let mut hull = Vec::from_iter(self.hull(pieces)?);
        Ok(if self.is_subset(&hull, pieces)? { hull.pop() } else { None })
    }
}

/// Simplifies a piece by its own intervals and those of a context. Each round may give new intervals,
/// and peels one level of a repeated split.
pub(super) fn tighten(piece: &[Condition], context: &[Condition]) -> Option<Piece> {
    const ROUNDS: usize = 4;
    let mut piece = conjoin(piece.iter().cloned())?;
    for _ in 0..ROUNDS {
        let intervals = Intervals::new(piece.iter().chain(context));
        let tighter: Piece = piece.iter().map(|condition| intervals.tighten(condition)).collect();
        if tighter == piece {
            break;
        }
        piece = conjoin(tighter)?;
    }
    Some(piece)
}

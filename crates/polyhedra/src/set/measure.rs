//! Numbers read off a set: the range of an expression, and one point.

use super::solver::Solver;
use super::{Affine, Answer, Condition, Piece, Set, Term};
use crate::{Bounds, Constraint, Undecided};
use std::rc::Rc;

/// A value for each of some names.
type Point = Vec<(Rc<str>, i64)>;

impl Set {
    /// The least and greatest values of an expression, or `None` if the set is empty.
    pub fn range(&self, of: &Affine) -> Answer<Option<Bounds>> {
        Solver::default().range(&self.pieces, of)
    }

    /// A value for each variable that together make a point, or `None` if the set is empty. Each is as
    /// near to zero as the earlier ones allow, in the first piece that has a point.
    pub fn sample(&self) -> Answer<Option<Point>> {
        let solver = &mut Solver::default();
        for piece in &self.pieces {
            if !solver.is_empty(piece)? {
                let mut piece = piece.clone();
                let fix = |name: Rc<str>| Ok((name.clone(), solver.fix(&mut piece, Term::Variable(name).into())?));
                return self.variables().into_iter().map(fix).collect::<Answer<_>>().map(Some);
            }
        }
        Ok(None)
    }
}

impl Solver {
    pub fn range(&mut self, pieces: &[Piece], of: &Affine) -> Answer<Option<Bounds>> {
        let form = self.form(of)?;
        let mut range: Option<Bounds> = None;
        for piece in pieces {
            // The form is a row just long enough to bring in the definitions of its floors.
            let mut rows = self.rows(piece)?;
            rows.insert(0, Constraint { form: form.clone(), is_equality: false });
            let mut polyhedron = self.polyhedron(rows, &[]);
            polyhedron.constraints.swap_remove(0);
            let Some(own) = polyhedron.bounds(&form, &mut self.budget)? else { continue };
            let Bounds { lower, upper } = range.unwrap_or(own);
            range = Some(Bounds { lower: lower.min(own.lower), upper: upper.zip(own.upper).map(|(a, b)| a.max(b)) });
        }
        Ok(range)
    }

    /// Fixes a variable of an inhabited piece at the value that is nearest to zero.
    fn fix(&mut self, piece: &mut Piece, variable: Affine) -> Answer<i64> {
        let mut nearest: Option<i64> = None;
        for sign in [1, -1] {
            let distance = variable.clone() * sign;
            let half = [&piece[..], &[Condition::NonNegative(distance.clone())]].concat();
            if nearest != Some(0)
                && let Some(least) = self.range(&[half], &distance)?.and_then(|bounds| bounds.lower)
                && nearest.is_none_or(|nearest| least < nearest)
            {
                nearest = Some(least * sign);
            }
        }
        let value = nearest.ok_or(Undecided)?;
        piece.push(Condition::Zero(variable - value));
        Ok(value)
    }
}

//! Exact projection that leaves no hidden variable behind.
//!
//! Most variables go by substitution or by exact Fourier-Motzkin steps. One that is left between
//! bounds such as `a x >= l` and `b x <= u` exists just where `a floor(u / b) >= l`. Only when several
//! such variables are coupled does the Omega test split the set into cases.

use super::simplify::tighten;
use super::solver::Solver;
use super::{Affine, Answer, Condition, Piece, Set};
use crate::{Constraint, Linear, Polyhedron, Variable};

impl Set {
    /// The values of the other names for which those that pass a test have some integer value.
    pub fn project_out(&self, is_hidden: &dyn Fn(&str) -> bool) -> Answer<Set> {
        let solver = &mut Solver::default();
        let mut pieces = Vec::new();
        for piece in &self.pieces {
            pieces.extend(solver.project(piece, is_hidden)?);
        }
        solver.coalesce(&pieces)
    }
}

impl Solver {
    /// The projection of a piece, in pieces that may be empty or redundant.
    pub fn project(&mut self, piece: &[Condition], is_hidden: &dyn Fn(&str) -> bool) -> Answer<Vec<Piece>> {
        let Some(piece) = tighten(piece, &[]) else { return Ok(Vec::new()) };
        let (involved, apart): (Piece, Piece) = piece.into_iter().partition(|each| each.affine().mentions(is_hidden));
        if involved.is_empty() {
            return Ok(vec![apart]);
        }
        let rows = self.rows(&involved)?;
        let keep = self.select(&|term| !term.mentions(is_hidden));
        let Some(reduced) = self.polyhedron(rows, &keep).reduced(&keep, &mut self.budget)? else {
            return Ok(Vec::new());
        };
        let is_coupled = |row: &Constraint| row.form.terms().filter(|term| !keep.contains(&term.0)).count() > 1;
        let cases = match reduced.constraints.iter().any(is_coupled) {
            true => reduced.project(&keep, &mut self.budget)?,
            false => vec![reduced],
        };
        cases.iter().map(|case| Ok([apart.clone(), self.conditions(case, &keep)?].concat())).collect()
    }

    /// The exact projection of a polyhedron in which no row has two hidden variables, and one that is
    /// in an equality is in no other row.
    pub fn conditions(&mut self, polyhedron: &Polyhedron, keep: &[Variable]) -> Answer<Piece> {
        let is_kept = |variable| keep.contains(&variable);
        let hidden = |form: &Linear| form.terms().find(|term| !is_kept(term.0));
        let mut piece = Piece::new();
        for Constraint { form, is_equality } in &polyhedron.constraints {
            let rest = self.affine(form, &is_kept);
            match (hidden(form), is_equality) {
                (None, false) => piece.push(Condition::NonNegative(rest)),
                (None, true) => piece.push(Condition::Zero(rest)),
                (Some((_, stride)), true) => piece.push(Condition::divides(stride.abs(), rest)),
                (Some((_, ..0)), false) => {}
                (Some((variable, step)), false) => {
                    for upper in polyhedron.constraints.iter().filter(|row| row.form.coefficient(variable) < 0) {
                        self.budget.spend(piece.len(), 0)?;
                        let limit = self.affine(&upper.form, &is_kept);
                        piece.push(fits((rest.clone(), step), (limit, -upper.form.coefficient(variable))));
                    }
                }
            }
        }
        Ok(piece)
    }
}

/// That some integer `x` has `a x + lower >= 0` and `upper - b x >= 0`.
fn fits((lower, a): (Affine, i64), (upper, b): (Affine, i64)) -> Condition {
    // The floor goes where it is simplest, and vanishes if a coefficient is one.
    Condition::NonNegative(match a == 1 || b != 1 && lower.size() < upper.size() {
        true => lower.floor_div(a) * b + upper,
        false => upper.floor_div(b) * a + lower,
    })
}

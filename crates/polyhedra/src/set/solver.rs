//! The bridge to [`Polyhedron`]: a column for each term, and the tests that spare most calls of the
//! exact solver.

use super::{Affine, Answer, Condition, Term};
use crate::{Budget, Constraint, Linear, Polyhedron, Undecided, Variable};

/// The state of one query.
#[derive(Default)]
pub(super) struct Solver {
    /// The term that each variable stands for.
    columns: Vec<Term>,
    /// The two inequalities that define each floor. Every point satisfies them in just one way.
    definitions: Vec<(Variable, Constraint)>,
    pub budget: Budget,
}

impl Solver {
    pub fn form(&mut self, affine: &Affine) -> Answer<Linear> {
        if affine.is_poisoned() {
            return Err(Undecided);
        }
        self.budget.spend(affine.terms().len(), self.columns.len() / 4)?;
        let mut terms = smallvec::SmallVec::<[_; 8]>::new();
        for (term, coefficient) in affine.terms() {
            terms.push((self.column(term)?, *coefficient));
        }
        Ok(Linear::from_terms(terms, affine.constant_term()))
    }

    pub fn row(&mut self, condition: &Condition) -> Answer<Constraint> {
        Ok(Constraint { form: self.form(condition.affine())?, is_equality: condition.is_equality() })
    }

    pub fn rows(&mut self, conditions: &[Condition]) -> Answer<Vec<Constraint>> {
        conditions.iter().map(|condition| self.row(condition)).collect()
    }

    /// The part of a form that is over the columns that `picks` accepts, with its constant.
    pub fn affine(&self, form: &Linear, picks: &dyn Fn(Variable) -> bool) -> Affine {
        let terms = form.terms().filter(|term| picks(term.0));
        let terms = terms.map(|(variable, coefficient)| (self.columns[variable.index()].clone(), coefficient));
        Affine::from_terms(terms.collect(), form.constant_term())
    }

    /// The columns whose terms pass a test.
    pub fn select(&self, test: &dyn Fn(&Term) -> bool) -> Vec<Variable> {
        (0..self.columns.len()).filter(|&index| test(&self.columns[index])).map(Variable).collect()
    }

    /// The polyhedron of some rows, with the definitions of the floors that they need. Those in
    /// `opaque` stay undefined, as if they were variables.
    pub fn polyhedron(&self, mut constraints: Vec<Constraint>, opaque: &[Variable]) -> Polyhedron {
        // A floor comes after those that it holds, so one pass backward finds them all.
        for (floor, definition) in self.definitions.iter().rev() {
            if !opaque.contains(floor) && constraints.iter().any(|row| row.form.coefficient(*floor) != 0) {
                constraints.push(definition.clone());
            }
        }
        Polyhedron { variables: self.columns.len(), constraints }
    }

    pub fn is_empty(&mut self, piece: &[Condition]) -> Answer<bool> {
        let rows = self.rows(piece)?;
        self.refutes(rows)
    }

    /// Whether no point satisfies some rows.
    pub fn refutes(&mut self, rows: Vec<Constraint>) -> Answer<bool> {
        self.polyhedron(rows, &[]).is_empty(&mut self.budget)
    }

    /// Whether some rows, which must have a point, imply another.
    pub fn implies(&mut self, known: &[Constraint], goal: &Constraint) -> Answer<bool> {
        let at_least_zero = |solver: &mut Self, form: &Linear| solver.proves_non_negative(known, form);
        Ok(at_least_zero(self, &goal.form)? && (!goal.is_equality || at_least_zero(self, &-&goal.form)?))
    }

    fn proves_non_negative(&mut self, known: &[Constraint], form: &Linear) -> Answer<bool> {
        self.budget.spend(known.len(), 0)?;
        let restates =
            |row: &Constraint| row.form.constant_term() <= form.constant_term() && row.form.terms().eq(form.terms());
        if known.iter().any(restates) {
            return Ok(true);
        }
        let all = || known.iter().chain(self.definitions.iter().map(|definition| &definition.1));
        // A variable that nothing holds back can run until the form is negative.
        let is_held = |(variable, coefficient): (Variable, i64)| {
            all().any(|row| match row.form.coefficient(variable) {
                0 => false,
                own => row.is_equality || own.signum() == coefficient.signum(),
            })
        };
        if !form.terms().all(is_held) {
            return Ok(false);
        }
        // Rows that no chain of shared variables links to the form cannot matter.
        let (mut linked, mut before) = (mask(form), 0);
        while linked != before {
            before = linked;
            linked = all()
                .map(|row| mask(&row.form))
                .fold(linked, |seen, row| if seen & row == 0 { seen } else { seen | row });
        }
        let mut rows: Vec<_> = known.iter().filter(|row| mask(&row.form) & linked != 0).cloned().collect();
        rows.push(Constraint { form: -form - 1, is_equality: false });
        self.refutes(rows)
    }

    fn column(&mut self, term: &Term) -> Answer<Variable> {
        if let Some(index) = self.columns.iter().position(|column| column == term) {
            return Ok(Variable(index));
        }
        if let Term::Floor(dividend, divisor) = term {
            let dividend = self.form(dividend)?;
            let mut scratch = Polyhedron { variables: self.columns.len(), constraints: Vec::new() };
            let floor = scratch.floor_div(dividend, *divisor);
            self.definitions.extend(scratch.constraints.into_iter().map(|row| (floor, row)));
        }
        self.columns.push(term.clone());
        Ok(Variable(self.columns.len() - 1))
    }
}

/// A bit for each variable of a form. Two that share a bit only make a component larger.
fn mask(form: &Linear) -> u64 {
    form.terms().fold(0, |mask, term| mask | 1 << (term.0.index() % 64))
}

//! Projection onto some of the variables: approximately as one polyhedron, or exactly as a union.

use crate::rows::to_form;
use crate::search::Search;
use crate::system::{System, unless_empty};
use crate::{Budget, Linear, Polyhedron, Undecided, Variable};

impl Polyhedron {
    /// One polyhedron that mentions only `keep` and contains the integer projection onto them.
    /// Variables keep their numbers.
    ///
    /// It is at least as tight as the rational projection, but forgets strides: the shadow of
    /// `x = 2y` on `x` is every integer. A set that proves empty on the way gives `-1 >= 0`. An
    /// inequality is left out if a parallel one or the constant bounds of its variables imply it.
    pub fn shadow(&self, keep: &[Variable], budget: &mut Budget) -> Result<Polyhedron, Undecided> {
        let mut system = System::new(self, keep, budget)?;
        if unless_empty(system.relax(budget).and_then(|_| system.remove_implied(budget)))?.is_some() {
            return Ok(system.without_strides());
        }
        let mut empty = Polyhedron { variables: self.variables, constraints: Vec::new() };
        empty.add_inequality(Linear::constant(-1));
        Ok(empty)
    }

    /// The exact integer projection onto `keep`, as a union of pieces. No piece is empty, and pieces
    /// may overlap. Variables keep their numbers.
    ///
    /// Besides `keep`, a piece may mention new variables, numbered after all of this polyhedron's.
    /// Each new variable `q` occurs in just one constraint, an equality `d * q + form == 0` whose
    /// `form` is over `keep`. That is a stride: it says that `d` divides `form`.
    pub fn project(&self, keep: &[Variable], budget: &mut Budget) -> Result<Vec<Polyhedron>, Undecided> {
        let mut search = Search::new(System::new(self, keep, budget)?);
        let mut pieces = Vec::new();
        while let Some(mut system) = search.next_piece(budget)? {
            if unless_empty(system.remove_implied(budget))?.is_none()
                || system.keeping_nothing(budget)?.proves_empty(budget)?
            {
                continue;
            }
            let mut piece = system.without_strides();
            for stride in system.settled.iter().filter(|row| !system.is_kept(row)) {
                let variable =
                    |column: usize| if system.kept[column] { Variable(column - 1) } else { piece.add_variable() };
                let form = to_form(stride, variable);
                piece.add_equality(form);
            }
            pieces.push(piece);
        }
        Ok(pieces)
    }

    /// A polyhedron with the same projection onto `keep`, without the variables that can go exactly
    /// and with no case split. Gives `None` if it proves empty on the way.
    pub(crate) fn reduced(&self, keep: &[Variable], budget: &mut Budget) -> Result<Option<Polyhedron>, Undecided> {
        let mut system = System::new(self, keep, budget)?;
        Ok(unless_empty(system.reduce(budget))?.map(|_| {
            let mut reduced = system.without_strides();
            for stride in system.settled.iter().filter(|row| !system.is_kept(row)) {
                reduced.add_equality(to_form(stride, |column| Variable(column - 1)));
            }
            reduced
        }))
    }
}

impl System {
    /// The constraints of a fully reduced system that mention only kept variables.
    fn without_strides(&self) -> Polyhedron {
        let mut polyhedron = Polyhedron { variables: self.width - 1, constraints: Vec::new() };
        let form = |row| to_form(row, |column| Variable(column - 1));
        self.settled.iter().filter(|row| self.is_kept(row)).for_each(|row| polyhedron.add_equality(form(row)));
        self.inequalities.iter().for_each(|row| polyhedron.add_inequality(form(row)));
        polyhedron
    }
}

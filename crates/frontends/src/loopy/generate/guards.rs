//! Tests each condition as seldom as it can be: outside the loops that it does not depend on, and once for a run of statements.

use terrace_ir::Result;
use terrace_polyhedra::Set;

use super::Generator;
use crate::loopy::expr::{Expr, Name};
use crate::tirx::prim;
use crate::tirx::tree::Stmt;

/// A condition on a statement.
#[derive(Clone, PartialEq)]
pub enum Guard {
    /// One on inames and parameters, which can be tested anywhere.
    Domain(Expr),
    /// One that may read memory, and so comes after all that are before it.
    Predicate(Expr),
}

/// A statement, and the conditions that have yet to be put around it. Its predicates come last.
pub struct Guarded {
    pub guards: Vec<Guard>,
    pub stmt: Stmt,
}

impl From<Stmt> for Guarded {
    fn from(stmt: Stmt) -> Self {
        Self { guards: Vec::new(), stmt }
    }
}

impl Guard {
    fn condition(&self) -> &Expr {
        let (Self::Domain(condition) | Self::Predicate(condition)) = self;
        condition
    }
}

impl Guarded {
    fn can_test(&self, guard: &Guard) -> bool {
        if let Guard::Domain(_) = guard { self.guards.contains(guard) } else { self.guards.first() == Some(guard) }
    }
}

/// Takes from some statements the guards that pass a test and that they all have.
fn take_common(code: &mut [Guarded], is_wanted: impl Fn(&Guard) -> bool) -> Vec<Guard> {
    let mut common = Vec::new();
    for guard in code.first().map_or(Vec::new(), |first| first.guards.clone()) {
        if is_wanted(&guard) && code.iter().all(|own| own.can_test(&guard)) {
            code.iter_mut().for_each(|own| {
                _ = own.guards.remove(own.guards.iter().position(|own| *own == guard).expect("it has it"))
            });
            common.push(guard);
        }
    }
    common
}

/// Takes the guards that can go around a loop. A predicate is only tested if the loop is entered.
pub fn hoist(body: &mut [Guarded], iname: &Name, is_entered: impl FnOnce() -> Result<Set>) -> Result<Vec<Guard>> {
    let mut guards = take_common(body, |guard| !guard.condition().mentions(iname));
    if let Some(first) = guards.iter().position(|guard| matches!(guard, Guard::Predicate(_))) {
        let entered = is_entered()?;
        guards.splice(first..first, (!entered.is_plainly_universe()).then(|| Guard::Domain(Expr::from(&entered))));
    }
    Ok(guards)
}

impl Generator<'_> {
    /// Statements in order, under their guards.
    pub(super) fn merge(&self, mut code: Vec<Guarded>) -> Result<Stmt> {
        let (mut merged, mut rest) = (Vec::new(), &mut code[..]);
        while let Some(first) = rest.first() {
            let reach = |guard| rest.iter().take_while(|own| own.can_test(guard)).count();
            let (length, loc) = (first.guards.iter().map(reach).max().unwrap_or(1), first.stmt.loc().clone());
            let (run, later) = std::mem::take(&mut rest).split_at_mut(length);
            let conditions = take_common(run, |_| true)
                .iter()
                .map(|guard| self.condition(guard.condition()))
                .collect::<Result<Vec<_>>>();
            let conditions = conditions.map_err(|error| crate::locate(error, || loc.position()))?;
            let body = match run {
                [only] => only.stmt.clone(),
                _ => self.merge(
                    run.iter_mut()
                        .map(|own| Guarded { guards: std::mem::take(&mut own.guards), stmt: own.stmt.clone() })
                        .collect(),
                )?,
            };
            merged.push(Stmt::when(prim::all(conditions)?, body, loc)?);
            rest = later;
        }
        Stmt::sequence(merged)
    }
}

//! The places where instructions read and write, and whether two of them can meet.

use std::collections::{BTreeMap, BTreeSet};

use terrace_ir::Result;
use terrace_polyhedra::{Affine, Condition, Set};

use super::domains::Decided;
use super::expr::{Expr, Head, Name};
use super::kernel::{Action, Instruction, Kernel, Tag};
use crate::tirx::tree::BinaryOp;

/// A part of an instruction, and where it is computed.
#[derive(Clone)]
pub struct Site {
    /// The position of the instruction.
    pub instruction: usize,
    pub expr: Expr,
    pub is_write: bool,
    /// The instruction's inames, and those of the reductions and sub-arrays around the part.
    pub inames: BTreeSet<Name>,
    /// The conditions around it, and their outcomes.
    pub conditions: Vec<(Expr, bool)>,
}

impl Site {
    /// The points at which it is computed, and perhaps more.
    pub fn points(&self, kernel: &Kernel) -> Result<Set> {
        self.conditions.iter().try_fold(kernel.constraints(&self.inames)?, |set, (condition, holds)| {
            set.intersect(&kernel.outcome(condition, *holds)?).decided()
        })
    }

    /// The subscripts, unless the place is linear.
    pub fn subscripts(&self) -> &[Expr] {
        if matches!(self.expr.head(), Head::Linear(_)) { &[] } else { self.expr.parts() }
    }

    /// Whether two have different constants for some subscript.
    pub fn is_plainly_apart(&self, other: &Self) -> bool {
        let mut pairs = self.subscripts().iter().zip(other.subscripts());
        pairs.any(|(one, other)| one.as_int().zip(other.as_int()).is_some_and(|(one, other)| one != other))
    }

    fn gather(&mut self, expr: &Expr, is_write: bool, is_wanted: &dyn Fn(&Expr) -> bool, sites: &mut Vec<Self>) {
        if is_wanted(expr) {
            sites.push(Self { expr: expr.clone(), is_write, ..self.clone() });
        }
        let added: Vec<_> = expr.bound().iter().filter(|&iname| self.inames.insert(iname.clone())).collect();
        for (position, part) in expr.parts().iter().enumerate() {
            let outcome = match (expr.head(), position) {
                (Head::Choice | Head::Binary(BinaryOp::And), 1) => Some(true),
                (Head::Choice, 2) | (Head::Binary(BinaryOp::Or), 1) => Some(false),
                _ => None,
            };
            self.conditions.extend(outcome.map(|holds| (expr.parts()[0].clone(), holds)));
            self.gather(part, is_write && matches!(expr.head(), Head::SubArray(_)), is_wanted, sites);
            self.conditions.truncate(self.conditions.len() - usize::from(outcome.is_some()));
        }
        added.into_iter().for_each(|iname| _ = self.inames.remove(iname));
    }
}

/// The parts of an instruction that pass a test.
pub fn sites(position: usize, instruction: &Instruction, is_wanted: &dyn Fn(&Expr) -> bool) -> Vec<Site> {
    let (expr, inames, mut sites) = (instruction.value.clone(), instruction.inames.clone(), Vec::new());
    let mut site = Site { instruction: position, expr, is_write: false, inames, conditions: Vec::new() };
    for predicate in &instruction.predicates {
        site.gather(predicate, false, is_wanted, &mut sites);
        site.conditions.push((predicate.clone(), true));
    }
    site.gather(&instruction.value, false, is_wanted, &mut sites);
    instruction.assignees.iter().for_each(|assignee| site.gather(assignee, true, is_wanted, &mut sites));
    sites
}

/// The name of a second copy of an iname, which no text can hold.
pub fn primed(iname: &str) -> String {
    format!("{iname} again")
}

impl Kernel {
    /// The accesses of each variable. The rules must have been expanded.
    pub(super) fn accesses(&self) -> BTreeMap<Name, Vec<Site>> {
        let is_access = |expr: &Expr| matches!(expr.head(), Head::Variable(name) | Head::Linear(name) if self.variables.contains_key(name));
        let mut accesses = BTreeMap::<_, Vec<_>>::new();
        for (position, instruction) in self.instructions.iter().enumerate() {
            for site in sites(position, instruction, &is_access) {
                accesses.entry(site.expr.variable().expect("it is an access").clone()).or_default().push(site);
            }
        }
        accesses
    }

    /// A set with all its names [`primed`] but for the parameters.
    pub(super) fn again(&self, set: Set) -> Set {
        let names = set.variables().into_iter().filter(|name| !self.is_parameter(name));
        names.fold(set, |set, name| set.rename(&name, &primed(&name)))
    }

    /// Whether an expression names only inames and parameters.
    fn is_formula(&self, expr: &Expr) -> bool {
        expr.names().iter().all(|name| self.is_parameter(name) || !self.variables.contains_key(name))
    }

    /// Whether an access only reaches what the same work item writes with the same formula, as with `a[i*n + j]`. That
    /// may not be affine, but no other work item can write there without a race.
    pub(super) fn is_own_element(&self, write: &Site, other: &Site) -> bool {
        let [writer, user] = [write, other].map(|site| &self.instructions[site.instruction]);
        let hardware = self.tagged(writer, Tag::is_hardware);
        write.is_write
            && write.expr == other.expr
            && write.expr.parts().iter().all(|subscript| self.is_formula(subscript))
            && write.expr.parts().iter().any(|subscript| subscript.affine().is_none())
            && writer.action == Action::Assign
            && write.inames.is_subset(&other.inames)
            && other.conditions.starts_with(&write.conditions)
            && hardware == self.tagged(user, Tag::is_hardware)
            && hardware.iter().all(|iname| write.expr.mentions(iname))
    }

    /// The pairs of points at which two accesses may reach one element, whatever their conditions. The inames of the
    /// second are [`primed`].
    pub(super) fn meetings(&self, first: &Site, second: &Site) -> Result<Set> {
        if first.is_plainly_apart(second) {
            return Ok(Set::empty());
        }
        let other = self.again(self.constraints(&second.inames)?);
        let affine = |subscript: &Expr| subscript.affine().filter(|_| self.is_formula(subscript));
        let equal = first.subscripts().iter().zip(second.subscripts()).filter_map(|(one, other)| {
            let prime = |affine: Affine, iname: &Name| affine.substitute(iname, &Affine::variable(&primed(iname)));
            Some(Condition::equal(affine(one)?, second.inames.iter().fold(affine(other)?, prime)))
        });
        self.constraints(&first.inames)?.intersect(&other).and_then(|both| both.intersect(&Set::of(equal))).decided()
    }
}

/// The points at which two expressions differ.
pub fn unequal(one: Affine, other: Affine) -> Set {
    Set::of([Condition::less(one.clone(), other.clone())]).union(&Set::of([Condition::less(other, one)]))
}

/// One point of a set.
pub struct Witness(Vec<(Name, i64)>);

impl Witness {
    pub fn of(set: &Set) -> Result<Option<Self>> {
        Ok(if set.is_empty().decided()? { None } else { set.sample().decided()?.map(Self) })
    }

    pub fn value(&self, name: &str) -> i64 {
        self.0.iter().find(|(own, _)| **own == *name).map_or(0, |(_, value)| *value)
    }

    /// Such as `i = 0, n = 1`.
    pub fn values<'n>(&self, names: impl IntoIterator<Item = &'n Name>) -> String {
        names.into_iter().map(|name| format!("{name} = {}", self.value(name))).collect::<Vec<_>>().join(", ")
    }

    /// The element that an access reaches here, such as `a[3, 0]`.
    pub fn element(&self, kernel: &Kernel, site: &Site) -> Expr {
        let value =
            |subscript: &Expr| kernel.affine(subscript)?.evaluate(&|name| Some(self.value(name))).map(Expr::int);
        Expr::new(
            site.expr.head().clone(),
            site.expr.parts().iter().map(|own| value(own).unwrap_or_else(|| own.clone())),
        )
    }
}

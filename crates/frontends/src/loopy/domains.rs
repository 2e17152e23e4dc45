//! Questions about the points of a kernel's inames.

use std::collections::BTreeSet;

use terrace_ir::{Diagnostic, Result};
use terrace_polyhedra::{Affine, Answer, Condition, Set};

use super::expr::{Expr, Head, Name};
use super::kernel::{Domain, Kernel, unknown};
use super::variable::Role;
use crate::bail;
use crate::tirx::tree::BinaryOp;

/// Makes an error of a query that gave up.
pub trait Decided<T> {
    fn decided(self) -> Result<T>;
}

impl<T> Decided<T> for Answer<T> {
    fn decided(self) -> Result<T> {
        self.map_err(Diagnostic::error)
    }
}

/// The least value of an expression, and how many lie from there to the greatest.
#[derive(Clone, PartialEq, Debug)]
pub struct Span {
    pub start: Affine,
    pub length: Affine,
}

/// The points at which an iname is at least zero and less than some length.
pub fn below(iname: &str, length: Affine) -> Set {
    Set::of([Condition::NonNegative(Affine::variable(iname)), Condition::less(Affine::variable(iname), length)])
}

impl Domain {
    /// The domain of one iname that counts from zero.
    pub fn counting(iname: &Name, length: &Expr) -> Result<Self> {
        let Some(length) = length.affine() else { bail!("the length `{length}` is not affine") };
        Ok(Self { inames: vec![iname.clone()], set: below(iname, length) })
    }
}

impl Kernel {
    /// Every iname, in the order of their declaration.
    pub(super) fn inames(&self) -> impl Iterator<Item = &Name> {
        self.domains.iter().flat_map(|domain| &domain.inames)
    }

    /// The domain that declares an iname.
    pub(super) fn home(&self, iname: &str) -> Option<usize> {
        self.domains.iter().position(|domain| domain.inames.iter().any(|own| **own == *iname))
    }

    pub(super) fn check_iname(&self, iname: &str) -> Result<usize> {
        self.home(iname).ok_or_else(|| unknown("iname", iname, self.inames()))
    }

    /// The names other than its own inames that the domain of an iname depends on.
    pub(super) fn parents(&self, iname: &str) -> Vec<Name> {
        let Some(home) = self.home(iname).map(|home| &self.domains[home]) else { return Vec::new() };
        home.set.variables().into_iter().filter(|name| !home.inames.contains(name)).collect()
    }

    /// Whether a name is an argument that has one value for the whole run.
    pub(super) fn is_parameter(&self, name: &str) -> bool {
        self.variables.get(name).is_some_and(|variable| variable.role == Role::Value)
    }

    /// The names in the domains, the assumptions, the shapes and the strides.
    pub(super) fn sizes(&self) -> BTreeSet<Name> {
        let sets = self.domains.iter().map(|domain| &domain.set).chain([&self.assumptions]);
        let sizes = self.variables.values().flat_map(|own| [own.sizes(), &own.strides()].concat()).flatten();
        sets.flat_map(Set::variables).chain(sizes.flat_map(|size| size.names())).collect()
    }

    /// All that is known where some inames are active: the assumptions, their domains, and those that these depend on.
    pub(super) fn constraints<'n>(&self, inames: impl IntoIterator<Item = &'n Name>) -> Result<Set> {
        let mut pending: Vec<_> = inames.into_iter().filter_map(|iname| self.home(iname)).collect();
        let (mut seen, mut set) = (BTreeSet::new(), self.assumptions.clone());
        while let Some(home) = pending.pop() {
            if seen.insert(home) {
                set = self.domains[home].set.intersect(&set).decided()?;
                pending.extend(self.domains[home].set.variables().iter().filter_map(|name| self.home(name)));
            }
        }
        Ok(set)
    }

    /// A set without the inames that are not listed.
    pub(super) fn project(&self, set: &Set, kept: &BTreeSet<Name>) -> Result<Set> {
        set.project_out(&|name| !kept.contains(name) && self.home(name).is_some()).decided()
    }

    /// Where an instruction with these inames runs.
    pub(super) fn points(&self, inames: &BTreeSet<Name>) -> Result<Set> {
        self.project(&self.constraints(inames)?, inames)
    }

    /// The values of an iname, in terms of the parameters alone.
    pub(super) fn span(&self, iname: &Name) -> Result<Span> {
        let found = span(&self.constraints([iname])?, &Affine::variable(iname), &|name| self.is_parameter(name))?;
        found.map_or_else(|| bail!("the bounds of `{iname}` must follow from the kernel's parameters"), Ok)
    }

    /// An expression as an affine function of inames and of the parameters of domains. Other variables may be floats, or
    /// may change.
    pub(super) fn affine(&self, expr: &Expr) -> Option<Affine> {
        let is_integer = |name: &Name| match self.variables.get(name) {
            Some(variable) if variable.role == Role::Value => {
                self.assumptions.uses(name) || self.domains.iter().any(|domain| domain.set.uses(name))
            }
            Some(_) => false,
            None => true,
        };
        expr.affine().filter(|affine| affine.variables().iter().all(is_integer))
    }

    /// A set that holds every point at which a condition has some outcome. It is exact if the condition is affine.
    pub(super) fn outcome(&self, condition: &Expr, holds: bool) -> Result<Set> {
        let (op, left, right) = match (condition.head(), condition.parts()) {
            (Head::Not, [operand]) => return self.outcome(operand, !holds),
            (&Head::Binary(op @ (BinaryOp::And | BinaryOp::Or)), [left, right]) => {
                let (left, right) = (self.outcome(left, holds)?, self.outcome(right, holds)?);
                return if holds == (op == BinaryOp::And) {
                    left.intersect(&right).decided()
                } else {
                    Ok(left.union(&right))
                };
            }
            (&Head::Binary(op), [left, right]) if op.is_comparison() => (op, self.affine(left), self.affine(right)),
            _ => (BinaryOp::NE, self.affine(condition), Some(Affine::default())),
        };
        let (Some(left), Some(right)) = (left, right) else { return Ok(Set::universe()) };
        let set = Set::of([match op {
            BinaryOp::EQ | BinaryOp::NE => Condition::equal(left, right),
            BinaryOp::LT | BinaryOp::GE => Condition::less(left, right),
            _ => Condition::at_most(left, right),
        }]);
        let is_direct = matches!(op, BinaryOp::EQ | BinaryOp::LT | BinaryOp::LE);
        if is_direct == holds { Ok(set) } else { Set::universe().subtract(&set).decided() }
    }

    /// Removes those of some inames that nothing uses.
    pub(super) fn remove_unused_inames(&mut self, candidates: &[Name]) -> Result {
        for iname in candidates {
            let Some(home) = self.home(iname) else { continue };
            let is_parent = self.domains.iter().any(|domain| !domain.inames.contains(iname) && domain.set.uses(iname));
            if is_parent || self.instructions.iter().any(|instruction| instruction.uses_iname(iname)) {
                continue;
            }
            let domain = &mut self.domains[home];
            domain.set = domain.set.project_out(&|name| *name == **iname).decided()?;
            domain.inames.retain(|own| own != iname);
            self.domains.retain(|domain| !domain.inames.is_empty());
            self.priorities.iter_mut().for_each(|order| order.retain(|own| own != iname));
            self.tags.remove(iname);
            self.slabs.remove(iname);
        }
        Ok(())
    }
}

/// The values of an expression over a set. The start is in terms of the names that `keep` accepts, and is chosen for
/// the shortest constant length if there is one. Gives `None` if a side has no bound.
pub fn span(set: &Set, of: &Affine, keep: &dyn Fn(&str) -> bool) -> Result<Option<Span>> {
    let Some(extent) = set.extent(of, keep).decided()? else {
        return Ok(Some(Span { start: Affine::default(), length: Affine::default() }));
    };
    let loose = extent.lower.first().zip(extent.upper.first());
    let loose = loose.map(|(start, last)| Span { start: start.clone(), length: last.clone() - start.clone() + 1 });
    Ok(constant_span(set, of, &extent.lower)?.or(loose))
}

/// The shortest span of a constant length that has one of some starts.
pub fn constant_span(set: &Set, of: &Affine, starts: &[Affine]) -> Result<Option<Span>> {
    let mut spans = Vec::new();
    for start in starts {
        let last = set.range(&(of.clone() - start.clone())).decided()?.and_then(|range| range.upper);
        spans.extend(last.map(|last| Span { start: start.clone(), length: Affine::constant(last) + 1 }));
    }
    Ok(spans.into_iter().min_by_key(|span| span.length.constant_term()))
}

//! Finds the indices that some inames sweep over, and declares a temporary that holds them and the inames that fill it.

use std::collections::BTreeSet;

use terrace_ir::Result;
use terrace_polyhedra::{Affine, Condition, Set};

use super::rules::invoked;
use crate::bail;
use crate::loopy::access::Site;
use crate::loopy::domains::{Decided, span};
use crate::loopy::expr::{Expr, Head, Name};
use crate::loopy::kernel::{Domain, Instruction, Kernel, Space, Tag};
use crate::loopy::variable::Variable;
use crate::tirx::tree::{BinaryOp, Dtype, Loc};

/// What is to be kept, and how.
#[derive(Clone, Default)]
pub struct Staging {
    pub sweep: Vec<Name>,
    /// The indices to keep, if not those of all the uses. A slice is a whole axis.
    pub footprint: Vec<Vec<Expr>>,
    /// The inames within which the temporary is filled, if not just those that its contents depend on.
    pub outer: Option<Vec<Name>>,
    /// Names for the inames that fill it, one for each axis, and their tag.
    pub inames: Vec<Name>,
    pub tag: Option<Tag>,
    /// Tags for some of those, by their names or by those of a rule's parameters.
    pub tags: Vec<(Name, Option<Tag>)>,
    /// A rule's parameters in the order of the temporary's axes, if that is not theirs.
    pub order: Vec<Name>,
    /// Whether the box around what is used is filled, and not only that.
    pub fills_box: bool,
    pub temporary: Option<Name>,
    pub dtype: Option<Dtype>,
    pub space: Option<Space>,
    /// The id of the instruction that fills it.
    pub id: Option<Name>,
    pub loc: Loc,
}

/// The part of an index space that a temporary holds.
pub struct Footprint {
    temporary: Name,
    /// For each axis, the least index. Unless that is the only one, also the iname that counts from it.
    axes: Vec<(Expr, Option<Name>)>,
    /// The indices that it holds, in terms of their [places](place) and of the inames within which it is held.
    held: Set,
    /// The inames within which it is held, and those that count through it.
    inames: BTreeSet<Name>,
    /// When it is used, as far as its domain does not say that.
    predicates: Vec<Expr>,
}

/// What stands for the index along an axis. No text can hold it.
fn place(axis: usize) -> Name {
    format!("axis {axis}").into()
}

impl Footprint {
    /// The iname that counts along each axis, unless that has one index.
    pub fn counters(&self) -> impl Iterator<Item = Option<&Name>> {
        self.axes.iter().map(|(_, iname)| iname.as_ref())
    }

    /// Whether the place of an index in it depends on a name.
    pub fn starts_from(&self, name: &str) -> bool {
        self.axes.iter().any(|(start, iname)| iname.is_some() && start.mentions(name))
    }

    /// Whether it has the element that a use needs, wherever that is computed.
    pub fn holds(&self, kernel: &Kernel, indices: &[Expr], site: &Site) -> Result<bool> {
        let mut held = self.held.clone();
        for (axis, index) in indices.iter().enumerate() {
            match kernel.affine(index).filter(|_| held.uses(&place(axis))) {
                Some(index) => held = held.substitute(&place(axis), &index),
                None if self.axes[axis] == (index.clone(), None) => {}
                None => return Ok(false),
            }
        }
        let is_inside = |iname| site.inames.contains(iname) || self.counters().any(|own| own == Some(iname));
        Ok(self.inames.iter().all(is_inside) && site.points(kernel)?.is_subset(&held).decided()?)
    }

    /// The indices that its inames stand for.
    pub fn indices(&self) -> Vec<Expr> {
        let index = |(start, iname): &(Expr, Option<Name>)| {
            start.clone().index(BinaryOp::Add, iname.as_ref().map_or(Expr::int(0), Expr::name))
        };
        self.axes.iter().map(index).collect()
    }

    /// The element that holds some indices.
    pub fn element(&self, indices: &[Expr]) -> Expr {
        let kept = self.axes.iter().zip(indices).filter(|((_, iname), _)| iname.is_some());
        Expr::element(
            &self.temporary,
            kept.map(|((start, _), index)| index.clone().index(BinaryOp::Sub, start.clone())),
        )
    }

    /// What must have been computed before it is filled, apart from its contents.
    pub fn needs(&self, kernel: &Kernel) -> BTreeSet<Name> {
        let named = self.axes.iter().map(|(start, _)| start).chain(&self.predicates).flat_map(Expr::names);
        named.chain(self.inames.iter().flat_map(|iname| kernel.parents(iname))).collect()
    }

    pub fn instruction(&self, id: Name, assignee: Expr, value: Expr, loc: &Loc) -> Instruction {
        Instruction {
            inames: self.inames.clone(),
            predicates: self.predicates.clone(),
            ..Instruction::new(id, vec![assignee], value, loc)
        }
    }
}

impl Kernel {
    /// Declares a temporary for the indices of some uses, and a domain for filling it. `within` has more inames that
    /// its contents depend on.
    pub(super) fn add_footprint(
        &mut self,
        temporary: Name,
        uses: &[(Vec<Expr>, Site)],
        stems: &[Name],
        within: BTreeSet<Name>,
        staging: &Staging,
    ) -> Result<Footprint> {
        staging
            .sweep
            .iter()
            .chain(staging.outer.iter().flatten())
            .try_for_each(|iname| self.check_iname(iname).map(drop))?;
        let (outer, parents) = self.surroundings(uses, within, staging);
        let is_hidden =
            |name: &str| self.variables.contains_key(name) && !self.is_parameter(name) && !parents.contains(name);
        let places: Vec<Name> = (0..stems.len()).map(place).collect();
        let (mut used, kept) = (Set::empty(), &outer | &places.iter().cloned().collect());
        let mut opaque = vec![None; stems.len()];
        for (indices, site) in uses {
            let mut equal = Vec::new();
            for (axis, index) in indices.iter().enumerate() {
                let is_fixed = uses.iter().all(|(own, _)| own[axis] == *index)
                    && !staging.sweep.iter().any(|iname| index.mentions(iname));
                match self.affine(index) {
                    Some(index) => equal.push(Condition::equal(Affine::variable(&places[axis]), index)),
                    None if let (Head::Slice(1), [start, stop]) = (index.head(), index.parts())
                        && let Some((start, stop)) = start.affine().zip(stop.affine()) =>
                    {
                        let place = Affine::variable(&places[axis]);
                        equal.extend([Condition::at_most(start, place.clone()), Condition::less(place, stop)]);
                    }
                    None if is_fixed && !index.is_slice() => opaque[axis] = Some(index.clone()),
                    None => {
                        return self.instructions[site.instruction]
                            .error(format_args!("`{index}` is not affine, so the values that it takes are not known"));
                    }
                }
            }
            let reached = site.points(self)?.intersect(&Set::of(equal)).and_then(|all| all.project_out(&is_hidden));
            used = used.union(&self.project(&reached.decided()?, &kept)?);
        }
        let (mut set, mut axes, mut shape, mut bounds) = (used.clone(), Vec::new(), Vec::new(), Vec::new());
        for (axis, place) in places.iter().enumerate() {
            if let Some(index) = opaque[axis].take() {
                axes.push((index, None));
                continue;
            }
            let (index, is_outer) = (Affine::variable(place), |name: &str| !places.iter().any(|own| **own == *name));
            let Some(found) = span(&used, &index, &is_outer)? else {
                bail!("the part of `{temporary}` that is used has no bound")
            };
            let offset = index.clone() - found.start.clone();
            let size = used
                .extent(&offset, &|name| self.is_parameter(name))
                .decided()?
                .map_or(Some(Affine::default()), |own| own.upper.into_iter().next());
            let Some(size) = size.map(|last| last + 1) else {
                bail!("the size of `{temporary}` must follow from the kernel's parameters")
            };
            let iname =
                (size.as_constant() != Some(1)).then(|| staging.inames.get(axis).unwrap_or(&stems[axis]).clone());
            let value = found.start.clone() + iname.as_ref().map_or(Affine::default(), |iname| Affine::variable(iname));
            if let Some(extent) = used.extent(&index, &is_outer).decided()?.filter(|_| staging.fills_box) {
                bounds.extend(extent.lower.into_iter().map(|least| Condition::at_most(least, value.clone())));
                bounds.extend(extent.upper.into_iter().map(|last| Condition::at_most(value.clone(), last)));
            }
            set = set.substitute(place, &value);
            shape.extend(iname.is_some().then(|| Expr::from(&size)));
            axes.push((Expr::from(&found.start), iname));
        }
        let inames: Vec<_> = axes.iter().filter_map(|(_, iname)| iname.clone()).collect();
        if staging.fills_box {
            set = set
                .project_out(&|name| inames.iter().any(|own| **own == *name))
                .and_then(|rest| rest.intersect(&Set::of(bounds)))
                .decided()?;
        }
        let known = self.points(&outer)?;
        let set = set.simplify().and_then(|set| set.gist(&known)).decided()?;
        self.variables.insert(temporary.clone(), Variable::temporary(staging.dtype, shape, staging.space));
        self.add_domain(Domain { inames: inames.clone(), set: set.clone() }, &outer, staging.tag)?;
        let is_used = (inames.is_empty() && !set.is_plainly_universe()).then(|| Expr::from(&set));
        let predicates = is_used.into_iter().chain(self.shared_conditions(uses, &outer)).collect();
        Ok(Footprint { temporary, axes, held: used, inames: outer.into_iter().chain(inames).collect(), predicates })
    }

    /// The inames within which a temporary for some uses is filled, and the names that bound those and the swept ones.
    fn surroundings(
        &self,
        uses: &[(Vec<Expr>, Site)],
        within: BTreeSet<Name>,
        staging: &Staging,
    ) -> (BTreeSet<Name>, BTreeSet<Name>) {
        let named: BTreeSet<_> = uses.iter().flat_map(|(indices, _)| indices).flat_map(Expr::names).collect();
        let mut pending = Vec::from_iter(self.implied_inames(&named).into_iter().chain(named).chain(within));
        pending.extend(staging.sweep.iter().chain(staging.outer.iter().flatten()).cloned());
        let (mut outer, mut bounds) = (BTreeSet::new(), BTreeSet::new());
        while let Some(iname) = pending.pop() {
            if self.home(&iname).is_some() && outer.insert(iname.clone()) {
                for parent in self.parents(&iname) {
                    pending
                        .extend(self.writers(&parent).flat_map(|writer| writer.inames.clone()).chain([parent.clone()]));
                    bounds.insert(parent);
                }
            }
        }
        outer.retain(|iname| !staging.sweep.contains(iname) || staging.outer.iter().flatten().any(|own| own == iname));
        (outer, bounds)
    }

    /// The conditions around all of some uses that are not affine, and that can be tested within some inames.
    fn shared_conditions(&self, uses: &[(Vec<Expr>, Site)], outer: &BTreeSet<Name>) -> Vec<Expr> {
        let is_fixed = |name: &Name| {
            outer.contains(name) || self.variables.contains_key(name) && self.writers(name).next().is_none()
        };
        let is_plain =
            |part: &Expr| part.bound().is_empty() && invoked(part).is_none_or(|name| !self.rules.contains_key(name));
        let first = &uses[0].1.conditions;
        let shared = first.iter().enumerate().take_while(|&(position, own)| {
            uses.iter().all(|(_, site)| site.conditions.get(position) == Some(own))
                && own.0.names().iter().all(is_fixed)
                && !own.0.any(&|part| !is_plain(part))
        });
        let is_affine = |condition: &Expr| {
            let sides = [true, false].map(|holds| self.outcome(condition, holds).unwrap_or(Set::universe()));
            sides[0].intersect(&sides[1]).and_then(|both| both.is_empty()) == Ok(true)
        };
        let opaque = shared.map(|(_, own)| own.clone()).filter(|(condition, _)| !is_affine(condition));
        opaque.map(|(condition, holds)| if holds { condition } else { Expr::new(Head::Not, [condition]) }).collect()
    }

    /// Adds a domain, unless its inames exist already and take those values.
    fn add_domain(&mut self, domain: Domain, outer: &BTreeSet<Name>, tag: Option<Tag>) -> Result {
        let Some(first) = domain.inames.first() else { return Ok(()) };
        if domain.inames.iter().all(|iname| self.home(iname).is_some()) {
            let wanted = domain.set.intersect(&self.points(outer)?).decided()?;
            let existing = self.points(&outer.iter().chain(&domain.inames).cloned().collect())?;
            if !wanted.is_subset(&existing).decided()? || !existing.is_subset(&wanted).decided()? {
                bail!("`{first}` exists already, with other values than are needed here");
            }
            return Ok(());
        }
        domain.inames.iter().try_for_each(|iname| self.new_name(Some(iname.clone()), "").map(drop))?;
        self.tags.extend(domain.inames.iter().filter_map(|iname| Some((iname.clone(), tag?))));
        self.domains.push(domain);
        Ok(())
    }
}

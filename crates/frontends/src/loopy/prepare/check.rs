//! Refuses a kernel whose result would not be defined, and shows a point at which it goes wrong.

use std::collections::BTreeSet;

use terrace_ir::Result;
use terrace_polyhedra::{Affine, Condition, Set};
use wildmatch::WildMatch;

use crate::loopy::access::{Site, Witness, primed, unequal};
use crate::loopy::domains::Decided;
use crate::loopy::expr::{Expr, Head, Name};
use crate::loopy::functions::Function;
use crate::loopy::grid::Grid;
use crate::loopy::kernel::{Action, Instruction, Kernel, Program, Space, Tag};
use crate::loopy::order::Order;
use crate::loopy::types::is_inexact;

impl Kernel {
    pub(super) fn check(&self, program: &Program) -> Result {
        let (order, accesses) = (Order::of(&self.instructions)?, self.accesses());
        self.instructions
            .iter()
            .try_for_each(|own| self.check_names(own, program).map_err(|error| own.blame(error)))?;
        for (name, sites) in &accesses {
            for site in sites {
                let blame = |error| self.instructions[site.instruction].blame(error);
                self.check_race(name, site).and_then(|()| self.check_bounds(name, site)).map_err(blame)?;
            }
            self.check_reach(name, sites)?;
        }
        self.linearize(&order)?;
        accesses
            .iter()
            .filter(|_| !self.settings.skips_ordering)
            .try_for_each(|(name, sites)| self.check_order(name, sites, &order))
    }

    fn check_names(&self, instruction: &Instruction, program: &Program) -> Result {
        let inames = &instruction.inames | &instruction.bound_inames();
        for name in instruction.expressions().flat_map(Expr::names).filter(|name| !self.variables.contains_key(name)) {
            if !instruction.inames.contains(&name) {
                crate::bail!("`{}` uses `{name}` but is not within that iname", instruction.id);
            }
        }
        for (iname, tag) in
            inames.iter().filter_map(|iname| Some((iname, self.tag(iname).filter(|tag| tag.is_hardware())?)))
        {
            if let Some(other) = instruction.inames.iter().find(|other| *other != iname && self.tag(other) == Some(tag))
            {
                crate::bail!(
                    "`{}` is within both `{iname}` and `{other}`, which are both tagged `{tag}`",
                    instruction.id
                );
            }
        }
        for bound in inames.iter().flat_map(|iname| self.parents(iname)) {
            if self.variables.get(&bound).is_some_and(|own| own.rank() > 0 || own.dtype.is_some_and(is_inexact)) {
                crate::bail!("`{bound}` bounds a loop, so it must be one integer, not {}", self.variables[&bound]);
            }
        }
        let (mut outcome, call) = (Ok(()), program.callee(instruction).map(|_| &instruction.value));
        let check = |part: &Expr| match part.head() {
            Head::Call(name) if Some(part) != call && program.kernel(name).is_some() => {
                crate::bail!("a call of the kernel `{name}` must be all of an instruction's right side")
            }
            Head::Call(name) if Some(part) != call => Function::find(name, part.parts().len()).map(drop),
            Head::SubArray(_) if call.is_none() => {
                crate::bail!("`{part}` can only be passed to a kernel, or be assigned by one")
            }
            Head::Variable(name) if !part.parts().is_empty() && self.home(name).is_some() => {
                crate::bail!("`{name}` is an iname, so it has no subscripts")
            }
            Head::Variable(_) | Head::Linear(_) => {
                match part.parts().iter().find(|own| self.dtype_of(own).is_some_and(is_inexact)) {
                    Some(subscript) => crate::bail!("the subscript `{subscript}` is not an integer"),
                    None => Ok(()),
                }
            }
            _ => Ok(()),
        };
        instruction.expressions().for_each(|expr| {
            expr.visit(&mut |part| outcome = std::mem::replace(&mut outcome, Ok(())).and_then(|()| check(part)))
        });
        outcome
    }

    pub(super) fn is_silenced(&self, warning: &str) -> bool {
        self.settings.silenced.iter().any(|pattern| WildMatch::new(pattern).matches(warning))
    }

    /// As in Loopy, only a parallel iname that is in none of the subscripts is suspected.
    fn check_race(&self, name: &Name, site: &Site) -> Result {
        let instruction = &self.instructions[site.instruction];
        if !site.is_write
            || instruction.action == Action::Atomic
            || self.is_silenced(&format!("write_race({})", instruction.id))
        {
            return Ok(());
        }
        let is_racing = |tag: Tag| match tag {
            Tag::Group(_) | Tag::Local(_) => self.is_shared(name, tag),
            _ => tag.is_lane() && self.variables[name].space == Some(Space::Global),
        };
        for iname in self.tagged(instruction, is_racing).iter().filter(|iname| !site.expr.mentions(iname)) {
            let (points, mut pairs) = (site.points(self)?, self.meetings(site, site)?);
            for part in
                [self.again(points.clone()), points, unequal(Affine::variable(iname), Affine::variable(&primed(iname)))]
            {
                pairs = pairs.intersect(&part).decided()?;
            }
            if let Some(point) = Witness::of(&pairs)? {
                let (one, other, tag) = (point.value(iname), point.value(&primed(iname)), self.tags[iname]);
                crate::bail!(
                    "there is a write race: `{iname}` = {one} and `{iname}` = {other} both write `{}`, and run at once since `{iname}` is tagged `{tag}`",
                    point.element(self, site)
                );
            }
        }
        Ok(())
    }

    /// A work item must not read an element of its own copy of a temporary that only another writes in theirs.
    fn check_reach(&self, name: &Name, sites: &[Site]) -> Result {
        let writes = || sites.iter().filter(|site| site.is_write);
        let is_apart = |(iname, tag): &(&Name, &Tag)| {
            tag.is_hardware() && !self.is_shared(name, **tag) && writes().any(|site| site.expr.mentions(iname))
        };
        for (iname, &tag) in self.tags.iter().filter(is_apart) {
            let grid = Grid::of(self, &self.instructions)?;
            // The pairs of a place on the axis and an element. What is not known of a write may be anything.
            let reached = |site: &Site| {
                let place = grid.place(self, &self.instructions[site.instruction], tag);
                let values = [place].into_iter().chain(site.subscripts().iter().map(|own| self.affine(own)));
                let coordinate = |(axis, value): (usize, Option<Affine>)| {
                    let value = value.or((!site.is_write).then(Affine::default))?;
                    Some(Condition::equal(Affine::variable(&axis.to_string()), value))
                };
                let graph = Set::of(values.enumerate().filter_map(coordinate));
                self.project(&site.points(self)?.intersect(&graph).decided()?, &BTreeSet::new())
            };
            let own = writes().try_fold(Set::empty(), |all, site| reached(site).map(|set| all.union(&set)))?;
            let elsewhere = own.project_out(&|name| name == "0").and_then(|any| any.subtract(&own)).decided()?;
            for site in sites
                .iter()
                .filter(|site| !site.is_write && site.subscripts().iter().all(|own| self.affine(own).is_some()))
            {
                if !reached(site)?.intersect(&elsewhere).and_then(|lost| lost.is_empty()).decided()? {
                    return self.instructions[site.instruction].error(format_args!(
                        "`{}` reads what another value of `{iname}` wrote, but each has its own `{name}`: give that a wider address space",
                        site.expr
                    ));
                }
            }
        }
        Ok(())
    }

    /// What depends on data is left to the checks that are made when the kernel runs.
    fn check_bounds(&self, name: &Name, site: &Site) -> Result {
        let pairs = site.subscripts().iter().zip(self.variables[name].sizes());
        let known: Vec<_> = pairs
            .filter_map(|(subscript, size)| {
                Some((self.affine(subscript)?, size.as_ref().and_then(|size| self.affine(size))))
            })
            .collect();
        if known.is_empty() || self.settings.skips_bounds {
            return Ok(());
        }
        let points = site.points(self)?;
        if points.variables().iter().any(|own| self.variables.contains_key(own) && !self.is_parameter(own)) {
            return Ok(());
        }
        for (subscript, size) in known {
            let beyond = size.clone().map(|size| Condition::at_most(size, subscript.clone()));
            for outside in [Condition::less(subscript, Affine::default())].into_iter().chain(beyond) {
                let faulty = points.intersect(&Set::of([outside])).decided()?;
                let Some(point) = Witness::of(&faulty)? else { continue };
                let names: BTreeSet<_> = faulty
                    .variables()
                    .into_iter()
                    .filter(|own| site.inames.contains(own) || self.is_parameter(own))
                    .collect();
                let place = if names.is_empty() { String::new() } else { format!(" where {}", point.values(&names)) };
                let (element, variable) = (point.element(self, site), &self.variables[name]);
                crate::bail!("`{}` is out of bounds: it is `{element}`{place}, and `{name}` is {variable}", site.expr);
            }
        }
        Ok(())
    }

    /// Two instructions that reach one element, and do not both only read it, need a dependency or a `nosync`.
    fn check_order(&self, name: &Name, sites: &[Site], order: &Order) -> Result {
        let space = self.variables[name].space;
        for write in sites.iter().filter(|site| site.is_write) {
            let others = sites.iter().filter(|other| {
                other.instruction != write.instruction && !order.are_ordered(write.instruction, other.instruction)
            });
            for other in others.filter(|other| !other.is_write || other.instruction > write.instruction) {
                let (first, second) = (&self.instructions[write.instruction], &self.instructions[other.instruction]);
                if first.waives(second, space) && second.waives(first, space) {
                    continue;
                }
                if let Some(point) = Witness::of(&self.meetings(write, other)?)? {
                    let (element, verb) = (point.element(self, write), if other.is_write { "writes" } else { "reads" });
                    return self.instructions[write.instruction.max(other.instruction)].error(format_args!(
                        "these accesses have no order: `{}` writes `{element}` and `{}` {verb} it, but neither depends on the other. Add a `dep`, or a `nosync` to each",
                        first.id, second.id
                    ));
                }
            }
        }
        Ok(())
    }
}

impl Instruction {
    /// Whether it declares that it needs no order with another in some memory.
    pub fn waives(&self, other: &Self, space: Option<Space>) -> bool {
        self.nosync.iter().any(|(id, scope)| *id == other.id && (scope.is_none() || *scope == space))
    }
}

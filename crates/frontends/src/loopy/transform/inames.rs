//! Tags, orders, copies and renames inames, and fixes parameters.

use std::collections::BTreeSet;

use terrace_ir::Result;
use terrace_polyhedra::{Affine, Set};

use crate::bail;
use crate::loopy::domains::Decided;
use crate::loopy::expr::{Expr, Head, Name};
use crate::loopy::kernel::{Instruction, Kernel, Tag};

impl Kernel {
    pub(in crate::loopy) fn tag_iname(&mut self, iname: &Name, tag: Option<Tag>, force: bool) -> Result {
        self.check_iname(iname)?;
        match (self.tag(iname), tag) {
            (Some(old), Some(new)) if old != new && old != Tag::Auto && !force => {
                bail!("`{iname}` is already tagged `{old}`, so it cannot also be `{new}`")
            }
            (_, Some(tag)) => _ = self.tags.insert(iname.clone(), tag),
            (_, None) if force => _ = self.tags.remove(iname),
            (_, None) => {}
        }
        Ok(())
    }

    pub(in crate::loopy) fn prioritize_loops(&mut self, order: Vec<Name>) -> Result {
        order.iter().try_for_each(|iname| self.check_iname(iname).map(drop))?;
        self.priorities.push(order);
        Ok(())
    }

    pub(in crate::loopy) fn assume(&mut self, assumptions: &Set) -> Result {
        assumptions.variables().iter().try_for_each(|name| self.variable(name).map(drop))?;
        self.assumptions = self.assumptions.intersect(assumptions).decided()?;
        Ok(())
    }

    /// Replaces a parameter by its value everywhere, and removes it from the arguments.
    pub(in crate::loopy) fn fix_parameter(&mut self, name: &Name, value: &Expr) -> Result {
        self.variable(name)?;
        if !self.is_parameter(name) {
            bail!("`{name}` is not a parameter: it is an array or a temporary");
        }
        for set in self
            .domains
            .iter_mut()
            .map(|domain| &mut domain.set)
            .chain([&mut self.assumptions])
            .filter(|set| set.uses(name))
        {
            let Some(value) = value.as_int() else { bail!("`{name}` bounds a loop, so it must be an integer") };
            *set = set.substitute(name, &Affine::constant(value)).simplify().decided()?;
        }
        if self.assumptions.is_empty().decided()? {
            bail!("`{name}` cannot be {value}: that is against the kernel's assumptions");
        }
        let values = [(name.clone(), value.clone())];
        self.variables.remove(name);
        self.arguments.retain(|own| own != name);
        self.variables.values_mut().try_for_each(|variable| variable.change(&|expr| expr.substitute(&values)))?;
        self.substitute_everywhere(&values)
    }

    /// Gives some instructions their own copies of some inames, and returns the names of those.
    pub(in crate::loopy) fn duplicate_inames(
        &mut self,
        old: &[Name],
        asked: &[Option<Name>],
        suffix: &str,
        chosen: &[usize],
    ) -> Result<Vec<Name>> {
        let (mut new, mut names) = (Vec::new(), self.fresh_names());
        for (position, iname) in old.iter().enumerate() {
            let asked = asked.get(position).cloned().flatten();
            new.push(
                asked.map_or_else(
                    || Ok(names.fresh(&format!("{iname}{suffix}"))),
                    |name| self.new_name(Some(name), ""),
                )?,
            );
        }
        self.copy_inames(old, &new)?;
        let others: Vec<_> = (0..self.instructions.len()).filter(|position| !chosen.contains(position)).collect();
        for (position, domain) in self.domains.clone().into_iter().enumerate() {
            let is_used = |by: &[usize]| {
                by.iter().any(|&own| domain.inames.iter().any(|iname| self.instructions[own].uses_iname(iname)))
            };
            let is_copied = old.iter().any(|iname| domain.inames.contains(iname));
            if let Some(iname) =
                old.iter().find(|iname| domain.set.uses(iname)).filter(|_| !is_copied && is_used(chosen))
            {
                if is_used(&others) {
                    bail!("the domain of `{}` depends on `{iname}`, so it must be duplicated too", domain.inames[0]);
                }
                self.domains[position].set = renamed(&domain.set, old, &new);
            }
        }
        for (old, new) in old.iter().zip(&new) {
            self.replace_inames(
                std::slice::from_ref(old),
                std::slice::from_ref(new),
                &[(old.clone(), Expr::name(new))],
                chosen,
            )?;
        }
        Ok(new)
    }

    /// Declares inames that take the same values as others.
    pub(in crate::loopy) fn copy_inames(&mut self, old: &[Name], new: &[Name]) -> Result {
        let homes = old.iter().map(|iname| self.check_iname(iname)).collect::<Result<Vec<_>>>()?;
        if let Some(twice) = [old, new]
            .into_iter()
            .find_map(|names| (1..names.len()).find(|&own| names[..own].contains(&names[own])).map(|own| &names[own]))
        {
            bail!("`{twice}` is named twice");
        }
        for home in BTreeSet::from_iter(homes.iter().copied()) {
            let domain = &mut self.domains[home];
            domain.set = domain.set.intersect(&renamed(&domain.set, old, new)).decided()?;
        }
        homes.into_iter().zip(new).for_each(|(home, iname)| self.domains[home].inames.push(iname.clone()));
        Ok(())
    }

    /// Gives each instruction its own copies of the inames that an earlier one also reduces over.
    pub(in crate::loopy) fn separate_reductions(&mut self, inames: Option<&[Name]>, chosen: &[usize]) -> Result {
        let mut seen = BTreeSet::new();
        for position in 0..self.instructions.len() {
            let shared: Vec<_> = self.instructions[position]
                .bound_inames()
                .into_iter()
                .filter(|iname| {
                    !seen.insert(iname.clone())
                        && chosen.contains(&position)
                        && inames.is_none_or(|all| all.contains(iname))
                })
                .collect();
            self.duplicate_inames(&shared, &[], "", &[position])?;
        }
        Ok(())
    }

    /// Moves some instructions from one iname to another, which is made unless it exists with the same values.
    pub(in crate::loopy) fn rename_iname(
        &mut self,
        old: &Name,
        new: &Name,
        may_exist: bool,
        keeps_tag: bool,
        chosen: &[usize],
    ) -> Result {
        self.check_iname(old)?;
        let (tag, exists) = (self.tag(old), self.home(new).is_some());
        let (olds, news) = (std::slice::from_ref(old), std::slice::from_ref(new));
        if exists && may_exist {
            let mut users = chosen.iter().map(|&own| &self.instructions[own]).filter(|own| own.uses_iname(old));
            let inames = |own: &Instruction| &own.inames | &own.bound_inames();
            let all = users.try_fold(BTreeSet::new(), |mut all, own| match own.uses_iname(new) {
                true => own.error(format_args!("`{}` uses both `{old}` and `{new}`", own.id)),
                false => Ok({
                    all.insert(inames(own));
                    all
                }),
            })?;
            for mut inames in all {
                let before = self.points(&inames)?.rename(old, new);
                inames.remove(old);
                inames.insert(new.clone());
                let after = self.points(&inames)?;
                if !before.is_subset(&after).decided()? || !after.is_subset(&before).decided()? {
                    bail!("`{old}` and `{new}` do not have the same values");
                }
            }
            self.replace_inames(olds, news, &[(old.clone(), Expr::name(new))], chosen)?;
            self.remove_unused_inames(olds)?;
        } else if self.has_other_users(olds, chosen) {
            self.duplicate_inames(olds, &[Some(new.clone())], "", chosen)?;
        } else {
            self.new_name(Some(new.clone()), "")?;
            self.tags.remove(old);
            self.slabs.remove(old).map(|slabs| self.slabs.insert(new.clone(), slabs));
            self.reindex(olds, news, &[(old.clone(), Expr::name(new))], &|set| Ok(set.rename(old, new)))?;
        }
        self.tag_iname(new, tag.filter(|_| keeps_tag), false)
    }

    pub(super) fn has_other_users(&self, inames: &[Name], chosen: &[usize]) -> bool {
        let others = self.instructions.iter().enumerate().filter(|(position, _)| !chosen.contains(position));
        others.into_iter().any(|(_, own)| inames.iter().any(|iname| own.uses_iname(iname)))
    }

    /// Puts new inames in the place of old ones in the whole kernel. `values` gives the old in terms of the new, and
    /// `change` does the same to the domains.
    pub(super) fn reindex(
        &mut self,
        old: &[Name],
        new: &[Name],
        values: &[(Name, Expr)],
        change: &dyn Fn(&Set) -> Result<Set>,
    ) -> Result {
        for domain in &mut self.domains {
            domain.set = change(&domain.set)?;
            domain.inames = replaced(&domain.inames, old, new);
        }
        self.priorities.iter_mut().for_each(|order| *order = replaced(order, old, new));
        self.former.extend_from_slice(values);
        self.replace_inames(old, new, values, &(0..self.instructions.len()).collect::<Vec<_>>())
    }

    /// Does that in some instructions, and in the rules that they use.
    fn replace_inames(&mut self, old: &[Name], new: &[Name], values: &[(Name, Expr)], chosen: &[usize]) -> Result {
        let change = |expr: &Expr, values: &[(Name, Expr)]| {
            expr.substitute(values)?.rewrite(&mut |part| {
                let head = match part.head() {
                    Head::Reduce(reducer, inames) => Head::Reduce(*reducer, replaced(inames, old, new)),
                    Head::SubArray(inames) if new.len() == old.len() => Head::SubArray(replaced(inames, old, new)),
                    Head::SubArray(inames) if inames.iter().any(|own| old.contains(own)) => {
                        bail!("the inames of `{part}` cannot be split or joined")
                    }
                    _ => return Ok(part),
                };
                Ok(Expr::new(head, part.parts().to_vec()))
            })
        };
        if self.has_other_users(old, chosen) {
            let is_tied = |rule: &crate::loopy::kernel::Rule| {
                old.iter().any(|iname| !rule.parameters.contains(iname) && rule.body.mentions(iname))
            };
            let tied: Vec<_> =
                self.rules.iter().filter(|(_, rule)| is_tied(rule)).map(|(name, _)| name.clone()).collect();
            self.expand_rules_in(chosen, &self.rules_that_reach(&tied))?;
        } else {
            self.avoid_capture(values)?;
            for rule in self.rules.values_mut() {
                let free: Vec<_> = values.iter().filter(|(name, _)| !rule.parameters.contains(name)).cloned().collect();
                rule.body = change(&rule.body, &free)?;
            }
        }
        for &position in chosen {
            let own = &mut self.instructions[position];
            own.inames = replaced(&Vec::from_iter(own.inames.iter().cloned()), old, new).into_iter().collect();
            own.change(&mut |expr| change(expr, values))?;
        }
        Ok(())
    }
}

fn renamed(set: &Set, old: &[Name], new: &[Name]) -> Set {
    old.iter().zip(new).fold(set.clone(), |set, (old, new)| set.rename(old, new))
}

/// A list with some names in place of the first of others, and without the rest of those.
fn replaced(list: &[Name], old: &[Name], new: &[Name]) -> Vec<Name> {
    let mut pending = Some(new);
    list.iter()
        .flat_map(|own| if old.contains(own) { pending.take().unwrap_or_default() } else { std::slice::from_ref(own) })
        .cloned()
        .collect()
}

//! Computes the values of a rule that some inames sweep over once, into a temporary.
//!
//! ```text
//! f(x) := a[x]*a[x]               precompute(knl, "f", "j")      f_0[x] = a[x]*a[x]
//! for i, j                                   =>                  for i, j
//!   out[i, j] = b[i]*f(j)                                          out[i, j] = b[i]*f_0[j]
//! ```

use std::collections::BTreeSet;

use terrace_ir::Result;

use super::footprint::Staging;
use super::rules::invoked;
use crate::bail;
use crate::loopy::access::{Site, sites};
use crate::loopy::expr::{Expr, Head, Name};
use crate::loopy::kernel::{Action, Instruction, Kernel, Rule, Space, unknown};

/// The uses of a rule that are to be replaced, and the axes of the temporary that replaces them.
struct Target<'t> {
    name: &'t Name,
    tag: Option<&'t Name>,
    /// The rule, with the swept inames that it names itself as parameters before its own.
    rule: Rule,
    implicit: Vec<Name>,
    /// The parameter that each axis is for.
    order: Vec<usize>,
}

impl Target<'_> {
    /// The index along each axis that an expression needs, if it is one of the uses.
    fn indices(&self, expr: &Expr) -> Option<Vec<Expr>> {
        let call = match (expr.head(), self.tag) {
            (Head::Tagged(own), Some(tag)) if own == tag => &expr.parts()[0],
            (_, Some(_)) => return None,
            (_, None) => expr,
        };
        self.arranged(call.parts()).filter(|_| invoked(call) == Some(self.name))
    }

    fn arranged(&self, arguments: &[Expr]) -> Option<Vec<Expr>> {
        let all: Vec<_> = self.implicit.iter().map(Expr::name).chain(arguments.iter().cloned()).collect();
        (all.len() == self.order.len()).then(|| self.order.iter().map(|&own| all[own].clone()).collect())
    }

    fn parameters(&self) -> impl Iterator<Item = &Name> {
        self.order.iter().map(|&own| &self.rule.parameters[own])
    }
}

impl Kernel {
    pub(in crate::loopy) fn precompute(
        &mut self,
        name: &Name,
        tag: Option<&Name>,
        staging: &Staging,
        chosen: &[usize],
    ) -> Result {
        let (target, read) = self.target(name, tag, staging)?;
        let implied = self.implied_inames(&read);
        if let Some(iname) = staging.sweep.iter().find(|&iname| implied.contains(iname)) {
            bail!("`{name}` reads a temporary that changes with `{iname}`, so that cannot be swept");
        }

        // The uses inside other rules are found where those are invoked.
        let (mut expanded, all) = (self.clone(), Vec::from_iter(0..self.instructions.len()));
        let callers = &self.rules_that_reach(std::slice::from_ref(name)) - &[name.clone()].into();
        expanded.expand_rules_in(&all, &callers)?;
        let found =
            all.iter().flat_map(|&own| sites(own, &expanded.instructions[own], &|expr| target.indices(expr).is_some()));
        let mut uses: Vec<_> = found.filter_map(|site| Some((target.indices(&site.expr)?, site))).collect();
        let count = uses.len();
        uses.retain(|(_, site)| chosen.contains(&site.instruction));
        let Some((_, first)) = uses.first() else { bail!("no instruction invokes `{name}` as it is defined") };
        let asked = staging.footprint.iter().map(|indices| self.asked_use(&target, indices, first));
        let asked = asked.collect::<Result<Vec<_>>>()?;

        let mut names = self.fresh_names();
        let stems = target.parameters().map(|own| match self.has_name(own) {
            _ if target.implicit.contains(own) => names.fresh(&format!("{name}_{own}")),
            true => names.fresh(own),
            false => own.clone(),
        });
        let (stems, temporary) = (stems.collect::<Vec<_>>(), self.new_name(staging.temporary.clone(), name)?);
        let footprint = self.add_footprint(
            temporary,
            if asked.is_empty() { &uses } else { &asked },
            &stems,
            &implied | &read,
            staging,
        )?;
        let mut outside = Vec::new();
        for (indices, site) in uses.iter().filter(|_| !asked.is_empty()) {
            if !footprint.holds(self, indices, site)? {
                outside.push((site.instruction, site.expr.clone()));
            }
        }
        uses.retain(|(_, site)| !outside.contains(&(site.instruction, site.expr.clone())));
        let users: BTreeSet<_> = uses.iter().map(|(_, site)| site.instruction).collect();
        let Some(&first) = users.first() else { bail!("none of the uses of `{name}` lies in this footprint") };

        let (id, element) = (self.new_id(staging.id.clone(), name)?, footprint.element(&footprint.indices()));
        let value =
            target.rule.body.substitute(&Vec::from_iter(target.parameters().cloned().zip(footprint.indices())))?;
        let mut added = vec![Instruction {
            dependencies: self.needed_before(&users, &(&read | &footprint.needs(self)))?,
            ..footprint.instruction(id.clone(), element, value, &staging.loc)
        }];
        if staging.space == Some(Space::Global) {
            let barrier = Instruction::new(
                self.new_id(None, &format!("{name}_barrier"))?,
                Vec::new(),
                Expr::several(Vec::new()),
                &staging.loc,
            );
            let inames = added[0].inames.iter().filter(|&iname| footprint.counters().all(|own| own != Some(iname)));
            let (action, inames) = (Action::Barrier(Space::Global), inames.cloned().collect());
            added.push(Instruction { action, inames, dependencies: [id].into(), ..barrier });
        }

        // Other rules are kept, for later transformations, if they mean the same wherever they are invoked.
        let is_hidden = |rule: &Name| self.rules[rule].parameters.iter().any(|own| footprint.starts_from(own));
        let replace = |user: Option<usize>, expr: &Expr| {
            let is_held = |part: &Expr| !outside.iter().any(|(own, expr)| Some(*own) == user && expr == part);
            expr.rewrite(&mut |part| {
                Ok(target.indices(&part).filter(|_| is_held(&part)).map_or(part, |indices| footprint.element(&indices)))
            })
        };
        if uses.len() == count && !callers.iter().any(is_hidden) {
            self.rules.values_mut().try_for_each(|rule| replace(None, &rule.body).map(|body| rule.body = body))?;
        } else {
            self.expand_rules_in(&Vec::from_iter(users.iter().copied()), &callers)?;
        }
        for &user in &users {
            self.instructions[user].change_reads(&mut |expr| replace(Some(user), expr))?;
            self.instructions[user].dependencies.extend(added.iter().map(|own| own.id.clone()));
        }
        self.instructions.splice(first..first, added);
        self.remove_unused_rules();
        for (parameter, iname) in
            target.parameters().zip(footprint.counters()).filter_map(|(own, iname)| Some((own, iname?)))
        {
            let mut tags = staging.tags.iter().filter(|(axis, _)| axis == parameter || axis == iname);
            tags.try_for_each(|(_, tag)| self.tag_iname(iname, *tag, true))?;
        }
        self.assign_automatic_axes()
    }

    /// Also gives the inames and variables that the rule reads.
    fn target<'t>(
        &self,
        name: &'t Name,
        tag: Option<&'t Name>,
        staging: &Staging,
    ) -> Result<(Target<'t>, BTreeSet<Name>)> {
        let mut rule = self.rules.get(name).ok_or_else(|| unknown("rule", name, self.rules.keys()))?.clone();
        let expansion = |argument: &dyn Fn(&Name) -> Expr| {
            let call = Expr::new(Head::Call(name.clone()), rule.parameters.iter().map(argument));
            let instructions = vec![Instruction::new(name.clone(), Vec::new(), call, &rule.loc)];
            Self { instructions, ..self.clone() }.expanded().map(|mut probe| probe.instructions.remove(0).value)
        };
        let read = expansion(&|_| Expr::int(0))?.names();
        let implicit: Vec<_> = staging.sweep.iter().filter(|&iname| read.contains(iname)).cloned().collect();
        if !implicit.is_empty() {
            rule.body = expansion(&Expr::name)?;
            rule.parameters.splice(..0, implicit.iter().cloned());
        }
        let mut order = Vec::from_iter(0..rule.parameters.len());
        order.sort_by_key(|&own| {
            staging.order.iter().position(|axis| *axis == rule.parameters[own]).unwrap_or(usize::MAX)
        });
        Ok((Target { name, tag, rule, implicit, order }, read))
    }

    /// A use that a script gives to say what is kept. It may be in terms of inames that have since been replaced.
    fn asked_use(&self, target: &Target, arguments: &[Expr], near: &Site) -> Result<(Vec<Expr>, Site)> {
        let mut former = self.former.iter().filter(|(old, _)| !self.has_name(old));
        let whole = Expr::new(Head::Tuple, arguments.to_vec());
        let expr = former.try_fold(whole, |expr, value| expr.substitute(std::slice::from_ref(value)))?;
        let Some(indices) = target.arranged(expr.parts()) else { bail!("`{}` does not take `{expr}`", target.name) };
        let mut inames: BTreeSet<_> = indices.iter().flat_map(Expr::names).collect();
        inames.retain(|name| !self.variables.contains_key(name));
        inames.iter().try_for_each(|iname| self.check_iname(iname).map(drop))?;
        Ok((indices, Site { expr, inames, conditions: Vec::new(), ..near.clone() }))
    }
}

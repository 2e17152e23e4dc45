//! Makes substitution rules of expressions and of assignments, and expands them again.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use terrace_ir::{Result, counted};

use super::unify::Unifier;
use crate::loopy::access::sites;
use crate::loopy::expr::{Expr, Head, Name};
use crate::loopy::kernel::{Kernel, Rule};
use crate::loopy::order::Order;
use crate::loopy::variable::Role;
use crate::tirx::tree::Loc;
use crate::{MAX_DEPTH, MAX_SIZE, bail};

/// The rule that an expression would invoke, if there is one of that name.
pub fn invoked(expr: &Expr) -> Option<&Name> {
    if let Head::Call(name) = expr.head() { Some(name) } else { expr.as_name() }
}

/// Replaces invocations by the bodies of their rules.
struct Expansion<'k> {
    rules: &'k BTreeMap<Name, Rule>,
    is_expanded: &'k dyn Fn(&Name) -> bool,
    /// The body of each rule that has been met, expanded. It is `None` while that is being done.
    bodies: BTreeMap<Name, Option<Expr>>,
    /// The nodes that have been made, and the depth of the expressions that wait for a body.
    size: usize,
    depth: usize,
}

impl Expansion<'_> {
    fn expand(&mut self, expr: &Expr, hidden: &[Name]) -> Result<Expr> {
        self.depth += expr.bulk().depth;
        if self.depth > MAX_DEPTH {
            return Err(crate::too_deep());
        }
        let expanded = expr.rewrite(&mut |part| {
            let wanted = invoked(&part).filter(|name| !hidden.contains(name) && (self.is_expanded)(name));
            let Some((name, rule)) = wanted.and_then(|name| self.rules.get_key_value(name)) else { return Ok(part) };
            if rule.parameters.len() != part.parts().len() {
                bail!(
                    "the rule `{name}` takes {}, not {}",
                    counted(rule.parameters.len(), "argument"),
                    part.parts().len()
                );
            }
            let body = self.body(name, rule)?;
            self.size += body.bulk().size;
            if self.size > MAX_SIZE {
                bail!("these rules expand to more than the limit of {MAX_SIZE} nodes");
            }
            body.substitute(&rule.parameters.iter().cloned().zip(part.parts().iter().cloned()).collect::<Vec<_>>())
        });
        self.depth -= expr.bulk().depth;
        expanded
    }

    fn body(&mut self, name: &Name, rule: &Rule) -> Result<Expr> {
        if let Some(known) = self.bodies.get(name) {
            return known.clone().map_or_else(|| bail!("the rule `{name}` is defined in terms of itself"), Ok);
        }
        self.bodies.insert(name.clone(), None);
        let body =
            self.expand(&rule.body, &rule.parameters).map_err(|error| crate::locate(error, || rule.loc.position()))?;
        self.bodies.insert(name.clone(), Some(body.clone()));
        Ok(body)
    }
}

impl Kernel {
    /// The kernel without rules or tagged variables.
    pub(in crate::loopy) fn expanded(&self) -> Result<Self> {
        let mut kernel = self.clone();
        kernel.expand_rules_in(
            &(0..self.instructions.len()).collect::<Vec<_>>(),
            &self.rules.keys().cloned().collect(),
        )?;
        kernel.rules.clear();
        kernel.rewrite_everywhere(&mut |expr| {
            Ok(if let Head::Tagged(_) = expr.head() { expr.parts()[0].clone() } else { expr })
        })?;
        Ok(kernel)
    }

    pub(in crate::loopy) fn expand_rules_in(&mut self, chosen: &[usize], names: &BTreeSet<Name>) -> Result {
        let (rules, is_expanded) = (&self.rules, &|name: &Name| names.contains(name));
        let mut expansion = Expansion { rules, is_expanded, bodies: BTreeMap::new(), size: 0, depth: 0 };
        let chosen = if names.is_empty() { &[] } else { chosen };
        chosen.iter().try_for_each(|&own| self.instructions[own].change_reads(&mut |expr| expansion.expand(expr, &[])))
    }

    /// Replaces each use of one rule by its body, in the other rules too.
    pub(super) fn expand_rule(&mut self, name: &Name) -> Result {
        let Some(rule) = self.rules.remove(name) else { return Ok(()) };
        self.rewrite_everywhere(&mut |expr| match invoked(&expr) == Some(name) {
            true => rule.body.substitute(&Vec::from_iter(rule.parameters.iter().cloned().zip(expr.parts().to_vec()))),
            false => Ok(expr),
        })
    }

    /// Expands the rules that read some variables, directly or not.
    pub(in crate::loopy) fn expand_readers(&mut self, names: &[Name], chosen: &[usize]) -> Result {
        let reading = self.rules.iter().filter(|(_, rule)| names.iter().any(|name| rule.body.mentions(name)));
        self.expand_rules_in(chosen, &self.rules_that_reach(&Vec::from_iter(reading.map(|(own, _)| own.clone()))))
    }

    /// Some rules, and those that invoke them, directly or not.
    pub(super) fn rules_that_reach(&self, names: &[Name]) -> BTreeSet<Name> {
        let (mut found, mut pending) = (BTreeSet::new(), names.to_vec());
        while let Some(name) = pending.pop() {
            if found.insert(name.clone()) {
                let users = self.rules.iter().filter(|(_, rule)| rule.body.any(&|part| invoked(part) == Some(&name)));
                pending.extend(users.map(|(user, _)| user.clone()));
            }
        }
        found
    }

    pub(in crate::loopy) fn remove_unused_rules(&mut self) {
        let (mut used, mut pending) =
            (BTreeSet::new(), self.instructions.iter().flat_map(|own| own.expressions()).collect::<Vec<_>>());
        while let Some(expr) = pending.pop() {
            expr.visit(&mut |part| {
                let rule = invoked(part).and_then(|name| self.rules.get_key_value(name));
                pending.extend(rule.filter(|(name, _)| used.insert((*name).clone())).map(|(_, rule)| &rule.body));
            });
        }
        self.rules.retain(|name, _| used.contains(name));
    }

    /// Changes each part of each instruction and rule.
    pub(in crate::loopy) fn rewrite_everywhere(&mut self, change: &mut dyn FnMut(Expr) -> Result<Expr>) -> Result {
        self.instructions.iter_mut().try_for_each(|own| own.change(&mut |expr| expr.rewrite(change)))?;
        self.rules.values_mut().try_for_each(|rule| rule.body.rewrite(change).map(|body| rule.body = body))
    }

    /// Renames the parameters of rules that would capture a name in some values, once those are put into the rules.
    pub(super) fn avoid_capture(&mut self, values: &[(Name, Expr)]) -> Result {
        let is_free =
            |name: &Name| self.rules.values().any(|rule| !rule.parameters.contains(name) && rule.body.mentions(name));
        let brought = values.iter().filter(|(name, _)| is_free(name)).flat_map(|(_, value)| value.names());
        let (brought, mut names) = (brought.collect::<BTreeSet<_>>(), self.fresh_names());
        for Rule { parameters, body, .. } in self.rules.values_mut() {
            for parameter in parameters.iter_mut().filter(|own| brought.contains(*own)) {
                let new = names.fresh(parameter);
                *body = body.substitute(&[(parameter.clone(), Expr::name(&new))])?;
                *parameter = new;
            }
        }
        Ok(())
    }

    pub(in crate::loopy) fn substitute_everywhere(&mut self, values: &[(Name, Expr)]) -> Result {
        self.avoid_capture(values)?;
        for rule in self.rules.values_mut() {
            let free: Vec<_> = values.iter().filter(|(name, _)| !rule.parameters.contains(name)).cloned().collect();
            rule.body = rule.body.substitute(&free)?;
        }
        self.instructions.iter_mut().try_for_each(|own| own.change(&mut |expr| expr.substitute(values)))
    }

    /// Makes a rule of a template, and invokes it wherever the template fits.
    pub(in crate::loopy) fn extract_rule(&mut self, name: &Name, rule: Rule, chosen: &[usize]) -> Result {
        self.new_name(Some(name.clone()), "")?;
        if let Some(unused) = rule.parameters.iter().find(|own| !rule.body.mentions(own)) {
            bail!("the parameter `{unused}` is not in the template");
        }
        let mut unifier = Unifier::new(name, &rule);
        for &position in chosen {
            self.instructions[position].change_reads(&mut |expr| unifier.extract(expr))?;
        }
        for other in self.rules.values_mut().filter(|other| {
            other.parameters.iter().all(|own| rule.parameters.contains(own) || !rule.body.mentions(own))
        }) {
            other.body = unifier.extract(&other.body)?;
        }
        self.rules.insert(name.clone(), rule);
        Ok(())
    }

    /// Computes a variable's elements where they are read, in place of storing them.
    pub(in crate::loopy) fn assignment_to_rule(
        &mut self,
        name: &Name,
        extra: &[Name],
        keeps_argument: bool,
        chosen: &[usize],
    ) -> Result {
        let role = self.variable(name)?.role;
        self.expand_readers(std::slice::from_ref(name), chosen)?;
        let (order, expanded) = (Order::of(&self.instructions)?, self.expanded()?);
        let writers: Vec<_> = (0..self.instructions.len()).filter(|&own| self.instructions[own].writes(name)).collect();
        let mut rules = BTreeMap::new();
        for &reader in chosen.iter().filter(|&&own| self.instructions[own].read().contains(name)).collect::<Vec<_>>() {
            let before = || writers.iter().copied().filter(|&writer| order.depends(reader, writer));
            let latest: Vec<_> =
                before().filter(|&writer| !before().any(|other| order.depends(other, writer))).collect();
            let [writer] = latest[..] else {
                let message =
                    format_args!("this must follow just one assignment to `{name}` for that to become a rule");
                return self.instructions[reader].error(message);
            };
            expanded.check_movable(name, writer, reader, &order)?;
            if let Entry::Vacant(entry) = rules.entry(writer) {
                entry.insert(self.rule_of(writer, name, extra)?);
            }
            let (rule, inherited) = (&rules[&writer], self.instructions[writer].dependencies.clone());
            let invoke = |part: &Expr| {
                Expr::new(Head::Call(rule.clone()), part.parts().iter().cloned().chain(extra.iter().map(Expr::name)))
            };
            let mut replace =
                |part: Expr| Ok(if *part.head() == Head::Variable(name.clone()) { invoke(&part) } else { part });
            self.instructions[reader].change_reads(&mut |expr| expr.rewrite(&mut replace))?;
            self.instructions[reader].dependencies.extend(inherited);
        }
        if rules.is_empty() {
            bail!("no instruction reads `{name}` after it is assigned");
        }
        if keeps_argument && role == Role::Array
            || self.expanded()?.instructions.iter().any(|own| own.read().contains(name))
        {
            return Ok(());
        }
        let inames: Vec<_> = rules.keys().flat_map(|&writer| self.instructions[writer].inames.clone()).collect();
        self.remove_instructions(&rules.into_keys().collect::<Vec<_>>());
        if self.writers(name).next().is_none() {
            self.variables.remove(name);
            self.arguments.retain(|own| own != name);
        }
        self.remove_unused_inames(&inames)
    }

    /// What an assignment reads must still have those values where it is to be computed instead.
    fn check_movable(&self, name: &Name, writer: usize, reader: usize, order: &Order) -> Result {
        let (definition, user) = (&self.instructions[writer], &self.instructions[reader]);
        let uses = sites(reader, user, &|expr| *expr.head() == Head::Variable(name.clone()));
        let is_kept = |iname: &Name| {
            let is_same = |(defined, used): (&Expr, &Expr)| !defined.mentions(iname) || defined == used;
            let defined = || definition.assignees[0].parts().iter();
            user.inames.contains(iname)
                && uses.iter().all(|site| site.is_write || defined().zip(site.subscripts()).all(is_same))
        };
        for source in definition.value.names().into_iter().filter(|source| source != name) {
            let is_between = |other: usize| order.depends(other, writer) && order.depends(reader, other);
            let is_overwritten =
                (0..self.instructions.len()).any(|other| is_between(other) && self.instructions[other].writes(&source));
            if is_overwritten || !self.implied_inames(&[source.clone()].into()).iter().all(is_kept) {
                return user
                    .error(format_args!("`{name}` cannot be computed here, since `{source}` has changed by now"));
            }
        }
        Ok(())
    }

    fn rule_of(&mut self, writer: usize, name: &Name, extra: &[Name]) -> Result<Name> {
        let own = &self.instructions[writer];
        let subscripts: Option<Vec<_>> = own.assignees[0].parts().iter().map(|part| part.as_name().cloned()).collect();
        let Some(subscripts) = subscripts.filter(|_| own.assignees.len() == 1 && own.predicates.is_empty()) else {
            return own.error("only one plain assignment, whose subscripts are inames, can become a rule");
        };
        let rule = Rule { parameters: [&subscripts, extra].concat(), body: own.value.clone(), loc: own.loc.clone() };
        let rule_name = self.new_name(None, &format!("{name}_subst"))?;
        self.rules.insert(rule_name.clone(), rule);
        Ok(rule_name)
    }
}

/// The rule that reads an element of an array, or of its uses with some tag.
pub fn fetch_rule(array: &Name, tag: Option<&Name>, parameters: Vec<Name>, loc: &Loc) -> Rule {
    let element = Expr::element(array, parameters.iter().map(Expr::name));
    Rule {
        parameters,
        body: tag.map_or(element.clone(), |tag| Expr::new(Head::Tagged(tag.clone()), [element])),
        loc: loc.clone(),
    }
}

//! Puts the instructions of several kernels into one.

use std::collections::BTreeMap;

use terrace_ir::Result;

use crate::bail;
use crate::loopy::domains::Decided;
use crate::loopy::expr::{Expr, Head, Name};
use crate::loopy::kernel::{Domain, Kernel};
use crate::loopy::variable::Role;

impl Kernel {
    /// `fuse_kernels`. Inames and arguments of one name become one. Each flow names a variable, the kernel that writes
    /// it, and the kernel that reads it.
    pub(in crate::loopy) fn fuse(kernels: &[&Self], suffixes: &[Name], flows: &[(Name, usize, usize)]) -> Result<Self> {
        let Some(&first) = kernels.first() else { bail!("there are no kernels to fuse") };
        let name = kernels.iter().map(|kernel| &*kernel.name).collect::<Vec<_>>().join("_and_").into();
        let (domains, instructions, arguments, variables, rules) = Default::default();
        let (mut fused, mut ranges) =
            (Self { name, domains, instructions, arguments, variables, rules, ..first.clone() }, Vec::new());
        for (position, &kernel) in kernels.iter().enumerate() {
            let mut kernel = kernel.clone();
            let suffix = suffixes.get(position).map_or("", |suffix| suffix);
            let own = kernel.temporaries().chain(kernel.rules.keys()).cloned().collect::<Vec<_>>();
            kernel.rename_apart(&fused, &own, &|name| format!("{name}{suffix}"));
            ranges.push(fused.instructions.len()..fused.instructions.len() + kernel.instructions.len());
            fused.absorb(kernel)?;
        }
        let expanded = fused.expanded()?;
        for (name, from, to) in flows {
            let (Some(from), Some(to)) = (ranges.get(*from), ranges.get(*to)) else {
                bail!("the flow of `{name}` names a kernel that is not there")
            };
            let writers: Vec<_> = from.clone().filter(|&own| expanded.instructions[own].writes(name)).collect();
            let readers: Vec<_> = to.clone().filter(|&own| expanded.instructions[own].read().contains(name)).collect();
            fused
                .add_dependencies(&readers, &writers)
                .or_else(|_| bail!("`{name}` is not written by the one kernel and read by the other"))?;
        }
        if flows.is_empty() {
            fused.depend_on_single_writers()?;
        }
        Ok(fused)
    }

    /// Gives some of its inames, variables and rules, and all its instructions, names that another kernel does not have.
    pub(super) fn rename_apart(&mut self, other: &Self, names: &[Name], usual: &dyn Fn(&str) -> String) {
        let (mut supply, mut ids) = (other.fresh_names(), other.fresh_ids());
        supply.extend(self.inames().chain(self.variables.keys()).filter(|name| !names.contains(name)));
        let names: BTreeMap<_, _> = names.iter().map(|name| (name.clone(), supply.fresh(&usual(name)))).collect();
        let ids: BTreeMap<_, _> =
            self.instructions.iter().map(|own| (own.id.clone(), ids.fresh(&usual(&own.id)))).collect();
        let new = |name: &Name| names.get(name).unwrap_or(name).clone();
        let all = |list: &[Name]| list.iter().map(new).collect::<Vec<_>>();
        let renamed = self.rewrite_everywhere(&mut |expr| {
            let head = match expr.head() {
                Head::Variable(name) => Head::Variable(new(name)),
                Head::Linear(name) => Head::Linear(new(name)),
                Head::Call(name) => Head::Call(new(name)),
                Head::Reduce(reducer, inames) => Head::Reduce(*reducer, all(inames)),
                Head::SubArray(inames) => Head::SubArray(all(inames)),
                _ => return Ok(expr),
            };
            Ok(Expr::new(head, expr.parts().to_vec()))
        });
        renamed.expect("renaming makes nothing larger");
        for own in &mut self.instructions {
            (own.id, own.inames) = (ids[&own.id].clone(), own.inames.iter().map(new).collect());
            own.dependencies = own.dependencies.iter().map(|id| ids[id].clone()).collect();
            own.nosync.iter_mut().for_each(|(id, _)| *id = ids.get(id).unwrap_or(id).clone());
        }
        for Domain { inames, set } in &mut self.domains {
            // Through names of their own, since one new name may be another old one.
            let steps = set.variables().into_iter().map(|name| (format!("{name} renamed"), name)).collect::<Vec<_>>();
            *set = steps.iter().fold(set.clone(), |set, (between, old)| set.rename(old, between));
            *set = steps.iter().fold(set.clone(), |set, (between, old)| set.rename(between, &new(old)));
            *inames = all(inames);
        }
        self.rules.values_mut().for_each(|rule| rule.parameters = all(&rule.parameters));
        self.priorities.iter_mut().for_each(|order| *order = all(order));
        self.arguments = all(&self.arguments);
        self.variables = std::mem::take(&mut self.variables).into_iter().map(|(name, own)| (new(&name), own)).collect();
        self.rules = std::mem::take(&mut self.rules).into_iter().map(|(name, own)| (new(&name), own)).collect();
        self.tags = self.tags.iter().map(|(name, own)| (new(name), *own)).collect();
        self.slabs = self.slabs.iter().map(|(name, own)| (new(name), *own)).collect();
    }

    /// Takes in another kernel. What the two have of one name must agree.
    pub(super) fn absorb(&mut self, other: Self) -> Result {
        self.assumptions = self.assumptions.intersect(&other.assumptions).decided()?;
        for domain in &other.domains {
            let (shared, new): (Vec<_>, Vec<_>) =
                domain.inames.iter().cloned().partition(|iname| self.home(iname).is_some());
            if let Some(name) = new.iter().find(|name| self.has_name(name)) {
                bail!("`{name}` is an iname of one kernel and a variable of another");
            }
            let Some(home) = shared.first().and_then(|iname| self.home(iname)) else {
                self.domains.push(domain.clone());
                continue;
            };
            // Each kernel has no work if its own loops are empty, so only where both have some must they agree.
            let shared = shared.into_iter().collect();
            let (ours, theirs) = (self.points(&shared)?, other.points(&shared)?);
            let is_within = |one: &terrace_polyhedra::Set, other: &terrace_polyhedra::Set| {
                other
                    .project_out(&|name| shared.contains(name))
                    .and_then(|active| one.intersect(&active)?.is_subset(other))
                    .decided()
            };
            if !is_within(&ours, &theirs)? || !is_within(&theirs, &ours)? {
                bail!("the kernels disagree on the values of `{}`", crate::loopy::print::joined(&shared, "`, `"));
            }
            self.domains[home].set = self.domains[home].set.intersect(&domain.set).decided()?;
            self.domains[home].inames.extend(new);
        }
        for (name, mut variable) in other.variables {
            if let Some(known) = self.variables.get(&name) {
                let dtypes = known.dtype.zip(variable.dtype);
                if known.role != variable.role
                    || known.rank() != variable.rank()
                    || dtypes.is_some_and(|(one, other)| one != other)
                {
                    bail!("the kernels disagree on `{name}`: it is {known} in one and {variable} in another");
                }
                let larger = |(one, other): (&Option<Expr>, &Option<Expr>)| {
                    let (one, other) = (one.clone()?, other.clone()?);
                    Some(match one.clone().index(crate::tirx::tree::BinaryOp::Sub, other.clone()).as_int() {
                        Some(..0) => other,
                        _ => one,
                    })
                };
                let shape = Some(known.sizes().iter().zip(variable.sizes()).map(larger).collect());
                variable =
                    crate::loopy::variable::Variable { dtype: known.dtype.or(variable.dtype), shape, ..known.clone() };
            } else if self.home(&name).is_some() && variable.role != Role::Temporary {
                bail!("`{name}` is an iname of one kernel and a variable of another");
            }
            self.variables.insert(name, variable);
        }
        let added: Vec<_> = other.arguments.into_iter().filter(|name| !self.arguments.contains(name)).collect();
        self.arguments.extend(added);
        other.tags.iter().try_for_each(|(iname, tag)| self.tag_iname(iname, Some(*tag), false))?;
        self.slabs.extend(other.slabs);
        self.priorities
            .extend(other.priorities.into_iter().filter(|order| !self.priorities.contains(order)).collect::<Vec<_>>());
        self.settings.silenced.extend(other.settings.silenced);
        self.rules.extend(other.rules);
        self.instructions.extend(other.instructions);
        Ok(())
    }
}

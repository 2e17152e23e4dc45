//! Keeps in a temporary the values of a rule, or the elements of an array, that some inames sweep over.
//!
//! ```text
//! for i, j                        add_prefetch(knl, "b", ["j"])      b_fetch[b_dim_0] = b[b_dim_0]
//!   out[i, j] = a[i]*b[j]                     =>                     for i, j
//!                                                                      out[i, j] = a[i]*b_fetch[j]
//! ```

use std::collections::BTreeSet;

use terrace_ir::Result;

use super::footprint::{Footprint, Staging};
use super::rules::{fetch_rule, invoked};
use crate::bail;
use crate::loopy::access::{Site, sites};
use crate::loopy::expr::{Expr, Head, Name};
use crate::loopy::kernel::{Action, Instruction, Kernel, unknown};
use crate::loopy::order::Order;

impl Kernel {
    /// `add_prefetch`. `array` may be tagged.
    pub(in crate::loopy) fn prefetch(
        &mut self,
        array: &Expr,
        rule: Option<Name>,
        staging: &Staging,
        chosen: &[usize],
    ) -> Result {
        let tag = if let Head::Tagged(tag) = array.head() { Some(tag) } else { None };
        let Some(name) = array.variable() else { bail!("`{array}` is not an array") };
        let (variable, stem) = (self.variable(name)?, tag.map_or(name.to_string(), |tag| format!("{name}_{tag}")));
        let axis = |axis: usize| {
            format!("{stem}_dim_{}", variable.axis_names.get(axis).map_or(axis.to_string(), Name::to_string))
        };
        let parameters = (0..variable.rank()).map(|own| self.new_name(None, &axis(own))).collect::<Result<_>>()?;
        let temporary = Some(self.new_name(staging.temporary.clone(), &format!("{stem}_fetch"))?);
        let (rule, dtype) = (self.new_name(rule, &format!("{stem}_fetch_rule"))?, variable.dtype);
        let reads = self.expanded()?.accesses().remove(name).unwrap_or_default();
        if reads.iter().all(|site| site.is_write) {
            bail!("no instruction reads `{array}`");
        }
        // In `a[i, :]`, whatever the uses have for the slice is swept too.
        let sliced = |site: &Site| {
            array.parts().iter().zip(site.subscripts().to_vec()).filter(|(own, _)| *own.head() == Head::Slice)
        };
        let swept = reads
            .iter()
            .flat_map(sliced)
            .flat_map(|(_, subscript)| subscript.names())
            .filter(|name| self.home(name).is_some());
        let sweep = staging.sweep.iter().cloned().chain(swept).collect();
        self.extract_rule(&rule, fetch_rule(name, tag, parameters, &staging.loc), chosen)?;
        self.precompute(&rule, None, &Staging { temporary, dtype, sweep, ..staging.clone() }, chosen)
    }

    /// Computes the values of a rule once, before the instructions that use them.
    pub(in crate::loopy) fn precompute(
        &mut self,
        name: &Name,
        tag: Option<&Name>,
        staging: &Staging,
        chosen: &[usize],
    ) -> Result {
        let mut rule = self.rules.get(name).ok_or_else(|| unknown("rule", name, self.rules.keys()))?.clone();
        self.expand_rules_in(chosen, &(&self.rules_that_reach(std::slice::from_ref(name)) - &[name.clone()].into()))?;
        let used = |expr: &Expr| {
            match (expr.head(), tag) {
                (Head::Tagged(own), Some(tag)) if own == tag => Some(expr.parts()[0].clone()),
                (_, Some(_)) => None,
                (_, None) => Some(expr.clone()),
            }
            .filter(|call| invoked(call) == Some(name))
        };

        // An iname that is swept, and that the rule names itself, is one more argument.
        let mut probe = self.clone();
        let call = Expr::new(Head::Call(name.clone()), rule.parameters.iter().map(|_| Expr::int(0)));
        probe.instructions = vec![Instruction::new(name.clone(), Vec::new(), call, &rule.loc)];
        let read = probe.expanded()?.instructions[0].read();
        let implicit: Vec<_> = staging.sweep.iter().filter(|&iname| read.contains(iname)).cloned().collect();
        if !implicit.is_empty() {
            probe.instructions[0].value = Expr::new(Head::Call(name.clone()), rule.parameters.iter().map(Expr::name));
            rule.body = probe.expanded()?.instructions[0].value.clone();
            rule.parameters.extend(implicit.iter().cloned());
        }
        let indices =
            |call: &Expr| call.parts().iter().cloned().chain(implicit.iter().map(Expr::name)).collect::<Vec<_>>();

        let found = chosen.iter().flat_map(|&own| sites(own, &self.instructions[own], &|expr| used(expr).is_some()));
        let uses: Vec<_> = found.filter_map(|site| Some((indices(&used(&site.expr)?), site))).collect();
        if uses.is_empty() || uses.iter().any(|(indices, _)| indices.len() != rule.parameters.len()) {
            bail!("no instruction invokes `{name}` as it is defined");
        }
        let within = &self.implied_inames(&read) | &read;
        if let Some(iname) = staging.sweep.iter().find(|&iname| within.contains(iname) && !read.contains(iname)) {
            bail!("`{name}` reads a temporary that changes with `{iname}`, so that cannot be swept");
        }
        let mut names = self.fresh_names();
        let stem = |own: &Name| if self.has_name(own) { names.fresh(own).into() } else { own.clone() };
        let stems: Vec<_> = rule.parameters.iter().map(stem).collect();
        let temporary = self.new_name(staging.temporary.clone(), &format!("{name}_0"))?;
        let footprint = self.add_footprint(temporary, &uses, &stems, within, staging)?;

        let value =
            rule.body.substitute(&rule.parameters.iter().cloned().zip(footprint.indices()).collect::<Vec<_>>())?;
        let id = self.new_id(staging.id.clone(), name)?;
        let mut fill = footprint.instruction(id.clone(), footprint.element(&footprint.indices()), value, &staging.loc);
        let users: BTreeSet<_> = uses.iter().map(|(_, site)| site.instruction).collect();
        fill.dependencies = self.needed_before(&users, &read)?;
        for &user in &users {
            let mut replace = |part: Expr| Ok(used(&part).map_or(part, |call| footprint.element(&indices(&call))));
            self.instructions[user].change_reads(&mut |expr| expr.rewrite(&mut replace))?;
            self.instructions[user].dependencies.insert(id.clone());
        }
        self.instructions.insert(uses[0].1.instruction, fill);
        self.remove_unused_rules();
        Ok(())
    }

    /// `buffer_array`. In the two expressions, `base` is the array's element and `buffer` is the temporary's.
    pub(in crate::loopy) fn buffer_array(
        &mut self,
        name: &Name,
        [load, store]: [Option<Expr>; 2],
        staging: &Staging,
        chosen: &[usize],
    ) -> Result {
        let (dtype, rank) = self.variable(name).map(|variable| (variable.dtype, variable.rank()))?;
        let reading: Vec<_> =
            self.rules.iter().filter(|(_, rule)| rule.body.mentions(name)).map(|(own, _)| own.clone()).collect();
        self.expand_rules_in(chosen, &self.rules_that_reach(&reading))?;
        let is_access = |expr: &Expr| *expr.head() == Head::Variable(name.clone());
        let found = chosen.iter().flat_map(|&own| sites(own, &self.instructions[own], &is_access));
        let uses: Vec<_> = found.map(|site| (site.expr.parts().to_vec(), site)).collect();
        let users: BTreeSet<_> = uses.iter().map(|(_, site)| site.instruction).collect();
        let (Some(&first), Some(&last)) = (users.first(), users.last()) else { bail!("no instruction uses `{name}`") };
        let temporary = self.new_name(staging.temporary.clone(), &format!("{name}_buf"))?;
        let stems = |verb: &str| {
            (0..rank).map(|axis| self.new_name(None, &format!("{name}_{verb}_dim_{axis}"))).collect::<Result<Vec<_>>>()
        };
        let (load_stems, store_stems) = (stems("init")?, stems("store")?);
        let staging = &Staging { dtype, ..staging.clone() };

        let ids = |chosen: &mut dyn Iterator<Item = usize>| {
            chosen.map(|own| self.instructions[own].id.clone()).collect::<BTreeSet<_>>()
        };
        let (user_ids, writer_ids) = (
            ids(&mut users.iter().copied()),
            ids(&mut uses.iter().filter(|(_, site)| site.is_write).map(|(_, site)| site.instruction)),
        );
        let copy = |footprint: &Footprint, given: Option<Expr>, usual: &str| {
            let [base, buffer] = [Expr::element(name, footprint.indices()), footprint.element(&footprint.indices())];
            let value = given.unwrap_or(Expr::name(&usual.into()));
            Ok::<_, terrace_ir::Error>((
                value.substitute(&[("base".into(), base.clone()), ("buffer".into(), buffer.clone())])?,
                base,
                buffer,
            ))
        };
        let footprint = self.add_footprint(temporary.clone(), &uses, &load_stems, BTreeSet::new(), staging)?;
        let (value, _, buffer) = copy(&footprint, load, "base")?;
        let mut fill = footprint.instruction(self.new_id(None, &format!("init_{name}"))?, buffer, value, &staging.loc);
        fill.dependencies = self.needed_before(&users, &[name.clone()].into())?;
        for &user in &users {
            let mut replace = |part: Expr| Ok(if is_access(&part) { footprint.element(part.parts()) } else { part });
            self.instructions[user].change(&mut |expr| expr.rewrite(&mut replace))?;
            self.instructions[user].dependencies.insert(fill.id.clone());
        }
        if !writer_ids.is_empty() {
            let footprint = self.add_footprint(temporary, &uses, &store_stems, BTreeSet::new(), staging)?;
            let (value, base, _) = copy(&footprint, store, "buffer")?;
            let mut drain =
                footprint.instruction(self.new_id(None, &format!("store_{name}"))?, base, value, &staging.loc);
            let order = Order::of(&[&self.instructions[..], std::slice::from_ref(&fill)].concat())?;
            for position in (0..self.instructions.len())
                .filter(|&own| !users.contains(&own) && !users.iter().any(|&user| order.depends(user, own)))
            {
                let own = &mut self.instructions[position];
                own.dependencies.extend((!own.dependencies.is_disjoint(&user_ids)).then(|| drain.id.clone()));
            }
            drain.dependencies = user_ids;
            self.instructions.insert(last + 1, drain);
        }
        self.instructions.insert(first, fill);
        Ok(())
    }

    pub(in crate::loopy) fn new_id(&self, asked: Option<Name>, usual: &str) -> Result<Name> {
        let is_taken = |id: &str| self.instructions.iter().any(|own| *own.id == *id);
        match asked {
            Some(id) if is_taken(&id) => bail!("the id `{id}` is already in use"),
            Some(id) => Ok(id),
            None if is_taken(usual) => self.new_name(None, usual),
            None => Ok(usual.into()),
        }
    }

    /// The barriers and the writers of some variables that come before some instructions, and after none of them.
    fn needed_before(&self, users: &BTreeSet<usize>, read: &BTreeSet<Name>) -> Result<BTreeSet<Name>> {
        let order = Order::of(&self.instructions)?;
        let mut needed = BTreeSet::new();
        for earlier in users.iter().flat_map(|&user| order.before(user)).filter(|earlier| !users.contains(earlier)) {
            let own = &self.instructions[earlier];
            let is_writer = own.written().any(|name| read.contains(name));
            match users.iter().any(|&user| order.depends(earlier, user)) {
                true if is_writer => {
                    return own
                        .error("this changes what is to be kept between two of its uses: choose some with `within`");
                }
                false if is_writer || matches!(own.action, Action::Barrier(_)) => _ = needed.insert(own.id.clone()),
                _ => {}
            }
        }
        Ok(needed)
    }
}

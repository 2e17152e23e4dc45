//! Keeps in a temporary the elements of an array that some inames sweep over.
//!
//! ```text
//! for i, j                        add_prefetch(knl, "b", ["j"])      b_fetch[b_dim_0] = b[b_dim_0]
//!   out[i, j] = a[i]*b[j]                     =>                     for i, j
//!                                                                      out[i, j] = a[i]*b_fetch[j]
//! ```

use std::collections::BTreeSet;

use terrace_ir::Result;

use super::footprint::{Footprint, Staging};
use super::rules::fetch_rule;
use crate::bail;
use crate::loopy::access::sites;
use crate::loopy::expr::{Expr, Head, Name};
use crate::loopy::kernel::{Action, Kernel};
use crate::loopy::order::Order;
use crate::loopy::print::joined;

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
        let mut names = self.fresh_names();
        let parameters = variable.axis_labels().iter().map(|axis| names.fresh(&format!("{stem}_dim_{axis}"))).collect();
        let temporary = Some(self.new_name(staging.temporary.clone(), &format!("{stem}_fetch"))?);
        let (rule, dtype) = (self.new_name(rule, &format!("{stem}_fetch_rule"))?, variable.dtype);
        let element = if tag.is_some() { &array.parts()[0] } else { array };
        let given = (!element.parts().is_empty()).then(|| element.parts().to_vec());
        let whole = |(index, size): (&Expr, &Option<Expr>)| match (index.head(), index.parts(), size) {
            (Head::Slice(1), [start], Some(size)) => Expr::new(Head::Slice(1), [start.clone(), size.clone()]),
            _ => index.clone(),
        };
        let footprint = given.iter().chain(&staging.footprint).map(|indices| match indices.len() == variable.rank() {
            true => Ok(indices.iter().zip(variable.sizes()).map(whole).collect()),
            false => bail!("`{name}` is {variable}, so it has no part `[{}]`", joined(indices, ", ")),
        });
        let staging = Staging { temporary, dtype, footprint: footprint.collect::<Result<_>>()?, ..staging.clone() };
        if self.expanded()?.accesses().remove(name).unwrap_or_default().iter().all(|site| site.is_write) {
            bail!("no instruction reads `{array}`");
        }
        self.extract_rule(&rule, fetch_rule(name, tag, parameters, &staging.loc), chosen)?;
        self.precompute(&rule, None, &staging, chosen)?;
        self.expand_rule(&rule)
    }

    /// `buffer_array`. In the two expressions, `base` is the array's element and `buffer` is the temporary's.
    pub(in crate::loopy) fn buffer_array(
        &mut self,
        name: &Name,
        [load, store]: [Option<Expr>; 2],
        staging: &Staging,
        chosen: &[usize],
    ) -> Result {
        let (dtype, axes) = self.variable(name).map(|variable| (variable.dtype, variable.axis_labels()))?;
        self.expand_readers(std::slice::from_ref(name), chosen)?;
        let is_access = |expr: &Expr| *expr.head() == Head::Variable(name.clone());
        let found = chosen.iter().flat_map(|&own| sites(own, &self.instructions[own], &is_access));
        let uses: Vec<_> = found.map(|site| (site.expr.parts().to_vec(), site)).collect();
        let users: BTreeSet<_> = uses.iter().map(|(_, site)| site.instruction).collect();
        let (Some(&first), Some(&last)) = (users.first(), users.last()) else { bail!("no instruction uses `{name}`") };
        let temporary = self.new_name(staging.temporary.clone(), &format!("{name}_buf"))?;
        let mut names = self.fresh_names();
        let [load_stems, store_stems] = ["init", "store"]
            .map(|verb| Vec::from_iter(axes.iter().map(|axis| names.fresh(&format!("{name}_{verb}_{axis}")))));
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
        fill.dependencies = self.needed_before(&users, &(&footprint.needs(self) | &[name.clone()].into()))?;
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
        self.assign_automatic_axes()
    }

    /// The barriers and the writers of some variables that come before some instructions, and after none of them.
    pub(super) fn needed_before(&self, users: &BTreeSet<usize>, read: &BTreeSet<Name>) -> Result<BTreeSet<Name>> {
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

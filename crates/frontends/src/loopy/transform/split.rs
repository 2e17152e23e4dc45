//! Makes two inames of one, one of several, or some of as many others.
//!
//! ```text
//! { [i] : 0 <= i < n }    split_iname(knl, "i", 4)    { [i_outer, i_inner] : 0 <= i_inner < 4 and 0 <= i_inner + 4i_outer < n }
//! out[i] = a[i]                     =>                out[i_inner + 4*i_outer] = a[i_inner + 4*i_outer]
//! ```

use std::collections::BTreeSet;

use terrace_ir::Result;
use terrace_polyhedra::{Affine, Condition, Set, Term};

use crate::bail;
use crate::loopy::domains::{Decided, Span, span};
use crate::loopy::expr::{Expr, Head, Name, Reducer};
use crate::loopy::kernel::{Kernel, Tag};
use crate::tirx::tree::BinaryOp;

/// What a split makes. Each pair is for the outer iname and the inner.
#[derive(Clone, Default)]
pub struct Split {
    pub names: [Option<Name>; 2],
    pub tags: [Option<Tag>; 2],
    pub slabs: [i64; 2],
    /// Whether the outer iname has the fixed length, as for `chunk_iname`, and not the inner.
    pub is_chunked: bool,
    pub may_be_tagged: bool,
}

impl Kernel {
    pub(in crate::loopy) fn split_iname(
        &mut self,
        iname: &Name,
        length: i64,
        split: &Split,
        chosen: &[usize],
    ) -> Result {
        self.check_iname(iname)?;
        let tag = self.tag(iname);
        if length < 1 {
            bail!("the length of a split must be positive");
        }
        if let Some(tag) = tag.filter(|_| !split.may_be_tagged) {
            bail!("`{iname}` is tagged `{tag}`, so it cannot be split");
        }
        let outer = self.new_name(split.names[0].clone(), &format!("{iname}_outer"))?;
        let inner = self.new_name(split.names[1].clone(), &format!("{iname}_inner"))?;
        if outer == inner {
            bail!("the two inames of a split cannot both be called `{outer}`");
        }
        let Some(old) = self.isolate(std::slice::from_ref(iname), chosen)? else { return Ok(()) };
        let (fixed, free) = if split.is_chunked { (&outer, &inner) } else { (&inner, &outer) };
        let mut value = Affine::variable(fixed) + Affine::variable(free) * length;
        let mut index = Expr::from(&value);
        if split.is_chunked {
            // The chunks have the lengths that dealing the values out in turn would give, but each is a run of them.
            let Span { start, length: count } = self.box_side(&old[0])?;
            let [least, longer] = [count.clone().floor_div(length), count.modulo(length)].map(|own| Expr::from(&own));
            let before = Expr::name(&outer).index(BinaryOp::Mul, least).index(
                BinaryOp::Add,
                match longer.as_int() {
                    Some(0) => longer,
                    _ => Expr::name(&outer).binary(BinaryOp::Min, longer),
                },
            );
            index = Expr::from(&(start.clone() + Affine::variable(&inner))).index(BinaryOp::Add, before);
            value = value + start;
        }
        let (home, bounds) =
            (self.check_iname(&old[0])?, crate::loopy::domains::below(fixed, Affine::constant(length)));
        self.tags.remove(&old[0]);
        self.slabs.remove(&old[0]);
        self.reindex(&old, &[outer.clone(), inner.clone()], &[(old[0].clone(), index)], &|set| {
            Ok(set.substitute(&old[0], &value))
        })?;
        self.domains[home].set = bounds.intersect(&self.domains[home].set).decided()?;
        self.slabs.extend((split.slabs != [0, 0]).then(|| (outer.clone(), split.slabs)));
        [outer, inner].iter().zip(split.tags).try_for_each(|(own, new)| self.tag_iname(own, new.or(tag), false))
    }

    /// The values of an iname that no other bounds or is bounded by.
    fn box_side(&self, iname: &Name) -> Result<Span> {
        let (side, all) = (self.span(iname)?, self.constraints([iname])?);
        let rest = all.project_out(&|name| *name == **iname).decided()?;
        let offset = Affine::variable(iname) - side.start.clone();
        let filled = Set::of([Condition::NonNegative(offset.clone()), Condition::less(offset, side.length.clone())]);
        let is_parent = self.domains.iter().any(|domain| !domain.inames.contains(iname) && domain.set.uses(iname));
        if is_parent || !filled.intersect(&rest).and_then(|filled| filled.is_subset(&all)).decided()? {
            bail!("`{iname}` cannot be cut into chunks, since its domain is not a box");
        }
        Ok(side)
    }

    /// Makes one iname of several, of which the last varies fastest.
    pub(in crate::loopy) fn join_inames(
        &mut self,
        inames: &[Name],
        name: Option<Name>,
        tag: Option<Tag>,
        chosen: &[usize],
    ) -> Result {
        let homes = inames.iter().map(|iname| self.check_iname(iname)).collect::<Result<Vec<_>>>()?;
        if inames.is_empty()
            || (1..inames.len()).any(|own| homes[own] != homes[0] || inames[..own].contains(&inames[own]))
        {
            bail!("the inames of a join must be different ones of the same domain");
        }
        let joined = self.new_name(name, &inames.iter().rev().cloned().collect::<Vec<_>>().join("_and_"))?;
        for own in chosen.iter().map(|&position| &self.instructions[position]) {
            let is_partial = |expr: &Expr| {
                (1..inames.len()).contains(&expr.bound().iter().filter(|iname| inames.contains(iname)).count())
            };
            if own.expressions().any(|expr| expr.any(&is_partial)) {
                return own.error("a reduction must be over all the inames of a join, or over none");
            }
            if (1..inames.len()).contains(&inames.iter().filter(|iname| own.inames.contains(*iname)).count()) {
                return own.error("an instruction must be within all the inames of a join, or within none");
            }
        }
        let Some(old) = self.isolate(inames, chosen)? else { return Ok(()) };
        let (mut rest, mut values) = (Affine::variable(&joined), Vec::new());
        for (position, iname) in old.iter().enumerate().rev() {
            let found = span(&self.constraints([iname])?, &Affine::variable(iname), &|name| self.is_parameter(name))?;
            match (
                position,
                found.and_then(|own| Some((own.length.as_constant().or((position == 0).then_some(1))?, own.start))),
            ) {
                (0, Some((_, start))) => values.push((iname.clone(), start + rest.clone())),
                (_, Some((length, start))) => {
                    values.push((iname.clone(), start + rest.clone().modulo(length.max(1))));
                    rest = rest.floor_div(length.max(1));
                }
                _ => bail!("`{}` must have a constant length to be joined", inames[position]),
            }
            self.tags.remove(iname);
            self.slabs.remove(iname);
        }
        let change = |set: &Set| {
            values.iter().fold(set.clone(), |set, (iname, value)| set.substitute(iname, value)).simplify().decided()
        };
        let indices: Vec<_> = values.iter().map(|(iname, value)| (iname.clone(), Expr::from(value))).collect();
        self.reindex(&old, std::slice::from_ref(&joined), &indices, &change)?;
        self.tag_iname(&joined, tag, false)
    }

    /// Puts new inames in the place of old ones. Each equation is an expression that is zero, and settles one of the old.
    pub(in crate::loopy) fn map_inames(&mut self, old: &[Name], new: &[Name], equations: &[Expr]) -> Result {
        let homes = old.iter().map(|iname| self.check_iname(iname)).collect::<Result<BTreeSet<_>>>()?;
        new.iter().try_for_each(|iname| self.new_name(Some(iname.clone()), "").map(drop))?;
        if homes.len() != 1
            || BTreeSet::from_iter(old.iter().chain(new)).len() != 2 * equations.len()
            || old.len() != new.len()
        {
            bail!("this takes inames of one domain, and as many new inames and equations");
        }
        let mut values = Vec::<(Name, Affine)>::new();
        for equation in equations {
            equation
                .names()
                .iter()
                .filter(|name| !new.contains(name) && !self.is_parameter(name))
                .try_for_each(|name| self.check_iname(name).map(drop))?;
            let is_linear = |own: &Affine| own.terms().iter().all(|(term, _)| matches!(term, Term::Variable(_)));
            let rest = equation
                .affine()
                .filter(is_linear)
                .map(|own| values.iter().fold(own, |own, (iname, value)| own.substitute(iname, value)));
            let solve = |iname: &Name| {
                let slope = rest.as_ref()?.coefficient(iname);
                let value = Affine::variable(iname) - rest.clone()? * slope;
                (slope.abs() == 1).then(|| (iname.clone(), value))
            };
            let Some((iname, value)) = old.iter().find_map(solve) else {
                bail!("`{equation} = 0` cannot be solved for an old iname")
            };
            values.iter_mut().for_each(|(_, earlier)| *earlier = earlier.substitute(&iname, &value));
            values.push((iname, value));
        }
        let graph =
            Set::of(values.iter().map(|(iname, value)| Condition::equal(Affine::variable(iname), value.clone())));
        let reached = graph.project_out(&|name| new.iter().any(|own| **own == *name)).decided()?;
        if !self.constraints(old)?.is_subset(&reached).decided()? {
            bail!("these equations leave out some values of the old inames");
        }
        let needed = Vec::from_iter(graph.variables().into_iter().filter(|name| self.home(name).is_some()));
        for own in self.instructions.iter().filter(|own| old.iter().any(|iname| own.uses_iname(iname))) {
            if let Some(iname) = needed.iter().find(|iname| !own.uses_iname(iname)) {
                return own.error(format_args!("`{}` is not within `{iname}`, which the new inames depend on", own.id));
            }
        }
        self.tags.retain(|iname, _| !old.contains(iname));
        self.slabs.retain(|iname, _| !old.contains(iname));
        let indices: Vec<_> = values.iter().map(|(iname, value)| (iname.clone(), Expr::from(value))).collect();
        self.reindex(old, new, &indices, &|set| {
            Ok(values.iter().fold(set.clone(), |set, (iname, value)| set.substitute(iname, value)))
        })
    }

    /// Inames that only some instructions use: these, or else copies. Gives `None` if they do not use any.
    fn isolate(&mut self, inames: &[Name], chosen: &[usize]) -> Result<Option<Vec<Name>>> {
        match self.has_other_users(inames, chosen) {
            false => Ok(Some(inames.to_vec())),
            true if !chosen.iter().any(|&own| inames.iter().any(|iname| self.instructions[own].uses_iname(iname))) => {
                Ok(None)
            }
            true => self.duplicate_inames(inames, &[], "", chosen).map(Some),
        }
    }

    /// Makes a reduction over some inames the inner or the outer of two.
    pub(in crate::loopy) fn split_reductions(&mut self, inames: &[Name], is_inward: bool, chosen: &[usize]) -> Result {
        inames.iter().try_for_each(|iname| self.check_iname(iname).map(drop))?;
        let mut split = |expr: Expr| {
            let &Head::Reduce(reducer, _) = expr.head() else { return Ok(expr) };
            let (inner, outer): (Vec<_>, Vec<_>) =
                expr.bound().iter().cloned().partition(|own| inames.contains(own) == is_inward);
            if matches!(reducer, Reducer::ArgMin | Reducer::ArgMax) && !inner.is_empty() && !outer.is_empty() {
                bail!("splitting `{}` is not supported", reducer.name());
            }
            let nest = |parts: Vec<Expr>, own: Vec<Name>| {
                if own.is_empty() { parts } else { vec![Expr::new(Head::Reduce(reducer, own), parts)] }
            };
            Ok(Expr::several([inner, outer].into_iter().fold(expr.parts().to_vec(), nest)))
        };
        chosen.iter().try_for_each(|&position| self.instructions[position].change(&mut |expr| expr.rewrite(&mut split)))
    }
}

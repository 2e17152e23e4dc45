//! Linearises a kernel: nests its instructions in loops, each entered once, in an order that keeps their dependencies.

use std::collections::{BTreeMap, BTreeSet};

use terrace_ir::{MAX_NESTING, Result};

use super::expr::Name;
use super::kernel::{Action, Kernel, Space};
use super::order::{Order, sort};
use crate::bail;
use crate::tirx::tree::Loc;

/// A step of a linearised kernel. Concurrent inames have no loop here.
#[derive(Clone, Debug)]
pub enum Item {
    /// The instruction at this position.
    Run(usize),
    Loop(Name, Vec<Item>),
    Barrier(Space, Loc),
}

impl Item {
    /// The instructions in some items.
    pub fn instructions(items: &[Self]) -> Vec<usize> {
        let own = |item: &Self| match item {
            Self::Run(position) => vec![*position],
            Self::Loop(_, body) => Self::instructions(body),
            Self::Barrier(..) => Vec::new(),
        };
        items.iter().flat_map(own).collect()
    }

    /// Whether it holds a barrier of at least some reach.
    pub fn has_barrier(&self, least: Space) -> bool {
        match self {
            Self::Run(_) => false,
            Self::Loop(_, body) => body.iter().any(|item| item.has_barrier(least)),
            Self::Barrier(space, _) => *space >= least,
        }
    }
}

impl Kernel {
    pub(super) fn linearize(&self, order: &Order) -> Result<Vec<Item>> {
        let nesting = self.preferred_nesting();
        let loops = self.instructions.iter().map(|own| {
            let is_loop =
                |iname: &&Name| own.inames.contains(*iname) && !self.tag(iname).is_some_and(|tag| tag.is_concurrent());
            nesting.iter().copied().filter(is_loop).collect::<Vec<_>>()
        });
        self.arrange(loops.enumerate().collect(), order, 0)
    }

    /// The inames in the order in which they nest where there is a choice: that of the priorities, of the domains that
    /// depend on others, and otherwise of their declaration.
    fn preferred_nesting(&self) -> Vec<&Name> {
        let inames: Vec<_> = self.inames().collect();
        let position = |iname: &Name| inames.iter().position(|own| *own == iname);
        let mut outer = vec![Vec::new(); inames.len()];
        for pair in self.priorities.iter().flat_map(|order| order.windows(2)) {
            if let (Some(first), Some(second)) = (position(&pair[0]), position(&pair[1])) {
                outer[second].push(first);
            }
        }
        let priority = |own: usize| self.priorities.iter().flatten().any(|iname| iname == inames[own]).into();
        let nested: Vec<Vec<_>> = inames
            .iter()
            .zip(&outer)
            .map(|(iname, own)| self.parents(iname).iter().filter_map(position).chain(own.clone()).collect())
            .collect();
        let mut outcome = sort(&nested, priority).or_else(|_| sort(&outer, priority));
        loop {
            match outcome {
                Ok(sorted) => return sorted.into_iter().map(|own| inames[own]).collect(),
                // Priorities are only advice, so one of those that contradict each other is dropped.
                Err(cycle) => outer[cycle[0]].retain(|&other| other != cycle[1 % cycle.len()]),
            }
            outcome = sort(&outer, priority);
        }
    }

    /// Orders the instructions of one loop's body, each with the loops that it has yet to enter.
    fn arrange(&self, members: Vec<(usize, Vec<&Name>)>, order: &Order, depth: usize) -> Result<Vec<Item>> {
        if depth > MAX_NESTING / 2 {
            bail!("this kernel's loops are nested deeper than the limit of {}", MAX_NESTING / 2);
        }
        let mut counts = BTreeMap::<&Name, usize>::new();
        members.iter().flat_map(|(_, loops)| loops).for_each(|iname| *counts.entry(iname).or_default() += 1);
        // A loop is outside those that hold fewer instructions.
        let (mut groups, mut group_of) = (Vec::<(Option<&Name>, Vec<_>)>::new(), BTreeMap::new());
        for (position, mut loops) in members {
            let outermost = loops.iter().rev().copied().max_by_key(|iname| counts[iname]);
            loops.retain(|iname| Some(*iname) != outermost);
            let group =
                outermost.and_then(|_| groups.iter().position(|(own, _)| *own == outermost)).unwrap_or(groups.len());
            if group == groups.len() {
                groups.push((outermost, Vec::new()));
            }
            groups[group].1.push((position, loops));
            group_of.insert(position, group);
        }
        for (outer, members) in &groups {
            let inside = |iname| members.iter().filter(|(_, loops)| loops.contains(iname)).count();
            let inner: BTreeSet<_> = members.iter().flat_map(|(_, loops)| loops).collect();
            if let Some((outer, inner)) = outer.zip(inner.into_iter().find(|iname| inside(iname) < counts[**iname])) {
                let both = members.iter().find(|(_, loops)| loops.contains(inner)).expect("it is in one").0;
                return self.instructions[both].error(format_args!(
                    "this kernel cannot be scheduled: `{}` is within `{outer}` and `{inner}`, but each also has instructions without the other, so neither loop can nest in the other. `duplicate_inames` gives an instruction a loop of its own",
                    self.instructions[both].id
                ));
            }
        }
        // An order that passes through an instruction outside this loop is a cycle further out.
        let needs = groups.iter().enumerate().map(|(group, (_, members))| {
            let earlier =
                members.iter().flat_map(|(position, _)| &order.direct[*position]).filter_map(|own| group_of.get(own));
            earlier.copied().filter(|&other| other != group).collect::<BTreeSet<_>>().into_iter().collect()
        });
        let priority =
            |group: usize| groups[group].1.iter().map(|(own, _)| self.instructions[*own].priority).max().unwrap_or(0);
        let sorted = sort(&needs.collect::<Vec<_>>(), priority).or_else(|cycle| {
            let at = cycle.iter().position(|&group| groups[group].0.is_some()).unwrap_or(0);
            let (iname, between) = (groups[cycle[at]].0.map_or("", |own| own), &self.instructions[groups[cycle[(at + 1) % cycle.len()]].1[0].0]);
            between.error(format_args!(
                "this kernel cannot be scheduled: `{}` is not within `{iname}`, but must come after one part of that loop and before another. `duplicate_inames` gives an instruction a loop of its own",
                between.id
            ))
        })?;
        let mut items = Vec::new();
        for (iname, members) in sorted.into_iter().map(|group| std::mem::take(&mut groups[group])) {
            let (position, own) = (members[0].0, &self.instructions[members[0].0]);
            items.extend(match (iname, own.action) {
                (Some(iname), _) => Some(Item::Loop(iname.clone(), self.arrange(members, order, depth + 1)?)),
                (_, Action::Barrier(space)) => Some(Item::Barrier(space, own.loc.clone())),
                (_, Action::Nothing) => None,
                _ => Some(Item::Run(position)),
            });
        }
        Ok(items)
    }
}

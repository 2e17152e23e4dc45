//! Settles what follows from the tags of inames: the axes of `l.auto`, where temporaries live, and which need a copy for each lane.

use std::collections::{BTreeMap, BTreeSet};

use terrace_ir::Result;

use crate::loopy::expr::{Expr, Name};
use crate::loopy::kernel::{Instruction, Kernel, Space, Tag};
use crate::loopy::transform::Split;

impl Kernel {
    /// Those of an instruction's inames whose tags pass a test.
    pub(in crate::loopy) fn tagged(&self, instruction: &Instruction, test: impl Fn(Tag) -> bool) -> Vec<Name> {
        instruction.inames.iter().filter(|iname| self.tag(iname).is_some_and(&test)).cloned().collect()
    }

    /// Gives each `l.auto` iname a local axis that its instructions leave free, the last iname first, and splits it if it
    /// is longer. One for which there is none is a plain loop.
    pub(in crate::loopy) fn assign_automatic_axes(&mut self) -> Result {
        if !self.tags.values().any(|&tag| tag == Tag::Auto) {
            return Ok(());
        }
        let mut sizes = BTreeMap::new();
        for (iname, &tag) in self.tags.iter().filter(|(_, tag)| matches!(tag, Tag::Local(_))) {
            let size = sizes.entry(tag).or_insert(1);
            *size = self.span(iname)?.length.as_constant().unwrap_or(1).max(*size);
        }
        let automatic: Vec<_> = self.inames().filter(|iname| self.tag(iname) == Some(Tag::Auto)).cloned().collect();
        for iname in automatic.into_iter().rev() {
            self.tags.remove(&iname);
            let users = self.instructions.iter().filter(|own| own.uses_iname(&iname));
            // No other work item would see what one puts in private memory.
            let is_private = |name: Name| {
                self.variables.get(&name).is_some_and(|own| own.rank() > 0 && own.space == Some(Space::Private))
            };
            if users.clone().flat_map(Instruction::expressions).flat_map(Expr::names).any(is_private) {
                continue;
            }
            let taken: BTreeSet<_> = users.flat_map(|own| &own.inames).filter_map(|other| self.tag(other)).collect();
            let length = self.span(&iname).ok().and_then(|span| span.length.as_constant());
            match sizes.iter().find(|(tag, _)| !taken.contains(tag)).zip(length) {
                Some(((&tag, &size), length)) if length > size => {
                    let split = Split { tags: [None, Some(tag)], ..Split::default() };
                    self.split_iname(&iname, size, &split, &Vec::from_iter(0..self.instructions.len()))?;
                }
                Some(((&tag, _), _)) => _ = self.tags.insert(iname, tag),
                None => {}
            }
        }
        Ok(())
    }

    /// A temporary is local if the work items of a group each write a part of their own, and global if the groups do.
    pub(super) fn infer_spaces(&mut self) -> Result {
        for name in self.temporaries().filter(|name| self.variables[*name].space.is_none()).cloned().collect::<Vec<_>>()
        {
            let mut space = if self.writers(&name).next().is_some() { Space::Private } else { Space::Global };
            for writer in self.writers(&name) {
                let is_subscript = |iname: &Name| {
                    writer.assignees.iter().any(|own| own.variable() == Some(&name) && own.mentions(iname))
                };
                let (local, group) = (
                    self.tagged(writer, |tag| matches!(tag, Tag::Local(_))),
                    self.tagged(writer, |tag| matches!(tag, Tag::Group(_))),
                );
                // If only some of them are subscripts, the check for races has the word.
                let is_silenced = self.is_silenced(&format!("write_race_local({})", writer.id));
                if local.iter().any(is_subscript) && (local.iter().all(is_subscript) || !is_silenced) {
                    space = space.max(Space::Local);
                }
                if !group.is_empty() && group.iter().all(is_subscript) {
                    space = Space::Global;
                }
            }
            self.variable_mut(&name)?.space = Some(space);
        }
        Ok(())
    }

    /// Each instruction runs through its `ilp` and `vec` inames by itself, so a temporary that passes between two gets
    /// an axis for each.
    pub(super) fn privatize_lanes(&mut self) -> Result {
        let mut lanes: Vec<_> = self.tags.keys().filter(|iname| self.tags[*iname].is_lane()).cloned().collect();
        lanes.sort_by_key(|iname| self.tag(iname));
        let is_own = |name: &&Name| self.variables[*name].space != Some(Space::Global);
        let names: Vec<_> = self.temporaries().filter(is_own).cloned().collect();
        names.iter().try_for_each(|name| self.privatize(name, &lanes))
    }
}

//! Adds barriers, dependencies and inames to instructions, and removes instructions.

use std::collections::BTreeSet;

use terrace_ir::Result;

use crate::bail;
use crate::loopy::expr::{Expr, Name};
use crate::loopy::kernel::{Action, Instruction, Kernel, Space};
use crate::tirx::tree::Loc;

impl Kernel {
    fn ids(&self, chosen: &[usize]) -> Result<BTreeSet<Name>> {
        if chosen.is_empty() {
            bail!("no instruction matches");
        }
        Ok(chosen.iter().map(|&own| self.instructions[own].id.clone()).collect())
    }

    pub(in crate::loopy) fn add_dependencies(&mut self, later: &[usize], earlier: &[usize]) -> Result {
        let ids = self.ids(later).and(self.ids(earlier))?;
        for &position in later {
            let own = &mut self.instructions[position];
            own.dependencies.extend(ids.iter().filter(|id| **id != own.id).cloned());
        }
        Ok(())
    }

    pub(in crate::loopy) fn add_nosync(&mut self, scope: Option<Space>, sources: &[usize], sinks: &[usize]) -> Result {
        let ids = self.ids(sources)?;
        sinks.iter().for_each(|&sink| self.instructions[sink].nosync.extend(ids.iter().map(|id| (id.clone(), scope))));
        Ok(())
    }

    pub(in crate::loopy) fn add_barrier(
        &mut self,
        id: Name,
        scope: Space,
        [before, after]: [&[usize]; 2],
        inames: Vec<Name>,
        loc: &Loc,
    ) -> Result {
        inames.iter().try_for_each(|iname| self.check_iname(iname).map(drop))?;
        let barrier = Instruction::new(id, Vec::new(), Expr::several(Vec::new()), loc);
        let (action, inames) = (Action::Barrier(scope), inames.into_iter().collect());
        let dependencies = if before.is_empty() { BTreeSet::new() } else { self.ids(before)? };
        self.instructions.push(Instruction { action, inames, dependencies, ..barrier });
        self.add_dependencies(after, &[self.instructions.len() - 1])
    }

    /// Puts some instructions within an iname of each hardware axis that they do not use.
    pub(in crate::loopy) fn fill_hardware_axes(&mut self, chosen: &[usize]) -> Result {
        for (iname, &tag) in self.tags.iter().filter(|(_, tag)| tag.is_hardware()) {
            for &position in chosen {
                let own = &mut self.instructions[position];
                if !own.inames.iter().chain(&own.bound_inames()).any(|other| self.tags.get(other) == Some(&tag)) {
                    own.inames.insert(iname.clone());
                    // Work items that write one value to one place do no harm.
                    if !own.written().any(|name| own.read().contains(name)) {
                        self.settings.silenced.push(format!("write_race({})", own.id));
                    }
                }
            }
        }
        Ok(())
    }

    /// What depended on one that is removed gets its dependencies.
    pub(in crate::loopy) fn remove_instructions(&mut self, positions: &[usize]) {
        let mut positions = positions.to_vec();
        positions.sort_unstable();
        for position in positions.into_iter().rev() {
            let removed = self.instructions.remove(position);
            for own in &mut self.instructions {
                own.nosync.retain(|(id, _)| *id != removed.id);
                if own.dependencies.remove(&removed.id) {
                    own.dependencies.extend(removed.dependencies.iter().cloned());
                }
            }
        }
    }
}

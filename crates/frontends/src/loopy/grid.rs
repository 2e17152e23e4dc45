//! The groups and work items that a kernel's hardware inames stand for.

use std::collections::{BTreeMap, BTreeSet};

use terrace_ir::Result;
use terrace_polyhedra::{Affine, Set};

use super::expr::Name;
use super::kernel::{Instruction, Kernel, Tag};

/// The hardware axes that some instructions use.
#[derive(Default)]
pub struct Grid {
    pub axes: BTreeMap<Tag, Axis>,
    /// The value of each hardware iname, in terms of its axis.
    pub inames: BTreeMap<Name, Affine>,
}

/// An axis, which counts from zero.
pub struct Axis {
    pub name: Name,
    /// It is as long as the greatest of these.
    pub lengths: Vec<Affine>,
}

impl Grid {
    pub fn of<'i>(kernel: &Kernel, instructions: impl IntoIterator<Item = &'i Instruction>) -> Result<Self> {
        let mut grid = Self::default();
        for instruction in instructions {
            for iname in kernel.tagged(instruction, Tag::is_hardware) {
                if grid.inames.contains_key(&iname) {
                    continue;
                }
                let (span, tag) = (kernel.span(&iname).map_err(|error| instruction.blame(error))?, kernel.tags[&iname]);
                let name = if span.start == Affine::default() {
                    iname.clone()
                } else {
                    kernel.new_name(None, &format!("{iname}_id"))?
                };
                let axis = grid.axes.entry(tag).or_insert(Axis { name, lengths: Vec::new() });
                let excess = |length: &Affine| (span.length.clone() - length.clone()).as_constant();
                axis.lengths.retain(|length| excess(length).is_none_or(|excess| excess < 0));
                if axis.lengths.iter().all(|length| excess(length).is_none()) {
                    axis.lengths.push(span.length);
                }
                grid.inames.insert(iname, Affine::variable(&axis.name) + span.start);
            }
        }
        Ok(grid)
    }

    /// A set in terms of the axes, and not of some inames on them.
    pub fn translate(&self, set: Set, inames: &BTreeSet<Name>) -> Set {
        self.inames
            .iter()
            .filter(|(iname, _)| inames.contains(*iname))
            .fold(set, |set, (iname, value)| set.substitute(iname, value))
    }

    /// Where along an axis an instruction runs, in terms of its inames, unless it runs everywhere.
    pub fn place(&self, kernel: &Kernel, instruction: &Instruction, tag: Tag) -> Option<Affine> {
        match kernel.tagged(instruction, |own| own == tag).first() {
            Some(iname) => {
                Some(Affine::variable(iname) - (self.inames[iname].clone() - Affine::variable(&self.axes[&tag].name)))
            }
            None => instruction.written().any(|name| kernel.is_shared(name, tag)).then(Affine::default),
        }
    }
}

//! Provenance: the ancestors and descendants of an operation, through all the stages.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use terrace_ir::parse::{Outline, Source};
use terrace_ir::{HashMap, Location, Operation};

use super::Session;
use crate::Module;

/// An operation that the user points at.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Focus {
    /// The one on this line of the source, from 1.
    Line(u32),
    /// This one, in any stage.
    Operation(u32),
}

/// An operation with those that it was made from and those that were made from it.
#[derive(Clone, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
pub struct Family {
    /// All of them, in ascending order.
    pub operations: Vec<u32>,
    /// The line of the source on which the eldest starts.
    pub line: Option<u32>,
    /// How many of them each stage holds.
    pub counts: Vec<usize>,
}

/// Who was made from whom.
pub(super) struct Tree {
    /// The parent of each operation, which is always older.
    parents: Vec<Option<u32>>,
    /// The source's operations and their lines. One comes after those inside it.
    lines: Vec<(Operation, Range<u32>)>,
}

impl Session {
    /// The family of an operation, which is empty if there is none there.
    pub fn family(&self, focus: Focus) -> Family {
        let modules = self.modules.borrow_dependent();
        let Tree { parents, lines } = self.tree.get_or_init(|| self.tree());
        let chosen = match focus {
            Focus::Line(line) => lines.iter().find(|(_, lines)| lines.contains(&line)).and_then(|(op, lines)| {
                // The lines between those of a loop or a function that hold no operation are comments or blank.
                (op.regions(&modules.first()?.ir).is_empty() || line == lines.start).then_some(op.index())
            }),
            Focus::Operation(index) => Some(index as usize),
        };
        let Some(chosen) = chosen.filter(|&chosen| chosen < parents.len()) else { return Family::default() };

        let mut is_member = vec![false; parents.len()];
        for index in chosen..parents.len() {
            is_member[index] = index == chosen || parents[index].is_some_and(|parent| is_member[parent as usize]);
        }
        let ancestors = std::iter::successors(Some(chosen), |&index| parents[index].map(|parent| parent as usize));
        let eldest = ancestors.inspect(|&index| is_member[index] = true).last();
        let count = |module: &Module| module.root.preorder(&module.ir).filter(|op| is_member[op.index()]).count();
        Family {
            operations: (0..).zip(&is_member).filter_map(|(index, is_member)| is_member.then_some(index)).collect(),
            line: lines.iter().find(|(op, _)| Some(op.index()) == eldest).map(|(_, lines)| lines.start),
            counts: modules.iter().map(|module| count(module)).collect(),
        }
    }

    fn tree(&self) -> Tree {
        let modules = self.modules.borrow_dependent();
        let (Some(first), Some(last)) = (modules.first(), modules.last()) else {
            return Tree { parents: Vec::new(), lines: Vec::new() };
        };
        // An operation that was built from nothing may still have been given the location of one in the source.
        let by_location: HashMap<Location, Operation> =
            first.root.postorder(&first.ir).into_iter().map(|op| (op.location(&first.ir), op)).collect();
        let parent = |op: Operation| {
            let location = Some(op.location(&last.ir)).filter(|&location| location != Location::UNKNOWN);
            let namesake = location.filter(|_| op.index() >= first.ir.operation_capacity()).and_then(|at| by_location.get(&at));
            op.origin(&last.ir).or(namesake.copied()).filter(|&parent| parent != first.root).map(|parent| parent.index() as u32)
        };
        // Locations cannot give the lines, since a text may say that its operations come from elsewhere.
        let mut lines = Outline::new(first.ir.ctx, Source::new("", &self.source)).operations;
        lines.retain(|&(op, _)| op != first.root);
        Tree { parents: last.ir.all_operations().map(parent).collect(), lines }
    }
}

//! Provenance: the ancestors and descendants of an operation, through all the stages.

use serde::{Deserialize, Serialize};
use terrace_frontends::{Statement, jaxpr};
use terrace_ir::parse::{Outline, Source};
use terrace_ir::{Context, HashMap, Location, Operation};

use super::Session;
use crate::{Language, Module};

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
    /// How a front end translated that line, as headings and texts.
    pub facts: Vec<(String, String)>,
    /// How many of them each stage holds.
    pub counts: Vec<usize>,
}

/// Who was made from whom.
pub(super) struct Tree {
    /// The parent of each operation, which is always older.
    parents: Vec<Option<u32>>,
    statements: Vec<Statement>,
}

impl Session {
    /// The family of an operation, which is empty if there is none there.
    pub fn family(&self, focus: Focus) -> Family {
        let modules = self.modules.borrow_dependent();
        let Tree { parents, statements } = self.tree.get_or_init(|| self.tree());
        let (statement, chosen) = match focus {
            Focus::Line(line) => match statements.iter().find(|statement| statement.lines.contains(&line)) {
                Some(statement) => (Some(statement), statement.operations.clone()),
                None => return Family::default(),
            },
            Focus::Operation(index) if (index as usize) < parents.len() => (None, index as usize..index as usize + 1),
            Focus::Operation(_) => return Family::default(),
        };

        let mut is_member = vec![false; parents.len()];
        for index in chosen.start..parents.len() {
            is_member[index] =
                chosen.contains(&index) || parents[index].is_some_and(|parent| is_member[parent as usize]);
        }
        let ancestors =
            std::iter::successors(chosen.clone().next(), |&index| parents[index].map(|parent| parent as usize));
        let eldest = ancestors.inspect(|&index| is_member[index] = true).last();
        let statement = statement
            .or_else(|| statements.iter().find(|own| eldest.is_some_and(|eldest| own.operations.contains(&eldest))));
        let count = |module: &Module| module.root.preorder(&module.ir).filter(|op| is_member[op.index()]).count();
        Family {
            operations: (0..).zip(&is_member).filter_map(|(index, is_member)| is_member.then_some(index)).collect(),
            line: statement.map(|statement| statement.lines.start),
            facts: statement.map_or(Vec::new(), |statement| statement.facts.clone()),
            counts: modules.iter().map(|module| count(module)).collect(),
        }
    }

    fn tree(&self) -> Tree {
        let modules = self.modules.borrow_dependent();
        let (Some(first), Some(last)) = (modules.first(), modules.last()) else {
            return Tree { parents: Vec::new(), statements: Vec::new() };
        };
        // An operation that was built from nothing may still have been given the location of one in the source.
        let by_location: HashMap<Location, Operation> =
            first.root.postorder(&first.ir).into_iter().map(|op| (op.location(&first.ir), op)).collect();
        let parent = |op: Operation| {
            let location = Some(op.location(&last.ir)).filter(|&location| location != Location::UNKNOWN);
            let namesake =
                location.filter(|_| op.index() >= first.ir.operation_capacity()).and_then(|at| by_location.get(&at));
            op.origin(&last.ir)
                .or(namesake.copied())
                .filter(|&parent| parent != first.root)
                .map(|parent| parent.index() as u32)
        };
        let statements = (self.settings.statements)(first.ir.ctx, Source::new(&self.source[0], &self.source[1]));
        Tree { parents: last.ir.all_operations().map(parent).collect(), statements }
    }
}

/// Locations cannot give the lines, since a text may say that its operations come from elsewhere.
pub(super) fn of_mlir(ctx: &Context, source: Source) -> Vec<Statement> {
    let Outline { ir, operations, .. } = Outline::new(ctx, source);
    let statement = |(op, lines): (Operation, std::ops::Range<u32>)| {
        // The lines within a loop or a function that hold no operation of their own are comments or blank.
        let lines = if op.regions(&ir).is_empty() { lines } else { lines.start..lines.start + 1 };
        Statement { lines, operations: op.index()..op.index() + 1, facts: Vec::new() }
    };
    operations.into_iter().map(statement).collect()
}

pub(super) fn of_any_language(ctx: &Context, source: Source) -> Vec<Statement> {
    if Language::of(source) != Language::Jaxpr {
        return of_mlir(ctx, source);
    }
    let options = jaxpr::Options { explains: true, ..jaxpr::Options::default() };
    jaxpr::translate(ctx, source, &jaxpr::Registry::standard(), &options)
        .map_or(Vec::new(), |translation| translation.statements)
}

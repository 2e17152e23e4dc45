//! Provenance: the ancestors and descendants of an operation, through all the stages.

use serde::{Deserialize, Serialize};
use terrace_frontends::{Statement, jaxpr};
use terrace_ir::parse::{Outline, Source};
use terrace_ir::{Context, HashMap, Location, Operation};

use super::Session;
use super::script::{line_operation, operation_line};
use crate::{Language, Module};

/// The most lines of one statement that are lit. A tree that was read from JSON may claim any number.
const MOST_LINES: usize = 10_000;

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
#[derive(Default)]
pub(super) struct Lineage {
    /// The parent of each operation, which is always older.
    parents: Vec<Option<u32>>,
    statements: Vec<Statement>,
}

impl Lineage {
    /// The innermost statement on a line, and its copies, as when a loop is unrolled.
    fn statements_on(&self, line: u32) -> impl Iterator<Item = &Statement> {
        let first = self.statements.iter().position(|statement| statement.lines.contains(&line));
        let rest = &self.statements[first.unwrap_or(self.statements.len())..];
        rest.iter().filter(|statement| statement.lines == rest[0].lines)
    }
}

impl Session {
    /// The family of an operation, which is empty if there is none there.
    pub fn family(&self, focus: Focus) -> Family {
        let lineage = self.lineage.get_or_init(|| self.lineage());
        let (Lineage { parents, statements }, is_script) = (lineage, !self.script.drafts.is_empty());
        let (line, operation) = match focus {
            Focus::Line(line) => (Some(line).filter(|_| !self.script.is_second_hand), None),
            Focus::Operation(index) => (operation_line(index), Some(index as usize).filter(|&own| own < parents.len())),
        };
        let mut chosen: Vec<_> = line.map_or(Vec::new(), |line| lineage.statements_on(line).collect());
        // Statements that share a line of MLIR or of a jaxpr are not copies of one another.
        chosen.truncate(if is_script { usize::MAX } else { 1 });

        let mut is_member = vec![false; parents.len()];
        chosen.iter().flat_map(|own| own.operations.clone()).chain(operation).for_each(|own| is_member[own] = true);
        let first = is_member.iter().position(|&is_member| is_member);
        for (index, parent) in parents.iter().enumerate() {
            is_member[index] |= parent.is_some_and(|parent| is_member[parent as usize]);
        }
        let ancestors = std::iter::successors(first, |&index| parents[index].map(|parent| parent as usize));
        let eldest = ancestors.inspect(|&index| is_member[index] = true).last();
        let statement = (chosen.first().copied())
            .or_else(|| statements.iter().find(|own| eldest.is_some_and(|eldest| own.operations.contains(&eldest))));

        // A line may be in a script's stages and yet leave no operation, as that of an unrolled loop does.
        let lines =
            statement.map(|statement| statement.lines.clone()).or(line.map(|line| line..line.saturating_add(1)));
        let is_kin = |op: &u32| operation_line(*op).zip(lines.as_ref()).is_some_and(|(own, all)| all.contains(&own));
        let (mut operations, mut counts) = (Vec::new(), Vec::new());
        operations.extend((0..).zip(&is_member).filter_map(|(index, is_member)| is_member.then_some(index)));
        for draft in &self.script.drafts {
            let is_made_here = draft.line.is_some_and(|line| is_kin(&line_operation(line)));
            counts.push(
                draft.listing().operations.iter().flatten().filter(|op| is_kin(op)).count().max(is_made_here.into()),
            );
        }
        if statement.is_none() && first.is_none() && counts.iter().all(|&count| count == 0) {
            return Family::default();
        }
        operations
            .extend(lines.clone().filter(|_| is_script).into_iter().flatten().take(MOST_LINES).map(line_operation));
        let count = |module: &Module| module.root.preorder(&module.ir).filter(|op| is_member[op.index()]).count();
        counts.extend(self.modules.borrow_dependent().iter().map(|module| count(module)));
        Family {
            operations,
            line: lines.map(|lines| lines.start).filter(|_| !self.script.is_second_hand),
            facts: statement.map_or(Vec::new(), |statement| statement.facts.clone()),
            counts,
        }
    }

    fn lineage(&self) -> Lineage {
        let modules = self.modules.borrow_dependent();
        let (Some(first), Some(last)) = (modules.first(), modules.last()) else { return Lineage::default() };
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
        let (ctx, [file, text]) = (first.ir.ctx, &self.source);
        let statements = match self.script.drafts.is_empty() {
            true => (self.settings.statements)(ctx, Source::new(file, text)),
            false => self.script.translate(ctx, file).map_or(Vec::new(), |translation| translation.statements),
        };
        Lineage { parents: last.ir.all_operations().map(parent).collect(), statements }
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

pub(super) fn of_mlir_or_jaxpr(ctx: &Context, source: Source) -> Vec<Statement> {
    if Language::of(source) != Language::Jaxpr {
        return of_mlir(ctx, source);
    }
    let options = jaxpr::Options { explains: true, ..jaxpr::Options::default() };
    jaxpr::translate(ctx, source, &jaxpr::Registry::standard(), &options)
        .map_or(Vec::new(), |translation| translation.statements)
}

//! The stages of a Python script that come before the IR. Each is translated only if it is run or drawn.
//!
//! These have no operations, so the lines of the script stand for them: see [`line_operation`].

use std::cell::OnceCell;
use std::rc::Rc;

use terrace_frontends::{Form, Statement, Traced, Translation};
use terrace_ir::parse::Source;
use terrace_ir::{Context, Diagnostic, Error, HashSet, Operation, Result};

use super::{Listing, Modules, Session, Stage, StageKind};
use crate::{Language, Module, ReadOptions, history};

/// Sets the numbers of lines apart from those of operations.
const LINE: u32 = 1 << 31;

/// What stands for an operation that comes from a line, from 1. It is greater than any real one.
pub(super) fn line_operation(line: u32) -> u32 {
    LINE | line
}

/// The line that an operation stands for, if it does.
pub(super) fn operation_line(operation: u32) -> Option<u32> {
    operation.checked_sub(LINE)
}

/// How far a script got.
#[derive(Default)]
pub struct Script {
    pub(super) drafts: Vec<Draft>,
    pub(super) shown: Option<usize>,
    pub(super) remarks: Vec<Error>,
    pub(super) failure: Option<Error>,
    /// Whether its lines are those of some other text, as those of a tree that was saved as JSON are.
    pub(super) is_second_hand: bool,
}

/// One of its forms.
pub(super) struct Draft {
    pub stage: Stage,
    /// The line of the script that made it.
    pub line: Option<u32>,
    form: Box<dyn Translatable>,
    listing: OnceCell<Listing>,
    /// Its module, and what stands for each operation in that.
    translation: OnceCell<Result<(Modules, Vec<Option<u32>>)>>,
}

/// A [`Form`], behind a table of methods so that only a session that reads scripts links the front ends.
trait Translatable {
    fn form(&self) -> &Form;
    fn listing(&self) -> Traced;
    fn translate<'c>(&self, ctx: &'c Context, file: &str) -> Result<Translation<'c>>;
}

impl Translatable for Form {
    fn form(&self) -> &Form {
        self
    }

    fn listing(&self) -> Traced {
        Form::listing(self)
    }

    fn translate<'c>(&self, ctx: &'c Context, file: &str) -> Result<Translation<'c>> {
        Form::translate(self, ctx, file)
    }
}

impl Script {
    /// Follows a source, if it is a script.
    pub(super) fn read(source: Source, options: &ReadOptions) -> Option<Self> {
        let history = match options.language_of(source) {
            Language::Tirx | Language::Loopy => history(source, options),
            _ => return None,
        };
        let draft = |step: terrace_frontends::Step| {
            let kind = match step.form {
                Form::Tree(_) => StageKind::Tree,
                Form::Kernel(_) => StageKind::Kernel,
            };
            let summary = step.line.map_or(String::new(), |line| format!("Line {line}: ")) + &step.summary;
            let (name, counts) = (step.name, Vec::new());
            Draft {
                stage: Stage { name, summary, kind, is_changed: true, milliseconds: 0.0, counts },
                line: step.line,
                form: Box::new(step.form),
                listing: OnceCell::new(),
                translation: OnceCell::new(),
            }
        };
        Some(Self {
            drafts: history.steps.into_iter().map(draft).collect(),
            shown: history.shown,
            remarks: history.remarks,
            failure: history.failure,
            is_second_hand: source.text.trim_start_matches('\u{feff}').trim_start().starts_with('{'),
        })
    }

    /// Its last form as IR, unless it failed.
    pub(super) fn translate<'c>(&self, ctx: &'c Context, file: &str) -> Result<Translation<'c>> {
        self.failure.clone().map_or(Ok(()), Err)?;
        self.drafts.last().expect("a script without a step is a failure").translate(ctx, file)
    }
}

impl Draft {
    pub fn listing(&self) -> &Listing {
        self.listing.get_or_init(|| self.form.listing().into())
    }

    pub fn translation(&self, ctx: &Rc<Context>, file: &str) -> Result<&(Modules, Vec<Option<u32>>)> {
        let translate = || {
            let mut aliases = Vec::new();
            let modules = Modules::try_new(ctx.clone(), |ctx| {
                let translation = self.translate(ctx, file)?;
                aliases.resize(translation.ir.operation_capacity(), None);
                for Statement { lines, operations, .. } in translation.statements.iter().rev() {
                    aliases[operations.clone()].fill(Some(line_operation(lines.start)));
                }
                Ok::<_, Error>(vec![Rc::new(Module::from(translation))])
            })?;
            Ok((modules, aliases))
        };
        self.translation.get_or_init(translate).as_ref().map_err(Clone::clone)
    }

    fn translate<'c>(&self, ctx: &'c Context, file: &str) -> Result<Translation<'c>> {
        let mut translation = self.form.translate(ctx, file)?;
        // A function's other lines belong to what is in it, even if that leaves no operation. What has no place but
        // the function's, as a Loopy temporary does, goes with it.
        let functions: HashSet<_> = translation.root.children(&translation.ir).map(Operation::index).collect();
        let headers = translation.statements.iter().filter(|own| functions.contains(&own.operations.start));
        let wholes: HashSet<_> = headers.map(|own| own.lines.clone()).collect();
        for own in translation.statements.iter_mut().filter(|own| wholes.contains(&own.lines)) {
            own.lines.end = own.lines.start.saturating_add(1);
        }
        Ok(translation)
    }
}

impl From<Traced> for Listing {
    fn from(Traced { text, origins }: Traced) -> Self {
        Self { text, operations: origins.into_iter().map(|line| line.map(line_operation)).collect(), ..Self::default() }
    }
}

impl Session {
    /// The program of a stage that comes before the IR.
    ///
    /// # Errors
    /// If the stage is not one of those.
    pub fn form(&self, stage: usize) -> Result<&Form> {
        let draft = self.script.drafts.get(stage).ok_or_else(|| Diagnostic::error("this stage is not a script's"))?;
        Ok(draft.form.form())
    }

    /// What stands for each operation of a stage's [module](Session::module), if that is not its index.
    pub fn aliases(&self, stage: usize) -> Option<&[Option<u32>]> {
        let draft = self.script.drafts.get(stage)?;
        Some(&draft.translation(self.modules.borrow_owner(), &self.source[0]).ok()?.1)
    }
}

//! The forms that a Python script's program takes before it is IR. The playground shows each as a stage.

use terrace_ir::{Context, Error, Result};

use crate::tirx::passes::LOWERING;
use crate::tirx::tree::Module;
use crate::{Traced, Translation, loopy, tirx};

/// How far a script got.
#[derive(Default)]
pub struct History {
    /// Its forms, in order. Unless there is a failure, the last is the one that is translated.
    pub steps: Vec<Step>,
    /// The step that the script asks to see, as by printing it.
    pub shown: Option<usize>,
    /// What the user should know about how it was read.
    pub remarks: Vec<Error>,
    /// Why it got no further.
    pub failure: Option<Error>,
}

/// A program at one point.
pub struct Step {
    /// What made it: a line of the script, or a pass.
    pub name: String,
    /// What that does.
    pub summary: String,
    /// The line of the script that made it.
    pub line: Option<u32>,
    /// The program.
    pub form: Form,
}

/// A program in a front end's own terms.
#[derive(Clone)]
pub enum Form {
    /// A TIRx tree.
    Tree(Module),
    /// A Loopy kernel, with those that it may call.
    Kernel(loopy::Program),
}

impl Form {
    /// It as a tree, if it is one.
    pub fn tree(&self) -> Option<&Module> {
        match self {
            Self::Tree(module) => Some(module),
            Self::Kernel(_) => None,
        }
    }

    /// It as text.
    pub fn listing(&self) -> Traced {
        match self {
            Self::Tree(module) => tirx::print_script(module),
            Self::Kernel(program) => program.listing(),
        }
    }

    /// It as IR, so that it can be run as it stands.
    ///
    /// # Errors
    /// If it cannot.
    pub fn translate<'c>(&self, ctx: &'c Context, file: &str) -> Result<Translation<'c>> {
        match self {
            Self::Tree(module) => tirx::translate(ctx, file, module),
            Self::Kernel(program) => program.translate(ctx, file),
        }
    }
}

impl History {
    /// Adds a tree, and what each lowering pass that applies makes of it.
    pub(crate) fn add_tree(&mut self, name: &str, summary: &str, mut module: Module) -> Result {
        self.steps.push(Step {
            name: name.into(),
            summary: summary.into(),
            line: None,
            form: Form::Tree(module.clone()),
        });
        for pass in LOWERING {
            if let Some(changed) = pass.apply(&module)? {
                module = changed;
                self.steps.push(Step {
                    name: pass.name.into(),
                    summary: pass.summary.into(),
                    line: None,
                    form: Form::Tree(module.clone()),
                });
            }
        }
        self.remarks.extend(tirx::passes::remarks(&module));
        Ok(())
    }

    /// The last step as IR, with the remarks.
    ///
    /// # Errors
    /// The failure, if there was one.
    pub fn translate<'c>(&self, ctx: &'c Context, file: &str) -> Result<Translation<'c>> {
        let last = self
            .failure
            .clone()
            .map_or_else(|| Ok(self.steps.last().expect("a script without a step is a failure")), Err)?;
        Ok(Translation { remarks: self.remarks.clone(), ..last.form.translate(ctx, file)? })
    }
}

//! What an editor of pipelines needs: the passes in one, the passes that exist, and those that would do something.

use std::fmt;

use serde::{Deserialize, Serialize};
use terrace_ir::Result;
use terrace_ir::pass::{OptionKind, Pass, PassManager, PassOption, Pipeline, write_step};
use terrace_ir::print::PrintOptions;

use super::{Session, Settings};
use crate::lowering_manager;

/// A pass in a pipeline. It displays as its text.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct PipelineItem {
    /// The pass.
    pub pass: PassInfo,
    /// The operations that it is nested in.
    pub nesting: Vec<String>,
    /// The options that are given, by name.
    pub options: Vec<(String, String)>,
    /// Whether it is switched on.
    pub is_on: bool,
}

/// What there is to know about a pass.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct PassInfo {
    /// Its name.
    pub name: String,
    /// What it does.
    pub summary: String,
    /// Its options.
    pub options: Vec<OptionInfo>,
}

/// What there is to know about an option.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct OptionInfo {
    /// Its name.
    pub name: String,
    /// What it does.
    pub summary: String,
    /// Its value when it is not given.
    pub default: String,
    /// Its values, if there are only a few.
    pub choices: Vec<String>,
}

/// A pass that would change a stage.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Offer {
    /// The heading of its family.
    pub family: String,
    /// Its name.
    pub name: String,
    /// What it does.
    pub summary: String,
    /// How many more operations there would be.
    pub growth: isize,
}

impl Settings {
    /// The passes of a pipeline, with those that are switched off.
    pub fn items(&self, pipeline: &str) -> Result<Vec<PipelineItem>> {
        let steps = Pipeline::parse_all(pipeline, self.passes)?.into_iter();
        let items = steps.map(|(step, is_on)| PipelineItem {
            pass: step.pass.into(),
            nesting: step.nesting,
            options: step.options.into_iter().map(|(name, value)| (name.into(), value)).collect(),
            is_on,
        });
        Ok(items.collect())
    }
}

impl Session {
    /// The passes that, with no options, would change a stage, and leave it able to be run if it was.
    pub fn offers(&self, stage: usize) -> Result<Vec<Offer>> {
        let (old, options) = (self.module(stage)?, PrintOptions::default());
        let (text, size) = (old.print(&options), old.root.preorder(&old.ir).count());
        let growth = |pass: &Pass| {
            let mut new = old.clone();
            new.transform(&Pipeline::parse(pass.name, self.settings.passes).ok()?, &mut PassManager::default()).ok()?;
            let can_run = old.public_functions().is_empty() || !new.public_functions().is_empty();
            let is_changed = can_run && new.ir.revision() != old.ir.revision() && new.print(&options) != text;
            let growth = new.root.preorder(&new.ir).count() as isize - size as isize;
            // The last passes of the lowering do harm if they come too early.
            let is_late = terrace_passes::lower::FAMILY.passes.iter().any(|late| late.name == pass.name);
            let mut compiles = || {
                new.encode(self.settings.passes, self.settings.memory, self.settings.features, &mut lowering_manager())
                    .is_ok()
            };
            (is_changed && (!is_late || self.wasm.is_none() || compiles())).then_some(growth)
        };
        let passes = self
            .settings
            .passes
            .families
            .iter()
            .flat_map(|family| family.passes.iter().map(move |pass| (family.title, pass)));
        let offers = passes.filter_map(|(family, pass)| {
            Some(Offer {
                growth: growth(pass)?,
                family: family.into(),
                name: pass.name.into(),
                summary: pass.summary.into(),
            })
        });
        Ok(offers.collect())
    }
}

impl From<&Pass> for PassInfo {
    fn from(pass: &Pass) -> Self {
        let option = |option: &PassOption| {
            let choices = match option.kind {
                OptionKind::Flag => &["false", "true"],
                OptionKind::Choice(words) => words,
                _ => &[],
            };
            let choices = choices.iter().map(|&word| word.into()).collect();
            OptionInfo {
                name: option.name.into(),
                summary: option.summary.into(),
                default: option.default.into(),
                choices,
            }
        };
        Self {
            name: pass.name.into(),
            summary: pass.summary.into(),
            options: pass.options.iter().map(option).collect(),
        }
    }
}

impl fmt::Display for PipelineItem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_on { "" } else { "!" })?;
        write_step(f, &self.nesting, &self.pass.name, &self.options)
    }
}

//! Checks a student's program against the goals of an exercise.

use std::cell::OnceCell;

use terrace::ir::Error;
use terrace::ir::pass::{PassManager, Pipeline};
use terrace::ir::print::PrintOptions;
use terrace::session::Settings;
use terrace::{Module, Source, lowering_manager, parse_pipeline};

use super::answer::Function;
use super::goal::operations;
use super::{Check, Exercise, Listing, Relation};
use crate::examples::Program;

impl Exercise {
    /// For each goal, whether the program meets it, or else what is amiss. No goal is met by a program
    /// that does not parse, has no function to run, or is refused by its pipeline.
    pub fn judge(&self, source: &str, pipeline: &str) -> Vec<Result<(), String>> {
        self.judge_with(Settings::full(), source, pipeline)
    }

    /// The same, for the languages that some settings read.
    pub fn judge_with(&self, settings: Settings, source: &str, pipeline: &str) -> Vec<Result<(), String>> {
        let ctx = terrace::context();
        let parse =
            |text: &str| (settings.read)(&ctx, Source::new("source", text)).map_err(|mut errors| errors.remove(0));
        let attempt = Attempt::new(parse(source), pipeline);
        self.goals
            .iter()
            .map(|goal| attempt.as_ref()?.meets(&goal.check, &self.starter, &|| parse(&self.starter.source)))
            .collect()
    }
}

/// What the student has written.
struct Attempt<'c> {
    source: Module<'c>,
    function: Function<'c>,
    pipeline: Pipeline,
    transformed: Module<'c>,
    wasm: OnceCell<Result<String, String>>,
}

impl<'c> Attempt<'c> {
    fn new(source: Result<Module<'c>, Error>, pipeline: &str) -> Result<Self, String> {
        let source = source.map_err(blame("The source has an error"))?;
        let function = Function::new(source.clone()).map_err(blame("There is nothing to run"))?;
        let pipeline = parse_pipeline(pipeline).map_err(blame("The pipeline has an error"))?;
        let mut transformed = source.clone();
        transformed.transform(&pipeline, &mut PassManager::default()).map_err(blame("A pass fails"))?;
        Ok(Self { source, function, pipeline, transformed, wasm: OnceCell::new() })
    }

    fn meets(
        &self,
        check: &Check,
        starter: &Program,
        given: &dyn Fn() -> Result<Module<'c>, Error>,
    ) -> Result<(), String> {
        let faulty = blame("The exercise's own program has an error");
        match check {
            Check::SameResults => self.function.agrees_with(&given().and_then(Function::new).map_err(faulty)?),
            Check::Returns { inputs, outputs } => self.function.returns(inputs, outputs),
            Check::Count(relation, number, name) => self.counts(*relation, *number, name),
            Check::Contains(listing, text) => require(self.contains(*listing, text)?, "It does not appear there."),
            Check::Lacks(listing, text) => require(!self.contains(*listing, text)?, "It still appears there."),
            Check::KeepSource => {
                let given = given().map_err(faulty)?;
                require(text(&given) == text(&self.source), "The source has been changed.")
            }
            Check::KeepPipeline => {
                let steps = |pipeline: &Pipeline| pipeline.steps.iter().map(ToString::to_string).collect::<Vec<_>>();
                let given = parse_pipeline(&starter.pipeline).map_err(faulty)?;
                require(steps(&given) == steps(&self.pipeline), "The pipeline has been changed.")
            }
        }
    }

    fn counts(&self, relation: Relation, number: usize, name: &str) -> Result<(), String> {
        let ctx = self.source.ir.ctx;
        // No program has a misspelt operation, so a goal to be rid of one would always be met.
        let is_known = ctx.lookup_operation(name).is_some() || ctx.dialect(name).is_some();
        require(is_known, &format!("The exercise names `{name}`, which is no operation or dialect."))?;
        let Module { ir, root } = &self.transformed;
        let is_named = |found: &&str| *found == name || found.split('.').next() == Some(name);
        let count = root.preorder(ir).map(|op| op.name(ir)).filter(is_named).count();
        require(relation.holds(count, number), &format!("It has {}.", operations("", count, name)))
    }

    /// Any spaces and line breaks count as one space, so that a goal can ask what follows what.
    fn contains(&self, listing: Listing, wanted: &str) -> Result<bool, String> {
        let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        let found = match listing {
            Listing::Ir => words(&text(&self.transformed)),
            Listing::Wasm => words(self.wasm.get_or_init(|| wasm_text(self.transformed.clone())).as_ref()?),
        };
        Ok(found.contains(&words(wanted)))
    }
}

fn text(module: &Module) -> String {
    module.print(&PrintOptions::default())
}

/// The code alone: the manifest is left out, as its messages might hold any text.
fn wasm_text(module: Module) -> Result<String, String> {
    let (bytes, _) = module.into_wasm(&mut lowering_manager()).map_err(blame("It does not compile"))?;
    let text = wasmprinter::print_bytes(bytes).map_err(|error| error.to_string())?;
    Ok(text.split_inclusive('\n').filter(|line| !line.trim_start().starts_with("(@custom")).collect())
}

pub(super) fn require(condition: bool, complaint: &str) -> Result<(), String> {
    if condition { Ok(()) } else { Err(complaint.into()) }
}

/// Makes a sentence of a diagnostic.
pub(super) fn blame(what: &str) -> impl Fn(Error) -> String {
    move |error| format!("{what}: {}.", error.message)
}

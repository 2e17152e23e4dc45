//! Runs a student's program in the interpreter, and compares its answer with the one that is wanted.

use terrace::Module;
use terrace::dialects::func::FuncOp;
use terrace::host::{Array, Element, Outputs, Signature};
use terrace::interpreter::{Options, run_with};
use terrace::ir::{Error, counted};

use super::judge::{blame, require};

/// The most steps in one run.
const MAX_STEPS: u64 = 1_000_000;
/// What integer arguments are after the first trial, the next of these for each. Generated ones are always
/// the same number, so a program could otherwise pass by returning a constant.
const INTEGERS: [i64; 5] = [3, 0, 21, -5, 1];

/// The function of a module that the page would run.
pub struct Function<'c> {
    module: Module<'c>,
    entry: FuncOp,
    signature: Signature,
}

/// All that a run shows.
struct Answer {
    outputs: Outputs,
    printed: String,
}

impl<'c> Function<'c> {
    pub fn new(mut module: Module<'c>) -> Result<Self, Error> {
        let (entry, signature) = module.select_entry(None)?;
        module.link_runtime()?;
        Ok(Self { module, entry, signature })
    }

    /// Whether it gives these outputs for these inputs. Both are literals.
    pub fn returns(&self, inputs: &[String], outputs: &[String]) -> Result<(), String> {
        let unfit = |message| format!("The function does not fit this goal: {message}.");
        let answer = self.run(&self.signature.inputs(inputs).map_err(unfit)?)?;
        let shown: Vec<_> = answer.outputs.shown(&self.signature).collect();
        let count = format!("It gives {}, not {}.", counted(shown.len(), "result"), outputs.len());
        require(shown.len() == outputs.len(), &count)?;
        shown.into_iter().zip(outputs).try_for_each(|((name, found), wanted)| {
            compare(name, found, &Array::parse(wanted, found.element).map_err(unfit)?)
        })
    }

    /// Whether it does what `starter` does, on several sets of inputs.
    pub fn agrees_with(&self, starter: &Self) -> Result<(), String> {
        let trials = if starter.signature.parameters.is_empty() { 0 } else { INTEGERS.len() };
        for trial in 0..=trials {
            let inputs = starter.inputs(trial)?;
            match starter.run(&inputs) {
                Ok(wanted) => self.gives(&wanted, &inputs, starter).map_err(|amiss| amiss + &scalars(&inputs))?,
                Err(amiss) if trial == 0 => return Err(format!("The exercise's own program fails. {amiss}")),
                // An integer may be a size or a divisor, which cannot take every value.
                Err(_) => {}
            }
        }
        Ok(())
    }

    fn inputs(&self, trial: usize) -> Result<Vec<Array>, String> {
        let mut inputs = self.signature.generate(trial as u64)?;
        let is_integer = |input: &&mut Array| !input.element.part().is_float() && input.element != Element::Bool;
        let integers = inputs.iter_mut().filter(|input| trial > 0 && input.shape.is_empty()).filter(is_integer);
        for (input, &value) in integers.zip(INTEGERS.iter().cycle().skip(trial)) {
            *input = Array::from_bits(input.element, Vec::new(), [value as u64]);
        }
        Ok(inputs)
    }

    fn gives(&self, wanted: &Answer, inputs: &[Array], starter: &Self) -> Result<(), String> {
        let found = self.run(inputs)?;

        require(found.outputs.results.len() == wanted.outputs.results.len(), "The number of results has changed.")?;
        // A buffer counts if either function may write it.
        for signature in [&starter.signature, &self.signature] {
            let mut pairs = found.outputs.shown(signature).zip(wanted.outputs.shown(signature));
            pairs.try_for_each(|((name, found), (_, wanted))| compare(name, found, wanted))?;
        }
        require(found.printed == wanted.printed, "It prints something else.")
    }

    fn run(&self, inputs: &[Array]) -> Result<Answer, String> {
        let (options, mut printed) = (Options { steps: Some(MAX_STEPS), ..Options::default() }, String::new());
        let finished =
            run_with(&self.module.ir, self.entry, &self.signature, inputs, options, &mut |text| printed += text);
        Ok(Answer { outputs: finished.map_err(Error::from).map_err(blame("The run stops"))?.outputs, printed })
    }
}

/// Elements are compared as text, which tells any two numbers apart but makes all NaNs alike.
fn compare(name: &str, found: &Array, wanted: &Array) -> Result<(), String> {
    let types = [found, wanted].map(Array::type_name);
    require(types[0] == types[1], &format!("`{name}` is a {}, but should be a {}.", types[0], types[1]))?;
    let Some(position) = (0..found.count()).find(|&position| found.text(position) != wanted.text(position)) else {
        return Ok(());
    };
    let mut rest = position;
    let subscripts = found.shape.iter().rev().fold(String::new(), |inner, size| {
        let index = rest % size;
        rest /= size;
        format!("[{index}]{inner}")
    });
    Err(format!("`{name}{subscripts}` is {}, but should be {}.", found.text(position), wanted.text(position)))
}

/// A sentence that lets the student repeat a trial, if its inputs are short enough to type.
fn scalars(inputs: &[Array]) -> String {
    if inputs.is_empty() || inputs.iter().any(|input| !input.shape.is_empty()) {
        return String::new();
    }
    format!(" It was given {}.", inputs.iter().map(Array::to_string).collect::<Vec<_>>().join(" and "))
}

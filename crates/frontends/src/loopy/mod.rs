//! Loopy: a script makes a kernel and transforms it; the kernel is then prepared, linearised, and generated as a
//! [TIRx tree](crate::tirx).
//!
//! ```
//! use terrace_frontends::loopy;
//! use terrace_ir::parse::Source;
//!
//! let script = r#"
//! knl = lp.make_kernel("{ [i]: 0 <= i < n }", "out[i] = 2*a[i]")
//! knl = lp.split_iname(knl, "i", 4)
//! "#;
//! let history = loopy::history(Source::new("double.loopy.py", script), &loopy::Options::default());
//! assert_eq!(history.steps[1].name, "split_iname");
//! assert!(history.steps[1].form.listing().text.contains("out[i_inner + 4*i_outer]"));
//! ```

mod access;
mod barriers;
mod create;
mod domains;
mod expr;
mod functions;
mod generate;
mod grid;
mod kernel;
mod names;
mod order;
mod prepare;
mod print;
mod schedule;
mod script;
mod shapes;
mod syntax;
mod transform;
mod types;
mod variable;

use terrace_ir::parse::Source;
use terrace_ir::{Context, Diagnostic, Position, Result};

pub use self::kernel::{Kernel, MAX_INAMES, MAX_INSTRUCTIONS, Program};
pub use self::print::Node;
use crate::tirx::tree::Dtype;
use crate::{Form, History, Step, Translation, tirx};

/// How a script is read.
#[derive(Clone, Default, Debug)]
pub struct Options {
    /// The types of the inputs, by name or as `arr_0`, `arr_1` and so on. They settle those that the script leaves open.
    pub types: Vec<(String, Dtype)>,
}

/// Evaluates a script and generates its kernel, keeping the form after each line and each pass.
pub fn history(source: Source, options: &Options) -> History {
    let mut history = script::read(source, &options.types);
    let shows_code = history.shown == Some(history.steps.len());
    history.shown.take_if(|_| shows_code);
    if history.failure.is_none() {
        let start = || Some(Position { file: source.name.into(), line: source.first_line, column: 1 });
        history.failure = finish(&mut history, shows_code).err().map(|error| crate::locate(error, start));
    }
    history
}

fn finish(history: &mut History, shows_code: bool) -> Result {
    let Some(Form::Kernel(program)) = history.steps.last().map(|step| &step.form) else {
        return Err(Diagnostic::error("this script makes no kernel: it needs a call of `lp.make_kernel`"));
    };
    let prepared = program.prepared(&mut history.remarks)?;
    let module = generate::generate(&prepared);
    let summary = "Settles the types, checks the kernel, and gives its reductions instructions of their own.";
    history.steps.push(Step {
        name: "preprocess".into(),
        summary: summary.into(),
        line: None,
        form: Form::Kernel(prepared),
    });
    let module = module?;
    history.shown = shows_code.then_some(history.steps.len()).or(history.shown);
    history.add_tree("generate", "Orders the instructions, and finds their loops, conditions and barriers.", module)
}

impl Program {
    /// It as IR. `file` stands for the places that it does not know.
    ///
    /// # Errors
    /// If it is refused.
    pub fn translate<'c>(&self, ctx: &'c Context, file: &str) -> Result<Translation<'c>> {
        let mut remarks = Vec::new();
        let module = generate::generate(&self.prepared(&mut remarks)?)?;
        Ok(Translation { remarks, ..tirx::translate(ctx, file, &module)? })
    }
}

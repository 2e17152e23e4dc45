//! The runner worker: calls a compiled kernel on the browser's WebAssembly engine.

mod machine;
mod printer;

use std::cell::RefCell;
use std::rc::Rc;

use terrace::host::{Array, Call, Import, Parameter, Signature, Trap};
use terrace_web::protocol::{Returned, RunReply, RunRequest, Value};
use terrace_web::worker;

use crate::machine::BrowserMachine;
use crate::printer::Printer;

/// The most bytes of arguments. They are held several times over, in a memory of at most 4 GiB.
const MOST_INPUT_BYTES: usize = 256 << 20;

fn main() {
    worker::serve(|request: RunRequest| {
        let printer = Rc::new(RefCell::new(Printer::default()));
        let outcome = run(request, printer.clone());
        printer.borrow_mut().flush();
        worker::reply(&outcome.map_or_else(RunReply::Failed, RunReply::Returned));
    });
}

fn run(RunRequest { kernel, entry, arguments }: RunRequest, printer: Rc<RefCell<Printer>>) -> Result<Returned, Trap> {
    let inputs = inputs(&entry, &arguments)?;
    let manifest = kernel.manifest.clone();
    let print = move |import: Import, argument| printer.borrow_mut().print(|| import.text(argument, &manifest));
    let mut machine = BrowserMachine::new(&kernel.wasm, print)?;

    let call = Call::prepare(&mut machine, &entry, &inputs)?;
    let start = worker::now();
    call.invoke(&mut machine, &kernel.manifest)?;
    let milliseconds = worker::now() - start;

    let value = |(name, array): (&str, &Array)| Value {
        name: name.into(),
        type_name: array.type_name(),
        text: array.to_string(),
    };
    Ok(Returned { values: call.finish(&mut machine)?.shown(&entry).map(value).collect(), milliseconds })
}

/// The typed arguments, and generated ones in place of those left blank.
fn inputs(entry: &Signature, literals: &[String]) -> Result<Vec<Array>, String> {
    let least_bytes = |parameter: &Parameter| {
        parameter.sizes().iter().flatten().copied().fold(parameter.element.size(), usize::saturating_mul)
    };
    if entry.parameters.iter().map(least_bytes).fold(0, usize::saturating_add) > MOST_INPUT_BYTES {
        return Err(format!("the arguments are over the playground's limit of {} MiB", MOST_INPUT_BYTES >> 20));
    }
    let mut inputs = entry.inputs(&[])?;
    for ((input, parameter), literal) in inputs.iter_mut().zip(&entry.parameters).zip(literals) {
        if !literal.trim().is_empty() {
            *input = parameter.parse(literal)?;
        }
    }
    Ok(inputs)
}

//! The runner worker: calls a compiled kernel on the browser's WebAssembly engine.

use terrace_web::protocol::{Answer, Question, Report};
use terrace_web::{machine, worker};

fn main() {
    worker::serve(|request| match request.question {
        Question::Run(code, call) => Report::Done(machine::run(&code, &call).map(Answer::Returned)),
        _ => unreachable!("the page puts each question to the worker that answers it"),
    });
}

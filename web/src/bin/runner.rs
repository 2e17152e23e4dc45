//! The runner worker: calls a compiled kernel on the browser's WebAssembly engine.

use terrace_web::machine::{self, Code};
use terrace_web::protocol::{Answer, Question, Report};
use terrace_web::worker::{self, decode};

fn main() {
    let is_shared = |question: &Question| matches!(question, Question::Run(code, _) if decode::<Code>(code).is_shared);
    worker::serve(is_shared, |request| match request.question {
        Question::Run(code, call) => Report::Done(machine::run(decode(&code), &call).map(Answer::Returned)),
        _ => unreachable!("the page puts each question to the worker that answers it"),
    });
}

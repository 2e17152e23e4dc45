//! The worker that holds Cranelift. It is given machine form as text, and lists what Cranelift makes of it.

use terrace::dialects::{arith, cf, func, machine, math, ub, vector};
use terrace::ir::{Context, Operation};
use terrace::link::Tab;
use terrace::session::Listing;
use terrace::{Module, Source};
use terrace_clif::Output;
use terrace_web::protocol::{Answer, Outcome, Question, Report};
use terrace_web::worker;

fn main() {
    worker::serve(
        |_| false,
        |request| match request.question {
            Question::Native(form, tab) => Report::Done(list(&form, tab)),
            _ => unreachable!("the page puts each question to the worker that answers it"),
        },
    );
}

fn list(form: &Listing, tab: Tab) -> Outcome {
    let ctx = Context::new(&[
        &arith::DIALECT,
        &cf::DIALECT,
        &func::DIALECT,
        &machine::DIALECT,
        &math::DIALECT,
        &ub::DIALECT,
        &vector::DIALECT,
    ]);
    let Module { ir, root } =
        Module::parse_mlir(&ctx, Source::new("machine form", &form.text)).map_err(|mut errors| errors.remove(0))?;
    let output = match tab {
        Tab::X86 => Output::X86,
        Tab::Aarch64 => Output::Aarch64,
        Tab::Riscv => Output::Riscv,
        _ => Output::Ir,
    };
    // An operation here is known to the page by the line that it was read from.
    let known_as = |op: Operation| *form.operations.get(op.location(&ir).position(&ctx)?.line as usize - 1)?;
    // Notes for the unwinder are no instructions, and are longer than any.
    let lines =
        terrace_clif::listing(&ir, root, output)?.into_iter().filter(|(text, _)| !text.starts_with("    unwind "));
    let lines = lines.map(|(text, op)| (text, op.and_then(known_as)));
    Ok(Answer::Listing(lines.collect::<Listing>().into()))
}

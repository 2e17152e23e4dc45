//! Loopy's transformations: what each makes of a kernel, and that any sequence of them keeps its results.

mod sequences;
mod structure;

use std::collections::BTreeMap;
use std::sync::Arc;

use terrace::frontends::{Form, History};
use terrace::host::Array;
use terrace::{Engine, Kernel, Module, Source, loopy};

type Arrays = BTreeMap<String, Array>;

fn history(script: &str) -> History {
    loopy::history(Source::new("test.loopy.py", script), &loopy::Options::default())
}

/// The kernel as the script leaves it.
fn listing(history: &History) -> String {
    let last = history.steps.iter().rfind(|step| matches!(step.form, Form::Kernel(_)) && step.line.is_some());
    last.unwrap().form.listing().text
}

/// The arguments before and after a run. Those that are not given are generated, for `n` = 11 and `m` = 7.
fn run(script: &str, engine: Engine, given: &Arrays) -> [Arrays; 2] {
    let ctx = terrace::context();
    let module = Module::parse(&ctx, Source::new("test.loopy.py", script));
    let module = module.unwrap_or_else(|errors| panic!("{} in\n{script}", errors[0]));
    let mut kernel = Kernel::compile(module, None, engine, Arc::new(|_| {})).unwrap();
    let signature = kernel.signature().clone();
    let known = signature.parameters.iter().map(|parameter| match &*parameter.name {
        "n" => parameter.parse("11").ok(),
        "m" => parameter.parse("7").ok(),
        name => given.get(name).cloned(),
    });
    let inputs = signature.complete(known.collect(), Some(1)).unwrap_or_else(|error| panic!("{error} in\n{script}"));
    let outputs = kernel.call(&inputs).unwrap_or_else(|error| panic!("{error} in\n{script}"));
    [inputs, outputs.arguments]
        .map(|arrays| signature.parameters.iter().map(|own| own.name.clone()).zip(arrays).collect())
}

/// Checks that two scripts leave the same values in the arrays that both have. Their arithmetic must be exact.
fn assert_same_results(plain: &str, transformed: &str, engine: Engine) {
    let [inputs, expected] = run(plain, Engine::Interpreter, &Arrays::new());
    let [_, actual] = run(transformed, engine, &inputs);
    assert!(actual["out"] != inputs["out"], "nothing was computed by\n{transformed}");
    for (name, array) in actual.iter().filter(|(name, array)| expected.contains_key(*name) && !array.shape.is_empty()) {
        assert!(*array == expected[name], "`{name}` differs on {engine:?} for\n{transformed}");
    }
}

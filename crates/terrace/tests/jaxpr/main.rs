//! The jaxpr front end through the library: what its rules are given, and whether they give JAX's numbers.

mod context;

use std::sync::{Arc, Mutex};

use terrace::ir::print::PrintOptions;
use terrace::jaxpr::{Options, Registry, translate};
use terrace::{Engine, Kernel, Module, Source};

const ENGINES: [Engine; 3] = [Engine::Interpreter, Engine::Wasm, Engine::Native];

/// Rules, and how to lower with them.
struct Lowering {
    rules: Registry,
    options: Options,
}

impl Lowering {
    fn standard() -> Self {
        Self { rules: Registry::standard(), options: Options::default() }
    }

    /// The StableHLO with its locations, or the message of the error.
    fn text(&self, jaxpr: &str) -> Result<String, String> {
        let ctx = terrace::context();
        let translation = translate(&ctx, Source::new("f.jaxpr", jaxpr), &self.rules, &self.options)
            .map_err(|error| error.to_string())?;
        Ok(Module::from(translation).print(&PrintOptions { debug_info: true, ..PrintOptions::default() }))
    }

    /// Compiles once. For each list of arguments, gives what is printed and then the results or the error.
    fn run_on(&self, engine: Engine, jaxpr: &str, calls: &[&str]) -> Vec<String> {
        let (ctx, printed) = (terrace::context(), Arc::new(Mutex::new(String::new())));
        let module = translate(&ctx, Source::new("f.jaxpr", jaxpr), &self.rules, &self.options).unwrap().into();
        let sink = printed.clone();
        let mut kernel =
            Kernel::compile(module, None, engine, Arc::new(move |text| sink.lock().unwrap().push_str(text))).unwrap();
        let call = |arguments: &&str| {
            let inputs = kernel
                .signature()
                .inputs(&arguments.split_terminator(';').map(|text| text.trim().into()).collect::<Vec<_>>());
            let outcome = match kernel.call(&inputs.unwrap()) {
                Ok(outputs) => outputs.results.iter().map(ToString::to_string).collect::<Vec<_>>().join(" "),
                Err(error) => error.message,
            };
            std::mem::take(&mut *printed.lock().unwrap()) + &outcome
        };
        calls.iter().map(call).collect()
    }

    /// The same, on which every engine must agree.
    fn run(&self, jaxpr: &str, calls: &[&str]) -> Vec<String> {
        let [reference, wasm, native] = ENGINES.map(|engine| self.run_on(engine, jaxpr, calls));
        assert_eq!([&wasm, &native], [&reference; 2]);
        reference
    }
}

#[test]
fn rules_give_the_numbers_of_jax() {
    let numbers = |text: &str| {
        text.split(['[', ']', ',', ' ', '\n']).filter(|word| !word.is_empty()).map(String::from).collect::<Vec<_>>()
    };
    // Random bits must be exact.
    let is_near = |(ours, theirs): (&String, &String)| {
        let [x, y] = [ours, theirs].map(|text| text.parse::<f64>().unwrap());
        ours == theirs || ours.contains(['.', 'e']) && (x - y).abs() < 1e-3
    };
    for paragraph in include_str!("answers.txt").split("\n\n").skip(1) {
        let (jaxpr, rest) = paragraph.split_once("\ntakes ").unwrap();
        let ((arguments, answer), mut lowering) = (rest.split_once("\ngives ").unwrap(), Lowering::standard());
        lowering.options.equation.threefry_partitionable = !jaxpr.contains("partitionable=False");
        for engine in ENGINES {
            let (ours, theirs) = (numbers(&lowering.run_on(engine, jaxpr, &[arguments])[0]), numbers(answer));
            assert!(
                ours.len() == theirs.len() && ours.iter().zip(&theirs).all(is_near),
                "{paragraph}\n{engine:?} gives {ours:?}"
            );
        }
    }
}

#[test]
fn ill_typed_equations_are_refused_by_name() {
    let twice = "{ lambda ; p:f32[3]. let q:f32[3] = add p p in (q,) }";
    for (equation, message) in [
        (format!("y:f32[3] = cond[branches=({twice})] x x"), "`cond` needs an index"),
        (
            format!("y:f32[3] = cond[branches=({twice}) branches_platforms=(('tpu',),)] 0:i32[] x"),
            "has no branch for cpu",
        ),
        (
            format!("y:f32[3] = while[body_jaxpr={twice} body_nconsts=0 cond_jaxpr={twice} cond_nconsts=0] x"),
            "has a condition that gives f32[3]",
        ),
        (
            format!("y:f32[3] = scan[jaxpr={twice} length=2 num_carry=2 num_consts=0 reverse=False] x"),
            "too few operands for its `num_carry`",
        ),
        (
            format!("y:f32[4,3] = scan[jaxpr={twice} length=4 num_carry=0 num_consts=0 reverse=False] m"),
            "cannot take 4 steps over f32[2,3]",
        ),
        ("y:u32[3] = random_bits[bit_width=32 shape=(3,)] x".into(), "`random_bits` takes keys"),
        ("y:u32[3] = random_bits[bit_width=16 shape=(3,)] k".into(), "gives u16[3]"),
        ("y:key<fry>[] = random_wrap[impl=fry] x".into(), "cannot make key<fry>[] from f32[3]"),
        ("y:key<fry>[] = random_fold_in k x".into(), "folds in u32"),
        ("y:f32[2,3] = cholesky m".into(), "`cholesky` takes square matrices"),
        ("y:f32[2,2] w:f32[2] = eigh[lower=True] m".into(), "`eigh` takes f32[2,2], not f32[2,3]"),
        ("y:f32[3] = igamma x m".into(), "`igamma` cannot broadcast"),
        ("y:f32[3] = psum[axes=('i',)] x".into(), "needs several devices"),
        ("y:f32[3] = pure_callback[callback=<ufunc 'sin'>] x".into(), "`pure_callback` calls a Python function"),
        ("debug_print[fmt={1} has_placeholders=True in_tree=PyTreeDef(((*,), {}))] x".into(), "cannot fill in `{1}`"),
    ] {
        let error = Lowering::standard()
            .text(&format!("{{ lambda ; x:f32[3] m:f32[2,3] k:key<fry>[]. let\n{equation} in () }}"))
            .unwrap_err();
        assert!(error.contains("f.jaxpr:2:") && error.contains(message), "{equation}\n{error}");
    }
}

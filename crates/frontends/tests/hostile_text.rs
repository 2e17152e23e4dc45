//! The jaxpr front end, on text that is mangled, reformatted or very long.

mod mangle;

use std::fmt::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use terrace_frontends::jaxpr::{Options, Registry, translate};
use terrace_ir::Context;
use terrace_ir::parse::Source;

/// What a word may be replaced by, besides another word of the same text.
const WORDS: &str = "0 1 2 3 -1 64 2147483648 9223372036854775807 -9223372036854775807 n 2*n-1 mod(n,0) None True () (0,) \
    inf _ in let Tok bool i4 u64 c64 f16 float0 key<fry> é { } [ ] ( ) , ; : = #";

/// How many operations a text becomes, or its error.
fn lower(ctx: &Context, rules: &Registry, text: &str) -> Result<usize, String> {
    let translation = translate(ctx, Source::new("test.jaxpr", text), rules, &Options::default());
    translation.map(|translation| translation.ir.operation_capacity()).map_err(|error| {
        assert!(error.position.is_some(), "{error} has no location in\n{text}");
        error.message.clone()
    })
}

/// The jaxprs of the text tests, without their comments.
fn samples(path: &Path) -> Vec<String> {
    if let Ok(entries) = path.read_dir() {
        let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
        paths.sort();
        return paths.iter().flat_map(|path| samples(path)).collect();
    }
    let code = |text: &str| text.split_inclusive('\n').filter(|line| !line.starts_with("//")).collect();
    std::fs::read_to_string(path).unwrap().split("// -----").map(code).collect()
}

fn all_samples() -> Vec<String> {
    samples(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/jaxpr"))
}

#[test]
fn mangled_text_never_panics() {
    let (ctx, rules, mut random) = (terrace_dialects::context(), Registry::standard(), fastrand::Rng::with_seed(1));
    let effort = std::env::var("EFFORT").map_or(1, |effort| effort.parse().unwrap());
    let (mut accepted, mut ill_typed) = (0, 0);
    for sample in all_samples() {
        for _ in 0..effort * sample.len() / 10 {
            let text = mangle::mangled(&mut random, &sample, WORDS);
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| lower(&ctx, &rules, &text)));
            match outcome.unwrap_or_else(|_| panic!("the text was\n{text}")) {
                Ok(_) => accepted += 1,
                Err(message) => ill_typed += usize::from(message.contains("but the equation says")),
            }
        }
    }
    assert!(accepted > 50 && ill_typed > 50, "too few get past the reader: {accepted} and {ill_typed}");
}

#[test]
fn line_ends_and_indentation_change_nothing() {
    let (ctx, rules) = (terrace_dialects::context(), Registry::standard());
    for sample in all_samples() {
        for text in [sample.replace('\n', "\r\n"), sample.replace('\n', "\n\t  "), format!("\u{feff}{sample}")] {
            assert_eq!(lower(&ctx, &rules, &text), lower(&ctx, &rules, &sample), "{text}");
        }
    }
}

/// The name that JAX gives a variable: its number, in base 26.
fn name(number: usize) -> String {
    let last = char::from(b'a' + (number % 26) as u8);
    if number < 26 { last.into() } else { format!("{}{last}", name(number / 26)) }
}

/// A jaxpr with this many equations, each of which `equation` makes from two new names and the one before them.
fn chain(count: usize, equation: fn([String; 3]) -> String) -> String {
    let mut text = String::from("{ lambda ; a:f32[]. let\n");
    for index in 0..count {
        writeln!(text, "    {}", equation([1, 2, 0].map(|offset| name(2 * index + offset)))).unwrap();
    }
    text + "  in (a,) }"
}

#[test]
fn thousands_of_variables_take_linear_time() {
    let (ctx, rules) = (terrace_dialects::context(), Registry::standard());
    let equations: [fn([String; 3]) -> String; 3] = [
        |[x, y, last]| format!("{x}:f32[] {y}:f32[] = optimization_barrier {last} inf:f32[]"),
        |[x, y, last]| format!("{x}:f32[] = add nan:f32[] {last}; {y}:f32[] = name[name=it's <{x}>] {x} # [scope]"),
        |[_, y, last]| format!("{y}:f32[] = jit[name=f jaxpr={{ lambda ; a:f32[]. let in (a,) }}] {last}"),
    ];
    for equation in equations {
        let time = |count| -> Duration {
            let (text, start) = (chain(count, equation), Instant::now());
            assert!(lower(&ctx, &rules, &text).unwrap() >= count);
            start.elapsed()
        };
        // The long one reaches the name `nan`. Quadratic work would take 400 times as long as the short one.
        let is_linear = |_| time(5000) < 80 * time(250);
        assert!((0..3).any(is_linear), "{}", chain(1, equation));
    }
}

//! Scripts and JSON that are mangled, reformatted, or made to exhaust something.

use fastrand::Rng;
use terrace_frontends::tirx::tree::Field;
use terrace_frontends::tirx::{TreeOptions, format_tree, print_script, save_json};

use crate::mangle::mangled;
use crate::{function, lower, read, samples};

const SCRIPT_WORDS: &str = "0 1 2 -1 64 2147483648 9223372036854775807 -9223372036854775808 1e999 0.5 None True () [] (0,) '' \
    [0:0] int64 uint8 bool float16 float32x4 void handle complex64 vectorized unroll parallel grid break continue return é \
    [ ] ( ) , : = * #";
const JSON_WORDS: &str =
    "0 1 2 3 7 -1 4294967296 1e999 NaN null true [] {} uint8 bool float32x4 None Var Tuple Call For";

/// Unoptimised frames are too large for a test's own thread to reach the limit on depth.
fn on_a_main_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let thread = std::thread::Builder::new().stack_size(8 << 20);
    std::thread::scope(|scope| thread.spawn_scoped(scope, work).unwrap().join().unwrap())
}

/// Mangles each sample, and says how many of the results were translated.
fn survivors(samples: &[String], bytes_per_try: usize, mangle: fn(&mut Rng, &str) -> String) -> usize {
    let (ctx, mut random) = (terrace_dialects::context(), Rng::with_seed(1));
    let effort = std::env::var("EFFORT").map_or(1, |effort| effort.parse().unwrap());
    let mut survives = |sample: &String| {
        let text = mangle(&mut random, sample);
        let work = || {
            if let Ok(module) = read(&text) {
                let tree = module.reflect();
                _ = (print_script(&module), save_json(&tree), format_tree(&tree, &TreeOptions::default()));
            }
            lower(&ctx, &text).is_ok()
        };
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).unwrap_or_else(|_| panic!("the text was\n{text}"))
    };
    let tries = samples.iter().flat_map(|sample| std::iter::repeat_n(sample, effort * sample.len() / bytes_per_try));
    tries.filter(|sample| survives(sample)).count()
}

#[test]
fn mangled_scripts_never_panic() {
    let count = on_a_main_stack(|| survivors(&samples(), 5, |random, sample| mangled(random, sample, SCRIPT_WORDS)));
    assert!(count > 50, "only {count} get past the reader");
}

/// JSON in which one node refers to another than it did, and is still well formed.
fn rewired(random: &mut Rng, json: &str) -> String {
    let mut graph: serde_json::Value = serde_json::from_str(json).unwrap();
    let nodes = graph["nodes"].as_array_mut().unwrap();
    let holders = (1..nodes.len()).filter(|&at| nodes[at]["type"] != "ir.SourceLoc" && !nodes[at]["data"].is_string());
    let at = random.choice(holders.collect::<Vec<_>>()).unwrap();
    let references: Vec<_> = match &mut nodes[at]["data"] {
        serde_json::Value::Object(fields) => fields.values_mut().collect(),
        serde_json::Value::Array(items) => items.iter_mut().collect(),
        other => vec![other],
    };
    if let Some(reference) = random.choice(references) {
        *reference = random.usize(at.saturating_sub(30)..at).into();
    }
    graph.to_string()
}

#[test]
fn mangled_json_never_panics() {
    let saved = |sample: &String| save_json(&read(sample).unwrap().reflect());
    let mangle = |random: &mut Rng, sample: &str| {
        if random.u8(..4) == 0 { mangled(random, sample, JSON_WORDS) } else { rewired(random, sample) }
    };
    let count = survivors(&samples().iter().map(saved).collect::<Vec<_>>(), 1000, mangle);
    assert!(count > 20, "only {count} get past the reader");
}

#[test]
fn line_ends_and_indentation_change_nothing() {
    let script = |text: &str| print_script(&read(text).unwrap_or_else(|error| panic!("{error} in\n{text}"))).text;
    for sample in samples() {
        let pasted = format!("  {}", sample.replace('\n', "\n  "));
        for text in [sample.replace('\n', "\r\n"), sample.replace("    ", "\t"), format!("\u{feff}{sample}"), pasted] {
            assert_eq!(script(&text), script(&sample), "{text}");
        }
    }
}

#[test]
fn what_is_past_a_limit_is_refused() {
    let nested = |header: &str, depth| (0..depth).map(|level| " ".repeat(level) + header + "\n").collect::<String>();
    let doubled = "x = T.meta_var(A[0])\n".to_string() + &"x = T.meta_var(x + x)\n".repeat(40);
    let texts = [
        function(&format!("A[0] = {}1{}", "(".repeat(5000), ")".repeat(5000))),
        function(&format!("A[0] = {}n", "-".repeat(5000))),
        function(&format!("A[0] = n{}", " + n".repeat(400))),
        function(&format!("A[0] = n{}", " + n".repeat(100_000))),
        function(&format!("A[0] = n{}", ".x".repeat(100_000))),
        function(&(nested("if n > 0:", 150) + &" ".repeat(150) + "A[0] = 1")),
        function(&format!("if n == 0:\n    pass\n{}", "elif n == 1:\n    pass\n".repeat(5000))),
        function(&"if n == 0:\n    return\n".repeat(5000)),
        function(&"T.launch_thread('blockIdx.x', 1)\n".repeat(5000)),
        function(&format!("for i in T.grid({}):\n    pass", "2, ".repeat(5000))),
        function(&doubled),
        function("for i in T.unroll(1000000000):\n    A[0] = 1"),
        function("for i in T.unroll(1000):\n for j in T.unroll(1000):\n  for k in T.unroll(1000):\n   A[0] = 1"),
        "def f(x):\n    return f(x)\nf(1)".into(),
        "x = [0] * 10**12".into(),
        "x = 'ab' * 10**12".into(),
        "x = list(range(10**12))".into(),
        "x = [0]\nfor i in range(100):\n    x = [x, x]".into(),
        "for i in range(9999):\n    for j in range(9999):\n        pass".into(),
    ];
    let check = |text: String| {
        let message = lower(&terrace_dialects::context(), &text).unwrap_err();
        let start = &text[..text.len().min(200)];
        assert!(message.contains("limit") || message.contains("deep"), "{message} for\n{start}");
    };
    on_a_main_stack(|| texts.into_iter().for_each(check));
}

#[test]
fn a_long_statement_is_read_if_it_is_not_deep() {
    let sum = (0..13).fold("A[n]".to_string(), |half, _| format!("({half} + {half})"));
    assert!(lower(&terrace_dialects::context(), &function(&format!("A[0] = {sum}"))).unwrap() > 1 << 13);
}

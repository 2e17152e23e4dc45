//! Scripts that are mangled, reformatted, or made to exhaust something.

use std::path::Path;

use fastrand::Rng;

use crate::mangle::mangled;
use crate::{history, kernel, lower};

const WORDS: &str = "0 1 2 -1 64 2147483648 9223372036854775807 -9223372036854775807 1e999 0.5 1j None True () [] '' é i n a \
    out sum argmax cse if else end for knl int8 bool complex64 g.0 l.0 l.auto vec ilp unr [ ] ( ) { } , : = := * // % <> ... # $";

/// The text tests and the examples, without their comments.
fn samples() -> Vec<String> {
    let folders =
        ["tests/loopy", "examples"].map(|folder| Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(folder));
    let mut paths: Vec<_> =
        folders.iter().flat_map(|folder| folder.read_dir().unwrap()).map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.to_string_lossy().ends_with(".loopy.py"));
    paths.sort();
    let code = |text: String| text.split_inclusive('\n').filter(|line| !line.trim_start().starts_with('#')).collect();
    paths.iter().map(|path| code(std::fs::read_to_string(path).unwrap())).collect()
}

#[test]
fn mangled_scripts_never_panic() {
    let (ctx, mut random, mut survivors) = (terrace_dialects::context(), Rng::with_seed(1), 0);
    let effort = std::env::var("EFFORT").map_or(1, |effort| effort.parse().unwrap());
    for sample in samples() {
        for _ in 0..100 * effort {
            let script = mangled(&mut random, &sample, WORDS);
            let work = || {
                history(&script).steps.iter().for_each(|step| _ = step.form.listing());
                lower(&ctx, &script).is_ok()
            };
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
            survivors += usize::from(outcome.unwrap_or_else(|_| panic!("the script was\n{script}")));
        }
    }
    assert!(survivors > 50, "only {survivors} are translated");
}

#[test]
fn line_ends_and_indentation_change_nothing() {
    let code = |script: &str| history(script).steps.last().unwrap_or_else(|| panic!("{script}")).form.listing().text;
    for sample in samples() {
        let pasted = format!("  {}", sample.replace('\n', "\n  "));
        for script in [sample.replace('\n', "\r\n"), sample.replace("    ", "\t"), format!("\u{feff}{sample}"), pasted]
        {
            assert_eq!(code(&script), code(&sample), "{script}");
        }
    }
}

#[test]
fn what_is_past_a_limit_is_refused() {
    let line = |instructions: &str, more: &str| kernel("[i]: 0 <= i < n", instructions, "") + more;
    let doubled: String = (1..60).map(|level| format!("f{level}(x) := f{0}(x) + f{0}(x + 1)\n", level - 1)).collect();
    let chained: String = (1..5000).map(|level| format!("f{level}(x) := f{}(x)\n", level - 1)).collect();
    let inames = (0..150).map(|level| format!("i{level}")).collect::<Vec<_>>().join(", ");
    let scripts = [
        line(&format!("a[i] = {}1{}", "(".repeat(5000), ")".repeat(5000)), ""),
        line(&format!("a[i] = {}i", "-".repeat(5000)), ""),
        line(&format!("a[i] = i{}", " + i".repeat(100_000)), ""),
        line(&format!("a[i] = i{}", "*i/i".repeat(100_000)), ""),
        line(&format!("a[i] = i{}", "**i".repeat(100_000)), ""),
        line(&"a[i] = 1\n".repeat(100_000), ""),
        line(&"if i > 0\n".repeat(100_000), ""),
        line(&format!("f0(x) := x\n{doubled}a[i] = f59(i)"), ""),
        line(&format!("f0(x) := x\n{chained}a[i] = f4999(i)"), ""),
        line("a[i] = 1", "knl = lp.split_iname(knl, 'i', 10**9, inner_tag='unr')"),
        line("a[i] = 1", "for step in range(10**5):\n    knl = lp.assume(knl, 'n > 0')"),
        line("a[i] = 1", "for step in range(99):\n    knl = lp.fuse_kernels([knl, knl])"),
        line("a[i] = 1", &format!("knl = lp.split_iname(knl, 'i', 2, within='{}id:a')", "not ".repeat(100_000))),
        kernel(":", "a = loopy_kernel(b)", ""),
        kernel(&format!("[{inames}]: 0 <= {inames} < 2"), &format!("for {inames}\na = 1\nend"), ""),
    ];
    let check = |script: String| {
        let message = lower(&terrace_dialects::context(), &script).unwrap_err();
        assert!(message.contains("limit"), "{message} for\n{}", &script[..script.len().min(200)]);
    };
    // Unoptimised frames are too large for a test's own thread to reach the limit on depth.
    let thread = std::thread::Builder::new().stack_size(8 << 20);
    thread.spawn(move || scripts.into_iter().for_each(check)).unwrap().join().unwrap();
}

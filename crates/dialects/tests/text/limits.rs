//! Text that is very deep, or that stands for very much, is read or refused, and never overflows.

use terrace_ir::MAX_NESTING;
use terrace_ir::print::PrintOptions;

use crate::{lenient_context, reprint_or_explain, round_trip};

/// What comes before, what is repeated before and after the middle, the middle, and what comes last.
const NESTS: [[&str; 5]; 10] = [
    ["", "module {", "}", "", ""],
    ["", "\"toy.op\"() ({", "}) : () -> ()", "", ""],
    ["func.func @f(%c: i1) {", "scf.if %c {", "}", "", "return }"],
    ["module attributes {toy.a = ", "[", "]", "", "} {}"],
    ["module attributes {toy.a = ", "{a = ", "}", "1", "} {}"],
    ["module attributes {toy.a = ", "tuple<", ">", "", "} {}"],
    ["module attributes {toy.a = ", "memref<", ">", "f32", "} {}"],
    ["module attributes {toy.a = affine_map<(d0) -> (", "(", " floordiv 2)", "d0", ")>} {}"],
    ["module attributes {toy.a = !quant.uniform<i8:f32:{}, ", "{", "}", "1.0", ">} {}"],
    ["module {} loc(", "\"name\"(", ")", "unknown", ")"],
];

fn refusal(text: &str) -> String {
    reprint_or_explain(&lenient_context(), text, &PrintOptions::default()).unwrap_err()
}

/// Unoptimised code has far larger frames than a release does, and a test's thread has a small stack.
fn with_main_stack(test: fn()) {
    std::thread::Builder::new().stack_size(8 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn nesting_is_read_up_to_the_limit_and_refused_past_it() {
    with_main_stack(|| {
        for [first, open, close, middle, last] in NESTS {
            let nest = |depth| [first, &open.repeat(depth), middle, &close.repeat(depth), last].concat();
            round_trip(&lenient_context(), &nest(MAX_NESTING - 10), false).unwrap();
            for depth in [MAX_NESTING + 1, 10 * MAX_NESTING] {
                let message = refusal(&nest(depth));
                assert!(message.contains("nested more than") || message.contains("at most"), "{open}: {message}");
                assert_eq!(message.matches("error:").count(), 1, "{open}: {message}");
            }
        }
    });
}

#[test]
fn aliases_count_towards_the_nesting() {
    let chain: String = (0..10 * MAX_NESTING).map(|level| format!("#a{} = [#a{level}]\n", level + 1)).collect();
    assert!(refusal(&format!("#a0 = unit\n{chain}")).contains("nested more than"));
}

#[test]
fn aliases_cannot_expand_exponentially() {
    let doublings =
        [("#a", "unit", "[$, $]"), ("!a", "i1", "tuple<$, $>"), ("#a", "loc(unknown)", "loc(callsite($ at $))")];
    for (stem, first, next) in doublings {
        let define = |level: usize| format!("{stem}{} = {}\n", level + 1, next.replace('$', &format!("{stem}{level}")));
        let message = refusal(&format!("{stem}0 = {first}\n{}", (0..60).map(define).collect::<String>()));
        assert!(message.contains("far more text") && message.matches("error:").count() == 1, "{message}");
    }
}

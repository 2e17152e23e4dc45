//! Checks and inputs, each with the verdict that LLVM's `FileCheck` gives.

use terrace_filecheck::{Checks, Options};

/// Flags, checks, an input that passes and an input that fails.
const VERDICTS: &[[&str; 4]] = &[
    ["", "CHECK: a\nCHECK: b", "a b", "b a"],
    ["", "CHECK: a\nCHECK-NEXT: b", "a\nb", "a b\nb"],
    ["", "CHECK: a\nCHECK-SAME: b", "a b", "a\nb"],
    ["", "CHECK: a\nCHECK-EMPTY:\nCHECK-NEXT: b", "a\n\nb", "a\n \nb"],
    ["", "CHECK: a\nCHECK-NOT: x\nCHECK: b", "x a b x", "a x b"],
    ["", "CHECK: a\nCHECK-NOT: x", "x a", "a x"],
    ["", "CHECK-COUNT-2: a\nCHECK-NEXT: b", "a\na\nb", "a\nb"],
    ["", "CHECK-DAG: a\nCHECK-DAG: b\nCHECK-DAG: a", "b a a", "b a"],
    ["", "CHECK-DAG: a\nCHECK-NOT: x\nCHECK-DAG: b", "a b x", "b a"],
    ["", "CHECK-LABEL: f\nCHECK: a\nCHECK-LABEL: g", "f a g", "f g a g"],
    ["", "CHECK{LITERAL}: [[a]] {{b}}", "[[a]] {{b}}", "a b"],
    ["", "COM: CHECK: x\nRUN: CHECK: x\nMY-CHECK: x\nCHECK-ME: x\nCHECK: a", "a", "x"],
    ["", "CHECK: a \t b\r\nCHECK-SAME: {{c$}}\r\n", "a\tb c\r\n", "ab c"],
    ["", "CHECK: a{{[[:space:]]+}}b", "a\n b", "ab"],
    ["", "CHECK: a{{[^x]*}}b", "aéb", "a\nb"],
    ["", r"CHECK: {{\d\<{[]\]+}}", r"d<{]\", "1<{]"],
    ["", "CHECK: {{^(ab){2,3}$}}", "x\nabab", "xabab"],
    ["", "CHECK: [[X:a|ab]]\nCHECK: <[[X]]>", "ab <ab>", "ab <a>"],
    ["", "CHECK: [[X:.*]],{{.*}}\nCHECK: <[[X]]>", "a,b,c\n<a,b>", "a,b,c\n<a>"],
    ["", "CHECK: [[X:[a-z]+]]=[[X]];", "abc=bc;", "abc=ab;"],
    ["", "CHECK: [[X:.]]\nCHECK: [[[X]]]", "* [*]", "* [a]"],
    ["", "CHECK: [[X:.]]\nCHECK: [[X]][[X:.]][[X]]", "a abb", "a aba"],
    ["", "\nCHECK: [[@LINE+1]] [[#@LINE-1]]", "3 1", "2 2"],
    ["", "CHECK: [[#N:]]\nCHECK: [[#mul(N, 2) - (1 + 1)]]", "7 12", "7 14"],
    ["", "CHECK: [[#%#.4x,N:]]\nCHECK: [[#N+1]] [[#%d,0-N]]", "0x00ff 0x0100 -255", "0x00ff 256 -255"],
    ["-DX=a -D#%X,N=10", "CHECK: [[X]] [[#N+1]]", "a B", "a 11"],
    ["-check-prefix A --check-prefixes=A-B --dump-input fail", "A: a\nA-B: b\nCHECK: x", "a b", "a x"],
    ["--check-prefixes=A,B --allow-unused-prefixes", "B: b", "b", "a"],
    ["--enable-var-scope", "CHECK: [[$X:.]]\nCHECK-LABEL: f\nCHECK: [[$X]]", "a f a", "a f b"],
    ["--implicit-check-not=x", "CHECK: a x\nCHECK-LABEL: b", "a x b", "a x b x"],
    ["--match-full-lines", "CHECK: a", "ab\n a ", "ab"],
    ["--strict-whitespace", "CHECK: a  b", "a  b", "a b"],
    ["--strict-whitespace --match-full-lines", "CHECK: a", " a", "a"],
];

/// Flags, checks, and part of the error that they give on the input `a f a`.
const ERRORS: &[[&str; 3]] = &[
    ["", "nothing", "test: error: there is no `CHECK:` line"],
    ["--check-prefixes=A,B", "A: a", "no `B:` line"],
    ["", "\n// CHECK:", "test:2:4: error: this check has no pattern"],
    ["", "CHECK-DAG: a\nCHECK-NEXT: a", "no plain check comes before"],
    ["", "CHECK: a\nCHECK-EMPTY: a", "takes no pattern"],
    ["", "CHECK-COUNT-0: a", "from 1 up"],
    ["", "CHECK-DAG-NOT: a", "does not combine"],
    ["", "CHECK_DAG: a", "not `_`"],
    ["", "CHECK-LABEL: [[X:a]]", "cannot define or use"],
    ["", "CHECK: {{a", "not closed"],
    ["", "CHECK: [[1, 2], [3]]", "not closed"],
    ["", "CHECK: [[1]]", "not a name"],
    ["", "CHECK: {{(a}}", "unbalanced"],
    ["", "CHECK: {{a|}}", "empty alternative"],
    ["", "CHECK: {{a*?}}", "nothing to repeat"],
    ["", "CHECK: {{[[:word:]]}}", "unknown class"],
    ["", "CHECK: [[#N:]] [[#N]]", "the check that defines it"],
    ["", "CHECK: [[#div(1, 0)]]", "divides by zero"],
    ["", "CHECK-NOT: [[X]]", "`X` is not defined"],
    ["--enable-var-scope", "CHECK: [[X:a]]\nCHECK-LABEL: f\nCHECK: [[X]]", "`X` is not defined"],
];

fn check(flags: &str, checks: &str, input: &str) -> Result<(), String> {
    let (options, file) = Options::parse(&flags.split_whitespace().chain(["test"]).collect::<Vec<_>>())?;
    Checks::parse(checks, &options).and_then(|checks| checks.verify(input)).map_err(|error| error.render(file))
}

#[test]
fn verdicts() {
    for [flags, checks, passes, fails] in VERDICTS {
        assert_eq!(check(flags, checks, passes), Ok(()));
        assert!(check(flags, checks, fails).is_err(), "{checks:?} should fail on {fails:?}");
    }
}

#[test]
fn errors() {
    for [flags, checks, expected] in ERRORS {
        let error = check(flags, checks, "a f a").expect_err(checks);
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_mismatch_shows_the_check_its_variables_and_the_input() {
    let error = check("", "// CHECK: [[X:%.]] = one\n// CHECK: return [[X]]", "f {\n  %0 = one\n  return %1\n");
    let expected = "\
test:2:4: error: nothing in the rest of the input matches this check
  // CHECK: return [[X]]
note: X is `%0`
note: the search started on line 2 of the input
     1 | f {
>    2 |   %0 = one
     3 |   return %1
";
    assert_eq!(error.unwrap_err(), expected);
}

#[test]
fn wildcards_stay_fast_on_a_long_line() {
    assert!(check("", "CHECK: {{.*}}a{{.*}}a{{.*}}b", &"a".repeat(50_000)).is_err());
}

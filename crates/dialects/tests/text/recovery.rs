//! The parser reports each independent error once, and reads untidy text as it does clean text.

use terrace_ir::print::PrintOptions;

use crate::{examples, lenient_context, reprint};

/// Checks that the lines with an error are exactly those that end in `// error`.
#[track_caller]
fn check(text: &str) {
    let errors = reprint(&terrace_dialects::context(), text, &PrintOptions::default()).unwrap_err();
    let mut lines: Vec<_> = errors.iter().map(|error| error.position.as_ref().unwrap().line).collect();
    lines.sort_unstable();
    let marked = text.lines().zip(1..).filter(|(line, _)| line.ends_with("// error"));
    assert_eq!(lines, marked.map(|(_, number)| number).collect::<Vec<_>>(), "{errors:#?}");
}

#[test]
fn independent_errors_are_all_reported() {
    check(
        "func.func @f(%a: i32) -> i32 {
           %0 = arith.adi %a, %a : i32 // error
           %1 = arith.addi %0, %a : i32
           %2 = arith.addi %1, %missing : i32 // error
           %3 = arith.addf %1, %1 : f32 // error
           %4 = arith.addi %2 %3 : i32 // error
           %5 = arith.constant 1 i32 // error
           return %5 : i32
         }
         func.func @g() {
           %1 = arith.addi %0, %0 : i32 // error
           cf.br ^nowhere // error
         }",
    );
}

#[test]
fn the_uses_of_a_broken_alias_are_not_errors() {
    check(
        "\
#map = affine_map<(d0) -> (d1)> // error
!buffer = memref<4xf32, #map>
func.func @f(%m: !buffer) {
  return
}
func.func private @g(!other) // error",
    );
}

#[test]
fn a_lost_brace_is_one_error() {
    check(
        "\
func.func @f(%n: index) {
  scf.for %i = %n to %n step %n // error
    %0 = arith.addi %i, %i : index
  }
  %1 = arith.addi %n, %n : // error
  return
}",
    );
    check("func.func @f(%n: index) // error\n  %0 = arith.addi %n, %n : index\n  return\n}");
    check("module {\n  func.func @f(%c: i1) {\n    scf.if %c {\n      scf.yield // error\n");
}

#[test]
fn the_rest_of_a_broken_operation_is_skipped() {
    check(
        "\
func.func @f(%c: i1, %a: f32) -> f32 {
  %0 = scf.if %c -> (f3) { // error
    scf.yield %a : f32
  }
  else {
    scf.yield %a : f32
  }
  cf.br ^next(%0 f32) // error
^next(%x: f32):
  return %x : f32
}",
    );
}

#[test]
fn errors_stop_at_twenty() {
    let text = format!("func.func @f() {{\n{}}}", "  what.is.this\n".repeat(1000));
    assert_eq!(reprint(&lenient_context(), &text, &PrintOptions::default()).unwrap_err().len(), 20);
}

#[test]
fn white_space_makes_no_difference() {
    let ctx = lenient_context();
    let read = |text: &str| reprint(&ctx, text, &PrintOptions::default());
    let opaque = "// a comment\nmodule attributes {toy.a = #toy.list<1,2>, toy.b = !llvm.struct<(i32,\nf32)>} {}\n";
    for clean in examples::all(&ctx).into_iter().step_by(5).chain([opaque.into()]) {
        let untidy = [
            clean.replace('\n', "\r\n"),
            clean.replace("  ", "\t"),
            clean.trim_end().into(),
            clean.lines().flat_map(|line| ["    \u{A0}", line, " \n"]).collect(),
            format!("\u{FEFF}{clean}"),
        ];
        let expected = read(&clean).unwrap();
        untidy.iter().for_each(|text| assert_eq!(read(text).as_ref(), Ok(&expected), "{text}"));
    }
}

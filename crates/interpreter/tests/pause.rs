//! Stepping through a run, and the limits that keep a browser's worker alive.

use terrace_dialects::func::FuncOp;
use terrace_host::Signature;
use terrace_interpreter::{Options, Pause, pause};
use terrace_ir::parse::{Source, parse_module};

const LOOP: &str = "
  %buffer = memref.alloc() : memref<20xi8>
  affine.for %i = 0 to 2 {
    func.call @show(%i) : (index) -> ()
  }
  %poison = ub.poison : i32
  vector.print %poison : i32";

/// Pauses a `main` with this body.
fn step(body: &str, at: u64) -> Pause {
    let text = format!(
        "func.func @main() {{ {body}\n return }}
         func.func @show(%n: index) {{ vector.print %n : index\n return }}"
    );
    let ctx = terrace_dialects::context();
    let (ir, module) = parse_module(&ctx, Source::new("pause.mlir", &text)).expect("the text is valid");
    let signature = Signature { name: "main".into(), parameters: Vec::new(), results: Vec::new(), sizes: Vec::new() };
    pause(&ir, module.find_all::<FuncOp>(&ir)[0], &signature, &[], Options::BROWSER, at).expect("the run starts")
}

fn texts(pause: &Pause) -> Vec<&str> {
    pause.values.iter().map(|value| &value.text[..]).collect()
}

#[test]
fn a_pause_sees_its_own_scope() {
    let (call, callee) = (step(LOOP, 6), step(LOOP, 7));
    assert_eq!(texts(&call), ["1", &format!("[{}…]", "uninitialised, ".repeat(16))]);
    assert_eq!((texts(&callee), &callee.printed[..]), (vec!["1"], "0\n"));
    assert_eq!(callee.calls, ["main", "show"]);
}

#[test]
fn only_dominating_blocks_are_in_scope() {
    let body = "%yes = arith.constant true
                cf.cond_br %yes, ^side, ^join
                ^side: %one = arith.constant 1 : i8
                cf.br ^join
                ^join: %two = arith.constant -2 : index";
    assert_eq!(texts(&step(body, 5)), ["-2", "true"]);
}

#[test]
fn stepping_over_passes_all_that_is_inside() {
    assert_eq!([0, 1, 2].map(|at| step(LOOP, at).over), [Some(1), Some(10), Some(5)]);
    assert_eq!(step("affine.for %i = 0 to 1000000000000 {}", 0).over, None);
}

#[test]
fn a_short_run_pauses_at_its_last_step() {
    let (before, last) = (step(LOOP, 10), step(LOOP, u64::MAX));
    assert_eq!((before.is_last, before.failure), (false, None));
    assert_eq!((last.at, last.is_last, texts(&last)[0]), (11, true, "poison"));
    assert_eq!(last.failure.as_deref(), Some("this prints poison"));
    assert_eq!(step("", 5).failure, None);
}

#[test]
fn a_browser_has_less_room() {
    let failure = |body| step(body, u64::MAX).failure.expect("a limit is reached");
    assert_eq!(failure("func.call @main() : () -> ()"), "recursion is more than 200 calls deep");
    assert_eq!(
        failure("affine.for %i = 0 to 1 { func.call @main() : () -> () }"),
        "more than 256 regions are in progress"
    );
    assert!(failure("%big = memref.alloc() : memref<300000000xi8>").contains("cannot be allocated"));
}

//! Checking passes: a wrong one is named, and nothing else is blamed.

use terrace::check::{Check, Checked, Verdict};
use terrace::dialects::arith::{AddFOp, ArithBuilder, SubIOp};
use terrace::ir::pass::Step;
use terrace::ir::pass::prelude::*;
use terrace::{Engine, Module, Source};

/// Takes subtraction to commute.
static SWAP_OPERANDS: Pass = Pass {
    name: "swap-operands",
    summary: "",
    options: &[],
    scope: Scope::Any,
    run: |pass, root| {
        for op in root.find_all::<SubIOp>(pass) {
            let [lhs, rhs] = op.operand_array(pass);
            pass.set_operands(op, &[rhs, lhs]);
        }
        Ok(())
    },
};

/// Turns `(a + b) + c` into `a + (b + c)`, whatever the flags.
static REASSOCIATE: Pass = Pass {
    name: "reassociate",
    summary: "",
    options: &[],
    scope: Scope::Any,
    run: |pass, root| {
        let [inner, outer] = root.find_all::<AddFOp>(pass)[..] else { panic!("there are two sums") };
        let b = &mut Builder::rewriting(pass, outer);
        let last = b.addf(inner.rhs(b), outer.rhs(b));
        let first = inner.lhs(b);
        b.set_operands(outer, &[first, last]);
        Ok(())
    },
};

const DIFFERENCES: &str = "func.func @main(%m: memref<2x3xi32>, %n: i32) {
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 3 {
      %0 = affine.load %m[%i, %j] : memref<2x3xi32>
      %1 = arith.subi %0, %n : i32
      %2 = arith.divsi %1, %n : i32
      affine.store %2, %m[%i, %j] : memref<2x3xi32>
    }
  }
  return
}";

const SUM: &str = "func.func @main(%a: f32, %b: f32, %c: f32) -> f32 {
  %0 = arith.addf %a, %b FLAGS : f32
  %1 = arith.addf %0, %c FLAGS : f32
  return %1 : f32
}";

/// Runs `lower-affine`, then `pass`, then `canonicalize`.
fn check(text: &str, pass: &'static Pass, arguments: &[&str]) -> Result<Vec<Checked>> {
    let (ctx, mut pipeline) = (terrace::context(), terrace::parse_pipeline("lower-affine, canonicalize")?);
    pipeline.steps.insert(1, Step { pass, options: Vec::new(), nesting: Vec::new() });
    let module = Module::parse(&ctx, Source::new("checked.mlir", text)).unwrap();
    let arguments: Vec<_> = arguments.iter().map(|text| text.to_string()).collect();
    let inputs = module.clone().select_entry(None)?.1.inputs(&arguments).unwrap();
    Check { entry: None, pipeline: &pipeline, engine: Engine::Wasm, inputs: &inputs }.run(module)
}

#[test]
fn a_wrong_pass_is_named_with_the_first_element_that_differs() {
    let stages = check(DIFFERENCES, &SWAP_OPERANDS, &["[[1, 1, 1], [1, 5, 7]]", "1"]).unwrap();
    let lines: Vec<_> = stages.iter().map(Checked::to_string).collect();
    assert_eq!(
        lines,
        ["`lower-affine` keeps the answer", "`swap-operands` changes the answer: `arr_0[1, 1]` was 4, and is now -4"]
    );
}

#[test]
fn right_passes_are_followed_down_to_the_engine() {
    let stages = check(DIFFERENCES, &terrace::passes::transform::CSE, &["[[1, 2, 3], [4, 5, 6]]", "2"]).unwrap();
    assert!(stages.iter().all(|stage| stage.verdict == Verdict::Same), "{stages:?}");
    assert!(stages.iter().any(|stage| stage.stage == "`insert-checks`"), "{stages:?}");
    assert_eq!(stages.last().unwrap().stage, "the `wasm` engine");
}

#[test]
fn undefined_behaviour_in_the_input_is_not_blamed_on_a_pass() {
    let error = check(DIFFERENCES, &SWAP_OPERANDS, &["[[1, 2, 3], [4, 5, 6]]", "0"]).unwrap_err();
    let message = error.render("checked.mlir", DIFFERENCES);
    assert!(
        message.starts_with("checked.mlir:6:12: error: integer division by zero")
            && message.contains("no pass is to blame"),
        "{message}"
    );
}

#[test]
fn rounding_is_only_allowed_where_the_program_permits_it() {
    let first = |flags, arguments: &[&str]| {
        check(&SUM.replace("FLAGS", flags), &REASSOCIATE, arguments).unwrap().remove(0).verdict
    };
    let (close, cancelling) = (["1", "4e-8", "4e-8"], ["1", "1e30", "-1e30"]);
    assert!(matches!(first("", &close), Verdict::Changed(_)));
    assert!(matches!(first("fastmath<reassoc>", &close), Verdict::Rounding(_)));
    assert!(matches!(first("fastmath<reassoc>", &cancelling), Verdict::Changed(_)));
}

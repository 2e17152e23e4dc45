//! What a caller that compares two runs relies on: typed causes, the step budget and masks.

use terrace_dialects::func::FuncOp;
use terrace_host::{Element, Parameter, Signature};
use terrace_interpreter::{Cause, Finished, Options, run_with};
use terrace_ir::parse::{Source, parse_module};

/// Runs a function that gives a `tensor<2xi8>`, after `prelude`. Only the second element has a value.
fn run(prelude: &str, options: Options) -> Result<Finished, Cause> {
    let text = format!(
        "func.func @main() -> tensor<2xi8> {{
           {prelude}
           %empty = tensor.empty() : tensor<2xi8>
           %c1 = arith.constant 1 : index
           %seven = arith.constant 7 : i8
           %half = tensor.insert %seven into %empty[%c1] : tensor<2xi8>
           return %half : tensor<2xi8>
         }}"
    );
    let ctx = terrace_dialects::context();
    let (ir, module) = parse_module(&ctx, Source::new("options.mlir", &text)).expect("the text is valid");
    let result = Parameter::new("half", Element::I8, Some(vec![Some(2)]));
    let signature = Signature { name: "main".into(), parameters: Vec::new(), results: vec![result], sizes: Vec::new() };
    run_with(&ir, module.find_all::<FuncOp>(&ir)[0], &signature, &[], options, &mut |_| {}).map_err(|stop| stop.cause)
}

#[test]
fn undefined_elements_come_back_as_a_mask() {
    let finished = run("", Options { masks_undefined: true, ..Options::default() }).unwrap();
    assert_eq!(finished.outputs.results[0].bytes, [0, 7]);
    assert_eq!(finished.undefined_results, [[true, false]]);
}

#[test]
fn causes_are_told_apart() {
    let cause = |prelude| run(prelude, Options { steps: Some(1000), ..Options::default() }).err();
    assert_eq!(cause(""), Some(Cause::UndefinedBehavior));
    assert_eq!(cause("%no = arith.constant false\n cf.assert %no, \"no\""), Some(Cause::Assertion));
    assert_eq!(cause("affine.for %i = 0 to 1000000000000 {}"), Some(Cause::Limit));
    assert_eq!(cause("%wide = arith.constant 1 : i256"), Some(Cause::Unsupported));
}

//! Threads and provenance, through the library.

use terrace::dialects::arith::MulIOp;
use terrace::ir::pass::PassManager;
use terrace::ir::print::PrintOptions;
use terrace::{Module, Source, parse_pipeline};

const FUNCTION: &str = "func.func @NAME(%m: memref<64xindex>) {
  %c1 = arith.constant 1 : index
  affine.for %i = 0 to 8 {
    %0 = arith.addi %i, %c1 : index
    %1 = arith.addi %0, %c1 : index
    affine.store %1, %m[%i * 3] : memref<64xindex>
  }
  return
}
";

#[test]
fn threads_do_not_change_the_output() {
    let (ctx, text) = (
        terrace::context(),
        (0..6000).map(|number| FUNCTION.replace("NAME", &format!("f{number}"))).collect::<String>(),
    );
    let (module, pipeline) = (
        Module::parse(&ctx, Source::new("a.mlir", &text)).unwrap(),
        parse_pipeline("lower-affine, func.func(canonicalize)").unwrap(),
    );
    let [serial, parallel] = [1, 3].map(|threads| {
        let mut module = module.clone();
        module.transform(&pipeline, &mut PassManager { threads, ..PassManager::default() }).unwrap();
        module.print(&PrintOptions { debug_info: true, ..PrintOptions::default() })
    });
    assert!(serial == parallel);
}

#[test]
fn new_operations_know_where_they_came_from() {
    let ctx = terrace::context();
    let before = Module::parse(&ctx, Source::new("a.mlir", FUNCTION)).unwrap();
    let (mut after, pipeline) = (before.clone(), parse_pipeline("lower-affine, canonicalize").unwrap());
    after.transform(&pipeline, &mut PassManager::default()).unwrap();
    let product = after.root.find_all::<MulIOp>(&after.ir)[0];
    assert_eq!(product.origin(&after.ir).unwrap().name(&before.ir), "affine.store");
    assert_eq!(product.location(&after.ir).position(&ctx).unwrap().line, 6);
}

//! Sessions, links, threads and provenance, through the library.

use terrace::dialects::arith::MulIOp;
use terrace::ir::pass::PassManager;
use terrace::ir::print::PrintOptions;
use terrace::{Link, Module, Session, Source, StageKind, parse_pipeline};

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
fn a_session_keeps_every_stage() {
    let session = Session::new(Source::new("a.mlir", FUNCTION), "cse, lower-affine");
    let stages: Vec<_> =
        session.stages.iter().map(|stage| (stage.name.as_str(), stage.kind, stage.is_changed)).collect();
    assert_eq!(
        stages[..3],
        [("source", StageKind::Source, true), ("cse", StageKind::User, false), ("lower-affine", StageKind::User, true)]
    );
    assert!(
        session.stage_text(1).unwrap().contains("affine.for") && session.stage_text(2).unwrap().contains("scf.for")
    );
    assert!(session.wasm_text().unwrap().contains("i64.store"));
}

#[test]
fn a_session_reports_the_source_and_the_pipeline_at_once() {
    let session = Session::new(Source::new("a.mlir", &FUNCTION.replace("addi %0,", "addi %0")), "cse,\n nothing");
    let places: Vec<_> = session.messages.iter().map(|message| (message.is_in_pipeline, message.position)).collect();
    assert_eq!(places, [(false, Some((5, 24))), (true, Some((2, 2)))]);
}

#[test]
fn a_stored_link_of_format_1_opens() {
    let link = Link {
        source: "// é\nfunc.func @f(%x: i32) { return }".into(),
        language: Some("mlir".into()),
        pipeline: "cse".into(),
        entry: Some("f".into()),
        arguments: vec!["-3".into()],
        stage: Some(1),
    };
    assert_eq!(Link::from_url("https://example.org/#1.eNqrVirOLy1KTlWyUtLXVzi8MiYvrTQvWQ9EKDikaahWWClkGhtpKlQrFKWWlBblKdQq6SjlJOallyamgzTl5mQWAUUKMgtSczLzQCLJxalAgdS8kqJKIC8NyE4sSi_NBQoUK1lFK-kaK8XqKBWXgLUb1gIAmHgpEA").unwrap(), link);
    assert_eq!(Link::from_url(&link.to_url("https://example.org/#old").unwrap()).unwrap(), link);
}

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

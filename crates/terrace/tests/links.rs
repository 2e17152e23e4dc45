//! Permalinks. Those in `tests/links` were stored by their format's release, and must open in every later one.

use terrace::Link;
use terrace::host::{Array, Element};
use terrace::link::{Attachment, Layout, LessonSource, Panel, Runs, Tab, View};
use terrace::session::Focus;

fn stored(name: &str) -> Link {
    Link::from_url(&std::fs::read_to_string(format!("../../tests/links/{name}.txt")).unwrap()).unwrap()
}

fn plain() -> Link {
    Link {
        source: "// é\nfunc.func @f(%x: i32) { return }".into(),
        language: Some("mlir".into()),
        pipeline: "cse".into(),
        entry: Some("f".into()),
        arguments: vec!["-3".into()],
        stage: Some(1),
        ..Link::default()
    }
}

fn whole() -> Link {
    let source = "func.func @f(%k: i8, %m: memref<2xi8>) -> i8 {
  %x = affine.load %m[1] : memref<2xi8>
  %y = arith.muli %k, %x : i8
  return %y : i8
}";
    let view = View {
        tab: Tab::ControlFlow,
        against: Some(0),
        position: 1,
        is_full_size: true,
        focus: Some(Focus::Line(3)),
        shows_unchanged: true,
        shows_list: true,
        panel: Panel::Result,
        runs: Runs::Interpreter,
        layout: Some(Layout::HeatMap),
        rival: "cse".into(),
        lesson: Some(LessonSource::Text("# Products\n\nMultiply.".into())),
        exercise: Some(0),
        ..View::default()
    };
    let attachment =
        Attachment { position: 1, name: "m.npy".into(), array: Array::parse("[5, -7]", Element::I8).unwrap() };
    Link {
        source: source.into(),
        pipeline: "lower-affine, !cse".into(),
        attachments: vec![attachment],
        view,
        ..plain()
    }
}

#[test]
fn stored_links_of_format_1_open() {
    assert_eq!([stored("1-plain"), stored("1-whole")], [plain(), whole()]);
}

#[test]
fn a_link_reads_back() {
    assert_eq!(Link::from_url(&whole().to_url("https://example.org/#old").unwrap()).unwrap(), whole());
}

#[test]
fn arguments_come_from_files_then_literals_then_the_seed() {
    let link = whole();
    let session = terrace::Session::new(terrace::Source::new("link", &link.source), "");
    let signature = &session.wasm.as_ref().unwrap().1.entries[0];
    let texts = |literals: &[&str], attachments| {
        let literals: Vec<_> = literals.iter().map(|&literal| literal.into()).collect();
        terrace::link::inputs(signature, &literals, attachments)
            .map(|inputs| inputs.iter().map(Array::to_string).collect::<Vec<_>>())
    };
    assert_eq!(texts(&["-3", "[1, 2]"], &link.attachments).unwrap(), ["-3", "[5, -7]"]);
    assert_eq!(texts(&[" ", "[1, 2]"], &[]).unwrap(), ["8", "[1, 2]"]);
    assert!(texts(&["1", "[1]"], &[]).is_err() && texts(&["1", "", ""], &[]).is_err());
}

//! Sessions: stages, their text, provenance, rewrites and offers.

use terrace::session::{Focus, Listing, Settings};
use terrace::{Session, Source, StageKind};

const LOOP: &str = "func.func @f(%m: memref<64xindex>) {
  // A comment.
  affine.for %i = 0 to 64 {
    %c = arith.constant 2 : index
    %0 = arith.addi %i, %c : index loc(\"elsewhere.py\":70:1)
    %1 = arith.addi %0,
                    %c : index
    affine.store %1, %m[(%i * 7) mod 64] : memref<64xindex>
  }
  return
}
";

fn session(text: &str, pipeline: &str) -> Session {
    Session::new(Source::new("source", text), pipeline)
}

/// The lines of a listing, trimmed, whose numbers pass a test.
fn lines(listing: &Listing, test: impl Fn(u32) -> bool) -> Vec<&str> {
    listing.text.lines().zip(0..).filter(|&(_, number)| test(number)).map(|(line, _)| line.trim()).collect()
}

fn lit<'a>(session: &Session, focus: Focus, listing: &'a Listing) -> Vec<&'a str> {
    let members = session.family(focus).operations;
    lines(listing, |number| listing.operations[number as usize].is_some_and(|op| members.contains(&op)))
}

#[test]
fn every_stage_is_kept_with_its_counts() {
    let session = session(LOOP, "cse, !canonicalize, lower-affine");
    let stages: Vec<_> =
        session.stages.iter().map(|stage| (stage.name.as_str(), stage.kind, stage.is_changed)).collect();
    assert_eq!(
        stages[..3],
        [("source", StageKind::Source, true), ("cse", StageKind::User, false), ("lower-affine", StageKind::User, true)]
    );
    assert_eq!(session.stages[0].counts, [("affine".into(), 3), ("arith".into(), 3), ("func".into(), 2)]);
    assert!(
        session.listing(1).unwrap().text.contains("affine.for") && session.listing(2).unwrap().text.contains("scf.for")
    );
    assert!(session.listing(session.stages.len()).is_err());
}

#[test]
fn the_source_and_the_pipeline_are_reported_at_once() {
    let session = session(&LOOP.replace("addi %i,", "addi %i"), "cse,\n nothing");
    let places: Vec<_> = session.messages.iter().map(|message| (message.is_in_pipeline, message.position)).collect();
    assert_eq!(places, [(false, Some((5, 24))), (true, Some((2, 2)))]);
}

#[test]
fn a_line_leads_to_its_webassembly_and_back() {
    let session = session(LOOP, "");
    let wasm = session.wasm_listing().unwrap();
    let stored = lit(&session, Focus::Line(8), &wasm);
    assert!(stored.iter().any(|line| line.starts_with("i64.store")) && !stored.contains(&"return"), "{stored:?}");

    let (source, first) =
        (session.listing(0).unwrap(), wasm.text.lines().position(|line| line.contains("i64.store")).unwrap());
    let focus = Focus::Operation(wasm.operations[first].unwrap());
    assert_eq!(session.family(focus).line, Some(8));
    assert!(matches!(lit(&session, focus, &source)[..], [line] if line.starts_with("affine.store")));
}

#[test]
fn a_line_is_found_whatever_its_location_says() {
    let session = session(LOOP, "");
    let starts = [2, 3, 5, 6, 7, 99].map(|line| session.family(Focus::Line(line)).line);
    assert_eq!(starts, [None, Some(3), Some(5), Some(6), Some(6), None]);
}

#[test]
fn a_pass_is_stepped_through_by_name() {
    let session = session(LOOP, "canonicalize, lower-affine, cse, cse");
    let first = session.rewrites(1, 0).unwrap();
    assert_eq!(first.nearby[0].name, "gather_constants");
    let merge = first.nearby.iter().find(|rewrite| rewrite.name == "merge_offsets").unwrap();
    assert_eq!(merge.subject.as_deref(), Some("arith.addi"));
    let listing = session.rewrites(1, merge.number).unwrap().listing;
    assert!(lines(&listing, |number| listing.added.contains(&number)).contains(&"%c4 = arith.constant 4 : index"));

    let last = session.rewrites(2, usize::MAX).unwrap();
    assert_eq!((last.shown + 1, last.nearby[last.shown].subject.as_deref()), (last.count, Some("affine.for")));
    assert!(session.rewrites(0, 0).is_err() && session.rewrites(4, 0).is_err());
}

#[test]
fn only_passes_that_would_change_the_ir_are_offered() {
    let offers = session(LOOP, "").offers(0).unwrap();
    let is_offered = |name| offers.iter().any(|offer| offer.name == name);
    assert_eq!(
        ["lower-affine", "canonicalize", "cse", "convert-scf-to-cf"].map(is_offered),
        [true, true, false, false]
    );
    assert_eq!(["symbol-privatize", "lower-checks"].map(is_offered), [false, false]);
}

#[test]
fn a_list_of_passes_writes_the_text_that_it_was_read_from() {
    let items =
        Settings::full().items("builtin.module(!func.func(cse, canonicalize{top-down=false}), symbol-dce)").unwrap();
    let texts: Vec<_> = items.iter().map(ToString::to_string).collect();
    assert_eq!(texts, ["!func.func(cse)", "!func.func(canonicalize{top-down=false})", "symbol-dce"]);
    assert_eq!(Settings::full().items(&texts.join(", ")).unwrap(), items);
}

/// The page asks these of whatever is pasted, so none may panic, and the rewrites must add up to the pass.
#[test]
fn every_example_can_be_inspected_at_every_stage() {
    for path in std::fs::read_dir("../../examples").unwrap().map(|entry| entry.unwrap().path()) {
        let text = std::fs::read_to_string(&path).unwrap();
        let session = session(&text, text.lines().next().unwrap().strip_prefix("// pipeline:").unwrap());
        for stage in (1..session.stages.len()).filter(|&stage| session.stages[stage].is_changed) {
            let (last, whole) = (session.rewrites(stage, usize::MAX).unwrap().listing, session.listing(stage).unwrap());
            let kept = last.operations.iter().zip(0..).filter(|(_, line)| !last.removed.contains(line));
            assert!(
                last.text.contains("\"builtin.module\"") || kept.map(|(op, _)| op).eq(&whole.operations),
                "{path:?} at {stage}"
            );
        }
        assert!(!session.offers(session.last_user_stage()).unwrap().is_empty(), "{path:?}");
        assert!(session.native_form().unwrap().text.contains("terrace.address_bits = 64"), "{path:?}");
    }
}

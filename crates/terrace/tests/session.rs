//! Sessions: stages, their text, provenance, rewrites and offers.

use terrace::host::Element;
use terrace::session::{Counterpart, Focus, Listing, Selectors, Settings};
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

const SCRIPT: &str = "@T.function
def f(A: T.Tensor((4, 3), 'int32')):
    # A comment.
    for i in range(4):
        for j in T.unroll(3):
            A[i, j] = (
                A[i, j] * 7)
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

#[test]
fn a_scripts_forms_are_the_first_stages() {
    let session = session(SCRIPT, "convert-scf-to-cf");
    let stages: Vec<_> = session.stages.iter().map(|stage| (stage.name.as_str(), stage.kind)).collect();
    let forms = [("tree", StageKind::Tree), ("unroll-loops", StageKind::Tree), ("translation", StageKind::Source)];
    assert_eq!((&stages[..3], session.first_ir_stage(), session.last_user_stage()), (&forms[..], 2, 3));
    assert_eq!((session.opening_stage(), self::session(SCRIPT, "").opening_stage()), (3, 0));

    let diff = session.comparison(0, 1).unwrap();
    assert_eq!((diff.removed.len(), diff.added.len()), (2, 3), "{}", diff.text);
    assert!(session.rewrites(1, 0).is_err() && session.rewrites(2, 0).is_err() && session.rewrites(3, 0).is_ok());
}

#[test]
fn a_scripts_line_lights_each_of_its_copies() {
    let session = session(SCRIPT, "");
    let (unrolled, ir) = (session.listing(1).unwrap(), session.listing(2).unwrap());
    let stores = |focus| lit(&session, focus, &ir).iter().filter(|line| line.starts_with("memref.store")).count();
    assert_eq!([3, 4, 5, 6, 7].map(|line| stores(Focus::Line(line))), [0, 0, 0, 3, 3]);
    assert_eq!([3, 4, 5, 7].map(|line| session.family(Focus::Line(line)).line), [None, Some(4), Some(5), Some(6)]);
    assert_eq!(session.family(Focus::Line(5)).counts[..3], [1, 0, 0]);

    let on = |listing: &Listing, text| {
        Focus::Operation(
            listing.operations[listing.text.lines().position(|line| line.contains(text)).unwrap()].unwrap(),
        )
    };
    assert_eq!((stores(on(&unrolled, "* 7")), stores(on(&ir, "memref.store"))), (3, 1));
    assert_eq!(lit(&session, on(&ir, "memref.store"), &unrolled).len(), 3);
    let Focus::Operation(store) = on(&unrolled, "* 7") else { unreachable!() };
    assert!(session.aliases(0).unwrap().contains(&Some(store)) && session.aliases(2).is_none());
}

#[test]
fn a_script_that_fails_keeps_its_earlier_stages() {
    let session = session(&SCRIPT.replace("T.unroll(3)", "T.unroll(10000000)"), "");
    assert_eq!((session.stages.len(), session.wasm.is_none()), (1, true));
    assert_eq!(session.messages[0].position.map(|(line, _)| line), Some(5));
    assert!(session.listing(0).is_ok() && session.module(0).is_err() && session.native_form().is_err());
    assert_eq!(session.family(Focus::Line(6)).counts, [1]);
}

#[test]
fn a_tree_is_drawn_saved_and_compared() {
    let session = session(SCRIPT, "");
    let tree = |hide: &str| session.tree_listing(0, &Selectors { hide: hide.into(), ..Selectors::default() }).unwrap();
    assert_eq!(["", "params, For.body"].map(|hide| tree(hide).text.contains("TensorStore")), [true, false]);

    let verdict = |other| session.equality(0, &other).unwrap();
    let json = session.json_listing(0).unwrap().text;
    assert!(verdict(Counterpart::Text(json.clone())).rows.is_empty());
    assert!(verdict(Counterpart::Text(SCRIPT.replace('j', "k"))).rows.is_empty());
    let different = verdict(Counterpart::Text(SCRIPT.replace('7', "8")));
    assert_eq!(different.caption, "They first differ at `<root>.body.seq[0].body.seq[0].body.seq[0].value.b.value`.");
    assert_eq!((&different.rows[1][2][..], &different.rows[2][2][..]), ("7", "8"));
    assert!(!verdict(Counterpart::Stage(1)).rows.is_empty() && session.equality(0, &Counterpart::Stage(2)).is_err());

    let loaded = Session::new(Source::new("f.tir.json", &json), "");
    assert_eq!(loaded.listing(2).unwrap().text, session.listing(2).unwrap().text);
    assert_eq!(loaded.family(Focus::Line(6)).line, None);
}

const KERNEL: &str = "import loopy as lp
knl = lp.make_kernel('{ [i]: 0 <= i < 4 }', '''
    <> twice = 2 * x[i]
    y[i] = twice + 1
    ''')
knl = lp.split_iname(knl, 'i', 2)
print(knl)
knl = lp.tag_inames(knl, {'i_inner': 'unr'})
";

#[test]
fn each_line_that_transforms_a_kernel_is_a_stage() {
    let session = session(KERNEL, "");
    let kernels = session.stages.iter().filter(|stage| stage.kind == StageKind::Kernel).map(|stage| &stage.name);
    assert_eq!(kernels.collect::<Vec<_>>(), ["make_kernel", "split_iname", "tag_inames", "preprocess"]);
    assert_eq!((session.opening_stage(), &session.family(Focus::Line(8)).counts[..4]), (1, &[0, 0, 1, 0][..]));
    assert_eq!([0, 1].map(|stage| session.listing(stage).unwrap().text.contains("i_outer")), [false, true]);

    let ir = session.listing(session.first_ir_stage()).unwrap();
    assert_eq!(lit(&session, Focus::Line(4), &ir).iter().filter(|line| line.starts_with("memref.store")).count(), 2);
    let last = session.dependency_picture(0).unwrap().shapes.pop().unwrap();
    assert_eq!(session.family(Focus::Operation(last.operation.unwrap())).line, Some(4));
    assert!(session.dependency_picture(4).is_err() && session.json_listing(0).is_err());
}

#[test]
fn an_input_settles_a_type_that_a_kernel_leaves_open() {
    let elements = |types: &[_]| {
        let session = Session::with(Settings::full(), Source::new("source", KERNEL), types, "");
        session.wasm.unwrap().1.entries[0].parameters.iter().map(|own| own.element).collect::<Vec<_>>()
    };
    assert_eq!(elements(&[]), [Element::F64; 2]);
    assert_eq!(elements(&[("arr_0".into(), Element::F32)]), [Element::F32; 2]);
}

/// The page asks these of whatever is pasted, so none may panic, and the rewrites must add up to the pass.
#[test]
fn every_example_can_be_inspected_at_every_stage() {
    for path in std::fs::read_dir("../../examples").unwrap().map(|entry| entry.unwrap().path()) {
        let text = std::fs::read_to_string(&path).unwrap();
        let session = session(&text, text.lines().next().unwrap().split_once(" pipeline:").unwrap().1);
        assert!((0..session.first_ir_stage()).all(|stage| session.compile_stage(stage, 1 << 30).is_ok()), "{path:?}");
        for stage in
            (session.first_ir_stage() + 1..session.stages.len()).filter(|&stage| session.stages[stage].is_changed)
        {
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

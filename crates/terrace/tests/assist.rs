//! What an editor is told about a text. `|` marks the cursor.

use terrace::assist::Assistant;

const TEXT: &str = "#map = affine_map<(i) -> (i + 1)>
func.func @first(%x: f32, %n: index) -> f32 {
  %pair:2 = call @second(%x) : (f32) -> (f32, i1)
  scf.if %pair#1 {
    %inner = arith.negf %x : f32
  }
  cf.br ^exit
^exit:
  return %x : f32
}
func.func @second(%x: f32) -> (f32, i1) {
  %true = arith.constant true
  return %x, %true : f32, i1
}";

/// Asks about [`TEXT`] with `old` replaced by `new`, at the cursor in that.
fn ask<T>(old: &str, new: &str, question: impl Fn(&Assistant, usize, &str) -> T) -> T {
    assert!(TEXT.contains(old));
    let (ctx, marked) = (terrace::context(), TEXT.replacen(old, new, 1));
    let text = marked.replace('|', "");
    question(&Assistant::new(&ctx, &text), marked.find('|').unwrap(), &text)
}

fn explain(marked: &str) -> Option<String> {
    let explanation = ask(&marked.replace('|', ""), marked, |assistant, offset, _| assistant.explain(offset));
    explanation.map(|explanation| format!("{} {}", explanation.title, explanation.summary))
}

fn reference_lines(marked: &str) -> Vec<usize> {
    ask(&marked.replace('|', ""), marked, |assistant, offset, text| {
        assistant.references(offset).iter().map(|place| text[..place.start].matches('\n').count() + 1).collect()
    })
}

fn complete(old: &str, new: &str) -> Vec<String> {
    let mut labels: Vec<_> =
        ask(old, new, |assistant, offset, _| assistant.complete(offset)).into_iter().map(|own| own.label).collect();
    labels.sort();
    labels
}

#[test]
fn names_and_operations_are_explained() {
    assert_eq!(explain("negf %|x").unwrap(), "%x : f32 An argument of the body of func.func.");
    assert_eq!(explain("if %pa|ir").unwrap(), "%pair : f32, i1 A result of func.call.");
    assert_eq!(explain("call @s|econd").unwrap(), "@second : (f32) -> (f32, i1) The symbol of a func.func.");
    assert_eq!(explain("#|map").unwrap(), "#map = affine_map<(d0) -> (d0 + 1)> An alias.");
    assert!(explain("ret|urn").unwrap().starts_with("func.return "));
    assert_eq!(explain("%n: in|dex"), None);
}

#[test]
fn a_name_is_only_found_in_its_own_scope() {
    assert_eq!(reference_lines("negf %x|"), [2, 3, 5, 9]);
    assert_eq!(reference_lines("second(|%x: f32)"), [11, 13]);
    assert_eq!(reference_lines("br ^|exit"), [8, 7]);
    assert_eq!(reference_lines("call |@second"), [11, 3]);
}

#[test]
fn half_written_text_is_completed_from_its_scope() {
    assert_eq!(complete("  cf.br", "  %y = arith.addf |%\n  cf.br"), ["%n", "%pair", "%x"]);
    assert_eq!(complete("return %x, %true : f32, i1\n}", "return |%t"), ["%true", "%x"]);
    assert_eq!(complete("@second(%x) :", "|@ :"), ["@first", "@second"]);
    assert!(complete("cf.br", "|cf.").contains(&"cf.cond_br".to_string()));
}

#[test]
fn no_prefix_of_a_text_makes_it_panic() {
    let (ctx, text) = (terrace::context(), format!("\u{feff}// é\n{TEXT} \"é"));
    let mut explained = 0;
    for (end, _) in text.char_indices() {
        let assistant = Assistant::new(&ctx, &text[..end]);
        for offset in [end / 2, end.saturating_sub(1), end] {
            explained += usize::from(assistant.explain(offset).is_some());
            assert!(assistant.references(offset).iter().all(|place| place.end <= end));
            assistant.complete(offset);
        }
    }
    assert!(explained > 100);
}

//! `docs/pass-reference.md` is what the passes say of themselves. `UPDATE_EXPECT=1` rewrites it.

use std::fs;
use std::path::Path;

use terrace_ir::pass::{OptionKind, Pass};
use terrace_passes::REGISTRY;

#[test]
fn the_page_is_current() -> std::io::Result<()> {
    let mut expected = String::from(
        "# Pass reference\n\nEvery pass, with each option and its default. This page is generated from the passes.\n",
    );
    for family in REGISTRY.families {
        expected += &format!("\n## {}\n\n| Pass | What it does |\n|---|---|\n", family.title);
        expected.extend(family.passes.iter().map(|pass| row(pass)));
    }
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/pass-reference.md");
    if std::env::var_os("UPDATE_EXPECT").is_some_and(|value| value == "1") {
        fs::write(&path, &expected)?;
    }
    assert!(
        fs::read_to_string(path)?.lines().eq(expected.lines()),
        "the page is stale: run this test again with UPDATE_EXPECT=1"
    );
    Ok(())
}

#[test]
fn no_two_passes_share_a_name() {
    let mut names = std::collections::HashSet::new();
    REGISTRY.passes().for_each(|pass| assert!(names.insert(pass.name), "{}", pass.name));
}

fn row(pass: &Pass) -> String {
    let option = |option: &terrace_ir::pass::PassOption| {
        let choices = if let OptionKind::Choice(words) = option.kind {
            format!(" One of `{}`.", words.join("`, `"))
        } else {
            String::new()
        };
        format!("<br>`{}={}`: {}{choices}", option.name, option.default, option.summary)
    };
    format!("| `{}` | {}{} |\n", pass.name, pass.summary, pass.options.iter().map(option).collect::<String>())
}

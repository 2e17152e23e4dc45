//! The pages in `docs/dialects` are what the declarations give. `UPDATE_EXPECT=1` rewrites them.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use terrace_dialects::reference::{index, page};

#[test]
fn the_pages_are_current() -> std::io::Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/dialects");
    let ctx = terrace_dialects::context();
    let pages = ctx.dialects().iter().map(|dialect| (format!("{}.md", dialect.name), page(dialect)));
    let expected: BTreeMap<_, _> = pages.chain([("README.md".into(), index(ctx.dialects()))]).collect();
    if std::env::var_os("UPDATE_EXPECT").is_some_and(|value| value == "1") {
        fs::create_dir_all(&folder)?;
        expected.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))?;
    }
    let is_current =
        |name: &str, text: &str| fs::read_to_string(folder.join(name)).is_ok_and(|own| own.lines().eq(text.lines()));
    let stale: Vec<_> = expected.iter().filter(|(name, text)| !is_current(name, text)).map(|(name, _)| name).collect();
    assert!(stale.is_empty(), "{stale:?} are stale: run this test again with UPDATE_EXPECT=1");
    for entry in fs::read_dir(&folder)? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        assert!(expected.contains_key(&name) || !name.ends_with(".md"), "no dialect has the page {name}");
    }
    Ok(())
}

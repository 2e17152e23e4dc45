//! Lays out the built files as a release.
//!
//! Only `index.html` and `service-worker.js` are at the top. The rest is in one folder, which is
//! named after its contents, so no cache can mix the files of two releases.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use xshell::Shell;

use crate::Result;

const PAGE: &str = "index.html";
/// It serves only the folder that it is in, so it stays beside the page.
const SERVICE_WORKER: &str = "service-worker.js";
/// The copy of the page that the service worker keeps.
const OFFLINE_PAGE: &str = "offline.html";
/// The element of the page after which the release's own go.
const CHARSET: &str = r#"<meta charset="utf-8" />"#;
/// Nothing comes from another origin, and no text can become a script.
const POLICY: &str =
    "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self' 'unsafe-inline'; img-src 'self' data:";

/// Replaces `site` with the release of the files in `built`.
pub fn assemble(shell: &Shell, built: &Path, site: &Path) -> Result {
    let (mut files, mut hasher) = (Vec::new(), DefaultHasher::new());
    for path in shell.read_dir(built)? {
        files.push((
            path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            shell.read_binary_file(&path)?,
        ));
    }
    files.hash(&mut hasher);
    let folder = format!("release-{:016x}/", hasher.finish());

    let page = shell.read_file(built.join(PAGE))?;
    let (start, rest) = page.split_once(CHARSET).ok_or("the page does not name its character set")?;
    let page = format!(
        r#"{start}{CHARSET}<meta http-equiv="Content-Security-Policy" content="{POLICY}" /><base href="{folder}" />{rest}"#
    );
    files.retain(|(name, _)| name != PAGE && name != SERVICE_WORKER);
    files.push((OFFLINE_PAGE.into(), page.clone().into()));
    let names = format!("{:?}", files.iter().map(|(name, _)| name).collect::<Vec<_>>());
    files.push(("files.json".into(), names.into()));

    shell.remove_path(site)?;
    for (name, bytes) in files {
        shell.write_file(site.join(&folder).join(name), bytes)?;
    }
    shell.copy_file(built.join(SERVICE_WORKER), site)?;
    Ok(shell.write_file(site.join(PAGE), page)?)
}

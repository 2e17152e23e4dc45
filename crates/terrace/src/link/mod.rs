//! Permalinks: a site's address, then `#1.` and the deflated JSON of a [`Link`] in URL-safe Base64.
//! The `1` is the version of the format.

mod arguments;
mod view;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use serde::{Deserialize, Serialize};
use terrace_ir::{Diagnostic, Result};

pub use self::arguments::{Attachment, inputs, plan};
pub use self::view::{Layout, LessonSource, Panel, Runs, Tab, View};

const VERSION: &str = "1";

/// All that is needed to show a program as someone else saw it.
#[derive(Clone, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Link {
    /// The program.
    pub source: String,
    /// Its language, if that is not to be told from the text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
    /// The passes to run first.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub pipeline: String,
    /// The function to run, if not the default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entry: Option<String>,
    /// A literal for each argument. A blank or missing one is generated, unless there is an attachment for it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub arguments: Vec<String>,
    /// The number of the selected stage.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stage: Option<usize>,
    /// The arguments that came from files.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Attachment>,
    /// The rest of what the playground was showing.
    #[serde(skip_serializing_if = "is_default")]
    pub view: View,
}

impl Link {
    /// The most bytes that a link may expand to.
    pub const MAX_BYTES: usize = 16 << 20;

    /// The link to this on the site at `base`.
    ///
    /// # Errors
    /// If it is too large to be opened again.
    pub fn to_url(&self, base: &str) -> Result<String> {
        let json = serde_json::to_vec(self).expect("a link is plain data");
        if json.len() > Self::MAX_BYTES {
            return Err(too_large());
        }
        let site = base.split_once('#').map_or(base, |(site, _)| site);
        Ok(format!("{site}#{VERSION}.{}", URL_SAFE_NO_PAD.encode(compress_to_vec_zlib(&json, 6))))
    }

    /// Reads a link, or just its fragment. Line breaks that it picked up on the way are ignored.
    pub fn from_url(url: &str) -> Result<Self> {
        let broken = || {
            Diagnostic::error("this link is broken").hint("it may have been cut short when it was copied".to_string())
        };
        let fragment: String = url.rsplit('#').next().unwrap_or_default().split_whitespace().collect();
        let (version, payload) =
            fragment.split_once('.').filter(|(version, _)| version.parse::<u32>().is_ok()).ok_or_else(broken)?;
        if version != VERSION {
            return Err(Diagnostic::error(format_args!(
                "this link has format {version}, and was made by another release of Terrace"
            )));
        }
        let compressed = URL_SAFE_NO_PAD.decode(payload).map_err(|_| broken())?;
        let json = decompress_to_vec_zlib_with_limit(&compressed, Self::MAX_BYTES);
        let json =
            json.map_err(|error| if error.status == TINFLStatus::HasMoreOutput { too_large() } else { broken() })?;
        serde_json::from_slice(&json).map_err(|_| broken())
    }
}

fn is_default(view: &View) -> bool {
    *view == View::default()
}

fn too_large() -> terrace_ir::Error {
    Diagnostic::error(format_args!("a link holds at most {} bytes, and this one has more", Link::MAX_BYTES))
}

//! Keeps what the user edits in local storage.
//!
//! `terrace.draft.ID` holds the JSON of a [`Link`], as a permalink does. `terrace.label.ID` holds the time
//! of the last edit, a space and a title, so that drafts can be listed without being read.

use std::rc::Rc;

use terrace::Link;
use terrace_web::document::Document;

use crate::storage;

const DRAFT: &str = "terrace.draft.";
const LABEL: &str = "terrace.label.";
/// The most bytes of arrays in a draft. Local storage holds about five megabytes in all.
const MOST_ATTACHED: usize = 200_000;

#[derive(Clone, PartialEq)]
pub struct Label {
    pub id: u32,
    /// Milliseconds since 1970.
    pub time: u64,
    pub title: String,
}

pub struct Drafts {
    /// The latest first.
    pub labels: Vec<Label>,
    /// The one that edits go to, as this tab last saw it.
    pub current: Option<Label>,
}

impl Drafts {
    pub fn new(is_used: bool) -> Self {
        Self { labels: if is_used { labels() } else { Vec::new() }, current: None }
    }

    pub fn read(id: u32) -> Option<Document> {
        serde_json::from_str::<Link>(&storage::read(&format!("{DRAFT}{id}"))?).ok().map(Document::from)
    }

    /// Lets edits go to a draft that exists.
    pub fn resume(&mut self, id: u32) {
        self.current = label(id);
    }

    /// Lets the next edit start a new draft.
    pub fn leave(&mut self) {
        self.current = None;
    }

    /// Stores an edited document, or gives a notice of what could not be.
    pub fn keep(&mut self, document: &Document, title: &str) -> Result<(), String> {
        // If another tab has edited the draft since, the two go separate ways.
        let own = self.current.take().filter(|own| label(own.id).as_ref() == Some(own));
        let id = own.as_ref().map_or_else(|| (js_sys::Math::random() * f64::from(u32::MAX)) as u32, |own| own.id);
        let mut document = document.clone();
        let is_heavy =
            document.call.attachments.iter().map(|file| file.array.bytes.len()).sum::<usize>() > MOST_ATTACHED;
        if is_heavy {
            document.call.attachments = Rc::default();
        }
        let json = serde_json::to_string(&Link::from(document)).expect("a link is plain data");
        let is_stored = storage::write(&format!("{DRAFT}{id}"), &json)
            && storage::write(&format!("{LABEL}{id}"), &format!("{} {title}", js_sys::Date::now() as u64));
        (self.current, self.labels) = (label(id), labels());
        match (is_stored, is_heavy) {
            (false, _) => Err(
                "This browser will not store your draft. Use Share to keep it as a link, or delete some old drafts."
                    .into(),
            ),
            (_, true) => {
                Err("The arrays are too large to be kept with your draft: after a reload, open them again.".into())
            }
            _ => Ok(()),
        }
    }

    pub fn delete(&mut self, id: u32) {
        [DRAFT, LABEL].iter().for_each(|kind| storage::remove(&format!("{kind}{id}")));
        self.labels = labels();
    }
}

fn label(id: u32) -> Option<Label> {
    let text = storage::read(&format!("{LABEL}{id}"))?;
    let (time, title) = text.split_once(' ')?;
    Some(Label { id, time: time.parse().ok()?, title: title.into() })
}

fn labels() -> Vec<Label> {
    let mut labels: Vec<_> =
        storage::keys().iter().filter_map(|key| label(key.strip_prefix(LABEL)?.parse().ok()?)).collect();
    labels.sort_unstable_by_key(|label| std::cmp::Reverse(label.time));
    labels
}

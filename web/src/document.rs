//! What the user edits, and the list of drafts that keeps it.
//!
//! The first edit to an example or to a link starts a new draft, so opening something never overwrites
//! what the user wrote before.

use serde::{Deserialize, Serialize};

/// How many drafts are kept.
pub const DRAFT_LIMIT: usize = 30;

/// A program, and how to compile and run it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Document {
    /// The program.
    pub source: String,
    /// The passes to run before Terrace's own.
    pub pipeline: String,
    /// The function to run, if one was chosen.
    pub entry: Option<String>,
    /// A literal for each argument. A blank or missing one is generated.
    pub arguments: Vec<String>,
}

impl Document {
    /// Something to know the document by: its first symbol and its length.
    pub fn title(&self) -> String {
        let code = self.source.lines().filter(|line| !line.trim_start().starts_with("//"));
        let symbol = code.filter_map(|line| line.split_once('@')).next().map(|(_, rest)| {
            let name = rest.chars().take_while(|&character| character.is_alphanumeric() || character == '_');
            format!("@{}", name.take(24).collect::<String>())
        });
        let lines = self.source.lines().count();
        format!("{}, {lines} line{}", symbol.as_deref().unwrap_or("Untitled"), if lines == 1 { "" } else { "s" })
    }
}

/// A document that the user has edited.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    /// Tells this draft from the others, in every tab.
    pub id: u32,
    /// Its latest state.
    pub document: Document,
}

/// Puts `draft` first in `drafts`, in place of its earlier state, and forgets the oldest beyond the limit.
pub fn keep(drafts: &mut Vec<Draft>, draft: Draft) {
    drafts.retain(|other| other.id != draft.id);
    drafts.insert(0, draft);
    drafts.truncate(DRAFT_LIMIT);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn draft(id: u32, source: &str) -> Draft {
        Draft { id, document: Document { source: source.into(), ..Document::default() } }
    }

    #[test]
    fn an_edit_replaces_only_its_own_draft() {
        let mut drafts = vec![draft(1, "one"), draft(2, "two")];
        keep(&mut drafts, draft(2, "edited"));
        assert_eq!(drafts, [draft(2, "edited"), draft(1, "one")]);
    }

    #[test]
    fn the_oldest_draft_goes_first() {
        let mut drafts = Vec::new();
        (0..=DRAFT_LIMIT as u32).for_each(|id| keep(&mut drafts, draft(id, "")));
        assert_eq!((drafts.len(), drafts[DRAFT_LIMIT - 1].id), (DRAFT_LIMIT, 1));
    }

    #[test]
    fn the_title_skips_comments() {
        assert_eq!(draft(0, "// see @other\nfunc.func @dot() {\n}").document.title(), "@dot, 3 lines");
        assert_eq!(draft(0, "x").document.title(), "Untitled, 1 line");
    }
}

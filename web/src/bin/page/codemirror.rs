//! The Rust side of `web/js/editor.js`.

use serde::Serialize;
use terrace_web::protocol::{Listing, Place, Problem, Selection, Severity};
use wasm_bindgen::prelude::*;
use web_sys::Element;

/// The editable source.
pub struct Editor {
    inner: JsEditor,
    _on_edit: Closure<dyn Fn(String)>,
}

impl Editor {
    /// Puts an empty editor in `parent`. `on_edit` gets the whole text after each of the user's changes.
    pub fn new(parent: &Element, on_edit: impl Fn(String) + 'static) -> Editor {
        let on_edit = Closure::new(on_edit);
        Editor { inner: JsEditor::new(parent, &on_edit), _on_edit: on_edit }
    }

    /// Starts on another text, with a new undo history.
    pub fn open(&self, text: &str) {
        self.inner.open(text);
    }

    /// Underlines the problems that are in the source, and nothing else.
    pub fn mark(&self, problems: &[Problem]) {
        self.inner.mark(to_js(&problems.iter().filter_map(Mark::new).collect::<Vec<_>>()));
    }

    /// Puts the cursor at an offset in UTF-16 code units, and shows it.
    pub fn reveal(&self, offset: usize) {
        self.inner.reveal(offset);
    }
}

/// A read-only listing.
pub struct Viewer(JsViewer);

impl Viewer {
    /// Puts an empty viewer in `parent`.
    pub fn new(parent: &Element) -> Viewer {
        Viewer(JsViewer::new(parent))
    }

    /// Shows `listing` in place of `previous`. A new version of the same stage keeps the reader's place,
    /// and another stage opens at its first change.
    pub fn show(&self, listing: &Listing, previous: Option<&Listing>) {
        let Listing { selection, text, added, removed } = listing;
        let first_change = added.iter().chain(removed).min().copied().unwrap_or(0);
        let moved = previous.is_none_or(|previous| previous.selection != *selection);
        let language = if *selection == Selection::Wasm { "wasm" } else { "mlir" };
        self.0.show(to_js(&Shown { text, language, added, removed }), moved.then_some(first_change));
    }

    /// Shows nothing.
    pub fn clear(&self) {
        self.0.show(to_js(&Shown { text: "", language: "mlir", added: &[], removed: &[] }), None);
    }
}

/// The name that CodeMirror and the style sheets have for a severity.
pub fn severity_name(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "info",
    }
}

#[derive(Serialize)]
struct Mark<'a> {
    from: usize,
    to: usize,
    severity: &'a str,
    message: &'a str,
}

impl Mark<'_> {
    fn new(problem: &Problem) -> Option<Mark<'_>> {
        let Place::Source(span) = problem.place else { return None };
        Some(Mark {
            from: span.from,
            to: span.to,
            severity: severity_name(problem.severity),
            message: &problem.message,
        })
    }
}

#[derive(Serialize)]
struct Shown<'a> {
    text: &'a str,
    language: &'a str,
    added: &'a [usize],
    removed: &'a [usize],
}

fn to_js(value: &impl Serialize) -> JsValue {
    serde_wasm_bindgen::to_value(value).expect("the editor is given plain data")
}

#[wasm_bindgen(raw_module = "./editor.js")]
extern "C" {
    #[wasm_bindgen(js_name = Editor)]
    type JsEditor;
    #[wasm_bindgen(constructor, js_class = "Editor")]
    fn new(parent: &Element, on_edit: &Closure<dyn Fn(String)>) -> JsEditor;
    #[wasm_bindgen(method)]
    fn open(this: &JsEditor, text: &str);
    #[wasm_bindgen(method)]
    fn mark(this: &JsEditor, marks: JsValue);
    #[wasm_bindgen(method)]
    fn reveal(this: &JsEditor, offset: usize);

    #[wasm_bindgen(js_name = Viewer)]
    type JsViewer;
    #[wasm_bindgen(constructor, js_class = "Viewer")]
    fn new(parent: &Element) -> JsViewer;
    #[wasm_bindgen(method)]
    fn show(this: &JsViewer, listing: JsValue, line: Option<usize>);
}

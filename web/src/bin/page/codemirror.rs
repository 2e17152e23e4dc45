//! The Rust side of `web/js/editor.js`.

use js_sys::Function;
use wasm_bindgen::prelude::*;
use web_sys::Element;

#[wasm_bindgen(raw_module = "./editor.js")]
extern "C" {
    /// An editor, or a viewer if it has no `on_edit`.
    pub type Code;

    #[wasm_bindgen(constructor)]
    pub fn new(label: &str, on_edit: Option<Function>, on_pick: Function, on_question: Function) -> Code;

    /// The element to put in the page.
    #[wasm_bindgen(method, getter)]
    pub fn element(this: &Code) -> Element;

    #[wasm_bindgen(method)]
    pub fn text(this: &Code) -> String;

    /// Starts on another text, at its top and with a new undo history; or else changes a viewer's text in place.
    #[wasm_bindgen(method)]
    pub fn show(this: &Code, text: &str, language: &str, from_top: bool);

    #[wasm_bindgen(method)]
    pub fn colour(this: &Code, language: &str);

    /// Replaces the underlines with those in the JSON of a list of `Problem`s.
    #[wasm_bindgen(method)]
    pub fn mark(this: &Code, problems: &str);

    /// Gives each line the classes that its bits stand for.
    #[wasm_bindgen(method)]
    pub fn paint(this: &Code, lines: &[u8]);

    /// Brings a line, from 0, into sight.
    #[wasm_bindgen(method)]
    pub fn scroll(this: &Code, line: usize);

    /// Puts the cursor at a place within a line, from 1.
    #[wasm_bindgen(method)]
    pub fn reveal(this: &Code, line: u32, offset: usize);
}

/// The bits of [`Code::paint`].
pub const ADDED: u8 = 1;
pub const REMOVED: u8 = 2;
pub const LIT: u8 = 4;
pub const CURRENT: u8 = 8;

// CodeMirror as the page uses it: an editor for the source, and a read-only viewer for stages.
// web/src/bin/page/codemirror.rs is the Rust side of these classes.

import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { highlightSelectionMatches, searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import { Decoration, EditorView, highlightActiveLineGutter, keymap, lineNumbers } from "@codemirror/view";
import { mlir, wasm } from "./highlight.js";

/**
 * @typedef {{ from: number, to: number, severity: "error" | "warning" | "info", message: string }} Mark
 *   A message about a range of the source, whose ends count UTF-16 code units.
 * @typedef {{ text: string, language: "mlir" | "wasm", added: number[], removed: number[] }} Listing
 *   Text to show, with the zero-based lines that a diff adds and removes.
 */

/** Mod-Enter belongs to the page, which runs the program on it. */
const keys = [...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"), ...searchKeymap];
const common = [bracketMatching(), highlightSelectionMatches(), keymap.of(keys)];

/** The editable source. */
export class Editor {
  #view;
  #extensions;

  /**
   * @param {Element} parent
   * @param {(text: string) => void} onEdit Called after each of the user's changes.
   */
  constructor(parent, onEdit) {
    this.#extensions = [
      common,
      mlir,
      history(),
      lineNumbers(),
      highlightActiveLineGutter(),
      keymap.of([...historyKeymap, indentWithTab]),
      EditorView.contentAttributes.of({ "aria-label": "Source" }),
      EditorView.updateListener.of((update) => {
        if (update.docChanged) onEdit(update.state.doc.toString());
      }),
    ];
    this.#view = new EditorView({ parent });
  }

  /**
   * Starts on another text, with a new undo history.
   * @param {string} text
   */
  open(text) {
    this.#view.setState(EditorState.create({ doc: text, extensions: this.#extensions }));
    this.#view.dispatch({ effects: EditorView.scrollIntoView(0) });
  }

  /**
   * Replaces the underlined ranges.
   * @param {Mark[]} marks
   */
  mark(marks) {
    const { state } = this.#view;
    const inside = marks.filter(({ to }) => to <= state.doc.length);
    this.#view.dispatch(setDiagnostics(state, inside));
  }

  /**
   * Puts the cursor at an offset, and shows it.
   * @param {number} offset
   */
  reveal(offset) {
    const anchor = Math.min(offset, this.#view.state.doc.length);
    this.#view.dispatch({ selection: { anchor }, scrollIntoView: true });
    this.#view.focus();
  }
}

/** A read-only listing. Only the lines in sight are drawn, so it may be long. */
export class Viewer {
  #view;

  /** @param {Element} parent */
  constructor(parent) {
    this.#view = new EditorView({ parent, extensions: EditorState.readOnly.of(true) });
  }

  /**
   * @param {Listing} listing
   * @param {number | undefined} line The zero-based line to bring into sight, or undefined to stay in place.
   */
  show({ text, language, added, removed }, line) {
    const doc = EditorState.create({ doc: text }).doc;
    /** @param {number} index */
    const start = (index) => doc.line(index + 1).from;
    /** @type {(lines: number[], name: string) => import("@codemirror/state").Range<Decoration>[]} */
    const decorate = (lines, name) => lines.map((index) => Decoration.line({ class: name }).range(start(index)));
    const extensions = [
      common,
      { mlir, wasm }[language],
      EditorState.readOnly.of(true),
      EditorView.decorations.of(Decoration.set([...decorate(added, "added"), ...decorate(removed, "removed")], true)),
      EditorView.contentAttributes.of({ "aria-label": "Listing" }),
    ];
    const { scrollTop } = this.#view.scrollDOM;
    this.#view.setState(EditorState.create({ doc, extensions }));
    if (line === undefined) this.#view.scrollDOM.scrollTop = scrollTop;
    else this.#view.dispatch({ effects: EditorView.scrollIntoView(start(line), { y: "start", yMargin: 200 }) });
  }
}

// CodeMirror as the page uses it, for the source and for listings.
// web/src/bin/page/codemirror.rs is the Rust side of this class.

import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { searchKeymap } from "@codemirror/search";
import { Compartment, EditorState } from "@codemirror/state";
import { EditorView, highlightActiveLineGutter, keymap, lineNumbers } from "@codemirror/view";
import { assistance, completion } from "./assist.js";
import { colouring, setLineBits } from "./highlight.js";
import { markProblems, remarks } from "./problems.js";

/** An editor, or a viewer. Only the lines in sight are drawn, so its text may be long. */
export class Code {
  #view = new EditorView();
  #language = new Compartment();
  #languageName = "";
  /** The text that a viewer shows. */
  #shown = "";
  #extensions;

  /**
   * @param {string} label
   * @param {(() => void) | undefined} onEdit Called after each of the user's changes. Without it the text is read-only.
   * @param {(line: number) => void} onPick Called when the user moves the cursor to another line, from 1.
   * @param {import("./assist.js").Ask} onQuestion
   */
  constructor(label, onEdit, onPick, onQuestion) {
    const editing = [history(), lineNumbers(), highlightActiveLineGutter(), remarks, completion(onQuestion)];
    const reading = [EditorState.readOnly.of(true), EditorView.contentAttributes.of({ inputmode: "none" })];
    this.#extensions = [
      onEdit ? [editing, keymap.of([...historyKeymap, indentWithTab])] : reading,
      assistance(onQuestion),
      bracketMatching(),
      keymap.of([...defaultKeymap, ...searchKeymap]),
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      EditorView.updateListener.of(({ docChanged, transactions, state, startState }) => {
        /** @param {EditorState} state */
        const line = (state) => state.doc.lineAt(state.selection.main.head).number;
        const isClick = transactions.some((change) => change.isUserEvent("select.pointer"));
        const isMove = transactions.some((change) => change.isUserEvent("select")) && line(state) !== line(startState);
        if (docChanged) onEdit?.();
        else if ((isClick || isMove) && state.selection.main.empty) onPick(line(state));
      }),
    ];
  }

  get element() {
    return this.#view.dom;
  }

  text() {
    return this.#view.state.doc.toString();
  }

  /**
   * @param {string} doc
   * @param {import("./highlight.js").Language} language
   * @param {boolean} fromTop Only a viewer can do without that.
   */
  show(doc, language, fromTop) {
    const old = this.#shown;
    this.#shown = doc;
    if (fromTop || language !== this.#languageName) {
      this.#languageName = language;
      this.#view.setState(EditorState.create({ doc, extensions: [this.#extensions, this.#language.of(colouring(language))] }));
      this.#view.scrollDOM.scrollTop = 0;
      return;
    }
    // Only what differs is drawn again, and the reader keeps their place.
    const most = Math.min(old.length, doc.length);
    let [from, tail] = [0, 0];
    while (from < most && old.charCodeAt(from) === doc.charCodeAt(from)) from++;
    while (from + tail < most && old.charCodeAt(old.length - 1 - tail) === doc.charCodeAt(doc.length - 1 - tail)) tail++;
    this.#view.dispatch({ changes: { from, to: old.length - tail, insert: doc.slice(from, doc.length - tail) } });
  }

  /** @param {import("./highlight.js").Language} language */
  colour(language) {
    if (language === this.#languageName) return;
    this.#languageName = language;
    this.#view.dispatch({ effects: this.#language.reconfigure(colouring(language)) });
  }

  /** @param {string} problems */
  mark(problems) {
    markProblems(this.#view, JSON.parse(problems));
  }

  /** @param {Uint8Array} lines A view of the page's memory, and so good only during the call. */
  paint(lines) {
    this.#view.dispatch({ effects: setLineBits.of(lines.slice()) });
  }

  /** @param {number} index */
  scroll(index) {
    const { from } = this.#line(index + 1);
    // Moving the scroller itself leaves the page where it is, which matters when the panels are stacked.
    this.#view.requestMeasure({
      read: (view) => ({ top: view.lineBlockAt(from).top, height: view.scrollDOM.clientHeight }),
      write({ top, height }, { scrollDOM }) {
        if (top < scrollDOM.scrollTop || top > scrollDOM.scrollTop + height - 60) scrollDOM.scrollTop = top - height / 4;
      },
    });
  }

  /**
   * @param {number} number
   * @param {number} offset
   */
  reveal(number, offset) {
    const { from, to } = this.#line(number);
    this.#view.dispatch({ selection: { anchor: Math.min(from + offset, to) }, scrollIntoView: true });
    this.#view.focus();
  }

  /** @param {number} number */
  #line(number) {
    const { doc } = this.#view.state;
    return doc.line(Math.min(number, doc.lines));
  }
}

// Shows the compiler's problems in the source: errors as underlines, and remarks under their lines.

import { setDiagnostics } from "@codemirror/lint";
import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, WidgetType } from "@codemirror/view";

/**
 * @typedef {object} Problem As in web/src/protocol.rs.
 * @property {"error" | "warning" | "remark"} severity
 * @property {string} message
 * @property {{ line: number, from: number, to: number } | null} span
 */

/** @type {import("@codemirror/state").StateEffectType<import("@codemirror/view").DecorationSet>} */
const setRemarks = StateEffect.define();

export const remarks = StateField.define({
  create: () => Decoration.none,
  update: (old, change) => change.effects.find((effect) => effect.is(setRemarks))?.value ?? old.map(change.changes),
  provide: (field) => EditorView.decorations.from(field),
});

class Remark extends WidgetType {
  /** @param {string} text */
  constructor(text) {
    super();
    this.text = text;
  }

  /** @param {Remark} other */
  eq(other) {
    return other.text === this.text;
  }

  toDOM() {
    return Object.assign(document.createElement("div"), { className: "cm-remark", textContent: this.text });
  }
}

/**
 * @param {EditorView} view
 * @param {Problem[]} problems
 */
export function markProblems(view, problems) {
  const { doc } = view.state;
  const [underlines, widgets] = [/** @type {import("@codemirror/lint").Diagnostic[]} */ ([]), []];
  for (const { severity, message, span } of problems) {
    if (span === null || span.line > doc.lines) continue;
    const line = doc.line(span.line);
    const [from, to] = [span.from, span.to].map((offset) => Math.min(line.from + offset, line.to));
    if (severity === "remark") widgets.push(Decoration.widget({ widget: new Remark(message), block: true, side: 1 }).range(line.to));
    else underlines.push({ from, to, severity, message });
  }
  view.dispatch(setDiagnostics(view.state, underlines), { effects: setRemarks.of(Decoration.set(widgets, true)) });
}

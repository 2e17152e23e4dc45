// Shows the compiler's problems in the source: errors as underlines, and remarks under their lines.

import { setDiagnostics } from "@codemirror/lint";
import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";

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

/**
 * @param {EditorView} view
 * @param {Problem[]} problems
 */
export function markProblems(view, problems) {
  const { doc } = view.state;
  /** @type {import("@codemirror/lint").Diagnostic[]} */
  const underlines = [];
  /** The remarks of each line, by its start. @type {Map<number, string[]>} */
  const notes = new Map();
  for (const { severity, message, span } of problems) {
    if (span === null || span.line > doc.lines) continue;
    const line = doc.line(span.line);
    const [from, to] = [span.from, span.to].map((offset) => Math.min(line.from + offset, line.to));
    if (severity === "remark") notes.set(line.from, [...(notes.get(line.from) ?? []), `↳ ${message.replaceAll("`", "")}`]);
    else underlines.push({ from, to, severity, message });
  }
  // The style sheet draws them. With a block widget under it, a line that is typed in can lose its line break.
  const lines = [...notes].map(([start, texts]) => Decoration.line({ attributes: { "data-remark": texts.join("\n") } }).range(start));
  view.dispatch(setDiagnostics(view.state, underlines), { effects: setRemarks.of(Decoration.set(lines, true)) });
}

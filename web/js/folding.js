// Folds the nodes of a tree that is drawn as text, by a click in the margin or by Enter or Space.

import { codeFolding, foldGutter, foldKeymap, foldService, toggleFold } from "@codemirror/language";
import { Prec } from "@codemirror/state";
import { keymap } from "@codemirror/view";

/** @param {string} line */
const depth = (line) => line.search(/[^│├└─ ]/);

export const folding = [
  foldService.of(({ doc }, start, from) => {
    const { number, text } = doc.lineAt(start);
    let last = number;
    while (last < doc.lines && depth(doc.line(last + 1).text) > depth(text)) last++;
    return last > number ? { from, to: doc.line(last).to } : null;
  }),
  codeFolding(),
  foldGutter({ openText: "▾", closedText: "▸" }),
  Prec.high(keymap.of([...foldKeymap, { key: "Enter", run: toggleFold }, { key: "Space", run: toggleFold }])),
];

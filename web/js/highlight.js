// Colours the lines in sight, token by token. Nothing is parsed here: errors come from the compiler.

import { indentUnit } from "@codemirror/language";
import { EditorState, StateEffect, StateField } from "@codemirror/state";
import { Decoration, ViewPlugin } from "@codemirror/view";
import { folding } from "./folding.js";

/** @typedef {keyof typeof RULES} Language */

const PYTHON = {
  comment: /#.*/,
  string: /"""|'''|"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?/,
  symbol: /(?<=^\s*)@[\w.]+|(?:and|as|assert|break|class|continue|def|elif|else|for|from|if|import|in|is|lambda|not|or|pass|return|while|with)\b/,
  type: /(?:\w+\.)+(?:Tensor|Buffer|Ptr|handle|bool|(?:u?int|b?float|complex)\d\w*)\b/,
  number: /(?:0x[\da-fA-F]+|\d+\.?\d*(?:[eE][-+]?\d+)?j?|(?:True|False|None)\b)/,
  operation: /[\w.]+(?=\()/,
  value: /\w+(?=\[)/,
  word: /\w+/,
};

/** For each language, the classes of its tokens. The first pattern that matches wins. */
const RULES = {
  mlir: {
    comment: /\/\/.*/,
    string: /"(?:[^"\\]|\\.)*"?/,
    value: /%[\w$.-]+(?:#\d+)?/,
    symbol: /[@^#][\w$.-]+/,
    operation: /[a-z_]\w*(?:\.\w+)+|(?:module|return|call)\b/,
    type: /(?:(?:\d+|\?)x)*(?:[su]?i\d+|b?f\d+\w*|index)\b|![\w.]+|(?:memref|tensor|vector|complex|tuple)\b/,
    number: /0x[\da-fA-F]+|-?\d+(?:\.\d*)?(?:[eE][-+]?\d+)?|(?:true|false)\b/,
    word: /\w+/,
  },
  jaxpr: {
    comment: /#.*|\/\/.*/,
    type: /(?<=:)(?:[\w<>]+\[[^\]]*\]|Tok)/,
    symbol: /\b(?:lambda|let|in)\b(?!:)/,
    operation: /(?<= = )[\w-]+|(?<=^\s*)\w+(?=\[)/,
    number: /-?\b(?:\d[\w.+-]*|inf|nan|True|False|None)\b/,
    value: /\w+(?=:)/,
    word: /\w+/,
  },
  python: PYTHON,
  // Domains and instructions are written in strings, so only a string that is a name or a tag is coloured as one.
  loopy: {
    ...PYTHON,
    string: /"\w[\w.:,]*"|'\w[\w.:,]*'|["']+/,
    symbol: new RegExp(`${PYTHON.symbol.source}|(?:end|exists|mod)\\b|<[\\w.]*>|^kernel(?= )|(?<=^  )[a-z ]+:$`),
  },
  tree: {
    comment: /^[│├└─ ]+/,
    string: /"(?:[^"\\]|\\.)*"?/,
    operation: /(?<=^|[:=] |── )[A-Z]\w*(?![\w ])|[A-Z]\w*(?=\()/,
    type: /(?:bool|(?:u?int|b?float)\d\w*)\b/,
    number: PYTHON.number,
    value: /\w+(?=(?:\[[^\]]*\])?: )/,
    word: /\w+/,
  },
  json: {
    value: /"\w*"(?=:)/,
    string: /"(?:[^"\\]|\\.)*"?/,
    number: /[\w.+-]+/,
  },
  assembly: {
    comment: /\(;.*?;\)|;.*/,
    string: /"(?:[^"\\]|\\.)*"?/,
    symbol: /\b(?:block|label|fn|gv|sig)\d+\b/,
    type: /\b(?:[if](?:8|16|32|64)(?:x\d+)?|v128)(?![\w.])/,
    number: /[$#]?-?\b\d[\w.+-]*/,
    value: /[$%][^\s(),]+|\b(?:[vxwsdqat]|f[ast])\d+\b/,
    operation: /(?<=^\s*|= |\()[a-z][\w.]*/,
    word: /\w+/,
  },
};

/** The classes that the bits of a line stand for, from the lowest. */
const LINE_CLASSES = ["added", "removed", "lit", "current"];

/** @type {import("@codemirror/state").StateEffectType<Uint8Array>} */
export const setLineBits = StateEffect.define();

/** @type {StateField<Uint8Array | null>} */
const lineBits = StateField.define({
  create: () => /** @type {Uint8Array | null} */ (null),
  update: (bits, change) => change.effects.find((effect) => effect.is(setLineBits))?.value ?? (change.docChanged ? null : bits),
});

/** @param {Language} language */
export function colouring(language) {
  const rules = Object.entries(RULES[language]);
  const pattern = new RegExp(rules.map(([, { source }]) => `(${source})`).join("|"), "g");
  const marks = rules.map(([name]) => Decoration.mark({ class: `tok-${name}` }));

  /** @param {import("@codemirror/view").EditorView} view */
  function decorate({ state, visibleRanges }) {
    const ranges = [];
    for (const { from, to } of visibleRanges) {
      for (let start = from; start <= to; start = state.doc.lineAt(start).to + 1) {
        const line = state.doc.lineAt(start);
        const bits = state.field(lineBits)?.[line.number - 1] ?? 0;
        const names = LINE_CLASSES.filter((_, bit) => (bits >> bit) & 1);
        if (bits) ranges.push(Decoration.line({ class: names.join(" ") }).range(line.from));
        for (const match of state.sliceDoc(start, Math.min(line.to, to)).matchAll(pattern)) {
          const rule = match.indexOf(match[0], 1) - 1;
          if (rules[rule][0] !== "word") ranges.push(marks[rule].range(start + match.index, start + match.index + match[0].length));
        }
      }
    }
    return Decoration.set(ranges, true);
  }

  const plugin = ViewPlugin.define(
    (view) => ({
      decorations: decorate(view),
      /** @param {import("@codemirror/view").ViewUpdate} update */
      update({ view, docChanged, viewportChanged, state, startState }) {
        if (docChanged || viewportChanged || state.field(lineBits) !== startState.field(lineBits)) this.decorations = decorate(view);
      },
    }),
    { decorations: (value) => value.decorations },
  );
  const commentTokens = { line: language === "python" || language === "loopy" ? "#" : "//" };
  const indent = indentUnit.of(commentTokens.line === "#" ? "    " : "  ");
  return [lineBits, plugin, indent, EditorState.languageData.of(() => [{ commentTokens }]), language === "tree" ? folding : []];
}

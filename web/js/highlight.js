// Colours MLIR and WebAssembly text token by token. Nothing is parsed here: errors come from the compiler.

import { StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { classHighlighter } from "@lezer/highlight";

/** @typedef {[pattern: RegExp, token: string | null][]} Rules The first pattern that matches names the token. */

/** @type {Rules} */
const MLIR = [
  [/^\/\/.*/, "comment"],
  [/^"(?:[^"\\]|\\.)*"?/, "string"],
  [/^%[\w$.-]+(?:#\d+)?/, "variableName"],
  [/^[@^#][\w$.-]+/, "labelName"],
  [/^(?:[a-z_]\w*(?:\.\w+)+|(?:module|return|call)\b)/, "keyword"],
  [/^(?:(?:\d+|\?)x)*(?:[su]?i\d+|b?f\d+\w*|index)\b/, "typeName"],
  [/^(?:![\w.]+|(?:memref|tensor|vector|complex|tuple)\b)/, "typeName"],
  [/^(?:0x[\da-fA-F]+|-?\d+(?:\.\d*)?(?:[eE][-+]?\d+)?|(?:true|false)\b)/, "number"],
  [/^\w+/, null],
];

/** @type {Rules} */
const WASM = [
  [/^(?:;;.*|\(;.*?;\))/, "comment"],
  [/^"(?:[^"\\]|\\.)*"?/, "string"],
  [/^\$[^\s()]+/, "variableName"],
  [/^(?:[if](?:32|64)|v128)(?![\w.])/, "typeName"],
  [/^-?\d[\w.+-]*/, "number"],
  [/^\w+=/, null],
  [/^[a-z][\w.]*/, "keyword"],
];

/**
 * @param {Rules} rules
 * @param {string} lineComment
 */
function language(rules, lineComment) {
  const tokens = StreamLanguage.define({
    languageData: { commentTokens: { line: lineComment } },
    token(stream) {
      const rule = rules.find(([pattern]) => stream.match(pattern));
      if (rule === undefined) stream.next();
      return rule?.[1] ?? null;
    },
  });
  return [tokens, syntaxHighlighting(classHighlighter)];
}

export const mlir = language(MLIR, "//");
export const wasm = language(WASM, ";;");

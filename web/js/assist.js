// Hover, completion, definitions and uses. The compiler has the answers: see `Advice` in web/src/protocol.rs.

import { acceptCompletion, autocompletion, completionKeymap } from "@codemirror/autocomplete";
import { Prec, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, hoverTooltip, keymap, ViewPlugin } from "@codemirror/view";

/**
 * @typedef {(kind: number, text: string, offset: number, reply: (json?: string) => void) => void} Ask
 * @typedef {{ start: number, end: number }} Place
 * @typedef {object} Advice
 * @property {{ place: Place, title: string, summary: string, example: string } | null} [Explanation]
 * @property {Place[]} [References] The definition, and then the uses.
 * @property {{ label: string, detail: string, info: string }[]} [Completions]
 */

const [EXPLAIN, REFER, COMPLETE] = [0, 1, 2];
/** For how many milliseconds the cursor rests on a name before its uses are looked for. */
const REST = 150;
const WORD = /[%^@#!][\w$.-]*|[A-Za-z_][\w$.]*/;

/**
 * @param {Ask} ask
 * @param {number} kind
 * @param {import("@codemirror/state").Text} doc
 * @param {number} offset
 * @returns {Promise<Advice>}
 */
const advice = (ask, kind, doc, offset) =>
  new Promise((resolve) => ask(kind, doc.toString(), offset, (json) => resolve(JSON.parse(json ?? "{}"))));

/** @type {import("@codemirror/state").StateEffectType<Place[]>} */
const setReferences = StateEffect.define();

const references = StateField.define({
  create: () => Decoration.none,
  update(old, change) {
    /** @type {Place[] | undefined} */
    const places = change.effects.find((effect) => effect.is(setReferences))?.value;
    const marks = places?.map(({ start, end }, index) => Decoration.mark({ class: index ? "cm-use" : "cm-definition" }).range(start, end));
    return marks ? Decoration.set(marks, true) : change.docChanged || change.selection ? Decoration.none : old;
  },
  provide: (field) => EditorView.decorations.from(field),
});

/** @param {Ask} ask */
export function assistance(ask) {
  /**
   * Marks the definition and the uses of the name at an offset, and goes to the one that `choose` picks.
   * @param {EditorView} view
   * @param {number} offset
   * @param {(places: Place[]) => Place | undefined} [choose]
   */
  function refer(view, offset, choose) {
    const { doc } = view.state;
    void advice(ask, REFER, doc, offset).then(({ References: places }) => {
      if (!places?.length || view.state.doc !== doc) return;
      const goal = choose?.(places);
      view.dispatch({ effects: setReferences.of(places), ...(goal && { selection: { anchor: goal.start }, scrollIntoView: true }) });
    });
    return true;
  }
  /** @param {EditorView} view */
  const cursor = (view) => view.state.selection.main.head;
  /** @param {Place[]} places */
  const definition = (places) => places[0];
  /** @param {EditorView} view */
  const nextUse = (view) => refer(view, cursor(view), ([, ...uses]) => uses.find(({ start }) => start > cursor(view)) ?? uses[0]);

  const resting = ViewPlugin.define((view) => {
    let timer = 0;
    return {
      update({ transactions }) {
        if (transactions.some((change) => change.docChanged || change.selection)) clearTimeout(timer);
        if (transactions.some((change) => change.isUserEvent("select"))) timer = window.setTimeout(() => refer(view, cursor(view)), REST);
      },
      destroy: () => clearTimeout(timer),
    };
  });
  return [
    references,
    resting,
    keymap.of([{ key: "F12", run: (view) => refer(view, cursor(view), definition), shift: nextUse, preventDefault: true }]),
    EditorView.domEventHandlers({
      mousedown: (event, view) => (event.ctrlKey || event.metaKey) && refer(view, view.posAtCoords(event, false), definition),
    }),
    hoverTooltip(async (view, offset) => {
      const { Explanation: found } = await advice(ask, EXPLAIN, view.state.doc, offset);
      return found ? { pos: found.place.start, end: found.place.end, above: true, create: () => ({ dom: card(found) }) } : null;
    }),
  ];
}

/** @param {Ask} ask */
export function completion(ask) {
  /** @type {import("@codemirror/autocomplete").CompletionSource} */
  async function source(context) {
    const from = context.matchBefore(WORD)?.from ?? (context.explicit ? context.pos : undefined);
    if (from === undefined || context.matchBefore(/\/\/.*/)) return null;
    const { Completions: options = [] } = await advice(ask, COMPLETE, context.state.doc, from);
    // A dialect's name may bring in a compiler that knows more, so the question is put again after the first dot.
    const [whole, hasDot] = [new RegExp(`^(?:${WORD.source})$`), context.state.sliceDoc(from, context.pos).includes(".")];
    return { from, options, validFor: (word) => whole.test(word) && word.includes(".") === hasDot };
  }
  // Enter always makes a new line, even after a word that something longer starts with.
  const keys = [...completionKeymap.filter(({ key }) => key !== "Enter"), { key: "Tab", run: acceptCompletion }];
  const settings = { override: [source], icons: false, defaultKeymap: false, maxRenderedOptions: 30 };
  return [Prec.highest(keymap.of(keys)), autocompletion({ ...settings, activateOnCompletion: ({ label }) => label.endsWith(".") })];
}

/** @param {{ title: string, summary: string, example: string }} explanation */
function card({ title, summary, example }) {
  /** @type {(tag: string, textContent: string) => HTMLElement} */
  const element = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
  const dom = Object.assign(element("div", ""), { className: "cm-explanation" });
  dom.append(element("code", title), element("p", summary), example && element("pre", example));
  return dom;
}

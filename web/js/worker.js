// Starts the worker that this script's query names. The page hears of a failure to load it, as an error.

/// <reference lib="webworker" />
/* global importScripts, wasm_bindgen */

import * as threads from "./threads.js";

Object.assign(globalThis, { terraceThreads: threads });

const program = location.search.slice(1);
importScripts(`./${program}.js`);
// @ts-expect-error That script defines it.
wasm_bindgen({ module_or_path: `./${program}_bg.wasm` }).catch(reportError);

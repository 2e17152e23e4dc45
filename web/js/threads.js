// Lends the loader's pool of helpers to the kernels that a worker calls. `src/threads.rs` binds this.
//
// The helpers are the worker's own workers, so they end when the page ends it.

import { enlister, muster } from "../../crates/wasm/src/pool.js";

/** Only an isolated page may pass a shared memory to a worker. */
const THREADS = crossOriginIsolated ? navigator.hardwareConcurrency : 1;
/** How many shared memories a worker may leave behind, and how many bytes in them. */
const [MOST_MEMORIES, MOST_BYTES] = [8, 256 << 20];
/** The fewest pages that a memory is worth having with. */
const LEAST_PAGES = 256;

/** @type {WebAssembly.Memory[]} */
const memories = [];

export const areAvailable = () => THREADS > 1;

/** @param {() => void} then */
export const start = (then) => void muster(THREADS).then(then).catch(reportError);

export const isSpent = () => memories.length >= MOST_MEMORIES || memories.reduce((sum, { buffer }) => sum + buffer.byteLength, 0) > MOST_BYTES;

/**
 * A shared memory is reserved whole, so a small device may only grant a smaller one.
 * @type {(pages: number) => WebAssembly.Memory}
 */
export function reserve(pages) {
  try {
    const memory = new WebAssembly.Memory({ initial: 0, maximum: pages, shared: true });
    memories.push(memory);
    return memory;
  } catch (error) {
    if (pages <= LEAST_PAGES) throw error;
    return reserve(pages >> 1);
  }
}

/** @type {(module: WebAssembly.Module, memory: WebAssembly.Memory, exports: WebAssembly.Exports) => () => number} */
export const lend = (module, memory, exports) => enlister(module, memory, exports, THREADS);

// The workers that help with shared loops. Calls never overlap, so one pool serves every kernel in the page or the
// process: it stays with one, asleep between calls, until another is called.

/**
 * @typedef {{ postMessage(message: unknown): void, terminate(): unknown }} Helper
 * @typedef {(isDismissed: number, context: 0) => void} Dismiss
 * @typedef {{ module: WebAssembly.Module, memory: WebAssembly.Memory, dismiss: Dismiss, helpers: number }} Client
 * @typedef {{ starts: Promise<unknown>[], ready: Helper[], sent: number, client?: Client }} Pool
 */

const MAX_THREADS = 255;

/** @type {Pool} */
const pool = (Object(globalThis)[Symbol.for("terrace pool 1")] ??= { starts: [], ready: [], sent: 0 });

// A helper never prints or reads the clock.
const HELPER = `
  function help({ module, memory, number }) {
    const terrace = new Proxy({ memory }, { get: (own, name) => own[name] ?? (() => {}) });
    const { exports } = new WebAssembly.Instance(module, { terrace });
    try {
      exports["terrace help"](number, 0);
    } catch {
      exports["terrace dismiss"](1, 0);
    }
  }`;

// A worker never collects the memories that it has been sent, so the pool starts afresh when a kernel is collected.
const clients = new FinalizationRegistry(() => {
  pool.client?.dismiss(1, 0);
  pool.ready.forEach((helper) => helper.terminate());
  Object.assign(pool, { starts: [], ready: [], sent: 0, client: undefined });
});

/**
 * Instantiates a module, with up to `threads` threads if it imports a shared memory. `enlist` sends for the helpers
 * before a call, and gives their number. Once it is collected, the memory is let go.
 * @param {WebAssembly.Module} module
 * @param {WebAssembly.ModuleImports} functions
 * @param {number} threads
 * @param {number} pages The most that the memory may have.
 */
export async function instantiate(module, functions, threads, pages) {
  const isShared = WebAssembly.Module.imports(module).some(({ kind }) => kind === "memory");
  const memory = isShared && new WebAssembly.Memory({ initial: 0, maximum: pages, shared: true });
  const { exports } = await WebAssembly.instantiate(module, { terrace: memory ? { ...functions, memory } : functions });
  if (!memory) return { exports, enlist: () => 0 };
  const enlist = enlister(module, memory, exports, threads);
  clients.register(enlist, undefined);
  await muster(threads);
  return { exports, enlist };
}

/**
 * The `enlist` of an instance that has a shared memory.
 * @type {(module: WebAssembly.Module, memory: WebAssembly.Memory, exports: WebAssembly.Exports, threads: number) => () => number}
 */
export function enlister(module, memory, exports, threads) {
  const client = { module, memory, dismiss: /** @type {Dismiss} */ (exports["terrace dismiss"]), helpers: helpersAmong(threads) };
  return () => serve(client);
}

/**
 * Waits for the helpers to start. A browser only starts a worker while its parent is idle, which a loop of calls never is.
 * @type {(threads: number) => Promise<unknown>}
 */
export function muster(threads) {
  return Promise.all(hire(helpersAmong(threads)));
}

/** @type {(threads: number) => number} */
const helpersAmong = (threads) => Math.min(threads, MAX_THREADS) - 1;

/** @type {(client: Client) => number} */
function serve(client) {
  const { module, memory, helpers } = client;
  if (pool.client !== client) {
    pool.client?.dismiss(1, 0);
    client.dismiss(0, 0);
    Object.assign(pool, { client, sent: 0 });
    hire(helpers);
  }
  while (pool.sent < Math.min(helpers, pool.ready.length)) pool.ready[pool.sent].postMessage({ module, memory, number: ++pool.sent });
  return pool.sent;
}

/**
 * Starts workers until there are so many. One that cannot start is not missed.
 * @type {(count: number) => Promise<unknown>[]}
 */
function hire(count) {
  const { starts, ready } = pool;
  while (starts.length < count) starts.push(startHelper().then((helper) => (ready === pool.ready ? ready.push(helper) : helper.terminate()), Boolean));
  return starts;
}

/** @type {() => Promise<Helper>} */
async function startHelper() {
  if (globalThis.process?.versions?.node) {
    const threads = "node:worker_threads";
    const source = `${HELPER} require("${threads}").parentPort.on("message", help);`;
    const worker = new (await import(threads)).Worker(source, { eval: true, execArgv: [] });
    await new Promise((resolve, reject) => worker.on("online", resolve).on("error", reject));
    worker.unref();
    return worker;
  }
  const url = URL.createObjectURL(new Blob([HELPER, "onmessage = ({ data }) => (data ? help(data) : postMessage(0));"], { type: "text/javascript" }));
  try {
    const worker = new Worker(url, { name: "terrace helper" });
    // Chromium holds back what is sent to a new worker until its parent has been idle once more. An echo shows that this is over.
    worker.postMessage(0);
    await new Promise((onmessage, onerror) => Object.assign(worker, { onmessage, onerror }));
    return worker;
  } finally {
    URL.revokeObjectURL(url);
  }
}

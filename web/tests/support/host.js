// A static host for the built site, on this machine. Unless it is told to, it sets no header that isolates a page.

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";

/** The top of the workspace. */
export const ROOT = join(import.meta.dirname, "../../..");
/** The built site. */
export const SITE = process.env.SITE ?? join(ROOT, "dist");
/** The headers that isolate a page. */
export const ISOLATED = { "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp" };

/** The site is served below the root, as it is on most static hosts. */
const PATH = "/some/folder/";

/** @type {Record<string, string>} */
const CONTENT_TYPES = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

export class Host {
  /** The folder that is served. */
  folder = SITE;
  /** Files that are served besides, or instead. @type {Map<string, string>} */
  extras = new Map();
  /** Headers that every response has. @type {Record<string, string>} */
  headers = {};
  /** The names that were asked for, in order. @type {string[]} */
  requests = [];
  /** While this is set, every connection is dropped. */
  isDown = false;
  address = "";

  #server = createServer(async ({ url = "" }, response) => {
    if (this.isDown) return void response.destroy();
    const { pathname } = new URL(url, this.address);
    const name = pathname.slice(PATH.length) || "index.html";
    this.requests.push(name);
    const body = pathname.startsWith(PATH) ? (this.extras.get(name) ?? (await readFile(join(this.folder, name)).catch(() => null))) : null;
    response.writeHead(body ? 200 : 404, { ...this.headers, "Content-Type": CONTENT_TYPES[extname(name)] ?? "text/plain" }).end(body);
  });

  static async start() {
    const host = new Host();
    await once(host.#server.listen(0, "127.0.0.1"), "listening");
    const { port } = /** @type {import("node:net").AddressInfo} */ (host.#server.address());
    host.address = `http://127.0.0.1:${port}${PATH}`;
    return host;
  }

  stop() {
    this.#server.close();
    this.#server.closeAllConnections();
  }
}

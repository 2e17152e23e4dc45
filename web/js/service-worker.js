// Keeps a release for use offline, and isolates the page, as shared memory needs, on hosts that do not.
//
// A release is a folder named after its contents, so files of two releases never mix. Only the page itself
// is asked for afresh, and it names the folder. This script is told the folder in its own address.

/// <reference lib="webworker" />

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const site = worker.registration.scope;
const release = new URL(worker.location.search.slice(1), site).href;

/** For how many milliseconds the host may keep the page waiting. */
const PATIENCE = 3000;
/** The release before this one is kept too, for tabs that are still open. */
const RELEASES_KEPT = 2;

worker.addEventListener("install", (event) => event.waitUntil(install()));
worker.addEventListener("activate", (event) => event.waitUntil(activate()));
worker.addEventListener("fetch", (event) => {
  const { request } = event;
  const path = request.url.split(/[?#]/)[0];
  if (request.mode === "navigate") {
    if (path === site || path === `${site}index.html`) event.respondWith(page(path).then(isolate));
  } else if (request.method === "GET" && /^release-\w+\//.test(path.slice(site.length))) {
    event.respondWith(caches.match(path).then((kept) => kept ?? fetch(request)).then(isolate));
  }
});

async function install() {
  /** @type {string[]} */
  const names = await (await fetch(`${release}files.json`)).json();
  await (await caches.open(release)).addAll(names.map((name) => release + name));
  await worker.skipWaiting();
}

async function activate() {
  const others = (await caches.keys()).filter((name) => name.startsWith(`${site}release-`) && name !== release);
  await Promise.all(others.reverse().slice(RELEASES_KEPT - 1).map((name) => caches.delete(name)));
  await worker.clients.claim();
}

/** @param {string} path */
async function page(path) {
  const kept = await caches.match(`${release}offline.html`);
  const fresh = fetch(path, { cache: "no-cache", redirect: "manual" });
  if (!kept) return fresh;
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE, kept));
  return Promise.race([fresh.then((response) => (response.status < 500 ? response : kept), () => kept), late]);
}

/** @param {Response} response */
function isolate(response) {
  if (response.status !== 200) return response;
  const headers = new Headers(response.headers);
  headers.set("Cross-Origin-Opener-Policy", "same-origin");
  headers.set("Cross-Origin-Embedder-Policy", "require-corp");
  return new Response(response.body, { headers });
}

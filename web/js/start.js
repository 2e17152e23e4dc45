// Starts the page. Once it has its first result, a release has its service worker fetch the rest of the site.

// @ts-expect-error Trunk makes this file.
import start from "./page.js";

await start();

/** The folder of this release. A page that `cargo xtask serve` builds has none. */
const release = document.querySelector("base")?.getAttribute("href");

if (release && "serviceWorker" in navigator && window.top === window) {
  const watcher = new MutationObserver(() => {
    if (!document.querySelector("main[aria-busy=false]")) return;
    watcher.disconnect();
    // Without one, the page works as before, but not offline.
    navigator.serviceWorker.register(`../service-worker.js?${release}`).catch(() => {});
  });
  watcher.observe(document.body, { subtree: true, attributeFilter: ["aria-busy"] });
}

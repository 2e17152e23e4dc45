// Trunk's build hook: bundles the scripts, with CodeMirror, and the style sheets into the site.

import { join } from "node:path";
import { build } from "esbuild";

const site = process.env.TRUNK_STAGING_DIR;
if (site === undefined) throw new Error("Trunk runs this script: use `cargo xtask dist`");

await build({
  entryPoints: ["editor.js", "start.js", "worker.js", "service-worker.js", "../styles/page.css"].map((name) => join(import.meta.dirname, name)),
  entryNames: "[name]",
  external: ["./page.js"],
  outdir: site,
  bundle: true,
  format: "esm",
  minify: true,
});

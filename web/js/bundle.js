// Trunk's build hook: bundles the editor binding and CodeMirror into the site as editor.js.

import { join } from "node:path";
import { build } from "esbuild";

const site = process.env.TRUNK_STAGING_DIR;
if (site === undefined) throw new Error("Trunk runs this script: use `cargo xtask dist`");

await build({
  entryPoints: [join(import.meta.dirname, "editor.js")],
  outfile: join(site, "editor.js"),
  bundle: true,
  format: "esm",
  minify: true,
});

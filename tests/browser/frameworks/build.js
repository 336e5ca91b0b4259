// `node build.js NAME` prints one app as JSON: its server-rendered page and its browser bundle.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const name = process.argv[2];
const here = (path) => fileURLToPath(new URL(path, import.meta.url));

async function bundle(entry, platform) {
  const svelte = {
    name: "svelte",
    setup: (builder) =>
      builder.onLoad({ filter: /\.svelte$/ }, async ({ path }) => {
        const { compile } = await import("svelte/compiler");
        const generate = platform === "node" ? "server" : "client";
        return { contents: compile(readFileSync(path, "utf8"), { generate }).js.code };
      }),
  };
  const { outputFiles } = await build({
    // Both Reacts run the same source, and each finds its own version from its own folder.
    stdin: {
      contents: `${readFileSync(here(`${name.replace(/\d+/, "")}.js`), "utf8")}\n${entry}`,
      resolveDir: here(name.startsWith("react") ? name : "."),
    },
    bundle: true,
    write: false,
    platform,
    format: platform === "node" ? "cjs" : "iife",
    define: { "process.env.NODE_ENV": '"production"' },
    plugins: [svelte],
  });
  return outputFiles[0].text;
}

const server = { exports: {} };
const serverCode = await bundle("export { serve };", "node");
new Function("module", "require", serverCode)(server, createRequire(import.meta.url));
const html = await server.exports.serve();
console.log(JSON.stringify({ html, script: await bundle("start();", "browser") }));

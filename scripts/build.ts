// Builds dist/. Everything under dist/assets/ is named by its content, so that a cache can never mix versions.

import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { build } from "esbuild";
import { bundleText, common, constants } from "./build/bundle.ts";
import { buildEngine, goRuntime, wasmTarget } from "./build/engine.ts";
import { filesUnder, fingerprint } from "./build/files.ts";
import { goNotices, noticesFile, npmNotices } from "./build/notices.ts";
import { appEntry, linkedPage, outputsOf, singlePage } from "./build/page.ts";

/** The modules that users import by a fixed name. */
const modules = { "monro.js": "site/lib/monro.ts", "monro-lab.js": "site/embed/element.tsx" };

const enginePath = await buildEngine();
const engineName = basename(enginePath);
const engine = readFileSync(enginePath);
const worker = await bundleText("site/lib/engine/worker.ts", { format: "iife", inject: [goRuntime] });

rmSync("dist", { recursive: true, force: true });
mkdirSync("dist/assets", { recursive: true });
writeFileSync(`dist/assets/${engineName}`, engine);

const { metafile } = await build({
  ...common,
  entryPoints: [appEntry, ...Object.values(modules)],
  outdir: "dist/assets",
  entryNames: "[name]-[hash]",
  splitting: true,
  metafile: true,
  define: constants({ ENGINE: `./${engineName}`, WORKER: worker }),
});
writeFileSync("build/bundle.json", JSON.stringify(metafile));

const scriptOf = (name: keyof typeof modules): string => outputsOf(metafile, modules[name]).scripts[0];
writeFileSync("dist/monro.js", `export * from "${scriptOf("monro.js")}";\n`);
writeFileSync(
  "dist/monro-lab.js",
  await bundleText("site/embed/loader.ts", { define: constants({ ELEMENT: scriptOf("monro-lab.js") }) }),
);
writeFileSync("dist/index.html", await linkedPage(metafile, `./assets/${engineName}`));

const notices = noticesFile([...goNotices("./wasm", wasmTarget), ...npmNotices(metafile)]);
writeFileSync("dist/NOTICES.txt", notices);

const offline = filesUnder("dist");
const version = fingerprint(...offline.map((name) => readFileSync(`dist/${name}`)));
writeFileSync(
  "dist/offline.js",
  await bundleText("site/offline/service-worker.ts", {
    format: "iife",
    define: constants({ VERSION: version, FILES: offline }),
  }),
);

writeFileSync("dist/monro.html", await singlePage(engine, worker, notices));
writeFileSync("dist/monro.d.ts", 'export * from "./types/monro.js";\n');
writeFileSync("dist/package.json", '{ "type": "module" }\n');

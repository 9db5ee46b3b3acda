// Finds and starts a headless browser, for tests and benchmarks.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import puppeteer, { type Browser } from "puppeteer-core";

export type BrowserName = "chromium" | "firefox";

const known = {
  chromium: {
    commands: ["chromium", "chromium-browser", "google-chrome"],
    macOS: "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    install: "`sudo apt-get install chromium` or `brew install --cask google-chrome`",
  },
  firefox: {
    commands: ["firefox-esr", "firefox"],
    macOS: "/Applications/Firefox.app/Contents/MacOS/firefox",
    install: "`sudo apt-get install firefox-esr` or `brew install --cask firefox`",
  },
};

/** The browser's executable: from CHROMIUM or FIREFOX in the environment, or else from PATH. */
export function findBrowser(name: BrowserName): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const onPath = known[name].commands.flatMap((command) => folders.map((folder) => join(folder, command)));
  return process.env[name.toUpperCase()] || [...onPath, known[name].macOS].find((path) => existsSync(path));
}

export function howToInstall(name: BrowserName): string {
  return `No ${name} found. Run ${known[name].install}, or set ${name.toUpperCase()} to its executable.`;
}

/** Chromium's flags for WebGPU on its software adapter. */
export const softwareGPU = [
  "--enable-unsafe-webgpu",
  "--use-webgpu-adapter=swiftshader",
  "--enable-unsafe-swiftshader",
];

/** The milliseconds that a browser may take to start, on a busy machine. */
const timeout = 150_000;

export function launch(name: BrowserName = "chromium", args: string[] = []): Promise<Browser> {
  const executablePath = findBrowser(name);
  if (!executablePath) throw new Error(howToInstall(name));
  if (name === "firefox") return puppeteer.launch({ browser: "firefox", executablePath, args, timeout });
  const quiet = ["--disable-gpu", "--disable-quic", "--disable-component-update"];
  // Chromium refuses to start as root with its sandbox on.
  const sandbox = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
  return puppeteer.launch({ executablePath, args: [...quiet, ...sandbox, ...args], timeout });
}

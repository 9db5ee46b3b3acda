// Builds the npm package in the repository's root, for an install from git or from a folder.

const { INIT_CWD, npm_command, npm_config_user_agent } = process.env;

// npm also runs this when it installs the checkout's own dependencies, where no package is wanted.
const developing = npm_config_user_agent?.startsWith("npm/") && INIT_CWD === process.cwd();
if (!developing || npm_command === "pack" || npm_command === "publish") {
  const { writeLibrary } = await import("./build/library.ts");
  await writeLibrary(".");
}

export {};

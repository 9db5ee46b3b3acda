// Reads the compressed engine from beside the scripts. The npm package has a module of its own in this one's place.

import { platform } from "./platform.ts";

/** The address of the compressed engine, from the build. */
declare const ENGINE: string;

export const readPacked = (): Promise<Uint8Array> => platform.read(new URL(ENGINE, import.meta.url));

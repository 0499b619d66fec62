/** Given a folder that holds signs.txt, adds math.woff2: a small part of STIX Two Math that can still set them. */

import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import subsetFont from "subset-font";

const FONT = "node_modules/@fontsource/stix-two-math/files/stix-two-math-latin-400-normal.woff2";

const range = (first, last) => String.fromCodePoint(...Array.from({ length: last - first + 1 }, (_, i) => first + i));

// The browser itself swaps a lone letter for its mathematical italic, so those are not among the page's signs.
const ITALICS = `${range(0x1d434, 0x1d467)}\u210e${range(0x1d6fc, 0x1d71b)}`;

const folder = process.argv[2];
const signs = readFileSync(path.join(folder, "signs.txt"), "utf8") + ITALICS + range(0x20, 0x7e);
writeFileSync(path.join(folder, "math.woff2"), await subsetFont(readFileSync(FONT), signs, { targetFormat: "woff2" }));

import assert from "node:assert/strict";
import { test } from "node:test";
import { compressionOf } from "../../web/features/photo/compression.js";
import { SAMPLE_SIZE, sampleOf } from "../../web/features/photo/sample.js";
import { isPicture } from "../../web/kit/picture-file.js";
import { headOf } from "../../web/kit/table-file.js";

test("the compression ratio counts whole bits for each pixel, and the palette", () => {
  assert.deepEqual(compressionOf(100, 5), { bits: 3, ratio: 2400 / (300 + 120) });
  assert.deepEqual(compressionOf(100, 1), { bits: 0, ratio: 100 });
});

test("a sample leaves out transparent pixels, and does not fall in step with stripes", () => {
  const opaque = 0xff000000;
  const pixels = Int32Array.from({ length: 20 * SAMPLE_SIZE }, (_, i) => (i < 10 * SAMPLE_SIZE ? opaque | (i % 2) : 0));
  const sample = sampleOf({ pixels });
  assert.equal(new Set(sample).size, SAMPLE_SIZE);
  assert.ok(sample.every((i) => pixels[i] !== 0));
  assert.ok(Math.abs(sample.filter((i) => i % 2).length / SAMPLE_SIZE - 0.5) < 0.02);
});

test("a picture with no extension is known by its first bytes, and a table is not taken for one", async () => {
  const judged = async (text) => {
    const file = new File([Buffer.from(text, "latin1")], "unnamed");
    return isPicture(file, await headOf(file));
  };
  for (const start of [
    "\x89PNG\r\n",
    "\xff\xd8\xff\xe0\0\x10JFIF",
    "\xff\xd8\xff\xe1\xc3\xa9Exif",
    "RIFF\x9a\n\0\0WEBP",
  ])
    assert.equal(await judged(start), true, start);
  for (const start of ["PNG,JFIF\n1,2\n", "\xff\xfex\0,\0y\0", "RIFF\0\0\0\0WAVE"])
    assert.equal(await judged(start), false, start);
});

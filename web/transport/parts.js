/** Cuts a message to a notebook's Python into parts. em_core/widget/parts.py joins them. */

/** Jupyter's server drops the connection at a message above 10 MiB. Some hosts add a third, as they send base64. */
const PART_BYTES = 4 * 2 ** 20;

/**
 * @param {{id: number}} content
 * @param {ArrayBuffer[]} buffers
 * @returns {Generator<[object, ArrayBuffer[]]>} The messages to send. A small one is left as it is.
 */
export function* partsOf(content, buffers) {
  const pieces = [new TextEncoder().encode(JSON.stringify(content)), ...buffers.map((it) => new Uint8Array(it))];
  const sizes = pieces.map(({ length }) => length);
  const total = sizes.reduce((sum, size) => sum + size);
  if (total <= PART_BYTES) {
    yield [content, buffers];
    return;
  }
  const whole = new Uint8Array(total);
  let end = 0;
  for (const piece of pieces) {
    whole.set(piece, end);
    end += piece.length;
  }
  const parts = Math.ceil(total / PART_BYTES);
  for (let part = 0; part < parts; part++) {
    yield [{ id: content.id, part, parts, sizes }, [whole.buffer.slice(part * PART_BYTES, (part + 1) * PART_BYTES)]];
  }
}

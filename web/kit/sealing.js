/**
 * Encrypts what only this tab may read. The key is in `sessionStorage`, which outlasts a reload and goes with the tab,
 * but is too small to hold a large table itself.
 *
 * The browser's own `crypto.subtle` will not do. It is missing on a site without HTTPS, and it is asynchronous, so a
 * page that is being left could not wait for it.
 */
import { xchacha20poly1305 } from "@noble/ciphers/chacha.js";
import { bytesToHex, hexToBytes, managedNonce, randomBytes } from "@noble/ciphers/utils.js";

const KEY_NAME = "em-lab tab key";
const KEY_BYTES = 32;
const ARRAY_TYPES = { Float64Array, Int32Array };

/** @typedef {{json: Uint8Array, arrays: Uint8Array[]}} Sealed The JSON names each typed array by its index. */

/** @type {WeakMap<ArrayBufferView, Uint8Array>} A table never changes, and is saved again at every step of its run. */
const sealedArrays = new WeakMap();

/** @param {string} key */
const cipherOf = (key) => managedNonce(xchacha20poly1305)(hexToBytes(key));

function ownKey() {
  const key = sessionStorage.getItem(KEY_NAME) ?? bytesToHex(randomBytes(KEY_BYTES));
  sessionStorage.setItem(KEY_NAME, key);
  return key;
}

/**
 * Encrypts a value for this tab.
 * @param {unknown} value What JSON can hold, with typed arrays and numbers that are not finite.
 * @returns {Sealed}
 */
export function seal(value) {
  const cipher = cipherOf(ownKey());
  /** @type {Uint8Array[]} */
  const arrays = [];
  const json = JSON.stringify(value, (_, part) => {
    if (typeof part === "number" && !Number.isFinite(part)) return { $number: String(part) };
    if (!ArrayBuffer.isView(part)) return part;
    const bytes = new Uint8Array(part.buffer, part.byteOffset, part.byteLength);
    const sealed = sealedArrays.get(part) ?? cipher.encrypt(bytes);
    sealedArrays.set(part, sealed);
    arrays.push(sealed);
    return { $array: part.constructor.name, index: arrays.length - 1 };
  });
  return { json: cipher.encrypt(new TextEncoder().encode(json)), arrays };
}

/**
 * Decrypts a value.
 * @param {Sealed} sealed
 * @returns {any} Undefined if another tab sealed it.
 */
export function unseal({ json, arrays }) {
  try {
    const cipher = cipherOf(sessionStorage.getItem(KEY_NAME) ?? "");
    return JSON.parse(new TextDecoder().decode(cipher.decrypt(json)), (_, part) => {
      if (part?.$number) return Number(part.$number);
      if (!part?.$array) return part;
      const ArrayType = ARRAY_TYPES[/** @type {keyof typeof ARRAY_TYPES} */ (part.$array)];
      return new ArrayType(cipher.decrypt(arrays[part.index]).slice().buffer);
    });
  } catch {
    return undefined;
  }
}

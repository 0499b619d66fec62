/** A scene in a link's fragment: `#s=`, then its JSON, deflated with a checksum, in base64url. */
/** @import {Scene} from "./scene.js" */
import { Refusal } from "./limits.js";
import { readSceneStream } from "./scene-stream.js";

/** The longest fragment that is made. Longer ones are still read. */
export const LINK_CHARACTERS = 60_000;
/** Deflate can swell a thousandfold, so a link gets less room than a file. */
const LINK_BYTES = 10e6;

/** @param {string} json */
async function pack(json) {
  const packed = new Response(new Blob([json]).stream().pipeThrough(new CompressionStream("deflate")));
  const binary = Array.from(new Uint8Array(await packed.arrayBuffer()), (byte) => String.fromCharCode(byte));
  return btoa(binary.join("")).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/**
 * @param {Scene} scene
 * @returns {Promise<string | null>} `#s=…`, or null if that would be too long, and the scene must go as a file.
 */
export async function fragmentOf(scene) {
  let json = JSON.stringify(scene);
  if (new Blob([json]).size >= LINK_BYTES) return null;
  let packed = await pack(json);
  // Markdown and chat programs take a final - or _ for punctuation, and leave it out of the link.
  while (/[-_]$/.test(packed)) {
    json += " ";
    packed = await pack(json);
  }
  return packed.length > LINK_CHARACTERS ? null : `#s=${packed}`;
}

/**
 * What an address holds after `#s=`, or null if it holds no scene. Mail wraps long lines, redirects percent-encode,
 * and WordPress appends `#?secret=…`: none of that matters.
 * @param {string} address
 */
export function packedScene(address) {
  const fragment = address.slice(Math.max(0, address.indexOf("#")));
  const plain = fragment.replace(/%(?:25)*([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
  return /^#(?:.*?[#&])?s=([\w-]*)/.exec(plain.replace(/\s/g, ""))?.[1] ?? null;
}

/** @param {string} packed From `packedScene`. */
export async function unpackScene(packed) {
  try {
    const bytes = Uint8Array.from(atob(packed.replaceAll("-", "+").replaceAll("_", "/")), (it) => it.charCodeAt(0));
    const inflated = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    return await readSceneStream(inflated, LINK_BYTES);
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw new Refusal(
      "The link is damaged: it has been cut short or altered on its way. Copy the whole of it again, or ask for the scene as a file.",
    );
  }
}

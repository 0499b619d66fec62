/** Tells a picture from a table. */

/** How PNG, JPEG, GIF and WebP begin, when they are read as text. */
const SIGNATURE = /^(\ufffdPNG|\ufffd{3}.{1,3}(JFIF|Exif)|GIF8[79]a|RIFF.{1,4}WEBP)/s;

/**
 * The browser takes a file's type from its name, so a file with no extension is known only by how it begins.
 * @param {File} file
 * @param {string} head
 */
export const isPicture = (file, head) => file.type.startsWith("image/") || SIGNATURE.test(head);

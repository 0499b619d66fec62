/**
 * An author's own words for the compact controls, the status and the callouts.
 * docs/reference/embedding.md lists the keys.
 */
import { isRecord } from "../state/checks.js";
import { Refusal } from "../state/limits.js";

export class Words {
  /** @type {Record<string, string>} */
  #own = {};

  /** @param {string} [json] An object of texts. Keys that this release does not know are ignored. */
  constructor(json = "") {
    this.json = json;
    if (!json) return;
    const own = parsed(json);
    if (!isRecord(own) || Object.values(own).some((text) => typeof text !== "string" || !text.trim()))
      throw new Refusal('The attribute "words" must be JSON with a text for each key, such as {"play": "Abspielen"}.');
    this.#own = own;
  }

  /**
   * @param {string} key
   * @param {string} english
   * @param {Record<string, string>} [facts] For the places in braces.
   */
  say(key, english, facts = {}) {
    return (
      this.#own[key]?.replace(/\{(\w+)\}/g, (place, name) => (Object.hasOwn(facts, name) ? facts[name] : place)) ??
      english
    );
  }

  /** @param {string} english A tooltip, which a figure with its own words leaves out. */
  help(english) {
    return this.json ? undefined : english;
  }

  /** @param {{lang: string}} theme Returns the language of the parts that these words fill. */
  lang({ lang }) {
    return (this.json && lang) || "en";
  }
}

/** @param {string} json */
function parsed(json) {
  try {
    return JSON.parse(json);
  } catch {
    return null;
  }
}

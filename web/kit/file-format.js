/** The controls that settle what a file leaves in doubt. Their words are those that the parser's messages use. */
/** @import {Format} from "./table-file.js" */
import { html } from "lit-html";
import { numberField } from "./number-input.js";
import { inputOf, select } from "./widgets.js";

/** @type {[keyof Format, string, Record<string, string>][]} */
const CONTROLS = [
  [
    "separator",
    "Separator",
    { comma: "comma", semicolon: "semicolon", tab: "tab", space: "space", pipe: "pipe", none: "none (one column)" },
  ],
  ["decimal", "Decimal", { point: "point (1.5)", comma: "comma (1,5)" }],
  ["header", "Header", { true: "yes", false: "no" }],
  [
    "encoding",
    "Encoding",
    {
      "utf-8": "UTF-8",
      "utf-16-le": "UTF-16",
      cp1252: "Western (Windows)",
      mac_roman: "Western (Mac)",
      cp1250: "Central European",
      cp1251: "Cyrillic",
      cp932: "Japanese",
      gb18030: "Chinese",
      cp949: "Korean",
    },
  ],
];

/**
 * @param {Format} format
 * @param {boolean} needed Whether they are to unfold by themselves.
 * @param {(format: Format) => void} change
 */
export function formatControls(format, needed, change) {
  /** @param {Record<string, unknown>} changes An empty value means automatic. */
  const set = (changes) =>
    change(Object.fromEntries(Object.entries({ ...format, ...changes }).filter(([, value]) => value !== "")));
  const [separator, decimal, header, encoding] = CONTROLS.map(([name, label, words]) => {
    const choices = Object.entries({ "": "automatic", ...words }).map(([value, label]) => ({ value, label }));
    return select(label, choices, String(format[name] ?? ""), (value) =>
      set(name === "header" ? { header: value && value === "true", header_line: "" } : { [name]: value }),
    );
  });
  // An impossible line is passed on too, so that the parser refuses it before any rows are plotted.
  const setLine = (/** @type {HTMLInputElement} */ input) =>
    set({ header_line: input.value && input.valueAsNumber, header: "" });
  const setCodes = (/** @type {Event} */ event) => {
    const codes = inputOf(event).value.trim();
    set({ missing_values: codes && [codes] });
  };
  return html`
    <details ?open=${needed || Object.keys(format).length > 0}>
      <summary>How the file is read</summary>
      <div class="fields">
        ${separator} ${decimal} ${header}
        <label class="field" title="The line of the file that names the columns, counting from 1">
          <span>Header line</span>
          ${numberField("Header line", String(format.header_line ?? ""), { low: 1, blank: "automatic" }, setLine)}
        </label>
        ${encoding}
        <label class="field" title="Numbers or words that mean missing. For one column only, write glucose=0.">
          <span>Missing values</span>
          <input type="text" placeholder="such as -999, absent" spellcheck="false" autocapitalize="off"
            .value=${format.missing_values?.[0] ?? ""} @change=${setCodes} />
        </label>
      </div>
    </details>
  `;
}

/** @type {(error: {cause?: any} | null) => string[]} The parser's options that an error asks the user to set. */
export const optionsAskedBy = (error) => error?.cause?.file_options ?? [];

/** The lab in a notebook, as anywidget wants it. docs/reference/notebooks.md is its manual. */
/** @import {Model} from "../transport/channel.js" */
import { html, nothing, render } from "lit-html";
import "../element/em-lab.js";
import { labs } from "../element/labs.js";
import { TABS } from "../shell/catalogue.js";
import { Channel, listen } from "../transport/channel.js";
import { Mirror } from "./mirror.js";

// The Code tab is left out. Its code would have to run in the user's kernel, where it could reach their files and could
// not be stopped, and a scene from anywhere can carry code.
TABS.splice(0, TABS.length, ...TABS.filter(({ id }) => id !== "code"));

/** @param {string[]} notes They take the notebook's own type and colours. */
const diagnosis = (notes) =>
  notes.length
    ? html`
      <div role="note" style="margin: 0 0 12px; padding: 2px 12px; border-left: 3px solid; line-height: 1.5; color: var(--jp-content-font-color1, inherit)">
        <b>Diagnosis of the model that you gave</b>
        ${notes.map((note) => html`<p style="margin: 4px 0 0; max-width: 100ch">${note}</p>`)}
      </div>`
    : nothing;

/** @param {string} picture The class of the picture in the output, which hides these words where it is shown. */
const absence = (picture) => html`
  <p class="em-lab-absent" data-picture=${picture}>
    This lab needs a running kernel that is not busy. In a saved notebook, run its cell again.
  </p>`;

/** @param {string} picture Its class. */
function hidePicture(picture) {
  const selector = `.${CSS.escape(picture)}`;
  const textContent = `${selector}, .jp-OutputArea-child:has(> * > ${selector}) { display: none }`;
  return Object.assign(document.createElement("style"), { textContent });
}

/** @param {{model: Model, el: HTMLElement}} view */
function show({ model, el }) {
  const life = new AbortController();
  const Element = /** @type {CustomElementConstructor} */ (customElements.get("em-lab"));
  const channel = new Channel(model, life.signal);
  const element = new Element(channel);
  const lab = labs.get(element);
  if (!lab) {
    el.textContent = "This page already holds another version of EM Lab. Reload the page to see this lab.";
    return () => life.abort();
  }
  element.setAttribute("controls", "full");
  element.setAttribute("preset", "blank");
  // Asking for the scene opens the preset now, so that it does not replace Python's when the element joins the page.
  Reflect.get(element, "scene");

  const picture = model.get("_picture_id");
  const style = hidePicture(picture);
  let live = false;
  const draw = () =>
    render(live ? html`${style}${diagnosis(model.get("_diagnosis"))}${element}` : absence(picture), el);
  const opened = () => {
    live = !life.signal.aborted;
    draw();
  };
  listen(model, "change:_diagnosis", draw, life.signal);
  draw();
  // Python sends its scene when it first hears from a page. The figure itself reports a kernel that is gone.
  channel.start().catch(() => {});
  new Mirror(lab, model, channel, opened, life.signal);
  return () => {
    element.remove();
    style.remove();
    life.abort();
  };
}

// Each lab brings its own copy of this script, but an element is defined only once. So the first copy serves them all.
const key = Symbol.for(`em-lab ${NOTEBOOK_BUILD}`);
if (!Reflect.has(globalThis, key)) Reflect.set(globalThis, key, { render: show });
export default Reflect.get(globalThis, key);

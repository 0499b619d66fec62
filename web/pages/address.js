/** Opens on the lab page what its address names: a scene in the fragment, or `?preset=ID`. */
/** @import {Lab} from "../shell/lab.js" */
/** @import {Autosave} from "./autosave.js" */
/** @import {Contents} from "../state/types.js" */
import { sameItems } from "../plot/painter.js";
import { packedScene, unpackScene } from "../state/link.js";
import { fetchPreset } from "../state/presets.js";
import { asImported } from "../state/work.js";

/** @returns {Promise<Contents | null>} */
async function named() {
  const packed = packedScene(location.hash);
  if (packed !== null) return asImported(await unpackScene(packed));
  const preset = new URLSearchParams(location.search).get("preset");
  return preset ? fetchPreset(preset.trim().toLowerCase()) : null;
}

/**
 * The address stays, to be copied or bookmarked, for as long as it is true. Once the user changes anything it goes,
 * so that a reload brings back the change and not the link.
 * @param {Lab} lab
 * @param {AbortController} watching
 * @param {boolean} staged Whether the address sets the switches and the tab too.
 */
function forgetOnChange(lab, watching, staged) {
  const { doc, view } = lab;
  const state = () => [
    ...[doc.revision, doc.data, doc.code, doc.caption, doc.names, view.goal, view.next, view.showTruth, view.box],
    ...(staged ? Object.values(view.staging) : []),
  ];
  const opened = state();
  lab.subscribe(() => {
    if (sameItems(state(), opened)) return;
    watching.abort();
    const address = new URL(location.href);
    address.hash = "";
    address.searchParams.delete("preset");
    history.replaceState(null, "", address);
  }, watching.signal);
}

/**
 * @param {Lab} lab
 * @param {Autosave} autosave
 * @param {Contents} contents
 * @param {boolean} reloaded Whether the page had opened this very address before it was reloaded.
 */
function open(lab, autosave, contents, reloaded) {
  const displaced = autosave.replace(contents, { undoable: !(reloaded && autosave.content.from === "link") });
  lab.showDialog(null);
  history.replaceState({ opened: true }, "");
  if (!displaced) return;
  const { revision, data } = lab.doc;
  const action = { label: "Return to it", run: () => lab.doc.undo() };
  const notice = { message: "The link is open. Your own work is one Undo away.", action };
  lab.showNotice(notice);
  // After any other change, Undo would take back that change instead.
  const watching = new AbortController();
  lab.subscribe(() => {
    if (lab.doc.revision === revision && lab.doc.data === data) return;
    watching.abort();
    if (lab.notice === notice) lab.showNotice(null);
  }, watching.signal);
}

/**
 * To be called once the autosaved work is open.
 * @param {Lab} lab
 * @param {Autosave} autosave
 */
export async function followAddress(lab, autosave) {
  let watching = new AbortController();
  const follow = async (reloaded = false) => {
    watching.abort();
    let staged = false;
    try {
      const contents = await named();
      if (!contents) return;
      staged = !!contents.staging;
      open(lab, autosave, contents, reloaded);
    } catch (error) {
      lab.complain(error);
    }
    watching = new AbortController();
    forgetOnChange(lab, watching, staged);
  };
  addEventListener("hashchange", () => {
    watching.abort();
    if (packedScene(location.hash) !== null) lab.setContext({ opening: lab.opening.then(() => follow()) });
  });
  await follow(!!history.state?.opened);
}

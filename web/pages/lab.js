/** The lab's own page: one figure that has the window to itself and remembers its work. */
/** @import {Lab} from "../shell/lab.js" */
import "../element/em-lab.js";
import { takeFiles } from "../element/host-page.js";
import { labs } from "../element/labs.js";
import { listenToShortcuts } from "../kit/shortcuts.js";
import { followAddress } from "./address.js";
import { Autosave } from "./autosave.js";
import { openExercise } from "./code.js";
import "./offline.js";
import { followOptionsInFragment } from "./options.js";

const lab = /** @type {Lab} */ (labs.get(/** @type {Element} */ (document.querySelector("em-lab"))));

/** `em-lab serve FILE` names the file in the address and serves its bytes beside the page. */
async function openServedFile() {
  const name = new URLSearchParams(location.search).get("open");
  if (!name) return;
  history.replaceState(null, "", location.pathname + location.hash);
  const response = await fetch("opened-file").catch(() => null);
  if (response?.ok) lab.showDialog("open", new File([await response.blob()], name));
  else lab.complain("The server has no file to open. Start it with: em-lab serve FILE");
}

followOptionsInFragment();
const autosave = new Autosave(lab);
lab.setContext({ standalone: true, autosave });
lab.plot.engaged = true;
listenToShortcuts(lab, document);
takeFiles(lab, document);
const opening = autosave
  .start()
  .then(() => followAddress(lab, autosave))
  .then(() => openExercise(lab))
  .then(openServedFile);
lab.setContext({ opening });
lab.runner.wake();
lab.flush();

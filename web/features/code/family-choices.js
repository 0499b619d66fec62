/** The Code tab's menu, as far as it concerns families of the user's own. */
/** @import {Settings} from "../../state/types.js" */
/** @import {CodeStore} from "./code-store.js" */
import { OWN } from "../../state/own-family.js";
import { applies } from "../../state/settings.js";
import { exerciseOf, hasStandardPoints, TEMPLATES } from "./exercises.js";

export const FAMILY_CHOICES = [
  ...TEMPLATES.map(({ id, title }) => ({ value: id, label: `Your own model: ${title}` })),
  { value: OWN, label: "Your own model: from a plain bell" },
];

export const FAMILY_INVITATION =
  "A model is a density, and nothing else. Name its parameters, write `log_density`, and press Run: the library finds " +
  "the starts and climbs the M-step by itself. This one is a Gaussian bell. Try `np.abs(z)` or `z**4`, and mind the total.";

export const FAMILY_WORDS = {
  run: "Fit this family to the points",
  check: "Try a short fit, and look for mistakes in the density",
  stop: "End the code. Your text and points stay.",
  idle: "This text runs only when you press Run or Check.",
};

/** @param {CodeStore} store Returns the menu's value. */
export const chosenIn = ({ file }) => file.exercise || (file.family === OWN ? OWN : "");

/**
 * Returns the changes that put a family into effect. An algorithm that takes no family gives way to EM.
 * @param {Settings} settings
 * @param {string} family
 * @returns {Partial<Settings>}
 */
export const withFamily = (settings, family) =>
  applies("family", { ...settings, family }) ? { family } : { family, algorithm: "em" };

/**
 * Opens what was chosen in the menu. A template keeps the user's own points, if it can fit them.
 * @param {CodeStore} store
 * @param {string} id
 */
export function choose(store, id) {
  const { doc } = store.lab;
  const { data, settings } = doc;
  const shown = exerciseOf(store.file.exercise);
  const isMine = !doc.intactPreset && !(shown && hasStandardPoints(shown, data));
  const keepsPoints = !data.levels && (id === OWN || (isMine && exerciseOf(id)?.columns?.includes(data.d)));
  if (keepsPoints) {
    doc.configure(withFamily(settings, OWN));
    store.openStandard(id === OWN ? "" : id, { keepsPoints });
  } else if (id === OWN) {
    store.openStandard(TEMPLATES[0].id);
    choose(store, id);
  } else if (!id && store.file.family === OWN) {
    doc.configure({ family: undefined });
    if (store.file.exercise) store.open(id);
  } else store.open(id);
}

/** A figure's scene, made ready to leave the page. */
/** @import {Scene} from "../../state/scene.js" */
import { FigureState } from "../../state/figure.js";
import { fragmentOf } from "../../state/link.js";
import { PRESETS, presetContents } from "../../state/presets.js";
import { sceneOf } from "../../state/scene.js";

/** No link holds more numbers than this, so it is not worth the wait to try. */
const MOST_NUMBERS = 200_000;

/** @param {Scene} scene */
const runOf = ({ settings, restart, position, view, code, staging }) =>
  JSON.stringify([settings, restart.pinned, position, view, code, staging]);

export class SharedScene {
  /** @type {string | null | undefined} Null if it is too long for a link, and undefined until that is known. */
  fragment;

  /**
   * @param {FigureState} figure
   * @param {{code: boolean, hideSolution?: boolean, rewound?: boolean, pinned?: boolean}} options Whether the user's code
   *   goes too, whether its exercise then offers no solution, whether the run opens at its start, and whether that start
   *   counts as chosen, so that a loop replays it.
   * @param {() => void} packed Called once `fragment` is known.
   */
  constructor(figure, options, packed) {
    const { doc } = figure;
    this.figure = figure;
    this.options = options;
    const large = doc.data.values.length > MOST_NUMBERS;
    (large ? Promise.resolve(null) : fragmentOf(this.scene())).then((fragment) => {
      this.fragment = fragment;
      packed();
    });
    /** The example that says all that the scene does, if one does. */
    this.preset = "";
    if (PRESETS.some(({ id, scene }) => scene && id === doc.intactPreset)) {
      const example = new FigureState();
      example.doc.open(presetContents(doc.preset));
      if (runOf(sceneOf(example)) === runOf(this.scene())) this.preset = doc.preset;
    }
  }

  /**
   * @param {boolean} [packed] Whether typed arrays will do, as they do within the page.
   * @returns {Scene}
   */
  scene(packed) {
    const { code, ...scene } = sceneOf(this.figure, { packed });
    const { first } = scene.position;
    const position = this.options.rewound ? { first, iteration: first } : scene.position;
    // The preview of an embed must show no more than the embed will.
    delete scene.photo?.preview;
    if (this.options.rewound) delete scene.staging.next;
    if (this.options.pinned) scene.restart.pinned = true;
    if (code?.exercise && this.options.hideSolution) code.solution = false;
    return { ...scene, position, ...(code && this.options.code && { code }) };
  }
}

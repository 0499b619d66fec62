/** The document as it stood when an export was asked for, so that nothing that happens later can mix into it. */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {Entry} from "../../state/types.js" */
/** @import {SlideContent} from "./slide.js" */

import { loadDrawing, projectionOf } from "../../plot/families/index.js";
import { pictureOfColumns, trailTo } from "../../plot/picture.js";
import { responsibilitiesOf } from "../../state/data.js";
import { isTraced, plottedColumns } from "../../state/families.js";
import { PRESETS } from "../../state/presets.js";
import { settingWords } from "./captions.js";

const LONGEST_STEM = 80;

/** @type {(title: string, ending: string) => string} */
export function fileName(title, ending) {
  const words = title.replace(/\.[a-z]\w{1,3}$/i, "").match(/[\p{L}\p{M}\p{N}_]+/gu) ?? ["points"];
  return [...words.join("-").toLowerCase()].slice(0, LONGEST_STEM).join("") + ending;
}

export class Capture {
  /** @param {Lab} lab */
  constructor(lab) {
    const { doc, run, view, runner, theme } = lab;
    this.run = run;
    this.runner = runner;
    this.theme = theme;
    this.settings = doc.settings;
    this.picture = { ...pictureOfColumns(lab), highlighted: [], picked: null, responsibilities: null, field: null };
    const { plane, planeBox } = view;
    /** @param {import("../../plot/picture.js").Picture} picture */
    this.asShown = (picture) => plane?.turn(picture, planeBox) ?? picture;
    this.data = doc.data;
    this.history = run.problem ? [] : [...run.history];
    this.entry = run.problem ? undefined : run.entry;
    this.ownCode = !!doc.driver;
    this.inForce = settingWords(doc);
    this.showField = view.showsField;
    const preset = PRESETS.find(({ id }) => id === doc.intactPreset);
    this.title = preset?.title ?? (this.data.name || (this.data.drawn ? "Painted points" : "Points"));
  }

  /** @param {string} ending Such as "-labelled.csv". */
  fileName(ending) {
    return fileName(this.title, ending);
  }

  /**
   * An iteration with its colours, which Python works out for the shape of the plot.
   * @param {Entry | undefined} entry
   * @param {{width: number, height: number}} plot
   * @returns {Promise<SlideContent>}
   */
  async content(entry, plot) {
    const { title, settings, history, ownCode, inForce } = this;
    await loadDrawing(settings, [], this.data);
    if (!entry) return { picture: this.asShown(this.picture), title, settings, history, entry, ownCode, inForce };
    const { data } = entry.segment;
    const { box, width, height } = projectionOf({ ...this.picture, data }, plot.width, plot.height);
    const viewport =
      this.showField && data.d === 2 && !data.order ? { box, width: 2 * width, height: 2 * height } : null;
    const request = { colour: entry.state, of_points: true, viewport };
    const { reply, buffers } = await this.runner.session.call("run.frame", data, settings, request);
    const [{ k }, { grid }, { field, edges = new Float64Array() }] = [settings, reply, buffers];
    const responsibilities = responsibilitiesOf(data, k, buffers);
    const shapes = { state: entry.state, columns: plottedColumns(data, this.picture.pair) };
    const traced = isTraced(settings, data)
      ? await this.runner.library.call("densities.trace", data, settings, shapes)
      : null;
    const picture = {
      ...this.picture,
      data,
      parameters: entry.state,
      densities: traced?.reply,
      trail: trailTo(history, entry.iteration),
      responsibilities,
      expected: responsibilities?.expected,
      field: grid && field ? { box, width: grid[0], height: grid[1], k, values: field, edges } : null,
    };
    return { picture: this.asShown(picture), title, settings, history, entry, ownCode, inForce };
  }
}

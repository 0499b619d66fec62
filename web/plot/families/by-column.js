/** A family for each column: a profile of all the columns or, beside the plot of some numbers, of the others. */
/** @import {Start} from "../../state/types.js" */
/** @import {Picture} from "../picture.js" */
/** @import {Chooser, Drawing, Handle, Layer} from "./index.js" */
/** @import {Area, Layout} from "./profile-layout.js" */
import { columnFamilies, columnsOf, numericColumns, readSpelling } from "../../state/by-column.js";
import { totalWeight } from "../../state/data.js";
import { familyOf, parametersOf, plottedColumns } from "../../state/families.js";
import { edgeOf } from "../pen.js";
import { Projection } from "../projection.js";
import { css } from "../theme.js";
import densities from "./densities.js";
import { ELLIPSES, meanHandles } from "./gaussian.js";
import { drawProfile } from "./profile-bars.js";
import { heightFor, layOut } from "./profile-layout.js";
import { describe, profileRows, sharesInWords } from "./profile-rows.js";

const MARGIN = 12;
/** On a narrower plot, the profile goes under the points. */
const LEAST_WIDTH_BESIDE = 520;
/** A dragged bar keeps this chance of each level, since EM never brings back one that is ruled out. */
const LEAST_SHARE = 0.005;
const MOST_DRAGGED_LEVELS = 12;

/** @type {WeakMap<Projection, Area>} Where each plot has its profile. */
const areas = new WeakMap();

/** @type {(at: Projection, picture: Picture, plotted: number[], small?: boolean) => Layout | undefined} */
function layoutOf(at, picture, plotted, small = false) {
  const area = areas.get(at);
  return area && layOut(profileRows(picture, plotted), picture.settings.k, area, small);
}

/** @type {(plottedOf: (picture: Picture) => number[]) => Layer} */
const profileLayer = (plottedOf) => (context, at, picture, theme, small) => {
  const layout = layoutOf(at, picture, plottedOf(picture), small);
  if (layout) drawProfile(context, layout, picture, theme, small);
};

/** @type {Drawing["handles"]} The border between each two levels of a bar. */
function borders(at, picture) {
  /** @type {number[][][]} */
  const tables = parametersOf(picture.parameters ?? {}).probabilities;
  const { banks = [], barHeight = 0 } = layoutOf(at, picture, []) ?? {};
  /** @type {Handle[]} */
  const handles = [];
  for (const { cells, cellWidth, rows } of banks) {
    for (const { row, top } of rows) {
      const { levels = [], values, table } = row;
      if (table === undefined || levels.length > MOST_DRAGGED_LEVELS) continue;
      for (const [j, shares] of values.entries()) {
        for (let level = 1, before = 0; level < levels.length; before += shares[level - 1], level++) {
          const both = shares[level - 1] + shares[level];
          const least = Math.min(LEAST_SHARE, both / 2);
          handles.push({
            component: j,
            name: `the border of ${levels[level - 1]} and ${levels[level]}, for ${row.title} in component ${j + 1},`,
            centre: [cells[j] + (before + shares[level - 1]) * cellWidth, top + barHeight / 2],
            axis: 0,
            unmarked: true,
            reading: sharesInWords(levels, shares),
            moved: ([x]) => {
              const share = Math.max(least, Math.min(both - least, (x - cells[j]) / cellWidth - before));
              const own = shares.toSpliced(level - 1, 2, share, both - share);
              return /** @type {any} */ ({ probabilities: tables.with(table, tables[table].with(j, own)) });
            },
          });
        }
      }
    }
  }
  return handles;
}

/** @type {Drawing} */
const PROFILE = {
  about: "Each bar is a component's chance of each level. To set a start, drag a border, or use M and the arrows.",
  describe,
  backdrop() {},
  marks() {},
  beside: profileLayer(() => []),
  handles: borders,
  project({ data, pair }, width, height, small) {
    const plane = { ...data, d: 2, drawn: false };
    const at = new Projection({ data: plane, view: [0, width, 0, height], pair }, width, height, true);
    const margin = small ? 4 : MARGIN;
    areas.set(at, { left: margin, top: margin, width: width - 2 * margin, height: height - 1.5 * margin });
    return at;
  },
};

/** @type {(picture: Picture) => number[]} The columns of the Gaussian block. */
function blockOf({ settings, data }) {
  const { means } = familyOf(settings).parameters;
  return means ? columnsOf(means, data) : [];
}

/** @type {(picture: Picture) => Picture} With the Gaussian block's parameters at the places of their columns. */
function withWholeRows(picture) {
  const block = blockOf(picture);
  /** @type {<T>(entries: T[]) => T[]} */
  const spread = (entries) => picture.data.columns.map((_, column) => entries[block.indexOf(column)]);
  /** @type {(state: Start) => Start} */
  const whole = ({ weights, means, covariances }) => ({
    weights,
    means: means?.map(spread),
    covariances: covariances?.map((matrix) => spread(matrix.map(spread))),
  });
  const trail = picture.trail?.map(({ means }) => whole({ means }));
  return { ...picture, parameters: whole(picture.parameters ?? {}), trail };
}

/** @type {(picture: Picture) => boolean} */
const plotsBlock = (picture) => picture.data.d > 1 && picture.pair.every((it) => blockOf(picture).includes(it));

/** @type {Drawing["handles"]} A mean can be moved along the columns of the Gaussian block. */
function means(at, picture) {
  const block = blockOf(picture);
  const movable = plottedColumns(picture.data, picture.pair).map((column) => block.includes(column));
  const gaussian = withWholeRows(picture).parameters?.means;
  const traced = picture.densities?.means;
  const places = (plotsBlock(picture) ? gaussian : traced)?.map((mean, j) =>
    mean.map((value, column) => gaussian?.[j]?.[column] ?? value),
  );
  return meanHandles(at, { ...picture, parameters: { means: places } }).map((handle) => ({
    ...handle,
    fixed: !movable.includes(true),
    moved: (to) => ({ means: handle.moved(to).means?.map((mean) => block.map((column) => mean[column])) }),
  }));
}

/** @type {Layer} The rows that each component expects at a spike, stacked beside its bar. */
function drawSpike(context, at, { data, settings, parameters }, theme) {
  const { spike } = readSpelling(columnFamilies(settings, data)[0]);
  const { weights = [], spike_probabilities: chances = [] } = parametersOf(parameters ?? {});
  let rows = 0;
  for (const [j, [chance]] of chances.entries()) {
    const own = totalWeight(data) * weights[j] * chance;
    rows += own;
    context.fillStyle = css(edgeOf(theme, j));
    context.fillRect(at.x(spike) - 2, at.y(rows), 4, own * at.scaleY);
  }
}

/** @type {Drawing} */
const POINTS_AND_PROFILE = {
  describe,
  beside: profileLayer(({ data, pair }) => plottedColumns(data, pair)),
  handles: means,
  marks(context, at, picture, theme, small) {
    const { data, settings } = picture;
    if (plotsBlock(picture)) return ELLIPSES.marks(context, at, withWholeRows(picture), theme, small);
    densities(data, settings).marks(context, at, picture, theme, small);
    if (data.d === 1 && !familyOf(settings).discrete) drawSpike(context, at, picture, theme, small);
  },
  project(picture, width, height, small) {
    const { data, pair, settings } = picture;
    const rows = small ? 0 : profileRows(picture, plottedColumns(data, pair)).length;
    const isBeside = width >= LEAST_WIDTH_BESIDE && data.d > 1;
    const across = rows && isBeside ? Math.min(0.46 * width, 110 + 75 * settings.k) : 0;
    const down = rows && !isBeside ? Math.min(0.38 * height, heightFor(rows) + 4) : 0;
    const whole = data.d === 1 && familyOf(settings).discrete;
    const at = new Projection({ ...picture, whole }, width - across, height - down, small);
    if (across)
      areas.set(at, { left: width - across + 6, top: MARGIN, width: across - 6 - MARGIN, height: height - 2 * MARGIN });
    if (down) areas.set(at, { left: MARGIN, top: height - down, width: width - 2 * MARGIN, height: down - 4 });
    return at;
  },
};

/** @type {Chooser} */
export default (data) => (numericColumns(data).length >= Math.min(2, data.d) ? POINTS_AND_PROFILE : PROFILE);

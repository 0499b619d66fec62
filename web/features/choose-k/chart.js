/** One criterion against k. The table has the same numbers, for the keyboard and for screen readers. */
/** @import {Theme} from "../../plot/theme.js" */
/** @import {Spot} from "../../kit/charts/chart.js" */
/** @import {Layout, Lines} from "../../kit/charts/layout.js" */
/** @import {Mark} from "../../kit/charts/marks.js" */
/** @import {Criterion} from "./criteria.js" */
/** @import {Row, KSearch} from "./k-search.js" */
/** @import {Model} from "./models.js" */
import { html } from "lit-html";
import { chart } from "../../kit/charts/chart.js";
import { rangeOf } from "../../kit/charts/layout.js";
import { css } from "../../plot/theme.js";
import { beside, significant } from "../../state/format.js";
import { fitName, leaders } from "./criteria.js";
import { MANY_MODELS, modelName, sameModel } from "./models.js";
import { lookOf, symbol } from "./symbols.js";

/**
 * @typedef {object} Marks
 * @property {Row | undefined} loaded The fit that is in the plot.
 * @property {Row | null} pointed
 * @property {(row: Row | null) => void} point
 * @property {(row: Row) => void} load
 */

/** How many times the best model's own range another may lie above it, and still shape the axis. */
const FAR = 5;
/** How many models have a colour and dots, where there are many. The others are faint lines. */
const LEADING = 4;

/** @type {(search: KSearch) => Model[]} */
function prominentModels(search) {
  const leading = search.models.length > MANY_MODELS ? leaders(search).slice(0, LEADING) : [];
  return leading.length ? leading : search.models;
}

/**
 * The sound fits, without any model that is so much worse than the best that it would flatten the others' lines.
 * It gets arrows at the chart's top edge.
 * @param {Row[]} rows
 * @param {Criterion["measure"] | null} measure Lower is better.
 */
function contenders(rows, measure) {
  const sound = rows.filter((row) => !row.collapsed);
  if (!measure) return sound;
  const values = (/** @type {Row} */ like) =>
    sound.filter((row) => sameModel(row, like)).map((row) => Number(row[measure]));
  const least = Math.min(...sound.map((row) => Number(row[measure])));
  const best = sound.find((row) => row[measure] === least);
  const reach = best ? FAR * (Math.max(...values(best)) - least) : 0;
  return reach ? sound.filter((row) => Math.min(...values(row)) <= least + reach) : sound;
}

/**
 * @param {KSearch} search
 * @param {Criterion} criterion
 * @param {Theme} theme
 * @param {{leading: Model[], prominent: (model: Model) => boolean}} emphasis Only `leading` models shape the axis.
 * @returns {Lines}
 */
function linesOf(search, { id, measure }, theme, { leading, prominent }) {
  const { ks, models, rows } = search;
  // A collapsed fit has no say in the axis of BIC and its kin, as its likelihood is running to infinity.
  const bounded = !["bic", "aic", "icl", "sabic", "evidence"].includes(id);
  const ofLeading = rows.filter((row) => leading.some((model) => sameModel(row, model)));
  const range = rangeOf(
    (bounded ? rows : contenders(ofLeading, id === "evidence" ? null : measure)).map((row) => row[measure]),
  );
  const faintFirst = [...models].sort((a, b) => Number(prominent(a)) - Number(prominent(b)));
  const series = faintFirst.map((model) => {
    const own = rows.filter((row) => !row.collapsed && sameModel(row, model));
    const values = ks.map((k) => own.find((row) => row.k === k)?.[measure] ?? null);
    if (!prominent(model)) return { values, color: css(theme.ink, 0.16), width: 1 };
    return { values, color: lookOf(model, search, theme).color, width: 1.5 };
  });
  /** @type {Lines["format"]} */
  const format = (value, step) => {
    if (!range) return "";
    if (id === "used") return Number.isInteger(value) ? String(value) : "";
    if (id === "elbow") return `${beside(100 * value, 1e4 * step)}%`;
    if (Math.abs(value) >= 1e5 && step >= 1e3) return `${beside(value / 1e3, 100)}k`;
    return Math.abs(value) < 1e9 ? beside(value, 100 * step) : significant(value);
  };
  const yRange = range && !(bounded && range[1] - range[0] < 1e-6) ? range : /** @type {[number, number]} */ ([0, 1]);
  const look = { format, dots: false, gutter: 3, rightMargin: 0 };
  return { x: ks, series, xRange: [ks[0] - 0.5, ks[0] + ks.length - 0.5], yRange, tickCounts: [10, 4], ...look };
}

/**
 * @param {KSearch} search
 * @param {Criterion} criterion
 * @param {Marks} marks
 * @param {Theme} theme
 */
export function criterionCard(search, criterion, { loaded, pointed, point, load }, theme) {
  const { id, measure, title, reading, format } = criterion;
  const rows = search.rows.filter((row) => row[measure] !== null);
  const winner = search.best[id];
  const leading = [...prominentModels(search), ...(winner ? [winner] : [])];
  const visitor = pointed && !leading.some((model) => sameModel(model, pointed)) ? pointed : null;
  const prominent = (/** @type {Model} */ model) => [...leading, visitor].some((it) => it && sameModel(it, model));
  /** @type {(row: Row, layout: Layout) => number} */
  const yOf = (row, { toY, top, bottom }) => Math.max(top, Math.min(bottom - 2, toY(Number(row[measure]))));

  const nearest = (/** @type {Spot} */ { x, pixelY, layout }) => {
    // Where several models lie on top of each other, the winner is the one that is meant.
    const gap = (/** @type {Row} */ row) => Math.abs(yOf(row, layout) - pixelY) - (row === winner ? 4 : 0);
    return rows.filter((row) => row.k === x).sort((a, b) => gap(a) - gap(b))[0] ?? null;
  };
  const overlay = (/** @type {Layout} */ layout) => {
    const { toX, top, bottom } = layout;
    const half = Math.min(18, (toX(1) - toX(0)) / 2) - 4;
    /** @type {(row: Row | null | undefined, fill: string) => Mark[]} */
    const band = (row, fill) =>
      row
        ? [
            {
              path: `M${toX(row.k) - half} ${top - 3}h${2 * half}q4 0 4 4V${bottom + 12}q0 4-4 4h${-2 * half}q-4 0-4-4V${top + 1}q0-4 4-4`,
              fill,
            },
          ]
        : [];
    /** @type {(row: Row) => Mark[]} */
    const dot = (row) => {
      const [look, x, y] = [lookOf(row, search, theme), toX(row.k), yOf(row, layout)];
      if (row.collapsed)
        return [
          { path: `M${x - 3.5} ${y - 3.5}l7 7m0-7l-7 7`, stroke: css(theme.danger), width: 1.75, name: "collapsed" },
        ];
      const stroke = prominent(row) ? look.color : css(theme.ink, 0.16);
      if (layout.toY(Number(row[measure])) < top)
        return [{ path: `M${x - 3} ${top + 2}l3 -4l3 4`, stroke, width: 1.5 }];
      // With one k there are no lines, so a faint model is a faint dot.
      if (!prominent(row)) return search.ks.length > 1 ? [] : [symbol({ ...look, color: stroke }, theme, x, y, 2)];
      const ring = row === winner ? [{ ...symbol(look, theme, x, y, 6.5), fill: css(theme.paper) }] : [];
      return [...ring, symbol(look, theme, x, y, row === winner || row === pointed ? 3.2 : 2.3)];
    };
    const dots = [...rows].sort((a, b) => Number(a === winner) - Number(b === winner)).flatMap(dot);
    return [...band(pointed, css(theme.ink, 0.05)), ...band(loaded, css(theme.accent, 0.11)), ...dots];
  };
  const drawing = chart({
    theme,
    key: [search, criterion, rows.length, winner, visitor?.family, visitor?.covariance, visitor?.model],
    lines: () => linesOf(search, criterion, theme, { leading, prominent }),
    overlay,
    hover: (spot) => point(spot && nearest(spot)),
    click: (spot) => {
      const row = nearest(spot);
      if (row) load(row);
    },
  });

  const value = pointed?.[measure];
  const pick = winner ? fitName(search, winner) : "";
  const verdict = pointed
    ? html`<span>${modelName(search.models, pointed)} ${pointed.collapsed ? "collapsed" : typeof value === "number" ? format(value) : ""}</span>`
    : html`<b class="pick" title=${pick}>${pick}</b>`;
  return html`
    <div class="criterion card" data-criterion=${id} title=${reading}>
      <div class="name"><h3>${title}</h3>${verdict}</div>
      <div role="img" aria-label="${title} against k. The table has the numbers.">${drawing}</div>
      <p class="muted">${reading}</p>
    </div>
  `;
}

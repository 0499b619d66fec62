/** Draws a profile: stacked bars for levels, and a box for numbers. A level is a shade of its component's colour. */
/** @import {Picture} from "../picture.js" */
/** @import {Rgb, Theme} from "../theme.js" */
/** @import {Area, Bank, Layout} from "./profile-layout.js" */
/** @import {ProfileRow} from "./profile-rows.js" */
import { percent, significant } from "../../state/format.js";
import { shortened } from "../axis-labels.js";
import { traceCircle } from "../pen.js";
import { css, inkOn, mix } from "../theme.js";
import { FOOTNOTE, HEADING, MOST_SHADES, TITLE } from "./profile-layout.js";

const LEAST_TEXT_HEIGHT = 10.5;
const SWATCH = 9;

/** @type {(theme: Theme, color: Rgb, level: number, levels: number) => Rgb} From the full colour to a faint one. */
function shadeOf(theme, color, level, levels) {
  const faintness = levels > MOST_SHADES ? (level % 3) / 2 : level / Math.max(1, levels - 1);
  return mix(color, theme.paper, 0.8 * faintness);
}

/** @type {(context: CanvasRenderingContext2D, texts: string[], room: number) => string} The first that fits, or "". */
const fitting = (context, texts, room) => texts.find((text) => context.measureText(text).width <= room) ?? "";

/** @typedef {(context: CanvasRenderingContext2D, cell: Area, row: ProfileRow, values: number[], color: Rgb, theme: Theme, hasKey: boolean) => void} Cell */

/** @type {Cell} With no key in sight, a level's name says more than the share that its length shows. */
function drawStack(context, { left, top, width, height }, { levels = [] }, shares, color, theme, hasKey) {
  let x = left;
  context.textAlign = "center";
  for (const [i, share] of shares.entries()) {
    const [shade, length] = [shadeOf(theme, color, i, levels.length), share * width];
    context.fillStyle = css(shade);
    // A hairline of paper parts it from the next.
    context.fillRect(x, top, length > 3 && i < shares.length - 1 ? length - 1 : length, height);
    if (height >= LEAST_TEXT_HEIGHT && length > 18) {
      const shorter = hasKey ? [percent(share)] : [levels[i], percent(share)];
      const text = fitting(context, [`${levels[i]}: ${percent(share)}`, ...shorter], length - 5);
      context.fillStyle = inkOn(shade);
      if (text) context.fillText(text, x + length / 2, top + height / 2 + 0.5);
    }
    x += length;
  }
}

/** @type {Cell} A line over nine tenths of the component, a box over its middle half, and its median. */
function drawBox(context, { left, top, width, height }, { range: [low, high] = [0, 1] }, quantiles, color, theme) {
  const [first, lower, median, upper, last] = quantiles.map(
    (value) => left + width * Math.max(0, Math.min(1, (value - low) / (high - low || 1))),
  );
  const [middle, thickness] = [top + height / 2, Math.min(10, height)];
  context.fillStyle = css(theme.ink, 0.045);
  context.fillRect(left, top, width, height);
  context.fillStyle = css(color);
  context.fillRect(first, middle - 0.75, last - first, 1.5);
  context.fillRect(lower - 1, middle - thickness / 2, upper - lower + 2, thickness);
  context.fillStyle = css(theme.paper);
  context.fillRect(median - 0.5, middle - thickness / 2, 1, thickness);
  const [before, after] = [first - left, left + width - last];
  const text =
    height >= LEAST_TEXT_HEIGHT && fitting(context, [significant(quantiles[2])], Math.max(before, after) - 4);
  context.fillStyle = css(theme.ink, 0.8);
  context.textAlign = before > after ? "right" : "left";
  if (text) context.fillText(text, before > after ? first - 3 : last + 3, middle + 0.5);
}

/** @type {(context: CanvasRenderingContext2D, bank: Bank, top: number, picture: Picture, theme: Theme) => void} */
function drawHeading(context, { cells, cellWidth }, top, { settings, parameters, names }, theme) {
  const y = top + 10;
  for (const [j, left] of cells.entries()) {
    Object.assign(context, { font: `11px ${theme.font}`, textAlign: "left", fillStyle: css(theme.muted) });
    if (j === settings.k) return context.fillText("All rows", left, y);
    const weight = parameters?.weights?.[j];
    const radius = Math.min(9, cellWidth / 2);
    context.fillStyle = css(theme.ink, 0.08);
    context.fillRect(left, top + HEADING - 8, cellWidth, 3);
    context.fillStyle = css(theme.colors[j]);
    context.fillRect(left, top + HEADING - 8, cellWidth * (weight ?? 0), 3);
    traceCircle(context, [left + radius, y], radius);
    context.fill();
    Object.assign(context, { font: `600 11px ${theme.font}`, textAlign: "center", fillStyle: inkOn(theme.colors[j]) });
    context.fillText(String(j + 1), left + radius, y + 0.5, 2 * radius);
    if (weight === undefined) continue;
    Object.assign(context, { textAlign: "left", fillStyle: css(theme.ink) });
    const [size, room, name] = [percent(weight), cellWidth - 22, names?.[j]?.trim()];
    const spare = room - context.measureText(`${size} `).width;
    const named = name && spare > 24 ? `${size} ${shortened(context, name, spare)}` : `${size} of rows`;
    context.fillText(fitting(context, [named, size], room), left + 22, y + 0.5);
  }
}

/** @type {(context: CanvasRenderingContext2D, bank: Bank, row: ProfileRow, y: number, theme: Theme) => void} */
function drawTitle(context, { left, width }, { title, levels, range = [], missing }, y, theme) {
  Object.assign(context, { font: `600 12px ${theme.font}`, textAlign: "left", fillStyle: css(theme.ink) });
  const name = shortened(context, title, 0.6 * width);
  context.fillText(name, left, y);
  const x = left + context.measureText(name).width + 10;
  Object.assign(context, { font: `11px ${theme.font}`, fillStyle: css(theme.muted) });
  const gaps = missing ? `${missing < 0.01 ? "<1%" : percent(missing)} missing` : "";
  const right = left + width - (gaps ? context.measureText(gaps).width + 6 : 0);
  if (gaps) context.fillText(gaps, right + 6, y);
  if (!levels || levels.length > MOST_SHADES) {
    const scale = levels ? `${levels.length} levels` : range.map((end) => significant(end)).join(" to ");
    return context.fillText(fitting(context, [scale], right - x), x, y);
  }
  drawKey(context, levels, x, right, y, theme);
}

/** @type {(context: CanvasRenderingContext2D, levels: string[], left: number, right: number, y: number, theme: Theme) => void} */
function drawKey(context, levels, left, right, y, theme) {
  let x = left;
  const spaces = levels.length * (SWATCH + 11);
  const widths = levels.map((level) => context.measureText(level).width);
  const isCut = widths.reduce((a, b) => a + b) > right - x - spaces;
  const room = isCut ? (right - x - spaces) / levels.length : Infinity;
  for (const [i, level] of room < 14 ? [] : levels.entries()) {
    context.fillStyle = css(shadeOf(theme, theme.muted, i, levels.length));
    context.fillRect(x, y - SWATCH / 2, SWATCH, SWATCH);
    context.fillStyle = css(theme.muted);
    const text = shortened(context, level, room);
    context.fillText(text, x + SWATCH + 3, y);
    x += context.measureText(text).width + SWATCH + 11;
  }
}

/** @type {(context: CanvasRenderingContext2D, layout: Layout, picture: Picture, theme: Theme, small: boolean) => void} */
export function drawProfile(context, { banks, top, barHeight: height, omitted, key }, picture, theme, small) {
  const { k } = picture.settings;
  context.save();
  context.textBaseline = "middle";
  for (const bank of banks) {
    if (!small && bank.rows.length) drawHeading(context, bank, top, picture, theme);
    for (const { row, top } of bank.rows) {
      Object.assign(context, { font: `11px ${theme.font}`, textAlign: "left", fillStyle: css(theme.ink) });
      if (bank.nameWidth)
        context.fillText(shortened(context, row.title, bank.nameWidth - 6), bank.left, top + height / 2);
      else if (!small) drawTitle(context, bank, row, top - TITLE / 2, theme);
      context.font = `10px ${theme.font}`;
      for (const [j, left] of bank.cells.entries()) {
        const [values, color] = j < k ? [row.values[j], theme.colors[j]] : [row.overall, theme.muted];
        const cell = { left, top, width: bank.cellWidth, height: small ? Math.min(height, 10) : height };
        const hasKey = (!bank.nameWidth || !!key) && (row.levels?.length ?? 0) <= MOST_SHADES;
        if (values) (row.levels ? drawStack : drawBox)(context, cell, row, values, color, theme, hasKey);
      }
    }
  }
  const [{ left, rows }, last] = [banks[0], banks[banks.length - 1]];
  const bottom = (rows.at(-1)?.top ?? top) + height + 2;
  Object.assign(context, { font: `11px ${theme.font}`, textAlign: "left", fillStyle: css(theme.muted) });
  if (omitted) context.fillText(`${omitted} more in the table of parameters`, left, bottom + FOOTNOTE / 2);
  if (key)
    drawKey(context, key, left, last.left + last.width, bottom + (omitted ? FOOTNOTE : 0) + TITLE / 2 + 2, theme);
  context.restore();
}

/** The states of a column of symbols, which have no level: each gives every symbol a chance. */
/** @import {Handle} from "../families/index.js" */
/** @import {Picture} from "../picture.js" */
/** @import {Theme} from "../theme.js" */
/** @import {TimePlot} from "./layout.js" */
import { columnsOf } from "../../state/by-column.js";
import { withChance } from "../../state/chances.js";
import { familyOf, parametersOf } from "../../state/families.js";
import { fixed } from "../../state/format.js";
import { css, mix } from "../theme.js";
import { Pane } from "./layout.js";

/** A bar's end is a handle while a symbol has at least so many pixels for each state. */
const LEAST_TO_DRAG = 11;
/** A drag leaves every symbol this chance at least, since EM could never raise a 0. */
const LEAST_CHANCE = 0.005;

/** @type {(picture: Picture, column: number) => {name: string, place: number, chances: number[][]} | null} K × symbols. */
export function symbolChances({ parameters, settings, data }, column) {
  for (const [name, parameter] of Object.entries(familyOf(settings).parameters)) {
    const place = parameter.axes === "l" ? columnsOf(parameter, data).indexOf(column) : -1;
    const chances = parameters && parametersOf(parameters)[name]?.[place];
    if (chances) return { name, place, chances };
  }
  return null;
}

/** Where the bars lie in the margin: one for each state, beside each symbol. */
function barsOf(/** @type {TimePlot} */ at, /** @type {Pane} */ strip, /** @type {number} */ k) {
  const pitch = Math.min(18, (0.86 * strip.scaleY) / k);
  return {
    left: at.right + 6,
    length: at.margin - (at.plane ? 8 : 20),
    pitch,
    /** @type {(symbol: number, state: number) => number} */
    middleOf: (symbol, state) => strip.y(symbol) + ((k - 1) / 2 - state) * pitch,
  };
}

/** @type {(context: CanvasRenderingContext2D, at: TimePlot, strip: Pane, chances: number[][], theme: Theme) => void} */
export function drawSymbolBars(context, at, strip, chances, theme) {
  const { left, length, pitch, middleOf } = barsOf(at, strip, chances.length);
  const thickness = Math.max(1, Math.min(9, pitch - 2));
  Object.assign(context, { font: `10px ${theme.font}`, textAlign: "right", textBaseline: "middle" });
  chances.forEach((own, state) => {
    own.forEach((chance, symbol) => {
      const y = middleOf(symbol, state);
      context.fillStyle = css(theme.colors[state]);
      context.fillRect(left, y - thickness / 2, chance * length, thickness);
      context.fillStyle = css(theme.muted);
      if (pitch >= 10 && (1 - chance) * length > 28) context.fillText(fixed(chance, 2), left + length + 10, y);
    });
  });
  context.fillStyle = css(mix(theme.paper, theme.ink, 0.25));
  context.fillRect(left, strip.top, 1, strip.height);
}

/** @type {(at: TimePlot, strip: Pane, picture: Picture) => Handle[]} A state's number is on its likeliest symbol. */
export function symbolHandles(at, strip, picture) {
  const [column] = strip.pair;
  const found = symbolChances(picture, column);
  if (!found || !at.margin || at.plane) return [];
  const { name, place, chances } = found;
  const { left, length, pitch, middleOf } = barsOf(at, strip, chances.length);
  const pane = new Pane({ left, top: strip.top, width: length, height: strip.height }, [0, 1, 0, 1], [column, column]);
  const tables = parametersOf(picture.parameters ?? {})[name];
  return chances.flatMap((own, state) => {
    const likeliest = own.indexOf(Math.max(...own));
    const others = pitch < LEAST_TO_DRAG ? [] : [...own.keys()].filter((symbol) => symbol !== likeliest);
    // The order of the handles must not change during a drag.
    return [likeliest, ...others]
      .sort((a, b) => a - b)
      .map((symbol) => {
        /** @type {[number, number]} */
        const centre = [pane.x(own[symbol]), middleOf(symbol, state)];
        /** @type {Handle["moved"]} */
        const moved = ([to]) => {
          const row = withChance(own, symbol, Math.max(LEAST_CHANCE, Math.min(1 - LEAST_CHANCE, to))) ?? own;
          return { [name]: tables.with(place, chances.with(state, row)) };
        };
        const level = picture.data.levels?.[column]?.[symbol];
        const handle = { component: state, name: `the chance of ${level} in state ${state + 1}`, centre, pane, moved };
        const look = symbol === likeliest ? { badge: centre } : { unmarked: true };
        return { ...handle, ...look, axis: /** @type {const} */ (0), reading: fixed(own[symbol], 2) };
      });
  });
}

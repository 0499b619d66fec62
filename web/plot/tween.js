/** Eases the drawn parameters from one iteration to the next. */
/** @import {Densities, Start} from "../state/types.js" */
import { parametersOf } from "../state/families.js";

/** @param {Start} parameters Returns how many components and columns they are for. */
const sizeOf = (parameters) =>
  String(parameters.means ? [parameters.means.length, parameters.means[0].length] : parameters.weights?.length);

/** @template {Start} Parameters */
export class Tween {
  /** @type {Parameters | null} */
  #from = null;
  /** @type {Parameters | null} */
  #to = null;
  /** @type {Parameters | null} */
  #shown = null;
  #began = 0;
  #duration = 0;
  #eased;

  /** @param {(target: Parameters) => Record<string, unknown>} [eased] Picks the numbers that glide. The rest jump. */
  constructor(eased = parametersOf) {
    this.#eased = eased;
  }

  /** Whether another frame is needed. */
  get moving() {
    return this.#shown !== this.#to;
  }

  /**
   * @param {Parameters | null} target
   * @param {number} duration In ms, for a glide that begins now; 0 jumps.
   * @returns {Parameters | null} What to draw now.
   */
  toward(target, duration) {
    const now = performance.now();
    if (target !== this.#to) [this.#from, this.#to, this.#began, this.#duration] = [this.#shown, target, now, duration];
    const from = this.#from;
    const time = duration && this.#duration ? (now - this.#began) / this.#duration : 1;
    if (time >= 1 || !from || !target || sizeOf(from) !== sizeOf(target)) {
      this.#shown = target;
      return target;
    }
    const share = 1 - (1 - time) ** 3;
    /** @type {(a: any, b: any) => any} */
    const between = (a, b) =>
      Array.isArray(b)
        ? b.map((item, i) => between(a?.[i], item))
        : a === undefined || b === undefined
          ? b
          : a + (b - a) * share;
    const before = this.#eased(from);
    const eased = Object.entries(this.#eased(target)).map(([name, value]) => [name, between(before[name], value)]);
    this.#shown = { ...target, ...Object.fromEntries(eased) };
    return this.#shown;
  }
}

/** @returns {Tween<Densities>} */
export const densityTween = () => new Tween(({ columns, ...numbers }) => numbers);

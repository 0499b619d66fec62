/** The map as a control: a click chooses a place, and so do the arrow keys and Enter. */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {Ground} from "./map-marks.js" */
import { html } from "lit-html";
import { beside } from "../../state/format.js";

/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
/** How far a key moves the cursor, as a share of the map: plainly, and with Shift. */
const [STRIDE, FINE_STRIDE] = [0.05, 0.005];

export class MapPointer {
  /** @type {number[] | null} Where the keyboard's cursor is, as shares of the map. */
  #shares = null;
  /** @type {Ground | null} As it was last drawn in the page. */
  ground = null;

  /**
   * @param {Lab} lab
   * @param {(place: number[]) => void} choose
   */
  constructor(lab, choose) {
    this.lab = lab;
    this.choose = choose;
  }

  get cursor() {
    return this.#shares && this.#placeAt(this.#shares);
  }

  /** @param {unknown} drawing */
  wrap = (drawing) => html`
    <div class="why-drawing" role="application" tabindex="0"
      aria-label="Map. The arrow keys choose a place, finely with Shift, and Enter starts a run there."
      @click=${this.#click} @keydown=${this.#press} @blur=${() => this.#move(null)}>${drawing}</div>
  `;

  /** @param {number[]} shares */
  #placeAt(shares) {
    if (!this.ground) return null;
    return [this.ground.toX, this.ground.toY].map((scale, i) => {
      const [low, high] = scale.domain();
      return low + (high - low) * shares[i];
    });
  }

  /** @param {number[] | null} shares */
  #move(shares) {
    this.#shares = shares;
    this.lab.refresh();
  }

  /** @param {MouseEvent} event */
  #click = ({ currentTarget, clientX, clientY }) => {
    if (!this.ground) return;
    const { area, width, height } = this.ground;
    const box = /** @type {Element} */ (currentTarget).getBoundingClientRect();
    const [x, y] = [((clientX - box.left) * width) / box.width, ((clientY - box.top) * height) / box.height];
    const shares = [(x - area.left) / (area.right - area.left), (area.bottom - y) / (area.bottom - area.top)];
    const place = shares.every((share) => share >= 0 && share <= 1) && this.#placeAt(shares);
    if (place) this.choose(place);
  };

  /** @param {KeyboardEvent} event */
  #press = (event) => {
    const way = event.key === "Enter" ? [0, 0] : ARROWS[event.key];
    if (!way || !this.ground) return;
    event.preventDefault();
    event.stopPropagation();
    const stride = event.shiftKey ? FINE_STRIDE : STRIDE;
    // It begins off the diagonal, on which two components would be alike for ever.
    this.#move((this.#shares ?? [0.5, 0.525]).map((share, i) => Math.max(0, Math.min(1, share + stride * way[i]))));
    const [place, { relief, toX, toY }] = [this.cursor ?? [], this.ground];
    if (event.key === "Enter") return this.choose(place);
    const [x, y] = [toX, toY].map((scale, i) => beside(place[i], scale.domain()[1] - scale.domain()[0]));
    this.lab.announce(`${relief.x.label}: ${x}. ${relief.y.label}: ${y}.`);
  };
}

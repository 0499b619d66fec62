/** The map over two parameters, with the run's path on it. It stays as it is for runs that are started from it. */
/** @import {Basins, PlaneRequest, Relief} from "../../generated/protocol.js" */
/** @import {Data, Entry, Settings, Snapshot} from "../../state/types.js" */
/** @import {ArgsOf} from "../../transport/ops.js" */
/** @import {Lab} from "../../shell/lab.js" */
/** @import {Size} from "../../kit/charts/sketch.js" */
import { html, nothing } from "lit-html";
import { explainableEntry } from "../../kit/narrating.js";
import { settingsKey } from "../../kit/studies/inputs.js";
import { spread } from "../../kit/studies/spread.js";
import { Task } from "../../kit/task.js";
import { button, select, toggle } from "../../kit/widgets.js";
import { sameItems } from "../../plot/painter.js";
import { familyOf } from "../../state/families.js";
import { traitsOf } from "../../state/settings.js";
import { BasinStudy } from "./basin-study.js";
import { renderCard } from "./card.js";
import { groundOf, mapMarks } from "./map-marks.js";
import { MapPointer } from "./map-pointer.js";
import { isUnbounded, mapWords } from "./map-words.js";
import { termsOf } from "./words.js";

/**
 * What a map is a slice of. Python finds the `anchor` if there is none. `starts` are those of the runs that it serves.
 * @typedef {{data: Data, model: string, first: Snapshot, offset: number, anchor: Snapshot | null, starts: Set<string>}} Basis
 *
 * A map, with what to ask Python about it. It is one object for all the grids of that map.
 * @typedef {{basis: Basis, settings: Settings, question: ArgsOf<PlaneRequest>, places: WeakMap<Entry, number[]>}} Plane
 */

const ONLY_FOR_STARTS = ["seed", "start", "start_spread", "restarts"];
const HOLDS = ["fix_weights", "fix_covariances"];
const STATES_AT_ONCE = 50;

export class Landscape {
  /** @type {Basis | null} */
  #basis = null;
  #held = false;
  /** Whether the switch has been turned on, and Python is still finding the start that goes with that. */
  #holdingSoon = false;
  /** @type {string[]} The settings that the switch has set. */
  #imposed = [];
  #axes;
  #showsBasins;

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    this.#axes = { x: "", y: "", ridges: lab.shows("why-ridges") };
    this.#showsBasins = lab.shows("why-basins");
    /** @type {Task<{plane: Plane, relief: Relief}>} */
    this.map = new Task(lab);
    /** @type {Task<void>} */
    this.path = new Task(lab);
    /** @type {Task<{start: number[], places: number[][]}>} */
    this.heldPath = new Task(lab);
    /** @type {Task<{plane: Plane, held: boolean, basins: Basins}>} */
    this.basins = new Task(lab);
    this.pointer = new MapPointer(lab, (place) => this.#startAt(place));
  }

  pause() {
    for (const task of this.#tasks) task.stop();
  }

  get #tasks() {
    return [this.map, this.path, this.heldPath, this.basins];
  }

  render() {
    const { lab } = this;
    const live = !!explainableEntry(lab) && !lab.run.outdated && !lab.player.painting;
    if (live) this.#askMap();
    const card = {
      name: "landscape",
      title: `${termsOf(lab.doc).Objective} over two parameters`,
      task: this.map,
    };
    if (!this.map.value) return renderCard(lab, { ...card, draw: null, words: [] });

    const { plane, relief } = this.map.value;
    const { settings, basis } = plane;
    this.#noticeLifting();
    const exact = !!relief.holding?.every((name) => settings[/** @type {keyof Settings} */ (name)]);
    const held = this.#held && !relief.holding && !traitsOf(settings).medoids;
    const current = live && basis === this.#basis;
    const paths = this.#paths(plane, held, current);
    if (current && this.#showsBasins && !this.map.working) this.#askBasins(plane, held);
    const sorted = this.basins.value;
    const basins = this.#showsBasins && sorted?.plane === plane && sorted.held === held ? sorted.basins : null;
    const draw = (/** @type {Size} */ size, { saving = false } = {}) => {
      let { ground } = this.pointer;
      const drawn = ground ? [ground.relief, ground.basins, ground.width, ground.height, ground.theme] : [];
      if (!ground || !sameItems(drawn, [relief, basins, size.width, size.height, lab.theme])) {
        ground = groundOf(relief, basins, size, lab.theme);
      }
      if (!saving) this.pointer.ground = ground;
      return mapMarks(ground, {
        ...paths,
        cursor: saving ? null : this.pointer.cursor,
        unbounded: isUnbounded(settings),
        optimum: termsOf({ settings }).optimum,
      });
    };
    return renderCard(lab, {
      ...card,
      draw,
      words: mapWords(relief, basins, {
        settings,
        exact,
        held,
        iteration: basis.offset + relief.anchor.iteration,
        ownCode: !!lab.doc.driver,
      }),
      working: this.#tasks.some((task) => task.working),
      controls: this.#controls(relief, exact, held),
      wrap: this.pointer.wrap,
    });
  }

  /**
   * @param {Relief} relief
   * @param {boolean} exact
   * @param {boolean} held
   */
  #controls(relief, exact, held) {
    const { lab } = this;
    const { x, y, axes, holding } = relief;
    const choices = axes.map(({ id, label }) => ({ value: id, label }));
    const ridges = y.kind === "width" && x.kind === "place";
    const showBasins = (/** @type {boolean} */ on) => {
      this.#showsBasins = on;
      lab.refresh();
    };
    const holdable = holding?.length !== 0 && !traitsOf(lab.doc.settings).medoids;
    const set = holding?.every((name) => lab.doc.settings[/** @type {keyof Settings} */ (name)]);
    const other = () => this.#choose({ x: "", y: "", ridges: !ridges });
    return html`
      ${select("Across", choices, x.id, (id) => this.#choose({ x: id, y: id === y.id ? x.id : y.id, ridges }))}
      ${select("Up", choices, y.id, (id) => this.#choose({ x: id === x.id ? y.id : x.id, y: id, ridges }))}
      ${holdable ? toggle("Hold the others", set || held || this.#holdingSoon, (on) => this.#hold(relief, on), "Let only these two parameters move, so that the path is exact.") : nothing}
      ${toggle("Basins", this.#showsBasins, showBasins, "Colour each start by where its run ends.")}
      <div class="why-links">
        ${axes.some(({ kind }) => kind === "width") ? button(ridges ? `Show two ${familyOf(lab.doc.settings).elliptical ? "means" : "places"}` : "Show the ridges", other, { kind: "quiet" }) : nothing}
        ${button("Slice at this iteration", () => this.#sliceHere(), { kind: "quiet", off: exact, help: "Draw the map with the other parameters as they are now." })}
      </div>
    `;
  }

  /** @param {{x: string, y: string, ridges: boolean}} axes */
  #choose(axes) {
    this.#axes = axes;
    // The settings that held the others would now hold the wrong ones.
    if (this.#imposed.length)
      this.lab.doc.configure(Object.fromEntries(this.#imposed.splice(0).map((it) => [it, false])));
    this.lab.refresh();
  }

  /** A hold that is lifted elsewhere, as on the plot or by Clear, is not the switch's to keep or to take back. */
  #noticeLifting() {
    if (this.#holdingSoon) return;
    const kept = this.#imposed.filter((name) => this.lab.doc.settings[/** @type {keyof Settings} */ (name)]);
    if (kept.length < this.#imposed.length) this.#held = false;
    this.#imposed = kept;
  }

  #sliceHere() {
    const { entry, first } = this.lab.run;
    if (this.#basis && entry) this.#basis = { ...this.#basis, anchor: entry.state, offset: first };
    this.lab.refresh();
  }

  /**
   * Where the library's own settings can hold all the others, the run itself does. Elsewhere the map has a second run.
   * @param {Relief} relief
   * @param {boolean} on
   */
  #hold({ holding, x, y }, on) {
    const { doc, run } = this.lab;
    const [settings, start] = [Object.fromEntries(holding?.map((name) => [name, on]) ?? []), run.history[0]];
    const place = this.map.value?.plane.places.get(start);
    this.#held = on;
    if (holding) {
      this.#axes = { ...this.#axes, x: x.id, y: y.id };
      this.#imposed = on ? holding : [];
      if (!on) doc.configure(settings);
      this.#holdingSoon = on && !!place;
      if (on && place) {
        this.#startAt(place, settings).then(() => {
          this.#holdingSoon = false;
          this.lab.refresh();
        });
      }
    }
    this.lab.refresh();
  }

  /**
   * @param {number[]} place
   * @param {Partial<Settings>} [changes]
   */
  async #startAt(place, changes) {
    const { lab } = this;
    if (!this.map.value) return;
    const { basis, settings, question } = this.map.value.plane;
    try {
      const { reply } = await lab.runner.library.call("landscape.start", basis.data, settings, { ...question, place });
      if (basis !== this.#basis || basis.data !== lab.doc.data) return;
      basis.starts.add(JSON.stringify(reply.start));
      lab.doc.startFrom(reply.start, { settings: changes });
      lab.showRun();
    } catch (error) {
      lab.complain(error);
    }
  }

  #askMap() {
    const { doc, run, view, runner } = this.lab;
    const [{ state, segment }, { settings }] = [run.history[0], doc];
    const [{ data }, start] = [segment, JSON.stringify(segment.start)];
    const model = settingsKey(settings, [...ONLY_FOR_STARTS, ...HOLDS]);
    if (this.#basis?.data !== data || this.#basis.model !== model || !this.#basis.starts.has(start)) {
      this.#basis = { data, model, first: state, offset: segment.first, anchor: null, starts: new Set([start]) };
    }
    const basis = this.#basis;
    const asked = { first: basis.first, anchor: basis.anchor, ...this.#axes, plotted: view.pair };
    /** @type {Plane | undefined} */
    let plane;
    const ask = () => runner.library.call("landscape.relief", data, settings, asked);
    this.map.follow([basis, this.#axes, settingsKey(settings, ONLY_FOR_STARTS)], async (watch) => {
      await watch.untilDone(ask, ({ reply: { relief } }) => {
        if (!relief) return;
        basis.anchor = relief.anchor;
        const question = { ...asked, anchor: relief.anchor, x: relief.x.id, y: relief.y.id };
        plane ??= { basis, settings, question, places: new WeakMap() };
        this.map.value = { plane, relief };
      });
    });
  }

  /**
   * @param {Plane} plane
   * @param {boolean} held
   * @param {boolean} current Whether the run on show belongs on this map.
   */
  #paths({ basis, settings, question, places }, held, current) {
    const { run, runner } = this.lab;
    const entries = run.history.slice(0, run.iteration - run.first + 1);
    const unplaced = entries.filter((entry) => !places.has(entry)).slice(0, STATES_AT_ONCE);
    if (current && unplaced.length) {
      this.path.follow([places, ...unplaced], async () => {
        const asked = { ...question, states: unplaced.map(({ state }) => state) };
        const { reply } = await runner.library.call("landscape.path", basis.data, settings, asked);
        for (const [i, entry] of unplaced.entries()) places.set(entry, reply.places[i]);
      });
    }
    const real = entries.map((entry) => places.get(entry)).filter((place) => !!place);
    const [start] = real;
    if (!held || !start) return { path: real, shadow: [] };
    if (current) {
      const ask = () => runner.library.call("landscape.held", basis.data, settings, { ...question, place: start });
      this.heldPath.follow([start], async (watch) => {
        await watch.untilDone(ask, ({ reply: { path } }) => {
          if (path) this.heldPath.value = { start, places: path.places };
        });
      });
    }
    const own = this.heldPath.value?.start === start ? this.heldPath.value.places : [start];
    return { path: run.ended ? own : own.slice(0, entries.length), shadow: real };
  }

  /**
   * @param {Plane} plane
   * @param {boolean} held
   */
  #askBasins(plane, held) {
    const { basis, settings, question } = plane;
    const { data } = basis;
    this.basins.follow([plane, held], (watch) => {
      const job = new BasinStudy(data, settings, question, held, (basins) => {
        if (watch.signal.aborted) return;
        this.basins.value = { plane, held, basins };
        this.lab.refresh();
      });
      return spread(job, this.lab.runner.library, this.lab, watch);
    });
  }
}

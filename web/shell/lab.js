/** One figure: its state, the objects that work on it, and the services that every panel may use. */
/** @import {Theme} from "../plot/theme.js" */
/** @import {Contents, Settings} from "../state/types.js" */
/** @import {KeptWorks} from "../state/work.js" */
/** @import {Transport} from "../transport/transport.js" */

import { loadDrawing } from "../plot/families/index.js";
import { sameItems } from "../plot/painter.js";
import { Plot } from "../plot/plot.js";
import { readTheme } from "../plot/theme.js";
import { FigureState } from "../state/figure.js";
import { useLanguage } from "../state/numerals.js";
import { Player } from "../state/player.js";
import { loadPreset, presetContents } from "../state/presets.js";
import { Router } from "../transport/router.js";
import { Session } from "../transport/session.js";
import { Words } from "./words.js";

const ANNOUNCE_AFTER_MS = 300;
const HEAVY_PLOT_MS = 6;

/** @type {Map<string, CSSStyleSheet>} One sheet serves every figure. */
const sheets = new Map();

/** @typedef {{message: string, error?: boolean, action?: {label: string, run: () => void}}} Notice */

export class Lab extends FigureState {
  root = Object.assign(document.createElement("div"), { className: "root", lang: "en" });
  liveRegion = Object.assign(document.createElement("div"), { className: "unseen", role: "status" });

  // The figure's context. The element and the pages set it, with `setContext`.
  /** @readonly @type {Set<string>} */
  controls = new Set();
  /** @readonly */
  words = new Words();
  /** @readonly @type {boolean} Whether the figure is the whole page, and so may take its wheel, keys and pastes. */
  standalone = false;
  /** @readonly @type {boolean} */
  reducedMotion = false;
  /** @readonly Aborted when the figure leaves the page. A figure that comes back has a new one. */
  signal = AbortSignal.abort();
  /** @readonly @type {Promise<unknown>} Settles when the scene that is loading has opened, or failed to. */
  opening = Promise.resolve();
  /** @readonly @type {boolean} Whether the scene that `src` names is being fetched. */
  fetching = false;
  /** @readonly @type {RequestRedirect} Whether `src` may redirect. */
  redirect = "follow";
  /** @readonly @type {KeptWorks | null} Only the lab page keeps work. */
  autosave = null;

  // What is open. Only this class's methods change it.
  /** @readonly @type {Notice | null} */
  notice = null;
  /** @readonly @type {{id: string, payload?: unknown} | null} */
  dialog = null;
  /** @readonly @type {boolean} */
  guided = false;
  /** @readonly @type {boolean} */
  presenting = false;

  /** The example that is on its way. It must not replace anything that was asked for later. */
  #askedPreset = "";
  /** @type {(() => unknown)[]} What has failed, and waits for a Retry. */
  #retries = [];
  #drawPanels;
  /** @type {unknown[]} The settings and names whose drawing was asked for last. */
  #drawable = [];
  /** @type {Theme | null} */
  #theme = null;
  #frame = 0;
  /** Whether anything that the panels show may have changed since they were drawn. */
  #stale = false;
  /** Whether the panels were left out of the last frame. */
  #behind = false;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #speaking;
  /** @type {Map<string, string>} */
  #unsaid = new Map();

  /**
   * @param {HTMLElement} host
   * @param {Transport} transport
   * @param {() => void} drawPanels Draws all but the plot.
   * @param {() => Lab} createFigure Makes another figure, in an element of its own, on the same transport.
   */
  constructor(host, transport, drawPanels, createFigure) {
    super();
    this.host = host;
    this.transport = new Router(transport);
    this.#drawPanels = drawPanels;
    this.createFigure = createFigure;
    this.runner = this.createRunner(new Session(this.transport), (error) => this.#failed(error));
    this.player = new Player(this, this.runner);
    this.plot = new Plot(
      this,
      this.player,
      () => this.refresh(),
      () => this.#askForFrame(),
    );
    this.shadow = host.attachShadow({ mode: "open" });
    this.shadow.append(this.root);
    this.subscribe(() => {
      this.#fetchDrawing();
      this.refresh();
    });
  }

  #loadDrawing() {
    const { settings, names, data } = this.doc;
    return loadDrawing(settings, [...names.texts, ...data.knownNames], data);
  }

  #fetchDrawing() {
    const { settings, names, data } = this.doc;
    if (sameItems([settings, names, data.known, data.order], this.#drawable)) return;
    this.#drawable = [settings, names, data.known, data.order];
    const fetchAgain = () => {
      this.#drawable = [];
      this.#fetchDrawing();
    };
    const loading = this.#loadDrawing();
    loading?.then(
      () => this.refresh(),
      (error) => this.offerRetry(error, fetchAgain),
    );
  }

  /** @param {Partial<Pick<Lab, "controls" | "words" | "standalone" | "reducedMotion" | "signal" | "opening" | "fetching" | "redirect" | "autosave">>} context */
  setContext(context) {
    Object.assign(this, context);
  }

  /** @param {Partial<Pick<Lab, "notice" | "dialog" | "guided" | "presenting">>} changes */
  #show(changes) {
    Object.assign(this, changes);
    this.refresh();
  }

  get tab() {
    return this.view.tab;
  }

  get theme() {
    this.#theme ??= readTheme(this.root);
    return this.#theme;
  }

  /** Reads the colours again. The theme stays the same object if they have not changed. */
  restyle() {
    const theme = readTheme(this.root);
    if (JSON.stringify(theme) !== JSON.stringify(this.#theme)) this.#theme = theme;
    this.refresh();
  }

  /** @param {...string} names Whether any of these controls is shown. */
  shows(...names) {
    return names.some((name) => this.controls.has(name));
  }

  /** @param {string} css Added to the shadow root once, in a way that needs nothing of a page's CSP. */
  adopt(css) {
    const sheet = sheets.get(css) ?? new CSSStyleSheet();
    if (!sheets.has(css)) sheet.replaceSync(css);
    sheets.set(css, sheet);
    if (!this.shadow.adoptedStyleSheets.includes(sheet)) this.shadow.adoptedStyleSheets.push(sheet);
  }

  /** Asks for a drawing in the next frame. */
  refresh() {
    this.#stale = true;
    this.#askForFrame();
  }

  #askForFrame() {
    if (!this.signal.aborted) this.#frame ||= requestAnimationFrame(() => this.#drawFrame());
  }

  /** When a moving plot takes much of a frame, the panels wait for the next one, though never twice running. */
  #drawFrame() {
    const began = performance.now();
    this.#frame = 0;
    if (this.signal.aborted) return;
    this.#drawPlot();
    const isMoving = this.player.playing || !!this.plot.gestures.pressed;
    this.#behind = this.#stale && !this.#behind && isMoving && performance.now() - began > HEAVY_PLOT_MS;
    if (this.#behind) this.#askForFrame();
    else if (this.#stale) this.#updatePanels();
  }

  #drawPlot() {
    useLanguage(this.theme.lang);
    this.plot.draw(this.theme, this.reducedMotion);
  }

  #updatePanels() {
    this.#stale = false;
    this.#drawPanels();
  }

  flush() {
    cancelAnimationFrame(this.#frame);
    this.#frame = 0;
    if (this.signal.aborted) return;
    // Setting a canvas's font makes the browser lay out whatever has changed, so the plot goes first.
    this.#drawPlot();
    this.#updatePanels();
  }

  /**
   * Tells screen readers. Of several things on one topic in quick succession only the last is said.
   * @param {string} words
   */
  announce(words, topic = "action") {
    this.#unsaid.set(topic, words);
    clearTimeout(this.#speaking);
    this.#speaking = setTimeout(() => {
      this.liveRegion.replaceChildren([...this.#unsaid.values()].join(" "));
      this.#unsaid.clear();
    }, ANNOUNCE_AFTER_MS);
  }

  /** @param {Notice | null} notice Shown over the plot until it is dismissed or replaced. */
  showNotice(notice) {
    if (notice && !notice.error) this.announce(notice.message);
    this.#show({ notice });
  }

  /**
   * Shows an error, and tells the host page.
   * @param {unknown} error
   * @param {Notice["action"]} [action]
   */
  complain(error, action) {
    this.showNotice({ message: error instanceof Error ? error.message : String(error), error: true, action });
    this.#tellHost(error);
  }

  /**
   * Shows a failure with a Retry button.
   * @param {unknown} error
   * @param {() => unknown} again
   */
  offerRetry(error, again) {
    this.complain(error, { label: "Retry", run: () => this.retry() });
    const { notice } = this;
    this.onRetry(() => {
      if (this.notice === notice) this.showNotice(null);
      again();
    });
  }

  /** @param {() => unknown} again Called once, at the next Retry or when Python has come up. */
  onRetry(again) {
    this.#retries.push(again);
  }

  /** Tries again all that has failed. */
  retry() {
    if (this.transport.state.stage === "failed") this.transport.retry();
    for (const again of this.#retries.splice(0)) again();
  }

  /**
   * @param {string} type
   * @param {object} detail
   */
  emit(type, detail) {
    this.host.dispatchEvent(new CustomEvent(type, { detail, bubbles: true, composed: true }));
  }

  /**
   * Opens other points and settings, in a way that Undo takes back.
   * @param {Contents} contents
   * @param {{undoable?: boolean}} [options]
   */
  open(contents, options) {
    this.#askedPreset = "";
    this.player.pause();
    this.player.tally = { runs: 0, collapsed: 0 };
    this.#show({ notice: null });
    this.doc.open(contents, options);
    if (contents.attempts) this.attempts = contents.attempts;
  }

  /**
   * @param {string} id
   * @param {() => void} [opened] Called once it is open, unless something else was opened first.
   */
  openPreset(id, opened) {
    this.#askedPreset = id;
    const loading = loadPreset(id);
    const open = () => {
      if (this.#askedPreset !== id) return;
      this.open(presetContents(id));
      opened?.();
    };
    const again = () => this.#askedPreset === id && this.openPreset(id, opened);
    if (loading) this.setContext({ opening: loading.then(open, (error) => this.offerRetry(error, again)) });
    else open();
  }

  /** @param {Partial<Settings>} [lifted] Changes to the settings that go with it. */
  clear(lifted) {
    this.#askedPreset = "";
    this.player.pause();
    this.doc.clear(lifted);
  }

  /** Draws a new start. A figure with the control `replay` shows one run, so it goes back to that run's start. */
  restart() {
    const { opened } = this.doc;
    if (!this.shows("replay") || !opened) return this.doc.restart();
    const staging = opened.staging && { ...this.view.staging, next: /** @type {const} */ ("E") };
    this.open({ ...opened, iteration: undefined, poster: undefined, staging });
  }

  /** Shows the run that has just begun: by playing it or, if the user wants less motion, by going to its end. */
  showRun() {
    if (this.reducedMotion) this.player.finish();
    else this.player.play();
  }

  /** @param {string} id */
  showTab(id, { scroll = true } = {}) {
    this.view.set({ tab: id });
    this.flush();
    if (scroll) this.scrollTo(this.shadow.querySelector(".tabs"));
  }

  /** @param {Element | null} element */
  scrollTo(element) {
    element?.scrollIntoView({ block: "nearest", behavior: this.reducedMotion ? "auto" : "smooth" });
  }

  /**
   * @param {string | null} id Null closes it.
   * @param {unknown} [payload] For the dialog's `show`.
   */
  showDialog(id, payload) {
    this.#show({ dialog: id ? { id, payload } : null });
  }

  /** @param {boolean} guided */
  showGuide(guided) {
    this.#show({ guided });
  }

  /** @param {boolean} presenting Where the browser refuses the full screen, the figure fills the window. */
  present(presenting) {
    if (presenting === this.presenting) return;
    if (presenting && document.fullscreenEnabled) this.host.requestFullscreen().catch(() => {});
    if (!presenting && this.host.matches(":fullscreen")) document.exitFullscreen();
    // The model, and not the log, is what stands beside the plot at first.
    if (this.tab === "log") this.view.set({ tab: "" });
    this.#show({ presenting, guided: false });
  }

  /**
   * Starts Python if need be, and resolves when all that was asked for has been computed and drawn.
   * @param {{live?: boolean}} [options] Unless `live`, a recording will do, if Python has not failed.
   */
  async settled({ live = true } = {}) {
    await this.opening;
    if (!this.runner.awake) this.runner.wake();
    if (!live) await this.runner.settled();
    if (live || !this.run.recording || this.transport.state.stage === "failed") {
      await this.transport.start();
      if (this.run.recording) this.runner.wake();
    }
    await this.runner.settled();
    await this.#loadDrawing();
    this.flush();
  }

  /** @param {Error & {code?: string}} error */
  #failed(error) {
    // The plot itself shows a refusal, and a Python that is down.
    if (error.code === "input" || this.transport.state.stage === "failed") this.#tellHost(error);
    else this.offerRetry(error, () => this.runner.awake && this.runner.wake());
  }

  /** @param {any} error */
  #tellHost(error) {
    this.emit("em-error", { message: String(error?.message ?? error) });
  }
}

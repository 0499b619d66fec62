/** What the benchmarks run inside the page. */
import GMM from "gaussian-mixture-model";

/** @typedef {{weights: number[], means: number[][], covariances: number[][][]}} Start */
/** @typedef {{version: 1, points: number[][], settings: {start: Start} & Record<string, unknown>}} Scene */

/**
 * Overlapping clusters on the canvas, the same on every call, with a start on their first rows. It never converges.
 * @param {number} n
 * @param {number} k
 * @returns {Scene}
 */
export function scene(n, k) {
  let state = 1;
  const uniform = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  const normal = () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
  const centres = Array.from({ length: k }, (_, j) => [Math.cos, Math.sin].map((f) => 0.5 + 0.25 * f((6.28 * j) / k)));
  const points = Array.from({ length: n }, (_, i) => centres[i % k].map((centre) => centre + 0.06 * normal()));
  const covariances = centres.map(() => [
    [0.02, 0],
    [0, 0.02],
  ]);
  const start = { weights: centres.map(() => 1 / k), means: points.slice(0, k), covariances };
  return { version: 1, points, settings: { k, start, remedy: "none", tol: 0, max_iter: 100_000 } };
}

/** @type {(n: number, k: number) => object} One column in order, whose states each last 50 steps. It never converges. */
export function series(n, k) {
  const points = scene(n, 1).points.map(([x], row) => [x + 0.1 * (Math.floor(row / 50) % k)]);
  const settings = { k, model: "hmm", start: "kmeans", remedy: "floor", tol: 0, max_iter: 100_000 };
  return { version: 3, points, settings, staging: { tool: "brush" } };
}

/** @param {() => unknown} job */
export async function milliseconds(job) {
  const began = performance.now();
  await job();
  return performance.now() - began;
}

const nextFrame = () => new Promise(requestAnimationFrame);

/** The time between two frames of a page that has nothing to do. */
export async function idleFrame() {
  const times = [];
  while (times.length < 62) times.push(await nextFrame());
  const gaps = times.slice(1).map((time, i) => time - times[i]);
  return gaps.sort((a, b) => a - b)[30];
}

/**
 * The time from a click on Step until the browser has painted the new iteration, in the plot and in every panel.
 * @param {HTMLElement} figure
 */
export async function pressStep(figure) {
  // The glide of the step before has to end first.
  await new Promise((resolve) => setTimeout(resolve, 400));
  const button = [...figure.shadowRoot.querySelectorAll("button")].find((it) => it.textContent.trim() === "Step");
  return milliseconds(async () => {
    button.click();
    await new Promise((resolve) => figure.addEventListener("em-step", resolve, { once: true }));
    // The event is sent from inside a frame, so the next task follows that frame's layout and painting.
    await scheduler.postTask(() => {}, { priority: "user-blocking" });
  });
}

/**
 * The npm package's mean time for an iteration, and its final means.
 * @param {Scene} scene
 * @param {number} iterations
 */
export async function peer({ points, settings }, iterations) {
  const model = new GMM({ ...settings.start, bufferSize: points.length });
  for (const point of points) model.addPoint(point);
  return { ms: (await milliseconds(() => model.runEM(iterations))) / iterations, means: model.means };
}

/**
 * Counts frames, tasks of over 50 ms, and frames in which the plot's points were drawn again in full, until the function
 * that it returns is called. The last shows a page that keeps its frame rate by standing still.
 * @param {HTMLElement} figure
 */
export function watchFrames(figure) {
  const context = figure.shadowRoot.querySelector("[part=plot] canvas").getContext("2d");
  const drawn = new Set();
  // The plot reads its backdrop back once for each view, to stamp all the points on it.
  context.getImageData = (...area) => {
    drawn.add(frames);
    return CanvasRenderingContext2D.prototype.getImageData.apply(context, area);
  };
  const began = performance.now();
  let [frames, longTasks, watching] = [0, 0, true];
  const observer = new PerformanceObserver((list) => {
    longTasks += list.getEntries().length;
  });
  observer.observe({ type: "longtask" });
  const count = () => {
    frames++;
    if (watching) requestAnimationFrame(count);
  };
  requestAnimationFrame(count);
  return () => {
    watching = false;
    longTasks += observer.takeRecords().length;
    observer.disconnect();
    delete context.getImageData;
    const seconds = (performance.now() - began) / 1000;
    return [frames / seconds, longTasks, drawn.size / seconds];
  };
}

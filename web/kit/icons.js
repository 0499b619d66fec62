/** Line icons on a grid of 20. */
import { html } from "lit-html";

const PATHS = {
  restart: "M4.2 10a5.8 5.8 0 1 0 1.9-4.3M5.6 2.6v3.6h3.6",
  back: "M5.5 5v10M14.5 5v10L8 10z",
  step: "M14.5 5v10M5.5 5v10L12 10z",
  play: "M6.5 4.5v11l9-5.5z",
  pause: "M6 5h2v10H6zM12 5h2v10h-2z",
  brush: "M10 10h.01M6 7h.01M13.5 6h.01M14.5 11h.01M6 13h.01M10.5 15h.01M9.5 4.5h.01",
  erase: "M8 16 3.5 11.5l8-8 5.5 5.5-7 7zM7 8l5.5 5.5M10 16h7",
  move: "M10 3v14M3 10h14M8 5l2-2 2 2M8 15l2 2 2-2M5 8l-2 2 2 2M15 8l2 2-2 2",
  label: "M10 3l7 7-7 7-7-7zM10 10h.01",
  undo: "M7 4 3.5 7.5 7 11M4 7.5h8a4.2 4.2 0 0 1 0 8.4H9",
  redo: "M13 4l3.5 3.5L13 11M16 7.5H8a4.2 4.2 0 0 0 0 8.4h3",
  edit: "M4 16l.8-3.6 8.4-8.4 2.8 2.8-8.4 8.4zM11.5 5.7l2.8 2.8",
  plus: "M10 5v10M5 10h10",
  minus: "M5 10h10",
  fit: "M4 8V4h4M16 8V4h-4M4 12v4h4M16 12v4h-4",
  clear: "M4 6h12M8 6V4h4v2M5.5 6l.7 10h7.6l.7-10",
  sliders: "M3.5 6.5h13M3.5 13.5h13M7.5 4v5M12.5 11v5",
  more: "M4.5 10h.01M10 10h.01M15.5 10h.01",
  pace: "M4.5 15.5a7 7 0 1 1 11 0M10 11.5l3-4",
  magnify: "M12.5 12.5 16.5 16.5M4 9a5 5 0 1 0 10 0A5 5 0 0 0 4 9",
  previous: "M12 5l-5 5 5 5",
  close: "M5.5 5.5l9 9M14.5 5.5l-9 9",
  download: "M10 3.5v9M6.5 9l3.5 3.5L13.5 9M4.5 16h11",
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export const icon = (name) =>
  html`<svg class="icon icon-${name}" viewBox="0 0 20 20" aria-hidden="true"><path d=${PATHS[name]} /></svg>`;

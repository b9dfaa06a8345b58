// Line drawings on a grid of 24.

const CIRCLE = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18";

const PATHS = {
  alert: `${CIRCLE}m0 4.5v5.5m0 3.4v.1`,
  back: "m14.5 6-6 6 6 6",
  camera: "M3 8h4l2-3h6l2 3h4v11H3zm9 1.5a3.5 3.5 0 1 0 0 7 3.5 3.5 0 0 0 0-7",
  chart: "M4 4v16h16M8 15l4-5 3 3 5-7",
  check: "m5 12.5 4.5 4.5L19 7.5",
  close: "M6 6l12 12M18 6 6 18",
  code: "m8 7-5 5 5 5m8-10 5 5-5 5",
  download: "M12 4v11m-4.5-4.5L12 15l4.5-4.5M4 16v4h16v-4",
  enrol: "M10 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8M3 20c0-6 14-6 14 0m2-12v6m-3-3h6",
  erase: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13m-8 4v5m4-5v5",
  folder: "M3 5h6l2 3h10v11H3z",
  identify: "M3 8V3h5m8 0h5v5m0 8v5h-5m-8 0H3v-5m6-7v1.5M15 9v1.5m-6.5 4a4.6 4.6 0 0 0 7 0",
  info: `${CIRCLE}m0 4.5v.1m0 3.4v5.5`,
  key: "M8 11a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9m3.3 1.2L20 4m-3.5 3.5 3 3",
  next: "m9.5 6 6 6-6 6",
  people:
    "M9 5a3.5 3.5 0 1 0 0 7 3.5 3.5 0 0 0 0-7M2.5 19.5c0-6 13-6 13 0M16 5.5c3.5 1 3.5 5 0 6m2.5 4c2 .7 3 2 3 4",
  person: "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8M5 20c0-6.5 14-6.5 14 0",
  photo: "M3 4h18v16H3zm0 13 6-6 5 5 3-3 4 4m-5-8.5v.1",
  plus: "M12 5v14m-7-7h14",
  search: "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13m4.8 11.3L20 20",
  settings:
    "M4 7h9m4 0h3M4 17h3m4 0h9M15 5a2 2 0 1 0 0 4 2 2 0 0 0 0-4M9 15a2 2 0 1 0 0 4 2 2 0 0 0 0-4",
  upload: "M12 15V4M7.5 8.5 12 4l4.5 4.5M4 16v4h16v-4",
};

/** @typedef {keyof typeof PATHS} Icon */

const SVG = "http://www.w3.org/2000/svg";

/** @param {Icon} name */
export function icon(name) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.classList.add("icon");
  svg.ariaHidden = "true";
  svg.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", PATHS[name]);
  return svg;
}

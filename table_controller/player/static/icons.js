// Buttons with a line drawing, 24 units square.

import { say } from "../../web/static/catalogue.js";
import { el, svg } from "../../web/static/dom.js";

/** @type {Record<string, string>} */
const PATHS = {
  lobby: "M4 4h6v6H4zM14 4h6v6h-6zM4 14h6v6H4zM14 14h6v6h-6z",
  add: "M3 5h18v14H3zM12 8.5v7M8.5 12h7",
  chat: "M4 5h16v11H10l-4 4v-4H4z",
  history: "M4 12a8 8 0 1 0 2.5-5.8L4 8.5M4 4v4.5h4.5M12 8v4.5l3 2",
  cashier: "M3 7h18v12H3zM3 7l13-3v3M16 13h2",
  settings: "M4 7h9M17 7h3M4 17h3M11 17h9M15 4.5v5M9 14.5v5",
  help: "M12 3a9 9 0 1 0 .01 0M9.5 9.5a2.5 2.5 0 1 1 3.5 2.3c-1 .5-1 1-1 2M12 17v.1",
  sound: "M4 9v6h4l5 4V5L8 9zM16 9a4 4 0 0 1 0 6M18.5 6.5a8 8 0 0 1 0 11",
  muted: "M4 9v6h4l5 4V5L8 9zM16.5 9.5l5 5M21.5 9.5l-5 5",
  screen: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  view: "M3 5h18v14H3zM13 8h5v4h-5z",
  close: "M6 6l12 12M18 6L6 18",
};

/**
 * @param {string} icon
 * @param {() => unknown} onclick
 */
export const iconButton = (icon, onclick, label = say(`play.button.${icon}`)) =>
  el(
    "button",
    { class: "icon", "data-icon": icon, "aria-label": label, title: label, onclick },
    svg("svg", { viewBox: "0 0 24 24" }, svg("path", { d: PATHS[icon] })),
    el("span", {}, label),
  );

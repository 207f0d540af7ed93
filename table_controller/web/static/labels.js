// What each command is called on a screen. The table's messages name commands as the console does.

import { el } from "./dom.js";
import { placeName } from "./evidence.js";

/** @type {Record<string, string>} */
const LABELS = {
  round: "Open round",
  shoe: "Start shoe",
  "shoe new-cards": "New cards are in",
  confirm: "Confirm",
  rescan: "Rescan",
  defective: "Will not scan",
  cut: "Cutting card",
  pause: "Call manager",
  close: "Close table",
  open: "Open table",
  dropped: "Cards dropped",
  dealer: "Change dealer",
  shuffler: "Name shuffler",
  "video-lost": "Video lost",
  enter: "Enter card",
  resume: "Resume",
  "resume keep": "Resume, keep card",
  undo: "Take back a card",
  cancel: "Cancel round",
  "end-shoe": "End the shoe",
  void: "Void result",
  note: "Add note",
};

/** @param {string} command With its arguments or without. */
export function labelOf(command) {
  const words = command.split(" ");
  const names = [`${words[0]} ${words.at(-1)}`, words[0]];
  const name = names.find((each) => Object.hasOwn(LABELS, each));
  return name ? LABELS[name] : command.replace(/[_-]/g, " ");
}

/**
 * Every second piece is a button's label.
 * @param {string} message
 */
const piecesOf = (message) =>
  message
    .replace(/^(the table is held) \(\w+\) until one of: .*/, "$1")
    .replace(/\b(give|Give|gives) (?=`)/g, (_, verb) =>
      verb === "gives" ? "presses " : verb === "Give" ? "Press " : "press ",
    )
    .replace(/\b(player|banker)-[123]\b/g, placeName)
    .replace("`closes_at`", "closing time for bets")
    .split("`")
    .map((piece, index) => (index % 2 ? labelOf(piece) : piece));

/** @param {string} message */
export const advice = (message) =>
  piecesOf(message).map((piece, index) => (index % 2 ? el("strong", {}, piece) : piece));

/** @param {string} message */
export const plainly = (message) =>
  piecesOf(message)
    .map((piece, index) => (index % 2 ? `“${piece}”` : piece))
    .join("");

/**
 * It says what happened; the rest is advice. The full stop of an initial does not end it.
 * @param {string} message
 */
export const firstSentence = (message) => message.split(/(?<=(?<!\b[A-Z])\.) /)[0];

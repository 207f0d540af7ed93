// A time on the wall is two instants in the hour that autumn repeats, and none in spring's gap.

import { say } from "./catalogue.js";
import { button, dialog, el, toast } from "./dom.js";
import { localTime } from "./words.js";

const DAY_MS = 86_400_000;

/** @param {string} text As a date-and-time field spells it. */
function instantsOf(text) {
  const asUtc = Date.parse(`${text}Z`);
  const offsets = [-DAY_MS, DAY_MS].map((away) => new Date(asUtc + away).getTimezoneOffset());
  const instants = [...new Set(offsets)].map((minutes) => asUtc + minutes * 60_000);
  return instants.filter((ms) => !Number.isNaN(ms) && localTime(ms).startsWith(text));
}

/**
 * Which side of the change of the clocks a time is on, or nothing if it comes only once.
 * @param {number} ms
 */
export function whichOfTwo(ms) {
  const instants = instantsOf(localTime(ms));
  if (instants.length < 2) return "";
  return say(ms < instants[1] ? "rounds.before_change" : "rounds.after_change");
}

/** @type {(text: string) => Promise<number | null>} */
export async function chooseInstant(text) {
  const instants = instantsOf(text);
  const time = text.slice(11);
  if (instants.length === 0) toast(say("rounds.skipped", { time }), "bad");
  if (instants.length < 2) return instants[0] ?? null;
  return dialog(say("rounds.twice", { time }), (close) =>
    el(
      "div",
      { class: "choices" },
      instants.map((ms) => button(`${time}, ${whichOfTwo(ms)}`, () => close(ms))),
    ),
  );
}

// An event as one line for people.

import { say } from "./catalogue.js";
import { el } from "./dom.js";
import { localTime } from "./words.js";

export function eventLine({ type, time, phrase, tone }) {
  const ms = Date.parse(time);
  const odd = ["trouble", "warning"].includes(tone);
  const style = type === "round.result" ? "result" : odd && "odd";
  return el(
    "li",
    { class: style, "data-type": type },
    el("time", { title: time }, Number.isNaN(ms) ? "" : localTime(ms).slice(11)),
    el("span", {}, say(phrase.key, phrase.args)),
  );
}

// A table's bets, with their odds and limits, in words.

import { knows, say } from "./catalogue.js";
import { el } from "./dom.js";

/** @typedef {{ pays: Record<string, string>, min: string | null, max: string | null }} Terms */

/** @param {string} name */
export const titleOf = (name) => say(`bet.${name}`);

/**
 * Large round sums are shortened, as in 2.5M, but never rounded.
 * @param {string | number} text
 */
export function amount(text) {
  const sum = Number(text);
  const notation = sum >= 100000 && sum % 1000 === 0 ? "compact" : "standard";
  return sum.toLocaleString(document.documentElement.lang, { notation, maximumFractionDigits: 8 });
}

/** @param {Terms} terms */
export function oddsOf({ pays }) {
  const gain = pays.win ?? Math.max(...Object.values(pays).map(Number));
  return say(pays.win ? "terms.odds" : "terms.best_odds", { gain });
}

/** @param {Terms} terms */
export function limitsOf({ min, max }) {
  if (min && max) return say("terms.between", { min: amount(min), max: amount(max) });
  if (min) return say("terms.from", { min: amount(min) });
  return max ? say("terms.up_to", { max: amount(max) }) : say("terms.no_limit");
}

/**
 * @param {string} name
 * @param {Terms} terms
 * @param {boolean} open
 */
export const betRow = (name, terms, open) =>
  el(
    "tr",
    { class: open ? null : "closed", "data-bet": name },
    el("th", {}, titleOf(name)),
    el("td", {}, oddsOf(terms)),
    el("td", {}, open ? limitsOf(terms) : say("terms.closed")),
  );

/**
 * The odds that do not fit in one cell.
 * @param {{ limits: Record<string, Terms>, both_sides: boolean }} table
 */
export function smallPrint({ limits, both_sides }) {
  const betsByOdds = new Map();
  for (const [name, { pays }] of Object.entries(limits)) {
    const odds = Object.entries(pays)
      .filter(([way]) => way !== "win")
      .map(([way, gain]) => {
        const key = knows(`terms.pays.${way}`) ? way : "margin";
        return say(`terms.pays.${key}`, { points: way, gain }).replaceAll(" ", "\u00a0");
      })
      .join(", ");
    if (odds) betsByOdds.set(odds, [...(betsByOdds.get(odds) ?? []), name]);
  }
  const lines = [...betsByOdds].map(([odds, bets]) => say("terms.other_odds", { bets, odds }));
  return [...lines, both_sides ? "" : say("terms.one_side")].join(" ");
}

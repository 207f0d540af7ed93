// A table's bets, with their odds and limits, in words.

import { el } from "./dom.js";
import { sentence } from "./words.js";

/** @typedef {{ pays: Record<string, string>, min: string | null, max: string | null }} Terms */

/** @param {string} name */
export const titleOf = (name) =>
  name === "banker_no_commission" ? "No commission" : name.split("_").map(sentence).join(" ");

/**
 * Large round sums are shortened, as in 2.5M, but never rounded.
 * @param {string | number} text
 */
export function amount(text) {
  const sum = Number(text);
  const notation = sum >= 100000 && sum % 1000 === 0 ? "compact" : "standard";
  return sum.toLocaleString("en", { notation, maximumFractionDigits: 8 });
}

/** @param {Terms} terms */
export const oddsOf = ({ pays }) =>
  pays.win ? `${pays.win}:1` : `≤ ${Math.max(...Object.values(pays).map(Number))}:1`;

/** @param {Terms} terms */
export function limitsOf({ min, max }) {
  if (min && max) return `${amount(min)}\u00a0– ${amount(max)}`;
  if (min) return `from ${amount(min)}`;
  return max ? `up to ${amount(max)}` : "No limit";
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
    el("td", {}, open ? limitsOf(terms) : "Closed"),
  );

/**
 * The odds that do not fit in one cell.
 * @param {{ limits: Record<string, Terms>, both_sides: boolean }} table
 */
export function smallPrint({ limits, both_sides }) {
  /** @type {Record<string, string>} */
  const named = { six: "a winning 6", natural: "natural" };
  const titlesByOdds = new Map();
  for (const [name, { pays }] of Object.entries(limits)) {
    const odds = Object.entries(pays)
      .filter(([way]) => way !== "win")
      .map(([way, gain]) => `${named[way] ?? `by ${way}`} pays ${gain}:1`.replaceAll(" ", "\u00a0"))
      .join(", ");
    if (odds) titlesByOdds.set(odds, [...(titlesByOdds.get(odds) ?? []), titleOf(name)]);
  }
  const lines = [...titlesByOdds].map(([odds, titles]) => `${titles.join(", ")}: ${odds}.`);
  return [...lines, both_sides ? "" : "Back Player or Banker, not both."].join(" ");
}

// Draws cards and hands.

import { rankOf, say, suitOf } from "./catalogue.js";
import { el, redraw } from "./dom.js";

export const RANKS = [..."A23456789TJQK"];
export const SIDES = ["player", "banker"];

// A null card lies face down.
export function cardFace(card) {
  if (!card) return el("span", { class: "card back", role: "img", "aria-label": say("face_down") });
  return el(
    "span",
    { class: "HD".includes(card[1]) ? "card red" : "card", "data-card": card },
    el("b", {}, rankOf(card)),
    el("i", {}, suitOf(card)),
  );
}

export const smallHand = (side, { cards, total }) =>
  el(
    "span",
    { class: `small-cards ${side}` },
    el("abbr", { title: say(`side.${side}`) }, say(`letter.${side}`)),
    el("strong", {}, cards.length ? (total ?? "?") : "–"),
    cards.slice(0, 3).map(cardFace),
  );

// What a manager is about to void.
export const resultAtStake = (result) =>
  el(
    "div",
    { class: "at-stake" },
    el("b", { class: result.winner }, say(`wins.${result.winner}`)),
    el(
      "div",
      { class: "felt" },
      SIDES.map((side) => smallHand(side, result[side])),
    ),
    result.when && el("p", {}, result.when),
  );

export function withoutTotals(state, shown = (card) => card) {
  const hands = SIDES.map((side) => [side, { cards: state[side].cards.map(shown), total: "" }]);
  return { ...state, ...Object.fromEntries(hands) };
}

export function showHands(node, state) {
  const { player, banker, winner } = state;
  const next = state.phase === "dealing" ? state.next : null;
  redraw(node, [player, banker, next, winner], () =>
    SIDES.map((side) => hand(side, state[side], side === next, winner)),
  );
}

function hand(side, { cards, total }, owed, winner) {
  const slot = (place) =>
    place < cards.length
      ? cardFace(cards[place])
      : el("span", { class: owed && place === cards.length ? "card slot owed" : "card slot" });
  const verdict = { [side]: "won", tie: "tie" }[winner];
  return el(
    "section",
    { class: `hand ${side}`, "data-verdict": winner && (verdict ?? "lost"), "data-owed": owed },
    el("h2", {}, say(`side.${side}`), verdict && el("em", {}, say(`hand_verdict.${verdict}`))),
    el("div", { class: "cards" }, [0, 1, 2].map(slot)),
    el("div", { class: "total" }, cards.length ? (total ?? "?") : ""),
  );
}

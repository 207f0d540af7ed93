// Draws cards and hands.

import { el, redraw } from "./dom.js";
import { WINS, sentence } from "./words.js";

export const RANKS = [..."A23456789TJQK"];
export const SUITS = { S: "♠", H: "♥", D: "♦", C: "♣" };
export const SIDES = ["player", "banker"];

const rankOf = (card) => (card[0] === "T" ? "10" : card[0]);
const suitOf = (card) => `${SUITS[card[1]] ?? "?"}\ufe0e`; // as a letter, not an emoji

export const cardName = (card) => rankOf(card) + suitOf(card);

// A null card lies face down.
export function cardFace(card) {
  if (!card) return el("span", { class: "card back", role: "img", "aria-label": "Face down" });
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
    el("abbr", { title: sentence(side) }, side[0].toUpperCase()),
    el("strong", {}, cards.length ? (total ?? "?") : "–"),
    cards.slice(0, 3).map(cardFace),
  );

// What a manager is about to void.
export const resultAtStake = (result) =>
  el(
    "div",
    { class: "at-stake" },
    el("b", { class: result.winner }, WINS[result.winner]),
    el(
      "div",
      { class: "felt" },
      SIDES.map((side) => smallHand(side, result[side])),
    ),
    result.when && el("p", {}, result.when),
  );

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
  const verdict = { [side]: "Wins", tie: "Tie" }[winner];
  return el(
    "section",
    { class: `hand ${side}`, "data-verdict": winner && (verdict ?? "Loses"), "data-owed": owed },
    el("h2", {}, sentence(side), verdict && el("em", {}, verdict)),
    el("div", { class: "cards" }, [0, 1, 2].map(slot)),
    el("div", { class: "total" }, cards.length ? (total ?? "?") : ""),
  );
}

// Draws why a result waits: the dealer's questions, the cards that they are about, and what each
// reader saw.

import { cardFace, SIDES } from "./cards.js";
import { say } from "./catalogue.js";
import { el } from "./dom.js";

/**
 * @typedef {"player" | "banker"} Side
 * @typedef {(string | null)[]} Cards
 * @typedef {Record<Side, Cards>} Hands
 * @typedef {{ code: string, args: object, places: string[] }} Question
 * @typedef {Record<Side, { cards: Cards }> & {
 *   witnesses: string[],
 *   incident: { witnesses: (Hands & { device: string })[] } | null,
 * }} State
 */

const PICTURE_TRIES = 4;

/** @type {(state: State, place: string) => string | null} A place is as in "banker-2". */
export function cardAt(state, place) {
  const [side, number] = place.split("-");
  return state[/** @type {Side} */ (side)].cards[Number(number) - 1] ?? null;
}

/** @type {(state: State, device: string) => boolean} */
export const isWitness = (state, device) => state.witnesses.includes(device);

/** @type {(device: string, connected: boolean) => HTMLElement} */
export const witnessChip = (device, connected) =>
  el(
    "span",
    { class: connected ? "chip witness" : "chip witness away" },
    say(connected ? "witness.named" : "witness.lost", { device }),
  );

/**
 * Each question is asked once, however many doubts end in it, and their reasons share one line.
 * @param {Question[]} asked
 */
export function questions(asked) {
  const parts = (/** @type {string} */ part) => [
    ...new Set(asked.map(({ code, args }) => say(`question.${code}.${part}`, args))),
  ];
  const [reasons, lines] = [parts("why").join(" ").trim(), parts("ask")];
  return [
    reasons ? el("p", { class: "reasons" }, reasons) : null,
    el(
      "ul",
      { "data-count": Math.min(lines.length, 4) },
      lines.map((line) => el("li", {}, line)),
    ),
  ];
}

/** @type {(hands: HTMLElement, asked: Question[]) => void} */
export function markCards(hands, asked) {
  const places = asked.flatMap((question) => question.places);
  for (const side of SIDES) {
    hands.querySelectorAll(`.${side} .card`).forEach((card, index) => {
      card.classList.toggle("marked", places.includes(`${side}-${index + 1}`));
    });
  }
}

/**
 * The scans beside each witness that disagrees, or null if none does.
 * @param {State} state
 * @param {string | null} picture The address of the felt's picture, if there may be one.
 */
export function readings(state, picture) {
  const witnesses = state.incident?.witnesses ?? [];
  if (witnesses.length === 0) return null;
  const scans = { player: state.player.cards, banker: state.banker.cards };
  return el(
    "section",
    { class: "readings" },
    reading(say("witness.scanned"), scans, witnesses),
    witnesses.map((witness) => reading(say("witness.named", witness), witness, [scans])),
    picture && feltPicture(picture),
  );
}

/**
 * It takes no room until it has come. A camera may need a moment, and not every witness is one.
 * @param {string} src
 */
function feltPicture(src) {
  let tries = 0;
  const onerror = () => {
    if (++tries < PICTURE_TRIES) setTimeout(() => image.setAttribute("src", src), tries * 500);
  };
  const onload = () => figure.removeAttribute("hidden");
  const image = el("img", { src, alt: say("witness.picture"), onload, onerror });
  const figure = el("figure", { class: "felt-picture", hidden: true }, image);
  return figure;
}

/** @type {(title: string, hands: Hands, others: Hands[]) => HTMLElement} */
function reading(title, hands, others) {
  const row = (/** @type {Side} */ side) => {
    const marked = others.flatMap((other) => differences(hands[side], other[side]));
    const cards = hands[side].map((card, index) => {
      const face = card ? cardFace(card) : el("span", { class: "card unknown" }, "?");
      face.classList.toggle("marked", marked.includes(index));
      return face;
    });
    return el("p", { class: side }, el("b", {}, say(`side.${side}`)), cards);
  };
  return el("figure", { class: "reading" }, el("figcaption", {}, title), SIDES.map(row));
}

/**
 * The indexes of the cards that the other hand lacks. A camera gives cards in no order, so their
 * order counts only where the two hands have the same cards.
 * @type {(cards: Cards, other: Cards) => number[]}
 */
function differences(cards, other) {
  const moved = [...cards.keys()].filter((index) => cards[index] !== other[index]);
  const unmatched = other.filter((card, index) => card !== cards[index]);
  const lacking = moved.filter((index) => {
    const match = unmatched.indexOf(cards[index]);
    if (match >= 0) unmatched.splice(match, 1);
    return match < 0;
  });
  return lacking.length + unmatched.length > 0 ? lacking : moved;
}

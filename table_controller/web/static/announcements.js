// Tells of each round that is voided or cancelled, for long enough to be read.

import { say } from "./catalogue.js";
import { el } from "./dom.js";

const ANNOUNCED_MS = 20000;

/**
 * @param {HTMLElement} board
 * @param {{ how: string, shoe: number, round: number }} ending
 * @param {number | undefined} shoeOnShow
 */
export function announce(board, { how, shoe, round }, shoeOnShow) {
  const which = say(shoe === shoeOnShow ? "ended.round" : "ended.round_of_shoe", { shoe, round });
  const line = el("p", {}, say(`ended.${how}`, { which }));
  board.append(line);
  setTimeout(() => line.remove(), ANNOUNCED_MS);
}

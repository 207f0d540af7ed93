// Sends the player's bets one after another, so that each builds on the answer to the last.

import { say } from "../../web/static/catalogue.js";
import { money } from "./money.js";
import { reasonOf, sendOnce } from "./requests.js";
import { effect } from "./sounds.js";
import { changed, live, seats, settings, takeMe, ticketAt } from "./store.js";

/**
 * @typedef {import("./types.js").Table} Table
 * @typedef {import("./types.js").Stakes} Stakes
 */

export const CHIPS = [1, 5, 25, 100, 500, 5000];
export const BANKER_BETS = ["banker", "banker_no_commission"];

let queue = Promise.resolve();

/** The chosen chip or, if the balance does not cover it, the largest that it does. */
export const chipInHand = () =>
  CHIPS.filter((chip) => chip <= Math.min(settings.chip, Number(live.me?.balance))).at(-1);

/**
 * The bet that the Banker spot stands for. It does not change while it holds chips.
 * @param {Table} table
 */
export function bankerBet(table) {
  const preferred = settings.noCommission ? [...BANKER_BETS].reverse() : BANKER_BETS;
  const held = preferred.find((bet) => ticketAt(table)?.stakes[bet]);
  return held ?? preferred.find((bet) => table.felt?.limits[bet]) ?? "banker";
}

/**
 * This table's last bets, as far as they are still open.
 * @param {Table} table
 */
export function lastBets(table) {
  const last = live.me?.recent[table.id]?.find(({ round_id }) => round_id !== table.felt?.round_id);
  return Object.entries(last?.stakes ?? {})
    .map(([bet, stake]) => [BANKER_BETS.includes(bet) ? bankerBet(table) : bet, stake])
    .filter(([bet]) => table.felt?.bets.includes(bet));
}

/**
 * @param {() => Table} tableNow
 * @param {(text: string) => void} tell
 */
export function bettingAt(tableNow, tell) {
  /** @param {(table: Table, held: Stakes) => Stakes | null} choose gives null for Undo */
  const send = (choose) => {
    const table = tableNow(); // a touch is meant for the round that was on screen
    queue = queue.then(async () => {
      try {
        const stakes = choose(table, ticketAt(table)?.stakes ?? {});
        if (stakes && !Object.keys(stakes).length) return;
        const bet = { ...seats, table: table.id, round_id: table.felt?.round_id, stakes };
        takeMe(await sendOnce("/bet", bet));
        effect(stakes ? "chip" : "undo");
        changed();
      } catch (error) {
        effect("refused");
        tell(reasonOf(error));
      }
    });
  };
  return {
    /** @param {string} bet */
    place: (bet) =>
      send((table, held) => {
        const chip = chipInHand();
        if (!chip) throw new Error(say("play.seat.used_up"));
        const least = held[bet] ? 0 : Math.ceil(Number(table.felt?.limits[bet].min) * 100) / 100;
        if (least > chip) tell(say("play.seat.raised", { sum: money(least) }));
        return { [bet]: String(Math.max(chip, least)) };
      }),
    rebet: () =>
      send((table, held) => (Object.keys(held).length ? {} : Object.fromEntries(lastBets(table)))),
    double: () => send((_, held) => held),
    undo: () => send(() => null),
  };
}

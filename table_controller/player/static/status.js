// What a table's status bar and nameplate say, and whether its spots are alive.

import { limitsOf } from "../../web/static/bets.js";
import { cannotPlay, phaseOf } from "../../web/static/words.js";
import { live } from "./store.js";

/** @typedef {import("./types.js").Table} Table */

/** @param {Table} table */
export const secondsLeft = ({ closes, is_online }) =>
  live.isConnected && is_online ? Math.max(0, closes - performance.now()) / 1000 : 0;

/**
 * @param {Table} table
 * @returns {{ mood: string, text: string }}
 */
export function statusOf(table) {
  const { felt } = table;
  if (!live.isConnected) return { mood: "trouble", text: "Reconnecting…" };
  if (felt?.notice && table.is_online) return { mood: "trouble", text: "Game paused" };
  if (!felt || !table.is_online || (cannotPlay(felt) && felt.phase !== "closed")) {
    return { mood: "trouble", text: "Table not available" };
  }
  if (secondsLeft(table)) return { mood: felt.phase, text: phaseOf(felt) };
  const isBetting = ["betting", "last_bets"].includes(felt.phase);
  if (isBetting && !felt.closes_at) return { mood: "idle", text: "No bets on this round" };
  if (isBetting || felt.phase === "dealing") return { mood: "closed", text: "Bets closed" };
  return { mood: (felt.phase === "result" && felt.winner) || "idle", text: phaseOf(felt) };
}

/** @param {import("./types.js").Felt} felt */
export function mainLimits({ limits }) {
  const mainBet = limits.player ?? Object.values(limits)[0];
  return mainBet && limitsOf(mainBet);
}

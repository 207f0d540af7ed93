// What a table's status bar and nameplate say, and whether its spots are alive.

import { limitsOf } from "../../web/static/bets.js";
import { say } from "../../web/static/catalogue.js";
import { cannotPlay, phaseOf } from "../../web/static/words.js";
import { live } from "./store.js";

/** @typedef {import("./types.js").Table} Table */

/** @param {Table} table */
export const secondsLeft = ({ closes, is_online }) =>
  live.isConnected && is_online ? Math.max(0, closes - performance.now()) / 1000 : 0;

/**
 * @param {Table} table
 * @returns {import("./types.js").Status}
 */
export function statusOf(table) {
  const { felt } = table;
  if (!live.isConnected) return { mood: "trouble", text: say("play.status.reconnecting") };
  if (felt?.notice_code && table.is_online)
    return { mood: "trouble", text: say("play.status.paused"), isPaused: true };
  if (!felt || !table.is_online || (cannotPlay(felt) && felt.phase !== "closed")) {
    return { mood: "trouble", text: say("play.status.unavailable") };
  }
  if (secondsLeft(table)) return { mood: felt.phase, text: phaseOf(felt) };
  const isBetting = ["betting", "last_bets"].includes(felt.phase);
  if (isBetting && !felt.closes_at) return { mood: "idle", text: say("phase.no_bets") };
  if (isBetting || felt.phase === "dealing") return { mood: "closed", text: say("phase.dealing") };
  return { mood: (felt.phase === "result" && felt.winner) || "idle", text: phaseOf(felt) };
}

/** @param {{ round: number | null }} facts */
export const roundNamed = (facts) => say(facts.round ? "ended.round" : "play.a_round", facts);

/** @param {import("./types.js").Felt} felt */
export function mainLimits({ limits }) {
  const mainBet = limits.player ?? Object.values(limits)[0];
  return mainBet && limitsOf(mainBet);
}

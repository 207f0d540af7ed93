// Which of a manager's commands a screen offers, and the round that each is about.

import { firstSentence } from "./labels.js";
import { IN_PLAY } from "./words.js";

/**
 * @typedef {{ round_id: string, shoe: number, round: number, outcome?: string }} Round
 * @typedef {{ kind: string, message: string, commands: string[] }} Incident
 * @typedef {Round & {
 *   phase: string,
 *   winner: string | null,
 *   incident: Incident | null,
 *   manager_commands?: string[],
 * }} State
 * @typedef {{ state: State, subject?: Round | null }} View
 *   `subject` is the incident's round, as the floor's history has it.
 */

/** The rounds that this page has heard being voided. @type {Set<string>} */
export const voided = new Set();

/**
 * A table of the first release does not say what it would accept.
 * @param {State} state
 */
function accepted({ manager_commands, incident, phase, winner }) {
  if (manager_commands?.length) return manager_commands;
  const usual = incident?.commands ?? [IN_PLAY.includes(phase) ? "cancel" : "end-shoe"];
  const cardsOut = ["dealing", "confirming"].includes(phase);
  return [...usual, ...(cardsOut ? ["undo"] : []), ...(winner ? ["void"] : [])];
}

/**
 * The round that an incident calls into question, where that is not the one on show.
 * @param {View} view
 * @returns {Round | null}
 */
export function roundAtIssue({ state, subject }) {
  if (state.incident?.kind === "takeover" && subject) return subject;
  const advised = state.incident?.message.match(/`void ?([^`]*)`/);
  if (!advised) return null;
  const named = advised[1] || String(state.round - Number(IN_PLAY.includes(state.phase)));
  const round_id = named.includes(".") ? named : state.round_id?.replace(/\d+$/, named);
  if (!round_id || round_id === state.round_id || named === "0") return null;
  if (round_id === subject?.round_id) return subject;
  const [shoe, round] = round_id.split(".").slice(-2).map(Number);
  return { round_id, shoe, round, outcome: voided.has(round_id) ? "voided" : undefined };
}

/** @param {View} view */
export function offersOf(view) {
  const { state } = view;
  const names = new Set(accepted(state));
  const other = roundAtIssue(view);
  const isTakeover = state.incident?.kind === "takeover";
  // Between rounds `cancel` only closes the incident, and its button would promise more.
  if (isTakeover ? (other?.outcome ?? "open") !== "open" : !IN_PLAY.includes(state.phase)) {
    names.delete("cancel");
  }
  if (other) names.delete("void");
  if (other && (other.outcome ?? "result") === "result") names.add("void");
  return [...names];
}

/**
 * Those that settle the open incident, the likeliest first.
 * @param {View} view
 */
export function remediesOf(view) {
  const { kind = "", commands = [], message = "" } = view.state.incident ?? {};
  const offered = [...offersOf(view), "rescan"];
  const first = { manual: "resume", takeover: "cancel", close_unheard: "cancel" }[kind];
  const others = [...commands, ...(message.includes("`undo`") ? ["undo"] : []), "void"];
  return [...new Set([first ?? "", ...others])].filter((name) => offered.includes(name));
}

/**
 * The incident's message, brought up to date with what has become of its round.
 * @param {View} view
 */
export function messageOf(view) {
  const { kind = "", message = "" } = view.state.incident ?? {};
  const outcome = roundAtIssue(view)?.outcome;
  const since = (/** @type {string} */ news) => `${firstSentence(message)} ${news}`;
  if (kind === "takeover" && outcome === "open") {
    return since("The floor has heard no result for it: `cancel` returns its stakes.");
  }
  if (kind === "takeover" && outcome === "result") {
    return since("Its result did go out: `resume` lets that stand, and `void` overturns it.");
  }
  if (!message.includes("`void") || offersOf(view).includes("void")) return message;
  return since("That result no longer stands. Manager: `resume` lets play go on.");
}

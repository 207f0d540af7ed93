// Which of a manager's commands a screen offers, and the round that each is about.

import { knows, sayInBold } from "./catalogue.js";
import { IN_PLAY } from "./words.js";

/**
 * @typedef {{ round_id: string, shoe: number, round: number, outcome?: string }} Round
 * @typedef {{ kind: string, code: string, args: { round_id?: string }, commands: string[] }} Incident
 * @typedef {Round & {
 *   phase: string,
 *   winner: string | null,
 *   incident: Incident | null,
 *   manager_commands: string[],
 * }} State
 * @typedef {{ state: State, subject?: Round | null, result?: Round | null }} View
 *   `subject` is the incident's round, as the floor's history has it. `result` is the latest one.
 */

const CORRECTED_BY_UNDO = [
  ...["shoe_result_differs", "shoe_result_too_soon", "shoe_two_cards"],
  ...["call_needs_manager", "witness_disagrees_again"],
];

/** The rounds that this page has heard being voided. @type {Set<string>} */
export const voided = new Set();

/**
 * The round that an incident calls into question, where that is not the one on show.
 * @param {View} view
 * @returns {Round | null}
 */
export function roundAtIssue({ state, subject, result }) {
  if (state.incident?.kind === "takeover" && subject) return subject;
  const round_id = state.incident?.args.round_id;
  if (!round_id || round_id === state.round_id) return null;
  if (round_id === subject?.round_id) return subject;
  const cards = result?.round_id === round_id ? result : {};
  const [shoe, round] = round_id.split(".").slice(-2).map(Number);
  return { ...cards, round_id, shoe, round, outcome: voided.has(round_id) ? "voided" : undefined };
}

/** @param {View} view */
export function offersOf(view) {
  const { state } = view;
  const names = new Set(state.manager_commands);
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
  const { kind = "", code = "", commands = [] } = view.state.incident ?? {};
  const offered = [...offersOf(view), "rescan"];
  const first = {
    manual: "resume",
    takeover: "cancel",
    close_unheard: "cancel",
    hand_repeats: "cancel",
  }[kind];
  const others = [...commands, ...(CORRECTED_BY_UNDO.includes(code) ? ["undo"] : []), "void"];
  return [...new Set([first ?? "", ...others])].filter((name) => offered.includes(name));
}

/**
 * What happened, and the advice that fits what has become of the incident's round.
 * @param {View} view
 * @param {boolean} [isBlind] Whether the reader must be told no card of the hand.
 */
export function messageOf(view, isBlind) {
  const { kind, code, args } = /** @type {Incident} */ (view.state.incident);
  const outcome = roundAtIssue(view)?.outcome;
  let advice = `incident.${code}.advice`;
  if (args.round_id && !offersOf(view).includes("void")) advice = "incident_since.gone";
  if (kind === "takeover" && (outcome === "open" || outcome === "result")) {
    advice = `incident_since.${outcome}`;
  }
  const what = isBlind && knows(`incident.${code}.blind`) ? "blind" : "what";
  return [...sayInBold(`incident.${code}.${what}`, args), " ", ...sayInBold(advice, args)];
}

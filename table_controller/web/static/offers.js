// Which of a manager's commands a screen offers, and the round that each is about.

import { sayInBold } from "./catalogue.js";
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
 * @typedef {{ state: State, subject?: Round | null }} View
 *   `subject` is the incident's round, as the floor's history has it.
 */

/** The rounds that this page has heard being voided. @type {Set<string>} */
export const voided = new Set();

/**
 * The round that an incident calls into question, where that is not the one on show.
 * @param {View} view
 * @returns {Round | null}
 */
export function roundAtIssue({ state, subject }) {
  if (state.incident?.kind === "takeover" && subject) return subject;
  const round_id = state.incident?.args.round_id;
  if (!round_id || round_id === state.round_id) return null;
  if (round_id === subject?.round_id) return subject;
  const [shoe, round] = round_id.split(".").slice(-2).map(Number);
  return { round_id, shoe, round, outcome: voided.has(round_id) ? "voided" : undefined };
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
  const { kind = "", commands = [] } = view.state.incident ?? {};
  const offered = [...offersOf(view), "rescan"];
  const first = { manual: "resume", takeover: "cancel", close_unheard: "cancel" }[kind];
  const others = [...commands, ...(kind === "device_disagrees" ? ["undo"] : []), "void"];
  return [...new Set([first ?? "", ...others])].filter((name) => offered.includes(name));
}

/**
 * What happened, and the advice that fits what has become of the incident's round.
 * @param {View} view
 */
export function messageOf(view) {
  const { kind, code, args } = /** @type {Incident} */ (view.state.incident);
  const outcome = roundAtIssue(view)?.outcome;
  let advice = `incident.${code}.advice`;
  if (args.round_id && !offersOf(view).includes("void")) advice = "incident_since.gone";
  if (kind === "takeover" && (outcome === "open" || outcome === "result")) {
    advice = `incident_since.${outcome}`;
  }
  return [...sayInBold(`incident.${code}.what`, args), " ", ...sayInBold(advice, args)];
}

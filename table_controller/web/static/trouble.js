// What counts as trouble on the floor monitor.

import { isWitness } from "./evidence.js";
import { IN_PLAY, incidentName } from "./words.js";

// The gravest thing that is wrong with a table, or null. Lower ranks come first, `key` tells one
// trouble from the next, and `age` is in milliseconds.
export function troubleOf(view) {
  const { state } = view;
  const silence = outOfAction(view);
  if (silence) return { rank: 0, key: silence.title, age: view.status_age_ms, ...silence };
  if (!state || view.status === "offline") return null;
  const since = (time) => -view.until(time) / view.speed || 0;
  if (state.incident) {
    const { incident: key, kind, message, opened_at } = state.incident;
    const title = incidentName(kind);
    return { rank: 1, key, title, message, age: since(opened_at), incident: true };
  }
  const away = Object.keys(state.devices).filter((name) => !state.devices[name]);
  if (away.length === 0 || state.phase === "closed") return warningOf(view);
  const readers = away.filter((name) => !isWitness(state, name));
  const [rank, title, message] = readers.length
    ? [2, "Reader not connected", `No link to ${readers.join(", ")}. Check the cable.`]
    : [3, "Witness not connected", `No link to ${away.join(", ")}. Play goes on. Check the cable.`];
  return { rank, key: title, title, message, age: since(state.time), oftenBrief: true };
}

function warningOf({ warning, status_age_ms: age }) {
  if (!warning) return null;
  const title = "Needs a technician";
  return { rank: 3, key: title, title, message: warning, age };
}

function outOfAction({ status, fault, unreadable, problem, state }) {
  if (status === "lost") {
    const message =
      "Its controller has gone silent. Check the table PC, its power and its network.";
    return { title: "TABLE LOST", message };
  }
  if (status === "unknown") {
    const message = "The broker has no status for this table. Check that its controller runs.";
    return { title: "NO WORD FROM TABLE", message, oftenBrief: true };
  }
  if (fault) return { title: "TABLE STOPPED", message: `It has stopped dealing: ${fault}.` };
  if (unreadable)
    return { title: "UNREADABLE", message: `What it shows is out of date: ${problem}`, age: 0 };
  if (status === "offline" && IN_PLAY.includes(state?.phase)) {
    const message = "Its controller was shut down with a round in play. Start it again.";
    return { title: "STOPPED IN MID-ROUND", message };
  }
  return null;
}

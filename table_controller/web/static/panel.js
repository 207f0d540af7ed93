// The side panel of one table: the manager's commands, its history and its live events.

import { advice, remediesOf, remedy, remedyButtons } from "./commands.js";
import { $, button, el, redraw, setText } from "./dom.js";
import { eventLine } from "./event-lines.js";
import { readings } from "./evidence.js";
import { RoundList } from "./history.js";
import { follow } from "./live.js";
import { linksOf, targetFor } from "./tile.js";
import { IN_PLAY, placeOf } from "./words.js";

const FEED_LINES = 100;
const CHANGES_A_ROUND = /^round\.(opened|result|cancelled|voided)|^incident\.opened/;

let shown = null;

// `view` is missing for a table that is only in the history.
export function openPanel(id, view, at = null) {
  closePanel();
  const name = view?.state?.name ?? id;
  const rounds = new RoundList(id, name);
  const [place, actions] = [el("span", { class: "dim" }), el("div", { class: "actions" })];
  const [feed, behind] = [
    el("ol", { class: "events scrolls", id: "feed" }),
    el("span", { class: "odd" }),
  ];
  $("#panel").replaceChildren(
    el(
      "header",
      {},
      el("h2", {}, name),
      place,
      el("span", { class: "spacer" }),
      view && linksOf(view),
      button("Back", closePanel, "quiet"),
    ),
    actions,
    el("h3", {}, "History ", behind),
    rounds.node,
    el("h3", {}, "Live events"),
    feed,
  );
  $("#panel").hidden = false;
  rounds.start(at);
  const stop = follow(`/tables/${id}/feed`, {
    connected: () => feed.replaceChildren(),
    behind: (count) => setText(behind, count > 20 ? `is catching up: ${count} events to go` : ""),
    events(events) {
      feed.prepend(...events.map(eventLine).reverse());
      while (feed.children.length > FEED_LINES) feed.lastChild.remove();
      for (const { type, data } of events)
        if (type === "round.voided") rounds.markVoided(data.round_id);
      if (events.some(({ type }) => CHANGES_A_ROUND.test(type))) rounds.refresh();
    },
  });
  shown = { id, place, actions, stop };
  if (view) updatePanel(view);
}

export function updatePanel(view) {
  if (shown?.id !== view.id || !view.state) return;
  const { incident, phase } = view.state;
  const inPlay = IN_PLAY.includes(phase);
  const usual = incident ? remediesOf(view.state) : ["pause", inPlay ? "cancel" : "end-shoe"];
  const cardsOut = ["dealing", "confirming"].includes(phase);
  const names =
    view.status === "online" ? [...new Set([...usual, ...(cardsOut ? ["undo"] : [])])] : [];
  const target = targetFor(view);
  // A pause means the table, whichever round it has reached by the time it is confirmed.
  const choose = (_, name) =>
    remedy(name === "pause" ? { ...target, round_id: null } : target, name);
  setText(shown.place, placeOf(view.state));
  redraw(shown.actions, [names, target, view.state.player, view.state.banker], () => [
    incident && el("p", { class: "odd" }, advice(incident.message)),
    readings(view.state),
    remedyButtons(target, names, choose),
  ]);
}

export function closePanel() {
  shown?.stop();
  shown = null;
  $("#panel").hidden = true;
}

addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !$("dialog")) closePanel();
});

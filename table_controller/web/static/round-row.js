// One round in a table's history. It opens to its events, and to the button that voids it.

import { SIDES, smallHand } from "./cards.js";
import { remedy } from "./commands.js";
import { button, el, redraw, toast } from "./dom.js";
import { eventLine } from "./event-lines.js";
import { call } from "./session.js";
import { WINS, localTime, placeOf, sentence } from "./words.js";

// It changes in place: a row that was built anew would let another slide under the pointer.
export class RoundRow {
  constructor(url, tableName) {
    Object.assign(this, { url, tableName });
    this.summary = el("summary");
    this.heading = el("p", { class: "line" });
    this.events = el("ol", { class: "events" });
    this.node = el(
      "details",
      { name: "round", ontoggle: () => this.node.open && this.opened() }, // one name, one open
      this.summary,
      el("div", {}, this.heading, this.events),
    );
  }

  show(round) {
    if (JSON.stringify(round) === JSON.stringify(this.round)) return;
    this.round = round;
    this.node.dataset.outcome = round.outcome;
    this.summary.replaceChildren(
      el("time", {}, localTime(round.opened).slice(11)),
      el("span", { title: placeOf(round) }, `S${round.shoe} R${round.round}`),
      ...SIDES.map((side) => (round[side] ? smallHand(side, round[side]) : el("span"))),
      el(
        "b",
        { class: round.outcome === "result" ? round.winner : "odd" },
        verdictOf(round),
        round.incident && "\u00a0⚠",
      ),
    );
    if (this.node.open) this.explain();
  }

  // The round that closed to make way may have pulled this one out of sight.
  async opened() {
    await this.explain();
    if (!this.node.open) return;
    this.node.scrollIntoView({ block: "nearest" });
    this.summary.scrollIntoView({ block: "nearest" });
  }

  async explain() {
    const { round } = this;
    const { round_id } = round;
    redraw(this.heading, round, () => [
      el("span", {}, placeOf(round), " · ", el("code", {}, round_id)),
      round.outcome === "result" && button("Void result", () => this.voidResult(), "danger"),
    ]);
    const events = await call(
      "GET",
      `${this.url}/events?${new URLSearchParams({ round_id })}`,
    ).catch((error) => toast(error.message, "bad"));
    if (events && round === this.round) this.events.replaceChildren(...events.map(eventLine));
  }

  voidResult() {
    const { round } = this;
    const title = `${this.tableName} · ${placeOf(round)}`;
    const result = { ...round, when: `Opened ${localTime(round.opened).replace("T", " at ")}` };
    const target = { url: `${this.url}/command`, title, round_id: round.round_id, incident: null };
    return remedy({ ...target, result }, "void");
  }
}

function verdictOf({ outcome, winner }) {
  if (outcome === "voided" && winner) return `Voided (was ${sentence(winner)})`;
  return { result: WINS[winner], open: "No result yet" }[outcome] ?? sentence(outcome);
}

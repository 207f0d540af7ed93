// A table's past rounds: the latest, or those around a time. Each opens to its events.

import { SIDES } from "./cards.js";
import { remedy } from "./commands.js";
import { button, el, toast } from "./dom.js";
import { eventLine } from "./event-lines.js";
import { call } from "./session.js";
import { smallHand } from "./tile.js";
import { WINS, localTime, placeOf, sentence, zoneName } from "./words.js";

const MAX_FOLLOWED = 200; // rounds that a list left open all shift keeps
const HALF_A_PAGE = 25;
const NEAR_MS = 5 * 60000;

export class RoundList {
  constructor(id, name) {
    Object.assign(this, { name, url: `/tables/${id}`, rounds: new Map(), rows: new Map() });
    this.time = el("input", {
      type: "datetime-local",
      step: 1,
      required: true,
      "aria-label": `Time (${zoneName})`,
    });
    this.note = el("p", { class: "dim" });
    this.list = el("div", { class: "rounds" });
    this.earlier = button(
      "Earlier rounds",
      () => this.load(`?before=${this.oldest() + 1}`),
      "quiet",
    );
    const onsubmit = (event) => {
      event.preventDefault();
      this.start(new Date(this.time.value).getTime());
    };
    this.node = el(
      "section",
      { class: "history" },
      el(
        "form",
        { onsubmit },
        this.time,
        el("button", {}, "Search"),
        button("Latest", () => this.start(null), "quiet"),
      ),
      this.note,
      el("div", { class: "scrolls" }, this.list, this.earlier),
    );
  }

  // `at` is a time to search around, or null to follow the latest rounds.
  async start(at) {
    Object.assign(this, { at, rounds: new Map(), rows: new Map() });
    this.time.value = localTime(at ?? Date.now());
    await this.refresh();
    const found = this.list.querySelector(".found");
    if (found) found.open = true;
    found?.scrollIntoView({ block: "start" });
    found?.closest(".scrolls").scrollBy(0, -80);
  }

  refresh() {
    return this.load(this.at === null ? "" : `?at=${this.at}`, this.at === null);
  }

  oldest() {
    return Math.min(...[...this.rounds.values()].map((round) => round.opened));
  }

  async load(query, trim = false) {
    const { rounds } = this;
    const limit = Math.max(MAX_FOLLOWED, rounds.size);
    const found = await call("GET", `${this.url}/rounds${query}`).catch((error) =>
      toast(error.message, "bad"),
    );
    if (!found || rounds !== this.rounds) return; // another search has begun
    // After a long outage the latest page may not reach back to what is listed.
    if (trim && !found.some((round) => rounds.has(round.round_id))) rounds.clear();
    for (const round of found) rounds.set(round.round_id, round);
    const newestFirst = [...rounds.values()].sort(
      (a, b) => b.opened - a.opened || b.shoe - a.shoe || b.round - a.round,
    );
    for (const { round_id } of trim ? newestFirst.splice(limit) : []) {
      rounds.delete(round_id);
      this.rows.delete(round_id);
    }
    this.earlier.hidden = found.length < HALF_A_PAGE;
    this.draw(newestFirst);
  }

  markVoided(round_id) {
    const round = this.rounds.get(round_id);
    if (round) this.rounds.set(round_id, { ...round, outcome: "voided" });
  }

  draw(rounds) {
    const { at } = this;
    const away = (round) => Math.max(0, round.opened - at, at - (round.ended ?? round.opened));
    const inPlay = at === null ? null : rounds.find((round) => round.opened <= at);
    const nearest =
      at === null ? null : [inPlay, ...rounds].find((round) => round && away(round) < NEAR_MS);
    const dayOf = (round) => localTime(round.opened).slice(0, 10);
    const today = localTime(Date.now()).slice(0, 10);
    const nodes = rounds.flatMap((round, index) => {
      const newDay = index === 0 || dayOf(round) !== dayOf(rounds[index - 1]);
      const row = this.rowOf(round);
      row.classList.toggle("found", round === nearest);
      return newDay ? [el("h4", {}, dayOf(round) === today ? "Today" : dayOf(round)), row] : [row];
    });
    this.list.replaceChildren(...nodes);
    const none =
      at === null ? "No round is on record yet." : "No round within five minutes of that time.";
    this.note.textContent = `Times are in ${zoneName}. ${(at === null ? rounds[0] : nearest) ? "" : none}`;
  }

  // A row is kept while its round stays the same, and with it what has been opened.
  rowOf(round) {
    const facts = JSON.stringify(round);
    const known = this.rows.get(round.round_id);
    if (known?.facts === facts) return known.row;
    const verdict =
      { result: WINS[round.winner], open: "No result yet" }[round.outcome] ??
      sentence(round.outcome);
    const body = el("div");
    const row = el(
      "details",
      {
        open: known?.row.open,
        "data-outcome": round.outcome,
        ontoggle: () => row.open && this.explain(round, body),
      },
      el(
        "summary",
        {},
        el("time", {}, localTime(round.opened).slice(11)),
        el("span", { title: placeOf(round) }, `S${round.shoe} R${round.round}`),
        SIDES.map((side) => (round[side] ? smallHand(side, round[side]) : el("span"))),
        el(
          "b",
          { class: round.outcome === "result" ? round.winner : "odd" },
          verdict,
          round.incident && " ⚠",
        ),
      ),
      body,
    );
    this.rows.set(round.round_id, { facts, row });
    return row;
  }

  async explain(round, body) {
    const { round_id } = round;
    const query = new URLSearchParams({ round_id });
    const events = await call("GET", `${this.url}/events?${query}`).catch((error) =>
      toast(error.message, "bad"),
    );
    const title = `${this.name} · ${placeOf(round)} · ${WINS[round.winner]}`;
    const target = { url: `${this.url}/command`, title, round_id, incident: null };
    const voidIt =
      round.outcome === "result" && button("Void result", () => remedy(target, "void"), "danger");
    body.replaceChildren(
      el(
        "p",
        { class: "line" },
        el("span", {}, placeOf(round), " · ", el("code", {}, round_id)),
        voidIt,
      ),
      el("ol", { class: "events" }, (events ?? []).map(eventLine)),
    );
  }
}

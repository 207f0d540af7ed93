// A table's past rounds: the latest, or those around a time.

import { button, el, toast } from "./dom.js";
import { RoundRow } from "./round-row.js";
import { call } from "./session.js";
import { localTime, thisMinute, zoneName } from "./words.js";

const MAX_FOLLOWED = 200; // rounds that a list left open all shift keeps
const HALF_A_PAGE = 25;
const MINUTE_MS = 60000;
const NEAR_MS = 5 * MINUTE_MS;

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
    this.scroller = el("div", { class: "scrolls" }, this.list, this.earlier);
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
      this.scroller,
    );
  }

  // `at` is a time to search around, or null to follow the latest rounds.
  async start(at) {
    Object.assign(this, { at, rounds: new Map(), rows: new Map() });
    this.time.value = at === null ? thisMinute() : localTime(at);
    await this.refresh();
    const found = this.list.querySelectorAll(".found");
    if (found.length === 1) found[0].open = true; // among several, the manager chooses
    (found[0] ?? this.list).scrollIntoView({ block: "start" });
    this.scroller.scrollBy(0, -80);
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
    for (const { round_id } of trim && !this.openRow() ? newestFirst.splice(limit) : []) {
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
    const found = this.at === null ? [] : roundsAt(rounds, this.at);
    const dayOf = (round) => localTime(round.opened).slice(0, 10);
    const today = localTime(Date.now()).slice(0, 10);
    this.keepingPlace(() => {
      const nodes = rounds.flatMap((round, index) => {
        const day = dayOf(round);
        const newDay = index === 0 || day !== dayOf(rounds[index - 1]);
        const row = this.rowOf(round);
        row.classList.toggle("found", found.includes(round));
        return newDay ? [el("h4", {}, day === today ? "Today" : day), row] : [row];
      });
      this.list.replaceChildren(...nodes);
    });
    this.note.textContent = `Times are in ${zoneName}. ${this.remark(rounds, found)}`;
  }

  remark(rounds, found) {
    if (this.at === null) return rounds.length ? "" : "No round is on record yet.";
    if (found.length > 1) return `${found.length} rounds were in play then, and are marked.`;
    return found.length ? "" : "No round within five minutes of that time.";
  }

  // The open round stays where it is on the screen, whatever arrives above it.
  keepingPlace(change) {
    const open = this.openRow();
    const top = open?.getBoundingClientRect().top;
    change();
    if (open?.isConnected) this.scroller.scrollBy(0, open.getBoundingClientRect().top - top);
  }

  openRow() {
    return this.list.querySelector("details[open]");
  }

  rowOf(round) {
    const row = this.rows.get(round.round_id) ?? new RoundRow(this.url, this.name);
    this.rows.set(round.round_id, row);
    row.show(round);
    return row.node;
  }
}

// Those in play at a time, or else the nearest. A time with no seconds means its whole minute.
function roundsAt(newestFirst, at) {
  const until = at + (at % MINUTE_MS === 0 ? MINUTE_MS : 1000);
  const inPlay = newestFirst.filter((round, index) => {
    const ended = round.ended ?? newestFirst[index - 1]?.opened ?? Date.now();
    return round.opened < until && ended >= at;
  });
  if (inPlay.length > 0) return inPlay;
  const before = newestFirst.find((round) => round.opened < until);
  if (before && at - (before.ended ?? before.opened) < NEAR_MS) return [before];
  const after = newestFirst.findLast((round) => round.opened >= until);
  return after && after.opened - at < NEAR_MS ? [after] : [];
}

// One table's tile on the floor monitor, and what counts as trouble.

import { SIDES, cardFace } from "./cards.js";
import { advice, remediesOf, remedyButtons, targetOf } from "./commands.js";
import { button, el, redraw, setText } from "./dom.js";
import { secondsToBet } from "./live.js";
import { SHAPES, columnsOf, drawRoad } from "./roads.js";
import { CHANGE_REASONS, phaseOf, placeOf, roughly, sentence, stopwatch } from "./words.js";

const ROAD_COLUMNS = 20;
const BRIEF_MS = 2000;
const PROBLEM_SHOWN_MS = 10 * 60000;
const SHORT_PHASES = {
  betting: "Betting",
  waiting: "Waiting",
  confirming: "Confirming",
  dealing: "Dealing",
};

// The gravest thing that is wrong, or null. Lower ranks come first.
function troubleOf({ status, status_age_ms, fault, unreadable, problem, state, until, speed }) {
  const lost = (title, message, age = status_age_ms) => ({
    rank: 0,
    key: title,
    title,
    message,
    age,
  });
  if (status === "lost")
    return lost(
      "TABLE LOST",
      "Its controller has gone silent. Check the table PC, its power and its network.",
    );
  if (status === "unknown") {
    const message =
      "The broker has no status for this table. Check that its controller is running.";
    return { ...lost("NO WORD FROM TABLE", message), oftenBrief: true };
  }
  if (fault) return lost("TABLE STOPPED", `It has stopped dealing: ${fault}.`);
  if (unreadable) return lost("UNREADABLE", sentence(problem), 0);
  if (!state) return null;
  if (status === "offline") {
    const inPlay = ["betting", "last_bets", "dealing", "confirming"].includes(state.phase);
    return inPlay
      ? lost(
          "STOPPED IN MID-ROUND",
          "Its controller was shut down with a round in play. Start it again.",
        )
      : null;
  }
  if (state.incident) {
    const { incident, kind, message, opened_at } = state.incident;
    const age = -until(opened_at) / speed || 0;
    return {
      rank: 1,
      key: incident,
      title: sentence(kind),
      message,
      age,
      incident: state.incident,
    };
  }
  const away = Object.keys(state.devices).filter((name) => !state.devices[name]);
  if (away.length === 0 || state.phase === "closed") return null;
  const message = `Not connected: ${away.join(", ")}. Check the cable.`;
  return {
    rank: 2,
    key: "device",
    title: "Reader not connected",
    oftenBrief: true,
    message,
    age: -until(state.time) / speed || 0,
  };
}

export const targetFor = ({ id, state }) => ({
  ...targetOf(`/tables/${id}/command`, state),
  owed: state.next,
});

export const smallHand = (side, { cards, total }) =>
  el(
    "span",
    { class: `small-cards ${side}` },
    el("abbr", { title: sentence(side) }, side[0].toUpperCase()),
    el("strong", {}, cards.length ? (total ?? "?") : "–"),
    cards.slice(0, 3).map(cardFace),
  );

export const linksOf = ({ id, display }) => [
  el("a", { href: `/tables/${id}/scoreboard`, target: "_blank" }, "Scoreboard"),
  display && el("a", { href: display, target: "_blank" }, "Dealer display"),
];

const alertOf = (trouble, view) => [
  el("p", {}, advice(trouble.message)),
  trouble.incident && el("div", {}, remedyButtons(targetFor(view), remediesOf(view.state))),
];

export class Tile {
  constructor(open) {
    const part = (tag, name) => (this[name] = el(tag, { class: name }));
    this.title = button("", open, "name");
    this.node = el(
      "article",
      { class: "tile" },
      el(
        "header",
        {},
        el("h2", {}, this.title),
        el("span", { class: "status" }, part("span", "phase"), part("b", "countdown")),
      ),
      el(
        "div",
        { class: "alarm" },
        el("h3", {}, part("span", "headline"), part("time", "stopwatch")),
        part("div", "advice"),
      ),
      el("p", { class: "line" }, part("span", "place"), part("span", "devices")),
      part("div", "felt"),
      part("div", "road"),
      part("p", "problem"),
      el("footer", { class: "line" }, part("span", "change"), part("span", "links")),
    );
    this.road.onclick = open;
  }

  show(view) {
    const { state } = view;
    const trouble = troubleOf(view);
    if (trouble?.key !== this.trouble?.key) this.troubleSince = performance.now() - trouble?.age;
    Object.assign(this, { view, trouble, name: state?.name ?? view.id });
    this.problemUntil = view.problem
      ? performance.now() - view.problem_age_ms + PROBLEM_SHOWN_MS
      : 0;
    const mood = moodOf(view, trouble);
    if (this.node.dataset.mood !== mood) Object.assign(this.node.dataset, { mood, table: view.id });
    setText(this.title, this.name);
    setText(
      this.phase,
      { lost: "Lost", held: "Held", offline: "Switched off", blank: "No state" }[mood] ??
        SHORT_PHASES[state.phase] ??
        phaseOf(state),
    );
    setText(this.headline, trouble?.title);
    const target = trouble?.incident && targetFor(view);
    redraw(
      this.advice,
      [trouble?.message, trouble?.incident, state?.winner, target],
      () => trouble && alertOf(trouble, view),
    );
    redraw(this.links, [view.display], () => linksOf(view));
    if (view.big_road) this.showRoad(view.big_road);
    if (state) this.showState(state, view.status === "online");
    this.tick();
  }

  showState(state, online) {
    setText(this.place, placeOf(state) + (state.last_hand ? " · Last hand" : ""));
    redraw(this.felt, [state.player, state.banker], () =>
      SIDES.map((side) => smallHand(side, state[side])),
    );
    const devices = online ? Object.entries(state.devices) : [];
    const up = devices.filter(([, connected]) => connected).length;
    const words = devices.length === 1 ? devices[0][0] : `${up} of ${devices.length} readers`;
    redraw(
      this.devices,
      [up, words],
      () =>
        devices.length > 0 &&
        el(
          "span",
          { class: up < devices.length ? "chip down" : "chip up" },
          up < devices.length ? "✕ " : "✓ ",
          words,
        ),
    );
  }

  showRoad(cells) {
    const first = Math.max(0, columnsOf(cells) - ROAD_COLUMNS);
    this.road.replaceChildren(drawRoad(cells, SHAPES.miniature, { columns: ROAD_COLUMNS, first }));
  }

  // A table that is just starting has no status or reader for a moment: that is worth no alarm.
  get alarming() {
    return (
      this.trouble && (!this.trouble.oftenBrief || performance.now() - this.troubleSince > BRIEF_MS)
    );
  }

  // What changes with time alone.
  tick() {
    const { view, trouble } = this;
    setText(this.stopwatch, trouble && stopwatch(performance.now() - this.troubleSince));
    setText(
      this.problem,
      performance.now() < this.problemUntil && !view.unreadable ? `⚠ ${view.problem}` : "",
    );
    if (!view.state) return;
    const { card_change_due: due, card_change_at } = view.state;
    const left = view.until(card_change_at);
    setText(this.countdown, secondsToBet(view));
    if (due) setText(this.change, `New cards due: ${CHANGE_REASONS[due]}`);
    else setText(this.change, Number.isNaN(left) ? "" : `New cards in ${roughly(left)}`);
    this.change.classList.toggle("due", Boolean(due) || left < 30 * 60000);
  }
}

function moodOf({ state, status }, trouble) {
  if (trouble) return ["lost", "held", "unplugged"][trouble.rank];
  if (status === "offline") return "offline";
  if (!state) return "blank";
  return (state.phase === "result" && state.winner) || state.phase;
}

// The scoreboard, for players: limits, the hand, counts and the five roads.

import { SIDES, showHands } from "./cards.js";
import { $, el, redraw, setText } from "./dom.js";
import { followPage, secondsToBet, whileVisible, withClock } from "./live.js";
import { SHAPES, markIcon, showRoad } from "./roads.js";
import { cannotPlay, phaseOf, placeOf, sentence } from "./words.js";

const DERIVED = ["big_eye_boy", "small_road", "cockroach"];
const ROADS = ["bead_plate", "big_road", ...DERIVED];
const ASK_MS = 6000;
const ANNOUNCED_MS = 20000;
const UNAVAILABLE = "This table is not available just now";

// Choices live in the address, so that a wall screen can be started with them.
const choices = new URLSearchParams(location.search);
let view = null;
let roads = null;
let asking = null;
let askTimer, announcementTimer;

function showTable() {
  const { state } = view;
  const away = view.status !== "online";
  const unable = away || view.fault || (cannotPlay(state) && state.phase !== "closed");
  const notice = (!away && !view.fault && state.notice) || (unable ? UNAVAILABLE : null);
  const isVoid = state.phase === "result" && !state.winner;
  document.title = `${state.name}: scoreboard`;
  document.body.classList.toggle("stale", away);
  setText($("#name"), state.name);
  $("#name").dataset.long = state.name.length > 20;
  setText($("#place"), placeOf(state) + (state.last_hand ? " · Last hand" : ""));
  setText($("#phase"), notice ?? phaseOf(state));
  $("#status").dataset.mood =
    notice || isVoid || state.prompt === "no_bets"
      ? "notice"
      : (state.phase === "result" && state.winner) || state.phase;
  showHands($("#hands"), state);
  redraw($("#bets"), [state.limits, state.bets], () =>
    Object.entries(state.limits).map(([name, bet]) => betRow(name, bet, state.bets.includes(name))),
  );
  setText($("#small-print"), smallPrint(state));
  showCountdown();
}

function announce({ how, shoe, round }) {
  const which = shoe === view?.state?.shoe ? `Round ${round}` : `Round ${round} of shoe ${shoe}`;
  const what = how === "voided" ? "is void: its result does not stand, and" : "is cancelled:";
  setText($("#announcement"), `${which} ${what} its stakes are returned.`);
  clearTimeout(announcementTimer);
  announcementTimer = setTimeout(() => setText($("#announcement"), ""), ANNOUNCED_MS);
}

function showCountdown() {
  if (view) setText($("#countdown"), secondsToBet(view));
}

const titleOf = (name) =>
  name === "banker_no_commission" ? "No commission" : name.split("_").map(sentence).join(" ");

// Large round sums are shortened, as in 2.5M, but never rounded.
function amount(text) {
  const sum = Number(text);
  const notation = sum >= 100000 && sum % 1000 === 0 ? "compact" : "standard";
  return sum.toLocaleString("en", { notation, maximumFractionDigits: 8 });
}

function betRow(name, { pays, min, max }, open) {
  const best = Math.max(...Object.values(pays).map(Number));
  let limits = "No limit";
  if (min && max) limits = `${amount(min)}\u00a0– ${amount(max)}`;
  else if (min || max) limits = min ? `from ${amount(min)}` : `up to ${amount(max)}`;
  return el(
    "tr",
    { class: open ? null : "closed", "data-bet": name },
    el("th", {}, titleOf(name)),
    el("td", {}, pays.win ? `${pays.win}:1` : `≤ ${best}:1`),
    el("td", {}, open ? limits : "Closed"),
  );
}

// The odds that do not fit in one cell.
function smallPrint({ limits, both_sides }) {
  const wayOf = (way) => ({ six: "a winning 6", natural: "natural" })[way] ?? `by ${way}`;
  const titlesByOdds = new Map();
  for (const [name, { pays }] of Object.entries(limits)) {
    const ways = Object.entries(pays).filter(([way]) => way !== "win");
    const odds = ways
      .map(([way, gain]) => `${wayOf(way)} pays ${gain}:1`.replaceAll(" ", "\u00a0"))
      .join(", ");
    if (odds) titlesByOdds.set(odds, [...(titlesByOdds.get(odds) ?? []), titleOf(name)]);
  }
  const lines = [...titlesByOdds].map(([odds, titles]) => `${titles.join(", ")}: ${odds}.`);
  return [...lines, both_sides ? "" : "Back Player or Banker, not both."].join(" ");
}

function showRoads() {
  if (!roads) return;
  const totals = choices.get("beads") === "totals";
  for (const road of ROADS) {
    const shape = (cell) => SHAPES[road](cell, totals);
    showRoad($(`#${road} > div`), roads[road], shape, asking && roads.ask[asking][road]);
  }
  redraw($("#counts"), roads.counts, () =>
    Object.entries(roads.counts).map(([name, count]) =>
      el(
        "div",
        { class: name.split("_")[0], "data-count": name },
        el("dt", {}, titleOf(name)),
        el("dd", {}, count),
      ),
    ),
  );
  redraw($("#asks"), [roads.ask, asking], () => SIDES.map(askButton));
}

const askButton = (side) =>
  el(
    "button",
    {
      class: side,
      "aria-pressed": String(asking === side),
      onclick: () => ask(asking === side ? null : side),
    },
    `Ask ${sentence(side)}`,
    el(
      "span",
      {},
      DERIVED.map((road) => markIcon(road, roads.ask[side][road])),
    ),
  );

function ask(side) {
  asking = side;
  clearTimeout(askTimer);
  if (side) askTimer = setTimeout(() => ask(null), ASK_MS);
  showRoads();
}

// A button that switches between two values. The first is the default.
function offerChoice(name, values, apply) {
  const other = () => values[choices.get(name) === values[1] ? 0 : 1];
  const show = () => {
    setText($(`#${name}`), `Show ${other()}`);
    apply();
  };
  $(`#${name}`).onclick = () => {
    choices.set(name, other());
    history.replaceState(null, "", `?${choices}`);
    show();
  };
  show();
}

offerChoice(
  "theme",
  ["dark", "light"],
  () => (document.documentElement.dataset.theme = choices.get("theme") ?? "dark"),
);
offerChoice("beads", ["letters", "totals"], showRoads);
const resizes = new ResizeObserver(showRoads);
for (const road of ROADS) resizes.observe($(`#${road} > div`));
setInterval(showCountdown, 100);
whileVisible(
  followPage("live", {
    table(news) {
      view = withClock(news);
      if (view.state) showTable();
    },
    ended: announce,
    roads(news) {
      roads = news;
      ask(null);
    },
  }),
);

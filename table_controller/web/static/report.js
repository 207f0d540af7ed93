// The report page: asks for a period, and lays out what the floor monitor answers.

import { $, el } from "./dom.js";
import { oddsOf, timelineOf } from "./report-charts.js";
import { zoneName } from "./words.js";

/**
 * @typedef {object} Section
 * @property {string} name
 * @property {string} title
 * @property {string[]} columns
 * @property {boolean[]} numeric
 * @property {string[][]} rows
 * @property {number} count Of all its rows, of which the page gets only so many.
 * @property {string | null} if_empty
 *
 * @typedef {object} View
 * @property {string} heading
 * @property {string[]} findings
 * @property {string[][]} totals Each is a name, a figure, and the section that says more.
 * @property {import("./report-charts.js").Slot[]} timeline
 * @property {Section[]} sections
 * @property {import("./report-charts.js").Odds[]} odds
 */

const FIRST_ROWS = matchMedia("(max-width: 50rem)").matches ? 5 : 15;
const FIELDS = ["from", "to", "table", "zone"];
const DAY_MS = 86400000;

const field = (/** @type {string} */ name) => /** @type {HTMLInputElement} */ ($(`[name=${name}]`));
const main = $("main");
let asking = new AbortController();

/** Midnight, so many days from today by the chosen zone's calendar. */
function midnight(/** @type {number} */ days) {
  const today = new Date().toLocaleDateString("sv", { timeZone: field("zone").value });
  return new Date(Date.parse(today) + days * DAY_MS).toISOString().slice(0, 16);
}

const firstOfMonth = (/** @type {string} */ time) => `${time.slice(0, 8)}01T00:00`;
const dayOfMonth = () => Number(midnight(0).slice(8, 10));

/** @type {Record<string, () => string[]>} */
const PERIODS = {
  Today: () => [midnight(0), midnight(1)],
  Yesterday: () => [midnight(-1), midnight(0)],
  "Last 7 days": () => [midnight(-6), midnight(1)],
  "This month": () => [firstOfMonth(midnight(0)), midnight(1)],
  "Last month": () => [firstOfMonth(midnight(-dayOfMonth())), firstOfMonth(midnight(0))],
};

/** The address holds the question, so that a report can be bookmarked and sent on. */
function ask(/** @type {Record<string, string>} */ changes = {}) {
  const chosen = Object.fromEntries(FIELDS.map((name) => [name, field(name).value]));
  history.pushState(null, "", `?${new URLSearchParams({ ...chosen, ...changes })}`);
  show();
}

async function show() {
  const asked = new URLSearchParams(location.search);
  asked.set("zone", asked.get("zone") || zoneName);
  if (!location.search) {
    const [from, to] = PERIODS.Today();
    asked.set("from", from);
    asked.set("to", to);
  }
  fillIn(asked);
  asking.abort();
  asking = new AbortController();
  const { signal } = asking;
  $("#csv").hidden = true;
  main.replaceChildren(el("p", { class: "dim" }, "Counting…"));
  try {
    const response = await fetch(`/report/view?${asked}`, { signal });
    if (response.status === 400) return showRefusal(await response.json(), asked);
    if (!response.ok) return showRefusal({ error: await response.text(), choices: [] }, asked);
    main.replaceChildren(...reportOf(await response.json()));
    $("#csv").setAttribute("href", `/report.csv?${asked}`);
    $("#csv").hidden = false;
  } catch {
    const error = "the floor monitor does not answer. Press Show to try again.";
    if (!signal.aborted) showRefusal({ error, choices: [] }, asked);
  }
}

function fillIn(/** @type {URLSearchParams} */ asked) {
  for (const name of ["from", "to"]) field(name).value = (asked.get(name) ?? "").slice(0, 16);
  for (const name of ["table", "zone"]) {
    const value = asked.get(name) ?? "";
    offer(name, [value]);
    field(name).value = value;
  }
}

/** @param {string} name @param {string[]} values */
function offer(name, values) {
  const known = new Set([...field(name).querySelectorAll("option")].map(({ value }) => value));
  const added = values.filter((value) => !known.has(value));
  field(name).append(...added.map((value) => el("option", { value }, value)));
}

/**
 * A time that the clocks showed twice comes with both of its meanings.
 * @param {{error: string, choices: string[]}} refusal
 * @param {URLSearchParams} asked
 */
function showRefusal({ error, choices }, asked) {
  const buttons = choices.map((time, index) => {
    const from = asked.get("from");
    const name = from && time.startsWith(from) && from !== time ? "from" : "to";
    const onclick = () => ask({ ...Object.fromEntries(asked), [name]: time });
    return el("button", { onclick }, `The ${index ? "second" : "first"} ${time.slice(11, 16)}`);
  });
  const words = choices.length ? `${error.split(". ")[0]}. Which is meant?` : error;
  main.replaceChildren(
    el("p", { class: "finding", role: "alert" }, `No report: ${words}`),
    el("nav", {}, buttons),
  );
}

function reportOf(/** @type {View} */ view) {
  const totals = view.totals.map(([name, value, section]) =>
    el(
      "button",
      { onclick: () => $(`#${section}`)?.scrollIntoView() },
      name,
      el("strong", {}, value),
    ),
  );
  return [
    el("p", { class: "dim" }, view.heading),
    ...view.findings.map((finding) => el("p", { class: "finding" }, finding)),
    el("nav", { id: "totals" }, totals),
    ...timelineOf(view.timeline),
    ...view.sections.map(sectionOf),
    ...oddsOf(view.odds),
  ];
}

function sectionOf(
  /** @type {Section} */ { name, title, columns, numeric, rows, count, if_empty },
) {
  const style = (/** @type {number} */ index) => (numeric[index] ? "number" : null);
  const rowOf = (/** @type {string[]} */ row) =>
    el(
      "tr",
      {},
      row.map((cell, index) =>
        el("td", { class: style(index), "data-label": columns[index] }, cell),
      ),
    );
  const body = el("tbody", {}, rows.slice(0, FIRST_ROWS).map(rowOf));
  const head = columns.map((column, index) => el("th", { class: style(index) }, column));
  const showAll = () => {
    body.append(...rows.slice(FIRST_ROWS).map(rowOf));
    more.replaceWith(count > rows.length ? `The CSV has all ${count.toLocaleString("en")}.` : "");
  };
  const label = `Show ${(rows.length - FIRST_ROWS).toLocaleString("en")} more`;
  const more = el("button", { onclick: showAll }, label);
  return el(
    "section",
    { id: name, class: ["When", "Opened", "Due"].includes(columns[0]) ? "whole-row" : null },
    el("h2", {}, title),
    rows.length
      ? el(
          "table",
          { class: columns.length > 3 && "many" },
          el("thead", {}, el("tr", {}, head)),
          body,
        )
      : el("p", { class: "dim" }, if_empty),
    rows.length > FIRST_ROWS && more,
  );
}

offer("zone", [...new Set([zoneName, "UTC", ...Intl.supportedValuesOf("timeZone")])]);
for (const [label, period] of Object.entries(PERIODS)) {
  const onclick = () => {
    const [from, to] = period();
    ask({ from, to });
  };
  $("#periods").append(el("button", { type: "button", onclick }, label));
}
$("#asked").addEventListener("submit", (event) => {
  event.preventDefault();
  ask();
});
addEventListener("popstate", show);
show();
fetch("/tables")
  .then((response) => response.json())
  .then((tables) => offer("table", tables))
  .catch(() => {}); // the report itself says that the floor does not answer

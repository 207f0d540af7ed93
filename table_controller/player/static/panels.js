// The side panels for chat, the cashier and settings.

import { $, el, redraw, setText } from "../../web/static/dom.js";
import { call } from "../../web/static/session.js";
import { chatRoom } from "./chat.js";
import { money } from "./money.js";
import { reasonOf, sendOnce } from "./requests.js";
import { EXTRA_BETS } from "./spots.js";
import { choose, chosenTable, live, settings } from "./store.js";

/** @typedef {import("./types.js").Panel} Panel */

/**
 * @param {string[]} labels the first is chosen at the start
 * @param {(label: string) => void} onChoice
 */
export function tabs(labels, onChoice) {
  const buttons = labels.map((label, index) => {
    const onclick = () => {
      for (const [at, each] of buttons.entries()) each.ariaSelected = String(at === index);
      onChoice(label);
    };
    return el("button", { role: "tab", "aria-selected": String(!index), onclick }, label);
  });
  return el("div", { class: "tabs", role: "tablist" }, buttons);
}

/** @returns {Panel} */
export function chatPanel() {
  const chat = chatRoom("/chat");
  const about = el("p", { class: "dim" });
  const labels = chosenTable() ? ["Table", "Support"] : ["Support"];
  let [choice] = labels;
  function update() {
    const table = choice === "Table" && chosenTable();
    const room = table ? `table:${table.id}` : `support:${live.me?.name}`;
    const audience = table
      ? `All at ${table.felt?.name}, and its dealer,`
      : "Only you and the staff";
    setText(about, `${audience} can read this.`);
    const whyNot = table && live.me?.is_blocked ? "The staff have blocked you here" : "";
    chat.show(room, live.rooms.get(room) ?? [], room, whyNot);
  }
  const rooms = tabs(labels, (label) => {
    choice = label;
    update();
  });
  return { title: "Chat", node: el("div", { class: "fills" }, rooms, about, chat.node), update };
}

/** @returns {Panel} */
export function cashierPanel() {
  const field = el("input", { name: "amount", inputmode: "decimal", value: 500, required: true });
  const answer = el("p", { role: "status" });
  const rows = el("tbody");

  async function list() {
    /** @type {{ time: number, amount: string }[]} */
    const transfers = await call("GET", "/cashier");
    redraw(rows, transfers, () =>
      transfers.map(({ time, amount }) =>
        el(
          "tr",
          {},
          el("th", {}, Number(amount) > 0 ? "Deposit" : "Withdrawal"),
          el(
            "td",
            {},
            new Date(time).toLocaleString([], { dateStyle: "short", timeStyle: "short" }),
          ),
          el("td", {}, money(amount)),
        ),
      ),
    );
  }

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    const kind = event.submitter?.dataset.kind ?? "deposit";
    const amount = /** @type {HTMLInputElement} */ (field).value
      .replace(/[\s,](?=\d{3})/g, "") // 1,000
      .replace(",", ".") // 2,50
      .trim();
    try {
      if (!/^\d{1,12}(\.\d\d?)?$/.test(amount) || !Number(amount)) {
        throw new Error("Give an amount above zero, with at most two decimals.");
      }
      await sendOnce("/cashier", { kind, amount });
      setText(
        answer,
        `${money(amount)} has been ${kind === "deposit" ? "deposited" : "withdrawn"}.`,
      );
      await list();
    } catch (error) {
      setText(answer, reasonOf(error));
    }
  }

  list().catch((error) => setText(answer, reasonOf(error)));
  const form = el(
    "form",
    { class: "cashier", onsubmit },
    el("label", {}, "Amount", field),
    el("button", { class: "gold", "data-kind": "deposit" }, "Deposit"),
    el("button", { "data-kind": "withdrawal" }, "Withdraw"),
  );
  const about = "This is play money. It costs nothing, and is worth nothing.";
  const node = el("div", {}, el("p", { class: "dim" }, about), form, answer, el("table", {}, rows));
  return { title: "Cashier", node };
}

/** @returns {Panel} */
export function settingsPanel() {
  /**
   * @param {string} label
   * @param {keyof typeof settings} name
   * @param {object} attributes
   */
  const input = (label, name, attributes = { type: "checkbox", role: "switch" }) =>
    el("label", {}, label, el("input", { name, ...attributes }));
  const qualities = ["High", "Medium", "Low"].map((name) =>
    el("option", { value: name.toLowerCase() }, name),
  );
  /** @param {{ target: HTMLInputElement }} event */
  function oninput({ target: { name, type, checked, value } }) {
    if (type === "range") choose({ volume: Number(value), muted: false });
    else choose({ [name]: type === "checkbox" ? checked : value });
  }
  async function signOut() {
    await call("DELETE", "/player");
    sessionStorage.clear();
    location.reload();
  }
  const node = el(
    "div",
    { class: "settings", oninput },
    el("h3", {}, "Game"),
    input("No Commission", "noCommission"),
    input("Statistics", "statistics"),
    input("Dark scoreboards", "darkRoads"),
    input("Extra side bets", "extraBets"),
    el("h3", {}, "Video"),
    input("Video", "video"),
    el("label", {}, "Quality", el("select", { name: "quality" }, qualities)),
    input("Classic view", "classic"),
    el("h3", {}, "Sound"),
    input("Mute", "muted"),
    input("Volume", "volume", { type: "range", min: 0, max: 1, step: 0.05 }),
    input("Video sound", "videoSound"),
    input("Effects", "effects"),
    input("Dealer's voice", "voice"),
    input("Subtitles", "subtitles"),
    el("button", { class: "quiet", onclick: signOut }, `Sign out ${live.me?.name ?? ""}`),
  );
  function update() {
    const isHeld = live.me?.unfinished.some(({ stakes }) => EXTRA_BETS.some((bet) => stakes[bet]));
    const shown = { ...settings, extraBets: settings.extraBets || Boolean(isHeld) };
    for (const [name, value] of Object.entries(shown)) {
      const control = /** @type {HTMLInputElement | null} */ ($(`[name=${name}]`, node));
      if (control && typeof value === "boolean") control.checked = value;
      else if (control && control.value !== String(value)) control.value = String(value);
    }
    $("[name=extraBets]", node).toggleAttribute("disabled", Boolean(isHeld));
  }
  return { title: "Settings", node, update };
}

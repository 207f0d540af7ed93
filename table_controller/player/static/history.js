// The player's rounds, each of which opens into its cards and bets.

import { titleOf } from "../../web/static/bets.js";
import { SIDES, smallHand } from "../../web/static/cards.js";
import { say } from "../../web/static/catalogue.js";
import { isAbove, minus } from "../../web/static/decimals.js";
import { button, el, setText } from "../../web/static/dom.js";
import { call } from "../../web/static/session.js";
import { money, totalOf } from "./money.js";
import { tableRow, tabs } from "./panels.js";
import { reasonOf } from "./requests.js";
import { live } from "./store.js";
import { lateKey } from "./wallet.js";

/** @typedef {import("./types.js").PastTicket} PastTicket */

/** @returns {import("./types.js").Panel} */
export function historyPanel() {
  const list = el("div", { class: "tickets" });
  const foot = el("p", { class: "dim" });
  let [day, loads, version] = ["today", 0, live.me?.version];

  async function load(before = "") {
    const [midnight, own] = [new Date().setHours(0, 0, 0, 0), ++loads];
    const [since, until] = day === "today" ? [midnight, 2 ** 52] : [0, midnight];
    try {
      /** @type {{ tickets: PastTicket[], has_more: boolean }} */
      const { tickets, has_more } = await call("POST", "/history", { since, until, before });
      if (own !== loads) return;
      if (!before) list.replaceChildren();
      list.append(...tickets.map(ticketRow));
      const more = () => load(tickets.at(-1)?.round_id);
      setText(foot, list.children.length ? "" : say("play.history.empty"));
      if (has_more) foot.append(button(say("play.history.earlier"), more, "quiet"));
      list.dataset.paged = before;
    } catch (error) {
      setText(foot, reasonOf(error));
    }
  }

  const days = tabs(["today", "older"], (chosen) => {
    day = chosen;
    load();
  });
  load();
  return {
    name: "history",
    node: el("div", {}, days, list, foot),
    update() {
      // It waits while the player reads a round, or has gone further back.
      if (version === live.me?.version || list.dataset.paged || list.querySelector("[open]"))
        return;
      version = live.me?.version;
      load();
    },
  };
}

/** @param {PastTicket} ticket */
function ticketRow(ticket) {
  const { ending, stakes, paid, winner } = ticket;
  const staked = totalOf(stakes);
  const net = ending === "result" ? minus(totalOf(paid), staked) : "0";
  const time = new Date(ticket.ended_at ?? ticket.placed_at);
  const how = ending ?? "waiting";
  const verdict = say(how === "result" ? `wins.${winner}` : `play.history.ending.${how}`);
  const gain = `${isAbove(net) ? "+" : ""}${money(net)}`;
  /** @param {string} bet */
  const paidOn = (bet) => (ending === "result" ? (paid[bet] ?? "0") : stakes[bet]);
  return el(
    "details",
    {},
    el(
      "summary",
      {},
      el("b", {}, ticket.table_name),
      el(
        "strong",
        { class: isAbove(net) ? "gain" : null },
        ending === "result" ? gain : say(`play.history.summary.${how}`),
      ),
      el("time", {}, time.toLocaleString([], { dateStyle: "medium", timeStyle: "medium" })),
      el("span", {}, say("play.history.staked", { sum: money(staked) })),
    ),
    el("h3", { class: ending === "result" ? winner : null }, verdict),
    el(
      "div",
      { class: "felt" },
      SIDES.map((side) => ticket[side] && smallHand(side, ticket[side])),
    ),
    el(
      "table",
      {},
      el("thead", {}, tableRow(["bet", "stake", "paid"].map((head) => say(`play.column.${head}`)))),
      Object.entries(stakes).map(([bet, stake]) =>
        tableRow([
          titleOf(bet, ticket.limits[bet]),
          money(stake),
          ending ? money(paidOn(bet)) : "",
        ]),
      ),
    ),
    Object.keys(ticket.late).length > 0 &&
      el("p", {}, say(`play.history.${lateKey(ticket)}`, { late: money(totalOf(ticket.late)) })),
    el("p", { class: "dim" }, say("play.history.round_id", ticket)),
  );
}

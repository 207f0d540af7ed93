// The player's rounds, each of which opens into its cards and bets.

import { titleOf } from "../../web/static/bets.js";
import { SIDES, smallHand } from "../../web/static/cards.js";
import { button, el, setText } from "../../web/static/dom.js";
import { call } from "../../web/static/session.js";
import { WINS } from "../../web/static/words.js";
import { money, sumOf, totalOf } from "./money.js";
import { tabs } from "./panels.js";
import { reasonOf } from "./requests.js";
import { live } from "./store.js";
import { lateWords } from "./wallet.js";

/** @typedef {import("./types.js").PastTicket} PastTicket */

/** @returns {import("./types.js").Panel} */
export function historyPanel() {
  const list = el("div", { class: "tickets" });
  const foot = el("p", { class: "dim" });
  let [day, loads, version] = ["Today", 0, live.me?.version];

  async function load(before = "") {
    const [midnight, own] = [new Date().setHours(0, 0, 0, 0), ++loads];
    const [since, until] = day === "Today" ? [midnight, 2 ** 52] : [0, midnight];
    try {
      /** @type {{ tickets: PastTicket[], has_more: boolean }} */
      const { tickets, has_more } = await call("POST", "/history", { since, until, before });
      if (own !== loads) return;
      if (!before) list.replaceChildren();
      list.append(...tickets.map(ticketRow));
      const more = () => load(tickets.at(-1)?.round_id);
      setText(foot, list.children.length ? "" : "There are no rounds here.");
      if (has_more) foot.append(button("Earlier rounds", more, "quiet"));
      list.dataset.paged = before;
    } catch (error) {
      setText(foot, reasonOf(error));
    }
  }

  const days = tabs(["Today", "Older"], (chosen) => {
    day = chosen;
    load();
  });
  load();
  return {
    title: "History",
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
  const net = ending === "result" ? sumOf([totalOf(paid), -staked]) : 0;
  const time = new Date(ticket.ended_at ?? ticket.placed_at);
  const verdict = {
    result: WINS[winner ?? ""],
    cancelled: "Cancelled: stakes returned",
    voided: "Void: winnings taken back, stakes returned",
    waiting: "Not ended yet",
  }[ending ?? "waiting"];
  const gain = `${net > 0 ? "+" : ""}${money(net)}`;
  /** @param {string} bet */
  const paidOn = (bet) => (ending === "result" ? (paid[bet] ?? 0) : stakes[bet]);
  /** @param {string[]} cells */
  const row = ([first, ...rest]) =>
    el(
      "tr",
      {},
      el("th", {}, first),
      rest.map((cell) => el("td", {}, cell)),
    );
  return el(
    "details",
    {},
    el(
      "summary",
      {},
      el("b", {}, ticket.table_name),
      el(
        "strong",
        { class: net > 0 ? "gain" : null },
        ending === "result" ? gain : verdict.split(":")[0],
      ),
      el("time", {}, time.toLocaleString([], { dateStyle: "medium", timeStyle: "medium" })),
      el("span", {}, `Bet ${money(staked)}`),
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
      el("thead", {}, row(["Bet", "Stake", "Paid"])),
      Object.entries(stakes).map(([bet, stake]) =>
        row([titleOf(bet), money(stake), ending ? money(paidOn(bet)) : ""]),
      ),
    ),
    Object.keys(ticket.late).length > 0 &&
      el("p", {}, `A card came out early, so ${lateWords(ticket)}.`),
    el("p", { class: "dim" }, `Round id ${ticket.round_id}`),
  );
}

// The balance, the chips, and what the player must be told of their money.

import { $, button, el, redraw, setText } from "../../web/static/dom.js";
import { call } from "../../web/static/session.js";
import { CHIPS, chipInHand } from "./betting.js";
import { money, sumOf, totalOf } from "./money.js";
import { chipFace } from "./spots.js";
import { choose, live, seats } from "./store.js";

/** @param {import("./types.js").Ticket} ticket */
export const lateWords = ({ stakes, late }) =>
  totalOf(stakes) || totalOf(late) <= 0
    ? "your last changes did not count"
    : `your bets of ${money(totalOf(late))} are returned`;

/** @param {import("./types.js").Me["news"][number]} news */
function wordsFor({ kind, ticket }) {
  const round = `${ticket.round ? `Round ${ticket.round}` : "A round"} at ${ticket.table_name}`;
  const stakes = `your stakes of ${money(totalOf(ticket.stakes))} are returned`;
  if (kind === "cancelled") return `${round} was cancelled, and ${stakes}.`;
  if (kind === "late") return `${round} had an early card, so ${lateWords(ticket)}.`;
  const paid = totalOf(ticket.paid);
  const takenBack = paid ? `the ${money(paid)} that it paid is taken back, and ` : "";
  return `${round} is void: ${takenBack}${stakes}.`;
}

/**
 * @param {import("./types.js").Me} me
 * @param {boolean} inLobby
 */
export function showWallet(me, inLobby) {
  setText($("#balance"), money(me.balance));
  setText($("#total-bet"), money(sumOf(me.unfinished.map(({ stakes }) => totalOf(stakes)))));
  const [inHand, covered] = [chipInHand(), CHIPS.filter((chip) => chip <= Number(me.balance))];
  $("#chips").hidden = inLobby;
  redraw($("#chips"), [inHand, covered], () =>
    CHIPS.map((chip) => {
      const attributes = {
        "aria-label": `Chip ${chip}`,
        "aria-pressed": String(chip === inHand),
        disabled: !covered.includes(chip),
        onclick: () => choose({ chip }),
      };
      return el("button", attributes, chipFace(chip));
    }),
  );

  const read = () => call("DELETE", "/news", { number: me.news[0].number }).catch(() => {});
  redraw($("#news"), me.news, () =>
    me.news.length ? [el("span", {}, me.news.map(wordsFor).join(" ")), button("OK", read)] : null,
  );

  const outOfSight = me.unfinished
    .filter(({ table, round_id, stakes }) => {
      const isShown =
        seats.tables.includes(table) && live.tables.get(table)?.felt?.round_id === round_id;
      return totalOf(stakes) > 0 && (inLobby || !isShown);
    })
    .map(({ table_name, stakes }) => `${money(totalOf(stakes))} at ${table_name}`);
  setText($("#waiting"), outOfSight.length ? `Waiting for a result: ${outOfSight.join(", ")}` : "");
}

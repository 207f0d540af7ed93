// An event as one line for people.

import { cardName } from "./cards.js";
import { el } from "./dom.js";
import { changeReason, WINS, incidentName, localTime, sentence } from "./words.js";

const plain = (name) => sentence(name).toLowerCase();

// It says what happened; the rest is advice. The full stop of an initial does not end it.
const firstSentence = (message) => message.split(/(?<=(?<!\b[A-Z])\.) /)[0].replaceAll("`", "");

const LINES = {
  "shoe.started": (data) => `Shoe ${data.shoe} started${data.new_cards ? ", with new cards" : ""}`,
  "shoe.ended": (data) => `Shoe ${data.shoe} ended: ${plain(data.reason)}`,
  "shoe.burned": (data) =>
    data.card
      ? `Burn: ${cardName(data.card)} and ${data.count} more`
      : `Burn: ${data.count} face down`,
  "shoe.cut_card": (data) => `Cutting card: round ${data.last_round} is the last`,
  "round.opened": (data) =>
    `Round ${data.round} opened${data.dealer ? `, dealer ${data.dealer}` : ""}`,
  "round.last_bets": () => "Last bets",
  "round.bets_closed": () => "Bets closed",
  "card.dealt": (data) =>
    `${cardName(data.card)} to ${sentence(data.hand)}${data.entered_by ? `, entered by ${data.entered_by}` : ""}`,
  "card.withdrawn": (data) => `${sentence(data.hand)}’s card ${data.position} taken back`,
  "round.doubted": (data) => `The dealer is asked to confirm: ${data.doubts.map(plain).join(", ")}`,
  "witness.reported": (data) =>
    `Witness ${data.device} ${data.verdict === "unsure" ? "is unsure" : plain(data.verdict)}`,
  "round.result": (data) =>
    `${WINS[data.winner]}: Player ${data.player.total}, Banker ${data.banker.total}` +
    (data.checked_by?.length ? `, checked by ${data.checked_by.join(" and ")}` : ""),
  "round.cancelled": (data) => `Round ${data.round} cancelled by ${data.by}: ${plain(data.reason)}`,
  "round.voided": (data) => `Round ${data.round} of shoe ${data.shoe} voided by ${data.by}`,
  "incident.opened": (data) => `${incidentName(data.kind)}. ${firstSentence(data.message)}`,
  "incident.closed": (data) =>
    `${incidentName(data.kind)}: closed by ${data.by} (${data.resolution})`,
  "scan.rejected": (data) =>
    `Scan rejected: ${plain(data.reason)}${data.device ? ` (${data.device})` : ""}`,
  "cards.dropped": (data) => `Cards on the floor: ${data.count}`,
  "cards.change_due": (data) => `New cards are due: ${changeReason(data.reason)}`,
  "dealer.changed": (data) => `Dealer ${data.dealer} takes over`,
  "device.connected": (data) => `${data.device} connected`,
  "device.disconnected": (data) => `${data.device} disconnected: ${data.reason}`,
  "command.refused": (data) => `“${data.command}” from ${data.by} refused: ${data.reason}`,
};
const STANDS_OUT = /^incident\.opened|rejected|refused|cancelled|voided|disconnected|change_due|doubted/;

export function eventLine({ type, time, data }) {
  const ms = Date.parse(time);
  const odd = STANDS_OUT.test(type) || (type === "witness.reported" && data.verdict !== "agrees");
  const style = type === "round.result" ? "result" : odd && "odd";
  return el(
    "li",
    { class: style, "data-type": type },
    el("time", { title: time }, Number.isNaN(ms) ? "" : localTime(ms).slice(11)),
    el("span", {}, Object.hasOwn(LINES, type) ? LINES[type](data) : sentence(type)),
  );
}

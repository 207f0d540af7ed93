// An event as one line for people.

import { cardName } from "./cards.js";
import { el } from "./dom.js";
import { firstSentence, labelOf, plainly } from "./labels.js";
import { changeReason, WINS, incidentName, localTime, sentence } from "./words.js";

const plain = (name) => sentence(name).toLowerCase();

const ofSet = ({ set }) => (set ? ` (set ${set})` : "");

const LINES = {
  "shoe.started": (data) =>
    `Shoe ${data.shoe} started${ofSet(data)}${data.new_cards ? ", with new cards" : ""}` +
    (data.shuffler ? `, shuffled by ${data.shuffler}` : ""),
  "shoe.suspect": (data) => `Shoe ${data.shoe} is suspect: ${plain(data.reason)}`,
  "cards.changed": (data) =>
    `New cards are in${ofSet(data)}` +
    (data.reasons.length ? `, as ${data.reasons.map(changeReason).join(" and ")}` : ""),
  "note.added": (data) => `Note by ${data.by}: ${data.text}`,
  "round.rescanned": (data) => `Rescan, by ${data.by}`,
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
  "round.voided": (data) =>
    `Round ${data.round} of shoe ${data.shoe} voided by ${data.by}${data.note ? `: ${data.note}` : ""}`,
  "incident.opened": (data) => `${incidentName(data.kind)}. ${plainly(firstSentence(data.message))}`,
  "incident.closed": (data) =>
    `${incidentName(data.kind)}: closed by ${data.by} (${labelOf(data.resolution)})`,
  "scan.rejected": (data) =>
    `Scan rejected: ${plain(data.reason)}${data.device ? ` (${data.device})` : ""}`,
  "cards.dropped": (data) => `Cards on the floor: ${data.count}`,
  "cards.change_due": (data) => `New cards are due${ofSet(data)}: ${changeReason(data.reason)}`,
  "dealer.changed": (data) => `Dealer ${data.dealer} takes over`,
  "device.connected": (data) => `${data.device} connected`,
  "device.disconnected": (data) => `${data.device} disconnected: ${data.reason}`,
  "command.refused": (data) =>
    `“${labelOf(data.command)}” from ${data.by} refused: ${plainly(data.reason)}`,
};
const STANDS_OUT = /^incident\.opened|rejected|refused|cancelled|voided|disconnected|change_due|doubted|suspect/;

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

// The staff's page: each table's chat, the support rooms, deleting and blocking.

import { say } from "../../web/static/catalogue.js";
import { $, button, el, redraw, setText, toast } from "../../web/static/dom.js";
import "../../web/static/language-choice.js";
import { onLanguage } from "../../web/static/language.js";
import { follow } from "../../web/static/live.js";
import { call, isManager, refreshSession, showSessionIn } from "../../web/static/session.js";
import { chatRoom } from "./chat.js";
import { money } from "./money.js";
import { reasonOf } from "./requests.js";

/** @typedef {import("./types.js").Line} Line */

const WAITING_MS = 3000;

/** @type {{ tables: { id: string, name: string, last: Line[] }[], support: Line[], blocked: string[] }} */
let rooms = { tables: [], support: [], blocked: [] };
/** @type {Line[]} */
let lines = [];
/** @type {string | null} */
let followed = null;
let stop = () => {};

// The room is in the address, so that a dealer's screen can be started at it.
const roomShown = () => location.hash.slice(1).replace(/(%[0-9A-F]{2})+/gi, decodeURIComponent);

/** @type {typeof call<void>} */
const act = (...request) =>
  call(...request).then(
    () => {},
    (error) => void toast(reasonOf(error), "bad"),
  );

/** @param {string} name */
function blockButton(name) {
  const is_blocked = !rooms.blocked.includes(name);
  const block = () => act("POST", "/staff/block", { name, is_blocked });
  return button(
    say(is_blocked ? "play.staff.block" : "play.staff.unblock", { name }),
    block,
    "quiet",
  );
}

const chat = chatRoom("/staff/chat", ({ number, name, is_staff }) =>
  el(
    "span",
    { class: "actions" },
    button(say("play.staff.delete"), () => act("DELETE", "/staff/chat", { number }), "quiet"),
    !is_staff && blockButton(name),
  ),
);

/**
 * @param {string} room
 * @param {string} name
 * @param {Line} [last]
 */
const link = (room, name, last) =>
  el(
    "a",
    {
      href: `#${room}`,
      class: last && !last.is_staff ? "unread" : null,
      "aria-current": room === roomShown(),
    },
    el("b", {}, name),
    el("bdi", {}, last?.text),
  );

function show() {
  const room = roomShown();
  const { tables, support, blocked } = rooms;
  redraw($("#rooms"), [rooms, room], () => [
    el("h3", {}, say("play.staff.tables")),
    tables.map(({ id, name, last }) => link(`table:${id}`, name, last[0])),
    el("h3", {}, say("play.staff.support")),
    support.map((last) => link(last.room, last.room.replace("support:", ""), last)),
    !support.length && el("p", { class: "dim" }, say("play.staff.nobody")),
    blocked.length > 0 && [el("h3", {}, say("play.staff.blocked")), ...blocked.map(blockButton)],
  ]);
  const table = tables.find(({ id }) => room === `table:${id}`);
  const [, name] = room.split("support:");
  const prompt = table || name ? "" : say("play.staff.choose");
  const title = name ? say("play.staff.support_of", { name }) : prompt;
  setText($("#room h2"), table?.name ?? title);
  chat.show(room, lines, [room, blocked], prompt);
}

function stayConnected() {
  const room = isManager() ? roomShown() : null;
  $("main").hidden = room === null;
  $("#locked").hidden = room !== null;
  $("#lost").hidden ||= room === null;
  if (room === followed) return;
  stop();
  [followed, lines] = [room, []];
  if (room === null) return;
  show(); // at once, or what is written before the room's news comes would go to the last room
  stop = follow(`/staff/live?${new URLSearchParams({ room })}`, {
    /** @param {typeof rooms} news */
    rooms(news) {
      rooms = news;
    },
    /** @param {{ lines: Line[] }} news */
    chat(news) {
      lines = news.lines;
    },
    signed_out: refreshSession,
    connected: () => Object.assign($("#lost"), { hidden: true }),
    lost() {
      $("#lost").hidden = false;
      refreshSession();
    },
    told: show,
  });
  showWaitingStakes();
}

async function showWaitingStakes() {
  /** @type {{ round_id: string, staked: string, held?: object }[]} */
  const rounds = isManager() ? await call("GET", "/staff/waiting").catch(() => []) : [];
  const all = rounds.map((round) => ({ ...round, sum: money(round.staked) }));
  const stakes = all.filter(({ held }) => !held).map((round) => say("play.staff.stake_on", round));
  const lines = all.filter(({ held }) => held).map((round) => say("play.staff.held", round));
  if (stakes.length) lines.push(say("play.staff.waiting", { stakes }));
  setText($("#waiting"), lines.join(" "));
}

$("#room").append(chat.node);
showSessionIn($("#session"));
// The corner is drawn again whenever somebody signs in or out.
new MutationObserver(stayConnected).observe($("#session"), { childList: true });
onLanguage(show);
addEventListener("hashchange", stayConnected);
setInterval(showWaitingStakes, WAITING_MS);
refreshSession();

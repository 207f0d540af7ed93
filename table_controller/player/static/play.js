// The player's window: the menu, the lobby, up to four seats, and one side panel.

import { say } from "../../web/static/catalogue.js";
import { $, setText, toast } from "../../web/static/dom.js";
import { call } from "../../web/static/session.js";
import { stayConnected } from "./connection.js";
import { enter } from "./entrance.js";
import { helpPanel, limitsPanel } from "./help.js";
import { historyPanel } from "./history.js";
import { iconButton } from "./icons.js";
import { showLobby } from "./lobby.js";
import { cashierPanel, chatPanel, settingsPanel } from "./panels.js";
import { reasonOf } from "./requests.js";
import { seatAt } from "./seat.js";
import {
  changed,
  changes,
  choose,
  chosenTable,
  keepSeats,
  live,
  seats,
  settings,
} from "./store.js";
import { showWallet } from "./wallet.js";

const MOST_SEATS = 4;
const TICK_MS = 100;

/** @type {Map<string, ReturnType<typeof seatAt>>} */
const seated = new Map();
/** @type {"changing" | "adding" | null} what a choice in the lobby does */
let browsing = null;
/** @type {import("./types.js").Panel | null} */
let panel = null;
/** @type {Map<string, number>} each room's last line that the player has seen */
const linesRead = new Map();

const inLobby = () => Boolean(browsing) || !seats.tables.length;

/** @param {"changing" | "adding" | null} purpose */
function browse(purpose) {
  browsing = purpose;
  openPanel(null);
}

/** @param {(() => import("./types.js").Panel) | null} make */
function openPanel(make) {
  const next = make?.() ?? null;
  panel = next?.name === panel?.name ? null : next;
  setText($("aside h2"), panel && say(`play.panel.${panel.name}`));
  $("#panel").replaceChildren(panel?.node ?? "");
  $("aside").hidden = !panel;
  changed();
}

/** @param {string} table */
async function join(table) {
  try {
    await call("POST", "/seat", { page: seats.page, table });
  } catch (error) {
    return toast(reasonOf(error), "bad");
  }
  const kept = seats.tables.filter((id) => browsing === "adding" || id !== chosenTable()?.id);
  if (!seats.tables.includes(table)) keepSeats([...kept, table].slice(-MOST_SEATS));
  live.chosen = table;
  browse(null);
}

/** @param {string} table */
function leave(table) {
  keepSeats(seats.tables.filter((id) => id !== table));
  changed();
}

function showSeats() {
  for (const table of live.me?.lost_seats.splice(0) ?? []) {
    toast(say("play.seat.taken"), "bad");
    keepSeats(seats.tables.filter((id) => id !== table));
  }
  for (const [table, seat] of seated) {
    if (!seats.tables.includes(table) && seated.delete(table)) seat.remove();
  }
  for (const table of seats.tables.filter((id) => !seated.has(id))) {
    const actions = { leave: () => leave(table), showLimits: () => openPanel(limitsPanel) };
    const seat = seatAt(table, actions);
    seated.set(table, seat);
    $("#seats").append(seat.node);
  }
  $("#seats").dataset.count = String(seated.size);
  for (const seat of seated.values()) seat.show(!inLobby());
}

function hasUnreadLines() {
  const rooms = [`support:${live.me?.name}`, `table:${chosenTable()?.id}`];
  return rooms.filter((room) => {
    const last = live.rooms.get(room)?.at(-1)?.number ?? 0;
    if (live.rooms.has(room) && (panel?.name === "chat" || !linesRead.has(room))) {
      linesRead.set(room, last);
    }
    return last > (linesRead.get(room) ?? 0);
  }).length;
}

function show() {
  showSeats();
  stayConnected(inLobby());
  $("#lobby").hidden = !inLobby();
  $("#seats").hidden = inLobby();
  $("#return").hidden = !seats.tables.length;
  $("#no-tables").hidden = live.tables.size > 0 || !live.isConnected;
  $("#lost").hidden = !live.isLost;
  $("[data-icon=add]").toggleAttribute("disabled", !seated.size || seated.size >= MOST_SEATS);
  $("[data-icon=muted]").hidden = !settings.muted;
  $("[data-icon=sound]").hidden = settings.muted;
  $("[data-icon=chat]").classList.toggle("unread", hasUnreadLines() > 0);
  setText($("#lobby h2"), say(browsing === "adding" ? "play.lobby.add" : "play.lobby.choose"));
  if (inLobby()) showLobby($("#tiles"), join);
  if (live.me) showWallet(live.me, inLobby());
  panel?.update?.();
}

const toggleFullScreen = () =>
  document.fullscreenElement ? document.exitFullscreen() : document.body.requestFullscreen();

await enter();
$("nav").append(
  iconButton("lobby", () => browse("changing")),
  iconButton("add", () => browse("adding")),
  iconButton("chat", () => openPanel(chatPanel)),
  iconButton("history", () => openPanel(historyPanel)),
  iconButton("cashier", () => openPanel(cashierPanel)),
  iconButton("muted", () => choose({ muted: false })),
  iconButton("sound", () => choose({ muted: true })),
  iconButton("settings", () => openPanel(settingsPanel)),
  iconButton("help", () => openPanel(helpPanel)),
  iconButton("screen", toggleFullScreen),
);
$("[data-icon=screen]").hidden = !document.fullscreenEnabled;
$("aside header").append(iconButton("close", () => openPanel(null)));
$("#return").onclick = () => browse(null);
addEventListener("keydown", ({ key }) => {
  if (key === "Escape" && document.fullscreenElement) document.exitFullscreen();
  else if (key === "Escape") openPanel(null);
});
$("#casino").hidden = false;
changes.addEventListener("change", show);
document.addEventListener("visibilitychange", show);
setInterval(show, TICK_MS);
show();

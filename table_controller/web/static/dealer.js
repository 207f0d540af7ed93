// The dealer display: one large instruction, both hands, and the dealer's buttons.

import { showHands } from "./cards.js";
import {
  advice,
  remediesOf,
  confirmed,
  give,
  remedy,
  remedyButtons,
  targetOf,
} from "./commands.js";
import { $, button, dialog, el, redraw, setText, toast } from "./dom.js";
import { isWitness, markCards, questions, readings, witnessChip } from "./evidence.js";
import { followPage, secondsToBet, whileVisible, withClock } from "./live.js";
import { refreshSession, showSessionIn } from "./session.js";
import { offerSound, play } from "./sound.js";
import { changeReason, closingNotice, incidentName, phaseOf, placeOf } from "./words.js";

// A command -> its button and, where a slip would be costly, what to confirm.
const BUTTONS = {
  round: ["Open round"],
  shoe: ["Start shoe", "The cards have been shuffled, and a new shoe begins."],
  "shoe new-cards": ["New cards are in", "All the cards have been changed, and a new shoe begins."],
  confirm: ["Confirm"],
  rescan: ["Rescan"],
  defective: ["Will not scan"],
  cut: ["Cutting card", "The cutting card has come out, and the shoe is about to end."],
  pause: ["Call manager"],
  close: ["Close table"],
  open: ["Open table"],
  dropped: ["Cards dropped"],
  dealer: ["Change dealer"],
  "video-lost": ["Video lost", "The video stream was unavailable, so the cards must be changed."],
};
// These keep their places, so that a hand finds them without looking.
const ALWAYS_SHOWN = ["confirm", "rescan", "defective", "cut", "pause"];
const UNDER_MORE = Object.keys(BUTTONS).filter((name) => !["round", ...ALWAYS_SHOWN].includes(name));
// Rounds go by while a dialog is open, and these mean the same in the next one.
const IN_ANY_ROUND = ["cut", "close", "dropped", "dealer", "video-lost"];
const REJECTIONS = {
  no_read: "Not read",
  unknown_code: "Not a card of this table",
  repeat: "The same card again: not dealt",
  paused: "The table is held: not dealt",
};

const SAY_THE_PHASE = ["betting", "last_bets", "closed", "announce"];
const LAST_HAND = "LAST HAND OF THE SHOE";

let view = null;

function show() {
  const { state, fault } = view;
  document.title = `${state.name}: dealer display`;
  setText($("#name"), state.name);
  setText($("#place"), placeOf(state));
  setText($("#dealer"), state.dealer && `Dealer ${state.dealer}`);
  redraw($("#devices"), [state.devices, state.witnesses], () =>
    Object.entries(state.devices).map(([name, up]) =>
      isWitness(state, name)
        ? witnessChip(name, up)
        : el("span", { class: up ? "chip up" : "chip down" }, up ? `✓ ${name}` : `✕ ${name} lost`),
    ),
  );
  const instruction = instructionOf(view);
  $("#banner").dataset.mood = moodOf(view);
  $("#banner").dataset.long = instruction.length > 22 || instruction === LAST_HAND;
  const phase = fault || state.incident ? "Table held" : phaseOf(state);
  const saidTwice = instruction === state.instruction && SAY_THE_PHASE.includes(state.prompt);
  const calm = instruction === state.instruction && state.prompt === "wait_for_witness";
  setText($("#phase"), calm ? "One moment" : saidTwice ? "" : phase);
  setText($("#instruction"), instruction);
  showHands($("#hands"), state);
  showEvidence(view);
  showReminders(state, instruction);
  const target = { ...targetOf("command", state), picture: "picture" };
  showIncident(view, target);
  showButtons(state, target);
  showCountdown();
}

function showEvidence({ state, fault }) {
  const asked = fault || state.incident ? [] : state.questions;
  $("#banner").dataset.asks = asked.length > 0;
  redraw($("#questions"), asked, () => questions(asked));
  markCards($("#hands"), asked);
  const differ = state.incident?.witnesses.length > 0;
  $("#hands").hidden = differ;
  $("#evidence").hidden = !differ;
  redraw($("#readings"), [state.incident, state.player, state.banker], () => readings(state));
  $("#buttons").dataset.due = !fault && state.prompt === "rescan" ? "rescan" : "";
}

// While the last hand's bets are open, announcing it is what the dealer has to do.
function instructionOf({ state, fault }) {
  if (fault) return "STOP DEALING";
  const betting = ["betting", "last_bets"].includes(state.prompt);
  return state.last_hand && betting ? LAST_HAND : state.instruction;
}

function moodOf({ state, fault }) {
  if (fault || state.incident) return "held";
  if (state.prompt === "wait_for_witness") return "calm";
  if (state.phase === "dealing" && state.next) {
    return state.prompt === "deal" ? state.next : "notice";
  }
  if (state.phase === "shuffling" && state.card_change_due) return "notice";
  return state.phase;
}

function showCountdown() {
  if (view) setText($("#countdown"), secondsToBet(view));
}

function showReminders(state, instruction) {
  const { last_hand, card_change_due } = state;
  const reminders = [
    last_hand && LAST_HAND,
    closingNotice(state),
    card_change_due && `New cards are due: ${changeReason(card_change_due)}`,
  ].filter((text) => text && text !== instruction);
  redraw($("#reminders"), reminders, () => reminders.map((text) => el("p", {}, text)));
}

function showIncident({ state, fault }, target) {
  const { incident } = state;
  $("#incident").hidden = !(incident || fault);
  redraw($("#incident"), [incident, state.winner, fault, target], () => {
    if (fault || !incident) return el("p", {}, fault);
    const remedies = remediesOf(state).filter((name) => !(name in BUTTONS));
    return [
      el("p", {}, el("b", {}, `${incidentName(incident.kind)}. `), advice(incident.message)),
      el("div", {}, el("span", {}, "Manager"), remedyButtons(target, remedies)),
    ];
  });
}

function showButtons({ commands, phase }, target) {
  const commandButton = (name, onclick) =>
    el(
      "button",
      { disabled: !commands.includes(name), "data-command": name, onclick },
      BUTTONS[name][0],
    );
  const starts = { closed: ["open"], shuffling: ["shoe", "shoe new-cards"] }[phase] ?? [];
  const goOn = starts.find((name) => commands.includes(name)) ?? "round";
  const more = async () => {
    const chosen = await dialog("More commands", (close) => [
      el(
        "div",
        { class: "choices" },
        UNDER_MORE.map((name) => commandButton(name, () => close(name))),
      ),
      el("h3", {}, "Manager"),
      el(
        "div",
        { class: "choices" },
        remedyButtons(target, ["undo", "cancel", "end-shoe"], (_, name) => close(name)),
      ),
    ]);
    if (chosen) await (chosen in BUTTONS ? press(target, chosen) : remedy(target, chosen));
  };
  redraw($("#buttons"), [commands, goOn, target], () => [
    [goOn, ...ALWAYS_SHOWN].map((name) => commandButton(name, () => press(target, name))),
    button("More…", more),
  ]);
}

async function press(target, name) {
  const [label, meaning] = BUTTONS[name];
  if (meaning && !(await confirmed(target.title, label, meaning))) return;
  const ask = { dropped: askCount, dealer: askDealer }[name];
  const argument = ask ? await ask() : "";
  const now = IN_ANY_ROUND.includes(name) ? targetOf(target.url, view.state) : target;
  if (argument !== null) await give(now, `${name} ${argument}`.trim());
}

const askCount = () =>
  dialog("How many more cards fell to the floor?", (close) =>
    el(
      "div",
      { class: "choices" },
      [1, 2, 3, 4, 5, 6].map((count) => button(count, () => close(count))),
    ),
  );

const askDealer = () =>
  dialog("Who deals from now on?", (close) => {
    const input = el("input", { required: true, maxlength: 64, autofocus: true });
    const onsubmit = (event) => {
      event.preventDefault();
      close(input.value);
    };
    const save = el("button", { class: "primary" }, "Change dealer");
    return el("form", { onsubmit }, el("label", {}, "Name or badge number", input), save);
  });

function rejected(reason) {
  play(reason === "repeat" ? "repeat" : "rejected");
  toast(REJECTIONS[reason] ?? reason, reason === "repeat" ? "" : "bad", 2000);
}

showSessionIn($("#session"));
offerSound($("#sound"));
setInterval(showCountdown, 100);
whileVisible(
  followPage("live", {
    connected: refreshSession,
    rejected,
    table(news) {
      const before = view?.state.incident?.incident;
      view = withClock(news);
      if (view.state.incident && view.state.incident.incident !== before) play("alarm");
      show();
    },
  }),
);

// The dealer display: one large instruction, both hands, and the dealer's buttons.

import { EXPIRING, askCount, askName, askSet } from "./asking.js";
import { showHands } from "./cards.js";
import { confirmed, give, remedy, remedyButtons, showRefusal, targetOf } from "./commands.js";
import { $, button, dialog, el, redraw, setText, toast } from "./dom.js";
import { isWitness, markCards, questions, readings, witnessChip } from "./evidence.js";
import { advice, labelOf, plainly } from "./labels.js";
import { followPage, secondsToBet, whileVisible, withClock } from "./live.js";
import { messageOf, offersOf, remediesOf, voided } from "./offers.js";
import { refreshSession, showSessionIn } from "./session.js";
import { offerSound, play } from "./sound.js";
import {
  cannotPlay,
  changeReason,
  closingNotice,
  incidentName,
  learnTitles,
  phaseOf,
  placeOf,
  setInPlay,
} from "./words.js";

// These keep their places, so that a hand finds them without looking.
const ALWAYS_SHOWN = ["confirm", "rescan", "defective", "cut", "pause"];
const UNDER_MORE = [
  ...["shoe", "shoe new-cards", "close", "open"],
  ...["dropped", "video-lost", "dealer", "shuffler"],
];
// Rounds go by while a dialog is open, and these mean the same in the next one.
const IN_ANY_ROUND = ["close", "dealer", "shuffler", "video-lost"];
// These belong to the round in which they were begun: what to do if it has passed.
const TOO_LATE = {
  cut: "The cutting card came out in the round before. The manager must end the shoe in time.",
  dropped: "The cards fell in the round before. The manager must note it, and judge the shoe.",
};
const MOST_DROPPED = 3;
const REJECTIONS = {
  no_read: "Not read",
  unknown_code: "Not a card of this table",
  repeat: "The same card again: not dealt",
  paused: "The table is held: not dealt",
};

const SAY_THE_PHASE = ["betting", "last_bets", "closed", "announce", "voided", "no_bets"];
const NO_BROKER = "NO BROKER: players do not see this table";
const LAST_HAND = "LAST HAND OF THE SHOE";

let view = null;

function show() {
  const { state, fault } = view;
  document.title = `${state.name}: dealer display`;
  setText($("#name"), state.name);
  $("#name").dataset.long = state.name.length > 20;
  setText($("#place"), [placeOf(state), setInPlay(state)].filter(Boolean).join(" · "));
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
  $("#banner").dataset.long = instruction.length > 20;
  const phase = fault || state.incident || cannotPlay(state) ? "Table held" : phaseOf(state);
  const saidTwice = instruction === state.instruction && SAY_THE_PHASE.includes(state.prompt);
  const calm = instruction === state.instruction && state.prompt === "wait_for_witness";
  setText($("#phase"), calm ? "One moment" : saidTwice ? "" : phase);
  setText($("#instruction"), instruction);
  showHands($("#hands"), state);
  showEvidence(view);
  showReminders(state, instruction);
  const target = { ...targetOf("command", view, () => view), picture: "picture" };
  showIncident(view, target);
  showButtons(view, target);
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
  redraw($("#readings"), [state.incident, state.player, state.banker], () =>
    readings(state, `picture?${encodeURIComponent(state.incident?.incident)}`),
  );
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
  if (cannotPlay(state) || ["voided", "no_bets"].includes(state.prompt)) return "notice";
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
    state.broker === false && state.prompt !== "wait_for_broker" && NO_BROKER,
    last_hand && LAST_HAND,
    view.dropped && `Cards on the floor: ${view.dropped}`,
    state.cards_expire_soon && !card_change_due && !state.sets.length && EXPIRING,
    closingNotice(state),
    card_change_due && `New cards are due: ${changeReason(card_change_due)}`,
  ].filter((text) => text && text !== instruction);
  redraw($("#reminders"), reminders, () => reminders.map((text) => el("p", {}, text)));
}

function showIncident(view, target) {
  const { state, fault } = view;
  const { incident } = state;
  const message = fault ?? messageOf(view);
  const remedies = remediesOf(view).filter((name) => name !== "rescan");
  $("#incident").hidden = !message;
  redraw($("#incident"), [message, remedies, target], () => {
    if (fault || !incident) return el("p", {}, advice(message));
    return [
      el("p", {}, el("b", {}, `${incidentName(incident.kind)}. `), advice(message)),
      el("div", {}, el("span", {}, "Manager"), remedyButtons(target, remedies)),
    ];
  });
}

// `commands` speaks of the set that was dealt last, and another may be fit for a shoe.
function dealersCommands({ commands, sets }) {
  const another = commands.includes("shoe new-cards") && sets.some((set) => !set.card_change_due);
  return another ? [...commands, "shoe"] : commands;
}

function showButtons(view, target) {
  const { state, fault } = view;
  const [commands, offers] = fault ? [[], []] : [dealersCommands(state), offersOf(view)];
  const commandButton = (name, onclick) =>
    el(
      "button",
      { disabled: !commands.includes(name), "data-command": name, onclick },
      labelOf(name),
    );
  const starts = { closed: ["open"], shuffling: ["shoe", "shoe new-cards"] }[state.phase] ?? [];
  const goOn = starts.find((name) => commands.includes(name)) ?? "round";
  const more = async () => {
    const chosen = await dialog("More commands", (close) => [
      el(
        "div",
        { class: "choices" },
        UNDER_MORE.map((name) => commandButton(name, () => close(name))),
      ),
      offers.length > 0 && el("h3", {}, "Manager"),
      el(
        "div",
        { class: "choices" },
        remedyButtons(target, offers, (_, name) => close(name)),
      ),
    ]);
    if (chosen) await (UNDER_MORE.includes(chosen) ? press : remedy)(target, chosen);
  };
  redraw($("#buttons"), [commands, offers, goOn, target], () => [
    [goOn, ...ALWAYS_SHOWN].map((name) => commandButton(name, () => press(target, name))),
    button("More…", more),
  ]);
}

async function press(target, name) {
  const command = await (ASK_FIRST[name] ?? (() => name))(target.title, name);
  if (!command) return;
  const round_id = IN_ANY_ROUND.includes(name) ? null : target.round_id;
  const incident = round_id && !(name in TOO_LATE) ? target.incident : null;
  const refused = (reason) =>
    name in TOO_LATE && reason.includes("another round") ? tooLate(name) : showRefusal(reason);
  const accepted = await give({ ...target, round_id, incident }, command, refused);
  if (accepted && name === "shuffler") toast(`Shuffled by ${command.slice(name.length + 1)}`);
}

async function tooLate(name) {
  const calls = await dialog("Not recorded: that round is over", (close) => [
    el("p", { class: "question" }, TOO_LATE[name]),
    button(labelOf("pause"), () => close(true), "warning wide"),
  ]);
  if (calls) await give({ url: "command", round_id: null, incident: null }, "pause");
}

const confirming = (meaning) => async (title, name) =>
  (await confirmed(title, labelOf(name), meaning)) && name;

const naming = (question) => async (_, name) => {
  const who = await askName(question, labelOf(name));
  return who && `${name} ${who}`;
};

async function askDropped(title) {
  const before = view.dropped;
  const count = await askCount();
  if (!count) return null;
  const ends = before + count > MOST_DROPPED;
  const meaning = ends
    ? `That makes ${before + count} in this round. The shoe ends, and all the cards are changed.`
    : `With more than ${MOST_DROPPED} in one round the shoe ends, and all the cards are changed.`;
  const label = `${count} ${count === 1 ? "card" : "cards"} dropped`;
  const style = ends ? "danger" : "primary";
  return (await confirmed(title, label, meaning, { style })) && `dropped ${count}`;
}

async function askShoe(title, name) {
  const { sets, shuffler, cards_expire_soon } = view.state;
  const newCards = name !== "shoe";
  const set = sets.length > 0 ? await askSet(sets, newCards) : { cards_expire_soon };
  if (!set) return null;
  const cards = set.name ? `cards of the set ${set.name}` : "cards";
  const meaning = newCards
    ? `All the ${cards} have been changed, and a new shoe begins.`
    : `The ${cards} have been shuffled${shuffler ? ` by ${shuffler}` : ""}, and a new shoe begins.`;
  const expiring = !newCards && set.cards_expire_soon;
  const facts = expiring && el("p", { class: "at-stake problem" }, `${EXPIRING}. Change them now.`);
  const command = ["shoe", set.name, newCards && "new-cards"].filter(Boolean).join(" ");
  const style = expiring ? "warning" : "primary";
  return (await confirmed(title, labelOf(name), meaning, { style, facts })) && command;
}

// Where a slip would be costly, or more must be known. Each resolves to the whole command.
const ASK_FIRST = {
  shoe: askShoe,
  "shoe new-cards": askShoe,
  cut: confirming("The cutting card has come out, and the shoe is about to end."),
  "video-lost": confirming("The video stream was unavailable, so the cards must be changed."),
  dropped: askDropped,
  dealer: naming("Who deals from now on?"),
  shuffler: naming("Who has shuffled the next shoe?"),
};

function rejected(reason) {
  play(reason === "repeat" ? "repeat" : "rejected");
  toast(REJECTIONS[reason] ?? reason, reason === "repeat" ? "" : "bad", 2000);
}

function refusedBarcode({ command, reason }) {
  play("rejected");
  toast(`“${labelOf(command)}” refused: ${plainly(reason)}`, "bad");
}

showSessionIn($("#session"));
offerSound($("#sound"));
setInterval(showCountdown, 100);
whileVisible(
  followPage("live", {
    connected: refreshSession,
    titles: learnTitles,
    rejected,
    refused: refusedBarcode,
    ended({ how, round_id }) {
      if (how === "voided") voided.add(round_id);
      show();
    },
    table(news) {
      const before = view?.state.incident?.incident;
      view = withClock(news);
      if (view.state.incident && view.state.incident.incident !== before) play("alarm");
      show();
    },
  }),
);

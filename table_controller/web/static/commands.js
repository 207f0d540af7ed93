// Gives commands to a table. A `target` is where they go and what was on screen when the button
// was drawn: the table refuses a command whose round or incident has passed.

import { textForm } from "./asking.js";
import { RANKS, SUITS, cardFace, cardName, resultAtStake } from "./cards.js";
import { button, dialog, el, toast } from "./dom.js";
import { cardAt, placeName } from "./evidence.js";
import { labelOf, plainly } from "./labels.js";
import { offersOf, roundAtIssue } from "./offers.js";
import { call, isManager, refreshSession, signIn } from "./session.js";
import { placeOf } from "./words.js";

// A command -> what it will do.
const REMEDIES = {
  enter: "This card is dealt as the one that is owed.",
  resume: "The incident is closed, and play goes on.",
  "resume keep": "The extra card becomes the first of the next round.",
  rescan: "The dealer scans the round’s cards again, from the first.",
  undo: "The last card is taken out of its hand.",
  cancel: "The round gets no result, and every stake is returned.",
  "end-shoe": "No more rounds are dealt from this shoe.",
  pause: "The table is held until a manager resumes it.",
  void: "Its settlement is reversed, and every stake is returned. This is final.",
  note: "It is kept in the table’s journal, under your name.",
};
// An incident's kind -> what `resume` risks there.
const RESUMING = {
  takeover: "The former PC’s round is left as it is: no stake of it is returned.",
  close_unheard: "The round goes on, and its bets stand, also any that were taken after a card.",
  stalled: "Play goes on as the screen has it, and every bet stands.",
};
const GRAVE = ["cancel", "void", "end-shoe"];
const ENDED = { void: "Voided", cancel: "Cancelled" };
const ENDED_MS = 6000; // long enough to check the round's number
const SLOW_MS = 400;

const remedyLabel = (name) => (name === "pause" ? "Pause table" : labelOf(name));

// What `void` and `cancel` need to know of a round.
export const roundTarget = (tableName, round) => ({
  title: [tableName, placeOf(round)].filter(Boolean).join(" · "),
  round_id: round.round_id,
  result: round.winner && { winner: round.winner, player: round.player, banker: round.banker },
});

// `latest` gives the table's view as it is by then.
export function targetOf(url, view, latest) {
  const { state } = view;
  const other = roundAtIssue(view);
  return {
    url,
    latest,
    ...roundTarget(state.name, state),
    other: other && roundTarget(state.name, other),
    incident: state.incident?.incident ?? null,
    kind: state.incident?.kind,
    // A table of the first release has no prompt, and refuses a command with a place or a note.
    first_release: !state.prompt,
    last_place: state.last_place,
    last_card: state.last_place && cardAt(state, state.last_place),
    owed_place: state.owed_place,
    owed: state.next,
  };
}

const underWay = new Set();
export const showRefusal = (reason) => toast(`Refused: ${plainly(reason)}`, "bad");

// Resolves to whether the table accepted it.
export async function give(target, command, refused = showRefusal) {
  const { url, round_id, incident } = target;
  const key = `${url} ${command}`;
  if (underWay.has(key)) return false;
  underWay.add(key);
  const reply = await waitingFor(call("POST", url, { command, round_id, incident }));
  underWay.delete(key);
  if (reply.status === 401) {
    await refreshSession();
    return Boolean(await signIn(reply.message)) && give(target, command, refused);
  }
  if (reply instanceof Error) toast(plainly(reply.message), "bad");
  else if (!reply.accepted) refused(reply.reason);
  return Boolean(reply.accepted);
}

// Resolves to the answer, or to the error.
async function waitingFor(answer) {
  let notice;
  const timer = setTimeout(() => {
    notice = toast("Waiting for the table to answer…", "waiting", 60000);
  }, SLOW_MS);
  const reply = await answer.catch((error) => error);
  clearTimeout(timer);
  notice?.remove();
  return reply;
}

// Resolves to true or, with a `note` to ask for, to its text.
export const confirmed = (title, label, meaning, { style = "primary", picture, facts, note } = {}) =>
  dialog(title, (close) => [
    el(
      "div",
      { class: "question" },
      picture,
      el("div", {}, el("h3", {}, `${label}?`), el("p", {}, meaning)),
    ),
    facts,
    note
      ? textForm({ label: note, most: 200, action: `Confirm: ${label}`, style }, close)
      : button(`Confirm: ${label}`, () => close(true), `${style} wide`),
  ]);

// A manager's command: sign in if need be, choose a card if it takes one, confirm.
export async function remedy(shown, name) {
  const isOfOther = name === "void" || (name === "cancel" && shown.kind === "takeover");
  const target = isOfOther ? { ...shown, ...shown.other } : { ...shown };
  // These mean the table, whichever round it has reached by the time they are confirmed.
  if (name === "pause" || name === "note") Object.assign(target, { round_id: null, incident: null });
  if (!isManager() && !(await signIn())) return false;
  let [label, meaning] = [remedyLabel(name), REMEDIES[name]];
  let argument = "";
  const shows = { style: GRAVE.includes(name) ? "danger" : "primary" };
  if (name === "enter") {
    argument = await chooseCard(target);
    if (!argument) return false;
    [label, shows.picture] = [`Enter ${cardName(argument)}`, cardFace(argument)];
    if (target.owed_place) {
      argument += ` ${target.owed_place}`;
      meaning = `This card goes to ${placeName(target.owed_place)}.`;
    } else if (target.owed) meaning = `This card goes to ${target.owed.toUpperCase()}.`;
  }
  if (name === "undo" && target.last_place) {
    [argument, shows.picture] = [target.last_place, cardFace(target.last_card)];
    if (target.last_card) label = `Take back ${cardName(target.last_card)}`;
    meaning = `This card is taken from ${placeName(target.last_place)}.`;
  }
  if (name === "void") {
    [argument, shows.facts] = [target.round_id, target.result && resultAtStake(target.result)];
    shows.note = !target.first_release && "Why is it voided?";
  }
  if (name === "note") shows.note = "Note";
  if (name === "resume") meaning = RESUMING[target.kind] ?? meaning;
  const answer = await confirmed(target.title, label, meaning, shows);
  if (!answer) return false;
  // Under a new incident the table would take it, close that incident, and let the result stand.
  if (name === "cancel" && target.latest && !offersOf(target.latest()).includes(name)) {
    showRefusal("that round has ended meanwhile");
    return false;
  }
  const accepted = await give(target, [name, argument, shows.note && answer].filter(Boolean).join(" "));
  if (accepted && name in ENDED) toast(`${ENDED[name]}: ${target.title}`, "", ENDED_MS);
  else if (accepted) toast(`Done: ${label}`);
  return accepted;
}

export const remedyButtons = (target, names, choose = remedy) =>
  names
    .filter((name) => Object.hasOwn(REMEDIES, name))
    .map((name) => button(remedyLabel(name), () => choose(target, name)));

function chooseCard(target) {
  const choice = (card, close) =>
    el("button", { "aria-label": card, onclick: () => close(card) }, cardFace(card));
  const onload = (event) => (event.target.hidden = false);
  const alt = "The card, as the camera saw it";
  const which = target.owed_place ? `goes to ${placeName(target.owed_place)}` : "is it";
  return dialog(`${target.title}: which card ${which}?`, (close) => [
    target.picture &&
      el("img", { src: `${target.picture}?${Date.now()}`, alt, hidden: true, onload }),
    el(
      "div",
      { class: "deck" },
      Object.keys(SUITS).map((suit) => RANKS.map((rank) => choice(rank + suit, close))),
    ),
  ]);
}

// Gives commands to a table. A `target` is where they go and what was on screen when the button
// was drawn: the table refuses a command whose round or incident has passed.

import { RANKS, SUITS, cardFace, cardName, resultAtStake } from "./cards.js";
import { button, dialog, el, toast } from "./dom.js";
import { cardAt, placeName } from "./evidence.js";
import { call, isManager, refreshSession, signIn } from "./session.js";
import { IN_PLAY, placeOf } from "./words.js";

// A command -> its button, and what it will do.
const REMEDIES = {
  enter: ["Enter card", "This card is dealt as the one that is owed."],
  resume: ["Resume", "The incident is closed, and play goes on."],
  "resume keep": ["Resume, keep card", "The extra card becomes the first of the next round."],
  rescan: ["Rescan", "The dealer scans the round’s cards again, from the first."],
  undo: ["Take back a card", "The last card is taken out of its hand."],
  cancel: ["Cancel round", "The round gets no result, and every stake is returned."],
  "end-shoe": ["End the shoe", "No more rounds are dealt from this shoe."],
  pause: ["Pause table", "The table is held until a manager resumes it."],
  void: ["Void result", "Its settlement is reversed, and every stake is returned. This is final."],
};
const GRAVE = ["cancel", "void", "end-shoe"];
const VOIDED_MS = 6000; // long enough to check the round's number

export const targetOf = (url, state) => ({
  url,
  title: [state.name, placeOf(state)].filter(Boolean).join(" · "),
  round_id: state.round_id,
  incident: state.incident?.incident ?? null,
  result: state.winner && { winner: state.winner, player: state.player, banker: state.banker },
  // A table of the first release has no prompt, names no places, and refuses a command with one.
  names_places: Boolean(state.prompt),
  last_place: state.last_place,
  last_card: state.last_place && cardAt(state, state.last_place),
  owed_place: state.owed_place,
  owed: state.next,
});

// Resolves to whether the table accepted it.
export async function give(target, command) {
  const { url, round_id, incident } = target;
  try {
    const reply = await call("POST", url, { command, round_id, incident });
    if (!reply.accepted) toast(`Refused: ${reply.reason}`, "bad");
    return reply.accepted;
  } catch (error) {
    if (error.status === 401) {
      await refreshSession();
      return Boolean(await signIn(error.message)) && give(target, command);
    }
    toast(error.message, "bad");
    return false;
  }
}

export const confirmed = (title, label, meaning, style = "primary", picture = null, facts = null) =>
  dialog(title, (close) => [
    el(
      "div",
      { class: "question" },
      picture,
      el("div", {}, el("h3", {}, `${label}?`), el("p", {}, meaning)),
    ),
    facts,
    button(`Confirm: ${label}`, () => close(true), `${style} wide`),
  ]);

// A manager's command: sign in if need be, choose a card if it takes one, confirm.
export async function remedy(target, name) {
  // With no place to name, it would take whichever card came while the dialog was open.
  if (name === "undo" && target.names_places && !target.last_place) {
    toast("There is no card to take back.", "bad");
    return false;
  }
  if (!isManager() && !(await signIn())) return false;
  let [label, meaning] = REMEDIES[name];
  let argument = name === "void" ? target.round_id : "";
  let picture = null;
  if (name === "enter") {
    argument = await chooseCard(target);
    if (!argument) return false;
    [label, picture] = [`Enter ${cardName(argument)}`, cardFace(argument)];
    if (target.owed_place) {
      argument += ` ${target.owed_place}`;
      meaning = `This card goes to ${placeName(target.owed_place)}.`;
    } else if (target.owed) meaning = `This card goes to ${target.owed.toUpperCase()}.`;
  }
  if (name === "undo" && target.last_place) {
    [argument, picture] = [target.last_place, cardFace(target.last_card)];
    if (target.last_card) label = `Take back ${cardName(target.last_card)}`;
    meaning = `This card is taken from ${placeName(target.last_place)}.`;
  }
  const style = GRAVE.includes(name) ? "danger" : "primary";
  const facts = name === "void" && resultAtStake(target.result);
  if (!(await confirmed(target.title, label, meaning, style, picture, facts))) return false;
  const accepted = await give(target, `${name} ${argument}`.trim());
  if (accepted && name === "void") toast(`Voided: ${target.title}`, "", VOIDED_MS);
  else if (accepted) toast(`Done: ${label}`);
  return accepted;
}

// What settles a table's incident. An overdraw may also call its result into question, and a
// dealer's call most often ends in `resume`.
export function remediesOf({ incident: { kind, commands: offered }, winner, phase }) {
  // Between rounds `cancel` only closes the incident, and its button would promise more.
  const commands = offered.filter((name) => name !== "cancel" || IN_PLAY.includes(phase));
  if (kind === "overdraw" && winner) return [...commands, "void"];
  if (kind === "manual") return ["resume", ...commands.filter((name) => name !== "resume")];
  return commands;
}

// An incident's message, with its `commands` called what their buttons are called.
export const advice = (message) =>
  message.split("`").map((part, index) => {
    const name = [part, part.split(" ")[0]].find((each) => Object.hasOwn(REMEDIES, each));
    return index % 2 ? el("strong", {}, name ? REMEDIES[name][0] : part) : part;
  });

export const remedyButtons = (target, names, choose = remedy) =>
  names
    .filter((name) => Object.hasOwn(REMEDIES, name))
    .map((name) => button(REMEDIES[name][0], () => choose(target, name)));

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

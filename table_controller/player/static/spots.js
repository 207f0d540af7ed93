// The betting spots of one table, with the player's chips and everyone's statistics.

import { oddsOf, titleOf } from "../../web/static/bets.js";
import { say } from "../../web/static/catalogue.js";
import { $, el, redraw, setText } from "../../web/static/dom.js";
import { BANKER_BETS, bankerBet, CHIPS } from "./betting.js";
import { onAChip, sumOf } from "./money.js";
import { live, settings, ticketAt } from "./store.js";

export const EXTRA_BETS = ["player_bonus", "perfect_pair", "either_pair", "banker_bonus"];
const USUAL_BETS = ["player_pair", "player", "tie", "banker", "banker_pair"];
const MAIN_BETS = ["player", "tie", "banker"];

/** @param {number} sum */
export const chipFace = (sum) =>
  el(
    "span",
    { class: "token", "data-value": CHIPS.filter((chip) => chip <= sum).at(-1) ?? 1 },
    onAChip(sum),
  );

/** @param {(bet: string) => void} place */
export function bettingSpots(place) {
  /** @param {string} name */
  const spot = (name) =>
    el(
      "button",
      {
        class: `spot ${name.split("_")[0]} ${MAIN_BETS.includes(name) ? "main" : "side"}`,
        "data-spot": name,
        onclick: () => place($(`[data-spot=${name}]`, node).dataset.bet ?? name),
      },
      el("span", { class: "crowd" }),
      el("b", {}, titleOf(name)),
      el("small"),
      el("span", { class: "stake" }),
    );
  const extras = el("div", { class: "extras" }, EXTRA_BETS.map(spot));
  const node = el("div", { class: "spots" }, extras, el("div", {}, USUAL_BETS.map(spot)));

  /**
   * @param {import("./types.js").Table} table
   * @param {import("./types.js").Felt} felt
   * @param {boolean} isOpen
   */
  function show(table, felt, isOpen) {
    const ticket = ticketAt(table);
    const stakes = ticket?.ending && ticket.ending !== "result" ? {} : (ticket?.stakes ?? {});
    const counted = live.statistics.get(table.id);
    const crowd = counted?.round_id === felt.round_id ? counted.spots : {};
    const onMainBets = sumOf(["player", "tie", ...BANKER_BETS].map((bet) => crowd[bet]?.[0]));
    extras.hidden = !(settings.extraBets || EXTRA_BETS.some((bet) => stakes[bet]));
    for (const name of [...EXTRA_BETS, ...USUAL_BETS]) {
      const button = $(`[data-spot=${name}]`, node);
      const bets = name === "banker" ? BANKER_BETS : [name];
      const bet = name === "banker" ? bankerBet(table) : name;
      button.hidden = !felt.limits[bet];
      if (button.hidden) continue;
      const isOffered = felt.bets.includes(bet);
      const hasWon = table.payouts ? Number(table.payouts[bet]) > 0 : felt.winner === name;
      const stake = sumOf(bets.map((each) => stakes[each]));
      const odds = oddsOf(felt.limits[bet]);
      button.dataset.bet = bet;
      button.toggleAttribute("disabled", !(isOpen && isOffered));
      button.classList.toggle("won", Boolean(felt.winner) && hasWon);
      button.classList.toggle("lost", Boolean(felt.winner) && Number(table.payouts?.[bet]) < 0);
      button.classList.toggle("withdrawn", !isOffered && !stake);
      const terms = bet === name ? odds : say("play.spot.no_commission", { odds });
      setText($("small", button), isOffered || stake ? terms : say("terms.closed"));
      redraw($(".stake", button), stake, () => stake > 0 && chipFace(stake));

      const staked = sumOf(bets.map((each) => crowd[each]?.[0]));
      const players = sumOf(bets.map((each) => crowd[each]?.[1]));
      const share = MAIN_BETS.includes(name) && Math.round((100 * staked) / onMainBets);
      const isShown = settings.statistics && staked > 0;
      redraw($(".crowd", button), [isShown, staked, players, share], () =>
        isShown ? crowdOn(staked, players, share) : null,
      );
    }
  }
  return { node, show };
}

/**
 * @param {number} staked
 * @param {number} players
 * @param {number | false} share
 */
const crowdOn = (staked, players, share) => [
  share !== false && el("em", {}, say("play.spot.share", { share })),
  el("span", { class: "staked", title: say("play.spot.staked") }, onAChip(staked)),
  el("span", { class: "people", title: say("play.spot.players") }, players),
];

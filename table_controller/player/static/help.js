// The rules, and the chosen table's own limits and payouts.

import { betRow, smallPrint, titleOf, waysInWords } from "../../web/static/bets.js";
import { say } from "../../web/static/catalogue.js";
import { el, redraw } from "../../web/static/dom.js";
import { tableRow } from "./panels.js";
import { chosenTable } from "./store.js";

/** @returns {import("./types.js").Panel} */
export function limitsPanel() {
  const node = el("div", { class: "limits" });
  function update() {
    const felt = chosenTable()?.felt;
    redraw(node, [felt?.name, felt?.limits, felt?.bets], () => {
      if (!felt) return el("p", {}, say("play.help.no_table"));
      const heads = ["bet", "pays", "limits"].map((head) =>
        el("th", {}, say(`play.column.${head}`)),
      );
      const rows = Object.entries(felt.limits).map(([name, terms]) =>
        betRow(name, terms, felt.bets.includes(name)),
      );
      return [
        el("h3", {}, felt.name),
        el("table", {}, el("thead", {}, el("tr", {}, heads)), el("tbody", {}, rows)),
        el("p", { class: "dim" }, smallPrint(felt)),
      ];
    });
  }
  return { name: "limits", node, update };
}

/** @returns {import("./types.js").Panel} */
export function helpPanel() {
  const limits = limitsPanel();
  const ways = el("div", { class: "ways" });
  function update() {
    limits.update?.();
    const bets = Object.entries(chosenTable()?.felt?.limits ?? {});
    const declared = bets.filter(([, terms]) => terms.ways?.length);
    redraw(ways, declared, () => [
      ...(declared.length ? topic("ways") : []),
      ...declared.flatMap(([name, terms]) => [
        el("h4", {}, titleOf(name, terms)),
        el(
          "ul",
          {},
          waysInWords(terms).map((line) => el("li", {}, line)),
        ),
      ]),
    ]);
  }
  const topic = (/** @type {string} */ name) => [
    el("h3", {}, say(`play.help.${name}.title`)),
    el("p", {}, say(`play.help.${name}.text`)),
  ];
  const draws = ["0, 1, 2", ..."34567"].map((has) => [has, say(`play.help.draws.${has[0]}`)]);
  const heads = tableRow([say("play.help.banker_has"), say("play.help.draws_on")]);
  const node = el(
    "div",
    { class: "help" },
    ["game", "betting"].map(topic),
    limits.node,
    topic("side_bets"),
    ways,
    topic("third_card"),
    el("table", {}, el("thead", {}, heads), el("tbody", {}, draws.map(tableRow))),
    ["roads", "trouble", "disconnected"].map(topic),
  );
  return { name: "help", node, update };
}

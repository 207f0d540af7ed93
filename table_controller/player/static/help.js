// The rules, and the chosen table's own limits and payouts.

import { betRow, smallPrint } from "../../web/static/bets.js";
import { $, el, redraw } from "../../web/static/dom.js";
import { chosenTable } from "./store.js";

/** @returns {import("./types.js").Panel} */
export function limitsPanel() {
  const node = el("div", { class: "limits" });
  function update() {
    const felt = chosenTable()?.felt;
    redraw(node, [felt?.name, felt?.limits, felt?.bets], () => {
      if (!felt)
        return el("p", {}, "Each table has its own payouts. Take a seat to see them here.");
      const heads = ["Bet", "Pays", "Min – max"].map((head) => el("th", {}, head));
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
  return { title: "Limits and payouts", node, update };
}

/** @returns {import("./types.js").Panel} */
export function helpPanel() {
  const limits = limitsPanel();
  const rules = /** @type {HTMLTemplateElement} */ ($("#rules")).content.cloneNode(true);
  const node = el("div", { class: "help" }, rules);
  $(".payouts", node).append(limits.node);
  return { ...limits, title: "Help", node };
}

// Shows sums. The server does all the arithmetic that counts.

import { formatted, sumOf } from "../../web/static/decimals.js";

export const money = formatted({ minimumFractionDigits: 2, maximumFractionDigits: 10 });

export const onAChip = formatted({ notation: "compact", maximumSignificantDigits: 4 });

/** @param {import("./types.js").Stakes} [stakes] */
export const totalOf = (stakes = {}) => sumOf(Object.values(stakes));

// Shows sums. The server does all the arithmetic that counts.

const { lang } = document.documentElement;
const EXACT = new Intl.NumberFormat(lang, { minimumFractionDigits: 2, maximumFractionDigits: 10 });
const SHORT = new Intl.NumberFormat(lang, { notation: "compact", maximumSignificantDigits: 4 });

/** @param {string | number} sum a string keeps all its digits */
export const money = (sum) => EXACT.format(/** @type {number} */ (sum));

/** @param {number} sum */
export const onAChip = (sum) => SHORT.format(sum);

/** @param {(string | number | undefined)[]} amounts */
export const sumOf = (amounts) =>
  Number(
    amounts.reduce((/** @type {number} */ sum, each) => sum + Number(each ?? 0), 0).toFixed(8),
  );

/** @param {import("./types.js").Stakes} [stakes] */
export const totalOf = (stakes = {}) => sumOf(Object.values(stakes));

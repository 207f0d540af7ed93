// Exact arithmetic on decimal strings, since an amount is never a float.

const PLACES = 40;
const ONE = 10n ** BigInt(PLACES);
const DECIMAL = /^(-?\d+)(?:\.(\d+))?(?:E([+-]?\d\d?))?$/i;

/** @typedef {string | null | undefined} Amount Anything but a decimal counts as 0. */

/** @param {Amount} amount */
function unitsOf(amount) {
  const [, whole = "0", fraction = "", exponent = "0"] = DECIMAL.exec(String(amount)) ?? [];
  const shift = BigInt(PLACES - fraction.length) + BigInt(exponent);
  const digits = BigInt(whole + fraction);
  return shift < 0n ? digits / 10n ** -shift : digits * 10n ** shift;
}

/** @param {bigint} units */
function textOf(units) {
  const size = units < 0n ? -units : units;
  const text = `${size / ONE}.${String(size % ONE).padStart(PLACES, "0")}`;
  return (units < 0n ? "-" : "") + text.replace(/\.?0*$/, "");
}

/** @type {(amounts: Amount[]) => string} */
export const sumOf = (amounts) => textOf(amounts.reduce((sum, each) => sum + unitsOf(each), 0n));

/** @type {(amount: Amount, less: Amount) => string} */
export const minus = (amount, less) => textOf(unitsOf(amount) - unitsOf(less));

/** @type {(amount: Amount, other?: Amount) => boolean} */
export const isAbove = (amount, other = "0") => unitsOf(amount) > unitsOf(other);

/** @type {(amounts: Amount[]) => string} */
export const largest = (amounts) =>
  sumOf([amounts.reduce((most, each) => (isAbove(each, most) ? each : most), "0")]);

/** For an amount of at least 0. @type {(amount: Amount) => string} */
export function centsUp(amount) {
  const cent = ONE / 100n;
  return textOf(((unitsOf(amount) + cent - 1n) / cent) * cent);
}

/** Rounded to a whole number. @type {(part: Amount, whole: Amount) => string} */
export const percent = (part, whole) =>
  isAbove(whole) ? String(((200n * unitsOf(part)) / unitsOf(whole) + 1n) / 2n) : "0";

/**
 * `Intl` keeps every digit of a string, though its types do not say so.
 * @type {(options: Intl.NumberFormatOptions) => (amount: string) => string}
 */
export function formatted(options) {
  const format = new Intl.NumberFormat(document.documentElement.lang, options);
  return (amount) => format.format(/** @type {any} */ (amount));
}

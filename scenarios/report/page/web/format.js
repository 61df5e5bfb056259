// Numbers and times, for people. Times are in microseconds.

export const SECOND = 1e6;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** @param {number} number */
export const grouped = (number) => number.toLocaleString("en-US", { maximumFractionDigits: number < 10 ? 2 : 0 });

/**
 * @param {number} number
 * @param {string} noun
 */
export const counted = (number, noun) => `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;

/** @param {string[]} items */
export const listed = (items) => new Intl.ListFormat("en-GB").format(items);

/**
 * To about three digits.
 * @param {number} length
 */
export function duration(length) {
  /** @type {(unit: number, name: string) => string} */
  const scaled = (unit, name) => `${Number((length / unit).toPrecision(3))}\u00a0${name}`;
  if (length === 0) return "0";
  if (length < 999.5) return scaled(1, "µs");
  if (length < 999_500) return scaled(1000, "ms");
  if (length < 2 * MINUTE) return scaled(SECOND, "s");
  if (length < 2 * HOUR) return scaled(MINUTE, "min");
  return length < 2 * DAY ? scaled(HOUR, "h") : scaled(DAY, "d");
}

/**
 * As in traces and the details of checks.
 * @param {number} time
 */
export const instant = (time) => `${(time / SECOND).toFixed(3)}\u00a0s`;

/** @param {import("./data.js").Fault} fault */
export function faultName({ kind, target, victims }) {
  return target === "trigger" || target.replace(":", "-") === victims
    ? `${kind} of ${victims}`
    : `${kind} of ${target} (${victims})`;
}

/** @param {import("./data.js").Span<import("./data.js").Fault>} span */
export function faultLength({ from, until }) {
  return until - from > 1000 ? ` for ${duration(until - from)}` : "";
}

/**
 * What it asked, and what it was told.
 * @param {import("./data.js").Operation} operation
 */
export function deed({ kind, value, expected, result, matched, outcome }) {
  const ok = outcome === "ok";
  if (kind === "read" || kind === "scan") return ok ? `${kind} saw ${value}` : kind;
  if (kind === "record-read") return ok ? `read of records saw ${value}` : "read of records";
  if (kind === "record-append") return `append of the record ${value}`;
  if (kind === "write") return value === "null" ? "delete" : `write of ${value}`;
  if (kind === "compare-and-set") {
    return `${kind} from ${expected} to ${value}${!ok ? "" : matched ? ", which matched" : ", which did not match"}`;
  }
  return `${kind} ${kind === "increment" ? "by" : "of"} ${value}${ok ? `, giving ${result}` : ""}`;
}

/**
 * Bytes from a message or an event, with any that are not plain ASCII spelt out.
 * @param {unknown} value
 * @param {number} [indent]
 */
export function quote(value, indent) {
  const spell = (/** @type {string} */ letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return (JSON.stringify(value, null, indent) ?? "?").replace(/[^\n -~]/g, spell);
}

/**
 * The same, for a name or a reason, which needs no quotes.
 * @param {unknown} value
 */
export const plain = (value) =>
  quote(String(value))
    .slice(1, -1)
    .replace(/\\(["\\])/g, "$1");

/** @param {{start: string, end: string}} range */
export function rows({ start, end }) {
  return start || end ? `rows [${quote(start)}, ${end ? quote(end) : "end"})` : "all its table's rows";
}

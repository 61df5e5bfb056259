// Each outage, broken into its phases.
import { visit, zoom } from "./clock.js";
import { data } from "./data.js";
import { button, fill, h, more, place, scroller, set } from "./dom.js";
import { OFFICES } from "./floor.js";
import { counted, duration, faultName, instant, listed } from "./format.js";
import { PHASES } from "./phases.js";

/**
 * One line of an outage. `marks` are the ends of its phases, if it has any.
 * @typedef {{from: number, until: number, label: string, note: string, marks?: number[], clients?: boolean}} Line
 * @typedef {{from: number, until: number, lines: Line[]}} Outage
 */

const OUTAGES_SHOWN = 3;
const LINES_SHOWN = 10;

/** @param {HTMLElement} root */
export function showOutages(root) {
  const outages = gather([...disruptions(), ...vacancies(), ...data.recoveries.map(recoveryLine)]);
  outages.sort(longerFirst);
  const rest = outages.slice(OUTAGES_SHOWN);
  const phases = PHASES.map(({ name, about }, phase) =>
    h("li", h("strong", h(`span.phase.phase-${phase}`, `${phase + 1}`), ` ${name}`), h("p.quiet", about)),
  );
  const intro = "The longest come first. When a tablet server is lost, its rows come back in five phases.";
  fill(
    root,
    h("h2", "Outages"),
    outages.length === 0 &&
      h("p", "There were none: no server was lost, and no row kept a client waiting for a second."),
    data.recoveries.length > 0 && [h("p.quiet", intro), h("ol.phases", phases)],
    outages.slice(0, OUTAGES_SHOWN).map(card),
    rest.length > 0 && more("p", `Show ${counted(rest.length, "shorter outage")}`, () => rest.map(card)),
  );
}

/** @type {(a: Line | Outage, b: Line | Outage) => number} */
const longerFirst = (a, b) => b.until - b.from - (a.until - a.from);

/** @returns {Line[]} */
function disruptions() {
  return data.disruptions.map(({ from, until, state }) => {
    return { from, until, clients: true, label: "Clients wait", note: `for no row longer than ${duration(state)}` };
  });
}

/**
 * The times between one leader and the next.
 * @returns {Line[]}
 */
function vacancies() {
  const { spans, grain } = data.floor.leaders;
  return OFFICES.flatMap(({ process, leader }) => {
    const terms = grain > 0 ? [] : spans.filter((span) => span.state.process === process);
    return terms.flatMap(({ until: from }, index) => {
      const next = terms[index + 1];
      const until = next?.from ?? data.summary.end;
      const note = next ? `until machine-${next.state.machine} takes over` : "until the run ends";
      return until > from ? [{ from, until, label: `No ${leader}`, note }] : [];
    });
  });
}

/**
 * @param {import("./data.js").Recovery} recovery
 * @returns {Line}
 */
function recoveryLine({ machine, level, unloaded, finished, tablets, replayed, marks }) {
  const what = level === "root" ? "The root tablet" : counted(tablets, `${level} tablet`);
  const outcome = !finished
    ? "never served again"
    : unloaded
      ? "slow to move"
      : `${counted(replayed, "record")} replayed`;
  return {
    from: marks[0],
    until: marks[marks.length - 1],
    label: what,
    note: `from machine-${machine}; ${outcome}`,
    marks,
  };
}

/**
 * Lines that overlap in time are one outage.
 * @param {Line[]} lines
 */
function gather(lines) {
  /** @type {Outage[]} */
  const outages = [];
  for (const line of lines.sort((a, b) => a.from - b.from)) {
    if (line.from > (outages.at(-1)?.until ?? -1)) outages.push({ from: line.from, until: line.until, lines: [] });
    const outage = outages[outages.length - 1];
    outage.until = Math.max(outage.until, line.until);
    outage.lines.push(line);
  }
  return outages;
}

/** @param {Outage} outage */
function card(outage) {
  const { from, until, lines } = outage;
  const faults = data.floor.faults.spans.filter((span) => span.from <= until && span.until >= from);
  faults.sort((a, b) => Math.abs(a.from - from) - Math.abs(b.from - from));
  const names = [...new Set(faults.map((span) => faultName(span.state)))];
  if (names.length > 4) names.splice(3, names.length, counted(names.length - 3, "other fault"));
  const look = () => {
    zoom(from - (until - from) / 4, until + (until - from) / 4);
    visit((from + until) / 2);
  };

  // The longest of each sort says more than many of one sort.
  const ranked = lines.toSorted((a, b) => Number(Boolean(a.marks)) - Number(Boolean(b.marks)) || longerFirst(a, b));
  const sorts = new Set();
  const firsts = ranked.filter(({ label }) => sorts.size < sorts.add(label.replace(/^\d+|s$/g, "")).size);
  const shown = new Set(
    [...new Set([...firsts, ...ranked.filter((line) => line.marks), ...ranked])].slice(0, LINES_SHOWN),
  );
  const rest = lines.filter((line) => !shown.has(line));
  const inOrder = [...shown].sort((a, b) => Number(a.clients ?? 0) - Number(b.clients ?? 0) || a.until - b.until);
  const phased = lines.some((line) => line.marks);
  const draw = (/** @type {Line} */ line) => row(line, outage, phased);
  const heads = [
    "",
    "In time (short phases are widened)",
    ...(phased ? PHASES.map(({ name }, at) => `${at + 1} ${name}`) : []),
    "total",
  ];
  const table = h(
    "table",
    h(
      "thead",
      h(
        "tr",
        heads.map((head, at) => h(head ? "th" : "td", at === 1 && !phased ? "In time" : head)),
      ),
    ),
    h("tbody", inOrder.map(draw), rest.length > 0 && more("tr", `Show ${rest.length} more`, () => rest.map(draw))),
  );
  return h(
    "article.outage",
    h("h3", `${duration(until - from)}, from ${instant(from)}`, " ", button(".link", look, "see it on the plots")),
    names.length > 0 && h("p", h("span.bang", "!"), `With ${listed(names)}`),
    scroller("div", "The outage's phases", table),
  );
}

/**
 * @param {Line} line
 * @param {Outage} outage
 * @param {boolean} phased
 */
function row({ from, until, label, note, marks, clients }, outage, phased) {
  const lengths = marks?.slice(1).map((mark, phase) => mark - marks[phase]);
  /** @type {(selector: string, length: number, text?: string) => HTMLElement | null} */
  const piece = (selector, length, text) =>
    length > 0 ? place(h(selector, text), { share: (1000 * length) / (outage.until - outage.from) }) : null;
  const pieces = lengths?.map((length, phase) => piece(`span.phase.phase-${phase}`, length, `${phase + 1}`)) ?? [
    piece(clients ? "span.phase.waiting" : "span.phase.leaderless", until - from),
  ];
  return h(
    "tr",
    set(h("th", label, h("small.quiet", note)), { scope: "row" }),
    h("td.gantt", h("div", piece("span", from - outage.from), pieces, piece("span", outage.until - until))),
    phased && PHASES.map((_, phase) => h("td", lengths && (lengths[phase] ? duration(lengths[phase]) : "–"))),
    h("td", h("strong", duration(until - from))),
  );
}

// A failed check: first the promise, the object and the faults, and then the operations and events behind it.
import { chain } from "./chain.js";
import { visit } from "./clock.js";
import { data, pduOf } from "./data.js";
import { button, disclosure, fill, h, more, scroller } from "./dom.js";
import { exhibits } from "./exhibits.js";
import { counted, faultLength, faultName, instant } from "./format.js";
import { promiseOf } from "./promises.js";

const SUSPECTS_SHOWN = 4;

/** @param {HTMLElement} root */
export function showEvidence(root) {
  const [first, ...others] = data.summary.checks.filter((check) => !check.passed);
  if (!first) return;
  root.hidden = false;
  fill(
    root,
    inquest(first),
    others.length > 0 && h("h3", `${counted(others.length, "more check")} failed, perhaps from the same cause`),
    others.map((check) => disclosure(`✕ ${check.name}: ${promiseOf(check.name).promise}`, () => inquest(check))),
  );
}

/** @param {import("./data.js").Check} check */
function inquest(check) {
  const evidence = data.evidence.find((it) => it.check === check.name);
  const { promise, hint } = promiseOf(check.name);
  /** @type {(term: string, classes: string, content: import("./dom.js").Child[]) => HTMLElement[]} */
  const entry = (term, classes, content) => [h("dt", term), h(`dd${classes}`, content)];
  const finding = h(
    "div.finding",
    h("p.kicker", "Broken promise · check ", h("code", check.name)),
    h("h2.promise", promise),
    h(
      "dl",
      evidence && entry("Where", ".subjects", subjects(evidence)),
      evidence && entry("When", "", [when(evidence)]),
      evidence && entry("Faults", ".suspects", suspects(evidence)),
      entry("Finding", "", [scroller("pre.detail", "The check's own words", check.detail)]),
      hint && entry("Hint", "", [hint]),
    ),
  );
  return evidence ? [finding, exhibits(evidence), chain(evidence)] : [finding];
}

/** @param {import("./data.js").Evidence} evidence */
function subjects(evidence) {
  if (evidence.subjects.length === 0) return ["The cluster as a whole: the check names no one row or object."];
  return evidence.subjects.map((subject) => h("code.subject", subject));
}

/** @param {import("./data.js").Evidence} evidence */
function when({ at }) {
  const link = button(".link", () => visit(at ?? data.summary.end), "see the cluster then");
  return h("span", at === null ? "At the end of the run, after every fault was lifted" : instant(at), " · ", link);
}

/** @param {import("./data.js").Evidence} evidence */
function suspects({ suspects: all, subjects: named }) {
  if (all.length === 0) return [data.summary.strikes > 0 ? "None had struck yet." : "None: the run had no faults."];
  const rest = all.slice(SUSPECTS_SHOWN);
  return [
    !all[0].role &&
      h("p", named.length ? "None struck a machine that it depended on. The latest were:" : "The latest:"),
    h(
      "ul",
      all.slice(0, SUSPECTS_SHOWN).map(suspect),
      rest.length > 0 && more("li", `and ${rest.length} more, earlier or less direct`, () => rest.map(suspect)),
    ),
  ];
}

/** @param {import("./data.js").Suspect} it */
function suspect({ fault, machine, role }) {
  const victim = machine < pduOf.length ? `machine-${machine}` : "One of its machines";
  return h(
    "li",
    h("span.bang", "!"),
    h("strong", faultName(fault.state)),
    ` at ${instant(fault.from)}${faultLength(fault)}. `,
    role && h("span.quiet", `${victim} ${role}.`),
  );
}

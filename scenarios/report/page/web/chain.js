// The events that touched a failure's subjects, in order, among the faults and the operations in conflict.
import { visit } from "./clock.js";
import { data } from "./data.js";
import { button, fill, h, more, set } from "./dom.js";
import { isRoutine, narrate } from "./events.js";
import { fold } from "./fold.js";
import { counted, deed, faultName, instant, quote } from "./format.js";

/** @typedef {{at: number, sort: string, who: string, text: string, title?: string, routine?: boolean}} Link */

const PIECES_SHOWN = 36;

/** @param {import("./data.js").Evidence} evidence */
export function chain(evidence) {
  const links = [...eventLinks(evidence), ...faultLinks(evidence), ...operationLinks(evidence)];
  if (links.length === 0) return null;
  const end = evidence.at ?? data.summary.end;
  links.push({ at: end, sort: "breach", who: "", text: `The check ${evidence.check} fails` });
  links.sort((a, b) => a.at - b.at);

  const list = h("ol.links");
  const toggle = /** @type {HTMLInputElement} */ (set(h("input"), { type: "checkbox" }));
  const draw = () => fill(list, items(links.filter((link) => toggle.checked || !link.routine)));
  toggle.addEventListener("change", draw);
  draw();
  const routine = links.filter((link) => link.routine).length;
  return h(
    "div.chain",
    h("h3", "What led to it"),
    h(
      "p.quiet",
      "The events that touched what the check names, or its tablet, log and chunks, and the faults on them. ",
      evidence.thinned && "Of each common kind of event only the latest are kept. ",
    ),
    routine > 0 && h("label", toggle, ` Show ${counted(routine, "routine event")} too`),
    list,
  );
}

/** @param {Link[]} links */
function items(links) {
  const pieces = fold(links, (link) => (link.sort.includes(".") ? link.sort : `${link.at} ${link.text}`));
  /** @type {(some: typeof pieces) => HTMLElement[]} */
  const draw = (some) =>
    some.flatMap(({ items: inner, repeats }) =>
      repeats ? [more("li", `⟳ the like ${counted(repeats, "more time")}`, () => inner.map(item))] : inner.map(item),
    );
  const earlier = pieces.splice(0, pieces.length - PIECES_SHOWN);
  const hidden = earlier.flatMap((piece) => piece.items).length;
  return [hidden > 0 && more("li", `Show ${counted(hidden, "earlier event")}`, () => draw(earlier)), ...draw(pieces)];
}

/** @param {Link} link */
function item({ at, sort, who, text, title, routine }) {
  const marks = /** @type {Record<string, string>} */ ({ fault: "!", breach: "✕", operation: "◆", lifted: "○" });
  const element = h(
    `li.${sort in marks ? sort : "event"}${routine ? ".routine" : ""}`,
    set(
      button(".link.time", () => visit(at), instant(at)),
      { title: "See the cluster then" },
    ),
    h("span.dot", marks[sort]),
    h("span", who && h("span.who", who), who && " ", text),
  );
  return title ? set(element, { title }) : element;
}

/**
 * An event is never routine if it names the very subject. METADATA's are, unless the cluster never came right.
 * @param {import("./data.js").Evidence} evidence
 * @returns {Link[]}
 */
function eventLinks({ chain: happenings, subjects, at: breach }) {
  const latest = new Map(happenings.map((happening) => [happening.event, happening]));
  return happenings.map((happening) => {
    const { at, process, event } = happening;
    const fields = JSON.parse(happening.fields);
    const last = latest.get(event) === happening;
    const chunk = subjects.includes(`chunk ${fields.chunk}`) && (last || event !== "files.append-synced");
    const aside =
      breach !== null && fields.table < 3 && !subjects.some((it) => /table ([12]|"!.*")$|^tablet /.test(it));
    const routine = !chunk && !subjects.includes(fields.path) && (aside || isRoutine(event, last));
    const who = event.startsWith("fault.") ? "" : process;
    return { at, sort: `${event}.`, who, text: narrate(happening), title: `${event} ${quote(fields)}`, routine };
  });
}

/**
 * @param {import("./data.js").Evidence} evidence
 * @returns {Link[]}
 */
function faultLinks({ suspects, at }) {
  return suspects.flatMap(({ fault: { from, until, state }, direct }, rank) => {
    const routine = !direct && rank >= 4;
    const effect = data.summary.fault_kinds[state.kind];
    const struck = { at: from - 0.5, sort: "fault", who: "", text: `${faultName(state)}: ${effect}`, routine };
    if (until === from || until > (at ?? Infinity)) return [struck];
    return [struck, { at: until - 0.25, sort: "lifted", who: "", text: `The ${faultName(state)} ends`, routine }];
  });
}

/**
 * @param {import("./data.js").Evidence} evidence
 * @returns {Link[]}
 */
function operationLinks({ exhibits }) {
  return exhibits.map(({ operation: number, named }) => {
    const operation = data.operations[number];
    const text = `${deed(operation)}: ${operation.outcome}, begun at ${instant(operation.start)}`;
    return { at: operation.end, sort: "operation", who: `client ${operation.client}`, text, routine: !named };
  });
}

// An operation's message-sequence diagram. Time runs down, and each process has a line.
import { data, machinesOf } from "./data.js";
import { disclosure, h, more, place, scroller } from "./dom.js";
import { narrate } from "./events.js";
import { fold } from "./fold.js";
import { counted, duration, faultName, quote } from "./format.js";
import { TIES, gist } from "./messages.js";

/**
 * @typedef {import("./data.js").Operation} Operation
 * @typedef {import("./data.js").Message} Message
 * @typedef {{at: number, likeness: string, draw: () => HTMLElement}} Step
 */

/** @param {Operation} operation */
export function sequence(operation) {
  const { messages, notes, process, sheltered } = operation;
  const caveat =
    sheltered &&
    "This client is beyond the reach of faults, and only messages that arrived and name its row are known. ";
  if (messages.length === 0) return h("p", "No message is tied to it. ", caveat);
  const lanes = [
    ...new Set([process, ...messages.flatMap(({ from, to }) => [from, to]), ...notes.map((it) => it.process)]),
  ];

  const steps = [...faultSteps(operation, lanes), ...noteSteps(operation, lanes), ...messageSteps(operation, lanes)];
  steps.sort((a, b) => a.at - b.at);
  const rows = fold(steps, (step) => step.likeness).flatMap(({ items, repeats }) => {
    const draw = () => items.map((step) => step.draw());
    const until = offset(operation, items[items.length - 1].at);
    return repeats ? [more("div", `⟳ the same ${counted(repeats, "more time")}, until ${until}`, draw)] : draw();
  });
  const heads = lanes.map((lane) => {
    const [machine, name] = lane.split(":");
    return lane === process ? h("span", h("b", "client"), machine) : h("span", h("b", name), machine);
  });
  const diagram = place(h("div.diagram", h("div.heads", heads), h("div.steps", rows)), { lanes: lanes.length });
  const inferred = messages.some(({ tie }) => TIES[tie].inferred);
  return h(
    "div.sequence",
    scroller("div", "Messages", diagram),
    h(
      "p.quiet",
      "Time runs down. Solid arrows are requests, and dashed ones answers. ",
      "Open one to see it decoded, and why it belongs here. ",
      inferred && "Those marked † are tied to the operation by when they were sent, and not by what they hold. ",
      caveat,
    ),
  );
}

/**
 * @param {Operation} operation
 * @param {number} time
 */
function offset(operation, time) {
  const milliseconds = (Math.round(time) - operation.start) / 1000;
  return `${milliseconds.toLocaleString("en-US", { minimumFractionDigits: 2, maximumFractionDigits: 2 })}\u00a0ms`;
}

/**
 * @param {Operation} operation
 * @param {number} at
 * @param {HTMLElement} content
 */
const timed = (operation, at, content) => [h("span.time", offset(operation, at)), h("span.field", content)];

/**
 * @param {Operation} operation
 * @param {number} at
 * @param {string} selector
 * @param {string} text
 * @returns {Step}
 */
function band(operation, at, selector, text) {
  return { at, likeness: `${at}`, draw: () => h("div.step", timed(operation, at, h(`span.band${selector}`, text))) };
}

/**
 * @param {Operation} operation
 * @param {string[]} lanes
 * @returns {Step[]}
 */
function messageSteps(operation, lanes) {
  const { messages, omitted, omitted_at, end, outcome } = operation;
  const steps = messages.map((message) => {
    const { sent, from, to, arrived } = message;
    const likeness = `${from} ${to} ${arrived.length} ${gist(message)}`;
    return { at: sent, likeness, draw: () => arrow(operation, message, lanes) };
  });
  if (omitted > 0) {
    steps.push(band(operation, messages[omitted_at].sent - 0.25, "", `⋯ ${counted(omitted, "message")} not kept`));
  }
  const words = outcome === "ok" ? "✓ The client has its answer" : "✕ The client gives up";
  return [...steps, band(operation, end + 0.25, outcome === "ok" ? ".done" : ".fault", words)];
}

/**
 * @param {Operation} operation
 * @param {Message} message
 * @param {string[]} lanes
 */
function arrow(operation, message, lanes) {
  const { sent, arrived, kind, tie } = message;
  const [from, to] = [lanes.indexOf(message.from), lanes.indexOf(message.to)];
  const fate =
    arrived.length === 0 ? " · never arrived" : arrived.length > 1 ? ` · arrived ${arrived.length} times` : "";
  const shape = `span.arrow.${kind}.${from < to ? "rightward" : "leftward"}${arrived.length === 0 ? ".lost" : ""}`;
  const label = h(`span.gist.${kind}`, gist(message), TIES[tie].inferred && " †", fate && h("b", fate));
  const drawing = place(h("span.reach", label, h(shape)), { left: Math.min(from, to), right: Math.max(from, to) });
  const details = disclosure(timed(operation, sent, drawing), () => decoded(operation, message));
  details.className = "message";
  return details;
}

/**
 * @param {Operation} operation
 * @param {Message} message
 */
function decoded({ sheltered, process }, { method, kind, from, to, bytes, call, sent, arrived, tie, fields }) {
  const timing =
    sheltered && [from, to].includes(process)
      ? "arrived"
      : `took ${arrived.map((at) => duration(at - sent)).join(" and ")}`;
  const fate = arrived.length === 0 ? "was lost, or damaged, or found nobody running" : timing;
  return h(
    "div.decoded",
    h("p", h("code", method), ` ${kind}, call ${call}: ${counted(bytes, "byte")} from ${from} to ${to}. It ${fate}.`),
    h("p.quiet", TIES[tie].why),
    h("pre", quote(JSON.parse(fields), 2)),
  );
}

/**
 * @param {Operation} operation
 * @param {string[]} lanes
 * @returns {Step[]}
 */
function noteSteps(operation, lanes) {
  return operation.notes.map((note) => {
    const box = () => place(h("span.note", narrate(note)), { left: lanes.indexOf(note.process) });
    return {
      at: note.at,
      likeness: `${note.process} ${note.event}`,
      draw: () => h("div.step", timed(operation, note.at, box())),
    };
  });
}

/**
 * The faults on the diagram's machines. One that was in force already comes first.
 * @param {Operation} operation
 * @param {string[]} lanes
 */
function faultSteps(operation, lanes) {
  const machines = new Set(lanes.map((lane) => Number(/^machine-(\d+):/.exec(lane)?.[1] ?? -1)));
  const { start, end } = operation;
  return data.floor.faults.spans
    .filter(
      ({ from, until, state }) => from <= end && until > start && [...machinesOf(state)].some((it) => machines.has(it)),
    )
    .map(({ from, state }) =>
      band(operation, Math.max(from, start), ".fault", `! ${faultName(state)}${from < start ? " is in force" : ""}`),
    );
}

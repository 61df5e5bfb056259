// The operations that were followed: a list to pick from, and the diagram of the one that is picked.
import { visit } from "./clock.js";
import { data } from "./data.js";
import { button, byId, fill, h, set } from "./dom.js";
import { deed, duration, instant, listed } from "./format.js";
import { sequence } from "./sequence.js";

const MARKS = /** @type {Record<string, string>} */ ({ ok: "✓", failed: "✕", unknown: "?" });
const PURPOSES = /** @type {Record<string, string>} */ ({
  preload: "It filled the table before the load began.",
  probe: "It probed the row after an operation on it had gone wrong.",
  "read-back": "It read the row back at the end of the run.",
});

const view = set(h("div.picked"), { tabindex: "-1" });
const choices = data.operations.map((operation, number) =>
  button(
    ".choice",
    () => pick(number),
    h("span.what", h("b", `${MARKS[operation.outcome]} ${operation.kind}`), duration(operation.end - operation.start)),
    h("span.quiet", `${instant(operation.start)} · ${operation.reasons[0]}`),
  ),
);

/** @param {HTMLElement} root */
export function showOperations(root) {
  const { operations, evidence } = data;
  const intro = "The run was repeated to follow these, message by message. To add your own choice, run it with ";
  fill(
    root,
    h("h2", "Operations"),
    operations.length === 0
      ? h("p", "The run had none.")
      : [
          h("p.quiet", intro, h("code", "--report-operations TABLE/KEY@TIME"), "."),
          h(
            "div.browser",
            h(
              "ol.choices",
              choices.map((choice) => h("li", choice)),
            ),
            view,
          ),
        ],
  );
  const culprit = evidence[0]?.exhibits.find((exhibit) => exhibit.culprit)?.operation;
  const typical = operations.findIndex(({ reasons }) => /^asked for|^a typical (write|record-append)/.test(reasons[0]));
  if (operations.length > 0) pick(culprit ?? Math.max(0, typical));
}

/**
 * Picks it, and brings it into view.
 * @param {number} number
 */
export function openOperation(number) {
  pick(number);
  choices[number].scrollIntoView({ block: "nearest" });
  byId("operations").scrollIntoView();
  view.focus({ preventScroll: true });
}

/** @param {number} number */
function pick(number) {
  choices.forEach((choice, other) => set(choice, { "aria-current": `${other === number}` }));
  const operation = data.operations[number];
  const { client, row, start, end, outcome, error, flaw, purpose } = operation;
  const took = duration(end - start);
  const fate = /** @type {Record<string, string>} */ ({
    ok: `succeeded after ${took}.`,
    failed: `failed after ${took}, and surely had no effect: ${error}.`,
    unknown: `was given up after ${took}, and may or may not take effect: ${error}.`,
  });
  fill(
    view,
    h("h3", `Client ${client}'s ${deed(operation)}`, h("span.quiet", " · row "), h("code", row)),
    h(
      "p",
      "It began at ",
      button(".link", () => visit(start), instant(start)),
      ` and ${fate[outcome]} ${PURPOSES[purpose] ?? ""} `,
      h("span.quiet", `Picked as ${listed([...new Set(operation.reasons)])}.`),
    ),
    flaw && h("p.warning", `Its answer was wrong: ${flaw}`),
    sequence(operation),
  );
}

// The operations on a failing row, side by side in time.
import { data } from "./data.js";
import { button, h, place, set } from "./dom.js";
import { deed, instant } from "./format.js";
import { openOperation } from "./operations.js";

/** @param {import("./data.js").Evidence} evidence */
export function exhibits(evidence) {
  if (evidence.exhibits.length === 0) return null;
  const operations = evidence.exhibits.map((exhibit) => data.operations[exhibit.operation]);
  // Only the order of starts and ends matters, and true lengths differ a thousandfold.
  const times = [...new Set(operations.flatMap(({ start, end }) => [start, end]))].sort((a, b) => a - b);
  const shareOf = (/** @type {number} */ time) => times.indexOf(time) / times.length;

  const items = evidence.exhibits.map(({ operation: number, named, culprit }) => {
    const operation = data.operations[number];
    const { client, start, end, outcome, flaw } = operation;
    const unknown = outcome === "unknown";
    const remark = culprit ? (flaw ? "✕ wrong answer" : "✕ fits nowhere") : named ? "◆ in conflict" : "";
    const row = button(
      `.exhibit${culprit ? ".culprit" : named ? ".named" : ""}`,
      () => openOperation(number),
      h("span.remark", remark),
      h("span.deed", `client ${client}: ${deed(operation)}`, outcome !== "ok" && ` (${outcome})`),
      h(
        "span.rail",
        place(h(unknown ? "span.bar.endless" : "span.bar"), {
          from: shareOf(start),
          until: unknown ? 1 : shareOf(end),
        }),
      ),
      h("span.times", `${instant(start)} – ${unknown ? "?" : instant(end)}`),
    );
    return h("li", set(row, { title: "Show its messages" }));
  });

  const conflict = evidence.exhibits.filter((exhibit) => exhibit.named).length > 1 && !operations.some((it) => it.flaw);
  return h(
    "div.exhibits",
    h("h3", conflict ? "The operations that cannot be ordered" : "The last operations on the row"),
    h(
      "p.quiet",
      "Each must seem to take effect at one instant within its bar. ",
      conflict && "No choice of instants explains what the marked ones saw. ",
      "Bars keep the order of starts and ends, and are not to scale. Pick one to see its messages.",
    ),
    h("ol", items),
  );
}

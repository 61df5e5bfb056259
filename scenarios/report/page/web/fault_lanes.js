// Under the slider, a lane for each kind of fault, and the line that marks the present across the lanes and plots.
import { clock, seek, shareOf, watch } from "./clock.js";
import { data } from "./data.js";
import { fill, h, place, set } from "./dom.js";
import { duration, faultLength, faultName, instant } from "./format.js";

/** @param {HTMLElement} root */
export function showFaultLanes(root) {
  const { spans, grain } = data.floor.faults;
  const kinds = [...new Set(spans.map((span) => span.state.kind))];
  const cursor = h("div.cursor");
  const breach = data.evidence[0]?.at ?? null;

  watch("window", () => {
    const shown = spans.filter((span) => span.from <= clock.until && span.until >= clock.from);
    const lanes = kinds.map((kind) =>
      h(
        "div.lane",
        set(h("span.label", kind), { title: data.summary.fault_kinds[kind] }),
        h("span.rail", shown.filter((span) => span.state.kind === kind).map(bar)),
      ),
    );
    const inView = breach !== null && breach >= clock.from && breach <= clock.until;
    fill(
      root,
      lanes,
      kinds.length === 0 && h("div.lane", h("span.label", "no faults")),
      inView &&
        h(
          "div.lane",
          h("span.label", "check fails"),
          h("span.rail", place(h("b.breach", "✕"), { from: shareOf(breach) })),
        ),
      grain > 0 &&
        h("p.quiet", `There were too many faults to keep: those shorter than ${duration(grain)} may be missing.`),
      cursor,
    );
  });
  watch("now", () => place(cursor, { from: shareOf(clock.now) }));
}

/** @param {import("./data.js").Span<import("./data.js").Fault>} span */
function bar(span) {
  const element = place(h("span.bar"), { from: shareOf(span.from), until: shareOf(span.until) });
  element.addEventListener("click", () => seek(span.from));
  return set(element, { title: `${faultName(span.state)} at ${instant(span.from)}${faultLength(span)}` });
}

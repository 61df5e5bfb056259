// The head of the page: the verdict, what was run, and how its clients fared.
import { data, pduOf } from "./data.js";
import { fill, h, set } from "./dom.js";
import { counted, duration, grouped } from "./format.js";

/** @param {HTMLElement} root */
export function showSummary(root) {
  const { summary } = data;
  const failures = summary.checks.filter((check) => !check.passed).length;
  const title = summary.description || `Seed ${summary.seed}`;
  document.title = `${failures ? "Failed" : "Passed"}: ${title} - Tabletop`;

  const facts = [
    `${counted(pduOf.length, "machine")} on ${counted(data.floor.racks.length, "PDU")}`,
    counted(summary.strikes, "fault"),
    `${counted(summary.ok + summary.failed + summary.unknown, "operation")} in ${duration(summary.end)}`,
    `seed ${summary.seed}`,
    summary.bug && `planted bug ${summary.bug}`,
  ];
  const links = [failures > 0 && "Evidence", "Run", "Outages", "Operations", "Checks"].map(
    (name) => name && set(h("a", name), { href: `#${name.toLowerCase()}` }),
  );
  fill(
    root,
    failures ? h("strong.verdict.bad", "✕ Failed") : h("strong.verdict.good", "✓ Passed"),
    h("div.title", h("h1", title), h("p.quiet", facts.filter(Boolean).join(" · "))),
    set(h("nav", links), { "aria-label": "Sections" }),
    failures === 0 && figures(),
    summary.budget_breach &&
      h("p.warning", `The faults went beyond what the cluster promises to survive: ${summary.budget_breach}`),
    !summary.repeated &&
      h("p.warning", "A second run of this seed went differently, so the details below may not match the plots."),
  );
}

export function figures() {
  const { checks, availability, longest_outage, p50, p99, failed, unknown } = data.summary;
  const all = [
    ["checks held", `${checks.filter((check) => check.passed).length} of ${checks.length}`],
    ["available", `${Math.floor(availability * 1e4) / 100}%`],
    ["longest outage", duration(longest_outage)],
    ["median latency", duration(p50)],
    ["99th percentile", duration(p99)],
    ["operations failed or unknown", grouped(failed + unknown)],
  ];
  return h(
    "ul.figures",
    all.map(([name, value]) => h("li", h("strong", value), ` ${name}`)),
  );
}

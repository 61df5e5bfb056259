// Every check's verdict, what the servers did, and how to see the run again.
import { data } from "./data.js";
import { disclosure, fill, h, scroller } from "./dom.js";
import { grouped } from "./format.js";
import { promiseOf } from "./promises.js";
import { figures } from "./summary.js";

/** @param {HTMLElement} root */
export function showChecks(root) {
  const { checks, counters, replay, digest, scenario } = data.summary;
  const verdicts = checks
    .toSorted((a, b) => Number(a.passed) - Number(b.passed))
    .map(({ name, passed }) => {
      const { promise, known } = promiseOf(name);
      const mark = passed ? h("b.ink-good", "✓ held") : h("b.ink-bad", "✕ failed");
      return h("li", mark, h("span", h("code", name), known && h("span.quiet", ` ${promise}`)));
    });
  const counts = Object.entries(counters)
    .filter(([, count]) => count > 0)
    .map(([name, count]) => h("li", h("strong", grouped(count)), ` ${name.replaceAll("_", " ")}`));
  fill(
    root,
    h("h2", "Checks"),
    h("ul.verdicts", verdicts),
    checks.some((check) => !check.passed) && [h("h3", "How clients fared"), figures()],
    counts.length > 0 && [h("h3", "What the servers did"), h("ul.figures", counts)],
    h("h3", "Run it again"),
    h("p.quiet", `A seed always gives the same run. This one's digest is ${digest}.`),
    scroller("pre", "The command", replay),
    disclosure("The scenario", () => scroller("pre", "The scenario", scenario)),
  );
}

// What had just happened at the slider's time, and what comes next.
import { clock, seek, watch } from "./clock.js";
import { data } from "./data.js";
import { fill, h } from "./dom.js";
import { duration, faultLength, faultName, instant, listed } from "./format.js";

const BEFORE = 5;
const AFTER = 2;

/** @type {{at: number, mark: string, text: string}[]} */
export const moments = [
  { at: data.summary.serving, mark: "", text: "the cluster serves, and the load starts" },
  ...data.floor.faults.spans.flatMap((span) => {
    const name = faultName(span.state);
    const held = span.state.held.length > 0 ? `, which held ${listed(span.state.held)}` : "";
    const struck = { at: span.from, mark: "!", text: `${name}${faultLength(span)}${held}` };
    return faultLength(span) ? [struck, { at: span.until, mark: "○", text: `the ${name} ends` }] : [struck];
  }),
  ...data.reactions.map(({ from, until, state }) => ({
    at: from,
    mark: "",
    text: until - from < 100_000 ? state : `${state}, over ${duration(until - from)}`,
  })),
  ...data.evidence.map(({ at, check }) => ({ at: at ?? data.summary.end - 1, mark: "✕", text: `${check} fails` })),
  { at: data.summary.lifted, mark: "", text: "the load stops, any faults are lifted, and every row is read back" },
].sort((a, b) => a.at - b.at);

/** @param {HTMLElement} root */
export function showStory(root) {
  const list = h("ol.links");
  fill(root, h("h3", "Around this time"), list);
  let shown = NaN;
  watch("now", () => {
    const latest = moments.findLastIndex((moment) => moment.at <= clock.now);
    if (latest === shown) return;
    shown = latest;
    const first = Math.max(0, latest + 1 - BEFORE);
    const items = moments.slice(first, first + BEFORE + AFTER).map(({ at, mark, text }, index) => {
      const tense = first + index > latest ? ".future" : first + index === latest ? ".latest" : "";
      const item = h(
        `li${tense}${mark === "!" ? ".fault" : mark === "✕" ? ".breach" : mark ? ".lifted" : ""}`,
        h("span.time", instant(at)),
        h("span.dot", mark),
        h("span", tense === ".future" && "next: ", text),
      );
      item.addEventListener("click", () => seek(at));
      return item;
    });
    fill(list, items);
  });
}

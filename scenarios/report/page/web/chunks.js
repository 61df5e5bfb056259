// The health of chunks: a square for each, with the weakest first.
import { clock, watch } from "./clock.js";
import { data, statesAt } from "./data.js";
import { fill, h, set } from "./dom.js";
import { counted, grouped, listed } from "./format.js";
import { panel } from "./panel.js";

const MOST_SQUARES = 240;
const COPIES = ["no usable copy", "only one copy", "a copy too few"];

/** @param {HTMLElement} root */
export function showChunks(root) {
  root.hidden = !data.summary.has_files;
  const { picture, say } = panel(root, {
    title: "Chunks",
    about: "Files are cut into these, and each is kept on three machines.",
    grain: data.chunk_counts.grain,
    key: [
      [h("span.chunk.copies-3"), "all its copies usable"],
      [h("span.chunk.copies-2", "2"), "two"],
      [h("span.chunk.copies-1", "1"), "one"],
      [h("span.chunk.copies-0", "0"), "none: it cannot be read"],
    ],
  });
  watch("now", () => {
    const counts = statesAt(data.chunk_counts, clock.now)[0]?.by_copies ?? [0, 0, 0, 0];
    const total = counts.reduce((sum, count) => sum + count);
    const weak = statesAt({ ...data.weak_chunks, grain: 0 }, clock.now);
    // With too many, each sort keeps its share of the squares, and at least one.
    const squares = counts.flatMap((count, copies) => {
      const known = weak.filter((chunk) => Math.min(chunk.usable.length, 2) === copies);
      const length = Math.ceil(count * Math.min(1, MOST_SQUARES / total));
      return Array.from({ length: length || 0 }, (_, index) => square(copies, known[index]));
    });
    fill(picture, h("div.squares", squares));
    const short = counts
      .slice(0, 3)
      .flatMap((count, copies) => (count ? [`${grouped(count)} with ${COPIES[copies]}`] : []));
    const state = short.length > 0 ? `: ${listed(short.reverse())}.` : ", none short of copies.";
    say(`${counted(total, "chunk")}${state}${total > MOST_SQUARES ? " The squares are a sample." : ""}`);
  });
}

/**
 * @param {number} copies
 * @param {import("./data.js").WeakChunk | undefined} chunk
 */
function square(copies, chunk) {
  const element = h(
    `span.chunk.copies-${copies}${chunk ? ".cell" : ""}`,
    copies < 3 && `${chunk?.usable.length ?? copies}`,
  );
  if (!chunk) return element;
  const on = (/** @type {number[]} */ machines) =>
    listed(machines.map((machine) => `machine-${machine}`)) || "no machine";
  const rest = chunk.unusable.length > 0 ? `; down, stale or damaged on ${on(chunk.unusable)}` : "";
  const name = `${chunk.open ? "Open chunk" : "Chunk"} ${chunk.id} of ${chunk.path}`;
  return set(element, { title: `${name}: usable on ${on(chunk.usable)}${rest}` });
}

// Finds the stretches of a list that only repeat what came just before, as retries do.

const LONGEST_PERIOD = 12;
const FEWEST_HIDDEN = 4;

/**
 * The list in pieces. A piece with `repeats` is that many more rounds of the end of the piece before.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => string} likeness
 * @returns {{items: Item[], repeats: number}[]}
 */
export function fold(items, likeness) {
  const keys = items.map(likeness);
  const pieces = [];
  for (let at = 0; at < items.length;) {
    let best = { period: 1, repeats: 0 };
    for (let period = 1; period <= LONGEST_PERIOD; period++) {
      let same = 0;
      while (at + period + same < keys.length && keys[at + same] === keys[at + period + same]) same++;
      const repeats = Math.floor(same / period);
      if (repeats * period >= Math.max(FEWEST_HIDDEN, best.repeats * best.period + 1)) best = { period, repeats };
    }
    pieces.push({ items: items.slice(at, (at += best.period)), repeats: 0 });
    if (best.repeats > 0) {
      pieces.push({ items: items.slice(at, (at += best.period * best.repeats)), repeats: best.repeats });
    }
  }
  return pieces;
}

// The moment that the page shows, and the stretch of time that its axis spans.
import { data } from "./data.js";
import { byId } from "./dom.js";

const SHORTEST_WINDOW = 2000;
const { end } = data.summary;

export const clock = { now: 0, from: 0, until: end };
const changes = new EventTarget();

/**
 * Calls `draw` now, and after each change.
 * @param {"now" | "window"} what
 * @param {() => void} draw
 */
export function watch(what, draw) {
  changes.addEventListener(what, draw);
  draw();
}

/** @param {number} time */
export function seek(time) {
  clock.now = Math.round(Math.max(0, Math.min(time, end - 1)));
  if (clock.now < clock.from || clock.now > clock.until) {
    const half = (clock.until - clock.from) / 2;
    zoom(clock.now - half, clock.now + half);
  }
  changes.dispatchEvent(new Event("now"));
}

/**
 * @param {number} from
 * @param {number} until
 */
export function zoom(from, until) {
  const length = Math.ceil(Math.min(end, Math.max(until - from, SHORTEST_WINDOW)));
  clock.from = Math.round(Math.max(0, Math.min(from, end - length)));
  clock.until = clock.from + length;
  changes.dispatchEvent(new Event("window"));
  seek(Math.max(clock.from, Math.min(clock.now, clock.until)));
}

/**
 * Where a time is on the axis, from 0 to 1.
 * @param {number} time
 */
export const shareOf = (time) => Math.max(0, Math.min(1, (time - clock.from) / (clock.until - clock.from)));

/**
 * Brings the slider into view, at that time.
 * @param {number} time
 */
export function visit(time) {
  seek(time);
  byId("run").scrollIntoView();
  byId("time").focus({ preventScroll: true });
}

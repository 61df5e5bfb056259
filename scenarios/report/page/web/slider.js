// The time slider and its buttons.
import { clock, seek, watch, zoom } from "./clock.js";
import { data } from "./data.js";
import { button, fill, h, set } from "./dom.js";
import { SECOND, instant } from "./format.js";
import { moments } from "./story.js";

// How long playing takes to cross the axis, in real milliseconds.
const PLAY_TIME = 20_000;

/** @param {HTMLElement} root */
export function showSlider(root) {
  const slider = /** @type {HTMLInputElement} */ (h("input"));
  set(slider, { id: "time", type: "range", step: "any", "aria-label": "Time" });
  slider.addEventListener("input", () => seek(slider.valueAsNumber * SECOND));
  const readout = h("span.now");
  watch("window", () => set(slider, { min: `${clock.from / SECOND}`, max: `${clock.until / SECOND}` }));
  watch("now", () => {
    slider.valueAsNumber = clock.now / SECOND;
    set(slider, { "aria-valuetext": (readout.textContent = instant(clock.now)) });
  });

  /** @type {(label: string, name: string, action: () => void) => HTMLElement} */
  const control = (label, name, action) => set(button("", action, label), { "aria-label": name, title: name });
  const previous = () => seek(moments.findLast((moment) => moment.at < clock.now)?.at ?? 0);
  const next = () => seek(moments.find((moment) => moment.at > clock.now)?.at ?? data.summary.end);
  fill(
    root,
    h(
      "div.controls",
      h("h2", "The run at ", readout),
      h("span.group", control("‹ Event", "Previous event", previous), player(), control("Event ›", "Next event", next)),
      h(
        "span.group",
        control("+", "Zoom in", () => magnify(3)),
        control("−", "Zoom out", () => magnify(1 / 3)),
        control("All", "All of the run", () => zoom(0, data.summary.end)),
      ),
    ),
    h("div.lane", h("span.label", "time"), slider),
  );
}

/** @param {number} factor */
function magnify(factor) {
  const half = (clock.until - clock.from) / factor / 2;
  zoom(clock.now - half, clock.now + half);
}

function player() {
  let frame = 0;
  const stop = () => {
    cancelAnimationFrame(frame);
    frame = 0;
    element.textContent = "Play";
  };
  /** @param {number} before */
  const advance = (before) => {
    frame = requestAnimationFrame((time) => {
      const next = clock.now + Math.max(1, ((time - before) / PLAY_TIME) * (clock.until - clock.from));
      seek(Math.min(next, clock.until));
      next < clock.until ? advance(time) : stop();
    });
  };
  const toggle = () => {
    if (frame) return stop();
    if (clock.now >= clock.until - 1) seek(clock.from);
    element.textContent = "Pause";
    advance(performance.now());
  };
  const element = button(".play", toggle, "Play");
  return element;
}

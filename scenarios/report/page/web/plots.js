// Throughput, latency, unavailable rows and weak chunks, on the slider's axis, with the faults shaded.
import { clock, seek, watch, zoom } from "./clock.js";
import { data } from "./data.js";
import { fill, h, set } from "./dom.js";
import { DAY, HOUR, MINUTE, SECOND, duration, grouped, instant } from "./format.js";

/**
 * @typedef {{updateOptions(options: object): void, toDomXCoord(x: number): number,
 *   toDataXCoord(x: number): number}} Graph
 * @typedef {{name: string, column: string, ink: string, line: "solid" | "dashed" | "dotted"}} Series
 * @typedef {{title: string, series: Series[], show: (value: number) => string, latency?: boolean, scale?: number}} Plot
 */
/**
 * @type {{new (element: HTMLElement, rows: (number | null)[][], options: object): Graph, PLUGINS: unknown[],
 *   Plugins: Record<string, unknown>}}
 */
const Dygraph = Reflect.get(window, "Dygraph");
// The rest, such as its legend, are not wanted, and set styles in ways that the page's policy forbids.
Dygraph.PLUGINS = [Dygraph.Plugins.Axes, Dygraph.Plugins.Grid];

const PATTERNS = { solid: [], dashed: [5, 3], dotted: [1.5, 2.5] };
// With the library's own ticks, these make the style sheet's --gutter and --margin.
const AXIS_WIDTH = 90;
const RIGHT_GAP = 8;
const STEPS = [
  ...[1e3, 1e4, 1e5].flatMap((unit) => [unit, 2 * unit, 5 * unit]),
  ...[SECOND, MINUTE].flatMap((unit) => [1, 2, 5, 10, 20].map((count) => count * unit)),
  ...[1, 2, 6, 12].map((count) => count * HOUR),
  ...[1, 2, 5, 10, 30, 100, 365, 3650].map((count) => count * DAY),
];

const { width, columns } = data.plots;

/** @returns {(Plot | false)[]} */
const plots = () => [
  {
    title: "Operations a second",
    show: grouped,
    scale: SECOND / width,
    series: [
      { name: "succeeded", column: "ok", ink: "accent", line: "solid" },
      { name: "failed or unknown", column: "missed", ink: "bad", line: "dashed" },
    ],
  },
  columns.ok.some(Boolean) && {
    title: "Latency",
    show: duration,
    latency: true,
    series: [
      { name: "median", column: "p50", ink: "accent", line: "solid" },
      { name: "99th percentile", column: "p99", ink: "warn", line: "dashed" },
      { name: "longest", column: "longest", ink: "quiet", line: "dotted" },
    ],
  },
  {
    title: "Unavailable rows",
    show: grouped,
    series: /** @type {Series[]} */ ([
      { name: "with no server", column: "unserved", ink: "bad", line: "solid" },
      { name: "keeping a client waiting over 1 s", column: "unreached", ink: "accent", line: "dashed" },
    ]).slice(data.summary.has_tables ? 0 : 1),
  },
  data.summary.has_files && {
    title: "Chunks short of copies",
    show: grouped,
    series: [
      { name: "two left", column: "copies2", ink: "warn", line: "solid" },
      { name: "one", column: "copies1", ink: "bad", line: "dashed" },
      { name: "none", column: "copies0", ink: "text", line: "dotted" },
    ],
  },
];

/** @param {HTMLElement} root */
export function showPlots(root) {
  const all = plots().filter((plot) => plot !== false);
  all.forEach((plot, index) => showPlot(root, plot, index === all.length - 1));
  const help = [
    "Drag to zoom. Shading marks faults.",
    `Each step is ${duration(width)}, with rows and chunks at their worst in it,`,
    "so even a tablet's move shows as a spike.",
    `Time counts from power-on; the scenario's own clock starts at ${instant(data.summary.serving)}.`,
  ];
  root.parentElement?.after(h("p.quiet.help", help.join(" ")));
}

/** @param {string} name */
const ink = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/**
 * @param {HTMLElement} root
 * @param {Plot} plot
 * @param {boolean} last Only the last has the axis of time.
 */
function showPlot(root, plot, last) {
  const { title, series, show, latency, scale = 1 } = plot;
  /** @type {(index: number) => (number | null)[]} */
  const valuesAt = (index) =>
    series.map(({ column }) => (latency ? columns[column][index] || null : columns[column][index] * scale));
  const rows = columns.ok.map((_, index) => [index * width, ...valuesAt(index)]);
  rows.push([rows.length * width, ...valuesAt(rows.length - 1)]);

  const legend = h("span.legend");
  const canvas = set(h(last ? "div.graph.last" : "div.graph"), { role: "img", "aria-label": `${title}, over time` });
  root.append(h("figure.plot", h("figcaption", h("strong", title), legend), canvas));
  const colours = () => ({
    colors: series.map((it) => ink(it.ink)),
    gridLineColor: ink("line"),
    axisLineColor: ink("line"),
  });
  const graph = new Dygraph(canvas, rows, { ...options(plot, rows, last), ...colours() });

  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => graph.updateOptions(colours()));
  watch("window", () => graph.updateOptions({ dateWindow: [clock.from, clock.until] }));
  watch("now", () => {
    const values = valuesAt(Math.floor(clock.now / width));
    const keys = series.map(({ name, ink: colour, line }, index) => {
      const value = values[index];
      return h("span", h(`i.key.${line}.ink-${colour}`), `${name} `, h("b", value === null ? "–" : show(value)));
    });
    fill(legend, keys);
  });
}

/**
 * @param {Plot} plot
 * @param {(number | null)[][]} rows
 * @param {boolean} last
 */
function options({ series, show, latency }, rows, last) {
  const values = rows.flatMap((row) => row.slice(1)).filter((value) => value !== null);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const ticks = latency ? decades(least, most) : [0, Number(Math.max(1, most).toPrecision(2))];
  return {
    labels: ["time", ...series.map((it) => it.column)],
    series: Object.fromEntries(series.map((it) => [it.column, { plotter: steps(it.line) }])),
    // One that is always zero would only hide the others.
    visibility: series.map((it, index) => index === 0 || columns[it.column].some(Boolean)),
    strokeWidth: 1.5,
    highlightCircleSize: 0,
    rightGap: RIGHT_GAP,
    axisLabelFontSize: 11,
    logscale: latency,
    valueRange: latency ? [ticks[0] / 1.6, 2 * most] : [-0.06 * ticks[1], 1.15 * ticks[1]],
    axes: {
      x: { drawAxis: last, ticker: timeTicks },
      y: { axisLabelWidth: AXIS_WIDTH, ticker: () => ticks.map((v) => ({ v, label: show(v) })) },
    },
    underlayCallback: shadeFaults,
    zoomCallback: zoom,
    clickCallback: (/** @type {MouseEvent} */ _, /** @type {number} */ time) => seek(time),
  };
}

/**
 * Draws a series as one path. The library's own steps each start the pattern afresh, so that short ones look solid.
 * @param {Series["line"]} line
 * @returns {(plot: {drawingContext: CanvasRenderingContext2D,
 *   points: {canvasx: number, canvasy: number, yval: number | null}[]}) => void}
 */
function steps(line) {
  return ({ drawingContext: context, points }) => {
    context.setLineDash(PATTERNS[line]);
    context.beginPath();
    points.slice(0, -1).forEach(({ canvasx, canvasy, yval }, at) => {
      if (!Number.isFinite(yval)) return;
      if (!Number.isFinite(points[at - 1]?.yval)) context.moveTo(canvasx, canvasy);
      context.lineTo(canvasx, canvasy);
      context.lineTo(points[at + 1].canvasx, canvasy);
    });
    context.stroke();
  };
}

/**
 * About three powers of ten, from the one below `least`.
 * @param {number} least
 * @param {number} most
 */
function decades(least, most) {
  const step = 10 ** Math.max(1, Math.ceil(Math.log10(most / least) / 3));
  const ticks = [];
  for (let tick = 10 ** Math.floor(Math.log10(least)); tick <= 2 * most; tick *= step) ticks.push(tick);
  return ticks;
}

/**
 * @param {number} from
 * @param {number} until
 * @param {number} pixels
 */
function timeTicks(from, until, pixels) {
  const step = STEPS.find((it) => ((until - from) / it) * 64 < pixels) ?? until;
  /** @type {[number, string]} */
  const [unit, name] =
    step >= DAY ? [DAY, "d"] : step >= HOUR ? [HOUR, "h"] : step >= MINUTE ? [MINUTE, "min"] : [SECOND, "s"];
  const ticks = [];
  for (let v = Math.ceil(from / step) * step; v <= until; v += step)
    ticks.push({ v, label: `${v / unit}\u00a0${name}` });
  return ticks;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {{x: number, y: number, w: number, h: number}} area
 * @param {Graph} graph
 */
function shadeFaults(context, area, graph) {
  context.fillStyle = ink("shade");
  context.beginPath();
  for (const { from, until } of data.floor.faults.spans) {
    const left = Math.max(area.x, graph.toDomXCoord(from));
    const right = Math.min(area.x + area.w, graph.toDomXCoord(until));
    if (right >= left) context.rect(left, area.y, Math.max(1.5, right - left), area.h);
  }
  context.fill();
}

// The tablet map: each table's keys from first to last, and who serves each stretch of them.
import { clock, watch } from "./clock.js";
import { data, pduOf, statesAt } from "./data.js";
import { fill, h, place, set } from "./dom.js";
import { counted, listed } from "./format.js";
import { panel } from "./panel.js";
import { PHASES } from "./phases.js";

/** @typedef {{low: number, high: number, start: string, end: string, machines: number[]}} Stretch */

// In one table's bar. Past that, a cell stands for several neighbours.
const MOST_CELLS = 160;

/** @param {HTMLElement} root */
export function showTablets(root) {
  root.hidden = !data.summary.has_tables;
  const { picture, say } = panel(root, {
    title: "Tablets",
    about: "Each bar is a table's keys in order. The root locates METADATA, which locates the rest.",
    grain: data.stays.grain,
    key: [
      [h("span.sample.tint-0", "7"), "on machine 7, tinted by PDU"],
      [h("span.sample.vacant", "✕"), "no server"],
    ],
  });
  watch("now", () => {
    const stays = statesAt(data.stays, clock.now);
    const tables = statesAt(data.tables, clock.now).sort((a, b) => a.id - b.id);
    const bars = tables.map((table) => ({ table, stretches: divide(table, stays) }));
    fill(
      picture,
      bars.map(({ table, stretches }) =>
        h(
          "div.keys",
          set(h("span.label", table.name), { title: table.name }),
          h("span.stretches", cells(table, stretches)),
        ),
      ),
    );
    const short = bars.filter(({ stretches }) => stretches.some((it) => it.machines.length === 0));
    const gaps =
      short.length > 0 && `Rows of ${listed(short.map(({ table }) => table.name))} have no server${waitingFor()}.`;
    say(`${counted(stays.length, "tablet")} served. ${gaps || ""}`);
  });
}

function waitingFor() {
  const phases = data.recoveries.map(({ marks }) => PHASES[marks.findLastIndex((mark) => mark <= clock.now)]);
  const names = PHASES.filter((phase) => phases.includes(phase)).map((phase) => phase.name);
  return names.length > 0 ? `, and wait for ${listed(names)}` : "";
}

/**
 * Cuts the table wherever a tablet that is being served starts or ends.
 * @param {import("./data.js").Table} table
 * @param {import("./data.js").Stay[]} all
 * @returns {Stretch[]}
 */
function divide(table, all) {
  const stays = all.filter((stay) => stay.table === table.id);
  const keys = new Map([0, table.ranks].map((rank) => [rank, ""]));
  for (const { low, high, start, end } of stays) keys.set(low, start).set(high, end);
  const cuts = [...keys].sort((a, b) => a[0] - b[0]);
  const stretches = cuts.slice(1).map(([high, end], at) => {
    return { low: cuts[at][0], start: cuts[at][1], high, end, machines: /** @type {number[]} */ ([]) };
  });
  const places = new Map(cuts.map(([rank], at) => [rank, at]));
  for (const { low, high, machine } of stays) {
    for (const stretch of stretches.slice(places.get(low), places.get(high))) stretch.machines.push(machine);
  }
  return stretches;
}

/**
 * @param {import("./data.js").Table} table
 * @param {Stretch[]} stretches
 */
function cells(table, stretches) {
  const size = Math.ceil(stretches.length / MOST_CELLS);
  return Array.from({ length: Math.ceil(stretches.length / size) }, (_, index) => {
    const group = stretches.slice(index * size, (index + 1) * size);
    const [first, last] = [group[0], group[group.length - 1]];
    const machines = group.flatMap((it) => it.machines);
    const lost = group.filter((it) => it.machines.length === 0).length / group.length;
    const vacant = lost > 0;
    const shared = group.some((it) => it.machines.length > 1);
    const servers = listed([...new Set(machines)].slice(0, 8).map((machine) => `machine-${machine}`));
    const status = vacant ? `${lost < 1 ? "some with " : ""}no server` : `on ${servers}${shared ? " at once" : ""}`;
    const cell = vacant
      ? h(lost < 1 ? "span.cell.vacant.partly" : "span.cell.vacant", h("span", "✕"))
      : h(shared ? "span.cell.shared" : `span.cell.tint-${pduOf[machines[0]] % 6}`, h("span", machines.join("+")));
    const title = `${table.name}, from ${first.start || "the start"} to ${last.end || "the end"}: ${status}`;
    return place(set(cell, { title }), { share: last.high - first.low, lost });
  });
}

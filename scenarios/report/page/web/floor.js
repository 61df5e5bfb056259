// The floor plan: PDUs, racks and machines, with their roles and faults.
import { clock, watch } from "./clock.js";
import { data, machinesOf, pduOf, statesAt } from "./data.js";
import { fill, h, place, set } from "./dom.js";
import { counted, listed } from "./format.js";
import { panel } from "./panel.js";

/** @typedef {{off: boolean, down: string[], faults: string[], leads: string[], tablets: number}} Condition */

// Beyond this many machines, each is a small square.
const MOST_LABELLED = 96;

export const OFFICES = [
  { process: "lock", letter: "L", seat: "lock replica", leader: "lock leader" },
  { process: "file-master", letter: "F", seat: "file master replica", leader: "file master" },
  { process: "master", letter: "M", seat: "standby master", leader: "master" },
].filter(({ process }) => data.floor.seats[process].length > 0);

/** @type {() => Condition} */
const well = () => ({ off: false, down: [], faults: [], leads: [], tablets: 0 });

/** @param {HTMLElement} root */
export function showFloor(root) {
  const { floor, summary } = data;
  const compact = pduOf.length > MOST_LABELLED;
  /** @type {[HTMLElement, string][]} */
  const roles = compact
    ? []
    : OFFICES.map(({ letter, process }) => [h("span.role", letter), process.replace("-", " ")]);
  if (summary.has_tables)
    roles.push(compact ? [h("span.sample.busy"), "has tablets"] : [h("span.tally", "2"), "tablets"]);
  const { picture, say } = panel(root, {
    title: "Floor plan",
    about: "Each column is a rack. Racks on one power distribution unit (PDU) fail together.",
    grain: Math.max(floor.down.grain, floor.leaders.grain),
    key: [
      ...roles,
      [h("span.role.leads", "★"), "leads"],
      [h("span.sample.off", compact && "✕"), "no power"],
      [h("span.sample.down", compact && "–"), "process down"],
      [h("span.bang", "!"), "fault"],
    ],
  });
  const cells = pduOf.map(() => h("div"));
  let next = 0;
  const rack = (/** @type {number} */ size) => h("div.rack", cells.slice(next, (next += size)));
  const pdus = floor.racks.map((racks, pdu) =>
    h(`div.pdu.tint-${pdu % 6}`, h("span.label", `PDU ${pdu}`), racks.map(rack)),
  );
  const side = Math.max(4, Math.min(16, Math.floor(390 / Math.sqrt(pduOf.length))));
  fill(picture, place(h(compact ? "div.floor.compact" : "div.floor", pdus), { side }));

  const drawn = cells.map(() => "");
  watch("now", () => {
    const conditions = survey(clock.now);
    cells.forEach((cell, machine) => {
      const condition = conditions.get(machine);
      const likeness = JSON.stringify(condition ?? null);
      if (drawn[machine] !== likeness) drawMachine(cell, machine, condition ?? well(), compact);
      drawn[machine] = likeness;
    });
    say(overview(conditions));
  });
}

/**
 * The machines of which there is anything to say. Those past the cluster's are its clients'.
 * @param {number} time
 */
function survey(time) {
  /** @type {Map<number, Condition>} */
  const conditions = new Map();
  /** @param {number} machine */
  const of = (machine) => {
    const condition = conditions.get(machine) ?? well();
    conditions.set(machine, condition);
    return condition;
  };
  for (const { machine, process } of statesAt(data.floor.down, time)) {
    if (process) of(machine).down.push(process);
    else of(machine).off = true;
  }
  for (const { machine, process } of statesAt(data.floor.leaders, time)) of(machine).leads.push(process);
  for (const { machine } of statesAt(data.stays, time)) of(machine).tablets++;
  for (const fault of statesAt(data.floor.faults, time)) {
    for (const machine of machinesOf(fault)) of(machine).faults.push(fault.kind);
  }
  return conditions;
}

/**
 * @param {HTMLElement} cell
 * @param {number} machine
 * @param {Condition} condition
 * @param {boolean} compact
 */
function drawMachine(cell, machine, { off, down, faults, leads, tablets }, compact) {
  const offices = OFFICES.filter(({ process }) => data.floor.seats[process].includes(machine));
  const kinds = [...new Set(faults)];
  const facts = [
    off ? "no power" : down.length > 0 ? `${listed(down)} down` : "running",
    ...kinds.map((kind) => `under ${kind}`),
    ...offices.map(({ process, seat, leader }) => (leads.includes(process) ? `the ${leader}` : `a ${seat}`)),
    ...(tablets > 0 ? [counted(tablets, "tablet")] : []),
  ];
  const state = off ? "off" : down.length > 0 ? "down" : tablets > 0 ? "busy" : "idle";
  set(cell, {
    class: `cell machine ${state}${kinds.length > 0 ? " struck" : ""}`,
    title: `machine-${machine}: ${facts.join(", ")}`,
  });
  if (compact) {
    fill(cell, off ? "✕" : kinds.length > 0 ? "!" : down.length > 0 ? "–" : leads.length > 0 && "★");
    return;
  }
  const roles = offices.map(({ process, letter }) =>
    leads.includes(process) ? h("span.role.leads", `${letter}★`) : h("span.role", letter),
  );
  const trouble = off
    ? "no power"
    : kinds.length > 1
      ? `${kinds.length} faults`
      : (kinds[0] ?? (down.length > 0 && "process down"));
  fill(
    cell,
    h("span.top", h("b", `${machine}`), roles, tablets > 0 && h("span.tally", `${tablets}`)),
    h("span.trouble", kinds.length > 0 && h("span.bang", "!"), trouble),
  );
}

/** @param {Map<number, Condition>} conditions */
function overview(conditions) {
  const all = [...conditions];
  const ours = all.filter(([machine]) => machine < pduOf.length).map(([, condition]) => condition);
  const off = ours.filter((it) => it.off).length;
  const down = ours.filter((it) => !it.off && it.down.length > 0).length;
  const outside = new Set(all.filter(([machine]) => machine >= pduOf.length).flatMap(([, it]) => it.faults));
  const vacant = OFFICES.filter(({ process }) => !ours.some((it) => it.leads.includes(process)));
  const sentences = [
    off > 0 && `${counted(off, "machine")} without power.`,
    down > 0 && `${counted(down, "machine")} with a process down.`,
    off + down === 0 && "Every process is running.",
    vacant.length > 0 && `There is ${listed(vacant.map(({ leader }) => `no ${leader}`))}.`,
    outside.size > 0 && `Clients' machines are under ${listed([...outside])}.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

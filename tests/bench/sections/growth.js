import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { timed } from "../support.js";

export const about = "Each feature of the simulator's commands, on one input and on ten times as much";

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const key = (index) => `r${`${index}`.padStart(7, "0")}`;
const keys = (table) => Object.entries(table).map(([name, value]) => `${name} = ${JSON.stringify(value)}`);

// The text of a scenario. A list gives a [[table]] for each item.
function scenario({ duration = "10s", ...tables }) {
  const sections = Object.entries(tables).flatMap(([name, table]) =>
    Array.isArray(table) ? table.flatMap((item) => [`[[${name}]]`, ...keys(item)]) : [`[${name}]`, ...keys(table)],
  );
  return [...keys({ duration }), ...sections, ""].join("\n");
}

const run = (tables, ...flags) => ({ command: "run", file: scenario(tables), flags });
const load = (workload, tables = {}) => run({ workload: [workload], ...tables });
const shell = (...lines) => ({ command: "shell", input: `${lines.flat().join("\n")}\n` });

const FIVE = { pdus: 5, racks_per_pdu: 1, machines_per_rack: 1 };
const latency = (index) => ({ kind: "latency", target: `machine:${index % 24}`, at: `${index % 9}s` });
const blackout = (at) => [{ kind: "power-loss", target: "all", at, for: "1s" }];

// What grows, its smaller size, and the command for a size.
const CASES = [
  ["seconds of load", 20, (n) => load({ kind: "register", rate: 1000 }, { duration: `${n}s` })],
  ["rows, preloaded and read back", 15_000, (n) => load({ kind: "ycsb-b", rows: n, value_size: 100 })],
  ["clients", 300, (n) => load({ kind: "register", clients: n, rate: n })],
  ["clients on one row", 8, (n) => load({ kind: "register", clients: n, rate: 50 * n, rows: 1 })],
  ["KiB in a value", 100, (n) => load({ kind: "register", value_size: n * 1024, rate: 20, rows: 20 })],
  ["columns in a row", 500, (n) => load({ kind: "wide-row", columns: n, value_size: 100, rate: 5 })],
  ["rows under random filters", 500, (n) => load({ kind: "query", rows: n, preload: true })],
  ["rows in a scan, some reversed", 100, (n) => load({ kind: "scan", rows: 5000, scan_rows: n, rate: 100 })],
  ["rows in a batch", 100, (n) => load({ kind: "batch", rows: 5000, batch_rows: n, rate: 50 })],
  [
    "tablets on each of five servers",
    100,
    (n) => load({ kind: "register", rows: 10 * n, tablets: 5 * n, rate: n }, { cluster: FIVE, duration: "1m" }),
  ],
  [
    "rows loaded in order, then about one write to each tablet",
    5000,
    (n) =>
      load(
        { kind: "register", rows: n, value_size: 1000, preload: true, tablets: 1, rate: n / 2000 },
        { settings: { tablet_split_size: "128KiB", memtable_size: "32KiB" }, duration: "1m" },
      ),
  ],
  [
    "tablets recovered from their logs",
    200,
    (n) => load({ kind: "register", rows: 10 * n, tablets: n, preload: true }, { fault: blackout("1s") }),
  ],
  ["files of records", 100, (n) => load({ kind: "record-append", rows: n, rate: n })],
  ["files in the lock cell", 1000, (n) => load({ kind: "cell-register", rows: n, preload: true })],
  [
    "seconds in a report",
    30,
    (n) => run({ workload: [{ kind: "register" }], fault: blackout("0s"), duration: `${n}s` }, "--report", "r.html"),
  ],
  [
    "faults for `shrink` to cut",
    4,
    (n) => ({
      command: "shrink",
      flags: ["--out", "shrunk.toml"],
      file: scenario({
        workload: [{ kind: "register", rate: 50 }],
        fault: [...times(n, latency), ...blackout("5s")],
        expect: { max_outage: "1s" },
      }),
    }),
  ],
  [
    "operations for `check`",
    30_000,
    (n) => ({
      command: "check",
      file: times(n, (i) => {
        const [op, value] = i % 2 ? ["read", `v${i - 1}`] : ["write", `v${i}`];
        const row = key((i >> 1) % 10);
        return `${JSON.stringify({ client: i % 64, op, row, value, start_ns: i, end_ns: i + 50, outcome: "ok" })}\n`;
      }).join(""),
    }),
  ],
  ["puts in the shell", 1000, (n) => shell("create t", times(n, (i) => `put t ${key(i)} v`), `scan t limit=${n}`)],
  ["tables in the shell", 100, (n) => shell(times(n, (i) => [`create t${i}`, `put t${i} r v`]).flat(), "advance 1m")],
];

export async function* measure({ bin, scratch, quick }) {
  const time = ({ command, file, input, flags = [] }) => {
    writeFileSync(join(scratch, "input"), file ?? "");
    return timed(`${bin}/tabletop`, [command, ...(file ? ["input"] : []), ...flags], { cwd: scratch, input });
  };
  const start = await time(shell("status"));
  const rows = [["nothing: the shell boots 24 machines", "", start.cpuSeconds, "", "", start.peakMebibytes]];
  for (const [what, usual, make] of CASES) {
    const size = quick ? Math.ceil(usual / 50) : usual;
    const [small, large] = [await time(make(size)), await time(make(10 * size))];
    const ratio = large.cpuSeconds / small.cpuSeconds;
    rows.push([what, size, small.cpuSeconds, large.cpuSeconds, ratio, large.peakMebibytes]);
  }
  yield {
    title: "Ten times the input, in the simulator",
    columns: ["what grows", "size", "CPU s", "at ten times", "ratio", "peak MiB"],
    rows,
  };
}

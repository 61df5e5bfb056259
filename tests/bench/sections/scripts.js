import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { simulate } from "../support.js";

export const about = "The bytes of a script's summary against a plain scan's, at rest and under splits and crashes";

// The workload fails the run unless each summary is just what a plain model says. After the run, it reads the same
// rows with a plain scan.
const table = (rows) => `
cluster = { pdus = 3, racks_per_pdu = 1, machines_per_rack = 2 }
settings = { tablet_split_size = ${4 * rows}, memtable_size = ${rows} }
[[workload]]
kind = "script"
fixed_rows = ${rows}
scan_rows = 0`;

const atRest = (rows) => `duration = "1s" ${table(rows)}
rows = 1
clients = 1
rate = 1
summaries = 1`;

// Writes to other rows, among those, make the tablets split.
const underFaults = (rows) => `duration = "10s" ${table(rows)}
rows = 1000
value_size = ${rows / 10}
rate = 300
summaries = 0.006
[[fault]]
kind = "crash"
target = "machine:random"
process = "tablet-server"
every = "1s"`;

const kinds = ["tablet.RunScript", "tablet.Scan", "tablet.split", "fault.struck", "workload", "run.stage"];

async function observe(bin, scratch, scenario) {
  const [file, trace] = [join(scratch, "scripts.toml"), join(scratch, "trace.jsonl")];
  await writeFile(file, scenario);
  await simulate(bin, "run", file, "--trace", trace, ...kinds.flatMap((kind) => ["--trace-kind", kind]));
  const lines = (await readFile(trace, "utf8")).trimEnd().split("\n");
  const events = lines.map((line) => JSON.parse(line));
  const named = (name) => events.filter(({ event }) => event === name);

  // Whole messages, either way, with their retries and the reads of METADATA that found the tablets.
  const bytesOf = (client, when) =>
    events
      .filter((event) => when(event) && [event.process, event.fields.from].includes(client))
      .reduce((sum, { fields }) => sum + (fields.bytes ?? 0), 0);
  const during = (summary) => (event) =>
    event.time <= summary.time && event.time > summary.time - summary.fields.seconds;
  const summaries = named("workload.table-summarised");
  if (summaries.length === 0) throw new Error("no summary of the whole table was finished");
  const most = Math.max(...summaries.map((summary) => bytesOf(summary.process, during(summary))));
  const end = named("run.stage").at(-1);
  const scan = bytesOf(end.process, ({ time }) => time >= end.time);
  const meanwhile = (name) => named(name).filter((event) => summaries.some((one) => during(one)(event))).length;
  return [summaries.length, meanwhile("tablet.split"), meanwhile("fault.struck"), most, scan, (100 * most) / scan];
}

export async function* measure({ bin, scratch, quick }) {
  const rows = quick ? 20_000 : 1_000_000;
  yield {
    title: `Counts by key, a sum, a top 5 and a histogram of ${rows.toLocaleString("en-US")} rows of 100 bytes`,
    columns: ["cluster", "exact answers", "splits in them", "crashes in them", "most bytes", "a scan's bytes", "%"],
    rows: [
      ["at rest", ...(await observe(bin, scratch, atRest(rows)))],
      ["under faults", ...(await observe(bin, scratch, underFaults(rows)))],
    ],
  };
}

import { rm } from "node:fs/promises";
import { join } from "node:path";

import { timed } from "../support.js";

export const about = "The storage engine on local files, beside RocksDB, and on other shapes of data at two sizes";

const mebibyte = 2 ** 20;
const datasets = [
  { valueBytes: 100, records: 1_000_000 },
  { valueBytes: 1000, records: 300_000 },
];

// Gives the program's measurements: a name, a count and CPU seconds for each job.
async function run(bin, scratch, subject, ...numbers) {
  const directory = join(scratch, subject);
  const { stdout } = await timed(`${bin}/tabletop-storage-bench`, [subject, directory, ...numbers.map(String)]);
  await rm(directory, { recursive: true });
  return stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

const rate = ({ count, cpuSeconds }) => count / cpuSeconds;

async function besideRocksDb(bin, scratch, shrink) {
  const rows = [];
  for (const { valueBytes, records } of datasets) {
    const numbers = [records / shrink, valueBytes, (64 * mebibyte) / shrink, (256 * mebibyte) / shrink];
    const ours = await run(bin, scratch, "tabletop", ...numbers);
    const theirs = await run(bin, scratch, "rocksdb", ...numbers);
    for (const [index, job] of ours.entries()) {
      rows.push([job.name, valueBytes, rate(job), rate(theirs[index]), rate(job) / rate(theirs[index])]);
    }
  }
  const mean = rows.reduce((product, row) => product * row.at(-1), 1) ** (1 / rows.length);
  return {
    title: "Storage engine: operations per CPU second, flushes and compactions included",
    columns: ["workload", "value bytes", "Tabletop", "RocksDB", "ratio"],
    rows: [...rows, ["geometric mean", "", "", "", mean]],
  };
}

async function atTwoSizes(bin, scratch, thousands) {
  const small = await run(bin, scratch, "shapes", thousands);
  const large = await run(bin, scratch, "shapes", 10 * thousands);
  return {
    title: "Storage engine: ten times the input",
    columns: ["job", "count", "CPU ms", "count", "CPU ms", "growth"],
    rows: small.map(({ name, count, cpuSeconds }, index) => {
      const tenfold = large[index];
      return [name, count, 1000 * cpuSeconds, tenfold.count, 1000 * tenfold.cpuSeconds, tenfold.cpuSeconds / cpuSeconds];
    }),
  };
}

export async function* measure({ bin, scratch, quick }) {
  yield await besideRocksDb(bin, scratch, quick ? 32 : 1);
  yield await atTwoSizes(bin, scratch, quick ? 1 : 20);
}

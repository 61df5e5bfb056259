import assert from "node:assert/strict";
import { batches, count, drive, entriesFor, keyOf, percentiles, range, readRow, scatter } from "../load.js";
import { writeBatches, writeRow } from "../load.js";
import { clusterCommand, withServer } from "../servers.js";

export const about = "YCSB's workloads A to F through gRPC, against `tabletopd up`";

const recordSize = 1000;
const clients = 16;

/** Draws ranks below `items` with YCSB's skew of 0.99, by the method of Gray and others that it uses. */
function zipfian(items, skew = 0.99) {
  const zeta = (terms) => range(terms).reduce((total, rank) => total + (rank + 1) ** -skew, 0);
  const [whole, firstTwo] = [zeta(items), zeta(2)];
  const eta = (1 - (2 / items) ** (1 - skew)) / (1 - firstTwo / whole);
  return () => {
    const draw = Math.random();
    if (draw * whole < firstTwo) return draw * whole < 1 ? 0 : 1;
    return Math.floor(items * (eta * draw - eta + 1) ** (1 / (1 - skew)));
  };
}

// In the order that YCSB advises: those that insert come last.
function workloads(api, tableName, records) {
  const rank = zipfian(records);
  const popular = () => scatter(rank(), records);
  const present = range(records);
  let next = records;

  const read = (row = popular()) => readRow(api, tableName, row);
  const update = (row = popular()) => writeRow(api, tableName, row, recordSize);
  const readLatest = () => read(present.at(-1 - rank()));
  const insert = (row = next++) => update(row).then(() => present.push(row));
  const readAndUpdate = (row = popular()) => read(row).then(() => update(row));
  const scan = async () => {
    const rows = { rowRanges: [{ startKeyClosed: keyOf(popular()) }] };
    assert.ok((await count(api, { tableName, rows, rowsLimit: 1 + Math.floor(100 * Math.random()) })).rows > 0);
  };
  const mix = (share, first, second) => () => (Math.random() < share ? first() : second());
  return {
    "A: 50% reads, 50% updates": mix(0.5, read, update),
    "B: 95% reads, 5% updates": mix(0.95, read, update),
    "C: reads": () => read(),
    "F: 50% reads, 50% a read and an update": mix(0.5, read, readAndUpdate),
    "D: 95% reads of the latest, 5% inserts": mix(0.95, readLatest, insert),
    "E: 95% scans of 1 to 100 rows, 5% inserts": mix(0.95, scan, insert),
  };
}

export async function* measure({ bin, scratch, quick }) {
  const [records, operations] = quick ? [2000, 300] : [100_000, 10_000];
  const rows = await withServer(clusterCommand(bin, scratch), async (server) => {
    const { api } = server;
    const { name } = await api.table();
    await server.cpuSecondsFor(() => writeBatches(api, batches(name, entriesFor(records, recordSize, scatter))));

    const results = [];
    for (const [title, operation] of Object.entries(workloads(api, name, records))) {
      let latencies, seconds;
      const cpuSeconds = await server.cpuSecondsFor(async () => {
        const start = performance.now();
        latencies = await drive(range(operations), clients, operation);
        seconds = (performance.now() - start) / 1000;
      });
      const rates = [operations / seconds, operations / cpuSeconds];
      results.push([title, ...rates, ...percentiles(latencies, 0.5, 0.95, 0.99, 0.999)]);
    }
    return results;
  });
  yield {
    title: `YCSB: ${records.toLocaleString("en-US")} records of one 1,000-byte cell, ${clients} calls in flight`,
    columns: ["workload", "operations a second", "per server CPU s", "p50 ms", "p95 ms", "p99 ms", "p99.9 ms"],
    rows,
  };
}

// Rows and calls for the benchmarks that go through gRPC. Every answer is checked.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { bigtable, bytes, encode } from "../nodes/gateway/api.js";

export const keyOf = (row) => bytes(`row${`${row}`.padStart(9, "0")}`);

export const range = (count) => Array.from({ length: count }, (_, index) => index);

/** Visits each of `count` rows once as `index` goes through them, far from in order. */
export const scatter = (index, count) => (index * 1_000_003) % count;

let noise = Buffer.alloc(0);
/** A mutation that sets a cell to `size` bytes that do not compress. */
export function setCell(size, { qualifier = "q", time = 1000 } = {}) {
  if (noise.length < size) noise = randomBytes(Math.max(size, 2 ** 20));
  const value = noise.subarray(0, size);
  noise = noise.subarray(size);
  return { setCell: { familyName: "f", columnQualifier: bytes(qualifier), timestampMicros: time, value } };
}

/** Entries for `rows` rows, with one cell of `size` bytes each. */
export const entriesFor = (rows, size = 100, order = (index) => index) =>
  range(rows).map((index) => ({ rowKey: keyOf(order(index, rows)), mutations: [setCell(size)] }));

/** Encoded MutateRows requests, of `size` entries each. */
export const batches = (tableName, entries, size = 1000) =>
  range(Math.ceil(entries.length / size)).map((batch) =>
    encode("MutateRows", { tableName, entries: entries.slice(batch * size, (batch + 1) * size) }),
  );

export async function writeBatches(api, requests) {
  for (const request of requests) {
    const entries = (await api.stream("MutateRows", request)).flatMap((reply) => reply.entries);
    for (const { status } of entries) assert.ok(!status?.code, status?.message);
  }
}

/** Reads, and gives how many rows and cells came. */
export async function count(api, request, options) {
  const found = { rows: 0, cells: 0 };
  for await (const reply of api.open("ReadRows", request, options)) {
    for (const chunk of bigtable.v2.ReadRowsResponse.decode(reply).chunks) {
      if (chunk.commitRow) ++found.rows;
      if (!chunk.valueSize) ++found.cells;
    }
  }
  return found;
}

export async function readRow(api, tableName, row) {
  assert.equal((await count(api, { tableName, rows: { rowKeys: [keyOf(row)] }, rowsLimit: 1 })).rows, 1);
}

export const writeRow = (api, tableName, row, size) =>
  api.call("MutateRow", { tableName, rowKey: keyOf(row), mutations: [setCell(size)] });

/** Awaits `call` on each of `items`, with that many in flight. Gives each one's latency, in milliseconds. */
export async function drive(items, inFlight, call) {
  const queue = items[Symbol.iterator]();
  const latencies = [];
  const client = async () => {
    for (const item of queue) {
      const start = performance.now();
      await call(item);
      latencies.push(performance.now() - start);
    }
  };
  await Promise.all(range(inFlight).map(client));
  return latencies;
}

export function percentiles(latencies, ...shares) {
  const sorted = Float64Array.from(latencies).sort();
  return shares.map((share) => sorted[Math.ceil(share * sorted.length) - 1]);
}

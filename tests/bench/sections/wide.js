import assert from "node:assert/strict";
import { join } from "node:path";
import { bytes, features, instance } from "../../nodes/gateway/api.js";
import { batches, count, drive, entriesFor, keyOf, percentiles, range, readRow, scatter } from "../load.js";
import { setCell, writeBatches } from "../load.js";
import { clusterCommand, emulatorCommand, withServer } from "../servers.js";

export const about = "How the cost of each feature grows with its input, through gRPC, against `tabletopd up`";

const oneRow = (mutations) => mutations.map((mutation) => ({ rowKey: keyOf(0), mutations: [mutation] }));
const load = ({ api, name }, entries, perCall) => writeBatches(api, batches(name, entries, perCall));

async function read({ api, name }, cells, fields, options) {
  assert.equal((await count(api, { tableName: name, ...fields }, options)).cells, cells);
}

// Each has its smaller size, and gives named steps, which run in turn on a new table.
const trials = [
  [2_000_000, (table, size) => ({
    "write a value of N bytes": () => load(table, oneRow([setCell(size)])),
    "read it": () => read(table, 1),
  })],
  [5000, (table, size) => {
    const cells = range(size).map((column) => setCell(100, { qualifier: `c${column}` }));
    return {
      "write a row of N columns at once": () => load(table, [{ rowKey: keyOf(0), mutations: cells }]),
      "read the row": () => read(table, size),
      "read one of its columns, 100 times": () => {
        const column = { familyName: "f", startQualifierClosed: bytes("c42"), endQualifierClosed: bytes("c42") };
        return drive(range(100), 1, () => read(table, 1, { filter: { columnRangeFilter: column } }));
      },
    };
  }],
  [500, (table, size) => ({
    "write N versions of a cell, each an entry of a batch": () =>
      load(table, oneRow(range(size).map((version) => setCell(100, { time: 1000 * (version + 1) })))),
    "read them all": () => read(table, size),
    "read the newest, 100 times": () =>
      drive(range(100), 1, () => read(table, 1, { filter: { cellsPerColumnLimitFilter: 1 } })),
  })],
  [10_000, (table, size) => ({
    "write N rows in one call": () => load(table, entriesFor(size), size),
    "scan them": () => read(table, size),
    "scan them in reverse": () => read(table, size, { reversed: true }, features({ reverseScans: true })),
    "scan them for a pattern of keys": () => read(table, size / 100, { filter: { rowKeyRegexFilter: bytes(".*07") } }),
    "scan them through a condition and an interleave": () => {
      const twice = { interleave: { filters: [{ stripValueTransformer: true }, { applyLabelTransformer: "copy" }] } };
      const predicateFilter = { columnQualifierRegexFilter: bytes("q") };
      return read(table, 2 * size, { filter: { condition: { predicateFilter, trueFilter: twice } } });
    },
    "read a fifth of them by their keys": () =>
      read(table, size / 5, { rows: { rowKeys: range(size / 5).map((index) => keyOf(scatter(index, size))) } }),
    "drop them by their prefix": () => table.admin("DropRowRange", { rowKeyPrefix: bytes("row") }),
  })],
  [100, ({ api }, size) => {
    let table;
    return {
      "create a table of N tablets, and write to each": async () => {
        table = await api.table({ splits: range(size).slice(1).map((row) => `${keyOf(row)}`) });
        await load(table, entriesFor(size));
      },
      "scan it": () => read(table, size),
      "delete it": () => table.admin("DeleteTable"),
    };
  }],
  [20, ({ api }, size) => {
    const parent = `${instance}${size}`;
    return {
      "create N tables, and write to each": () =>
        drive(range(size), 8, async () => load(await api.table({ parent }), entriesFor(1))),
      "list them": async () => assert.equal((await api.call("ListTables", { parent })).tables.length, size),
    };
  }],
];

// Each trial has a cluster of its own, or it would be charged for collecting what another had left.
async function growth(newCluster, scale) {
  const rows = [];
  for (const [least, stepsFor] of trials) {
    const sizes = [least * scale, 10 * least * scale];
    const costs = {};
    for (const size of sizes) {
      await withServer(newCluster(), async (server) => {
        const table = await server.api.table();
        await server.cpuSecondsFor(() => load(table, oneRow([{ deleteFromRow: {} }]))); // Opens the log, and settles.
        for (const [name, step] of Object.entries(stepsFor(table, size))) {
          (costs[name] ??= []).push(1000 * (await server.cpuSecondsFor(step)));
        }
      });
    }
    rows.push(...Object.entries(costs).map(([name, [small, large]]) => [name, sizes[0], small, large, large / small]));
  }
  const title = "Ten times the input. The larger value and the 10 N rows fill a memtable, and so go through a file";
  return { title, columns: ["what", "N", "server CPU ms", "for 10 N", "growth"], rows };
}

async function interference({ api }, reads) {
  const [served, loaded] = [await api.table({ splits: [`${keyOf(500)}`] }), await api.table()];
  await load(served, entriesFor(1000));
  const latencies = async () =>
    percentiles(await drive(range(reads), 1, (index) => readRow(api, served.name, scatter(index, 1000))), 0.5, 0.99, 1);
  const alone = await latencies();

  const requests = batches(loaded.name, entriesFor(1000));
  let beside;
  const keepLoading = async () => {
    while (!beside) await writeBatches(api, requests);
  };
  await Promise.all([keepLoading(), latencies().then((found) => (beside = found))]);
  return {
    title: "Point reads, one at a time",
    columns: ["beside", "p50 ms", "p99 ms", "slowest"],
    rows: [["nothing", ...alone], ["bulk writes of 1,000 rows, back to back", ...beside]],
  };
}

/** Gives a row for the table of start-ups, and then does `work`. */
function startUp(name, command, work) {
  const start = performance.now();
  return withServer(command, async (server) => {
    const row = [name, (performance.now() - start) / 1000, server.cpuSeconds()];
    await work?.(server);
    return row;
  });
}

export async function* measure({ bin, scratch, quick }) {
  yield await growth(() => clusterCommand(bin, scratch), quick ? 0.1 : 1);
  const cluster = clusterCommand(bin, scratch);
  let latencies;
  const rows = [
    await startUp("`tabletop-emulator`", emulatorCommand(join(bin, "tabletop-emulator"))),
    await startUp("`tabletopd up`, new", cluster, async (server) => {
      latencies = await interference(server, quick ? 100 : 2000);
    }),
    await startUp("`tabletopd up`, again after those bulk writes", cluster),
  ];
  yield latencies;
  yield { title: "Start-up", columns: ["what", "seconds until it serves", "CPU s"], rows };
}

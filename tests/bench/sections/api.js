import assert from "node:assert/strict";
import { join } from "node:path";
import { instance } from "../../nodes/gateway/api.js";
import { batches, count, drive, entriesFor, percentiles, range, readRow, scatter } from "../load.js";
import { writeBatches, writeRow } from "../load.js";
import { clusterCommand, emulatorCommand, findGoogleEmulator, withServer } from "../servers.js";

export const about = "Bulk writes, scans, point reads and single writes through gRPC, beside Google's emulator";

const valueSize = 100;

// Each has a name, its calls in flight, the rows that it handles, and the work.
function operations({ rows, calls }) {
  const table = `${instance}/tables/ordered`;
  const bulk = (name, tableId, order) => {
    const requests = batches(`${instance}/tables/${tableId}`, entriesFor(rows, valueSize, order));
    const load = async (api) => {
      await api.table({ tableId });
      await writeBatches(api, requests);
    };
    return [name, 1, rows, load];
  };
  const scan = async (api) => assert.equal((await count(api, { tableName: table })).rows, rows);
  const single = (name, call) =>
    [1, 16].map((inFlight, round) => {
      const picks = range(calls).map((index) => scatter(round * calls + index, rows));
      return [name, inFlight, calls, (api) => drive(picks, inFlight, (row) => call(api, row))];
    });
  return [
    bulk("bulk write of 1,000 rows, in key order", "ordered"),
    ["scan", 1, rows, scan],
    ...single("point read", (api, row) => readRow(api, table, row)),
    ...single("single write", (api, row) => writeRow(api, table, row, valueSize)),
    bulk("bulk write of 1,000 rows, scattered", "scattered", scatter),
  ];
}

// Gives each operation's rate on each server. They take turns at it, so that a noisy spell falls on all alike.
async function runRound(plan, commands, servers = []) {
  if (servers.length < commands.length) {
    return withServer(commands[servers.length], (server) => runRound(plan, commands, [...servers, server]));
  }
  const rates = plan.map(() => []);
  for (const [index, [, , rows, work]] of plan.entries()) {
    for (const server of servers) rates[index].push(rows / (await server.cpuSecondsFor(() => work(server.api))));
  }
  return rates;
}

export async function* measure({ bin, scratch, quick }) {
  const size = quick ? { rows: 5000, calls: 200, rounds: 1 } : { rows: 100_000, calls: 5000, rounds: 5 };
  const plan = operations(size);
  const peer = findGoogleEmulator();
  if (!peer) console.error("Google's emulator is absent, so there are no ratios; set CBTEMULATOR to its cbtemulator");
  const emulators = [join(bin, "tabletop-emulator"), peer].filter(Boolean).map(emulatorCommand);
  const rounds = [];
  while (rounds.length < size.rounds) rounds.push(await runRound(plan, [clusterCommand(bin, scratch), ...emulators]));

  const rows = plan.map(([name, inFlight], index) => {
    const median = (server) => percentiles(rounds.map((round) => round[index][server]), 0.5)[0];
    const [cluster, emulator, google] = range(1 + emulators.length).map(median);
    const withRatio = (rate) => [rate, google ? rate / google : ""];
    return [name, inFlight, google ?? "absent", ...withRatio(emulator), ...withRatio(cluster)];
  });
  const data = `${size.rows.toLocaleString("en-US")} rows of ${valueSize} bytes`;
  yield {
    title: `Rows per second of server CPU: ${data}, median of ${size.rounds}`,
    columns: ["what", "in flight", "Google's emulator", "`tabletop-emulator`", "ratio", "`tabletopd up`", "ratio"],
    rows,
  };
}

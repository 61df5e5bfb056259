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

export async function* measure({ bin, scratch, quick }) {
  const size = quick ? { rows: 5000, calls: 200, rounds: 1 } : { rows: 100_000, calls: 5000, rounds: 3 };
  const plan = operations(size);
  const ratesOf = (command) =>
    withServer(command, async (server) => {
      const rates = [];
      for (const [, , rows, work] of plan) rates.push(rows / (await server.cpuSecondsFor(() => work(server.api))));
      return rates;
    });

  const peer = findGoogleEmulator();
  if (!peer) console.error("Google's emulator is absent, so there are no ratios; set CBTEMULATOR to its cbtemulator");
  const rounds = [];
  while (rounds.length < size.rounds) {
    rounds.push({
      google: peer && (await ratesOf(emulatorCommand(peer))),
      emulator: await ratesOf(emulatorCommand(join(bin, "tabletop-emulator"))),
      cluster: await ratesOf(clusterCommand(bin, scratch)),
    });
  }
  const medians = (server) => plan.map((_, index) => percentiles(rounds.map((round) => round[server][index]), 0.5)[0]);
  const [google, emulator, cluster] = [peer && medians("google"), medians("emulator"), medians("cluster")];
  yield {
    title: `Rows per second of server CPU: ${size.rows} rows of ${valueSize} bytes, median of ${size.rounds}`,
    columns: ["what", "in flight", "Google's emulator", "`tabletop-emulator`", "ratio", "`tabletopd up`", "ratio"],
    rows: plan.map(([name, inFlight], index) => [
      ...[name, inFlight, google?.[index] ?? "absent"],
      ...[emulator, cluster].flatMap((rates) => [rates[index], google ? rates[index] / google[index] : ""]),
    ]),
  };
}

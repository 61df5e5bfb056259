// Records what clients did and saw, for `tabletop check` to judge.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { scratchDirectory, tabletopd } from "../support/cluster.js";
import { Code } from "./gateway.js";
import { patiently } from "./trial.js";

// The gateway promises that any other status means no effect. The last two are gRPC's own, for a broken connection.
const IN_DOUBT = [Code.UNAVAILABLE, Code.DEADLINE_EXCEEDED, Code.UNKNOWN, Code.CANCELLED, Code.INTERNAL];

const tabletop = join(dirname(tabletopd), "tabletop");
const origin = process.hrtime.bigint();
const now = () => Number(process.hrtime.bigint() - origin);

/** A client is {id, gateway}. Each operation gives its record, which has an `error` unless its outcome is "ok". */
export class History {
  operations = [];

  /** `timeout` is each call's, in milliseconds. */
  constructor({ timeout = 5000 } = {}) {
    this.timeout = timeout;
  }

  write(client, row, value) {
    return this.#record(client, { op: "write", row, value }, () => client.gateway.write(row, value, this.timeout));
  }

  read(client, row) {
    return this.#record(client, { op: "read", row, value: null }, async () => ({
      value: (await client.gateway.read([row], this.timeout)).get(row) ?? null,
    }));
  }

  compareAndSet(client, row, expected, value) {
    return this.#record(client, { op: "compare-and-set", row, expected, value }, async () => ({
      matched: await client.gateway.compareAndSet(row, expected, value, this.timeout),
    }));
  }

  /** Scans the table, and records a read of each row that is there or was ever used. */
  async readBack(gateway) {
    const used = this.operations.map(({ row }) => row);
    const start_ns = now();
    const rows = await patiently(() => gateway.read([], 60_000));
    const end_ns = now();
    for (const row of new Set([...used, ...rows.keys()])) {
      this.operations.push({ client: 0, op: "scan", row, value: rows.get(row) ?? null, start_ns, end_ns, outcome: "ok" });
    }
  }

  /** Fails unless the history is linearizable, and no fault was passed off as the client's. Gives a summary. */
  judge() {
    const file = join(scratchDirectory(), "history.jsonl");
    writeFileSync(file, this.operations.map((operation) => `${JSON.stringify(operation)}\n`).join(""));
    const { status, stdout, stderr, error } = spawnSync(tabletop, ["check", file], { encoding: "utf8" });
    assert.equal(status, 0, error ?? stdout + stderr);
    assert.deepEqual(this.operations.filter(({ outcome }) => outcome === "failed").map(({ error }) => error), []);
    const changes = this.operations.filter(({ op }) => op !== "read" && op !== "scan");
    const count = (wanted) => changes.filter(({ outcome }) => outcome === wanted).length;
    return `${count("ok")} changes were acknowledged, and ${count("unknown")} left in doubt; ${stdout.trim()}`;
  }

  async #record(client, request, call) {
    const operation = { client: client.id, ...request, start_ns: now(), end_ns: null, outcome: "unknown" };
    this.operations.push(operation);
    try {
      return Object.assign(operation, await call(), { end_ns: now(), outcome: "ok" });
    } catch (error) {
      if (error.code === undefined) throw error;
      if (!IN_DOUBT.includes(error.code)) Object.assign(operation, { end_ns: now(), outcome: "failed" });
      return Object.assign(operation, { error: error.message });
    }
  }
}

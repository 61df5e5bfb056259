import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import test from "node:test";
import { scratchDirectory, tabletopd } from "../support/cluster.js";

const tabletop = (args, temporary = scratchDirectory()) =>
  spawnSync(join(dirname(tabletopd), "tabletop"), args, { encoding: "utf8", env: { ...process.env, TMPDIR: temporary } });

const everyFault = `
duration = "12s"
cluster = { pdus = 5, racks_per_pdu = 1, machines_per_rack = 1 }
settings = { memtable_size = "16KiB" }
workload = [{ kind = "register", clients = 4, rate = 100, rows = 50 }, { kind = "counter", clients = 2, rate = 20, rows = 4 }]
fault = [
  { kind = "pause", target = "machine:1", at = "1s", for = "1s" },
  { kind = "crash", target = "role:lock-leader", at = "2s" },
  { kind = "disk-loss", target = "machine:2", at = "5s", for = "1s" },
  { kind = "power-loss", target = "all", at = "10s", for = "500ms" },
]`;

test("real processes lose nothing to the faults that can be made on them", () => {
  const [directory, temporary] = [scratchDirectory(), scratchDirectory()];
  const [scenario, history] = [join(directory, "faults.toml"), join(directory, "history.jsonl")];
  writeFileSync(scenario, everyFault);
  const { status, stdout, stderr } = tabletop(["run", scenario, "--real", "--json", "--history", history], temporary);
  assert.equal(status, 0, stdout + stderr);

  const result = JSON.parse(stdout);
  assert.deepEqual(result.faults.map((fault) => fault.kind).sort(), ["crash", "disk-loss", "pause", "power-loss"]);
  assert.ok(result.operations.ok > 50);
  assert.ok(result.longest_outage_seconds > 0.5, "the clients felt the power loss");
  assert.ok(result.checks.some((check) => check.name === "linearizability"));
  assert.equal(tabletop(["check", history]).status, 0);
  assert.deepEqual(readdirSync(temporary), []);
});

test("a fault that only the simulator can make is refused by name", () => {
  const { status, stderr } = tabletop(["run", "flaky-disks", "--real"]);
  assert.match(stderr, /"flaky-disk"/);
  assert.equal(status, 2);
});

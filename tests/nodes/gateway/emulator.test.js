import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { scratchDirectory } from "../../programs/support/cluster.js";
import { Api, aggregate, bytes, fold, merge, numbered, put, refused } from "./api.js";
import { program, startEmulator } from "./emulator.js";
import { googleClient } from "./google.js";

function scenario(text) {
  const file = join(scratchDirectory(), "scenario.toml");
  writeFileSync(file, text);
  return file;
}

async function start(t, ...args) {
  const emulator = await startEmulator(...args);
  const api = new Api(emulator.address);
  t.after(() => (api.close(), emulator.stop()));
  return { emulator, api };
}

test("it greets as Google's does, takes its flags in every form, and will not share its port", async (t) => {
  const { emulator } = await start(t, "--host=localhost", "-seed", "7");
  assert.match(emulator.greeting, /^Cloud Bigtable emulator running on 127\.0\.0\.1:[1-9]\d*\n/);
  const port = emulator.address.split(":")[1];
  for (const args of [["-port", port], [`--port=${port}`], [`-address=localhost:${port}`]]) {
    const { status, stdout, stderr } = spawnSync(program, args, { encoding: "utf8", timeout: 60_000 });
    assert.deepEqual([status, stdout], [2, ""]);
    assert.match(stderr, new RegExp(`^cannot listen on 127.0.0.1:${port}: the port is in use`));
  }
  assert.equal(await emulator.stop(), 0);
});

test("it listens on a Unix socket", async (t) => {
  const { api } = await start(t, "-address", join(scratchDirectory(), "socket"));
  assert.deepEqual(await (await api.table()).keys(), []);
});

test("bad usage says what is wrong", () => {
  for (const [args, complaint] of [
    [["-prot", "1"], /unknown flag "prot"; did you mean "port"/],
    [["-port", "65536"], /from 0 to 65535/],
    [["-host"], /-host needs a value/],
    [["pdu-los"], /pdu-loss/],
    [[scenario('[cluster]\nservices = "lock"')], /no tables to serve/],
  ]) {
    const { status, stderr } = spawnSync(program, args, { encoding: "utf8", timeout: 60_000 });
    assert.equal(status, 2);
    assert.match(stderr, complaint);
  }
});

test("Google's client loses nothing when a PDU fails", async (t) => {
  const { emulator } = await start(
    t,
    scenario(`
    duration = "1m"
    cluster = { pdus = 3, racks_per_pdu = 1, machines_per_rack = 2 }
    settings = { session_lease = "2s" }
    fault = [{ kind = "power-loss", target = "pdu:1", at = "6s", for = "5s" }]`),
  );
  const client = googleClient(emulator.address);
  t.after(() => client.close());
  const shards = [..."abcdefghijkl"];
  const [table] = await client.instance("i").createTable("t", { families: ["f"], splits: shards.map(bytes) });

  // Each shard is a tablet. Its writer adds rows and counts them, until the PDU is back.
  let longest = 0;
  const counts = await Promise.all(
    shards.map(async (shard) => {
      let count = 0;
      do {
        const began = Date.now();
        await table.insert({ key: `${shard}/${count}`, data: { f: { q: `written ${count}` } } });
        assert.equal(
          await table
            .row(shard)
            .increment("f:count")
            .then(([value]) => value),
          ++count,
        );
        longest = Math.max(longest, Date.now() - began);
        await new Promise((resolve) => setTimeout(resolve, 200));
      } while (!/pdu:1 ends/.test(emulator.log()));
      return count;
    }),
  );

  assert.match(emulator.log(), /cannot be repeated.*\n +6(\.0*)?s {2}power-loss strikes pdu:1 \(2 machines\)\n/);
  assert.ok(longest > 1000, "some write waited for a fail-over");
  for (const [index, shard] of shards.entries()) {
    const [rows] = await table.getRows({ prefix: `${shard}/` });
    assert.equal(rows.length, counts[index]);
    for (const row of rows) assert.equal(row.data.f.q[0].value, `written ${row.id.slice(2)}`);
  }
});

test("a time-out invites a retry only of what is safe to repeat", async (t) => {
  const { emulator, api } = await start(
    t,
    scenario(`
    duration = "10m"
    cluster = { pdus = 5, racks_per_pdu = 1, machines_per_rack = 1 }
    fault = [{ kind = "pause", target = "all", at = "5s" }]`),
  );
  const table = await api.table({ columnFamilies: { f: {}, sum: aggregate("sum") } });
  await table.mutate("r", put());
  await emulator.logged(/pause strikes/);

  const [rowKey, options] = [bytes("r"), { timeout: 5000 }];
  const add = [fold("addToCell", "sum", { intValue: 1 })];
  const entries = [
    { mutations: [put()] },
    { mutations: add },
    { mutations: add, idempotency: { token: bytes("12345678") } },
  ].map((entry) => ({ rowKey, ...entry }));
  const probe = () => [
    table.bulk(entries, options),
    table.data("MutateRow", { rowKey, mutations: add }, options),
    table.data("CheckAndMutateRow", { rowKey, trueMutations: [put()] }, options),
    table.keys({}, options),
  ];

  // The gateway answers 2% ahead of the deadline. If this machine stalls for longer, the client's own timer speaks first.
  const unheard = ({ reason }) => /^Deadline exceeded/.test(reason?.details);
  let calls = probe();
  for (let tries = 1; tries < 4 && (await Promise.allSettled(calls)).some(unheard); ++tries) calls = probe();
  const [bulk, sum, conditional, read] = calls;
  const [statuses] = await Promise.all([
    bulk,
    refused(sum, "UNKNOWN", /outcome unknown/),
    refused(conditional, "UNKNOWN", /outcome unknown/),
    refused(read, "DEADLINE_EXCEEDED"),
  ]);
  assert.deepEqual(statuses, ["DEADLINE_EXCEEDED", "UNKNOWN", "DEADLINE_EXCEEDED"]);
});

test("a crash of the clients' machines takes the gateway, which comes back on its port", async (t) => {
  const { emulator, api } = await start(
    t,
    scenario(`
    cluster = { pdus = 5, racks_per_pdu = 1, machines_per_rack = 1 }
    fault = [{ kind = "crash", target = "clients", at = "1s", for = "200ms" }]`),
  );
  await emulator.logged(/crash of clients ends/);
  await new Promise((resolve, reject) =>
    api.client.waitForReady(Date.now() + 60_000, (error) => (error ? reject(error) : resolve())),
  );
  assert.deepEqual(await (await api.table()).keys(), []);
});

test("a row that its server lets go of midway is reset, and then comes whole", async (t) => {
  const { api } = await start(t, scenario(`nudges = { "tablet.short-scan" = 1, "tablet.let-go-of-row" = 0.1 }`));
  const table = await api.table();
  const [keys, qualifiers] = [numbered(40), numbered(4)];
  await table.fill(keys, ...qualifiers.map((qualifier) => put(qualifier.repeat(10), { qualifier })));
  const responses = await table.data("ReadRows");
  assert.ok(responses.some(({ chunks }) => chunks.some((chunk) => chunk.resetRow)));
  assert.deepEqual(
    merge(responses).map(({ row, value }) => [row, value]),
    keys.flatMap((key) => qualifiers.map((qualifier) => [key, qualifier.repeat(10)])),
  );
});

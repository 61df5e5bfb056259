// The gateway of a real cluster.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import tls from "node:tls";
import { eventually, succeed } from "../../programs/daemon/helpers.js";
import { Daemon, scratchDirectory, startCluster } from "../../programs/support/cluster.js";
import { Api, Table, bytes, numbered, put, refused } from "./api.js";
import { googleClient } from "./google.js";

test("Google's client makes, fills, reads and drops a table", async (t) => {
  const cluster = await startCluster();
  const client = googleClient(cluster.address);
  t.after(() => client.close().then(() => cluster.stop()));
  const instance = client.instance("i");
  const [table] = await instance.createTable("t", { families: [{ name: "f", rule: { versions: 1 } }] });
  assert.deepEqual(
    (await instance.getTables())[0].map(({ id }) => id),
    ["t"],
  );

  const large = numbered(300_000).join("");
  await table.insert(numbered(2500).map((key) => ({ key, data: { f: { q: `row ${key}` } } })));
  await table.row("large").save({ f: { q: large } });
  const [rows] = await table.getRows();
  assert.deepEqual(
    rows.map(({ id }) => id),
    [...numbered(2500), "large"],
  );
  assert.ok(rows.at(-1).data.f.q[0].value === large);
  const [some] = await table.getRows({ prefix: "0012", limit: 2, filter: [{ family: "f" }, { value: /.*5/ }] });
  assert.deepEqual(
    some.map(({ data }) => data.f.q[0].value),
    ["row 001205", "row 001215"],
  );

  await table.deleteRows("00");
  assert.deepEqual(await table.row("000001").exists(), [false]);
  await table.delete();
  assert.deepEqual(await table.exists(), [false]);
});

test("with TLS", async (t) => {
  // Each machine has a loopback address that no other test is likely to, and so all of its ports.
  const network = `127.${1 + ((process.pid >> 8) % 250)}.${process.pid & 255}`;
  const names = ["a", "b", "c"];
  const home = scratchDirectory();
  const config = ["--config", join(home, "cluster.toml")];
  const machines = names.map((name, n) => `[[machine]]\nname = "${name}"\naddress = "${network}.${n + 1}"\n`);
  writeFileSync(config[1], `tls = true\n${machines.join("")}`);
  await succeed("init", ...config);
  const nodes = names.map((name) => new Daemon(["node", ...config, "--machine", name]));
  t.after(() => Promise.all(nodes.map((node) => node.stop("SIGKILL"))));

  const authority = readFileSync(join(home, "certificates/operator/ca.crt"));
  function connect(token, machine = 1) {
    const api = new Api(`${network}.${machine}:8086`, { authority, token });
    t.after(() => api.close());
    return api;
  }
  const enrol = async (principal) => (await succeed("token", "add", principal, ...config)).trim();
  const [ops, web] = [connect(await enrol("ops")), connect(await enrol("web"), 2)];
  for (const api of [ops, web]) await eventually(() => api.call("PingAndWarm", {}));
  const table = await ops.table();
  const asWeb = new Table(web, table.name);
  await table.mutate("r", put("open"), put("secret", { family: "g" }));

  await t.test("a call without a good token is turned away, whatever its method or size", async () => {
    for (const token of [undefined, "wrong"]) {
      const stranger = new Table(connect(token), table.name);
      await refused(stranger.keys(), "UNAUTHENTICATED");
      await refused(stranger.admin("DeleteTable"), "UNAUTHENTICATED");
      await refused(stranger.mutate("r", put("v".repeat(5e6))), "UNAUTHENTICATED");
    }
    const plain = new Api(`${network}.1:8086`);
    await refused(plain.call("PingAndWarm", {}), "UNAVAILABLE").finally(() => plain.close());
    assert.deepEqual(await asWeb.values(), ["open", "secret"]);
  });

  await t.test("a policy decides who may read, write and administer, at every gateway", async () => {
    const { etag } = await table.admin("GetIamPolicy");
    const bindings = [
      { role: "families/f/readers", members: ["allAuthenticatedUsers"] },
      { role: "families/f/writers", members: ["user:web"] },
      { role: "families/g/readers", members: ["user:ops"] },
      { role: "roles/bigtable.admin", members: ["user:ops"] },
    ];
    const set = (as, policy) => as.admin("SetIamPolicy", { policy });
    await refused(set(table, { bindings: [{ role: "families/h/readers" }] }), "INVALID_ARGUMENT", /no role/);
    assert.deepEqual((await set(table, { bindings, etag })).toJSON().bindings, bindings);
    await refused(set(table, { bindings, etag }), "ABORTED");

    const [f, g] = [{ familyNameRegexFilter: "^f$" }, { columnRangeFilter: { familyName: "g" } }];
    assert.deepEqual(await asWeb.values({ chain: { filters: [{ cellsPerColumnLimitFilter: 1 }, f] } }), ["open"]);
    assert.deepEqual(await table.values({ interleave: { filters: [f, g] } }), ["open", "secret"]);
    await asWeb.mutate("r", put("changed"));
    for (const call of [
      () => asWeb.values(),
      () => asWeb.values({ interleave: { filters: [f, g] } }),
      () => asWeb.values({ chain: { filters: [{ sink: true }, f] } }),
      () => asWeb.mutate("r", put("v", { family: "g" })),
      () => table.mutate("r", put()),
      () => asWeb.admin("DropRowRange", { rowKeyPrefix: bytes("r") }),
      () => asWeb.admin("DeleteTable"),
      () => web.call("DeleteInstance", { name: table.name.split("/tables/")[0] }),
      () => set(asWeb, { bindings }),
    ]) {
      await refused(call(), "PERMISSION_DENIED");
    }
    assert.deepEqual(await table.values(), ["changed", "secret"]);
  });

  await t.test("a revoked token stops working on an open connection", async () => {
    await succeed("token", "revoke", "web", ...config);
    await refused(web.call("PingAndWarm", {}), "UNAUTHENTICATED");
  });

  await t.test("a renewed certificate reaches new connections, and open ones go on", async () => {
    async function serial() {
      const socket = tls.connect({ host: `${network}.1`, port: 8086, ca: authority, ALPNProtocols: ["h2"] });
      await once(socket, "secureConnect");
      const { serialNumber } = socket.getPeerCertificate();
      socket.destroy();
      return serialNumber;
    }
    const before = await serial();
    await succeed("certificate", "renew", "a", ...config);
    await eventually(async () => assert.notEqual(await serial(), before));
    assert.deepEqual(await table.keys(), ["r"]);
  });
});

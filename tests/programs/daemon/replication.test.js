import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Daemon, scratchDirectory } from "../support/cluster.js";
import { someRows, Tables } from "../support/tables.js";
import { childrenOf, eventually, fail, freePorts, occupy, succeed, withCluster } from "./helpers.js";

const name = "projects/p/instances/i/tables/t";

/** Gives a function that says whether each site has all that the other has now. */
async function tokenOf(tables) {
  const [{ consistencyToken }] = await tables.admin.generateConsistencyToken({ name }, tables.call());
  return async () => (await tables.admin.checkConsistency({ name, consistencyToken }, tables.call()))[0].consistent;
}

async function catchUp(tables) {
  const passed = await tokenOf(tables);
  await eventually(async () => assert(await passed()));
}

test("two clusters that are written while apart converge, though a tablet server dies", () =>
  withCluster({}, (east, inEast) =>
    withCluster({}, async (west, inWest) => {
      const both = ["--dir", east.dir, "--peer-dir", west.dir];
      const early = someRows("early", 200);
      await inEast.create("t", { splits: ["early00100"] });
      await inEast.write("t", early);
      await fail(2, /this same cluster/, "replication", "start", "p.i.t", "--dir", east.dir, "--peer-dir", east.dir);
      assert.match(await succeed("replication", "start", "p.i.t", ...both), /Created the table in the other/);
      let ferry = new Daemon(["replication", "run", ...both]);
      await catchUp(inEast);
      assert.deepEqual(await inWest.read("t"), early);
      assert.equal((await ferry.stop()).status, 0);

      const [eastern, western] = [someRows("east", 50), someRows("west", 50)];
      await inEast.write("t", { ...eastern, contested: "earlier", doomed: "unseen", early00001: null });
      await inWest.write("t", { ...western, contested: "later", doomed: null });
      const passed = await tokenOf(inEast);
      assert(!(await passed()));
      assert.match(await succeed("replication", "status", "--dir", east.dir), /p\.i\.t +\w{8} +2 +2 +0 +\d+\.\ds/);
      await assert.rejects(inWest.admin.deleteTable({ name }, inWest.call()), /the table is replicated/);

      const taken = await occupy();
      const { port } = taken.address();
      taken.close();
      const children = childrenOf(west);
      for (const member of ["m1/tablet-server", "m2/tablet-server"]) process.kill(children.get(member), "SIGKILL");
      ferry = new Daemon(["replication", "run", ...both, "--metrics", `:${port}`]);
      await eventually(async () => assert(await passed()));
      const expected = { ...early, ...eastern, ...western, contested: "later" };
      delete expected.early00001;
      assert.deepEqual(await inEast.read("t"), expected);
      assert.deepEqual(await inWest.read("t"), expected);
      await eventually(async () => {
        const metrics = await (await fetch(`http://127.0.0.1:${port}/metrics`)).text();
        assert.match(metrics, /^tabletop_replication_lag_seconds\{table="p\.i\.t"\} 0$/m);
      });
      await ferry.stop();

      await succeed("replication", "stop", "p.i.t", ...both);
      await assert.rejects(passed(), /replication has since started or stopped/);
      await inWest.admin.deleteTable({ name }, inWest.call());
    }),
  ));

test("with TLS, a ferry needs a certificate from each cluster's own authority", async (t) => {
  const first = await freePorts();
  async function deploy(site) {
    const home = scratchDirectory();
    const file = join(home, "cluster.toml");
    const gateway = first + 100 + site;
    const machines = [0, 1, 2].map(
      (n) =>
        `[[machine]]\nname = "m${n}"\naddress = "localhost"\nport = ${first + 48 * site + 16 * n}\n` +
        (n === 0 ? `gateway_port = ${gateway}\n` : `roles = ["chunkserver"]\n`),
    );
    writeFileSync(file, `tls = true\n${machines.join("")}`);
    await succeed("init", "--config", file);
    const token = (await succeed("token", "add", "ada", "--config", file)).trim();
    const authority = readFileSync(join(home, "certificates/operator/ca.crt"));
    const nodes = [0, 1, 2].map((n) => new Daemon(["node", "--config", file, "--machine", `m${n}`]));
    t.after(() => Promise.all(nodes.map((node) => node.stop("SIGKILL"))));
    const use = (work) => eventually(() => Tables.use(gateway, { token, authority }, work));
    await use((tables) => tables.create("t"));
    return { home, file, use };
  }
  const [east, west] = await Promise.all([deploy(0), deploy(1)]);
  await east.use((tables) => tables.write("t", { east: "1" }));
  await west.use((tables) => tables.write("t", { west: "2" }));
  await succeed("replication", "start", "p.i.t", "--config", east.file, "--peer-config", west.file);

  // The ferry's machine has the west's file, but at first the east's certificate with it.
  const abroad = scratchDirectory();
  const copy = (site, path) => cpSync(join(site.home, path), join(abroad, path), { recursive: true });
  const run = () =>
    new Daemon(["replication", "run", "--config", east.file, "--peer-config", join(abroad, "cluster.toml")]);
  copy(west, "cluster.toml");
  copy(east, "certificates/operator");
  let ferry = run();
  await eventually(() => assert.match(ferry.stderr, /not from this cluster's authority/));
  assert.deepEqual(await west.use((tables) => tables.read("t")), { west: "2" });
  await ferry.stop();

  copy(west, "certificates/operator");
  ferry = run();
  await east.use(catchUp);
  for (const site of [east, west])
    assert.deepEqual(await site.use((tables) => tables.read("t")), { east: "1", west: "2" });
  await ferry.stop();
});

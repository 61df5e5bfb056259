import assert from "node:assert/strict";
import { cpSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Daemon, scratchDirectory, startCluster } from "../support/cluster.js";
import { someRows } from "../support/tables.js";
import {
  childrenOf,
  eventually,
  fail,
  fingerprint,
  healthy,
  isRunning,
  occupy,
  succeed,
  walk,
  withCluster,
} from "./helpers.js";

test("a cluster keeps its rows through Ctrl-C, a move and kill -9, and leaves no child behind", async () => {
  const home = scratchDirectory();
  const rows = someRows("row", 100);
  await withCluster({ dir: join(home, "new/cluster") }, async (cluster, tables) => {
    await tables.create("t");
    await tables.write("t", rows);
    await fail(2, /is in use by another tabletopd/, "up", "--dir", cluster.dir, "--port", `${cluster.port}`);
    const children = [...childrenOf(cluster).values()];
    const { status, stdout } = await cluster.stop("SIGINT");
    assert.equal(status, 0);
    assert.equal(stdout, `export BIGTABLE_EMULATOR_HOST=${cluster.address}\n`);
    assert.deepEqual(children.filter(isRunning), []);
  });
  assert.deepEqual(
    walk(home).filter((path) => statSync(path).mode & 0o077),
    [],
  );

  const dir = join(home, "moved here");
  renameSync(join(home, "new/cluster"), dir);
  const more = someRows("more", 100);
  await withCluster({ dir }, async (cluster, tables) => {
    assert.deepEqual(await tables.read("t"), rows);
    await tables.write("t", more);
    const children = [...childrenOf(cluster).values()];
    await cluster.stop("SIGKILL");
    await eventually(() => assert.deepEqual(children.filter(isRunning), []));
  });
  await withCluster({ dir }, async (_, tables) => assert.deepEqual(await tables.read("t"), { ...more, ...rows }));
});

test("a child that dies is started again, and one that has lost its disk is taken back", async () => {
  await withCluster({ settings: { repair_delay: "0s" } }, async (cluster, tables) => {
    await tables.create("t");
    const rows = {};
    for (const name of [
      "m1/tablet-server",
      "m2/tablet-server",
      "m3/master",
      "m1/lock",
      "m4/file-master",
      "m2/chunkserver",
    ]) {
      const before = childrenOf(cluster).get(name);
      process.kill(before, "SIGSTOP");
      rmSync(join(cluster.dir, "machines", name), { recursive: true });
      process.kill(before, "SIGKILL");
      rows[name] = "written just after";
      await tables.write("t", { [name]: rows[name] });
      await eventually(() => assert.notEqual(childrenOf(cluster).get(name) ?? before, before));
      const told = new RegExp(`${name} was ended by signal 9 .*; starting it again`);
      await eventually(() => assert.match(cluster.stderr, told));
    }
    assert.deepEqual(await tables.read("t"), rows);
    for (const { metrics } of (await healthy("--dir", cluster.dir)).processes) {
      await eventually(async () => assert.equal(await (await fetch(`http://${metrics}/healthz`)).text(), "ok\n"));
    }
  });
});

test("clusters run side by side, even after one was killed while it formatted", async () => {
  const dir = scratchDirectory();
  mkdirSync(join(dir, "tabletop-is-formatting"));
  mkdirSync(join(dir, "machines/m1/lock"), { recursive: true });
  writeFileSync(join(dir, "machines/m1/lock/lock.log-1-512"), "half of a log");
  await Promise.all(
    [dir, scratchDirectory()].map((each) =>
      withCluster({ dir: each }, async (_, tables) => {
        await tables.create("t");
        await tables.write("t", { whose: each });
        assert.deepEqual(await tables.read("t"), { whose: each });
      }),
    ),
  );
});

test("copies of a crashed cluster run side by side, though another program has taken one of their ports", async () => {
  const rows = someRows("row", 100);
  const [original, copy] = [scratchDirectory(), scratchDirectory()];
  const { processes } = await withCluster({ dir: original }, async (cluster, tables) => {
    await tables.create("t");
    await tables.write("t", rows);
    const status = await healthy("--dir", original);
    await cluster.stop("SIGKILL");
    return status;
  });
  const squatter = await eventually(() =>
    occupy(Number(processes.find((each) => each.role === "chunkserver").address.split(":")[1])),
  );
  squatter.unref();
  cpSync(original, copy, { recursive: true });
  await Promise.all(
    [original, copy].map((dir) =>
      withCluster({ dir }, async (_, tables) => {
        await tables.write("t", { [dir]: "only here" });
        await healthy("--dir", dir);
        assert.deepEqual(await tables.read("t"), { ...rows, [dir]: "only here" });
      }),
    ),
  );
  squatter.close();
});

test("SIGTERM before it serves ends it with status 0", async () => {
  const dir = scratchDirectory();
  const starting = new Daemon(["up", "--dir", dir, "--port", "0"]);
  await eventually(() => assert(existsSync(join(dir, "cluster.toml"))));
  assert.equal((await starting.stop()).status, 0);
  await (await startCluster({ dir })).stop();
});

test("a directory that holds other things is refused untouched", async () => {
  for (const name of ["thesis.txt", "cluster.toml", "FORMAT"]) {
    const dir = scratchDirectory();
    writeFileSync(join(dir, name), "mine = true");
    const before = fingerprint(dir);
    await fail(2, /holds no Tabletop cluster|not the stamp/, "up", "--dir", dir, "--port", "0");
    await fail(2, /Not a directory/, "up", "--dir", join(dir, name), "--port", "0");
    assert.deepEqual(fingerprint(dir), before);
    assert.equal(readFileSync(join(dir, name), "utf8"), "mine = true");
  }
});

test("bad arguments are refused before anything is made", async () => {
  const dir = join(scratchDirectory(), "new");
  const taken = await occupy();
  await fail(
    2,
    /Address already in use; choose another with --port/,
    "up",
    "--dir",
    dir,
    "--port",
    `${taken.address().port}`,
  );
  taken.close();
  await fail(2, /--port: .*must be from 0 to 65535/, "up", "--dir", dir, "--port", "70000");
  await fail(
    2,
    /did you mean "memtable_size"/,
    "up",
    "--dir",
    dir,
    "--port",
    "0",
    "--set",
    "settings.memtable_sise=1MiB",
  );
  await fail(2, /other keys belong in the file/, "up", "--dir", dir, "--port", "0", "--set", "tls=true");
  await fail(2, /--dir is required/, "up");
  await fail(2, /either --dir DIR or --config FILE/, "status");
  await fail(2, /holds no Tabletop cluster/, "status", "--dir", dir);
  assert(!existsSync(dir));
});

// Only a real clock moves between two readings in one turn.
test("idle tablets let go of a log that has passed its backlog", async () => {
  const dir = scratchDirectory();
  const settings = { log_segment_size: "16KiB", log_backlog: "64KiB", log_linger: "1h", concurrent_moves: "0" };
  await withCluster({ dir, settings }, async (_cluster, tables) => {
    await tables.create("idle", { splits: ["b", "c", "d"] });
    await tables.create("busy");
    for (let batch = 0; batch < 30; ++batch) await tables.write("busy", someRows("row", 20, "x".repeat(1000)));
    await eventually(async () => {
      const segments = (await succeed("files", "ls", "/logs/", "--dir", dir)).match(/\/user\//g);
      assert(segments.length < 15, `${segments.length} segments are kept`);
    });
  });
});

import assert from "node:assert/strict";
import { chmodSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync, unlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Daemon, run, scratchDirectory } from "../support/cluster.js";
import { someRows, Tables } from "../support/tables.js";
import {
  childrenOf,
  eventually,
  fail,
  fingerprint,
  healthy,
  PERMISSION_DENIED,
  succeed,
  UNAUTHENTICATED,
  withCluster,
} from "./helpers.js";

const settings = {
  chunkserver_heartbeat: "300ms",
  repair_delay: "0s",
  paxos_lease: "500ms",
  paxos_replace_after: "2s",
};
const rows = someRows("row", 500);

function flipByte(path) {
  const bytes = readFileSync(path);
  bytes[40] ^= 1;
  writeFileSync(path, bytes);
}

test("an operator's commands", async (t) => {
  const dir = scratchDirectory();
  const at = ["--dir", dir];
  const backups = join(scratchDirectory(), "backups");

  await withCluster({ dir, settings }, async (cluster, tables) => {
    await tables.create("t", { families: ["f", "g"], splits: ["row00250"] });
    await tables.write("t", rows);

    await t.test("status shows each process, and names one that is down", async () => {
      const status = await healthy(...at);
      assert.deepEqual([status.healthy, status.tables, status.tablets], [true, ["p.i.t"], 2]);
      const statesOf = (role) =>
        status.processes
          .filter((each) => each.role === role)
          .map((each) => each.state)
          .sort();
      assert.deepEqual(statesOf("lock"), ["leader", "voter", "voter"]);
      assert.deepEqual(statesOf("master"), ["active", "standby"]);
      const text = await eventually(() => succeed("status", ...at));
      assert.match(text, /m4 +chunkserver +up +127\.0\.0\.1:\d+[^]*All is well/);

      const standby = status.processes.find((each) => each.state === "standby").machine;
      const pid = childrenOf(cluster).get(`${standby}/master`);
      process.kill(pid, "SIGSTOP");
      await fail(1, new RegExp(`problem: ${standby}/master is down`), "status", ...at);
      process.kill(pid, "SIGCONT");
    });

    await t.test("snapshots are taken, listed and deleted", async () => {
      await succeed("snapshot", "take", "first", "--table", "p.i.t", ...at);
      assert.match(await succeed("snapshot", "list", ...at), /^first +p\.i\.t$/m);
      await fail(2, /"p\.i\.t"/, "snapshot", "restore", "first", "--table", "p.i.t", ...at);
      await fail(2, /snapshot take NAME --table NAME/, "snapshot", "take", "second", ...at);
      await succeed("snapshot", "delete", "first", ...at);
      await fail(2, /"first"/, "snapshot", "delete", "first", ...at);
    });

    const listed = await succeed("files", "ls", "/sstables/", ...at);
    const sstables = [...listed.matchAll(/^(\d+) +sealed +3 +(\S+)$/gm)].sort((a, b) => b[1] - a[1]);
    const [, size, sstable] = sstables[0];
    const placeOfSstable = async () => (await succeed("files", "stat", sstable, ...at)).match(/^(\d+) +\d+ +(.*)$/m);

    await t.test("files and cell show stored bytes as text", async () => {
      const text = /^[ -~]+\n$/;
      assert.match(await succeed("files", "cat", sstable, ...at), text);
      const raw = new Daemon(["files", "cat", sstable, "--raw", ...at]);
      raw.child.stdout.setEncoding("latin1");
      assert.equal((await raw.exited).stdout.length, Number(size));
      assert.match(await succeed("cell", "ls", ...at), /\/directory\/tables\/p\.i\.t\n[^]*session \d+ +\/master\n/);
      assert.match(await succeed("cell", "cat", "/root", ...at), text);
      await fail(2, /no file's path starts with "\\u001b\[2J"/, "files", "ls", "\x1b[2J", ...at);
      await fail(2, /no file at or below "\/nowhere"/, "cell", "ls", "/nowhere", ...at);
      await fail(2, /expected one of: ls, stat, cat/, "files", "remove", sstable, ...at);
    });

    await t.test("fsck finds a damaged replica, which the cluster then repairs", async () => {
      await eventually(async () => assert.match(await succeed("fsck", ...at), /Checked 4 tablets[^]*All is well/));
      const [, chunk, holders] = await placeOfSstable();
      const machine = holders.split(",")[0];
      const disk = join(dir, "machines", machine, "chunkserver");
      flipByte(join(disk, `chunk-${chunk}`));
      await fail(1, new RegExp(`${sstable}: chunk ${chunk} has . of 3 replicas intact`), "fsck", ...at);
      await eventually(() => succeed("fsck", ...at));
    });

    await t.test("drain empties a rack, but never leaves too few chunkservers", async () => {
      const machine = (await placeOfSstable())[2].split(",")[0];
      const rack = machine.replace("m", "rack:r");
      assert.match(await succeed("drain", rack, ...at), /is drained/);
      assert.equal(
        (await placeOfSstable())[2].split(", ").filter((holder) => /^m\d$/.test(holder) && holder !== machine).length,
        3,
      );
      await fail(2, /would leave 2 chunkservers/, "drain", machine === "m1" ? "m2" : "m1", ...at);
      await fail(2, /there is no pdu "p9"/, "drain", "pdu:p9", ...at);
      await succeed("drain", rack, "--undo", ...at);
      assert.doesNotMatch((await run("status", ...at)).stdout, /draining/);
    });

    await t.test("access lists admit the bearers of tokens, until those are revoked", async () => {
      const shown = await succeed(
        "access",
        "p.i.t",
        "--family",
        "g",
        "--writers",
        " ada, \x1b[2J",
        "--administrators",
        "ada",
        ...at,
      );
      assert.match(shown, /^Administrators: ada\n.*\nf +anyone +anyone\ng +anyone +"\\u001b\[2J",ada\n$/);
      await assert.rejects(tables.write("t", { secret: "x" }, "g"), PERMISSION_DENIED);
      const token = (await succeed("token", "add", "ada", ...at)).trim();
      await assert.rejects(
        Tables.use(cluster.port, {}, (stranger) => stranger.read("t")),
        UNAUTHENTICATED,
      );
      await Tables.use(cluster.port, { token }, async (ada) => {
        await ada.write("t", { secret: "x" }, "g");
        await ada.write("t", { secret: null });
        assert.match(await succeed("token", "list", ...at), / ada /);
        await succeed("token", "revoke", "ada", ...at);
        await assert.rejects(ada.read("t"), UNAUTHENTICATED);
      });
      await fail(2, /no table "t"; did you mean "p.i.t"/, "access", "t", ...at);
      await fail(2, /"h"/, "access", "p.i.t", "--family", "h", "--readers", "nobody", ...at);
      await fail(2, /is no access list/, "access", "p.i.t", "--readers", "ada,anyone", ...at);
      await fail(2, /no token has/, "token", "revoke", "ada", ...at);
      await fail(2, /has no certificates/, "certificate", "list", ...at);
    });

    await t.test("a second backup copies nothing that the first holds", async () => {
      assert.match(await succeed("backup", backups, ...at), /Took and verified backup 1, .*1 table/);
      assert.match(await succeed("backup", backups, "--keep", "1", ...at), /backup 2, .* 0B is new.\nRemoved 1 older/);
      assert.match(await succeed("backup", backups, "--list"), /^NUMBER.*\n2 .* p\.i\.t\n$/);
      await fail(2, /"p\.i\.t"/, "restore", backups, ...at);
    });

    await t.test("a directory that is only read, or is refused, keeps its mode", async () => {
      const other = scratchDirectory();
      writeFileSync(join(other, "thesis.txt"), "mine");
      for (const directory of [other, backups]) chmodSync(directory, 0o755);
      const before = [other, backups].map(fingerprint);
      for (const words of [["backup", other, "--list"], ["backup", other, ...at], ["restore", other, ...at]])
        await fail(2, /"thesis\.txt", which is no part of a backup/, ...words);
      await succeed("backup", backups, "--verify");
      assert.deepEqual([other, backups].map(fingerprint), before);
    });

    await t.test("a machine is added, and takes the seats and chunks of one that is removed", async () => {
      await fail(2, /name a machine to take it, with --seats-to/, "remove", "m1", ...at);
      await fail(2, /an earlier machine is named "m1"/, "add", "m1", ...at);
      rmSync(join(dir, "tokens"));
      await succeed("add", "m5", ...at);
      await healthy(...at);
      await succeed("remove", "m1", "--seats-to", "m5", ...at);
      const { processes } = await healthy(...at);
      assert.deepEqual([...new Set(processes.map((each) => each.machine))], ["m2", "m3", "m4", "m5"]);
      assert.match(processes.find((each) => each.machine === "m5" && each.role === "lock").state, /leader|voter/);
      assert.deepEqual(await Tables.use(cluster.port, {}, (fresh) => fresh.read("t")), rows);
    });

    await t.test("a removal that was cut short after it changed the file can be finished", async () => {
      const file = join(dir, "cluster.toml");
      const without = readFileSync(file, "utf8");
      await succeed("add", "m6", ...at);
      await healthy(...at);
      await succeed("drain", "m6", ...at);
      writeFileSync(file, without);
      await succeed("remove", "m6", ...at);
      await healthy(...at);
      await fail(2, /there is no machine "m6"/, "remove", "m6", ...at);
    });

    await t.test("recover leaves alone a group that has a leader", () =>
      fail(2, /has a leader/, "recover", "lock", "--yes", ...at),
    );
  });

  await t.test("a stopped cluster is reported as such, and its disks are checked", async () => {
    await fail(1, /is not running/, "status", ...at);
    await fail(1, /"healthy":false/, "status", "--json", ...at);
    const before = fingerprint(dir);
    assert.match(await succeed("fsck", ...at), /m5\/lock: a voter[^]*All is well/);
    await fail(2, /which is a majority; just start them/, "recover", "lock", "--yes", ...at);
    assert.deepEqual(fingerprint(dir), before);
  });

  await t.test("a directory that cannot be read is not taken for an empty one", async () => {
    const paths = ["m2/lock", "m3/lock", "m2/chunkserver"].map((path) => join(dir, "machines", path));
    for (const path of paths) {
      renameSync(path, `${path}.aside`);
      symlinkSync(path, path); // Even root cannot follow that.
    }
    await fail(1, /problem: m2\/chunkserver: cannot read/, "fsck", ...at);
    await fail(1, /cannot read .*m2\/lock/, "recover", "lock", "--yes", ...at);
    for (const path of paths) {
      unlinkSync(path);
      renameSync(`${path}.aside`, path);
    }
  });

  await t.test("recover brings back groups that have lost their majorities, once it is confirmed", async () => {
    const audit = await succeed("fsck", ...at);
    for (const group of ["lock", "file-master"]) {
      // The survivor is the one whose log ends latest, for only that is sure to lose nothing.
      const seats = [...audit.matchAll(new RegExp(`(\\w+)/${group}: a voter.* ballot (\\d+), slot (\\d+)`, "g"))]
        .sort((a, b) => b[2] - a[2] || b[3] - a[3])
        .map(([, machine]) => machine);
      assert.equal(seats.length, 3);
      for (const machine of seats.slice(1)) rmSync(join(dir, "machines", machine, group), { recursive: true });
      await fail(1, new RegExp(`problem: ${seats[1]}/${group}: its directory is empty`), "fsck", ...at);

      const before = fingerprint(dir);
      await fail(1, /may (lose|undo)[^]*Not confirmed/, "recover", group, ...at);
      assert.deepEqual(fingerprint(dir), before);
      const { status, stdout } = await new Daemon(["recover", group, ...at], "yes\n").exited;
      assert.match(stdout, new RegExp(`makes ${seats[0]}/${group} the only voter`));
      assert.equal(status, 0);
    }
    await withCluster({ dir, settings }, async (_, tables) => {
      assert.deepEqual(await tables.read("t"), rows);
      await healthy(...at);
    });
  });

  await t.test("a backup restores into an empty cluster, unless it is damaged", () =>
    withCluster({}, async (cluster, tables) => {
      const data = join(
        backups,
        readdirSync(backups).find((name) => name.startsWith("data-")),
      );
      flipByte(data);
      await fail(1, /data-/, "backup", backups, "--verify");
      await fail(1, /data-/, "restore", backups, "--dir", cluster.dir);
      flipByte(data);
      await succeed("backup", backups, "--verify");
      await succeed("restore", backups, "--dir", cluster.dir);
      assert.deepEqual(await tables.read("t"), rows);
      assert.match(await succeed("access", "p.i.t", "--dir", cluster.dir), /Administrators: ada/);
    }),
  );
});

import assert from "node:assert/strict";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { scratchDirectory } from "../support/cluster.js";
import { someRows } from "../support/tables.js";
import { fail, succeed, withCluster } from "./helpers.js";

test("a backup directory that outlives its cluster", async (t) => {
  const backups = join(scratchDirectory(), "backups");
  const rows = someRows("row", 10);
  await withCluster({}, async (cluster, tables) => {
    for (const name of ["a", "b"]) {
      await tables.create(name, { families: ["f"] });
      await tables.write(name, rows);
    }
    await succeed("backup", backups, "--dir", cluster.dir);
  });

  await withCluster({}, async (cluster, tables) => {
    const at = ["--dir", cluster.dir];

    await t.test("keeps the backup of a table that the new cluster never had", async () => {
      await succeed("restore", backups, "--table", "p.i.a", ...at);
      assert.match(await succeed("backup", backups, "--keep", "1", ...at), /Removed 0 older/);
      assert.match(await succeed("backup", backups, "--keep", "1", ...at), /Removed 1 older/);
      await succeed("restore", backups, "--number", "1", "--table", "p.i.b", ...at);
      assert.deepEqual(await tables.read("b"), rows);
      assert.match(await succeed("backup", backups, "--keep", "1", ...at), /Removed 2 older/);
    });

    await t.test("loses no stray file, and is read in spite of one", async () => {
      mkdirSync(join(backups, "lost+found"));
      writeFileSync(join(backups, ".DS_Store"), "");
      await succeed("backup", backups, "--keep", "1", ...at);
      writeFileSync(join(backups, "README"), "mine");
      await fail(2, /"README", which is no part of a backup/, "backup", backups, "--keep", "1", ...at);
      for (const option of ["--list", "--verify"]) await succeed("backup", backups, option);
      for (const name of ["lost+found", ".DS_Store", "README"]) assert.ok(existsSync(join(backups, name)), name);
    });

    await t.test("is not made anew where its parent is missing", async () => {
      const disk = join(scratchDirectory(), "disk");
      await fail(2, /no directory ".*disk" to hold .*; mount its disk/, "backup", `${disk}/backups/`, ...at);
      assert.ok(!existsSync(disk));
      mkdirSync(disk);
      await succeed("backup", `${disk}/backups/`, ...at);
    });
  });
});

// The cluster that each directory in fixtures/ holds. Those never change, so neither may what this expects of them.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { someRows } from "../support/tables.js";
import { PERMISSION_DENIED, succeed, withCluster } from "./helpers.js";

const flushed = someRows("page", 300, "in an SSTable");
const logged = { ...someRows("page", 10, "only in the log"), page00200: null, zebra: "only in the log" };
const ledger = someRows("entry", 20);

/** Leaves tables with SSTables, unflushed writes, a snapshot and access lists in `dir`, as a crash would. */
export async function makeSample(dir) {
  await withCluster({ dir }, async (cluster, tables) => {
    await tables.create("pages", { splits: ["page00150"] });
    await tables.create("ledger", { families: ["f", "notes"] });
    await tables.create("empty");
    await tables.write("pages", flushed);
    await succeed("snapshot", "take", "monday", "--table", "p.i.pages", "--dir", dir);
    await tables.write("pages", logged);
    await tables.write("ledger", ledger);
    await succeed(
      "access",
      "p.i.ledger",
      "--family",
      "f",
      "--readers",
      "ada,bo",
      "--writers",
      "ada",
      "--administrators",
      "ada",
      "--dir",
      dir,
    );
    await cluster.stop("SIGKILL");
  });
  rmSync(join(dir, "logs"), { recursive: true });
}

export function checkSample(dir) {
  return withCluster({ dir }, async (_, tables) => {
    const pages = Object.fromEntries(Object.entries({ ...flushed, ...logged }).filter(([, value]) => value !== null));
    assert.deepEqual(await tables.read("pages"), pages);
    assert.deepEqual(await tables.read("empty"), {});
    await succeed("snapshot", "restore", "monday", "--table", "p.i.old", "--dir", dir);
    assert.deepEqual(await tables.read("old"), flushed);

    assert.match(
      await succeed("access", "p.i.ledger", "--dir", dir),
      /^Administrators: ada\n.*\nf +ada,bo +ada\nnotes +anyone +anyone\n$/,
    );
    await assert.rejects(tables.read("ledger"), PERMISSION_DENIED);
    await succeed("access", "p.i.ledger", "--readers", "anyone", "--dir", dir);
    assert.deepEqual(await tables.read("ledger"), ledger);

    await tables.write("empty", { still: "takes writes" });
    assert.deepEqual(await tables.read("empty"), { still: "takes writes" });
  });
}

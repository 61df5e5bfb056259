import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Daemon, scratchDirectory } from "../support/cluster.js";
import { someRows } from "../support/tables.js";
import { childrenOf, fail, succeed, withCluster } from "./helpers.js";

function fileOf(source) {
  const path = join(scratchDirectory(), "script.lua");
  writeFileSync(path, source);
  return path;
}

test("scripts on a real cluster", async (t) => {
  await withCluster({}, async (cluster, tables) => {
    const at = ["--dir", cluster.dir];
    const script = (source, ...more) => ["script", "p.i.t", fileOf(source), ...at, ...more];
    await tables.create("t", { families: ["f", "g"], splits: ["row00250"] });
    await tables.write("t", someRows("row", 500));

    await t.test("summarise, filter and transform rows, and print only text", async () => {
      const total = 'count("rows") sum("n", row:get("f:c"):match("%d+"))';
      assert.equal(await succeed(...script(total)), "n = 124750\nrows = 500\n");
      const kept = script('keep() emit("x:", "\\27[2J")', "--prefix", "row0024", "--from", "row00249");
      assert.equal(await succeed(...kept), 'row00249 f:c = "value 249"\nrow00249 x: = "\\x1b[2J"\n');
      const accented = script('emit("x:", "clé") count("n", "é-\\xff")', "--prefix", "row00249");
      assert.equal(await succeed(...accented), 'row00249 x: = clé\nn["é-\\xff"] = 1\n');
      const piped = await new Daemon(["script", "p.i.t", "-", ...at], total).exited;
      assert.equal(piped.stdout, "n = 124750\nrows = 500\n", piped.stderr);
    });

    await t.test("name what is wrong", async () => {
      await fail(2, /script\.lua: line 2: /, ...script("\nif"));
      await fail(2, /line 1, on row "row00000": \\x1b\[2J/, ...script('error("\\27[2J")'));
      await fail(2, /limit of 1MiB of memory/, ...script('_ = ("x"):rep(2e6)', "--memory", "1MiB"));
      for (const table of ["t", "p.i.tt"]) await fail(2, /did you mean "p\.i\.t"/, "script", table, fileOf(""), ...at);
      await fail(2, /no column family "ff"; did you mean "f"/, ...script('row:get("ff:c")'));
      await fail(2, /absent\.lua: cannot read it/, "script", "p.i.t", "absent.lua", ...at);
    });

    // Together they keep a server's interpreter busy for longer than its lease.
    await t.test("that run away cost no server its lease", async () => {
      const before = childrenOf(cluster);
      const endless = script("while true do end", "--instructions", "100000000");
      await Promise.all([
        ...[1, 2, 3, 4].map(() => fail(2, /line 1, on row "row00000": .* 100000000 instructions/, ...endless)),
        tables.write("t", { row00001: "value 1" }),
      ]);
      assert.deepEqual(childrenOf(cluster), before);
    });

    await t.test("see only what their principal may read", async () => {
      await succeed("access", "p.i.t", "--family", "g", "--readers", "ann", ...at);
      await fail(2, /"" is not among the readers.* --as PRINCIPAL/, ...script('count("rows")'));
      await fail(2, /"bob" is not among the readers.* that list\n/, ...script('count("rows")', "--as", "bob"));
      assert.equal(await succeed(...script('count("rows")', "--as", "bob", "--family", "f")), "rows = 500\n");
      assert.equal(await succeed(...script('count("rows")', "--as", "ann")), "rows = 500\n");
    });
  });
});

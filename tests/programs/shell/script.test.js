import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { inFreshFolder, tabletop } from "./tabletop.js";

test("a script from a file is a step, which a saved session replays without the file", (t) => {
  const cwd = inFreshFolder(t);
  const file = path.join(cwd, "total.lua");
  const source = '\ufeff#!/usr/bin/lua\r\n-- Adds up.\r\nsum("total", row:get("data:value"), row.key:sub(1, 1))\r\n';
  fs.writeFileSync(file, source);
  const lines = [
    "create fruit split=b",
    "put fruit apple 0.25",
    "put fruit apricot 2",
    String.raw`put fruit \x1bc 7`,
    "inject crash role:busiest-tablet",
    "script fruit @total.lua",
    "expect 'total[a] = 2.25'",
    "script fruit 'keep()' prefix=ap limit=1",
    "expect 'and 1 more'",
    "script fruit 'error(row.key)'",
    String.raw`expect 'failed: line 1, on row "\u001bc"'`,
    "save s.toml",
  ];
  const session = tabletop(["shell", "--set", "cluster.racks=[[2],[2],[2]]"], { input: lines.join("\n"), cwd });
  assert.equal(session.status, 0, session.stdout + session.stderr);
  assert.ok(!session.stdout.includes("\x1b"));

  fs.rmSync(file);
  const replay = JSON.parse(tabletop(["run", "s.toml", "--json"], { cwd }).stdout);
  assert.equal(replay.verdict, "pass");
  assert.ok(session.stdout.includes(`digest ${replay.digest}`));
});

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { inFreshFolder, repository, tabletop } from "./tabletop.js";

const bugs = JSON.parse(tabletop(["bugs", "--json"]).stdout).map((bug) => bug.name);
const isAnswer = (number, bug) => tabletop(["mystery", `${number}`, "--answer", bug]).status === 0;

test("a number has one right answer, and a wrong one gives nothing away", () => {
  const right = bugs.filter((bug) => isAnswer("S-17", bug));
  assert.equal(right.length, 1);
  assert.ok(isAnswer(" s-17 ", right[0]));
  const wrong = tabletop(["mystery", "S-17", "--answer", bugs.find((bug) => bug !== right[0])]);
  assert.equal(wrong.status, 1);
  assert.ok(!wrong.stdout.includes(right[0]));
  assert.equal(tabletop(["mystery", "S-17", "--answer", "no-such-bug"]).status, 2);
  assert.equal(tabletop(["run", "steady", "--bug", "mystery:"]).status, 2);
});

test("a mystery is swept, shrunk, run and explored as its bug is, and nothing names the bug", (t) => {
  const cwd = inFreshFolder(t);
  const bug = "increment-applied-twice";
  const number = [...Array(500).keys()].find((candidate) => isAnswer(candidate, bug));
  const scenario = path.join(repository, "docs/lessons/8-retries.toml");
  const ran = [
    ["sweep", scenario, "--bug", `mystery:${number}`, "--seeds", "1..1", "--out", "."],
    ["shrink", "seed-1.toml", "--out", "small.toml", "--for", "2s", "--jobs", "1"],
    ["run", "small.toml", "--trace", "trace.jsonl", "--history", "history.jsonl", "--json"],
    ["run", "small.toml"],
    ["shell", "small.toml"],
  ].map((words) => tabletop(words, { cwd, input: "status\nevents 999\nsave session.toml\n" }));
  assert.deepEqual(ran.map(({ status }) => status), [1, 0, 1, 1, 1]);

  const files = fs.readdirSync(cwd).map((name) => fs.readFileSync(path.join(cwd, name), "utf8"));
  for (const text of [...files, ...ran.map(({ stdout, stderr }) => stdout + stderr)]) assert.ok(!text.includes(bug), text);
  const named = tabletop(["run", "small.toml", "--bug", bug, "--json"], { cwd });
  assert.equal(JSON.parse(named.stdout).digest, JSON.parse(ran[2].stdout).digest);
});

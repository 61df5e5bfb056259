import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { inFreshFolder, program, tabletop } from "./tabletop.js";

const small = ["--set", "cluster.racks=[[2],[2],[2]]"];

// Gives each command's output as well, without the times that steps took.
function shell(lines, { words = small, cwd } = {}) {
  const ran = tabletop(["shell", ...words], { input: lines.join("\n"), cwd });
  const answers = ran.stdout.split(/^\d+\.\d+s> .*\n/m).slice(1);
  return {
    ...ran,
    answers: answers.map((answer) => answer.replace(/ {2}\([\d.]+\w+\)$/m, "").trimEnd()),
    digest: [...ran.stdout.matchAll(/digest (\w+)/g)].at(-1)?.[1],
  };
}

const run = (words, cwd) => JSON.parse(tabletop(["run", ...words, "--json"], { cwd }).stdout);

const story = [
  "create fruit",
  "put fruit apple red",
  "inject power-loss role:busiest-tablet for=20s",
  "get fruit apple",
  "advance 3s",
  "increment fruit eaten 2",
  "delete fruit apple",
  "scan fruit",
];

test("a session with a rewind is saved as a scenario that gives the same answers and digest", (t) => {
  const cwd = inFreshFolder(t);
  const detour = ["mark here", "put fruit apple blue", "inject pause all", "get fruit apple", "rewind here"];
  const session = shell([...story.slice(0, 2), ...detour, ...story.slice(2), "save s.toml"], { cwd });
  assert.equal(session.status, 0, session.stderr);
  assert.match(session.answers[5], /^failed: the deadline passed/);
  assert.equal(session.answers[8], "apple data:value = red");
  assert.equal(session.answers[12], "eaten data:value = 2\n1 row");
  assert.equal(session.digest, shell(story).digest, "the detour has left a trace");

  const replay = run(["s.toml", "--history", "h.jsonl"], cwd);
  assert.equal(replay.verdict, "pass");
  assert.equal(replay.digest, session.digest);
  assert.deepEqual(replay.faults.map((fault) => fault.kind), ["power-loss"]);
  assert.match(replay.checks.find((check) => check.name === "steps").detail, /`get fruit apple` gave: apple data:value = red/);
  const history = fs.readFileSync(path.join(cwd, "h.jsonl"), "utf8").trim().split("\n").map((line) => JSON.parse(line));
  assert.deepEqual(
    history.filter(({ row }) => row === "fruit/apple").map(({ op, value }) => [op, value]),
    [["write", "red"], ["read", "red"], ["write", null], ["read", null]],
  );
  assert.equal(replay.operations.ok, history.length);

  const resumed = shell(["save again.toml", "check", "rewind 2", "get fruit apple"], { words: ["s.toml"], cwd });
  assert.match(resumed.answers[1], new RegExp(`PASS .* ${session.digest}`));
  assert.equal(resumed.answers[3], "apple data:value = red");
  assert.equal(fs.readFileSync(path.join(cwd, "again.toml"), "utf8"), fs.readFileSync(path.join(cwd, "s.toml"), "utf8"));
});

test("a replay fails if a step gives another answer", (t) => {
  const cwd = inFreshFolder(t);
  shell(["create t", "put t r one", "get t r", "save s.toml"], { cwd });
  const { status, stdout } = tabletop(["run", "s.toml", "--set", "step.1.do=put t r two"], { cwd });
  assert.equal(status, 1);
  assert.match(stdout, /FAILED +steps: .*`get t r` gave: r data:value = two\s+expected: r data:value = one/);
  assert.match(tabletop(["run", "s.toml", "--set", "step.1.do=put u r two"], { cwd }).stderr, /unknown table "u"/);
});

test("looking, checking and advancing in slices leave a scenario's run as it was", (t) => {
  const cwd = inFreshFolder(t);
  const scenario = ["zombie-server", "--set", "duration=30s", "--set", "workload.0.rate=20", "--set", "expect={}"];
  scenario.push("--set", 'nudges={"tablet.flush-early"=0.1}');
  const looks = ["status", "machines", "faults", "events", "messages", "locks", "paxos", "metadata", "files", "chunks"];
  looks.push("tablet register", "tablet !METADATA", "tablet !root");
  const lines = ["advance 7s", ...looks, "save early.toml", "until master.fence-started", ...looks, "check"];
  const session = shell([...lines, "rewind 2s", "until tablet.flushed", ...looks, "advance to 30s"], { words: scenario, cwd });
  assert.equal(session.status, 0, session.stderr);
  assert.equal(session.digest, run(scenario).digest);
  assert.equal(shell(["advance to 30s"], { words: ["early.toml"], cwd }).digest, session.digest, "a fault to come was lost");
});

test("every kind of fault can be injected and lifted, and replays", (t) => {
  const cwd = inFreshFolder(t);
  const kinds = [...shell(["help inject"]).answers[0].matchAll(/^ {2}([a-z-]+) {2,}\w/gm)].map((match) => match[1]);
  assert.ok(kinds.length >= 17);
  const lines = kinds.flatMap((kind) => [`inject ${kind} machine:1 keep_budget=true`, `put t r ${kind}`, `lift ${kind}`, "advance 2s"]);
  const session = shell(["create t", ...lines, "faults", "save s.toml"], { cwd });
  assert.equal(session.status, 0, session.stdout + session.stderr);
  assert.equal(session.answers.at(-3), "no fault is in force or to come");
  assert.equal(run(["s.toml"], cwd).digest, session.digest);
});

test("a fault that stops the shell's own client ends its step, and replays", (t) => {
  const cwd = inFreshFolder(t);
  const lines = ["create t", "inject pause clients at=100us", "put t r a", "get t r", "lift", "advance 1s"];
  const session = shell([...lines, "inject crash clients at=100us", "put t r b", "advance 1s", "get t r", "save s.toml"], { cwd });
  assert.equal(session.status, 0, session.stdout);
  assert.deepEqual([2, 3, 7].map((index) => session.answers[index].split(":")[0]), ["unknown", "failed", "unknown"]);
  assert.equal(run(["s.toml"], cwd).digest, session.digest);
});

test("a rewind by time stops short of the step that was under way, and can be undone", () => {
  const lines = ["create t", "advance to 5s", "inject pause all for=4s", "put t r v", "rewind to 7s", "steps", "rewind back", "get t r"];
  const { answers } = shell([...lines, "rewind start", "steps"]);
  assert.equal(answers[4], "back at 5.000s, after `inject pause all for=4s`");
  assert.doesNotMatch(answers[5], /put/);
  assert.equal(answers[7], "r data:value = v");
  assert.equal(answers[9], "no steps yet");
});

test("a mistyped command gets a hint and changes nothing", (t) => {
  const cwd = inFreshFolder(t);
  fs.writeFileSync(path.join(cwd, "notes.txt"), "mine");
  const mistakes = {
    "ptu fruit apple red": /did you mean "put"/,
    "put friut apple red": /did you mean "fruit"/,
    "put fruit apple": /usage: put TABLE ROW \[COLUMN\] VALUE/,
    "put fruit apple dat:x red": /did you mean "data"/,
    "put fruit o'clock red": /not closed/,
    "put fruit \\x0 red": /backslash/,
    "put fruit '' red": /key/,
    "increment fruit apple": /for put or for increment/,
    "create fruit other": /already/,
    "scan fruit form=a": /from=ROW/,
    "inject powerloss": /did you mean "power-loss"/,
    "inject crash pdu:7": /pdu:7/,
    "inject crash pdu:1 fro=1s": /did you mean "for"/,
    "lift crash": /unknown fault/,
    "advance 5": /a number and a unit/,
    "advance -5s": /negative/,
    "advance to 0s": /rewind to 0s/,
    "until tablet.servng": /did you mean "tablet.serving"/,
    "rewind 99": /only 2 commands/,
    "rewind 1h": /out of range/,
    "rewind strat": /did you mean "start"/,
    "tablet friut": /did you mean "fruit"/,
    "paxos lok": /did you mean "lock"/,
    "save notes.txt": /no saved session/,
    "save no/such/folder.toml": /cannot write/,
  };
  const session = shell([...story.slice(0, 2), ...Object.keys(mistakes), ...story.slice(2)], { cwd });
  assert.equal(session.status, 2);
  const hints = session.stderr.trimEnd().split("\n");
  Object.values(mistakes).forEach((hint, index) => {
    assert.ok(hints[index].startsWith(`line ${index + 3}: `), hints[index]);
    assert.match(hints[index], hint);
  });
  assert.equal(session.digest, shell(story).digest);
  assert.equal(fs.readFileSync(path.join(cwd, "notes.txt"), "utf8"), "mine");
});

test("any bytes can be typed, are shown as text that can be typed again, and survive saving", (t) => {
  const cwd = inFreshFolder(t);
  const everyByte = Array.from({ length: 256 }, (_, byte) => `\\x${byte.toString(16).padStart(2, "0")}`).join("");
  const lines = ["create t", `put t ${everyByte} '<b>"é\\'`, "put t \u202e\u009b \u001b[2J", "scan t", "flush t", "tablet t", "steps"];
  const session = shell([...lines, "save s.toml"], { cwd });
  assert.equal(session.status, 0, session.stderr);
  assert.match(session.stdout, /^[ -~é\n]*$/);
  const [first, second] = session.answers[3].split("\n");
  assert.ok(first.endsWith(String.raw`= "<b>\"é\\"`), first);
  assert.equal(second, String.raw`"\xe2\x80\xae\xc2\x9b" data:value = "\x1b[2J"`);
  const shownKey = first.split(" data:value")[0];
  assert.equal(shell([`get t ${shownKey}`], { words: ["s.toml"], cwd }).answers[0], first);
  assert.equal(run(["s.toml"], cwd).digest, session.digest);
});

test("tablets can be inspected while every machine is off", () => {
  const lines = ["create t split=m", "put t a 1", "flush t", "put t b 2", "delete t a", "inject power-loss all"];
  const { answers } = shell([...lines, "metadata t", "memtable t", "sstables t a", "chunks /sstables/", "paxos lock"]);
  assert.match(answers[6], /t +\[-inf, m\) +machine-\d:tablet-server \(off\) +\d+ +1 .*\nt +\[m, \+inf\)/);
  assert.match(answers[7], /a +\(row\) +tombstone\n +b +data:value += 2 /);
  assert.match(answers[8], /1 cell, 0 tombstones; Bloom filter: maybe\n +a +data:value += 1 /);
  assert.equal(answers[9].match(/chunkserver \(off\)/g).length, 3);
  assert.equal(answers[10].match(/lock \(off\) +- /g).length, 6, "five voters and a spare");
});

test("a script's status tells a failed check or expectation from success, however the file was saved", () => {
  const lines = ["create t", "put t r v  # a comment", "", "get t r"];
  const clean = shell([...lines, "expect = v"]);
  assert.equal(clean.status, 0);
  assert.equal(shell([`\ufeff${lines[0]} \r`, ...lines.slice(1).map((line) => `\t${line}\r`), "EXPECT = v"]).digest, clean.digest);
  assert.equal(shell([...lines, "expect = w"]).status, 1);
  const retried = ["create t", "inject partition clients peer=all direction=in for=2s", "increment t r"];
  assert.equal(shell(retried).status, 0);
  assert.equal(shell(retried, { words: [...small, "--bug", "increment-applied-twice"] }).status, 1);
});

test("at a terminal it completes, recalls, and outlives Ctrl-C", { timeout: 120_000 }, async (t) => {
  const home = inFreshFolder(t);
  const env = { ...process.env, HOME: home, TERM: "xterm", SHELL: "/bin/sh", PROGRAM: program };
  const terminal = spawn("script", ["--quiet", "--return", "--command", 'exec "$PROGRAM" shell', "/dev/null"], { env });
  t.after(() => terminal.kill());
  let screen = "";
  terminal.stdout.setEncoding("utf8").on("data", (text) => (screen += text));
  const type = async (keys, awaited) => {
    screen = "";
    terminal.stdin.write(keys);
    // The prompt appears just before the program starts to read, and a Ctrl-C in between has nothing to interrupt.
    const again = keys === "\x03" ? setInterval(() => terminal.stdin.write(keys), 3_000) : undefined;
    const signal = AbortSignal.timeout(30_000);
    while (!awaited.test(screen) && !signal.aborted) await once(terminal.stdout, "data", { signal }).catch(() => {});
    clearInterval(again);
    assert.match(screen, awaited);
  };
  await type("", /0\.000s> $/);
  await type("cre\tfruit\r", /ok .*s> $/s);
  await type("put fr\tapple é\r", /ok .*s> $/s);
  await type("get fr\tap\t\r", /apple data:value = é.*s> $/s);
  await type("advance 300d\r", /% .* of 300d/);
  await type("\x03", /interrupted at .*s> $/s);
  await type("half a line", /half a line/);
  await type("\x03", /s> $/);
  await type("\x1b[A\x1b[A\r", /apple data:value = é.*s> $/s);
  terminal.stdin.write("exit\r");
  assert.deepEqual(await once(terminal, "exit"), [0, null]);
  assert.match(fs.readFileSync(path.join(home, ".tabletop_history"), "utf8"), /advance/);
});

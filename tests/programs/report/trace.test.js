import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { folder, lostServer, tabletop } from "./program.js";

const { digest } = JSON.parse(tabletop("run", lostServer, "--json").stdout);

function traceText(...args) {
  const { stdout, stderr } = tabletop("run", lostServer, "--json", "--trace", "trace", ...args);
  assert.equal(stderr, "");
  assert.equal(JSON.parse(stdout).digest, digest);
  return readFileSync(join(folder, "trace"), "utf8");
}

const trace = (...args) =>
  traceText(...args)
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

describe("a trace", () => {
  const all = trace("--trace-messages");
  const events = all.filter(({ event }) => !event.startsWith("message."));

  it("is the same beside a report", () => assert.deepEqual(trace("--trace-messages", "--report", "r.html"), all));

  it("keeps just the nodes, kinds and times that are asked for", () => {
    assert.deepEqual(
      trace("--trace-node", "machine-1,master"),
      events.filter(({ process }) => /^machine-1(:|$)|:master$/.test(process)),
    );
    assert.deepEqual(
      trace("--trace-kind", "fault", "--trace-kind", "tablet.serving"),
      events.filter(({ event }) => /^fault\.|^tablet\.serving$/.test(event)),
    );
    assert.deepEqual(
      trace("--trace-kind", "tablet.Mutate", "--trace-from", "2s", "--trace-to", "3500ms"),
      all.filter(({ time, fields }) => fields.name === "tablet.Mutate" && time >= 2 && time <= 3.5),
    );
  });

  it("follows a row through its tablet's recovery, and leaves out the other tablet", () => {
    const lost = events.find(({ event, fields }) => event === "tablet.serving" && fields.recovered && fields.table > 2);
    const row = `register/${lost.fields.range.start || "r0000000"}`;
    const lines = trace("--trace-row", row, "--trace-messages");
    const names = new Set(lines.map(({ event, fields }) => fields.name ?? event));
    for (const name of [
      "fault.struck",
      "process.ended",
      "master.log-fenced",
      "tablet.recovery-started",
      "tablet.ReadRow",
    ]) {
      assert.ok(names.has(name), name);
    }
    const distinct = (pick) => [...new Set(lines.map(pick).filter(Boolean))];
    assert.deepEqual(
      distinct(({ fields }) => fields.tablet),
      [lost.fields.tablet],
    );
    assert.deepEqual(
      distinct(({ event, fields }) => event === "operation" && fields.row),
      [row],
    );
    assert.ok(!names.has("lock.KeepAlive"));
  });

  it("has the same lines in Chrome's format, with named tracks and whole slices", () => {
    const { traceEvents } = JSON.parse(traceText("--trace-format", "chrome", "--trace-messages"));
    const ofPhase = (phase) => traceEvents.filter(({ ph }) => ph === phase);
    assert.deepEqual(
      ofPhase("i").map(({ ts, args }) => [Math.round(ts * 1e3), args]),
      all.map(({ time, fields }) => [Math.round(time * 1e9), fields]),
    );
    const named = new Set(ofPhase("M").map(({ pid, tid }) => `${pid} ${tid}`));
    assert.ok(ofPhase("i").every(({ pid, tid }) => named.has(`${pid} ${tid}`)));

    const ends = new Map(ofPhase("e").map(({ id2, ts }) => [id2.local, ts]));
    assert.ok(ofPhase("b").every(({ id2, ts }) => ends.get(id2.local) >= ts));
    const fault = ofPhase("b").find(({ name }) => name === "power-loss");
    assert.equal(Math.round(ends.get(fault.id2.local) - fault.ts), 2.5e6);
  });

  it("says what is wrong with its options", () => {
    const complaint = (...args) => tabletop("run", lostServer, ...args).stderr;
    assert.match(complaint("--trace-node", "master"), /--trace-node needs --trace FILE/);
    assert.match(complaint("--trace", "t", "--trace-format", "crome"), /did you mean "chrome"/);
    assert.match(complaint("--trace", "t", "--trace-from", "soon"), /--trace-from: /);
    assert.match(complaint("--trace", "t", "--trace-from", "2s", "--trace-to", "1s"), /earlier/);
    assert.match(complaint("--trace", "t", "--trace-kind", "tablets"), /the trace is empty/);
  });
});

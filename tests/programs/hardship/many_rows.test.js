import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { childrenOf } from "../daemon/helpers.js";
import { startCluster } from "../support/cluster.js";
import { encodeBatch, Gateway, Reader } from "./gateway.js";
import { full } from "./trial.js";

const ROWS = full ? 10_000_000 : 100_000;
const MOST_MIB = full ? 512 : 128;
const BATCH = 1000;
const WRITERS = 4;
const KEY_SIZE = 10;
const VALUE_SIZE = 90;

// Row n's key is n in decimal, and its value a piece of this noise, which no block of an SSTable can compress.
const noise = randomBytes(1 << 24);
const placeOfValue = (row) => (row * VALUE_SIZE) % (noise.length - VALUE_SIZE);

const blank = encodeBatch(Array(BATCH).fill(["K".repeat(KEY_SIZE), "V".repeat(VALUE_SIZE)]));
const firstKey = blank.indexOf("K".repeat(KEY_SIZE));
const firstValue = blank.indexOf("V".repeat(VALUE_SIZE));
const stride = blank.indexOf("K".repeat(KEY_SIZE), firstValue) - firstKey;

/** Fills in a copy of the blank request, which costs far less than encoding one. */
function batchFrom(first) {
  const request = Buffer.from(blank);
  for (let n = 0; n < BATCH; ++n) {
    request.latin1Write(`${first + n}`.padStart(KEY_SIZE, "0"), firstKey + n * stride);
    const place = placeOfValue(first + n);
    noise.copy(request, firstValue + n * stride, place, place + VALUE_SIZE);
  }
  return request;
}

/** Batches go in a scattered order, so that SSTables overlap and compactions have work to do. */
async function loadRows(gateway) {
  const batches = ROWS / BATCH;
  const prime = 7919;
  let next = 0;
  const write = async () => {
    while (next < batches) {
      const first = ((next++ * prime) % batches) * BATCH;
      assert.equal(await gateway.writeBatch(batchFrom(first), 120_000), BATCH);
    }
  };
  await Promise.all(Array.from({ length: WRITERS }, write));
}

/** Checks that a ReadRowsResponse holds the rows from `row` on, and gives the next row. */
function checkReply(reply, row) {
  const [CHUNK, KEY, VALUE, COMMIT] = [1, 1, 6, 9];
  const reader = Reader.create(reply);
  const eachField = (end, visit) => {
    while (reader.pos < end) {
      const tag = reader.uint32();
      const { pos } = reader;
      visit(tag >>> 3);
      if (reader.pos === pos) reader.skipType(tag & 7);
    }
  };
  let key, value;
  const visitChunk = (field) => {
    if (field === KEY) key = Number(reader.string());
    if (field === VALUE) value = reader.bytes();
    if (field !== COMMIT) return;
    const place = placeOfValue(row);
    if (key !== row || value.compare(noise, place, place + VALUE_SIZE) !== 0) assert.fail(`row ${row} is wrong or missing`);
    ++row;
  };
  eachField(reader.len, (field) => field === CHUNK && eachField(reader.uint32() + reader.pos, visitChunk));
  return row;
}

/** Stalls after the first reply, so that a server which ran ahead of its client would swell. */
async function scanRows(gateway) {
  let row = 0;
  for await (const reply of gateway.scan([], 1_800_000)) {
    if (row === 0) await sleep(full ? 10_000 : 500);
    row = checkReply(reply, row);
  }
  assert.equal(row, ROWS);
}

const peakMiB = (id) => Math.ceil(readFileSync(`/proc/${id}/status`, "utf8").match(/^VmHWM:\s*(\d+) kB/m)[1] / 1024);

test(`${ROWS.toLocaleString("en")} rows load and scan with at most ${MOST_MIB} MiB in any process`, async (t) => {
  const cluster = await startCluster();
  t.after(() => cluster.stop());
  const gateway = new Gateway(cluster.address);
  t.after(() => gateway.close());
  await gateway.createTable();
  const children = childrenOf(cluster);

  await t.test("load", () => loadRows(gateway));
  await t.test("scan", () => scanRows(gateway));

  assert.deepEqual(childrenOf(cluster), children, "a process was started again, which hides its peak");
  const peaks = [["gateway", cluster.child.pid], ...children].map(([name, id]) => [name, peakMiB(id)]);
  for (const [name, peak] of peaks) t.diagnostic(`${name} peaked at ${peak} MiB`);
  assert.deepEqual(peaks.filter(([, peak]) => peak > MOST_MIB), []);
});

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Api, Table, aggregate, bytes, counter, field, fold, instance, numbered, put, refused } from "./api.js";
import { startEmulator } from "./emulator.js";

const emulator = await startEmulator();
const api = new Api(emulator.address);
after(() => (api.close(), emulator.stop()));

const entry = (key, ...mutations) => ({ rowKey: bytes(key), mutations });
const deleteTimes = (startTimestampMicros, endTimestampMicros) => ({
  deleteFromColumn: {
    familyName: "f",
    columnQualifier: bytes("q"),
    timeRange: { startTimestampMicros, endTimestampMicros },
  },
});

test("deletes take a range of times, a family or the row", async () => {
  const table = await api.table();
  await table.mutate("r", ...[1, 2, 3].map((n) => put(`${n}`, { time: n * 1000 })), put("g", { family: "g" }));
  await table.mutate("r", deleteTimes(2000, 3000));
  assert.deepEqual(await table.values(), ["3", "1", "g"]);
  await table.mutate("r", { deleteFromFamily: { familyName: "f" } });
  assert.deepEqual(await table.values(), ["g"]);
  await table.mutate("r", { deleteFromRow: {} }, put("later", { time: 0 }));
  assert.deepEqual(await table.values(), ["later"]);
});

test("one bad mutation is refused with all the others", async () => {
  const table = await api.table();
  for (const bad of [
    {},
    put("v", { time: 1500 }),
    put("v", { time: -2 }),
    deleteTimes(0, 1500),
    deleteTimes(2000, 1000),
  ]) {
    await refused(table.mutate("r", put(), bad), "INVALID_ARGUMENT", /mutations\[1\]/);
  }
  await refused(table.mutate("r", put(), put("v", { family: "h" })), "NOT_FOUND", /Requested column family not found/);
  await refused(table.mutate("r"), "INVALID_ARGUMENT", /No mutations provided/);
  await refused(table.mutate("", put()), "INVALID_ARGUMENT", /Row keys must be non-empty/);
  await refused(table.mutate("k".repeat(4097), put()), "INVALID_ARGUMENT");
  assert.deepEqual(await table.values(), []);
});

test("the server's timestamp is the real time, in whole milliseconds", async () => {
  const table = await api.table();
  await table.mutate("r", put("v", { time: -1 }));
  const [{ time }] = await table.cells();
  assert.equal(time % 1000, 0);
  assert.ok(time / 1000 <= Date.now() && time / 1000 > Date.now() - 30_000);
});

test("a library's own timestamp is cut to the table's granularity", async () => {
  // The client's definitions lack timestamp_origin, so this is written out: 1500 microseconds, CLIENT_AUTO_GENERATED.
  const mutation = field(3, field(1, field(1, bytes("f")), bytes("\x18\xdc\x0b")), bytes("\x38\x02"));
  for (const [granularity, time] of [
    [1, 1000],
    [2, 1500],
  ]) {
    const table = await api.table({ granularity });
    await api.call("MutateRow", Buffer.concat([field(1, bytes(table.name)), field(2, bytes("r")), mutation]));
    assert.deepEqual(
      (await table.cells()).map((cell) => cell.time),
      [time],
    );
    assert.equal((await table.admin("GetTable")).granularity, granularity);
  }
});

test("each entry of a batch has its own fate", async () => {
  const table = await api.table({ splits: ["m"] });
  const entries = [
    entry("z", put()),
    entry("", put()),
    entry("b", put("v", { family: "h" })),
    entry("c"),
    entry("a", put()),
  ];
  assert.deepEqual(await table.bulk(entries), ["OK", "INVALID_ARGUMENT", "NOT_FOUND", "INVALID_ARGUMENT", "OK"]);
  assert.deepEqual(await table.keys(), ["a", "z"]);
  await refused(table.bulk([]), "INVALID_ARGUMENT");
  await refused(table.bulk([entry("r", ...Array(100_001).fill({ deleteFromRow: {} }))]), "INVALID_ARGUMENT");
  await refused(new Table(api, `${instance}/tables/absent`).bulk(entries), "NOT_FOUND");
});

test("many refusals come in several responses", async () => {
  const table = await api.table();
  const entries = numbered(8000).map((key) => entry(key, put("v", { time: 1 })));
  const responses = await table.data("MutateRows", { entries });
  assert.ok(responses.length > 1);
  assert.equal(responses.flatMap((response) => response.entries).length, entries.length);
});

test("a predicate chooses the list, and none asks whether the row exists", async () => {
  const table = await api.table();
  const check = async (predicateFilter) => {
    const lists = { trueMutations: [put("yes")], falseMutations: [put("no")] };
    const [reply] = await table.data("CheckAndMutateRow", { rowKey: bytes("r"), predicateFilter, ...lists });
    return [reply.predicateMatched, ...(await table.values())];
  };
  assert.deepEqual(await check(), [false, "no"]);
  assert.deepEqual(await check(), [true, "yes"]);
  assert.deepEqual(await check({ valueRegexFilter: bytes("no") }), [false, "no"]);
  await refused(table.data("CheckAndMutateRow", { rowKey: bytes("r") }), "INVALID_ARGUMENT", /No mutations provided/);
});

test("increments and appends give the cells that they changed", async () => {
  const table = await api.table();
  const modify = (...rules) => table.data("ReadModifyWriteRow", { rowKey: bytes("r"), rules });
  const increment = (familyName, incrementAmount) => ({ familyName, columnQualifier: bytes("q"), incrementAmount });
  await table.mutate("r", put("text", { time: 4e15 }), put("other", { qualifier: "other" }));
  await Promise.all(numbered(20).map(() => modify(increment("g", 2))));
  const [{ row }] = await modify(increment("g", -1), {
    familyName: "f",
    columnQualifier: bytes("q"),
    appendValue: bytes("!"),
  });
  const [appended, counted] = row.families.flatMap((family) => family.columns).flatMap((column) => column.cells);
  assert.deepEqual(
    row.families.map((family) => family.name),
    ["f", "g"],
  );
  assert.deepEqual([`${appended.value}`, Number(appended.timestampMicros)], ["text!", 4e15]);
  assert.equal(counted.value.readBigInt64BE(), 39n);
  await refused(modify(increment("f", 1)), "FAILED_PRECONDITION");
  await refused(modify({ familyName: "f" }), "INVALID_ARGUMENT");
  await refused(modify(), "INVALID_ARGUMENT");
});

test("aggregates fold inputs and states, and take nothing else", async () => {
  const kinds = ["max", "min", "sum"];
  const table = await api.table({ columnFamilies: Object.fromEntries(kinds.map((kind) => [kind, aggregate(kind)])) });
  for (const kind of kinds) {
    await table.mutate("r", fold("addToCell", kind, { intValue: 5 }), fold("addToCell", kind, { intValue: -3 }));
    await table.mutate(
      "r",
      fold("mergeToCell", kind, { rawValue: bytes("\0\0\0\0\0\0\0\x09") }),
      fold("mergeToCell", kind, {}),
    );
  }
  for (const bad of [
    put("v", { family: "sum" }),
    fold("addToCell", "sum", { stringValue: "1" }),
    fold("mergeToCell", "sum", { rawValue: bytes("short") }),
  ]) {
    await refused(table.mutate("r", bad), "INVALID_ARGUMENT");
  }
  assert.deepEqual((await table.values()).map(counter), [9, -3, 11]);
});

test("a token stops a repeat from counting twice", async () => {
  const table = await api.table({ columnFamilies: { sum: aggregate("sum") } });
  const add = (token, startTime) => ({
    ...entry("r", fold("addToCell", "sum", { intValue: 1 })),
    idempotency: { token: bytes(token), startTime },
  });
  await table.data("MutateRow", add("token-one"));
  await table.data("MutateRow", add("token-one"));
  const seconds = Math.floor(Date.now() / 1000);
  const entries = [
    add("token-one"),
    add("token-two", { seconds }),
    add("short"),
    add("token-old", { seconds: seconds - 1000 }),
  ];
  assert.deepEqual(await table.bulk(entries), ["OK", "OK", "INVALID_ARGUMENT", "FAILED_PRECONDITION"]);
  assert.deepEqual((await table.values()).map(counter), [2]);
});

test("an increment's timestamp is in whole milliseconds, so the next write is not hidden beneath it", async () => {
  const table = await api.table();
  const rules = [{ familyName: "f", columnQualifier: bytes("q"), incrementAmount: 1 }];
  for (const key of numbered(20)) {
    await table.data("ReadModifyWriteRow", { rowKey: bytes(key), rules });
    await table.mutate(key, put("later", { time: -1 }));
  }
  assert.ok((await table.cells()).every((cell) => cell.time % 1000 === 0));
  assert.deepEqual(await table.values({ cellsPerColumnLimitFilter: 1 }), Array(20).fill("later"));
});

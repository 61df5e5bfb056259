import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Api, Table, bytes, features, field, instance, merge, numbered, put, refused } from "./api.js";
import { startEmulator } from "./emulator.js";

const emulator = await startEmulator();
const api = new Api(emulator.address);
after(() => (api.close(), emulator.stop()));

const letters = await api.table({ splits: ["c", "e"] });
await letters.fill(["a", "b", "b\0", "c", "d", "e", "\xff"]);

const range = (bounds) => Object.fromEntries(Object.entries(bounds).map(([name, key]) => [name, bytes(key)]));
const within = (bounds) => ({ rows: { rowRanges: [range(bounds)] } });
const chain = (...filters) => ({ chain: { filters } });
const pass = { passAllFilter: true };

test("each kind of bound keeps its meaning, and an empty one is none", async () => {
  for (const [bounds, keys] of [
    [{ startKeyOpen: "b", endKeyClosed: "c" }, ["b\0", "c"]],
    [{ startKeyClosed: "b", endKeyOpen: "c" }, ["b", "b\0"]],
    [{ startKeyClosed: "b", endKeyClosed: "b" }, ["b"]],
    [{ startKeyOpen: "b", endKeyOpen: "b\0" }, []],
    [{ startKeyClosed: "e", endKeyClosed: "" }, ["e", "\xff"]],
    [{ startKeyOpen: "", endKeyOpen: "b" }, ["a"]],
  ]) {
    assert.deepEqual(await letters.keys(within(bounds)), keys, JSON.stringify(bounds));
  }
});

test("a malformed read is refused", async () => {
  for (const fields of [
    within({ startKeyClosed: "b\0", endKeyClosed: "b" }),
    within({ startKeyOpen: "b", endKeyClosed: "b" }),
    within({ startKeyClosed: "b", endKeyOpen: "b" }),
    { rows: { rowKeys: [bytes("")] } },
    { rows: { rowKeys: [bytes("k".repeat(4097))] } },
    { rows: { rowKeys: numbered(140).map((key) => bytes(key.padEnd(4000))) } },
    { rowsLimit: -1 },
    { tableName: "t" },
    { tableName: "projects/tabletop/instances/tabletop/tables/!METADATA" },
  ]) {
    await refused(letters.keys(fields), "INVALID_ARGUMENT");
  }
  await refused(letters.keys({ authorizedViewName: `${letters.name}/authorizedViews/v` }), "UNIMPLEMENTED");
  await refused(new Table(api, `${instance}/tables/absent`).keys(), "NOT_FOUND");

  const none = within({ startKeyOpen: "b", endKeyOpen: "b\0" });
  await refused(new Table(api, `${instance}/tables/absent`).keys(none), "NOT_FOUND");
  await refused(letters.keys({ ...none, filter: { valueRegexFilter: bytes("(") } }), "INVALID_ARGUMENT");
});

test("a reversed read needs its feature flag, and its limit keeps the highest keys", async () => {
  const fields = { reversed: true, rowsLimit: 4, ...within({ endKeyClosed: "e" }) };
  await refused(letters.keys(fields), "UNIMPLEMENTED");
  assert.deepEqual(await letters.keys(fields, features({ reverseScans: true })), ["e", "d", "c", "b\0"]);
});

test("a limit counts the rows that are returned", async () => {
  assert.deepEqual(await letters.keys({ rowsLimit: 2, filter: { rowKeyRegexFilter: bytes("[b-e]") } }), ["b", "c"]);
});

test("each filter reaches the tablet servers as it was meant", async () => {
  const table = await api.table();
  const cells = [
    put("a2", { qualifier: "a", time: 2000 }),
    put("a1", { qualifier: "a" }),
    put("b1", { qualifier: "b" }),
  ];
  await table.mutate("r", ...cells, put("g1", { family: "g" }));
  const columns = (bounds) => ({ columnRangeFilter: { familyName: "f", ...range(bounds) } });
  const onlyG = { familyNameRegexFilter: "g" };
  for (const [filter, values] of [
    [{}, ["a2", "a1", "b1", "g1"]],
    [columns({ startQualifierOpen: "a" }), ["b1"]],
    [columns({ endQualifierOpen: "b" }), ["a2", "a1"]],
    [columns({ startQualifierClosed: "b", endQualifierClosed: "b" }), ["b1"]],
    [{ valueRangeFilter: range({ startValueOpen: "a1", endValueClosed: "b1" }) }, ["a2", "b1"]],
    [{ valueRangeFilter: range({ startValueClosed: "a1", endValueOpen: "b1" }) }, ["a2", "a1"]],
    [{ timestampRangeFilter: { startTimestampMicros: 1001 } }, ["a2"]],
    [{ valueRegexFilter: bytes(".1") }, ["a1", "b1", "g1"]],
    [chain({ columnQualifierRegexFilter: bytes("a|b") }, { cellsPerColumnLimitFilter: 1 }), ["a2", "b1"]],
    [chain({ cellsPerRowOffsetFilter: 2 }, { cellsPerRowLimitFilter: 1 }), ["b1"]],
    [chain(onlyG, { stripValueTransformer: true }), [""]],
    [{ interleave: { filters: [onlyG, onlyG] } }, ["g1", "g1"]],
    [chain(onlyG, { sink: true }, { blockAllFilter: true }), ["g1"]],
    [{ condition: { trueFilter: onlyG } }, ["g1"]],
    [{ condition: { predicateFilter: { blockAllFilter: true }, trueFilter: pass } }, []],
  ]) {
    assert.deepEqual(await table.values(filter), values, JSON.stringify(filter));
  }
  const [labelled] = await table.cells({ filter: { applyLabelTransformer: "seen" } });
  assert.deepEqual(labelled.labels, ["seen"]);
});

test("even an empty table refuses a bad filter", async () => {
  const table = await api.table();
  const nested = (depth) => (depth === 0 ? pass : chain(pass, nested(depth - 1)));
  assert.deepEqual(await table.values(nested(20)), []);
  for (const filter of [
    { passAllFilter: false },
    chain(pass),
    { rowSampleFilter: 1 },
    { cellsPerRowLimitFilter: 0 },
    { valueRegexFilter: bytes("(") },
    { valueRangeFilter: range({ startValueClosed: "v".repeat(20_480) }) },
    nested(21),
  ]) {
    await refused(table.values(filter), "INVALID_ARGUMENT");
  }
  await refused(table.values({ columnRangeFilter: { familyName: "absent" } }), "NOT_FOUND");
  await refused(table.values({ familyNameRegexFilter: "no\\.such" }), "NOT_FOUND", /"no\.such"/);
  for (const pattern of ["no.such", "no\\dsuch"]) {
    assert.deepEqual(await table.values({ familyNameRegexFilter: pattern }), []);
  }
});

test("two samples of rows differ", async () => {
  const table = await api.table();
  await table.fill(numbered(200));
  const sample = () => table.keys({ filter: { rowSampleFilter: 0.5 } });
  assert.notDeepEqual(await sample(), await sample());
});

test("large cells and wide rows come in responses that any client takes", async () => {
  const table = await api.table();
  const large = numbered(900_000).join("");
  const wide = numbered(3000).map((qualifier) => put(qualifier.repeat(200), { qualifier }));
  await table.mutate("large", put(large), put("", { qualifier: "", family: "g", time: 0 }));
  await table.mutate("wide", ...wide);
  const responses = await table.data("ReadRows");
  for (const { chunks } of responses) assert.ok(chunks.reduce((sum, { value }) => sum + value.length, 0) <= 2 ** 20);
  assert.equal(responses[0].chunks[0].valueSize, large.length);
  const [first, empty, ...rest] = merge(responses);
  assert.ok(first.value === large);
  assert.deepEqual(empty, { row: "large", family: "g", qualifier: "", time: 0, value: "", labels: [] });
  assert.deepEqual(
    rest.map((cell) => cell.qualifier),
    numbered(3000),
  );
  assert.ok(rest.every((cell) => cell.value === cell.qualifier.repeat(200)));

  // The filter leaves nothing of the row's later pieces, and the commit must still ride on a cell.
  const early = { filter: { valueRegexFilter: bytes("00[01].*") }, rows: { rowKeys: [bytes("wide")] } };
  assert.equal((await table.cells(early)).length, 2000);
});

test("progress through filtered rows is told only to a client that asks", async () => {
  const told = async (options) => {
    const responses = await letters.data(
      "ReadRows",
      { reversed: true, filter: { rowKeyRegexFilter: bytes("a") } },
      options,
    );
    assert.deepEqual(
      merge(responses).map((cell) => cell.row),
      ["a"],
    );
    return responses.map((response) => `${response.lastScannedRowKey}`).filter(Boolean);
  };
  assert.deepEqual(await told(features({ reverseScans: true })), []);
  assert.deepEqual(await told(features({ reverseScans: true, lastScannedRowResponses: true })), ["e", "c"]);
});

test("statistics come last, even with no rows", async () => {
  for (const [filter, rows] of [
    [pass, 7],
    [{ blockAllFilter: true }, 0],
  ]) {
    const responses = await letters.data("ReadRows", { filter, requestStatsView: "REQUEST_STATS_FULL" });
    assert.deepEqual(
      responses.filter((response) => response.requestStats),
      [responses.at(-1)],
    );
    assert.equal(Number(responses.at(-1).requestStats.fullReadStatsView.readIterationStats.rowsReturnedCount), rows);
  }
});

test("samples are the splits and then the end, of the table or of a range", async () => {
  const keys = (responses) => responses.map((response) => `${response.rowKey}`);
  assert.deepEqual(keys(await letters.data("SampleRowKeys")), ["c", "e", ""]);
  const fromCToX = Buffer.concat([field(1, bytes(letters.name)), field(6, field(1, bytes("c")), field(3, bytes("x")))]);
  assert.deepEqual(keys(await api.stream("SampleRowKeys", fromCToX)), ["e", "x"]);
});

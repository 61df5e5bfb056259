import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Api, aggregate, bigtable, bytes, instance, put, refused } from "./api.js";
import { startEmulator } from "./emulator.js";

const emulator = await startEmulator();
const api = new Api(emulator.address);
after(() => (api.close(), emulator.stop()));

const modify = (table, ...modifications) => table.admin("ModifyColumnFamilies", { modifications });
const familiesOf = async (table) => (await table.admin("GetTable")).toJSON().columnFamilies;
const list = (parent, fields) => api.call("ListTables", { parent, ...fields });
const protect = (table, deletionProtection, paths = ["deletion_protection"]) =>
  api.call("UpdateTable", { table: { name: table.name, deletionProtection }, updateMask: { paths } });

test("no two instances share a table, however alike their names", async () => {
  const places = [
    ["a", "b", "c"],
    ["a", "b", "c.d"],
    ["a", "b.c", "d"],
    ["a.b", "c", "d"],
    ["a_2eb", "c", "d"],
    ["-google.com:é", "c", "d"],
    ["tabletop", "tabletop", "a.b.c"],
    ["tabletop", "tabletop", "c"],
  ];
  const tables = [];
  for (const [project, id, tableId] of places) {
    tables.push(await api.table({ parent: `projects/${project}/instances/${id}`, tableId }));
    await tables.at(-1).mutate("r", put(`${tables.length}`));
  }
  for (const [index, table] of tables.entries()) {
    assert.deepEqual(await table.values(), [`${index + 1}`]);
    const [parent] = table.name.split("/tables/");
    const siblings = tables.map(({ name }) => name).filter((name) => name.startsWith(`${parent}/`));
    assert.deepEqual(
      (await list(parent)).tables.map(({ name }) => name),
      siblings,
    );
  }
});

test("a table's id is checked", async () => {
  await api.table({ tableId: "_a-b.".padEnd(50, "c") });
  for (const tableId of ["", "-a", "a b", "a/b", "a".repeat(51)])
    await refused(api.table({ tableId }), "INVALID_ARGUMENT");
  await refused(api.table({ parent: `projects/${"p".repeat(200)}/instances/i` }), "INVALID_ARGUMENT", /too long/);
  await refused(api.table({ changeStreamConfig: {} }), "UNIMPLEMENTED");
});

test("tables are listed in pages, by name unless a view asks for more", async () => {
  const parent = "projects/p/instances/paged";
  for (const tableId of ["c", "a", "b"]) await api.table({ parent, tableId });
  const first = await list(parent, { pageSize: 2 });
  const second = await list(parent, { pageSize: 2, pageToken: first.nextPageToken, view: "FULL" });
  assert.deepEqual(first.toJSON().tables, [{ name: `${parent}/tables/a` }, { name: `${parent}/tables/b` }]);
  assert.deepEqual(
    second.tables.map((table) => Object.keys(table.columnFamilies).sort()),
    [["f", "g"]],
  );
  assert.deepEqual(second.tables[0].toJSON().clusterStates, { tabletop: { replicationState: "READY" } });
  assert.equal(second.nextPageToken, "");
  await refused(list(parent, { pageSize: -1 }), "INVALID_ARGUMENT");
});

test("families are modified in order, and all or none", async () => {
  const table = await api.table();
  const versions = { maxNumVersions: 2 };
  const gcRule = {
    union: { rules: [versions, { intersection: { rules: [{ maxAge: { seconds: "1", nanos: 5000 } }, versions] } }] },
  };
  await modify(table, { id: "s", create: aggregate("min") }, { id: "s", update: { gcRule } }, { id: "g", drop: true });
  await modify(table, { id: "s", update: { gcRule, valueType: { int64Type: {} } } }); // With no mask, only the rule counts.
  const families = await familiesOf(table);
  assert.deepEqual(Object.keys(families).sort(), ["f", "s"]);
  assert.deepEqual(families.s.gcRule, gcRule);
  assert.deepEqual(families.s.valueType.aggregateType.min, {});

  for (const [modification, code] of [
    [{ id: "f", create: {} }, "ALREADY_EXISTS"],
    [{ id: "g", update: {} }, "NOT_FOUND"],
    [{ id: "g", drop: true }, "NOT_FOUND"],
    [{ id: "f" }, "INVALID_ARGUMENT"],
    [{ id: "f", update: { gcRule: { maxNumVersions: -1 } } }, "INVALID_ARGUMENT"],
    [{ id: "f", update: { gcRule: { maxAge: { nanos: 999_999 } } } }, "INVALID_ARGUMENT"],
    [
      { id: "f", update: { gcRule: { union: { rules: Array(60).fill({ maxAge: { seconds: 1e9 } }) } } } },
      "INVALID_ARGUMENT",
    ],
    [{ id: "s", update: aggregate("max"), updateMask: { paths: ["value_type"] } }, "INVALID_ARGUMENT"],
    [{ id: "h", create: aggregate("hllppUniqueCount") }, "UNIMPLEMENTED"],
  ]) {
    await refused(modify(table, { id: "new", create: {} }, modification), code);
  }
  assert.deepEqual(await familiesOf(table), families);
});

test("rows are dropped by prefix, or all at once", async () => {
  const table = await api.table({ splits: ["a\xff\x01"] });
  await table.fill(["a", "a\xff", "a\xff\xff", "b"]);
  await table.admin("DropRowRange", { rowKeyPrefix: bytes("a\xff") });
  await table.admin("DropRowRange", { deleteAllDataFromTable: false });
  await refused(table.admin("DropRowRange"), "INVALID_ARGUMENT");
  assert.deepEqual(await table.keys(), ["a", "b"]);
  await table.admin("DropRowRange", { deleteAllDataFromTable: true });
  assert.deepEqual(await table.keys(), []);
});

test("a dropped row that its rule had collected stays gone when the rule is lifted", async () => {
  const table = await api.table();
  for (const key of ["dropped", "kept"]) await table.mutate(key, put());
  await modify(table, { id: "f", update: { gcRule: { maxAge: { seconds: 60 } } } });
  while ((await table.keys()).length > 0) await new Promise((resolve) => setTimeout(resolve, 50));
  await table.admin("DropRowRange", { rowKeyPrefix: bytes("d") });
  await modify(table, { id: "f", update: { gcRule: {} } });
  assert.deepEqual(await table.keys(), ["kept"]);
});

test("protection is set by an operation that is done at once", async () => {
  const table = await api.table();
  const operation = await protect(table, true);
  assert.ok(operation.done && bigtable.admin.v2.Table.decode(operation.response.value).deletionProtection);
  await refused(table.admin("DeleteTable"), "FAILED_PRECONDITION");
  await refused(modify(table, { id: "f", drop: true }), "FAILED_PRECONDITION");
  await refused(protect(table, false, []), "INVALID_ARGUMENT");
  await refused(protect(table, false, ["column_families"]), "UNIMPLEMENTED");
  await protect(table, false);
  await table.admin("DeleteTable");
  await refused(table.admin("GetTable"), "NOT_FOUND");
});

test("a consistency token is good for its own table only", async () => {
  const [table, other] = [await api.table(), await api.table()];
  const token = await table.admin("GenerateConsistencyToken");
  assert.ok((await table.admin("CheckConsistency", token)).consistent);
  await refused(other.admin("CheckConsistency", token), "INVALID_ARGUMENT");
});

test("an instance is listed while it has tables, and takes them with it", async () => {
  const [parent, name] = ["projects/shop", "projects/shop/instances/eu"];
  const listed = async () => (await api.call("ListInstances", { parent })).instances.map((found) => found.name);
  assert.ok((await api.call("CreateInstance", { parent, instanceId: "eu" })).done);
  const kept = await api.table({ parent: `${name}rope` });
  await api.table({ parent: name, tableId: "a" });
  const guarded = await api.table({ parent: name, tableId: "b", deletionProtection: true });
  assert.deepEqual(await listed(), [name, `${name}rope`]);
  await refused(api.call("DeleteInstance", { name }), "FAILED_PRECONDITION");
  assert.equal((await list(name)).tables.length, 2);
  await protect(guarded, false);
  await api.call("DeleteInstance", { name });
  assert.deepEqual(await listed(), [kept.name.split("/tables/")[0]]);
});

test("any other method is unimplemented", async () => {
  await refused(api.call("ListBackups", { parent: `${instance}/clusters/c` }), "UNIMPLEMENTED", /ListBackups/);
  await refused(api.call("ExecuteQuery", {}), "UNIMPLEMENTED");
});

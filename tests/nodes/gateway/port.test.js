// Clients that misbehave, beside one that does not.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import http2 from "node:http2";
import net from "node:net";
import { after, afterEach, test } from "node:test";
import { Api, Table, bytes, encode, numbered, pathOf, put, refused } from "./api.js";
import { startEmulator, startEmulatorWithDescriptors } from "./emulator.js";

const emulator = await startEmulator();
const api = new Api(emulator.address);
after(() => (api.close(), emulator.stop()));

const bystander = await api.table();
afterEach(async (t) => {
  await bystander.mutate("r", put(t.name));
  assert.deepEqual(await bystander.values(), [t.name]);
});

function connect(t, options) {
  const session = http2.connect(`http://${emulator.address}`, { maxSessionMemory: 4000, ...options });
  session.on("error", () => {});
  t.after(() => session.destroy());
  return session;
}

/** Starts a call whose request is said to have `length` bytes. */
function begin(session, method, length, headers = {}) {
  const stream = session.request({
    ":method": "POST",
    ":path": pathOf(method),
    "content-type": "application/grpc",
    te: "trailers",
    ...headers,
  });
  const prefix = Buffer.alloc(5);
  prefix.writeUInt32BE(length, 1);
  stream.on("error", () => {}).write(prefix);
  stream.status = new Promise((resolve) => {
    const note = (fields) => "grpc-status" in fields && resolve(Number(fields["grpc-status"]));
    stream.on("response", note).on("trailers", note).on("close", resolve);
  });
  return stream;
}

/** A whole call, whose client takes none of the answer, for its session has no window. */
function stall(session, method, request) {
  return begin(session, method, request.length).end(request);
}
const deaf = { settings: { initialWindowSize: 0 } };

test("garbage on a connection closes it", async () => {
  const [host, port] = emulator.address.split(":");
  for (const start of ["", "GET / HTTP/1.1\r\n", "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"]) {
    const socket = net.connect(Number(port), host).on("error", () => {});
    socket.resume().end(Buffer.concat([bytes(start), randomBytes(100_000)]));
    await new Promise((resolve) => socket.on("close", resolve));
  }
});

test("garbage in a request is an invalid argument", async () => {
  for (const size of [10, 100_000]) await refused(api.call("MutateRow", Buffer.alloc(size, 0xff)), "INVALID_ARGUMENT");
});

test("a request that would swell when parsed is refused before it is", async () => {
  await refused(api.call("MutateRow", Buffer.alloc(6e6, "\x1a\0")), "INVALID_ARGUMENT", /fields/);
});

test("a request past 256 MiB is refused", async (t) => {
  const stream = begin(connect(t), "MutateRow", 257 << 20).resume();
  const piece = Buffer.alloc(1 << 20);
  for (let sent = 0; sent < 257; ++sent) if (!stream.write(piece)) await once(stream, "drain");
  assert.equal(await stream.end().status, 8);
});

test("a flood of unfinished requests is ended, and a slow one beside it is not", async (t) => {
  const request = encode("MutateRow", { tableName: bystander.name, rowKey: bytes("r"), mutations: [put("slow")] });
  const flooder = connect(t);
  const part = Buffer.alloc(40 << 20);
  const flood = numbered(17).map(() => begin(flooder, "MutateRow", 200 << 20).resume());
  const slow = begin(connect(t), "MutateRow", request.length).resume();
  for (const stream of flood) stream.write(part);
  assert.equal(await flood.at(-1).status, 14);
  assert.equal(await slow.end(request).status, 0);
});

test("writers that do not take their answers make way for others", async (t) => {
  // Each takes about 45 MiB to serve, and fails in so many ways that its answer is several messages.
  const entries = numbered(20_000).map(() => ({ rowKey: bytes(""), mutations: [put("v".repeat(2200))] }));
  const request = encode("MutateRows", { tableName: bystander.name, entries });
  const session = connect(t, deaf);
  const stalled = numbered(3).map(() => stall(session, "MutateRows", request));
  assert.equal(await Promise.race(stalled.map((stream) => stream.status)), 14);
  await bystander.mutate("r", put("v".repeat(100_000)));
});

test("reads of a large cell take turns, and those that stall make way", async (t) => {
  const table = await api.table();
  await table.mutate("r", put("v".repeat(20 << 20)));
  const request = encode("ReadRows", { tableName: table.name });
  const session = connect(t, deaf);
  const stalled = numbered(12).map(() => stall(session, "ReadRows", request));
  const reading = table.values();
  assert.equal(await Promise.race(stalled.map((stream) => stream.status)), 14);
  assert.equal((await reading)[0].length, 20 << 20);
  await table.admin("DeleteTable");
});

test("more connections than there are descriptors keep out no client, old or new", async (t) => {
  const cramped = await startEmulatorWithDescriptors(128);
  const [old, fresh] = [new Api(cramped.address), new Api(cramped.address)];
  t.after(() => (old.close(), fresh.close(), cramped.stop()));
  const table = await old.table();
  const [host, port] = cramped.address.split(":");
  const idle = numbered(300).map(() => net.connect(Number(port), host).on("error", () => {}).resume());
  t.after(() => idle.forEach((socket) => socket.destroy()));
  await Promise.all(idle.map((socket) => once(socket, "connect")));
  await new Table(fresh, table.name).mutate("r", put("new"));
  assert.deepEqual(await table.values(), ["new"]);
});

test("a request that never arrives ends at its deadline", async (t) => {
  assert.equal(await begin(connect(t), "MutateRow", 100, { "grpc-timeout": "50m" }).resume().status, 4);
});

test("readers that stall are ended once they hold too much, and the others go on", async (t) => {
  const table = await api.table();
  await table.fill(numbered(4), put("v".repeat(900_000)));
  const request = encode("ReadRows", { tableName: table.name });
  const session = connect(t);
  const stalled = numbered(90).map(() => begin(session, "ReadRows", request.length).end(request));
  assert.equal(await Promise.race(stalled.map((stream) => stream.status)), 14);
  assert.equal((await table.keys()).length, 4);
});

test("a read that is cancelled midway leaves the table readable", async () => {
  const table = await api.table();
  await table.fill(numbered(8), put("v".repeat(900_000)));
  const stream = api.open("ReadRows", { tableName: table.name });
  stream.once("data", () => stream.cancel());
  assert.equal((await once(stream, "error"))[0].code, 1);
  assert.equal((await table.keys()).length, 8);
});

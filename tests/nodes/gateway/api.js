// The API's calls as they are on the wire, with Google's messages, and none of a client's retries or checks.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import protos from "@google-cloud/bigtable/build/protos/protos.js";
import grpc from "@grpc/grpc-js";

export const { bigtable } = protos.google;
export const instance = "projects/p/instances/i";

const services = {
  "google.bigtable.v2.Bigtable": bigtable.v2.Bigtable,
  "google.bigtable.admin.v2.BigtableTableAdmin": bigtable.admin.v2.BigtableTableAdmin,
  "google.bigtable.admin.v2.BigtableInstanceAdmin": bigtable.admin.v2.BigtableInstanceAdmin,
};
const types = { ...protos.google.iam.v1, ...bigtable.admin.v2, ...bigtable.v2 };
const { Operation } = protos.google.longrunning;
const replies = [
  [/IamPolicy$/, types.Policy],
  [/^(UpdateTable|CreateInstance)$/, Operation],
  [/Table$|Families$/, types.Table],
  [/^GetInstance$/, types.Instance],
];

export const bytes = (text) => Buffer.from(text, "latin1");
const same = (buffer) => buffer;
const text = (buffer) => Buffer.from(buffer).toString("latin1");

export function encode(method, fields) {
  const type = types[`${method}Request`];
  return Buffer.from(type.encode(type.fromObject(fields)).finish());
}

/** A short length-delimited field, for what the client's definitions are too old to have. */
export function field(number, ...parts) {
  const body = Buffer.concat(parts);
  return Buffer.concat([Buffer.from([number * 8 + 2, body.length]), body]);
}

export function pathOf(method) {
  const name = method[0].toLowerCase() + method.slice(1);
  return `/${Object.keys(services).find((service) => name in services[service].prototype)}/${method}`;
}

export class Api {
  constructor(address, { authority, token } = {}) {
    const credentials = authority ? grpc.credentials.createSsl(authority) : grpc.credentials.createInsecure();
    this.client = new grpc.Client(address, credentials, {
      "grpc.use_local_subchannel_pool": 1,
      "grpc.enable_http_proxy": 0,
    });
    this.headers = token ? { authorization: `Bearer ${token}` } : {};
  }

  close() {
    this.client.close();
  }

  /** A stream of the encoded replies. `request` is a message's fields, or its bytes. */
  open(method, request, { headers = {}, timeout = 120_000 } = {}) {
    const metadata = new grpc.Metadata();
    for (const [name, value] of Object.entries({ ...this.headers, ...headers })) metadata.set(name, value);
    const body = Buffer.isBuffer(request) ? request : encode(method, request);
    return this.client.makeServerStreamRequest(pathOf(method), same, same, body, metadata, {
      deadline: Date.now() + timeout,
    });
  }

  async stream(method, request, options) {
    const type = types[`${method}Response`] ?? replies.find(([pattern]) => pattern.test(method))?.[1];
    const all = [];
    for await (const reply of this.open(method, request, options)) all.push(type?.decode(reply));
    return all;
  }

  async call(method, request, options) {
    return (await this.stream(method, request, options))[0];
  }

  /** A new table, by default with the families "f" and "g". */
  async table({ parent = instance, tableId = randomUUID(), splits = [], ...table } = {}) {
    const { name } = await this.call("CreateTable", {
      parent,
      tableId,
      table: { columnFamilies: { f: {}, g: {} }, ...table },
      initialSplits: splits.map((key) => ({ key: bytes(key) })),
    });
    return new Table(this, name);
  }
}

export class Table {
  constructor(api, name) {
    Object.assign(this, { api, name });
  }

  data(method, fields, options) {
    return this.api.stream(method, { tableName: this.name, ...fields }, options);
  }

  admin(method, fields) {
    return this.api.call(method, { name: this.name, resource: this.name, ...fields });
  }

  mutate(key, ...mutations) {
    return this.data("MutateRow", { rowKey: bytes(key), mutations });
  }

  /** The name of each entry's status. */
  async bulk(entries, options) {
    const statuses = (await this.data("MutateRows", { entries }, options)).flatMap((reply) => reply.entries);
    assert.deepEqual(
      statuses.map(({ index }) => Number(index)),
      [...entries.keys()],
    );
    return statuses.map(({ status }) => grpc.status[status.code]);
  }

  async fill(keys, ...mutations) {
    const entries = keys.map((key) => ({ rowKey: bytes(key), mutations: mutations.length ? mutations : [put()] }));
    assert.deepEqual(new Set(await this.bulk(entries)), new Set(["OK"]));
  }

  async cells(fields, options) {
    return merge(await this.data("ReadRows", fields, options));
  }

  async keys(fields, options) {
    return [...new Set((await this.cells(fields, options)).map((cell) => cell.row))];
  }

  async values(filter) {
    return (await this.cells({ filter })).map((cell) => cell.value);
  }
}

/** The cells of a stream of responses, which must keep the rules for chunks. */
export function merge(responses) {
  const committed = [];
  let row = [];
  let cut = false;
  for (const chunk of responses.flatMap((response) => response.chunks)) {
    if (chunk.resetRow) {
      assert.ok(row.length > 0, "a reset outside a row");
      [row, cut] = [[], false];
      continue;
    }
    const last = row.at(-1);
    assert.equal(chunk.rowKey.length > 0, !last, "a key on each row's first chunk, and on no other");
    if (cut) {
      assert.ok(!chunk.familyName && !chunk.qualifier && Number(chunk.timestampMicros) === 0);
      last.value += text(chunk.value);
    } else {
      row.push({
        row: last?.row ?? text(chunk.rowKey),
        family: chunk.familyName?.value ?? last.family,
        qualifier: chunk.familyName || chunk.qualifier ? text(chunk.qualifier.value) : last.qualifier,
        time: Number(chunk.timestampMicros),
        value: text(chunk.value),
        labels: chunk.labels,
      });
    }
    cut = chunk.valueSize > 0;
    if (chunk.commitRow) {
      assert.ok(!cut, "a commit inside a cell");
      for (const cell of row.splice(0)) committed.push(cell);
    }
  }
  assert.equal(row.length, 0, "the stream ends inside a row");
  return committed;
}

export const put = (value = "v", { family = "f", qualifier = "q", time = 1000 } = {}) => ({
  setCell: { familyName: family, columnQualifier: bytes(qualifier), timestampMicros: time, value: bytes(value) },
});

export const fold = (kind, familyName, input) => ({
  [kind]: { familyName, columnQualifier: { rawValue: bytes("q") }, timestamp: { rawTimestampMicros: 1000 }, input },
});

export const aggregate = (kind) => ({ valueType: { aggregateType: { inputType: { int64Type: {} }, [kind]: {} } } });

export const counter = (value) => Number(bytes(value).readBigInt64BE());

export const numbered = (count) => Array.from({ length: count }, (_, n) => `${n}`.padStart(6, "0"));

/** Options for a call whose client has these features. */
export const features = (flags) => ({
  headers: { "bigtable-features": Buffer.from(types.FeatureFlags.encode(flags).finish()).toString("base64url") },
});

/** Expects the call to fail with the status of that name. */
export async function refused(call, code, message = /./) {
  await assert.rejects(call, (error) => {
    assert.equal(grpc.status[error.code], code, error.message);
    assert.match(error.message, message);
    return true;
  });
}

// One table of one cell a row, through plain gRPC: nothing is retried behind the history's back, and a call costs little.
import { createRequire } from "node:module";

const require = createRequire(createRequire(import.meta.url).resolve("@google-cloud/bigtable"));
const grpc = require("@grpc/grpc-js");
const { v2, admin } = require("../protos/protos.js").google.bigtable;

export const { Reader } = require("protobufjs");
export const { status: Code } = grpc;

const parent = "projects/p/instances/i";
const tableName = `${parent}/tables/t`;
const asItIs = (bytes) => bytes;

// Every write has the same timestamp, so the last to take effect wins.
const storing = (value) => [
  { setCell: { familyName: "f", columnQualifier: Buffer.from("c"), timestampMicros: 1000, value: Buffer.from(value) } },
];

/** A MutateRows request for pairs of key and value. */
export function encodeBatch(rows) {
  const entries = rows.map(([key, value]) => ({ rowKey: Buffer.from(key), mutations: storing(value) }));
  return v2.MutateRowsRequest.encode({ tableName, entries }).finish();
}

export class Gateway {
  /** `authority` is the PEM of the cluster's authority, for TLS. */
  constructor(address, { token, authority } = {}) {
    this.headers = token ? { authorization: `Bearer ${token}` } : {};
    const credentials = authority ? grpc.credentials.createSsl(authority) : grpc.credentials.createInsecure();
    this.client = new grpc.Client(address, credentials, {
      "grpc.enable_http_proxy": 0,
      "grpc.enable_retries": 0,
      "grpc.initial_reconnect_backoff_ms": 200,
      "grpc.max_reconnect_backoff_ms": 500,
    });
  }

  close() {
    this.client.close();
  }

  async createTable(splits = []) {
    const table = { columnFamilies: { f: { gcRule: { maxNumVersions: 1 } } } };
    const initialSplits = splits.map((key) => ({ key: Buffer.from(key) }));
    const request = admin.v2.CreateTableRequest.encode({ parent, tableId: "t", table, initialSplits }).finish();
    await this.#call("admin.v2.BigtableTableAdmin/CreateTable", request, 120_000);
  }

  async write(row, value, timeout) {
    const request = { tableName, rowKey: Buffer.from(row), mutations: storing(value) };
    await this.#call("v2.Bigtable/MutateRow", v2.MutateRowRequest.encode(request).finish(), timeout);
  }

  /** Gives whether the row held `expected`. */
  async compareAndSet(row, expected, value, timeout) {
    const request = v2.CheckAndMutateRowRequest.encode({
      tableName,
      rowKey: Buffer.from(row),
      predicateFilter: { valueRangeFilter: { startValueClosed: Buffer.from(expected), endValueClosed: Buffer.from(expected) } },
      trueMutations: storing(value),
    });
    const reply = await this.#call("v2.Bigtable/CheckAndMutateRow", request.finish(), timeout);
    return v2.CheckAndMutateRowResponse.decode(reply).predicateMatched;
  }

  /** Sends what `encodeBatch` made, and gives how many rows were written. Fails if any was not. */
  async writeBatch(request, timeout) {
    let written = 0;
    for await (const reply of this.#stream("v2.Bigtable/MutateRows", request, timeout)) {
      for (const { status } of v2.MutateRowsResponse.decode(reply).entries) {
        if (status?.code) throw new Error(`${Code[status.code]}: ${status.message}`);
        ++written;
      }
    }
    return written;
  }

  /** The encoded replies to a ReadRows of those keys, or of all rows if there are none. */
  scan(keys, timeout) {
    const request = { tableName, rows: { rowKeys: keys.map((key) => Buffer.from(key)) } };
    return this.#stream("v2.Bigtable/ReadRows", v2.ReadRowsRequest.encode(request).finish(), timeout);
  }

  /** Likewise, as a map from key to value. */
  async read(keys, timeout) {
    const rows = new Map();
    let key;
    for await (const reply of this.scan(keys, timeout)) {
      for (const chunk of v2.ReadRowsResponse.decode(reply).chunks) {
        if (chunk.rowKey.length > 0) key = chunk.rowKey.toString();
        rows.set(key, (rows.get(key) ?? "") + chunk.value.toString());
      }
    }
    return rows;
  }

  #call(method, request, timeout) {
    return new Promise((resolve, reject) => {
      const settle = (error, reply) => (error ? reject(error) : resolve(reply));
      this.client.makeUnaryRequest(...this.#arguments(method, request, timeout), settle);
    });
  }

  #stream(method, request, timeout) {
    return this.client.makeServerStreamRequest(...this.#arguments(method, request, timeout));
  }

  #arguments(method, request, timeout) {
    const metadata = new grpc.Metadata({ waitForReady: true });
    for (const [name, value] of Object.entries(this.headers)) metadata.set(name, value);
    return [`/google.bigtable.${method}`, asItIs, asItIs, request, metadata, { deadline: Date.now() + timeout }];
  }
}

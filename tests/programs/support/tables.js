// Tables of one cell a row, through Google's generated clients. The cluster knows table "t" as "p.i.t".
import { createRequire } from "node:module";

// Google's clients would otherwise look for credentials and a metadata server.
process.env.NO_GCE_CHECK = "true";
process.env.METADATA_SERVER_DETECTION = "none";
const require = createRequire(import.meta.url);
const { v2 } = require("@google-cloud/bigtable");
const { grpc } = createRequire(require.resolve("@google-cloud/bigtable"))("google-gax");

const instance = "projects/p/instances/i";
const nameOf = (table) => `${instance}/tables/${table}`;

/** `count` rows, as an object from key to value. */
export const someRows = (prefix, count, value = "value") =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`${prefix}${`${n}`.padStart(5, "0")}`, `${value} ${n}`]));

export class Tables {
  /** `authority` is the PEM of the cluster's authority, for TLS. */
  constructor(port, { token, authority } = {}) {
    const options = () => ({
      servicePath: authority ? "localhost" : "127.0.0.1",
      port,
      projectId: "p",
      sslCreds: authority ? grpc.credentials.createSsl(authority) : grpc.credentials.createInsecure(),
      "grpc.enable_http_proxy": 0,
      "grpc.use_local_subchannel_pool": 1,
    });
    this.data = new v2.BigtableClient(options());
    this.admin = new v2.BigtableTableAdminClient(options());
    this.call = () => ({
      timeout: 120_000,
      retryRequestOptions: { retries: 0, noResponseRetries: 0 },
      otherArgs: { headers: token ? { authorization: `Bearer ${token}` } : {} },
    });
  }

  /** Gives what `work` makes of a new client, and closes that. */
  static async use(port, options, work) {
    const tables = new Tables(port, options);
    try {
      return await work(tables);
    } finally {
      await Promise.all([tables.data.close(), tables.admin.close()]);
    }
  }

  async create(table, { families = ["f"], splits = [] } = {}) {
    const columnFamilies = Object.fromEntries(families.map((family) => [family, { gcRule: { maxNumVersions: 1 } }]));
    const initialSplits = splits.map((key) => ({ key: Buffer.from(key) }));
    await this.admin.createTable(
      { parent: instance, tableId: table, table: { columnFamilies }, initialSplits },
      this.call(),
    );
  }

  /** Writes each of `rows`, and deletes those whose value is null. */
  async write(table, rows, familyName = "f") {
    const mutationOf = (value) =>
      value === null
        ? { deleteFromRow: {} }
        : {
            setCell: { familyName, columnQualifier: Buffer.from("c"), timestampMicros: -1, value: Buffer.from(value) },
          };
    const entries = Object.entries(rows).map(([key, value]) => ({
      rowKey: Buffer.from(key),
      mutations: [mutationOf(value)],
    }));
    for (const response of await collect(this.data.mutateRows({ tableName: nameOf(table), entries }, this.call()))) {
      const failed = response.entries.find((entry) => entry.status?.code);
      if (failed) throw Object.assign(new Error(failed.status.message), { code: failed.status.code });
    }
  }

  async read(table) {
    const rows = {};
    let key;
    for (const response of await collect(this.data.readRows({ tableName: nameOf(table) }, this.call()))) {
      for (const chunk of response.chunks) {
        if (chunk.rowKey.length > 0) rows[(key = chunk.rowKey.toString())] = "";
        rows[key] += chunk.value.toString();
      }
    }
    return rows;
  }
}

function collect(stream) {
  const items = [];
  return new Promise((resolve, reject) => {
    stream
      .on("data", (item) => items.push(item))
      .on("error", reject)
      .on("end", () => resolve(items));
  });
}

// Messages in a few words, and the grounds on which each is tied to an operation (../follower.h).
import { reword } from "./events.js";
import { counted, plain, quote } from "./format.js";

/** @type {Record<string, {why: string, inferred?: boolean}>} */
export const TIES = {
  call: { why: "It has the call id of a request above." },
  row: { why: "The client sent it, and it names the operation's row." },
  mutation: { why: "It holds the id that the client gave this mutation, or the record that it appended." },
  client: { why: "The client sent it during the operation, and makes only one call at a time." },
  turn: {
    why: "Its sender had one of these requests in hand, and sent it as soon as the last message came.",
    inferred: true,
  },
  meanwhile: { why: "Its sender had this mutation in hand, and needed a new chunk for its log.", inferred: true },
};

const CODES = `ok, cancelled, unknown, invalid argument, deadline exceeded, not found, already exists, denied, busy,
  failed precondition, aborted, out of range, unimplemented, internal, unavailable, data loss`.split(/,\s+/);
const VERDICTS = ["synced from here on", "refused: the writer is fenced", "failed", "no answer down the chain"];

/** @param {any[]} items Abridged, so perhaps ending in "... (12 in all)". */
const total = (items) => Number(/^\.\.\. \((\d+)/.exec(items.at(-1))?.[1] ?? items.length);

/** @param {any} tablet */
const location = ({ owner, claimed }) => (claimed ? `on ${owner.address.split(":")[0]}` : "without a server");

/**
 * For each method, words for its request and for its reply.
 * @type {Record<string, ((fields: any) => string)[]>}
 */
const GISTS = {
  "tablet.ReadRow": [
    (f) => `read ${quote(f.row)}`,
    (f) =>
      ["no such row", f.cells[0] && `value ${quote(f.cells[0].value.slice(0, 16))}`][f.cells.length] ??
      counted(total(f.cells), "cell"),
  ],
  "tablet.Mutate": [(f) => `mutate ${quote(f.change.row)}`, (f) => (f.result.matched ? "done" : "done: no match")],
  "tablet.Batch": [(f) => `mutate ${counted(total(f.mutations), "row")}`, (f) => counted(total(f.outcomes), "outcome")],
  "tablet.Scan": [
    (f) =>
      ["", "ask the root for METADATA's server", "ask METADATA for the row's server"][f.table] ??
      `scan from ${quote(f.ranges[0].start)}`,
    (f) => (f.tablets ? `the tablet is ${location(f.tablets[0])}` : counted(total(f.rows), "row")),
  ],
  "tablet.LogSlice": [() => "fetch a tablet's part of a log", () => "log records, for replay"],
  "files.AppendToChunk": [
    (f) => `append ${f.records ? `${counted(total(f.records), "log record")} ` : ""}to chunk ${f.chunk}`,
    (f) => VERDICTS[f.verdict],
  ],
  "files.ReadChunk": [(f) => `read ${counted(f.length, "byte")} of chunk ${f.chunk}`, () => "the chunk's bytes"],
  "files.MakeEdit": [
    ({ edit }) => `${"writer" in edit ? "create" : "change"} ${plain(edit.path ?? edit.from ?? edit.paths[0])}`,
    (f) => (f.chunk.id ? `done; its last chunk is ${f.chunk.id}` : "done"),
  ],
  "files.FindPrimary": [() => "who is the file's primary?", (f) => `${f.chain[0].address}, of chunk ${f.id}`],
  "files.AppendRecord": [(f) => `append the record to chunk ${f.chunk}`, (f) => VERDICTS[f.verdict]],
  "files.ReadTail": [(f) => `how much of chunk ${f.chunk} is acknowledged?`, (f) => counted(f.length, "byte")],
  "files.AddChunk": [(f) => `seal chunk ${f.place.chunk}, and give me another`, (f) => `write to chunk ${f.id}`],
  "files.LocateFile": [(f) => `where is ${plain(f.path) || "the file"}?`, (f) => counted(total(f.extents), "chunk")],
  "lock.ReadNode": [(f) => `read ${plain(f.path)}`, (f) => (f.view.node ? "its contents" : "no such file")],
  "lock.Perform": [
    (f) => `change ${f.operation.path ? plain(f.operation.path) : `through handle ${f.operation.handle}`}`,
  ],
  "paxos.Envelope": [
    ({ message: { body } }) => (body.entries ? `accept ${total(body.entries)} more for the log` : "Paxos"),
  ],
  "paxos.FindLeader": [() => "do you lead?", (f) => `I do, under ballot ${f.ballot}`],
};

/** @param {import("./data.js").Message} message */
export function gist({ method, kind, fields }) {
  if (kind === "error") return reword((f) => `${CODES[f.code]}: ${plain(f.message.trim())}`, fields) ?? "refused";
  const answer = kind === "reply";
  return reword(GISTS[method]?.[Number(answer)], fields) ?? (answer ? "done" : method);
}

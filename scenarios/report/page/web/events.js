// Events as sentences, each with the process that told of it as its subject. An unknown one is shown as it is.
import { counted, plain, quote, rows } from "./format.js";

/** @typedef {Record<string, (fields: any) => string>} Sentences */

/** @param {string | number} id */
const tablet = (id) => `tablet ${String(id).length > 8 ? `${String(id).slice(0, 4)}…` : id}`;
/** @param {{table: number, tablet: string}} fields */
const tabletOf = (fields) =>
  ["", "the root tablet", `METADATA's ${tablet(fields.tablet)}`][fields.table] ?? tablet(fields.tablet);
/** @param {{server: number, level: number}} log */
const log = ({ server, level }) => `the ${["root", "METADATA", "commit"][level]} log of session ${server}`;

/** @type {Sentences} */
const NOTABLE = {
  "process.started": () => "starts",
  "process.ended": (f) => `ends: ${plain(f.reason)}`,
  "fault.file-damaged": (f) => `The file ${plain(f.file)} of ${plain(f.process)} is silently damaged: ${f.manner}`,
  "fault.budget-exceeded": (f) => `The faults pass the fault budget: ${plain(f.reason)}`,
  "workload.wrong-answer": (f) => `gets a wrong answer: ${plain(f.detail)}`,
  "paxos.election-started": (f) => `stands for election in the ${f.group} group, under ballot ${f.ballot}`,
  "paxos.leader-elected": (f) => `leads the ${f.group} group, under ballot ${f.ballot}`,
  "paxos.leader-stepped-down": (f) => `steps down as leader: ${plain(f.reason)}`,
  "paxos.replica-recovered": (f) => `reads its disk: it has ballot ${f.promised}, and a log up to slot ${f.last_slot}`,
  "paxos.identity-abandoned": (f) => `gives up its vote: ${plain(f.reason)}`,
  "paxos.membership-changed": (f) => `changes the members of the ${f.group} group, in slot ${f.slot}`,
  "lock.jeopardy-began": (f) => `lets the lease of session ${f.session} run out, and must serve nothing`,
  "lock.session-abandoned": (f) => `gives up session ${f.session}: ${plain(f.reason)}`,
  "lock.session-ended": (f) => `${f.expired ? "expires" : "closes"} session ${f.session}, and frees its locks`,
  "lock.lock-acquired": (f) => `takes the lock ${quote(f.path)} for session ${f.session}`,
  "lock.lock-released": (f) => `lets go of the lock ${quote(f.path)}`,
  "paxos.voter-retired": (f) => `moves a vote of the ${f.group} group to another replica`,
  "master.elected": () => "becomes the master",
  "master.server-lost": (f) => `sees that ${f.server.address} (session ${f.server.id}) has lost its lock`,
  "master.fence-started": (f) => `starts to fence ${log(f.log)}`,
  "master.log-fenced": (f) => `has fenced ${log(f.log)}, which is final at ${counted(f.segments, "segment")}`,
  "master.tablet-assigned": (f) => `gives ${tabletOf(f)} to ${f.owner.address}, in epoch ${f.epoch}`,
  "master.move-started": (f) => `asks ${f.from.address} to unload ${tablet(f.tablet)}`,
  "master.tablets-merged": (f) => `merges ${tablet(f.left)} into ${tablet(f.tablet)}, which now has ${rows(f.range)}`,
  "master.tablet-retired": (f) => `retires ${tablet(f.tablet)}`,
  "tablet.recovery-started": (f) => `starts to replay logs for ${tabletOf(f)}`,
  "tablet.serving": (f) =>
    `serves ${tabletOf(f)}${f.table > 2 ? `, with ${rows(f.range)}` : ""}, having replayed ` +
    (f.recovered ? counted(f.replayed, "log record") : "no log"),
  "tablet.stopped": (f) => `stops serving ${tabletOf(f)}`,
  "tablet.load-failed": (f) => `cannot load ${tabletOf(f)}: ${plain(f.reason)}`,
  "tablet.split": (f) => `splits ${tablet(f.tablet)} at ${quote(f.key)}; the lower half is ${tablet(f.left)}`,
  "files.replica-corrupt": (f) => `finds only ${f.intact} of the ${f.expected} bytes of chunk ${f.chunk} intact`,
};

/**
 * The latest of each says how far something had got.
 * @type {Sentences}
 */
const PROGRESS = {
  "paxos.slot-acknowledged": (f) => `tells the leader of ballot ${f.ballot} that its log is durable to slot ${f.slot}`,
  "lock.lease-held": (f) =>
    `has the lease of session ${f.session} renewed, for ${f.remaining.replace(/(\.\d\d)\d+/, "$1")}`,
  "workload.lock-held": (f) => `believes that it holds the lock ${quote(f.lock)}, with sequencer ${f.generation}`,
  probe: (f) => `takes the rare path ${f.probe}`,
  "catalog.descriptor-stored": (f) => `records version ${f.version} of ${tablet(f.tablet)}, in epoch ${f.epoch}`,
  "tablet.flushed": (f) => `flushes the memtable of ${tablet(f.tablet)} to ${plain(f.path)}`,
  "tablet.compacted": (f) =>
    `compacts ${f.major ? "all" : "some"} of the SSTables of ${tablet(f.tablet)} into ${plain(f.path)}`,
  "files.file-removed": (f) => `removes ${plain(f.path)}`,
};

/** @type {Sentences} */
const ROUTINE = {
  "paxos.slot-applied": (f) => `applies slot ${f.slot} of the ${f.group} group`,
  "paxos.voter-stored": () => "has a voter's whole state on its disk",
  "lock.session-opened": (f) => `opens session ${f.session}`,
  "lock.lock-granted": (f) => `grants the lock ${quote(f.path)} to session ${f.session}`,
  "workload.lock-let-go": (f) => `no longer believes that it holds the lock ${quote(f.lock)}`,
  "lock.lock-freed": (f) => `frees the lock ${quote(f.path)} of session ${f.session}`,
  "master.merge-started": (f) => `starts to merge ${tablet(f.left)} into ${tablet(f.tablet)}`,
  "master.merge-prepared": (f) => `holds ${tablet(f.left)} for the merge`,
  "tablet.server-started": (f) => `is ready for tablets, as session ${f.server}`,
  "tablet.segment-sorted": (f) => `reads segment ${f.segment} of ${log(f.log)}`,
  "tablet.load-reported": () => "reports its load to the master",
  "tablet.flush-started": (f) => `starts to flush ${tablet(f.tablet)}`,
  "tablet.compaction-started": (f) => `starts to compact ${tablet(f.tablet)}`,
  "tablet.split-started": (f) => `starts to split ${tablet(f.tablet)}`,
  "tablet.horizon-advanced": (f) => `advances the age horizon of ${tablet(f.tablet)}`,
  "tablet.log-rolled": (f) => `moves ${log(f.log)} on to segment ${f.segment}`,
  "files.file-created": (f) => `creates ${plain(f.path)}`,
  "files.file-sealed": (f) => `seals ${plain(f.path)} at ${counted(f.size, "byte")}`,
  "files.chunk-opened": (f) =>
    `opens chunk ${f.chunk} of ${plain(f.path)} on ` +
    f.replicas.map((/** @type {{address: string}} */ replica) => replica.address.split(":")[0]).join(", "),
  "files.chunk-sealed": (f) =>
    `seals chunk ${f.chunk} at ${counted(f.contents.length, "byte")}, under version ${f.contents.version}`,
  "files.append-synced": (f) => `syncs chunk ${f.chunk} to byte ${f.length}`,
  "files.file-copied": (f) => `snapshots ${plain(f.original)} as ${plain(f.path)}`,
  "files.file-renamed": (f) => `renames ${plain(f.from)} to ${plain(f.to)}`,
  "files.file-deleted": (f) => `moves ${plain(f.path)} to the trash`,
  "files.file-purged": (f) => `purges ${plain(f.path)} from the trash`,
  "files.lease-taken": (f) => `becomes the primary of chunk ${f.chunk}`,
  "files.repair-started": (f) =>
    `counts ${f.copies} of ${f.wanted} copies of chunk ${f.chunk}, and orders one on ${f.to}`,
  "files.chunk-repaired": (f) => `has had chunk ${f.chunk} copied to ${f.to}`,
  "files.replica-trimmed": (f) => `orders the copy of chunk ${f.chunk} on ${f.from} deleted`,
  "files.chunkserver-dead": (f) => `gives up on ${f.address}`,
  "files.chunkserver-back": (f) => `hears from ${f.address} again`,
  "files.disk-admitted": () => "takes up an empty disk",
};

/**
 * @param {string} event
 * @param {boolean} latest Whether it is the last of its kind.
 */
export const isRoutine = (event, latest) =>
  Object.hasOwn(ROUTINE, event) || (Object.hasOwn(PROGRESS, event) && !latest);

/** @param {import("./data.js").Happening} happening */
export function narrate({ event, fields }) {
  const words = NOTABLE[event] ?? PROGRESS[event] ?? ROUTINE[event];
  return reword(words, fields) ?? `${event} ${quote(JSON.parse(fields))}`;
}

/**
 * Null if there are no words for it, or abridging has taken fields that they need.
 * @param {((fields: any) => string) | undefined} words
 * @param {string} fields
 */
export function reword(words, fields) {
  try {
    const parsed = JSON.parse(fields);
    // What was too large to decode or to abridge has only its bytes, or nothing.
    if (words?.length && Object.keys(parsed).every((name) => name === "bytes")) return null;
    return words?.(parsed) ?? null;
  } catch {
    return null;
  }
}

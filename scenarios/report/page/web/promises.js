// What each check holds the cluster to, and how that usually comes to be broken.

/** @type {Map<string, [promise: string, hint: string]>} */
const PROMISES = new Map(
  Object.entries({
    "paxos-agreement": [
      "The replicas of a Paxos group agree on every entry",
      "Look for two leaders whose majorities did not overlap, or a voter that forgot a promise.",
    ],
    "paxos-memory": [
      "A Paxos replica never forgets what it has acknowledged",
      "A majority counts only if each vote in it outlasts a restart. Look at what became of this replica's disk.",
    ],
    "one-lock-holder": [
      "A lock has one holder, and stays with it until its lease runs out",
      "The holder acts unasked while its lease lasts. Look at who ended the session, and by which clock.",
    ],
    "lock-exclusion": [
      "No two clients believe at once that they hold the same lock",
      "Each trusts its own clock for its lease. Look at the clocks, and at when the cell ended the first one's session.",
    ],
    records: [
      "Every reader of a file gets each acknowledged record once, in the same order",
      "Look at the chunk that was open when its primary failed, and at the length at which it was sealed.",
    ],
    "replica-durability": [
      "Bytes that a replica acknowledges survive a power cut",
      "Look for a sync that failed or was skipped before the acknowledgement.",
    ],
    "replicas-agree": [
      "The replicas of a sealed chunk hold the same bytes",
      "Look for an append that was tried again with other bytes, or a copy made from a damaged replica.",
    ],
    fencing: [
      "A server that has been replaced can change nothing",
      "A paused or cut-off server does not know that it was replaced. Look at what it did after the fence.",
    ],
    "one-server-per-row": [
      "A row has one server at a time",
      "A time-out does not show that the old server has let go. Look at why the master gave the tablet to another.",
    ],
    "referenced-files": [
      "No file is deleted while a tablet or a snapshot needs it",
      "Look at when the file was removed, and at what the collector could see just then.",
    ],
    answers: [
      "Every answer is whole, and holds only what was written",
      "Look at the flushes, compactions and moves between the row's last write and the read.",
    ],
    linearizability: [
      "A row's operations take effect once each, in an order that respects real time",
      "Look for a write that was lost in a fail-over or applied twice on a retry, or a read from a stale server.",
    ],
    recovery: [
      "Once faults stop, every row is served again",
      "Look at the last thing that happened to the tablet: that is the step at which recovery is stuck.",
    ],
    durability: [
      "An acknowledged write is never lost",
      "Follow the write into its log, and look for a replay or a flush that left it out.",
    ],
    liveness: [
      "While enough of the cluster is well, no row stays out of reach",
      "Look at the last thing that happened to the tablet: that is the step at which recovery is stuck.",
    ],
    elections: [
      "A healthy leader with a healthy majority keeps its office",
      "Each needless election stops the service. Look at the links of the replica that stood.",
    ],
    directory: [
      "Tables and snapshots exist just when they should",
      "Look for a master that died part of the way through a change.",
    ],
    "metadata-tiling": [
      "A table's tablets cover every key, with no gap or overlap",
      "Look for a split or a merge that was cut short and never finished.",
    ],
    membership: [
      "Every seat of each Paxos group regains a voter",
      "Look at why the leader did not admit the replica again.",
    ],
    spread: [
      "Each chunk regains its copies, spread over racks and PDUs",
      "Look at which copies the master counted as good when it repaired or trimmed the chunk.",
    ],
    convergence: [
      "Two sites come to hold the same rows, with every change that their rule keeps",
      "Look for a change that one site applied twice or dropped, or a tombstone that went before it was settled.",
    ],
    garbage: ["Files that nothing needs are deleted in time", "Look at what kept the collector from the file."],
    expectations: ["The run stays within the bounds that its scenario sets", "The outages below show where time went."],
    steps: ["Each step of the scenario gives the answer that is written beside it", ""],
    probes: ["The scenario still reaches the rare paths that it is kept for", ""],
    boot: ["The cluster starts to serve", ""],
    "read-back": ["Once faults stop, operations make progress", ""],
  }),
);

/** @param {string} check */
export function promiseOf(check) {
  const [promise, hint] = PROMISES.get(check) ?? [`The check “${check}” holds`, ""];
  return { promise, hint, known: PROMISES.has(check) };
}

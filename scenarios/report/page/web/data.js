// What the page is told. ../data.h explains each field. Times are microseconds since power-on.

/**
 * @template State
 * @typedef {{from: number, until: number, state: State}} Span
 */
/**
 * @template State
 * @typedef {{grain: number, spans: Span<State>[]}} Track
 */
/**
 * @typedef {{number: number, kind: string, target: string, machines: number[], victims: string, held: string[]}} Fault
 * @typedef {{machine: number, process: string}} Seat
 * @typedef {{racks: number[][], seats: Record<string, number[]>, faults: Track<Fault>, down: Track<Seat>,
 *   leaders: Track<Seat>}} Floor
 * @typedef {{table: number, start: string, end: string, low: number, high: number, machine: number}} Stay
 * @typedef {{id: number, name: string, ranks: number}} Table
 * @typedef {{machine: number, level: string, unloaded: boolean, finished: boolean, tablets: number, replayed: number,
 *   marks: number[]}} Recovery
 * @typedef {{id: number, path: string, open: boolean, usable: number[], unusable: number[]}} WeakChunk
 * @typedef {{at: number, process: string, event: string, fields: string}} Happening
 * @typedef {{sent: number, arrived: number[], from: string, to: string, kind: string, method: string, call: string,
 *   bytes: number, fields: string, tie: string}} Message
 * @typedef {{client: number, process: string, sheltered: boolean, kind: string, purpose: string, row: string,
 *   value: string, expected: string, result: string, matched: boolean, start: number, end: number, outcome: string,
 *   error: string, flaw: string, reasons: string[], messages: Message[], omitted: number, omitted_at: number,
 *   notes: Happening[]}} Operation
 * @typedef {{fault: Span<Fault>, machine: number, direct: boolean, role: string}} Suspect
 * @typedef {{operation: number, named: boolean, culprit: boolean}} Exhibit
 * @typedef {{check: string, at: number | null, subjects: string[], suspects: Suspect[], exhibits: Exhibit[],
 *   chain: Happening[], thinned: boolean}} Evidence
 * @typedef {{name: string, passed: boolean, detail: string}} Check
 * @typedef {{description: string, bug: string, seed: string, digest: string, replay: string, scenario: string,
 *   has_tables: boolean, has_files: boolean, serving: number, lifted: number, end: number, ok: number, failed: number,
 *   unknown: number, p50: number, p99: number, availability: number, longest_outage: number, strikes: number,
 *   budget_breach: string, repeated: boolean, checks: Check[], counters: Record<string, number>,
 *   fault_kinds: Record<string, string>}} Summary
 * @typedef {{summary: Summary, floor: Floor, tables: Track<Table>, stays: Track<Stay>,
 *   chunk_counts: Track<{by_copies: number[]}>, weak_chunks: Track<WeakChunk>,
 *   plots: {width: number, columns: Record<string, number[]>}, reactions: Span<string>[], disruptions: Span<number>[],
 *   recoveries: Recovery[], operations: Operation[], evidence: Evidence[]}} Data
 */

/** @type {Data} */
export const data = JSON.parse(document.getElementById("data")?.textContent ?? "");

/** The PDU of each of the cluster's machines. */
export const pduOf = data.floor.racks.flatMap((racks, pdu) => racks.flatMap((size) => Array(size).fill(pdu)));

/**
 * The states in force at `time`, or at the last time before it at which the track is exact.
 * @template State
 * @param {Track<State>} track
 * @param {number} time
 */
export function statesAt(track, time) {
  const exact = track.grain === 0 ? time : time - (time % track.grain);
  return track.spans.filter((span) => span.from <= exact && exact < span.until).map((span) => span.state);
}

/**
 * @param {Fault} fault
 * @returns {Generator<number>}
 */
export function* machinesOf(fault) {
  for (let run = 0; run < fault.machines.length; run += 2) {
    for (let machine = fault.machines[run]; machine <= fault.machines[run + 1]; machine++) yield machine;
  }
}

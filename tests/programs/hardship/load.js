// Clients that contend for a few rows, which shows a stale read, and write others only once, which shows a lost write.
import assert from "node:assert/strict";
import { randomBytes, randomInt } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { History } from "./history.js";
import { patiently } from "./trial.js";

/** Every key begins with one of these. Split the table at each but the first. */
export const RANGES = ["a", "b", "c", "d", "e"];

/** Settings under which this little load flushes, compacts, splits and rolls logs all the time. */
export const CHURN = { memtable_size: "8KiB", tablet_split_size: "64KiB", log_segment_size: "64KiB" };

const CLIENTS = 10;
const MEAN_PAUSE = 100;

export const pick = (items) => items[randomInt(items.length)];
const newValue = () => randomBytes(75).toString("base64");
const newRow = (range) => `${range}/${randomBytes(8).toString("hex")}`;

export class Load {
  history = new History();
  #seen = new Map();
  #stopping = false;
  #clients;

  /** Starts the clients. Each keeps to one of `gateways`, even while that is cut off. */
  constructor(gateways) {
    this.#clients = Array.from({ length: CLIENTS }, (_, n) => this.#run({ id: n + 1, gateway: gateways[n % gateways.length] }));
  }

  /** Waits until each of `gateways` has taken a new write in every range. Gives how many seconds that took. */
  async served(gateways) {
    const start = Date.now();
    const probe = (gateway, range) =>
      patiently(async () => assert.ifError((await this.history.write({ id: 0, gateway }, newRow(range), newValue())).error));
    await Promise.all(gateways.flatMap((gateway) => RANGES.map((range) => probe(gateway, range))));
    return (Date.now() - start) / 1000;
  }

  async stop() {
    this.#stopping = true;
    await Promise.all(this.#clients);
  }

  async #run(client) {
    for (; !this.#stopping; await sleep(randomInt(2 * MEAN_PAUSE))) {
      const range = pick(RANGES);
      const shared = `${range}/shared`;
      const { row, value, outcome, matched } = await pick([
        () => this.history.read(client, shared),
        () => this.history.write(client, shared, newValue()),
        () => this.history.compareAndSet(client, shared, this.#seen.get(shared) ?? newValue(), newValue()),
        () => this.history.write(client, newRow(range), newValue()),
      ])();
      if (row === shared && outcome === "ok" && matched !== false) this.#seen.set(row, value);
    }
  }
}

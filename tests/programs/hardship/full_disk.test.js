import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { rmSync, statfsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { succeed } from "../daemon/helpers.js";
import { Daemon, run, scratchDirectory } from "../support/cluster.js";
import { Gateway } from "./gateway.js";
import { History } from "./history.js";
import { full, isolatedTest, patiently } from "./trial.js";

const MiB = 1 << 20;
const DISK = 256 * MiB;
const RESERVE = 64 * MiB; // What writers leave free on a small disk.
const ROW = MiB / 16;
const TRIES = 4;
const SETTINGS = full ? [] : ["log_stall_limit=2s", "file_patience=2s"];
const LONG_ENOUGH = full ? 100_000 : 4000;
const SAYS_FULL = /disks? (is|are) full|no space left/i;

/** `tabletopd up` on a disk of its own, which it shares with a file of ballast. */
class SmallCluster {
  history = new History({ timeout: 3000 });
  #disk = scratchDirectory();
  #dir = join(this.#disk, "cluster");
  #ballast = join(this.#disk, "ballast");
  #client;
  #port;
  #up;

  static async create(t, port) {
    const cluster = new SmallCluster();
    cluster.#port = port;
    cluster.#client = { id: 1, gateway: new Gateway(`127.0.0.1:${port}`) };
    execFileSync("mount", ["-t", "tmpfs", "-o", `size=${DISK}`, "small", cluster.#disk]);
    cluster.#start();
    t.after(async () => {
      cluster.#client.gateway.close();
      await cluster.#up.stop("SIGKILL");
      execFileSync("umount", ["--lazy", cluster.#disk]);
    });
    await cluster.#client.gateway.createTable();
    return cluster;
  }

  /** Takes all of the disk but that many bytes, and again if the cluster has freed some meanwhile. */
  leaveFree(bytes, tries = TRIES) {
    assert(tries > 0, "the disk would not fill");
    const excess = () => statfsSync(this.#disk).bavail * statfsSync(this.#disk).bsize - bytes;
    const appending = ["bs=1M", "iflag=count_bytes", "oflag=append", "conv=notrunc"];
    spawnSync("dd", ["if=/dev/zero", `of=${this.#ballast}`, ...appending, `count=${excess()}`]);
    if (excess() >= MiB) this.leaveFree(bytes, tries - 1);
  }

  /** Writes a new row of that size, and gives the error, if any. */
  async write(bytes) {
    const value = randomBytes((bytes * 3) / 4).toString("base64");
    return (await this.history.write(this.#client, `row${this.history.operations.length}`, value)).error;
  }

  /** Writes until it is told that the disk is full, or has failed too often for a stall. Gives the last error. */
  async writeUntilRefused() {
    for (let rows = 0, failures = 0; rows < DISK / ROW; ++rows) {
      const error = await this.write(ROW);
      failures = error ? failures + 1 : 0;
      if (failures === TRIES || (error && SAYS_FULL.test(error))) return error;
    }
    assert.fail("it took more than the disk can hold");
  }

  /** Reads the first row, and gives the last error if no try succeeds. */
  async read(tries = TRIES) {
    const { error } = await this.history.read(this.#client, "row0");
    return error && tries > 1 ? this.read(tries - 1) : error;
  }

  status() {
    return run("status", "--dir", this.#dir);
  }

  /** Kills `up`, and gives a new one time to try. That need not serve without room, but must stay and wait for it. */
  async restart() {
    await this.#up.stop("SIGKILL");
    this.#start();
    await sleep(full ? 20_000 : 2000);
    assert.equal(this.#up.child.exitCode, null, this.#up.stderr);
  }

  /** Frees the ballast's space, and checks that all is then well. */
  async recover(t) {
    rmSync(this.#ballast);
    const start = Date.now();
    await patiently(async () => assert.ifError(await this.write(ROW)));
    t.diagnostic(`writes were taken ${(Date.now() - start) / 1000} s after space returned`);
    await this.history.readBack(this.#client.gateway);
    t.diagnostic(this.history.judge());
    await patiently(() => succeed("status", "--dir", this.#dir));
    await succeed("fsck", "--dir", this.#dir);
  }

  #start() {
    const overrides = SETTINGS.flatMap((setting) => ["--set", `settings.${setting}`]);
    this.#up = new Daemon(["up", "--dir", this.#dir, "--port", `${this.#port}`, ...overrides]);
  }
}

isolatedTest("a full disk", { concurrency: true }, async (t) => {
  execFileSync("ip", ["link", "set", "lo", "up"]);

  const trial = (filler, room, port) =>
    t.test(`filled by ${filler}`, { concurrency: false }, async (t) => {
      const cluster = await SmallCluster.create(t, port);
      for (let row = 0; row < 20; ++row) await patiently(async () => assert.ifError(await cluster.write(1000)));

      cluster.leaveFree(room);
      const refusal = await cluster.writeUntilRefused();
      await t.test("writes are told so", () => assert.match(refusal, SAYS_FULL));
      await t.test("status says so", () => patiently(async () => assert.match((await cluster.status()).stdout, /is full/)));
      await t.test("reads go on, for longer than any server's patience", async () => {
        for (const end = Date.now() + LONG_ENOUGH; Date.now() < end; await sleep(500)) assert.ifError(await cluster.read());
      });
      await t.test("it recovers when space returns", (t) => cluster.recover(t));

      cluster.leaveFree(room);
      await cluster.writeUntilRefused();
      await cluster.restart();
      await t.test("it recovers after a restart while full", (t) => cluster.recover(t));
    });
  // Both mostly wait, so they run side by side.
  await Promise.all([trial("the cluster's own writes", RESERVE + 8 * MiB, 8086), trial("another program", 0, 8087)]);
});

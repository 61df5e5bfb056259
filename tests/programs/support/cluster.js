// Runs `tabletopd` for black-box tests.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const tabletopd = join(process.env.TABLETOP_BIN ?? "build/bin", "tabletopd");

/** A new directory, which is removed when the test process ends. */
export function scratchDirectory() {
  scratch ??= mkdtempSync(join(tmpdir(), "tabletopd-"));
  return mkdtempSync(join(scratch, "d"));
}

let scratch;
const running = new Set();
process.on("exit", () => {
  for (const child of running) child.kill("SIGKILL");
  if (scratch) rmSync(scratch, { recursive: true, force: true, maxRetries: 10 });
});

/** One run of `tabletopd`. `exited` gives its {status, signal, stdout, stderr}. */
export class Daemon {
  stdout = "";
  stderr = "";

  constructor(args, input = "") {
    this.child = spawn(tabletopd, args);
    running.add(this.child);
    this.child.stdin.on("error", () => {}).end(input);
    this.child.stdout.setEncoding("utf8").on("data", (text) => (this.stdout += text));
    this.child.stderr.setEncoding("utf8").on("data", (text) => (this.stderr += text));
    this.exited = once(this.child, "close").then(([status, signal]) => {
      running.delete(this.child);
      return { status, signal, stdout: this.stdout, stderr: this.stderr };
    });
  }

  /** Waits until standard output matches, and gives the match. Fails if the process ends first. */
  async printed(pattern) {
    let ended = false;
    while (!pattern.test(this.stdout)) {
      if (ended) throw new Error(`tabletopd ended before it printed ${pattern}: ${this.stderr}`);
      ended = await Promise.race([once(this.child.stdout, "data").then(() => false), this.exited.then(() => true)]);
    }
    return this.stdout.match(pattern);
  }

  stop(signal = "SIGTERM") {
    this.child.kill(signal);
    return this.exited;
  }
}

/** Runs one command to its end, and gives its {status, stdout, stderr}. */
export const run = (...args) => new Daemon(args).exited;

/**
 * Starts `tabletopd up` on a free port, and waits until it serves. The result is a Daemon that also has `dir`, `port`
 * and `address`, which is the value for BIGTABLE_EMULATOR_HOST. End it with `await cluster.stop()`.
 *
 * `settings` are those of a cluster file, such as {memtable_size: "16KiB"}.
 */
export async function startCluster({ dir = scratchDirectory(), port = 0, settings = {} } = {}) {
  const overrides = Object.entries(settings).flatMap(([key, value]) => ["--set", `settings.${key}=${value}`]);
  const cluster = new Daemon(["up", "--dir", dir, "--port", `${port}`, ...overrides]);
  const [, address, taken] = await cluster.printed(/BIGTABLE_EMULATOR_HOST=(\S+:(\d+))\n/);
  return Object.assign(cluster, { dir, address, port: Number(taken) });
}

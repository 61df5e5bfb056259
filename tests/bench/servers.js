// The servers of the Cloud Bigtable API that the benchmarks measure, on loopback.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, readdirSync, realpathSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Api } from "../nodes/gateway/api.js";

/** The path of Google's emulator: CBTEMULATOR, or where gcloud keeps it. Undefined if it is absent. */
export function findGoogleEmulator() {
  const gclouds = process.env.PATH.split(delimiter).map((directory) => join(directory, "gcloud"));
  const sdks = gclouds.filter(existsSync).map((gcloud) => dirname(dirname(realpathSync(gcloud))));
  sdks.push("/usr/lib/google-cloud-sdk");
  const usual = sdks.map((sdk) => join(sdk, "platform/bigtable-emulator/cbtemulator"));
  return (process.env.CBTEMULATOR ? [process.env.CBTEMULATOR] : usual).find(existsSync);
}

export const emulatorCommand = (program) => [program, "-host", "127.0.0.1", "-port", "0"];

export const clusterCommand = (bin, scratch) => [
  join(bin, "tabletopd"),
  ...["up", "--port", "0", "--dir", mkdtempSync(join(scratch, "cluster-"))],
];

// A thread may end while it is being looked at.
function readProc(path) {
  try {
    return readFileSync(`/proc/${path}`, "utf8");
  } catch {
    return "";
  }
}

const threadsOf = (pid) => readdirSync(`/proc/${pid}/task`).map((thread) => `${pid}/task/${thread}`);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

// The scheduler's count is exact, but forgets threads that have ended. The process's own is in ticks of 10 ms.
function cpuSecondsOf(pid) {
  const [user, system] = readProc(`${pid}/stat`).split(") ").at(-1).split(" ").slice(11, 13).map(Number);
  const nanoseconds = sum(threadsOf(pid).map((thread) => Number(readProc(`${thread}/schedstat`).split(" ")[0])));
  return Math.max((user + system) / 100, nanoseconds / 1e9);
}

class Server {
  constructor(child, address) {
    Object.assign(this, { child, api: new Api(address) });
  }

  pids() {
    const parentOf = (pid) => Number(readProc(`${pid}/stat`).split(") ").at(-1).split(" ")[1]);
    const all = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
    return [this.child.pid, ...all.filter((pid) => parentOf(pid) === this.child.pid)];
  }

  /** The CPU time of all its processes during `work`, and during the flushes and collections that follow it. */
  async cpuSecondsFor(work) {
    const pids = this.pids();
    const used = () => sum(pids.map(cpuSecondsOf));
    const start = used();
    await work();
    for (let end = used(); ; ) {
      await sleep(300);
      const now = used();
      if (now - end < 0.005) return end - start;
      end = now;
    }
  }

  cpuSeconds() {
    return sum(this.pids().map(cpuSecondsOf));
  }
}

/** Starts a server, gives what `work` makes of it once it serves, and stops it. */
export async function withServer([program, ...args], work) {
  const child = spawn(program, args, { stdio: ["ignore", "pipe", "pipe"] });
  const closed = once(child, "close");
  let printed = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (printed += text));
  let server;
  try {
    const address = () => printed.match(/(?:running on |HOST=)(127\.0\.0\.1:\d+)\n/)?.[1];
    while (!address()) {
      if (await Promise.race([once(child.stdout, "data").then(() => false), closed])) {
        throw new Error(`${program} did not start: ${printed}`);
      }
    }
    return await work((server = new Server(child, address())));
  } finally {
    server?.api.close();
    child.kill();
    await closed;
  }
}

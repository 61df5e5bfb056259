import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { run, startCluster } from "../support/cluster.js";
import { Tables } from "../support/tables.js";

export const UNAUTHENTICATED = { code: 16 };
export const PERMISSION_DENIED = { code: 7 };

/** Runs a command that must succeed, and gives its standard output. */
export async function succeed(...args) {
  const { status, stdout, stderr } = await run(...args);
  assert.equal(status, 0, `tabletopd ${args.join(" ")}\n${stdout}${stderr}`);
  return stdout;
}

/** Runs a command that must end with `status`, and say something that matches. */
export async function fail(status, pattern, ...args) {
  const result = await run(...args);
  assert.match(result.stdout + result.stderr, pattern);
  assert.equal(result.status, status, result.stderr);
}

/** Tries until `attempt` does not throw, and gives what it gave. */
export async function eventually(attempt) {
  for (const deadline = Date.now() + 120_000; ; await sleep(50)) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** Waits until `status` finds no problem, and gives its JSON. */
export const healthy = (...cluster) =>
  eventually(async () => JSON.parse(await succeed("status", "--json", ...cluster)));

/** Gives what `work` makes of a running cluster and a client of it, and stops the cluster. */
export async function withCluster(options, work) {
  const cluster = await startCluster(options);
  try {
    return await Tables.use(cluster.port, {}, (tables) => work(cluster, tables));
  } finally {
    await cluster.stop();
  }
}

/** A daemon's children, as a map from "m1/lock" to a process id. */
export function childrenOf({ child: { pid } }) {
  const ids = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").split(" ").filter(Boolean);
  return new Map(
    ids.map((id) => {
      const words = readFileSync(`/proc/${id}/cmdline`, "utf8").split("\0");
      return [`${words[words.indexOf("--machine") + 1]}/${words[words.indexOf("--role") + 1]}`, Number(id)];
    }),
  );
}

export function isRunning(pid) {
  try {
    return !/^State:\s+Z/m.test(readFileSync(`/proc/${pid}/status`, "utf8"));
  } catch {
    return false;
  }
}

/** `path` and everything below it. */
export const walk = (path) => [
  path,
  ...(statSync(path).isDirectory() ? readdirSync(path).flatMap((name) => walk(join(path, name))) : []),
];

/** Changes if anything in the directory does. */
export const fingerprint = (directory) =>
  walk(directory).map((path) => {
    const facts = statSync(path);
    return [path, facts.mode, facts.mtimeMs, facts.isFile() && readFileSync(path, "hex")];
  });

/** A server that holds a port on loopback. Close it when done. */
export async function occupy(port = 0) {
  const server = createServer().listen(port, "127.0.0.1");
  await once(server, "listening");
  return server;
}

/** The first of 128 ports that are free, and lie below those of `tabletopd up` and of outgoing connections. */
export function freePorts() {
  return eventually(async () => {
    const first = 2048 + 128 * Math.floor(Math.random() * 60);
    for (let port = first; port < first + 128; ++port) (await occupy(port)).close();
    return first;
  });
}

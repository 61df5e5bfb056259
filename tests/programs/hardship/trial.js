// What the hardship tests share. Each has a short form, and a full one for TABLETOP_FULL=1.
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

export const full = process.env.TABLETOP_FULL === "1";

/** Tries until `attempt` does not throw, and gives what it gave. It is patient enough for the default settings. */
export async function patiently(attempt) {
  for (const deadline = Date.now() + 180_000; ; await sleep(500)) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** A subtest that those after it depend on: if it fails, so does the whole test, at once. */
export async function step(t, name, work) {
  let passed = false;
  await t.test(name, async (subtest) => {
    await work(subtest);
    passed = true;
  });
  if (!passed) throw new Error(`stopped at "${name}"`);
}

const UNSHARE = ["unshare", "--map-root-user", "--net", "--mount", "--pid", "--mount-proc", "--kill-child"];

/**
 * The only test of its file, which is run again as root of new namespaces. There it has no way out to any network, and
 * its mounts, links and processes end with it.
 */
export function isolatedTest(name, ...rest) {
  if (process.env.TABLETOP_ISOLATED) return test(name, ...rest);
  const isolate = (command, options) => spawnSync("setpriv", ["--pdeathsig", "KILL", ...UNSHARE, ...command], options);
  const probe = isolate(["true"]);
  if (probe.status !== 0) return test(name, { skip: `it needs user namespaces: ${probe.error ?? probe.stderr}` });
  const env = { ...process.env, TABLETOP_ISOLATED: "1", PATH: `${process.env.PATH}:/usr/sbin:/sbin` };
  process.exit(isolate([process.execPath, ...process.execArgv, process.argv[1]], { env, stdio: "inherit" }).status ?? 1);
}

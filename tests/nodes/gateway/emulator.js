// Runs `tabletop-emulator` for the tests.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";

export const program = join(process.env.TABLETOP_BIN ?? "build/bin", "tabletop-emulator");

/** Starts one, and waits until it listens. `log()` gives its standard error so far. */
export const startEmulator = (...args) => attend(spawn(program, ["-port", "0", ...args]));

export const startEmulatorWithDescriptors = (most) =>
  attend(spawn("sh", ["-c", `ulimit -n ${most} && exec "$0" -port 0`, program]));

async function attend(child) {
  process.on("exit", () => child.kill("SIGKILL"));
  const closed = once(child, "close");
  let log = "";
  child.stderr.on("data", (text) => (log += text));
  const [greeting] = await Promise.race([once(child.stdout, "data"), closed]);
  const address = `${greeting}`.match(/BIGTABLE_EMULATOR_HOST=(\S+)/)?.[1];
  if (!address) throw new Error(`tabletop-emulator did not start: ${log}`);
  return {
    address,
    greeting: `${greeting}`,
    pid: child.pid,
    log: () => log,
    async logged(pattern) {
      while (!pattern.test(log)) await once(child.stderr, "data");
    },
    async stop() {
      child.kill();
      return (await closed)[0];
    },
  };
}

import { execFile } from "node:child_process";
import { promisify } from "node:util";

// Runs a program to its end. Its CPU time includes that of its threads and children.
export async function timed(program, args, { input, ...options } = {}) {
  const running = promisify(execFile)("/usr/bin/time", ["--format=%U %S %M %e", program, ...args], {
    maxBuffer: 2 ** 30,
    ...options,
  });
  running.child.stdin.end(input);
  const { stdout, stderr } = await running;
  const [user, system, kibibytes, wallSeconds] = stderr.trimEnd().split("\n").at(-1).split(" ").map(Number);
  return { stdout, stderr, cpuSeconds: user + system, peakMebibytes: kibibytes / 1024, wallSeconds };
}

// Times `tabletop ARGS --json`. A failed check is an error.
export async function simulate(bin, ...args) {
  const run = await timed(`${bin}/tabletop`, [...args, "--json"]);
  return { ...run, result: JSON.parse(run.stdout) };
}

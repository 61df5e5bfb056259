import { simulate } from "../support.js";

export const about = "Whole runs on 24 machines, and the random sweep, with every check on";

const RUNS = 3;

async function median(bin, ...args) {
  const runs = [];
  while (runs.length < RUNS) runs.push(await simulate(bin, ...args));
  return runs.sort((a, b) => a.cpuSeconds - b.cpuSeconds)[RUNS >> 1];
}

export async function* measure({ bin, quick }) {
  const busy = await median(bin, "run", "steady", "--set", `duration=${quick ? "200ms" : "10s"}`);
  const idle = await median(bin, "run", "steady", "--set", "workload.0.rate=10", "--set", `duration=${quick ? "1m" : "2h"}`);
  const sweep = (jobs) => simulate(bin, "sweep", "--seeds", `1..${quick ? 2 : 300}`, "--jobs", jobs);
  const [one, two] = [await sweep("1"), await sweep("2")];
  const { seeds, operations, faults } = one.result;
  yield {
    title: "The simulator",
    columns: ["what", "figure", "target"],
    rows: [
      ["`steady`: operations per CPU s", busy.result.operations.ok / busy.cpuSeconds, 100_000],
      ["`steady`: messages per CPU s", busy.result.messages / busy.cpuSeconds, 500_000],
      ["`steady`: peak MiB", busy.peakMebibytes, ""],
      ["at 10 operations a second: simulated s per CPU s", idle.result.simulated_seconds / idle.cpuSeconds, 3000],
      ["random sweep: seeds per CPU hour", (3600 * seeds) / one.cpuSeconds, 15_000],
      ["random sweep: operations a seed", operations / seeds, ""],
      ["random sweep: strikes of faults a seed", faults / seeds, ""],
      ["random sweep: two jobs over one, in wall time", one.wallSeconds / two.wallSeconds, 1.8],
    ],
  };
}

import { simulate, timed } from "../support.js";

export const about = "Whole runs on 24 machines, and the random sweep, with every check on";

const RUNS = 5;
const VOPR_TICK_SECONDS = 0.01;

async function median(bin, ...args) {
  const runs = [];
  while (runs.length < RUNS) runs.push(await simulate(bin, ...args));
  return runs.sort((a, b) => a.cpuSeconds - b.cpuSeconds)[RUNS >> 1];
}

// TigerBeetle's simulator, in its default mode. It must have been built to print its summary of messages.
async function measureVopr(program, seeds) {
  const total = { messages: 0, simulated: 0, cpu: 0 };
  for (let seed = 1; seed <= seeds; ++seed) {
    const { stderr, cpuSeconds } = await timed(program, [`${seed}`]);
    total.messages += Number(stderr.match(/^total +(\d+)/m)[1]);
    total.simulated += Number(stderr.match(/PASSED \((\d+) ticks/)[1]) * VOPR_TICK_SECONDS;
    total.cpu += cpuSeconds;
  }
  const { messages, simulated, cpu } = total;
  return { messages: messages / cpu, simulated: simulated / cpu, seeds: (3600 * seeds) / cpu };
}

export async function* measure({ bin, quick }) {
  const steady = (...overrides) => median(bin, "run", "steady", ...overrides.flatMap((each) => ["--set", each]));
  const sweep = (jobs) => simulate(bin, "sweep", "--seeds", `1..${quick ? 2 : 300}`, "--jobs", jobs);
  const busy = await steady(`duration=${quick ? "200ms" : "10s"}`);
  const idle = await steady("workload.0.rate=10", `duration=${quick ? "1m" : "2h"}`);
  const peer = process.env.VOPR ? await measureVopr(process.env.VOPR, quick ? 1 : 12) : {};
  const [one, two] = [await sweep("1"), await sweep("2")];
  const { seeds, operations, faults } = one.result;
  const row = (what, figure, theirs) => [what, figure, theirs ?? "", theirs ? figure / theirs : ""];
  const simulated = idle.result.simulated_seconds;
  yield {
    title: "The simulator",
    columns: ["what", "Tabletop", "TigerBeetle", "ratio"],
    rows: [
      row("`steady`: operations per CPU s", busy.result.operations.ok / busy.cpuSeconds),
      row("`steady`: messages per CPU s", busy.result.messages / busy.cpuSeconds, peer.messages),
      row("`steady`: peak MiB", busy.peakMebibytes),
      row("at 10 operations a second: simulated s per CPU s", simulated / idle.cpuSeconds, peer.simulated),
      row("random sweep: seeds per CPU hour", (3600 * seeds) / one.cpuSeconds, peer.seeds),
      row("random sweep: operations a seed", operations / seeds),
      row("random sweep: strikes of faults a seed", faults / seeds),
      row("random sweep: two jobs over one, in wall time", one.wallSeconds / two.wallSeconds),
    ],
  };
}

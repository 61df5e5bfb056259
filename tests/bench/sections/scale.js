import { simulate } from "../support.js";

export const about = "What a simulated day of 2,000 machines costs, and a PDU's loss among 10,000";

const set = (overrides) => Object.entries(overrides).flatMap(([key, value]) => ["--set", `${key}=${value}`]);

export async function* measure({ bin, quick }) {
  const small = quick ? set({ "cluster.machines_per_rack": 2 }) : [];
  const hours = quick ? 1 : 4;
  const startUp = await simulate(bin, "run", "first-year", ...small, ...set({ duration: "1s" }));
  const year = await simulate(bin, "run", "first-year", ...small, ...set({ duration: `${hours}h` }));
  const days = (year.result.simulated_seconds - startUp.result.simulated_seconds) / 86_400;
  yield {
    title: `first-year: ${hours} simulated h, less start-up, scaled to a day`,
    columns: ["machines", "CPU s a day", "messages a day", "peak MiB"],
    rows: [
      [
        year.result.machines,
        (year.cpuSeconds - startUp.cpuSeconds) / days,
        Math.round((year.result.messages - startUp.result.messages) / days),
        year.peakMebibytes,
      ],
    ],
  };

  const few = { "cluster.racks_per_pdu": 1, "workload.0.rate": 50, "workload.0.rows": 500, "workload.0.tablets": 250 };
  const fewer = quick ? set({ ...few, "expect.min_tablet_recoveries": 1 }) : [];
  const { result, cpuSeconds, peakMebibytes } = await simulate(bin, "run", "ten-thousand", ...fewer);
  yield {
    title: "ten-thousand: boot, the loss of a PDU, and recovery",
    columns: ["machines", "CPU s", "peak MiB", "longest outage, simulated s"],
    rows: [[result.machines, cpuSeconds, peakMebibytes, result.longest_outage_seconds]],
  };
}

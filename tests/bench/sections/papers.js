// The Bigtable and GFS papers' measurements beside the simulator's. docs/papers.md gives the method.
import { simulate } from "../support.js";

export const about = "Bigtable's Figure 6 and GFS's micro-benchmarks, on the hardware of their day";

const MB = 1e6;
const MIB = 2 ** 20;

// Values a second for each tablet server, by the number of servers. `rows` is for each tablet.
const SERVERS = [1, 50, 250, 500];
const FIGURE_6 = [
  { what: "random reads", scenario: "bigtable-random-reads", rows: 128, paper: [1212, 593, 479, 241] },
  { what: "random reads, in memory", scenario: "bigtable-memory-reads", rows: 64, paper: [10811, 8511, 8000, 6250] },
  { what: "random writes", scenario: "bigtable-random-writes", rows: 2048, paper: [8850, 3745, 3425, 2000] },
  { what: "sequential reads", scenario: "bigtable-sequential-reads", rows: 512, paper: [4425, 2463, 2625, 2469] },
  { what: "sequential writes", scenario: "bigtable-sequential-writes", rows: 2048, paper: [8547, 3623, 2451, 1905] },
  { what: "scans", scenario: "bigtable-scans", rows: 512, paper: [15385, 10526, 9524, 7843] },
];

// MB/s over all clients, by the number of clients.
const CLIENTS = [1, 16];
const FIGURE_3 = [
  { what: "reads", scenario: "gfs-reads", bytes: 4 * MIB, paper: [10, 94] },
  { what: "writes", scenario: "gfs-writes", bytes: MIB, paper: [6.3, 35] },
  { what: "appends to one file", scenario: "gfs-appends", bytes: MIB / 4, paper: [6.0, 4.8] },
];

// The paper's cluster B, and gfs-repair's.
const PAPER_REPAIR = { streams: 91, bytes: 600e9, minutes: 23.2, endangeredBytes: (266 * 660e9) / 16000 };
const OUR_REPAIR = { streams: 5, chunkBytes: MIB };

async function run(bin, scenario, keys) {
  const overrides = Object.entries(keys).flatMap(([key, value]) => ["--set", `${key}=${value}`]);
  const { result, cpuSeconds, peakMebibytes } = await simulate(bin, "run", scenario, ...overrides);
  console.error(`${[scenario, ...overrides].join(" ")}: ${cpuSeconds.toFixed(1)} CPU s, ${peakMebibytes | 0} MiB`);
  return result;
}

const number = (value) => value.toLocaleString("en-US", { maximumSignificantDigits: 3 });
const beside = (ours, paper) => `${number(ours)} / ${paper.toLocaleString("en-US")} (${(ours / paper).toFixed(2)})`;

// A row for each benchmark, and a column for each size of which `measureOne` gives our figure.
async function compare(benchmarks, sizes, measureOne) {
  const rows = [];
  for (const benchmark of benchmarks) {
    const row = [benchmark.what];
    for (const [column, size] of sizes.entries()) {
      row.push(beside(await measureOne(benchmark, size), benchmark.paper[column]));
    }
    rows.push(row);
  }
  return rows;
}

async function bigtable(bin, sizes) {
  const rows = await compare(FIGURE_6, sizes, async (benchmark, servers) => {
    // The root and METADATA take two servers. One that had two of the table's tablets would hold up every client.
    const tablets = Math.max(1, servers - 2);
    const { figures } = await run(bin, benchmark.scenario, {
      "cluster.tablet_servers": servers,
      "workload.0.clients": servers,
      "workload.0.tablets": tablets,
      "workload.0.rows": tablets * benchmark.rows,
    });
    return figures.throughput / servers;
  });
  const title = "Bigtable: values a second for each tablet server, Tabletop / paper (ratio)";
  return { title, columns: ["tablet servers", ...sizes], rows };
}

async function gfs(bin, sizes) {
  const rows = await compare(FIGURE_3, sizes, async (benchmark, clients) => {
    const { figures } = await run(bin, benchmark.scenario, { "workload.0.clients": clients });
    return (figures.throughput * benchmark.bytes) / MB;
  });
  return { title: "GFS: MB/s over all clients, Tabletop / paper (ratio)", columns: ["clients", ...sizes], rows };
}

// What carries over from a small cluster is the rate of each stream of copies.
async function repair(bin) {
  const rate = (bytes, seconds) => (bytes / seconds / OUR_REPAIR.streams) * PAPER_REPAIR.streams;
  const one = await run(bin, "gfs-repair", {});
  const two = await run(bin, "gfs-repair", { "fault.0.target": '["machine:10", "machine:11"]' });
  const repairRate = rate(one.counters.repair_bytes, one.figures.repair_time);
  const rescueRate = rate(two.figures.rescues * OUR_REPAIR.chunkBytes, two.figures.rescue_time);
  return {
    title: "GFS: minutes of repair, scaled to the paper's cluster, Tabletop / paper (ratio)",
    columns: ["chunkservers killed", "until", "minutes"],
    rows: [
      [1, "every chunk is restored", beside(PAPER_REPAIR.bytes / repairRate / 60, PAPER_REPAIR.minutes)],
      [2, "no chunk has only one copy", beside(PAPER_REPAIR.endangeredBytes / rescueRate / 60, 2)],
    ],
  };
}

export async function* measure({ bin, quick }) {
  yield await bigtable(bin, quick ? SERVERS.slice(0, 1) : SERVERS);
  yield await gfs(bin, quick ? CLIENTS.slice(0, 1) : CLIENTS);
  if (!quick) yield await repair(bin);
}

import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { timed } from "../support.js";

export const about = "Spark's writes and reads of a real cluster, at two sizes";

export async function* measure({ bin, scratch, quick }) {
  const environment = join(bin, "../python/bin");
  if (!existsSync(environment)) return console.error("spark: skipped; `./dev python` installs what it needs");

  const script = fileURLToPath(new URL("../../programs/spark/measure.py", import.meta.url));
  const { stdout } = await timed(join(environment, "python"), [script, ...(quick ? ["1000"] : ["100000", "1000000"])], {
    env: { ...process.env, TABLETOP_BIN: bin, TMPDIR: scratch, NO_GCE_CHECK: "true" },
  });
  const jobs = stdout.trim().split("\n").map(JSON.parse);
  yield {
    title: "Spark, with one cell of 100 bytes in a row",
    columns: ["job", "rows", "seconds", "connector's CPU s", "Spark's CPU s", "cluster's CPU s"],
    rows: jobs.map(({ job, rows, wall, python, java, tabletopd }) => [job, rows, wall, python, java, tabletopd]),
  };
}

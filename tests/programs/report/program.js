// Runs `tabletop` in a folder that is removed when the test process ends.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const program = resolve(process.env.TABLETOP_BIN ?? "build/bin", "tabletop");
export const folder = mkdtempSync(join(tmpdir(), "tabletop-report-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));

/** Gives {status, stdout, stderr}. The text has a character for each byte. */
export function tabletop(...args) {
  return spawnSync(program, args, { cwd: folder, encoding: "latin1", maxBuffer: 1 << 26 });
}

/** Writes a file there, and gives its name. */
export function write(name, text) {
  writeFileSync(join(folder, name), text);
  return name;
}

/** A tablet server loses power, and its rows are served again within the run. */
export const lostServer = write(
  "lost-server.toml",
  `duration = "3s"
   cluster = {racks = [[2], [2], [2]]}
   settings = {session_lease = "1s"}
   workload = [{kind = "register", clients = 4, rate = 60, rows = 10, tablets = 2}]
   fault = [{kind = "power-loss", target = "role:busiest-tablet", at = "500ms"}]`,
);

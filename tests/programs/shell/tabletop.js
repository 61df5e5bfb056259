import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";

export const repository = path.resolve(path.dirname(fileURLToPath(import.meta.url)), "../../..");
export const program = path.join(process.env.TABLETOP_BIN, "tabletop");

export function tabletop(words, options = {}) {
  return spawnSync(program, words, { encoding: "utf8", timeout: 300_000, maxBuffer: 1 << 28, ...options });
}

// A folder that is removed after the test.
export function inFreshFolder(t) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "tabletop-shell-"));
  t.after(() => fs.rmSync(folder, { recursive: true }));
  return folder;
}

// Keeps a data directory as this release writes it, for all later releases to open:
//
//   TABLETOP_BIN=build/bin node tests/programs/daemon/make_fixture.js tests/programs/daemon/fixtures/0.1.0
import { existsSync } from "node:fs";
import { makeSample } from "./sample.js";

const [directory] = process.argv.slice(2);
if (!directory || existsSync(directory)) {
  console.error("usage: make_fixture.js NEW-DIRECTORY");
  process.exit(2);
}
await makeSample(directory);

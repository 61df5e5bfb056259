import assert from "node:assert/strict";
import { cpSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { scratchDirectory } from "../support/cluster.js";
import { fail, fingerprint, walk } from "./helpers.js";
import { checkSample, makeSample } from "./sample.js";

const fixtures = fileURLToPath(new URL("fixtures", import.meta.url));

function copyOf(directory) {
  const copy = scratchDirectory();
  cpSync(directory, copy, { recursive: true });
  return copy;
}

for (const release of existsSync(fixtures) ? readdirSync(fixtures) : []) {
  test(`a directory that release ${release} wrote opens, with all that it held`, () =>
    checkSample(copyOf(join(fixtures, release))));
}

test("a directory that this release writes", async (t) => {
  const dir = scratchDirectory();
  await makeSample(dir);

  await t.test("is small enough to keep as a fixture", () => {
    const files = walk(dir)
      .map((path) => statSync(path))
      .filter((facts) => facts.isFile());
    assert(files.reduce((sum, facts) => sum + facts.size, 0) < 400 * 1024);
  });

  await t.test("opens as a copy, with all that it held", () => checkSample(copyOf(dir)));

  await t.test("is refused untouched once it says that its format is newer", async () => {
    for (const name of ["FORMAT", "cluster.toml"]) {
      const copy = copyOf(dir);
      const path = join(copy, name);
      writeFileSync(path, readFileSync(path, "utf8").replace("format = 1", "format = 2\nnovelty = true"));
      const before = fingerprint(copy);
      const refusal = new RegExp(`${name}:1: format 2 is newer than this release's, which is 1`);
      await fail(2, refusal, "up", "--dir", copy, "--port", "0");
      await fail(2, refusal, "fsck", "--dir", copy);
      await fail(2, refusal, "node", "--config", join(copy, "cluster.toml"), "--machine", "m1");
      assert.deepEqual(fingerprint(copy), before);
    }
  });
});

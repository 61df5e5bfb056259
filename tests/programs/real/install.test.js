import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import test from "node:test";
import { scratchDirectory, startCluster, tabletopd } from "../support/cluster.js";
import { someRows, Tables } from "../support/tables.js";

const build = resolve(dirname(tabletopd), "..");
const prefix = scratchDirectory();
const run = (program, ...args) => execFileSync(program, args, { cwd: prefix, encoding: "utf8" });
run("cmake", "--install", build, "--prefix", prefix);

test("the installed programs need nothing from the checkout", () => {
  assert.match(run("bin/tabletop", "run", "pdu-loss", "--report", "page.html"), /^PASS/m);
  for (const program of ["tabletopd", "tabletop-emulator"]) assert.ok(existsSync(join(prefix, "bin", program)));
  assert.ok(existsSync(join(prefix, "lib/systemd/system/tabletopd.service")));
});

test("another project finds the package, and its C++ client reads a real cluster", async () => {
  const compiler = readFileSync(join(build, "CMakeCache.txt"), "utf8").match(/^CMAKE_CXX_COMPILER:\w+=(.*)$/m)[1];
  cpSync(join(prefix, "share/doc/tabletop/docs/examples"), join(prefix, "mine"), { recursive: true });
  run("cmake", "-S", "mine", "-B", "mine/build", `-DCMAKE_PREFIX_PATH=${prefix}`, `-DCMAKE_CXX_COMPILER=${compiler}`, "-GNinja");
  run("cmake", "--build", "mine/build", "--target", "seats-sold");

  const cluster = await startCluster();
  try {
    await Tables.use(cluster.port, {}, async (tables) => {
      await tables.create("seats");
      await tables.write("seats", someRows("seat", 7));
    });
    assert.equal(run("mine/build/seats-sold", join(cluster.dir, "cluster.toml"), "p.i.seats"), "7 seats sold\n");
  } finally {
    await cluster.stop();
  }
});

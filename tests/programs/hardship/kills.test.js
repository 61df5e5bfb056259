import assert from "node:assert/strict";
import { randomInt } from "node:crypto";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { childrenOf, isRunning, succeed } from "../daemon/helpers.js";
import { startCluster } from "../support/cluster.js";
import { Gateway } from "./gateway.js";
import { CHURN, Load, RANGES } from "./load.js";
import { full, patiently } from "./trial.js";

const ROUNDS = full ? 50 : 3;
const CHILDREN = 14;

/** The ids of all the children, in a random order, once any that were killed are back. */
const shuffledChildren = (cluster) =>
  patiently(() => {
    const ids = [...childrenOf(cluster).values()];
    assert.equal(ids.filter(isRunning).length, CHILDREN);
    return Array.from({ length: CHILDREN }, () => ids.splice(randomInt(ids.length), 1)[0]);
  });

test(`${ROUNDS} rounds of kill -9 under load lose no acknowledged write`, async (t) => {
  let cluster = await startCluster({ settings: CHURN });
  t.after(() => cluster.stop());
  const gateway = new Gateway(cluster.address);
  t.after(() => gateway.close());
  await gateway.createTable(RANGES.slice(1));
  const load = new Load([gateway]);
  t.after(() => load.stop());

  const kill = (ids) => ids.forEach((id) => process.kill(id, "SIGKILL"));
  const killSome = async () => kill((await shuffledChildren(cluster)).slice(0, randomInt(1, CHILDREN / 2)));
  const killTwice = async () => {
    await killSome();
    await sleep(randomInt(200, 1500)); // The second blow falls during recovery.
    await killSome();
  };
  const killAll = async () => {
    const children = await shuffledChildren(cluster);
    cluster.child.kill("SIGSTOP"); // So that it neither reaps a child nor starts another.
    kill(children);
    await cluster.stop("SIGKILL");
    cluster = await startCluster({ dir: cluster.dir, port: cluster.port, settings: CHURN });
  };

  const outages = [];
  for (let round = 0; round < ROUNDS; ++round) {
    await sleep(randomInt(500, 1500));
    const start = Date.now();
    await [killSome, killAll, killTwice][round % 3]();
    await load.served([gateway]);
    outages.push((Date.now() - start) / 1000);
  }

  await load.stop();
  await load.history.readBack(gateway);
  t.diagnostic(load.history.judge());
  outages.sort((a, b) => a - b);
  t.diagnostic(`writes were taken again after ${outages[ROUNDS >> 1]} s at the median, and ${outages.at(-1)} s at worst`);
  await patiently(() => succeed("status", "--dir", cluster.dir));
  await succeed("fsck", "--dir", cluster.dir);
});

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { succeed } from "../daemon/helpers.js";
import { scratchDirectory } from "../support/cluster.js";
import { Code, Gateway } from "./gateway.js";
import { CHURN, Load, pick, RANGES } from "./load.js";
import { Network } from "./network.js";
import { full, isolatedTest, patiently, step } from "./trial.js";

// The full form keeps the default of every time-out.
const HASTE = { session_lease: "3s", chunkserver_timeout: "4s", repair_delay: "1s", paxos_replace_after: "5s" };
const SETTINGS = { ...CHURN, ...(!full && HASTE) };

const describeCluster = (hosts) =>
  [
    "[settings]",
    ...Object.entries(SETTINGS).map(([key, value]) => `${key} = "${value}"`),
    ...hosts.flatMap(({ name, address }, n) => [
      "[[machine]]",
      `name = "${name}"`,
      `address = "${address}"`,
      `rack = "r${n}"`,
      `pdu = "p${n % 3}"`,
    ]),
  ].join("\n");

isolatedTest("five hosts over TLS lose no acknowledged write", async (t) => {
  const network = new Network();
  let hosts = ["a", "b", "c", "d", "e"].map((name) => network.addHost(name));
  const others = (side) => hosts.filter((host) => !side.includes(host));
  t.after(() => Promise.all(hosts.map((host) => host.vanish())));

  const home = scratchDirectory();
  const operate = (...words) => succeed(...words, "--config", join(home, "cluster.toml"));
  const healthy = () => patiently(async () => JSON.parse(await operate("status", "--json")));
  const hostOf = async (role, state) => {
    const { machine } = (await healthy()).processes.find((process) => process.role === role && process.state === state);
    return hosts.find(({ name }) => name === machine);
  };

  writeFileSync(join(home, "cluster.toml"), describeCluster(hosts));
  await operate("init");
  for (const host of hosts) host.receiveFiles(home);
  await Promise.all(hosts.map((host) => host.format()));
  for (const host of hosts) host.start();
  await healthy();
  const token = (await operate("token", "add", "load")).trim();
  for (const host of hosts) host.receiveFiles(home);

  const authority = readFileSync(join(home, "certificates/operator/ca.crt"));
  const connect = ({ address }, credentials = { token, authority }) => {
    const gateway = new Gateway(`${address}:8086`, credentials);
    t.after(() => gateway.close());
    return gateway;
  };
  const gateways = new Map(hosts.map((host) => [host, connect(host)]));
  await assert.rejects(connect(hosts[0], { authority }).createTable(), { code: Code.UNAUTHENTICATED });
  await gateways.get(hosts[0]).createTable(RANGES.slice(1));
  const load = new Load([...gateways.values()]);
  t.after(() => load.stop());
  const servedBy = async (side) => {
    const seconds = await load.served(side.map((host) => gateways.get(host)));
    await sleep(full ? 2000 : 200);
    return seconds;
  };
  await servedBy(hosts);

  // Clients still reach the minority, whose servers must refuse them rather than give old values.
  const partition = (name, minorityOf, { bothWays = true } = {}) =>
    step(t, `a partition ${name}`, async (t) => {
      const minority = await minorityOf();
      const majority = others(minority);
      network.cut(majority, minority);
      if (bothWays) network.cut(minority, majority);
      // Sealing a log takes two of its three replicas, so with two hosts away some rows may have to wait for them.
      if (minority.length === 1) t.diagnostic(`the majority served after ${await servedBy(majority)} s`);
      else await sleep(full ? 40_000 : 5000);
      network.heal();
      t.diagnostic(`once it was healed, all served after ${await servedBy(hosts)} s`);
    });
  await partition("of the lock cell's leader", async () => [await hostOf("lock", "leader")]);
  await partition("of the file masters' leader and another host", async () => {
    const leader = await hostOf("file-master", "leader");
    return [leader, pick(others([leader]))];
  });
  if (full) {
    const master = async () => [await hostOf("master", "active")];
    await partition("in which the master is heard but hears nothing", master, { bothWays: false });
  }

  await step(t, "a rolling restart", async (t) => {
    const waits = [];
    for (const host of hosts) {
      await healthy();
      await host.stop();
      waits.push(await servedBy(others([host])));
      host.start();
    }
    t.diagnostic(`with each host stopped, the rest served after ${waits.join(", ")} s`);
  });

  await step(t, "a replaced disk", async () => {
    const host = await hostOf("file-master", "leader");
    await host.stop();
    host.replaceDisk();
    host.start();
    await servedBy(hosts);
    await healthy();
  });

  await step(t, "the master's host gone for good", async (t) => {
    const lost = await hostOf("master", "active");
    await lost.vanish();
    hosts = others([lost]);
    t.diagnostic(`the rest served after ${await servedBy(hosts)} s`);

    const heir = network.addHost("f");
    await operate("add", heir.name, "--address", heir.address, "--rack", "r5", "--pdu", "p2", "--seats");
    heir.receiveFiles(home);
    heir.start();
    hosts.push(heir);
    gateways.set(heir, connect(heir));
    await operate("remove", lost.name);
    for (const host of hosts) host.receiveFiles(home);
    await healthy();
    await servedBy(hosts);
  });

  await load.stop();
  await load.history.readBack(gateways.get(hosts.at(-1)));
  t.diagnostic(load.history.judge());
  await healthy();
  await operate("fsck");
  for (const { log } of network.hosts) assert.doesNotMatch(log, /was ended by signal/, "a process crashed");
});

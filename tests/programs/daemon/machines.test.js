import assert from "node:assert/strict";
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Daemon, scratchDirectory } from "../support/cluster.js";
import { someRows, Tables } from "../support/tables.js";
import { eventually, fail, fingerprint, freePorts, healthy, succeed, UNAUTHENTICATED, walk } from "./helpers.js";

const machine = (name, rest = "") => `\n[[machine]]\nname = "${name}"\n${rest}\n`;
const three = (network) => ["a", "b", "c"].map((name, n) => machine(name, `address = "${network}.${n + 1}"`)).join("");

function fileWith(text) {
  const file = join(scratchDirectory(), "cluster.toml");
  writeFileSync(file, text);
  return file;
}

test("an error in the file names its line, its cause and its cure, and nothing is made", async () => {
  const base = three("127.0.0"); // Lines 1 to 12.
  for (const [text, expected] of [
    [base + machine("d", 'adress = "x"'), /:16: unknown key "adress" in \[\[machine\]\]; did you mean "address"/],
    [base + machine("a", "port = 9000"), /:15: an earlier machine is named "a"/],
    [base + machine("d"), /:14: machine "a" already uses 127.0.0.1:7400; give "d" another address or port/],
    [base + machine("d", "port = 9000"), /:14: machine "a" already uses 127.0.0.1:8086; .* gateway_port/],
    [base + machine("d", 'address = "127.0.0.4:7400"'), /:16: .* give any port as port = 7400/],
    [base + machine("d", 'address = "0.0.0.0"'), /:16: no other machine can call 0.0.0.0/],
    [base + machine("d", 'address = "192.0.2.4"'), /:16: .* put all on loopback, or none/],
    [base + machine("../d"), /:15: name "..\/d" will not do/],
    [base + machine("d", 'address = "127.0.0.4"\nrack = "a"\npdu = "west"'), /:18: .* a rack has one PDU/],
    [base + machine("d", 'roles = ["lock"]'), /:16: "lock" is a seat, .* list the machine in lock_cell/],
    [`${base}[settings]\nsession_lease = "1ms"`, /:14: session_lease: 1ms is out of range; it must be from/],
    [`lock_cell = ["a", "bb"]\n${base}`, /:1: lock_cell: there is no machine "bb"; did you mean "b"/],
    [`tls = false\n${three("192.0.2")}`, /:1: TLS cannot be turned off beyond loopback/],
    [machine("a"), /:2: the cluster has 1 chunkserver, and needs at least 3/],
    ["[[machine", /:1: not valid TOML/],
  ]) {
    const file = fileWith(text);
    await fail(2, new RegExp(`cluster\\.toml${expected.source}`), "init", "--config", file);
    assert.deepEqual(readdirSync(join(file, "..")), ["cluster.toml"]);
  }
  await fail(2, /has no id yet; create it with `tabletopd init/, "node", "--config", fileWith(base), "--machine", "a");
});

test("init keeps the file's comments, spreads the seats over PDUs, and runs once", async () => {
  const machines = [1, 2, 3, 4, 5, 6].map((n) =>
    machine(`m${n}`, `address = " 192.0.2.${n}"\npdu = "p${Math.ceil(n / 2)}"`),
  );
  const text = `# Our cluster\n${machines.join("")}`.replaceAll("\n", "\r\n");
  const file = fileWith(`\uFEFF${text}`);
  assert.match(await succeed("init", "--config", file), /The lock cell sits on m1, m3, m5, m2 and m4/);
  const written = readFileSync(file, "utf8");
  assert.match(
    written,
    /^format = 1\nid = "[0-9a-f]{16}"\nlock_cell = .*\nfile_masters = .*\ndata = "\/var\/lib\/tabletop"\n/,
  );
  assert(written.endsWith(text));

  const home = join(file, "..");
  assert.deepEqual(
    walk(home).filter((path) => statSync(path).mode & 0o077),
    [],
  );
  assert.deepEqual(readdirSync(join(home, "certificates/m1")).sort(), ["ca.crl", "ca.crt", "node.crt", "node.key"]);
  const before = fingerprint(home);
  await fail(2, /has been created already/, "init", "--config", file);
  assert.deepEqual(fingerprint(home), before);
});

test("a cluster of machines with TLS", async (t) => {
  const first = await freePorts();
  const names = ["a", "b", "c", "d"];
  const portsOf = (n) => ({ port: first + 16 * n, gateway: first + 100 + n });
  const file = fileWith(
    `tls = true\n[settings]\nchunkserver_heartbeat = "300ms"\nrepair_delay = "0s"\npaxos_lease = "500ms"\npaxos_replace_after = "2s"\ncollection_period = "2s"\n` +
      names
        .map((name, n) =>
          machine(name, `address = "localhost"\nport = ${portsOf(n).port}\ngateway_port = ${portsOf(n).gateway}`),
        )
        .join(""),
  );
  const home = join(file, "..");
  const at = ["--config", file];
  await succeed("init", ...at);
  const token = (await succeed("token", "add", "ada", ...at)).trim();
  const authority = readFileSync(join(home, "certificates/operator/ca.crt"));

  // Each machine is a directory that gets only what the manual says to copy.
  const etc = {};
  const nodes = {};
  const configOf = (name) => ["--config", join(etc[name], "cluster.toml")];
  const deploy = (name) => {
    etc[name] ??= scratchDirectory();
    for (const path of ["cluster.toml", "tokens", `certificates/${name}`])
      cpSync(join(home, path), join(etc[name], path), { recursive: true });
  };
  const start = (name) => (nodes[name] = new Daemon(["node", ...configOf(name)]));
  const through = (n, work, options = { token, authority }) => Tables.use(portsOf(n).gateway, options, work);
  t.after(() => Promise.all(Object.values(nodes).map((node) => node.stop("SIGKILL"))));

  const rows = someRows("row", 100);
  await t.test("serves through any gateway, but only with TLS and a token", async () => {
    names.forEach(deploy);
    // A founder that is waiting for the others is no sign that the cluster has run.
    await succeed("format", ...configOf("a"));
    start("a");
    await eventually(() => assert.equal(nodes.a.stderr.match(/paxos.replica-recovered/g).length, 2));
    await Promise.all(names.slice(1).map((name) => succeed("format", ...configOf(name))));
    names.slice(1).forEach(start);
    await healthy(...at);
    await eventually(() => through(0, (tables) => tables.create("t")));
    await eventually(() => through(1, (tables) => tables.write("t", rows)));
    assert.deepEqual(await through(0, (tables) => tables.read("t")), rows);
    await assert.rejects(
      through(0, (tables) => tables.read("t"), { authority }),
      UNAUTHENTICATED,
    );
    await assert.rejects(
      through(0, (tables) => tables.read("t"), { authority, token: "tt_0" }),
      UNAUTHENTICATED,
    );
    await assert.rejects(
      through(0, (tables) => tables.create("u"), { token }),
      { code: 14 },
    );
    await fail(2, /is in use by another tabletopd/, "node", ...configOf("a"));
  });

  await t.test("will not force a group that is only between leaders", async () => {
    for (const name of ["a", "b"]) assert.equal((await nodes[name].stop()).status, 0);
    const forcing = fail(2, /the lock cell has a leader/, "recover", "lock", "--yes", "--machine", "a", ...configOf("a"));
    start("b");
    await forcing;
    start("a");
    await healthy(...at);
  });

  await t.test("admits a replaced disk, and will not format it even while no replica leads", async () => {
    for (const name of ["b", "c"]) assert.equal((await nodes[name].stop()).status, 0);
    await eventually(() => fail(1, /lock cell has no leader/, "status", ...at));
    rmSync(join(etc.b, "data"), { recursive: true });
    await fail(2, /b\/lock is not formatted: the lock cell has run already/, "format", ...configOf("b"));
    assert(!existsSync(join(etc.b, "data")));
    start("b");
    start("c");
    await healthy(...configOf("b"));
    assert.match(nodes.b.stderr, /b\/lock has an empty disk/);
  });

  await t.test("renews and revokes certificates while it runs", async () => {
    const stolen = scratchDirectory();
    for (const path of ["cluster.toml", "certificates/operator"])
      cpSync(join(home, path), join(stolen, path), { recursive: true });
    assert.match(await succeed("certificate", "revoke", "operator", ...at), /operator +\w+ +revoked/);
    await succeed("certificate", "issue", "operator", ...at);
    assert.match(await succeed("certificate", "renew", "--lifetime", "700d", ...at), /Renewed the certificate of d/);
    names.forEach(deploy);
    await eventually(() => names.forEach((name) => assert.match(nodes[name].stderr, /certificates-reloaded/)));
    await eventually(() =>
      fail(1, /has no leader[^]*A connection was refused/, "status", "--config", join(stolen, "cluster.toml")),
    );
    // Being turned away is no sign that the others are down.
    const asThief = ["--machine", "a", "--config", join(stolen, "cluster.toml")];
    await Promise.all(
      [["format"], ["recover", "lock", "--yes"]].map((words) => fail(2, /running that will not answer/, ...words, ...asThief)),
    );
    assert.equal((await succeed("certificate", "list", ...at)).match(/^a .* localhost$/gm).length, 2);
    await healthy(...at);
  });

  await t.test("replaces a machine that is gone for good", async () => {
    await nodes.c.stop("SIGKILL");
    await succeed(
      "add",
      "e",
      "--address",
      "localhost",
      "--port",
      `${portsOf(4).port}`,
      "--gateway-port",
      `${portsOf(4).gateway}`,
      "--seats",
      ...at,
    );
    deploy("e");
    start("e");
    await eventually(() => succeed("remove", "c", ...at));
    assert.doesNotMatch(readFileSync(file, "utf8"), /"c"/);
    assert.match(await succeed("certificate", "list", ...at), /^c +\w+ +revoked/m);
    await healthy(...at);
    assert.deepEqual(await eventually(() => through(4, (tables) => tables.read("t"))), rows);
  });

  await t.test("keeps a machine that is added while another is being removed", async () => {
    const removal = new Daemon(["remove", "d", ...at]);
    await eventually(() => assert.match(removal.stderr, /d is drained/));
    await succeed("add", "f", "--address", "localhost", "--gateway-port", `${portsOf(5).gateway}`, ...at);
    await nodes.d.stop();
    assert.equal((await removal.exited).status, 0, removal.stderr);
    assert.deepEqual(readFileSync(file, "utf8").match(/(?<=^name = ")\w/gm), ["a", "b", "e", "f"]);
  });

  await t.test("refuses to start on another cluster's data", async () => {
    const path = configOf("c")[1];
    writeFileSync(path, readFileSync(path, "utf8").replace(/^id = .*$/m, 'id = "00000000000000ff"'));
    await fail(2, /belongs to cluster \w+, and .* describes cluster 00000000000000ff/, "node", "--config", path);
  });
});

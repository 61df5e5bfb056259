// Hosts on a bridge, each with its own network, /etc and /var/lib. Only for an isolatedTest, which sits on the bridge too.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, cpSync, mkdirSync, openSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { scratchDirectory, tabletopd } from "../support/cluster.js";

const ip = (words) => execFileSync("ip", words.split(" "));
const NOBODY = "02:00:00:00:00:00";
const ENTER = 'mount --bind "$0/etc" /etc && mount --bind "$0/var/lib" /var/lib && exec /run/tabletopd "$@"';

export class Network {
  hosts = [];

  constructor() {
    execFileSync("mount", ["-t", "tmpfs", "run", "/run"]);
    cpSync(tabletopd, "/run/tabletopd"); // Where no host's mounts can hide it.
    ip("link set lo up");
    ip("link add name switch address 02:00:00:00:00:fe type bridge");
    ip("address add 10.0.0.254/24 dev switch");
    ip("link set switch up");
  }

  addHost(name) {
    this.hosts.push(new Host(name, `10.0.0.${this.hosts.length + 1}`));
    return this.hosts.at(-1);
  }

  /** Silently drops what each of `senders` sends to each of `receivers`, by addressing it to nobody. */
  cut(senders, receivers) {
    for (const { name } of senders) {
      for (const { address } of receivers) ip(`-n ${name} neighbour replace ${address} lladdr ${NOBODY} dev eth0 nud permanent`);
    }
  }

  heal() {
    for (const { name } of this.hosts) ip(`-n ${name} neighbour flush dev eth0 nud permanent`);
  }
}

class Host {
  #root = scratchDirectory();
  #disk = join(this.#root, "var/lib/tabletop");
  #log = join(this.#root, "log");
  #node;

  constructor(name, address) {
    Object.assign(this, { name, address });
    ip(`netns add ${name}`);
    ip(`link add name to-${name} type veth peer name eth0 netns ${name}`);
    ip(`link set to-${name} master switch up`);
    ip(`-n ${name} address add ${address}/24 dev eth0`);
    ip(`-n ${name} link set eth0 up`);
    ip(`-n ${name} link set lo up`);
    this.replaceDisk();
  }

  /** Copies it what the manual says, from the directory where `init` was run. */
  receiveFiles(home) {
    for (const path of ["cluster.toml", "tokens", `certificates/${this.name}`]) {
      cpSync(join(home, path), join(this.#root, "etc/tabletop", path), { recursive: true });
    }
  }

  replaceDisk() {
    rmSync(this.#disk, { recursive: true, force: true });
    mkdirSync(this.#disk, { recursive: true, mode: 0o700 });
  }

  async format() {
    await this.#succeeded(this.#spawn("format"));
  }

  start() {
    this.#node = this.#spawn("node");
  }

  async stop() {
    this.#node.child.kill("SIGTERM");
    await this.#succeeded(this.#node);
  }

  /** As when it is destroyed: its peers are told nothing. */
  async vanish() {
    ip(`link set to-${this.name} down`);
    this.#node.child.kill("SIGKILL");
    await this.#node.exited;
  }

  get log() {
    return readFileSync(this.#log, "utf8");
  }

  #spawn(command) {
    const log = openSync(this.#log, "a");
    const words = ["netns", "exec", this.name, "sh", "-c", ENTER, this.#root, command, "--config", "/etc/tabletop/cluster.toml"];
    const child = spawn("ip", words, { stdio: ["ignore", log, log] });
    closeSync(log);
    return { child, exited: once(child, "exit") };
  }

  async #succeeded({ exited }) {
    assert.deepEqual(await exited, [0, null], this.log.slice(-2000));
  }
}

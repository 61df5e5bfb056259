import assert from "node:assert/strict";
import { readFileSync, readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { after, before, describe, it } from "node:test";
import { firstScreenText, launch, slideTo, visit } from "./browser.js";
import { folder, lostServer, tabletop, write } from "./program.js";

// Each fails another check, and is found within a few seeds.
const QUICK_BUGS = [
  "deposed-leader-expires-sessions",
  "repair-collapses-into-one-rack",
  "zombie-rolls-new-log",
  "increment-applied-twice",
];

/** Scenarios that fail, by name. $TABLETOP_FAILING may name a folder of them, as `hunt --out` leaves. */
function failingScenarios() {
  const given = process.env.TABLETOP_FAILING;
  if (given) {
    const files = readdirSync(given).filter((file) => file.endsWith(".toml"));
    return files.map((file) => [file, () => resolve(given, file)]);
  }
  const find = (bug) => tabletop("sweep", "--bug", bug, "--fail-fast", "--jobs", "1", "--out", bug, "--json");
  return QUICK_BUGS.map((bug) => [bug, () => JSON.parse(find(bug).stdout).failures[0].scenario]);
}

function report(scenario, ...args) {
  const { stdout, stderr } = tabletop("run", scenario, "--report", "report.html", "--json", ...args);
  assert.equal(stderr, "");
  return JSON.parse(stdout);
}

/** Opens every operation, and everything that is folded away, and gives the text that was seen. */
function readEverything(page) {
  return page.evaluate(async () => {
    let text = "";
    const unfold = async (root) => {
      for (let round = 0; round < 2; round++) {
        for (const closed of root.querySelectorAll(".more button, input[type=checkbox]:not(:checked)")) closed.click();
        for (const details of [...root.querySelectorAll("details")].slice(0, 24)) details.open = true;
        await new Promise((done) => setTimeout(done));
      }
      text += root.innerText + [...root.querySelectorAll("[title]")].map((element) => element.title).join("\n");
    };
    await unfold(document.body);
    for (const choice of [...document.querySelectorAll(".choice")].slice(0, 16)) {
      choice.click();
      await unfold(document.querySelector(".picked"));
    }
    return text;
  });
}

const findGarbled = async (page) => (await readEverything(page)).match(/.*(undefined|NaN|\[object).*/g) ?? [];

describe("a report", () => {
  let browser;
  before(async () => (browser = await launch()));
  after(() => browser.close());

  it("of pdu-loss is small, and its slider drives the floor plan, the tablets and the chunks", async () => {
    const result = report("pdu-loss");
    assert.equal(result.digest, JSON.parse(tabletop("run", "pdu-loss", "--json").stdout).digest);
    assert.ok(statSync(join(folder, "report.html")).size < 3e6);
    await visit(browser, "report.html", async (page) => {
      assert.match(await firstScreenText(page, ".verdict"), /Passed/);
      const troubles = () =>
        Promise.all(
          ["#floor .machine.off", "#tablets .cell.vacant", "#chunks .cell"].map((it) => page.locator(it).count()),
        );
      const [off, vacant, weak] = await troubles();
      assert.equal(off, 8, "it opens in the outage");
      assert.ok(vacant > 0 && weak > 0);
      await slideTo(page, 0.25);
      assert.equal((await troubles())[0], 0);
      await page.getByRole("slider").press("End");
      assert.deepEqual(await troubles(), [0, 0, 0]);

      assert.equal(await page.locator("#plots [role=img]").count(), 4);
      assert.match(
        await page.locator(".outage thead").first().innerText(),
        /lease expiry.*fencing.*sealing.*replay.*reopening/s,
      );
      await page.getByRole("button", { name: "see it on the plots" }).first().click();
      assert.ok(Number(await page.getByRole("slider").getAttribute("min")) > 10);
      assert.equal((await troubles())[0], 8);

      await page.getByRole("button", { name: "a typical write" }).click();
      assert.match(await page.locator(".heads").innerText(), /client.*tablet-server(.*chunkserver){3}/s);
      await page.getByText("log record").first().click();
      assert.match(await page.locator(".decoded").innerText(), /files\.AppendToChunk.*"row": "r\d+"/s);
      assert.match(await page.locator("footer").textContent(), /Permission is hereby granted/);
    });
  });

  it("works by keyboard, and fits a phone in the dark", async () => {
    report(lostServer, "--report-operations", "client-2@1s");
    const options = { viewport: { width: 375, height: 700 }, colorScheme: "dark" };
    const use = async (page) => {
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
      assert.match(await page.locator(".picked").innerText(), /Client 2's.*asked for/s);
      await page.locator("#floor .picture").press("ArrowRight");
      assert.match(await page.locator("#floor .caption").innerText(), /^machine-0: /);
      await page.getByRole("slider").press("Home");
      await page.getByRole("button", { name: "Next event" }).press("Enter");
      assert.match(await page.locator("#story .latest").innerText(), /the load starts/);
      await page.locator(".message summary").first().press("Enter");
      await page.locator(".decoded").waitFor();
    };
    await visit(browser, "report.html", use, options);
  });

  for (const [name, find] of failingScenarios()) {
    it(`of ${name} opens on the promise, the object and the faults`, async () => {
      const result = report(find());
      const check = result.checks.find(({ passed }) => !passed);
      await visit(browser, "report.html", async (page) => {
        assert.match(await firstScreenText(page, ".kicker"), new RegExp(check.name));
        assert.doesNotMatch(await firstScreenText(page, ".promise"), /^The check/);
        const subject = await firstScreenText(page, ".subject");
        assert.ok(check.detail.includes(subject.replace(/^(row|file|lock) | of table .*/g, "")), subject);
        const faults = await firstScreenText(page, ".suspects");
        assert.ok(/^None/.test(faults) || result.faults.some(({ kind }) => faults.includes(`${kind} of`)), faults);
        assert.ok((await page.locator(".chain li").count()) > 1);

        if (check.name === "linearizability") {
          await page.getByRole("button", { name: "fits nowhere" }).click();
          assert.ok((await firstScreenText(page, ".picked h3")).includes(subject.replace("row ", "")));
        }
        await page.getByRole("button", { name: "see the cluster then" }).click();
        await slideTo(page, 0.5);
        assert.deepEqual(await findGarbled(page), []);
      });
    });
  }

  it("shows only the views that a cluster without tables has", async () => {
    for (const [services, kind] of [
      ["lock", "cell-register"],
      ["files", "record-append"],
    ]) {
      const scenario = `duration = "3s"
        cluster = {racks = [[2], [2], [2]], services = "${services}"}
        workload = [{kind = "${kind}", clients = 2, rate = 10, rows = 2}]
        fault = [{kind = "power-loss", target = "pdu:0", at = "1s", for = "1s"}]`;
      report(write("bare.toml", scenario));
      await visit(browser, "report.html", async (page) => {
        assert.equal(await page.locator("#floor .machine").count(), 6);
        assert.equal(await page.locator("#tablets").isVisible(), false);
        assert.equal(await page.locator("#chunks").isVisible(), services === "files");
        assert.ok((await page.locator(".message").count()) >= 2);
        assert.doesNotMatch(await readEverything(page), /undefined|NaN/);
      });
    }
  });

  it("keeps markup, quotes, controls and binary bytes as text, as does the terminal", async () => {
    const markup = `</script><!--<img src=x onerror=alert(1)>&amp;@DATA@`;
    const key = String.raw`"<img src=x>\"'\x1b[2J\xc2\x9b\x9b\x00\xff"`;
    const scenario = write(
      "hostile.toml",
      String.raw`description = "${markup} \"'\u001b[2J\u009b\u202e\u0000 é"
        duration = "1s"
        cluster = {racks = [[2], [2], [2]]}
        step = [{do = '''create t split=${key} '''}, {do = '''put t ${key} ${key} '''},
                {do = '''get t ${key} ''', gives = "${markup}\u009b"}]`,
    );
    const { status, stdout, stderr } = tabletop("run", scenario, "--report", "report.html", "--trace", "trace.jsonl");
    assert.equal(status, 1, stderr);
    const terminal = Buffer.from(stdout, "latin1").toString();
    const commands = /(?!\n)[\p{Cc}\u202e\ufffd]/u;
    assert.doesNotMatch(terminal, commands);
    assert.doesNotMatch(readFileSync(join(folder, "trace.jsonl"), "utf8"), commands);

    await visit(browser, "report.html", async (page) => {
      const description = String.raw`${markup} "'\x1b[2J\xc2\x9b\xe2\x80\xae\x00 é`;
      assert.equal(await page.locator("h1").innerText(), description);
      assert.ok(terminal.replace(/\n +/g, " ").includes(description));
      await slideTo(page, await page.getByRole("slider").getAttribute("max"));
      const text = await readEverything(page);
      assert.ok(text.includes(String.raw`mutate "<img src=x>\"'\u001b[2J\u00c2\u009b\u009b\u0000\u00ff"`));
      assert.doesNotMatch(text.replaceAll("\t", " "), commands);
      assert.equal(await page.locator("img").count(), 0);
    });
  });

  it("is refused before the run if it cannot be written or makes no sense", () => {
    const refusal = (...args) => {
      const { status, stdout, stderr } = tabletop("run", lostServer, ...args);
      assert.deepEqual([status, stdout], [2, ""]);
      return stderr;
    };
    assert.match(refusal("--report", "no/such/folder.html"), /cannot write/);
    assert.match(refusal("--report", lostServer), /twice/);
    assert.match(refusal("--report-operations", "client-1"), /needs --report/);
    assert.match(refusal("--report", "r.html", "--report-operations", "client-1@soon"), /--report-operations: .*soon/);
    assert.match(
      tabletop("run", lostServer, "--report", "r.html", "--report-operations", "t/x").stderr,
      /no operation matched/,
    );
  });
});

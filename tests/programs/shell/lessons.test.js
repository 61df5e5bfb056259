// Runs the commands in the lessons' `console` blocks, and looks for the lines that the pages show under them.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { inFreshFolder, repository, tabletop } from "./tabletop.js";

// Each `$` command with its expected lines, and with the `>` commands that are typed into it.
function commandsIn(page) {
  const commands = [];
  let latest;
  for (const [, block] of page.matchAll(/^```console\n(.*?)\n```$/gms)) {
    for (const line of block.split("\n")) {
      if (line.startsWith("$ ")) {
        commands.push((latest = { text: line.slice(2), expected: [], typed: [] }));
      } else if (line.startsWith("> ")) {
        commands.at(-1).typed.push((latest = { text: line.slice(2), expected: [] }));
      } else {
        latest.expected.push(line);
      }
    }
  }
  return commands;
}

const squeeze = (text) => text.replace(/\s+/g, " ").trim();

// The lines must start lines of the output, in order. An ellipsis is any text, or none.
function assertShows(output, { text, expected }) {
  const lines = output.split("\n").map(squeeze);
  let next = 0;
  for (const line of expected) {
    const pieces = squeeze(line).split(/ ?… ?/);
    const pattern = new RegExp("^" + pieces.map((piece) => piece.replace(/[^\w ]/g, "\\$&")).join(".*"));
    next = lines.findIndex((found, index) => index >= next && pattern.test(found)) + 1;
    assert.ok(next > 0, `\`${text}\` did not show "${line}" in its place:\n${output}`);
  }
}

const lessons = path.join(repository, "docs/lessons");
const pages = fs.readdirSync(lessons).filter((name) => name.endsWith(".md"));

for (const page of [...pages.map((name) => `lessons/${name}`), "shell.md"]) {
  test(`${page} shows what its commands print`, (t) => {
    const cwd = inFreshFolder(t);
    fs.symlinkSync(path.join(repository, "docs"), path.join(cwd, "docs"));
    const commands = commandsIn(fs.readFileSync(path.join(repository, "docs", page), "utf8"));
    assert.ok(commands.length > 0);

    for (const command of commands) {
      const [program, ...words] = command.text.split(" ");
      assert.equal(program, "tabletop");
      const input = command.typed.map(({ text }) => `${text}\n`).join("");
      const { status, stdout, stderr } = tabletop(words, { cwd, input });
      assert.ok(status === 0 || status === 1, `\`${command.text}\` ended with ${status}: ${stderr}`);
      assertShows(stdout, command);
      const [, ...answers] = stdout.split(/^\d+\.\d+s> .*\n/m);
      command.typed.forEach((typed, index) => assertShows(answers[index], typed));
    }
  });
}

test("there are eight lessons, and every file that they link to exists", () => {
  assert.equal(pages.filter((name) => /^\d-/.test(name)).length, 8);
  for (const name of pages) {
    for (const [, link] of fs.readFileSync(path.join(lessons, name), "utf8").matchAll(/\]\(([^)#]+)/g)) {
      assert.ok(fs.existsSync(path.join(lessons, link)), `${name} links to ${link}`);
    }
  }
});

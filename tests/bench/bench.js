// Runs the benchmarks in sections/, or those named, and prints their tables as Markdown. --quick uses tiny inputs.
import { mkdtemp, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const here = fileURLToPath(new URL(".", import.meta.url));
const bin = process.env.TABLETOP_BIN ?? join(here, "../../build/bin");

const cell = (value) =>
  typeof value === "number" ? value.toLocaleString("en-US", { maximumSignificantDigits: 3 }) : value;

function print({ title, columns, rows }) {
  const lines = [columns, columns.map(() => "---"), ...rows].map((row) => `| ${row.map(cell).join(" | ")} |`);
  console.log(`### ${title}\n\n${lines.join("\n")}\n`);
}

const { values, positionals } = parseArgs({ options: { quick: { type: "boolean" } }, allowPositionals: true });
const names = (await readdir(join(here, "sections"))).map((file) => basename(file, ".js"));
const unknown = positionals.find((name) => !names.includes(name));
if (unknown) {
  console.error(`bench: there is no section "${unknown}"; choose from ${names.join(", ")}`);
  process.exit(2);
}

for (const name of positionals.length > 0 ? positionals : names) {
  const section = await import(`./sections/${name}.js`);
  console.error(`${name}: ${section.about}`);
  const scratch = await mkdtemp(join(tmpdir(), "tabletop-bench-"));
  try {
    for await (const table of section.measure({ bin, scratch, quick: values.quick ?? false })) print(table);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

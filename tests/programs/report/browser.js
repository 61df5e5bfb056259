// Opens reports in the Chromium on PATH, and notes anything that a page should not do.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { folder } from "./program.js";

export function launch() {
  return chromium.launch({
    executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });
}

/** Calls `use` with the page, and then fails if it logged anything, threw, opened a dialog or made a request. */
export async function visit(browser, file, use, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 }, offline: true, ...options });
  const url = pathToFileURL(resolve(folder, file)).href;
  const faults = [];
  page.on("console", (message) => faults.push(`console: ${message.text()}`));
  page.on("pageerror", (error) => faults.push(`error: ${error.stack}`));
  page.on("dialog", (dialog) => faults.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on("request", (request) => request.url() === url || faults.push(`request: ${request.url()}`));
  try {
    await page.goto(url);
    assert.deepEqual(faults, []);
    await use(page);
    assert.deepEqual(faults, []);
  } finally {
    await page.close();
  }
}

/** The text of the first element that matches, which must be wholly on the first screen. */
export async function firstScreenText(page, selector) {
  const element = page.locator(selector).first();
  const { y, height } = await element.boundingBox();
  assert.ok(y >= 0 && y + height <= page.viewportSize().height, `${selector} is not on the first screen`);
  return element.innerText();
}

export function slideTo(page, seconds) {
  return page.getByRole("slider", { name: "Time" }).fill(`${seconds}`);
}

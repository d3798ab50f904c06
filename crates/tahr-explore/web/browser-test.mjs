// Uses pages in headless Chromium. `oracle_the_page_works_in_chromium` in the crate `tahr` writes them and runs this.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const [folder, hostileText] = process.argv.slice(2);
const candidates = (process.env.PATH ?? "").split(path.delimiter).map((place) => path.join(place, "chromium"));
const executablePath = candidates.find(existsSync);
assert.ok(executablePath, "chromium is not on the path");

const browser = await chromium.launch({
  executablePath,
  chromiumSandbox: process.getuid?.() !== 0,
  args: ["--disable-gpu", "--disable-quic"],
});
const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
/** @type {string[]} */
const surprises = [];
page.on("pageerror", (error) => surprises.push(error.message));
page.on("console", (message) => surprises.push(message.text()));
page.on("request", (request) => request.isNavigationRequest() || surprises.push(request.url()));

/** @param {string} name */
const open = (name) => page.goto(pathToFileURL(path.join(folder, `${name}.html`)).href);
/** @param {string} selector */
const text = async (selector) => (await page.locator(selector).allTextContents()).join("\n");
/** @param {string} selector */
const count = (selector) => page.locator(selector).count();
/** @param {string} title */
const clickStep = (title) => page.locator(".step:visible").filter({ hasText: title }).first().click();
/** @param {string} words */
const clickSource = (words) => page.locator("#source .row", { hasText: words }).click({ position: { x: 60, y: 8 } });

async function followsALineDownToAssembly() {
  await open("small");
  assert.equal(await count(".lit"), 0);
  await clickSource("arith.muli");
  assert.match(await text("#program .lit"), /^ *%\w+ = arith.muli [^\n]*$/);
  await clickStep("convert-to-llvm");
  assert.match(await text("#program .lit.added"), /^ *%\w+ = llvm.mul [^\n]*$/);
  assert.match(await text("#program .lit.removed"), /arith.muli/);
  assert.match(await text("#counts"), /arith0−2/);
  await page.getByLabel("Diff").click();
  assert.equal(await count("#program :is(.added, .removed)"), 0);
  await clickStep("assembly");
  assert.match(await text("#program .lit"), /mul/);
  assert.doesNotMatch(await text("#program .lit"), /xor|eor|ret/);
  await page.locator("#program .row", { hasText: /xor|eor/ }).click({ position: { x: 60, y: 8 } });
  assert.match(await text("#source .lit"), /arith.xori/);
  await page.reload();
  assert.equal(await text("#title"), "assembly");
  assert.match(await text("#source .lit"), /arith.xori/);
}

async function worksByKeyboard() {
  await open("small");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("ArrowDown");
  assert.match(await text("#program .lit"), /arith.muli/);
  await page.keyboard.press("ArrowRight");
  assert.notEqual(await count("#program .added"), 0, "it passes over steps that change nothing");
  await page.keyboard.press("d");
  assert.equal(await count("#program .added"), 0);
  await page.keyboard.press("u");
  assert.equal(await count(".step:visible"), await count(".step"));
  await page.keyboard.type("/return");
  assert.match(await text("#program .current.found"), /return/);
  await page.keyboard.press("Escape");
  assert.equal(await count(".lit, .found"), 0);
}

async function hasTwoThemes() {
  const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await paper();
  await page.emulateMedia({ colorScheme: "dark" });
  assert.notEqual(await paper(), light);
  await page.click("#theme");
  assert.equal(await paper(), light);
}

async function followsMountainGoatDownToPtx() {
  await open("kernel");
  await clickSource("def ");
  assert.match(await text("#program .lit"), /mg\./);
  await clickStep("gpu-module-to-binary");
  assert.match(await text("#messages"), /launch \S+: grid/);
  await page.keyboard.press("Escape");
  await page.locator("#messages button").first().click();
  assert.equal(await count("#source .lit"), 1);
  await page.keyboard.press("Escape");
  await clickSource("def ");
  await clickStep("PTX");
  assert.match(await text("#program .lit"), /ld\.global/);
}

async function keepsTextAsText() {
  await open("hostile");
  assert.ok((await text("#source")).includes(hostileText));
  assert.ok((await text("#program")).includes(hostileText));
  assert.ok((await text("#file")).includes(hostileText));
  assert.ok((await page.title()).includes(hostileText));
  await clickStep("assembly");
  assert.ok((await text("#program")).includes(hostileText));
  assert.deepEqual([await count("img"), await count("script")], [0, 2]);
}

async function opensAtAFailure() {
  await open("failing.failed");
  assert.equal(await count(".step.failure[aria-current=true]"), 1);
  assert.ok((await text("#messages .error")).includes(hostileText));
  assert.equal(await count("img"), 0);
  assert.match(await text("#program"), /module/);
}

async function drawsOnlyWhatIsInSight() {
  await open("large");
  await page.locator("#source").hover();
  await page.mouse.wheel(0, 1e6);
  await clickSource("arith.xori");
  assert.match(await text("#program .lit"), /arith.xori/);
  assert.ok((await count(".row")) < 500);
}

try {
  await followsALineDownToAssembly();
  await worksByKeyboard();
  await hasTwoThemes();
  await followsMountainGoatDownToPtx();
  await keepsTextAsText();
  await opensAtAFailure();
  await drawsOnlyWhatIsInSight();
  assert.deepEqual(surprises, []);
} finally {
  await browser.close();
}

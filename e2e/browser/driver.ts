// Holds one tab of Chromium for a Go test. It reads a step and its arguments from each line
// of standard input, and answers with a line. Usage: driver.js CHROMIUM [HOST_BINARY_FOLDER]
import assert from "node:assert/strict";
import { createInterface } from "node:readline";

import { chromium } from "playwright-core";

import { Desktop } from "./desktop.js";
import { figures } from "./figures.js";
import { steps } from "./steps.js";

const [executablePath, hostFolder] = process.argv.slice(2);
assert(executablePath !== undefined);
const desktop = hostFolder === undefined ? undefined : new Desktop(hostFolder);

const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
// Without a GPU, one spinner takes a whole core from what it is waiting for.
const page = await browser.newPage({ viewport: { width: 1200, height: 800 }, reducedMotion: "reduce" });
page.setDefaultTimeout(90_000);
await desktop?.attach(page);

// Chromium reports a violation of the content security policy as a console error.
const problems: string[] = [];
page.on("console", (message) => {
  if (message.type() === "error") problems.push(`${message.text()} (${message.location().url})`);
});
page.on("pageerror", (error) => problems.push(error.stack ?? error.message));
page.on("dialog", (dialog) => {
  problems.push(`a script opened a dialog: ${dialog.message()}`);
  void dialog.dismiss();
});

// Whatever the backend sends may be read by someone at the screen, shown or not.
const answers: Promise<string>[] = [];
page.on("requestfinished", (request) => {
  if (request.resourceType() === "fetch") answers.push(request.response().then((response) => response?.text() ?? "").catch(() => ""));
});

const actions: Partial<Record<string, (...args: string[]) => unknown>> = {
  ...steps(page),
  ...figures(page),
  problems: () => problems.splice(0),
  answers: async () => (await Promise.all(answers.splice(0))).join("\n"),
  hostProcesses: () => desktop?.pids(),
  async leave() {
    await page.goto("about:blank");
    await desktop?.leave();
  },
};

try {
  for await (const line of createInterface(process.stdin)) {
    const [name, ...args] = JSON.parse(line) as [string, ...string[]];
    try {
      const action = actions[name];
      assert(action, `there is no step called ${name}`);
      console.log(JSON.stringify({ result: (await action(...args)) ?? null }));
    } catch (error) {
      const shown = await page.locator("body").ariaSnapshot();
      console.log(JSON.stringify({ error: [String(error), ...problems, "The page shows:", shown].join("\n") }));
    }
  }
} finally {
  await browser.close();
  await desktop?.leave();
}

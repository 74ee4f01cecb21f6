// A stand-in for what Docker Desktop gives an extension's tab: its themes, and a ddClient that really runs host binaries.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { createInterface } from "node:readline";

import type { Page } from "playwright-core";

type Output = { stdout: string } | { stderr: string };
type Report = { output: Output } | { error: string } | { exitCode: number };

interface Stream {
  onOutput?: (output: Output) => void;
  onError?: (error: string) => void;
  onClose?: (exitCode: number) => void;
  splitOutputLines?: boolean;
}

declare global {
  interface Window {
    hostSpawn: (id: string, command: string, args: string[], lines: boolean) => Promise<void>;
    hostClose: (id: string) => Promise<void>;
    hostReport?: (id: string, report: Report) => void;
  }
}

/** Runs in the page, before its own scripts. */
function installClient(platform: string): void {
  const streams = new Map<string, Stream>();
  window.hostReport = (id, report) => {
    const stream = streams.get(id);
    if ("output" in report) stream?.onOutput?.(report.output);
    else if ("error" in report) stream?.onError?.(report.error);
    else stream?.onClose?.(report.exitCode);
  };
  const exec = (command: string, args: string[], { stream }: { stream: Stream }) => {
    const id = crypto.randomUUID();
    streams.set(id, stream);
    void window.hostSpawn(id, command, args, stream.splitOutputLines ?? false);
    return { close: () => void window.hostClose(id) };
  };
  const themes = { light: { palette: { mode: "light" } }, dark: { palette: { mode: "dark" } } };
  Object.assign(window, {
    ddClient: { extension: { host: { cli: { exec } } }, host: { platform } },
    __ddMuiV5Themes: themes,
    __ddMuiV6Themes: themes,
  });
}

export class Desktop {
  readonly #running = new Map<string, ChildProcess>();

  /** The folder is where the extension's host binaries were installed. */
  constructor(private readonly folder: string) {}

  async attach(page: Page): Promise<void> {
    await page.exposeFunction("hostSpawn", (id: string, command: string, args: string[], lines: boolean) => {
      const report = (what: Report) =>
        // A tab that has gone hears nothing.
        void page.evaluate(([id, what]) => window.hostReport?.(id, what), [id, what] as const).catch(() => undefined);
      // Desktop gives a host binary no standard input.
      const child = spawn(path.join(this.folder, command), args, { stdio: ["ignore", "pipe", "pipe"] });
      this.#running.set(id, child);
      const onStdout = (text: string | Buffer) => {
        report({ output: { stdout: text.toString() } });
      };
      if (lines) createInterface(child.stdout).on("line", onStdout);
      else child.stdout.on("data", onStdout);
      child.stderr.on("data", (text: Buffer) => {
        report({ output: { stderr: text.toString() } });
      });
      child.on("error", (error) => {
        report({ error: error.message });
      });
      child.on("close", (code) => {
        this.#running.delete(id);
        report({ exitCode: code ?? -1 });
      });
    });
    await page.exposeFunction("hostClose", (id: string) => this.#running.get(id)?.kill());
    await page.addInitScript(installClient, process.platform);
  }

  pids(): number[] {
    return [...this.#running.values()].flatMap((child) => child.pid ?? []);
  }

  /** Sends SIGTERM to what the tab started, as Desktop does when the user leaves it. */
  async leave(): Promise<void> {
    await Promise.all([...this.#running.values()].map((child) => (child.kill(), once(child, "close"))));
  }
}

import { createDockerDesktopClient } from "@docker/extension-api-client";
import type { Launch } from "./types.gen";
import { messageOf } from "./useAction";

export const inDesktop = "ddClient" in window;

const startTimeoutMs = 20_000;

/** Starts the host binary, which runs until `stop` is aborted. It aborts `stop` itself if the binary ends. */
export function desktopLaunch(stop: AbortController): Promise<Launch> {
  return new Promise((resolve, reject) => {
    let stderr = "";
    let stdout = "";
    const fail = (cause: string) => stop.abort(new Error(stderr.trim() || cause));
    const child = createDockerDesktopClient().extension.host?.cli.exec("docker-mcpops", ["ui", "--no-open", "--json"], {
      stream: {
        onOutput(data) {
          stderr = (stderr + (data.stderr ?? "")).slice(-2000);
          stdout += data.stdout ?? "";
          try {
            resolve(JSON.parse(stdout) as Launch);
            clearTimeout(timer);
          } catch {
            // The line has not arrived in full.
          }
        },
        onError: (error: unknown) => fail(messageOf(error)),
        onClose: (code) => fail(`docker-mcpops ended with code ${code}.`),
      },
    });
    const timer = setTimeout(fail, startTimeoutMs, "docker-mcpops did not start in time.");
    stop.signal.addEventListener("abort", () => {
      clearTimeout(timer);
      reject(stop.signal.reason as Error);
      child?.close();
    });
  });
}

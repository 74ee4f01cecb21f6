import { useSyncExternalStore } from "react";
import { ApiError, preload, refresh, setBackend, stream } from "./client";
import { desktopLaunch, inDesktop } from "./desktop";
import { browserLaunch, reloadOnNewLink } from "./launch";
import type { Changed } from "./types.gen";
import { messageOf } from "./useAction";

export interface Connection {
  state: "starting" | "live" | "lost" | "unauthorized";
  /** Whether the backend has ever answered, so that there is something to keep on screen. */
  seen: boolean;
  cause?: string;
}

let connection: Connection = { state: "starting", seen: false };
const changes = new EventTarget();

function report(state: Connection["state"], cause?: string) {
  connection = { state, cause, seen: connection.seen || state === "live" };
  changes.dispatchEvent(new Event("change"));
}

function subscribe(listener: () => void) {
  changes.addEventListener("change", listener);
  return () => changes.removeEventListener("change", listener);
}

export function useConnection(): Connection {
  return useSyncExternalStore(subscribe, () => connection);
}

async function follow(stop: AbortController) {
  setBackend(await (inDesktop ? desktopLaunch(stop) : browserLaunch()));
  // Asked for beside the stream, not after it, so that the first page is drawn once, with its data.
  const hosts = connection.seen ? undefined : preload("/hosts", stop.signal);
  for await (const { topic } of stream<Changed>("GET", "/events", stop.signal)) {
    await hosts;
    if (connection.state !== "live") report("live");
    void refresh(topic);
  }
}

const retryMs = { first: 250, longest: 10_000 };

/** Keeps the page connected for as long as it is open. In Desktop, each attempt has a process of its own. */
export async function stayConnected() {
  reloadOnNewLink();
  for (let delay = retryMs.first; ; delay = Math.min(delay * 2, retryMs.longest)) {
    const stop = new AbortController();
    const began = Date.now();
    addEventListener("pagehide", () => stop.abort(), { signal: stop.signal });
    try {
      await follow(stop);
      report("lost");
    } catch (error) {
      if (!inDesktop && error instanceof ApiError && error.code === "unauthorized") {
        report("unauthorized");
        return;
      }
      report("lost", messageOf(stop.signal.reason ?? error));
    }
    stop.abort();
    if (connection.seen && Date.now() - began > retryMs.longest) delay = retryMs.first;
    await new Promise((resolve) => setTimeout(resolve, delay));
  }
}

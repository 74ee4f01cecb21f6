import { useEffect, useState } from "react";
import { get, preloaded, readers } from "./client";
import type { Topic } from "./types.gen";
import { messageOf } from "./useAction";

export interface Resource<T> {
  data?: T;
  error?: string;
  reload: () => void;
}

// A browser gives a page six connections. Reads that wait for an engine take turns on two, so the rest never queue.
const lanes = [0, 0].map(() => ({ waiting: 0, last: Promise.resolve() }));

function inTurn(read: () => Promise<void>): Promise<void> {
  const lane = lanes.reduce((a, b) => (b.waiting < a.waiting ? b : a));
  lane.waiting++;
  lane.last = lane.last.then(read).finally(() => lane.waiting--);
  return lane.last;
}

/**
 * Reads a route, and again when its topic changes or, given a number, that many milliseconds after each answer.
 * When the path changes, the last answer stays until the next one comes.
 */
export function useResource<T>(path: string, when: Topic | number, version?: unknown): Resource<T> {
  const [state, setState] = useState<{ data?: T; error?: string }>({ data: preloaded.get(path) as T | undefined });
  const [attempt, setAttempt] = useState(0);

  useEffect(() => {
    preloaded.delete(path);
    const stop = new AbortController();
    const read = async () => {
      const next = await get<T>(path, stop.signal).then(
        (data) => ({ data, error: undefined }),
        (error: unknown) => ({ error: messageOf(error) }),
      );
      if (!stop.signal.aborted) setState((last) => ({ ...last, ...next }));
    };

    if (typeof when === "number") {
      const poll = async () => {
        if (!document.hidden) await inTurn(read);
        if (!stop.signal.aborted) setTimeout(() => void poll(), when);
      };
      void poll();
      return () => stop.abort();
    }

    // One read at a time, and at most one waiting: answers stay in order, and a burst of changes costs two.
    let current = read();
    let waiting: Promise<void> | undefined;
    const reload = () =>
      (waiting ??= current.then(() => {
        waiting = undefined;
        return (current = read());
      }));
    const reader = { topic: when, reload };
    readers.add(reader);
    return () => {
      readers.delete(reader);
      stop.abort();
    };
  }, [path, when, version, attempt]);

  return { ...state, reload: () => setAttempt(attempt + 1) };
}

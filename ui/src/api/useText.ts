import { useEffect, useState } from "react";
import { stream } from "./client";
import type { Chunk } from "./types.gen";
import { messageOf } from "./useAction";

const keptCharacters = 256 * 1024;

/** Follows a stream of text, and keeps its end. Give the component a new key to start again. */
export function useText(path: string) {
  const [state, setState] = useState<{ text: string; ended?: boolean; error?: string }>({ text: "" });
  useEffect(() => {
    const stop = new AbortController();
    const follow = async () => {
      for await (const { text = "" } of stream<Chunk>("GET", path, stop.signal)) {
        setState((last) => ({ text: (last.text + text).slice(-keptCharacters) }));
      }
    };
    const end = (error?: unknown) => {
      if (!stop.signal.aborted) setState((last) => ({ ...last, ended: true, error: error ? messageOf(error) : undefined }));
    };
    follow().then(end, end);
    return () => stop.abort();
  }, [path]);
  return state;
}

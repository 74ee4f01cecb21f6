import { useEffect, useState } from "react";
import { stream } from "./client";
import { useConnection } from "./connection";
import type { Chunk } from "./types.gen";
import { messageOf } from "./useAction";

const keptCharacters = 256 * 1024;

/** Follows a stream of text, and keeps its end. Give the component a new key to start again. */
export function useText(path: string) {
  const [state, setState] = useState<{ text: string; error?: string }>({ text: "" });
  const live = useConnection().state === "live";
  useEffect(() => {
    if (!live) return;
    const stop = new AbortController();
    const follow = async () => {
      let text = "";
      for await (const chunk of stream<Chunk>("GET", path, stop.signal)) {
        text = (text + (chunk.text ?? "")).slice(-keptCharacters);
        setState({ text });
      }
    };
    follow().catch((error: unknown) => {
      if (!stop.signal.aborted) setState((last) => ({ ...last, error: messageOf(error) }));
    });
    return () => stop.abort();
  }, [path, live]);
  return state;
}

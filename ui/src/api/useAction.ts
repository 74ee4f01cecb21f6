import { useState } from "react";

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Tracks a change that the person asked for: whether it is under way, and why it failed. */
export function useAction() {
  const [state, setState] = useState<{ busy: boolean; error?: string }>({ busy: false });
  const run = (work: () => Promise<unknown>) => {
    setState({ busy: true });
    work().then(
      () => setState({ busy: false }),
      (error: unknown) => setState({ busy: false, error: messageOf(error) }),
    );
  };
  return { ...state, run, dismiss: () => setState({ busy: false }) };
}

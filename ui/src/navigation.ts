import { useSyncExternalStore } from "react";

function subscribe(listener: () => void) {
  addEventListener("hashchange", listener);
  return () => removeEventListener("hashchange", listener);
}

/** The parts of an address such as #/servers/github. A fragment works from a file and survives a reload. */
export function usePlace(): { page?: string; item?: string } {
  const [, page, item] = useSyncExternalStore(subscribe, () => location.hash).split("/");
  return { page, item };
}

export function go(...parts: string[]) {
  location.hash = `/${parts.join("/")}`;
}

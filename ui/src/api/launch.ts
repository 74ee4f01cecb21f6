import type { Grant, Launch } from "./types.gen";

const storageKey = "mcpops.token";

/** Finds the token of a page in a browser: in the link that opened it, or kept from before a reload. */
export async function browserLaunch(): Promise<Launch> {
  const link = new URLSearchParams(location.hash.slice(1));
  const code = link.get("code");
  let token = link.get("token");
  if (token !== null || code !== null) history.replaceState(null, "", location.pathname);
  if (code) {
    const response = await fetch("/handoff", {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ code }),
    });
    if (response.ok) token = ((await response.json()) as Grant).token;
  }
  if (token) sessionStorage.setItem(storageKey, token);
  return { url: location.origin, token: sessionStorage.getItem(storageKey) ?? "" };
}

/** A link pasted into an open tab changes only the fragment, so nothing would read it. */
export function reloadOnNewLink() {
  addEventListener("hashchange", () => {
    if (/^#(token|code)=/.test(location.hash)) location.reload();
  });
}

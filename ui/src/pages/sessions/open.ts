import { change } from "../../api/client";
import type { Host, Session, SessionRequest } from "../../api/types.gen";
import { go } from "../../navigation";

export function allowsShell(host: Host): boolean {
  return host.access === "shell" || host.access === "full";
}

/** Opens a session of one's own and shows it. */
export async function openSession(request: SessionRequest) {
  const session = await change<Session>("sessions", "POST", "/sessions", request);
  go("sessions", session.sessionId);
}

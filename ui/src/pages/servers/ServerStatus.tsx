import type { Server } from "../../api/types.gen";
import { Status, type Tone } from "../../components/Status";
import { capitalized } from "../../format";

const tones: Record<string, Tone> = { running: "good", exited: "bad", unknown: "warn", external: "busy" };

export function ServerStatus({ server: { enabled, state = "checking" } }: { server: Server }) {
  if (!enabled) return <Status tone="idle">Disabled</Status>;
  return <Status tone={tones[state] ?? "idle"}>{capitalized(state)}</Status>;
}

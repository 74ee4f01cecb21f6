import type { Outcome } from "../../api/types.gen";
import type { Tone } from "../../components/Status";

export const outcomes: Record<Outcome, { tone: Tone; label: string }> = {
  ok: { tone: "good", label: "OK" },
  refused: { tone: "bad", label: "Refused" },
  error: { tone: "warn", label: "Error" },
  asked: { tone: "busy", label: "Asked" },
  started: { tone: "idle", label: "Started" },
};
